import numpy as np
import pandas as pd
import pytest
import torch

import stratalyst as st
from stratalyst.evaluation.fidelity import compare_samples
from stratalyst.parallel import parallel_map
from stratalyst.storage.checkpoints import checkpoints
from stratalyst.subtyping import wgan
from stratalyst.subtyping.adversaries import Adversaries
from stratalyst.subtyping.simple_generators import IndependentGenes, Resampler
from stratalyst.subtyping.training import Optimiser


def test_one_seed_gives_one_sample_whatever_the_order(small):
    X = small.mutations.assign(NEVER=0)
    shuffled = X.sample(frac=1, random_state=0).sample(frac=1, axis=1, random_state=0)
    one, other = (st.WGAN(n_steps=20, random_state=3).fit(table).sample(50) for table in (X, shuffled))
    assert list(other) == list(shuffled) and set(np.unique(one)) == {0, 1} and not one.NEVER.any()
    pd.testing.assert_frame_equal(one, other[X.columns])
    assert not one.equals(st.WGAN(n_steps=20, random_state=4).fit(X).sample(50))


@pytest.mark.parametrize("preset", ["compact", "paper"])
def test_resumed_training_equals_unbroken_training(small, monkeypatch, preset):
    monkeypatch.setattr(wgan, "CHECKPOINT_STEPS", {"cpu": 3, "cuda": 3})
    saved, model = [], st.WGAN(preset, n_steps=9, random_state=0)
    unbroken = model.fit(small.mutations, on_checkpoint=saved.append).sample(30), model.history_
    resumed = model.fit(small.mutations, resume=saved[0]).sample(30), model.history_
    assert len(saved[0]["history"]) == 3 and all(a.equals(b) for a, b in zip(unbroken, resumed, strict=True))


def test_the_paper_presets_have_the_published_layers_and_clipping(small):
    saved, genes = [], int(small.mutations.any().sum())
    st.WGAN("paper_lung", n_steps=1, random_state=0).fit(small.mutations, on_checkpoint=saved.append)
    matrices = {name: w for name, w in saved[0].items() if name.endswith("weights") and w.ndim == 2}
    shapes = [(1024, 500), (2 * genes, 1024), (1024, genes), (512, 1024), (256, 512), (1, 256)]
    assert [w.shape for w in matrices.values()] == shapes
    assert max(np.abs(w).max() for name, w in matrices.items() if name.startswith("critic.")) <= np.float32(
        0.01
    )


def test_default_samples_resemble_glioma_patients_without_copying(named_cohort):
    X = named_cohort("glioma").mutations
    generators = {"wgan": st.WGAN(random_state=0), "draws": IndependentGenes(0), "copies": Resampler(0)}
    found = compare_samples(X, {name: g.fit(X).sample(1000) for name, g in generators.items()}).summary.T
    assert found.wgan.frequency_r >= 0.95 and found.wgan.burden_ks <= 0.15 < found.draws.burden_ks
    assert found.wgan.cooccurrence_r >= 0.5 > found.draws.cooccurrence_r
    assert found.wgan.share_copied < 0.01 < 0.99 < found.copies.share_copied


@pytest.mark.parametrize("rmsprop", [False, True])
def test_the_optimiser_takes_the_steps_of_torchs_own(rmsprop):
    ours, theirs = (torch.linspace(-1, 2, 7, requires_grad=True) for _ in range(2))
    optimiser = Optimiser([ours], rmsprop=rmsprop)
    reference = (
        torch.optim.RMSprop([theirs], 0.01, 0.9) if rmsprop else torch.optim.Adam([theirs], 0.01, (0.5, 0.9))
    )
    for _ in range(20):
        optimiser.descend(ours.sin().sum(), 0.01)
        reference.zero_grad()
        theirs.sin().sum().backward()
        reference.step()
    torch.testing.assert_close(ours, theirs)


def test_a_missing_gpu_is_named(small, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(st.InputError, match=r"finds no CUDA GPU.*auto, cpu\.$"):
        st.WGAN(device="cuda").fit(small.mutations)


def test_a_checkpoint_of_another_device_is_neither_resumed_nor_lost(small, tmp_path):
    model = st.WGAN(n_steps=2, device="cpu", random_state=0)
    model.fit(small.mutations, **checkpoints(tmp_path, model, "cohort"))
    written = checkpoints(tmp_path, model, "cohort")["resume"]
    with pytest.raises(st.InputError, match="training on cuda"):
        model.fit(small.mutations, resume=written | {"device": np.array("cuda")})
    (path,) = tmp_path.iterdir()
    of_gpu = path.rename(str(path).replace("-cpu.", "-cuda."))
    assert checkpoints(tmp_path, model, "cohort")["resume"] is None and of_gpu.exists()


@pytest.mark.skipif(not torch.cuda.is_available(), reason="This needs a CUDA GPU.")
def test_recorded_steps_on_a_gpu_equal_plain_ones_on_any_number_of_threads(small, monkeypatch):
    def trained(_=None):
        return st.WGAN("paper", n_steps=12, device="cuda", random_state=0).fit(small.mutations).history_

    recorded = list(parallel_map(trained, range(4), n_jobs=4))
    monkeypatch.setattr(Adversaries, "can_be_recorded", False)
    assert all(trained().equals(history) for history in recorded)

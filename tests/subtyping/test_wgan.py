import numpy as np
import pandas as pd
import pytest

import stratalyst as st
from stratalyst.evaluation.fidelity import compare_samples
from stratalyst.subtyping import wgan
from stratalyst.subtyping.simple_generators import IndependentGenes, Resampler


def test_one_seed_gives_one_sample_whatever_the_order(small):
    X = small.mutations.assign(NEVER=0)
    shuffled = X.sample(frac=1, random_state=0).sample(frac=1, axis=1, random_state=0)
    one, other = (st.WGAN(n_steps=20, random_state=3).fit(table).sample(50) for table in (X, shuffled))
    assert list(other) == list(shuffled) and set(np.unique(one)) == {0, 1} and not one.NEVER.any()
    pd.testing.assert_frame_equal(one, other[X.columns])
    assert not one.equals(st.WGAN(n_steps=20, random_state=4).fit(X).sample(50))


@pytest.mark.parametrize("preset", ["compact", "paper"])
def test_resumed_training_equals_unbroken_training(small, monkeypatch, preset):
    monkeypatch.setattr(wgan, "CHECKPOINT_STEPS", 3)
    saved, model = [], st.WGAN(preset, n_steps=6, random_state=0)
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

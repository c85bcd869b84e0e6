import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import AgglomerativeClustering, KMeans

import stratalyst as st
from stratalyst.subtyping.simple_generators import Resampler


@pytest.fixture(scope="module")
def models(small, method):
    X, y = small.mutations, small.survival.sample(frac=1, random_state=0).set_axis(small.survival.index)
    found = {name: method(small, name).fit(X, y) for name in ("guided", "scm")}
    for clusterer in (KMeans(3), AgglomerativeClustering(3)):
        found[type(clusterer).__name__] = st.CatalysisClustering(clusterer, Resampler(), n_candidates=5).fit(
            X, y
        )
    return found | {"nbs": found["scm"].clusterer_}


def test_saved_models_give_the_same_labels_in_a_new_process(small, models, tmp_path):
    for name, model in models.items():
        st.save_model(model, tmp_path / name)
    small.mutations.iloc[::-1, ::-1].to_csv(tmp_path / "new.csv")
    code = (
        "import sys, json, pandas, stratalyst as st; X = pandas.read_csv('new.csv', index_col=0);"
        "print(json.dumps({n: st.load_model(n).assign(X).sort_index().to_dict('list') for n in sys.argv[1:]}))"
    )
    found = json.loads(subprocess.check_output([sys.executable, "-c", code, *models], cwd=tmp_path))
    assert found == {
        name: model.assigner_.assign(small.mutations).to_dict("list") for name, model in models.items()
    }


@pytest.mark.parametrize(
    ("name", "spoil", "message"),
    [
        ("arrays.npz", lambda held: held[:-50], "damaged or truncated"),
        ("model.json", lambda held: held[:-50], "damaged or truncated"),
        ("model.json", lambda held: held.replace(b'"format": 2', b'"format": 3'), "has format 3.*Upgrade"),
    ],
)
def test_a_spoilt_or_newer_model_is_refused(models, tmp_path, name, spoil, message):
    st.save_model(models["nbs"], tmp_path)
    (tmp_path / name).write_bytes(spoil((tmp_path / name).read_bytes()))
    with pytest.raises(st.InputError, match=message):
        st.load_model(tmp_path)


def test_a_model_trained_on_a_panel_reads_exomes_as_that_panel(small, tmp_path):
    panel = small.mutations.iloc[:, 20:60]
    nbs = st.NBS(small.network, 2, 10, random_state=0).fit(panel)
    st.save_model(nbs, tmp_path, panel=list(panel))
    assert st.load_model(tmp_path).predict(small.mutations).tolist() == nbs.predict(panel).tolist()


def test_a_model_of_format_1_gives_the_subtypes_that_it_gave_when_saved():
    folder = Path(__file__).parent / "format_1"
    X, expected = (pd.read_csv(folder / name, index_col=0) for name in ("patients.csv", "assigned.csv"))
    pd.testing.assert_frame_equal(st.load_model(folder).assign(X)[expected.columns], expected, atol=0.01)


def test_a_saved_model_numbers_subtypes_and_labels_as_its_estimator_does(small, models, tmp_path):
    st.save_model(models["scm"], tmp_path)
    loaded = st.load_model(tmp_path)
    assigned = loaded.assign(small.mutations)
    assert assigned.subtype.tolist() == models["scm"].labels_.tolist()
    assert assigned.reported_subtype.tolist() == models["scm"].subtypes_.tolist()
    assert loaded.predict(small.mutations).tolist() == models["scm"].labels_.tolist()


@pytest.fixture
def calls(small):
    """A table of calls in which every other one is silent."""
    pairs = small.mutations.stack().loc[lambda value: value > 0].index.to_frame(False, ["patient", "gene"])
    return pairs.assign(effect=np.resize(["Silent", "Missense_Mutation"], len(pairs)))


def test_a_model_alone_knows_its_variant_classes_and_its_panel(small, calls, tmp_path):
    options = {"variant_classes": "all", "genes": small.mutations.columns[:150], "gene_aliases": False}
    cohort = st.load_cohort(mutations=calls, survival=small.survival, network=small.network, **options)
    nbs = st.NBS(cohort.network, 3, 10, random_state=0).fit(cohort.mutations)
    st.save_model(nbs, tmp_path)
    model = st.load_model(tmp_path)
    expected = nbs.assigner_.assign(cohort.mutations)
    pd.testing.assert_frame_equal(model.assign(model.read_patients(mutations=calls).mutations), expected)
    non_silent = model.read_patients(mutations=calls, variant_classes="non_silent").mutations
    assert (model.assign(non_silent).subtype != expected.subtype).any()


@pytest.mark.parametrize("given", [".", "model"])
def test_a_run_of_format_1_still_gives_its_model_the_variant_classes(tmp_path, given):
    shutil.copytree(Path(__file__).parent / "format_1", tmp_path / "model")
    data = {"variant_classes": ["all"], "gene_aliases": False}
    (tmp_path / "run.json").write_text(json.dumps({"format": 1, "stages": [], "parameters": {"data": data}}))
    assert st.load_model(tmp_path / given).reading == data | {"panel": None, "filters": None}

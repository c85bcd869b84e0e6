import json
import os
import subprocess
import sys
from pathlib import Path

import networkx as nx
import numpy as np
import openpyxl
import pandas as pd
import pytest
from sklearn.cluster import AgglomerativeClustering, KMeans

import stratalyst as st
from stratalyst.subtyping.simple_generators import Resampler
from stratalyst.workflow import storage, tables
from stratalyst.workflow.folder import Folder, read_record


@pytest.fixture(scope="module")
def models(small, catalysis):
    X, y = small.mutations, small.survival.sample(frac=1, random_state=0).set_axis(small.survival.index)
    found = {metric: catalysis(small, metric).fit(X, y) for metric in ("risk", "scm")}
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
        ("model.json", lambda held: held.replace(b'"format": 1', b'"format": 2'), "has format 2.*Upgrade"),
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


def test_a_cohort_passes_between_stages_unchanged(small, tmp_path):
    storage.write_cohort(tmp_path, small)
    back = storage.read_cohort(tmp_path)
    pd.testing.assert_frame_equal(back.mutations, small.mutations)
    pd.testing.assert_frame_equal(back.survival, small.survival, check_names=False, check_exact=True)
    assert nx.utils.graphs_equal(back.network, small.network) and back.reference.equals(small.reference)


def test_a_damaged_network_cache_is_rebuilt(tmp_path, monkeypatch):
    monkeypatch.setenv("STRATALYST_CACHE", str(tmp_path))
    builds = []

    def fetch():
        return storage.cached_set_up("key", lambda: builds.append(1) or {"kernel": np.arange(999.0)})[
            "kernel"
        ].sum()

    assert fetch() == fetch() and len(builds) == 1
    (path,) = tmp_path.rglob("*.npz")
    for spoilt in (path.read_bytes()[:100], path.read_bytes().replace(np.float64(500).tobytes(), bytes(8))):
        path.write_bytes(spoilt)
        assert fetch() == fetch() == 999 * 499
    assert len(builds) == 3


def test_a_damaged_compiled_kernel_is_rebuilt(tmp_path):
    (tmp_path / "own.py").write_text(
        "from stratalyst.compiled import compiled\nprint(compiled(lambda x: x + 1)(1))"
    )
    command = {
        "args": [sys.executable, tmp_path / "own.py"],
        "env": os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)},
    }
    assert subprocess.check_output(**command).strip() == b"2"
    (index,) = tmp_path.rglob("*.nbi")
    index.write_bytes(b"damaged")
    assert subprocess.check_output(**command).strip() == b"2" and index.read_bytes() != b"damaged"


def test_text_stays_text_in_spreadsheets(tmp_path):
    table = pd.DataFrame({"=gene": ["SEPT2", "=1+1", "{=A1}", "007", "@x", "http://a.b"], "value": -1.5})
    assert tables.as_csv(table).split() == [
        "'=gene,value",
        *(f"{t},-1.5" for t in ["SEPT2", "'=1+1", "{=A1}", "007", "'@x", "http://a.b"]),
    ]
    tables.write_workbook(tmp_path / "book.xlsx", {"sheet": table})
    cells = openpyxl.load_workbook(tmp_path / "book.xlsx")["sheet"]["A"]
    assert [(c.value, c.data_type, c.hyperlink) for c in cells] == [
        (t, "s", None) for t in ["=gene", *table["=gene"]]
    ]


def work(path, fingerprint, **stages):
    folder = Folder(path, {"one": fingerprint, "two": fingerprint}, {})
    for stage, files in stages.items():
        folder.begin(stage)
        (folder.work / stage / "tables").mkdir()
        for name in files:
            (folder.work / stage / "tables" / name).write_text(fingerprint)
        folder.complete(stage)
        folder.publish()
    return folder


def visible(path):
    return {file.name: file.read_text() for file in (path / "tables").iterdir()}


def test_a_finished_run_stays_whole_until_its_successor_is_finished(tmp_path):
    work(tmp_path, "old", one=["a"], two=["b", "gone"])
    work(tmp_path, "new", one=["a"])
    assert visible(tmp_path) == {"a": "old", "b": "old", "gone": "old"} and read_record(tmp_path)["finished"]
    work(tmp_path, "new", two=["b"])
    assert visible(tmp_path) == {"a": "new", "b": "new"}


def test_the_users_files_and_edits_survive(tmp_path):
    work(tmp_path, "old", one=["a"], two=["gone"])
    for name in ("a", "gone", "notes", "b"):
        (tmp_path / "tables" / name).write_text("mine")
    work(tmp_path, "new", one=["a"], two=["b"])
    assert visible(tmp_path) == {"a": "new", "b": "new"} | dict.fromkeys(
        ["a.yours-1", "b.yours-1", "gone", "notes"], "mine"
    )


def test_publishing_that_was_cut_short_is_marked_and_then_finished(tmp_path, monkeypatch):
    work(tmp_path, "old", one=["a"], two=["b"])
    replace = Path.replace
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(Path, "replace", lambda self, to: 1 / 0 if to.name == "b" else replace(self, to))
        work(tmp_path, "new", one=["a"], two=["b"])
    assert not read_record(tmp_path)["finished"]
    work(tmp_path, "new").publish()
    assert visible(tmp_path) == {"a": "new", "b": "new"} and read_record(tmp_path)["finished"]


def test_a_stage_whose_files_were_damaged_is_not_done(tmp_path):
    folder = work(tmp_path, "same", one=["a"], two=["b"])
    (folder.work / "two" / "tables" / "b").write_text("")
    assert folder.is_done("one") and not folder.is_done("two")


def test_a_model_of_format_1_gives_the_subtypes_that_it_gave_when_saved():
    folder = Path(__file__).parent / "format_1"
    X, expected = (pd.read_csv(folder / name, index_col=0) for name in ("patients.csv", "assigned.csv"))
    pd.testing.assert_frame_equal(st.load_model(folder).assign(X)[expected.columns], expected, atol=0.01)

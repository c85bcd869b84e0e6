import json
import os
import subprocess
import sys

import networkx as nx
import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as some
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

import stratalyst as st
from stratalyst.storage import cache, cohorts, tables
from stratalyst.storage.estimators import read_estimator, write_estimator


def test_a_cohort_passes_between_stages_unchanged(small, tmp_path):
    cohorts.write_cohort(tmp_path, small)
    back = cohorts.read_cohort(tmp_path)
    pd.testing.assert_frame_equal(back.mutations, small.mutations)
    pd.testing.assert_frame_equal(back.survival, small.survival, check_names=False, check_exact=True)
    assert list(back.network) == list(small.network) and back.network.edges == small.network.edges
    assert back.reference.equals(small.reference)


def test_a_damaged_network_cache_is_rebuilt(tmp_path, monkeypatch):
    monkeypatch.setenv("STRATALYST_CACHE", str(tmp_path))
    builds = []

    def fetch():
        return cache.cached_set_up("key", lambda: builds.append(1) or {"kernel": np.arange(999.0)})[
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


@given(some.lists(some.text('=+-@ 07aé,"', min_size=1, max_size=5), min_size=1, max_size=4))
def test_a_table_comes_back_from_its_csv_as_it_was(tmp_path_factory, texts):
    path, table = tmp_path_factory.mktemp("table") / "table.csv", pd.DataFrame({"=id": texts, "value": -1.5})
    tables.write_csv(path, table)
    pd.testing.assert_frame_equal(tables.read_csv(path, tables.text_columns(table)), table)


def test_unused_clinical_columns_are_not_written_but_can_be_asked_for_later(small, tmp_path):
    small.survival.assign(Name="Jane Roe", smoker="never").to_csv(tmp_path / "clinical.csv")
    cohort = st.load_cohort(
        mutations=small.mutations,
        survival=tmp_path / "clinical.csv",
        network=small.network,
        gene_aliases=False,
    )
    cohorts.write_cohort(tmp_path / "saved", cohort)
    assert not any(b"Jane" in path.read_bytes() for path in (tmp_path / "saved").iterdir())
    assert list(cohorts.read_cohort(tmp_path / "saved").survival) == ["time", "event", "age", "stage"]
    with pytest.raises(st.InputError, match="set `evaluation` in the first cell"):  # The frames are gone.
        cohorts.read_cohort(tmp_path / "saved", ["Smoker"])

    small.mutations.to_csv(tmp_path / "calls.csv")
    nx.write_edgelist(small.network, tmp_path / "edges.txt", data=False)
    files = {"mutations": "calls.csv", "survival": "clinical.csv", "network": "edges.txt"}
    cohort = st.load_cohort(**{key: tmp_path / name for key, name in files.items()}, gene_aliases=False)
    cohort.survival["time"] = cohort.survival.time.clip(upper=730)  # An edit by hand, which must stand.
    cohorts.write_cohort(tmp_path / "saved", cohort)
    survival = cohorts.read_cohort(tmp_path / "saved", ["Smoker"]).survival
    assert set(survival.smoker) == {"never"} and survival.time.max() == 730
    small.survival.assign(smoker="daily").to_csv(tmp_path / "clinical.csv")
    with pytest.raises(st.InputError, match="set `evaluation` in the first cell"):
        cohorts.read_cohort(tmp_path / "saved", ["Smoker"])


def test_an_estimator_comes_back_with_every_setting(small, tmp_path):
    nbs = st.NBS(small.network.subgraph(list(small.network)[:50]), np.int64(5), alpha=0.5)
    write_estimator(tmp_path, st.CatalysisClustering(nbs, st.WGAN(n_steps=7), "logrank", horizon=900))
    back = read_estimator(tmp_path)
    assert (back.clusterer.n_clusters, back.clusterer.alpha, back.generator.n_steps) == (5, 0.5, 7)
    assert (back.metric, back.horizon, back.clusterer.network.edges) == ("logrank", 900, nbs.network.edges)
    write_estimator(tmp_path, st.CatalysisClustering(KMeans(2, init=np.eye(2)), metric=adjusted_rand_score))
    back = read_estimator(tmp_path)
    assert back.metric is adjusted_rand_score and back.clusterer.init.tolist() == [[1, 0], [0, 1]]


def test_what_cannot_be_passed_on_is_named_and_a_file_builds_only_estimators(tmp_path):
    write_estimator(tmp_path, st.CatalysisClustering(KMeans(2), metric=lambda labels, y: 0))
    with pytest.raises(st.InputError, match=r"your own .*lambda.*define it with `def`"):
        read_estimator(tmp_path)
    other = {"estimator": ["pathlib", "Path"], "settings": {}}
    (tmp_path / "estimator.json").write_text(json.dumps(other))
    with pytest.raises(st.InputError, match="no estimator"):
        read_estimator(tmp_path)


def test_kernels_are_compiled_where_no_cache_can_be_written(tmp_path):
    """Even root cannot make a folder below a file."""
    (tmp_path / "own.py").write_text(
        "from stratalyst.compiled import compiled\nprint(compiled(lambda x: x + 1)(1))"
    )
    (tmp_path / "__pycache__").touch()
    nowhere = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], str(tmp_path / "own.py"))
    assert (
        subprocess.check_output([sys.executable, tmp_path / "own.py"], env=os.environ | nowhere).strip()
        == b"2"
    )


@pytest.mark.parametrize(
    ("column", "named"),
    [(["1", "2", "all"], False), (["120", "72%"], False), (["1", "120"], True), (["x", "P7"], True)],
)
def test_a_table_that_names_patients_is_recognised_under_any_heading(column, named):
    assert tables.names_patients(pd.DataFrame({"index": column}), frozenset(["1", "2", "120", "P7"])) == named

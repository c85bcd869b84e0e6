"""DataFrames are read by the same rules as the files that they would be saved as."""

import json

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import stratalyst as st
from stratalyst.data import load as loading
from stratalyst.data.simulate_expression import simulate_expression
from stratalyst.storage.files import checksum


def cohort_of(small, **changes):
    given = {"mutations": small.mutations, "survival": small.survival, "network": small.network}
    return st.load_cohort(**given | changes, gene_aliases=False)


def as_calls(mutations):
    pairs = mutations.stack().loc[lambda value: value > 0].index
    return pairs.to_frame(False, ["Tumor_Sample_Barcode", "Hugo_Symbol"])


@pytest.mark.parametrize(
    "changes",
    [
        lambda c: {},
        lambda c: {"mutations": c.mutations.astype(bool).iloc[::-1]},
        lambda c: {"mutations": c.mutations.astype("Int64").reset_index()},
        lambda c: {"mutations": c.mutations.T},
        lambda c: {"mutations": c.mutations.replace({0: "no", 1: "yes"})},
        lambda c: {"mutations": as_calls(c.mutations).sample(frac=1, random_state=0)},
        lambda c: {"survival": c.survival.sample(frac=1, random_state=0).rename_axis(None)},
        lambda c: {"survival": c.survival.reset_index().sample(frac=1, random_state=0)},
        lambda c: {"survival": c.survival.assign(OS_MONTHS=1, OS_STATUS="1:DECEASED")},
        lambda c: {"network": nx.to_pandas_edgelist(c.network)},
        lambda c: {"network": pd.DataFrame(list(c.network.edges), columns=["x", "y"])[::-1]},
    ],
)
def test_frames_of_any_usual_shape_give_the_same_cohort(small, changes):
    given = changes(small)
    before = {key: frame.copy() for key, frame in given.items()}
    cohort, seen = cohort_of(small, **given), small.mutations.columns[small.mutations.any()]
    pd.testing.assert_frame_equal(cohort.mutations.loc[small.mutations.index, seen], small.mutations[seen])
    columns = ["time", "event", "age", "stage"]
    pd.testing.assert_frame_equal(cohort.survival[columns].sort_index(), small.survival, check_names=False)
    assert cohort.network.edges == small.network.edges and len(cohort.network) == len(small.network)
    assert all(given[key].equals(before[key]) and not given[key].attrs for key in given)


def test_a_frame_is_matched_subset_and_accounted_for_as_a_file_is(small, tmp_path):
    clinical = pd.DataFrame(
        {"PATIENT_ID": small.survival.index, "OS_MONTHS": small.survival.time.to_numpy() / 30}
    )
    clinical = clinical.assign(
        OS_STATUS=np.where(small.survival.event, "1:DECEASED", "0:LIVING"), site=["a", "b", "a"] * 40
    )
    clinical.loc[0, "OS_MONTHS"] = np.nan
    clinical[:-3].to_csv(tmp_path / "clinical.csv", index=False)
    framed, filed = (
        cohort_of(small, survival=table, keep={"site": "a"})
        for table in (clinical[:-3], tmp_path / "clinical.csv")
    )
    pd.testing.assert_frame_equal(framed.survival, filed.survival, check_exact=True)
    assert framed.account.left_out == filed.account.left_out and len(framed.account.left_out) == 43
    assert "P0000" in repr(framed) and "P00" not in framed.account.to_frame().to_string()


def test_whole_numbers_are_ids_where_a_column_or_the_index_holds_them(small):
    numbers = {name: 7 * (120 - place) for place, name in enumerate(small.mutations.index)}
    mutations, survival = small.mutations.rename(index=numbers), small.survival.rename(index=numbers)[::-1]
    for table in (survival.rename_axis(None), survival.reset_index(names="MRN")):
        cohort = cohort_of(small, mutations=mutations.rename_axis(None), survival=table)
        assert (
            cohort.survival.time.to_dict()
            == small.survival.time.rename(lambda name: str(numbers[name])).to_dict()
        )
    with pytest.raises(st.InputError, match="holds the ids"):
        cohort_of(small, survival=small.survival.reset_index(drop=True))


def test_expression_and_labels_as_a_frame_and_a_series():
    made = simulate_expression(n_samples=12, n_genes=30)
    counts = (50 * 2**made.expression).round()
    with pytest.raises(st.InputError, match="raw counts"):
        st.load_cohort(expression=counts, labels=made.labels)
    for given in (
        {"expression": counts.T, "labels": made.labels[::-1]},
        {"expression": counts.assign(label=made.labels)},
    ):
        cohort = st.load_cohort(**given, transform="log2")
        pd.testing.assert_frame_equal(cohort.expression, np.log2(counts + 1), check_names=False)
        assert cohort.labels.to_dict() == made.labels.to_dict()


def test_a_named_cohort_takes_the_keys_of_data():
    cohort = st.load_cohort("demo", keep={"stage": ["I", "II"]})
    assert set(cohort.survival.stage) == {"I", "II"}
    with pytest.raises(st.InputError, match="Did you mean `endpoint`"):
        st.load_cohort("demo", endpont="PFI")
    with pytest.raises(st.InputError, match="by keyword"):
        st.load_cohort(cohort.mutations)


@pytest.mark.parametrize(
    ("read", "option"),
    [
        (st.read_expression, {"transform": "log2"}),
        (st.read_expression, {"genes": ["TP53"]}),
        (st.read_mutations, {"genes": ["TP53"]}),
        (st.read_mutations, {"gene_aliases": True}),
        (st.read_survival, {"keep": {"stage": "I"}}),
        (st.read_network, {"genes": ["TP53"]}),
    ],
)
def test_a_reader_refuses_an_option_that_it_would_ignore(read, option):
    with pytest.raises(
        st.InputError, match=f"would ignore `{next(iter(option))}`. Give it to st.load_cohort"
    ):
        read("absent.csv", **option)


def test_a_matrix_has_no_variant_classes_to_choose_from(small):
    with pytest.raises(st.InputError, match="no classes for `variant_classes`"):
        st.read_mutations(small.mutations, variant_classes="Missense_Mutation")


def test_checksums_are_those_of_the_bytes_that_were_read(small, tmp_path, monkeypatch):
    path, match = tmp_path / "clinical.csv", loading.match_genes
    small.survival.to_csv(path)
    assert cohort_of(small, survival=path).inputs == {str(path): checksum(path)}
    monkeypatch.setattr(
        loading, "match_genes", lambda *given: small.survival[1:].to_csv(path) or match(*given)
    )
    with pytest.raises(st.InputError, match="changed while it was being read"):
        cohort_of(small, survival=path)


@pytest.mark.parametrize(
    "leave", [lambda table: table.sort_values("time"), lambda table: table[table.age > 55]]
)
def test_the_row_numbers_that_sorting_or_filtering_leaves_are_never_ids(small, leave):
    numbers = {name: place + 1 for place, name in enumerate(small.mutations.index)}
    mutations, survival = small.mutations.rename(index=numbers), small.survival.rename(index=numbers)
    table = leave(survival.reset_index(names="record"))
    cohort = cohort_of(small, mutations=mutations, survival=table)
    assert cohort.survival.time.to_dict() == table.set_index("record").time.rename(str).to_dict()
    with pytest.raises(st.InputError, match=r"row numbers.*set_index\('record'\)"):
        st.scm(small.reference.rename(index=numbers), table)
    with pytest.raises(st.InputError, match="matched by id"):
        st.scm(small.reference.to_numpy(), survival.reset_index(names="record"))


def test_a_frame_from_a_reader_remembers_its_endpoint_and_variant_classes(small):
    table = small.survival.rename(columns={"time": "PFI.time", "event": "PFI"})
    survival = st.read_survival(table.assign(OS_MONTHS=12, OS_STATUS="1:DECEASED"), endpoint="PFI")
    mutations = st.read_mutations(as_calls(small.mutations).assign(effect="Silent"), variant_classes="all")
    cohort = cohort_of(small, mutations=mutations, survival=survival)
    assert cohort.endpoint == "PFI" and cohort.survival.time.tolist() == small.survival.time.tolist()
    assert json.loads(cohort.mutations.attrs["reading"])["variant_classes"] == ["all"]
    assert set(cohort_of(small, survival=survival, endpoint="OS").survival.time) == {365.25}
    with pytest.raises(st.InputError, match="no column known to hold the OS time"):
        cohort_of(small, survival=survival[["time", "event"]], endpoint="OS")

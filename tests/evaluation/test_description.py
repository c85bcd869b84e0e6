import numpy as np
import pandas as pd
import pytest

import stratalyst as st
from stratalyst.data.simulate import simulate_mutations
from stratalyst.evaluation import markers
from stratalyst.evaluation.choice_of_k import compare_k
from stratalyst.evaluation.covariates import (
    characteristics,
    describe_covariates,
    model_terms,
    select_covariates,
)
from stratalyst.evaluation.independent import check_independent
from stratalyst.evaluation.subtypes import subtype_table


@pytest.fixture(scope="module")
def study(catalysis):
    cohort = simulate_mutations(n_patients=400, n_genes=200, drivers=4)
    X = cohort.mutations[:200]
    model = catalysis(cohort, "scm").fit(X, cohort.survival)
    return cohort, X, subtype_table(model), model.assigner_


def test_subtypes_count_up_with_risk_and_the_frozen_model_agrees(study):
    cohort, X, subtypes, frozen = study
    for column in subtypes:  # The planted subtypes are numbered by hazard.
        assert cohort.reference.groupby(subtypes[column]).median().tolist() == [1, 2, 3]
    assert frozen.assign(X).reported_subtype.tolist() == subtypes.subtype.tolist()


def test_markers_are_the_planted_modules(study):
    cohort, X, subtypes, _ = study
    found = markers.subtype_markers(subtypes.subtype, X, n_markers=5)
    higher = found[found.direction == "higher"]
    assert set(higher.subtype) == {1, 2, 3}
    assert all(row.gene in cohort.planted[f"subtype {row.subtype}"] for row in higher.itertuples())
    graph = markers.marker_network(found, subtypes.subtype, X, cohort.network)
    assert (
        set(found.gene) <= set(graph)
        and graph.edges
        and all(cohort.network.has_edge(*e) for e in graph.edges)
    )


def test_an_independent_cohort_is_tested_without_the_training_patients(study):
    cohort, X, _, frozen = study
    result = check_independent(frozen, cohort.mutations[150:], cohort.survival, X, cohort.survival)
    assert len(result.assigned) == 200 and "50 patients are also in the training cohort" in result.verdict
    assert "The subtypes differ in survival among the 200" in result.verdict
    same_ids = cohort.mutations[200:].set_axis(X.index)  # Other people, and so others' outcomes.
    result = check_independent(frozen, same_ids, cohort.survival, X, cohort.survival)
    assert len(result.assigned) > 190 and "no evidence" in result.verdict
    assert (
        "Refused"
        in check_independent(
            frozen, cohort.mutations.iloc[200:, :12], cohort.survival, X, cohort.survival
        ).verdict
    )


def test_pac_and_silhouette_favour_the_planted_k(small):
    table = compare_k(
        st.NBS(small.network, n_rounds=20, random_state=0), small.mutations, [2, 3, 4, 50]
    ).set_index("k")
    assert table.pac.idxmin() == table.silhouette.idxmax() == 3 and table.loc[50].isna().all()


def test_substages_are_merged_and_the_commonest_level_is_the_reference():
    stages = ["Stage IIIA", "iii", "3b", "IIIC1", "Stage IV", "IA", None]
    survival = pd.DataFrame({"time": 1, "event": True, "Tumour Stage": stages, "Age": np.arange(7.0)})
    table = select_covariates(survival, ["tumour stage", "Age"])
    assert table["tumour stage"].fillna("").tolist() == ["III"] * 4 + ["IV", "I", ""]
    assert list(model_terms(table.dropna())) == ["tumour stage I vs III", "tumour stage IV vs III", "Age"]
    with pytest.raises(st.InputError, match="Did you mean 'Age'"):
        select_covariates(survival, ["agee"])


def test_characteristics_do_not_claim_survival_beyond_follow_up():
    survival = pd.DataFrame({"time": [100, 1200, 1300, 1400, 2000, 2000], "event": [1, 0, 0, 0, 0, 0]})
    subtypes, clinical = (
        pd.Series([1, 1, 1, 1, 2, 2, -1]),
        pd.DataFrame({"sex": ["f", "f", "m", None, "m", "m"]}),
    )
    table = characteristics(subtypes, pd.DataFrame(np.tri(7)), survival, clinical)
    assert table.loc["3-year survival"].tolist() == ["75%", "100%"]
    assert table.loc["5-year survival"].tolist() == ["not followed", "100%"]
    assert table.loc["sex f"].tolist() == ["2 (67%)", "0 (0%)"] and table.loc["sex missing"].tolist() == [
        "1",
        "0",
    ]


def test_default_covariates_survive_a_censored_age_and_skip_a_sparse_stage():
    survival = pd.DataFrame(
        {"time": 1, "event": True, "age": [*map(str, range(40, 70)), ">89"], "stage": None}
    )
    survival.loc[:2, "stage"] = "II"
    table = select_covariates(survival)
    assert list(table) == ["age"] and table.age.tolist() == [*range(40, 70), 89]
    assert describe_covariates(table, None).endswith("usable value: stage.")


def test_training_patients_are_recognised_under_other_ids_and_other_calls(named_cohort, formats):
    """Xena's bladder calls come from another pipeline. The TCGA ids say who is in both."""
    cohort, other = named_cohort("bladder"), st.read_mutations(formats / "xena/mc3_BLCA_mc3.txt.gz")
    training = cohort.mutations[:200]
    model = st.NBS(cohort.network, 2, 3, random_state=0).fit(training).assigner_
    renamed = (table.rename(index="other-{}".format) for table in (other, cohort.survival))
    kept = check_independent(model, *renamed, training, cohort.survival).assigned.index.str.removeprefix(
        "other-"
    )
    assert set(other.index) - set(training.index) <= set(kept)
    assert kept.isin(training.index).sum() <= 0.03 * other.index.isin(training.index).sum()


def test_a_large_cohorts_markers_come_from_samples_that_keep_a_small_subtype(study, monkeypatch):
    cohort, X, subtypes, _ = study
    sizes, fit = [], st.EnsembleRFE.fit
    monkeypatch.setattr(markers, "SAMPLE_SIZE", 80)
    monkeypatch.setattr(st.EnsembleRFE, "fit", lambda self, X, y: sizes.append(len(X)) or fit(self, X, y))
    few = subtypes.subtype.mask((subtypes.subtype == 3) & ((subtypes.subtype == 3).cumsum() > 25), -1)
    higher = markers.subtype_markers(few, X, n_markers=3).query("direction == 'higher'")
    assert set(sizes) == {80} and set(higher.subtype) == {1, 2, 3}
    assert all(row.gene in cohort.planted[f"subtype {row.subtype}"] for row in higher.itertuples())

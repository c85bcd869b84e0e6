from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from lifelines import CoxPHFitter
from lifelines.statistics import multivariate_logrank_test
from sklearn.base import clone

import stratalyst as st
from stratalyst.data.simulate import simulate_mutations
from stratalyst.evaluation import cox
from stratalyst.evaluation.controls import compare_controls, shuffle_network
from stratalyst.evaluation.covariates import select_covariates
from stratalyst.evaluation.verdict import subtyping_verdict
from stratalyst.subtyping.simple_generators import Resampler
from stratalyst.survival.logrank import logrank


@pytest.fixture(scope="module")
def cohort():
    return simulate_mutations(n_patients=200, n_genes=200, drivers=4)


@pytest.fixture(scope="module")
def checked(cohort, catalysis):
    return st.validate(catalysis(cohort), cohort.mutations, cohort.survival, n_permutations=39)


def test_real_subtypes_are_confirmed(checked):
    held = checked.held_out
    assert checked.p_value == 1 / 40 and checked.concordance > 0.6
    assert checked.statistic == pytest.approx(
        multivariate_logrank_test(held.time, held.subtype, held.event).test_statistic
    )
    assert subtyping_verdict(checked, "PFI").startswith("The subtypes differ in survival (PFI)")


@pytest.mark.parametrize("metric", ["scm", "risk", lambda labels, y: st.scm(labels, y).average])
def test_a_held_out_outcome_changes_nothing_fitted_in_its_fold(catalysis, metric):
    cohort = simulate_mutations(
        n_patients=150, n_genes=200, drivers=1.5, hazard_ratio=1, hidden_hazard_ratio=4
    )
    model = catalysis(cohort, metric)
    first = st.validate(model, cohort.mutations, cohort.survival, 3, 0)
    own, changed = first.held_out.fold == 0, cohort.survival.copy()
    changed.loc[own, "time"], changed.loc[own, "event"] = 1e5 / changed.time[own], ~changed.event[own]
    second = st.validate(model, cohort.mutations, changed, 3, 0)
    assert first.p_value is None
    pd.testing.assert_frame_equal(*(r.held_out[own].drop(columns=["time", "event"]) for r in (first, second)))
    same = [
        np.array_equal(a.choose(cohort.survival).rule.weights, b.choose(changed).rule.weights)
        for a, b in zip(first.folds, second.folds, strict=True)
    ]
    assert same[0] and not all(same)  # The other folds train on those outcomes, and do change.


def test_the_generator_and_nbs_see_training_patients_only(small, catalysis):
    seen = []

    class Spy(Resampler):
        def fit(self, X, y=None):
            seen.append(set(X.index))
            return super().fit(X)

    result = st.validate(catalysis(small, generator=Spy()), small.mutations, small.survival, 3, 0, n_jobs=1)
    folds = result.held_out.fold
    assert seen == [set(folds.index[folds != number]) for number in range(3)]
    assert seen == [set(fold.prepared.rival.clusterer.consensus_.index) for fold in result.folds]


def test_order_and_workers_change_nothing(cohort, catalysis, checked):
    X = cohort.mutations.sample(frac=1, random_state=0).iloc[:, ::-1]
    again = st.validate(catalysis(cohort), X, cohort.survival[::-1], n_permutations=39, n_jobs=1)
    pd.testing.assert_frame_equal(again.held_out, checked.held_out, check_exact=True)
    assert again.null.tolist() == checked.null.tolist()


@pytest.mark.parametrize("metric", ["scm", "logrank", "risk"])
def test_noise_is_not_called_significant(catalysis, metric):
    """The benchmark does this on 200 cohorts. Of 12, four or more fire by chance twice in 1,000."""
    valid, naive = [], []
    for seed in range(12):
        null = simulate_mutations(n_patients=60, n_genes=100, drivers=1.5, hazard_ratio=1, random_state=seed)
        model = catalysis(null, metric, k=2, n_candidates=25, n_jobs=1)
        valid.append(st.validate(model, null.mutations, null.survival, 2, 19, seed, n_jobs=1).p_value)
        subtypes = clone(model).fit(null.mutations, null.survival).subtypes_
        naive.append(logrank(subtypes, null.survival, n_permutations=199).p_value)
    assert np.sum(np.array(valid) <= 0.05) <= 3 and 0.25 < np.mean(valid) < 0.8
    assert metric != "risk" or np.sum(np.array(naive) <= 0.05) > 3


def test_permutations_stop_once_the_answer_is_no(catalysis):
    null = simulate_mutations(n_patients=80, n_genes=100, hazard_ratio=1)
    result = st.validate(catalysis(null), null.mutations, null.survival, 3, 9999)
    assert np.sum(result.null >= result.statistic - 1e-9) == 20 and len(result.null) < 400
    assert subtyping_verdict(result, "OS").startswith("There is no evidence of a difference in survival")
    assert "no better than NBS" in subtyping_verdict(result, "OS")


def test_glioma_subtypes_hold_on_new_patients(named_cohort, catalysis):
    glioma = named_cohort("glioma")
    result = st.validate(
        catalysis(glioma, n_candidates=300), glioma.mutations, glioma.survival, n_permutations=99
    )
    assert result.p_value <= 0.01 and result.concordance >= 0.68


def test_a_shuffled_network_keeps_degrees_and_loses_the_subtypes(cohort, checked):
    shuffled = shuffle_network(cohort.network, 0)
    assert dict(shuffled.degree) == dict(cohort.network.degree)
    assert len(shuffled.edges & cohort.network.edges) < 0.2 * len(shuffled.edges)
    table = compare_controls(checked, cohort.mutations).set_index("method")
    assert len(table) == 7 and table.concordance["catalysis"] == checked.concordance
    assert table.gain["NBS on a shuffled network"] < 0 == table.gain["NBS"]


def test_hazard_ratios_equal_a_plain_cox_model_on_complete_cases(cohort, checked):
    survival = cohort.survival.assign(age=cohort.survival.age.mask(np.arange(200) < 7))
    burden = cohort.mutations.sum(axis=1)
    found = cox.adjusted_hazards(checked, cohort.mutations, select_covariates(survival))
    table = survival.assign(subtype=checked.held_out.subtype, burden=np.log2(burden + 1)).dropna()
    commonest = {name: table[name].mode()[0] for name in ("subtype", "stage")}
    table = pd.get_dummies(table, columns=list(commonest)).drop(
        columns=[f"{n}_{v}" for n, v in commonest.items()]
    )
    expected = CoxPHFitter().fit(table, "time", "event").hazard_ratios_
    assert found.n_complete == 193 and "193 complete cases" in found.describe()
    assert sorted(found.terms.hazard_ratio) == pytest.approx(sorted(expected), rel=0.02)
    assert not any(column.startswith("p_") or column == "p" for column in found.terms)


def test_hazards_that_cross_are_named(cohort, checked):
    time = cohort.survival.time
    extreme = pd.DataFrame(
        {"early or late": ((time < time.quantile(0.25)) | (time > time.quantile(0.75))) * 1.0}
    )
    found = cox.adjusted_hazards(checked, cohort.mutations, extreme)
    assert "not proportional for" in found.describe() and found.describe().endswith("early or late.")


def test_subtypes_add_to_age_and_stage_but_not_to_the_truth(cohort, checked):
    clinical = select_covariates(cohort.survival)
    assert cox.describe_added(cox.added_concordance(checked, clinical, cohort.survival)).startswith(
        "The subtypes add"
    )
    informed = cox.added_concordance(checked, clinical.assign(truth=cohort.reference), cohort.survival)
    assert cox.describe_added(informed).startswith("There is no evidence")
    sparse = clinical.assign(age=clinical.age[:3])
    assert "too few" in cox.describe_added(cox.added_concordance(checked, sparse, cohort.survival))
    assert "cannot support" in cox.adjusted_hazards(checked, cohort.mutations, sparse).describe()


def test_the_verdict_claims_no_more_than_was_tested(checked):
    beaten = replace(checked, held_out=checked.held_out.assign(nbs_subtype=1))
    assert "Catalysis is better than NBS" in subtyping_verdict(beaten, "OS")
    assert "no better than NBS" in subtyping_verdict(replace(beaten, null=np.full(20, np.inf)), "OS")
    assert "was not tested" in subtyping_verdict(replace(beaten, null=np.zeros(5)), "OS")
    assert "too few to compare" in subtyping_verdict(replace(beaten, held_out=beaten.held_out[:18]), "OS")


def test_a_fold_that_cannot_fill_k_subtypes_uses_fewer(catalysis):
    few = simulate_mutations(n_patients=45, n_genes=200, drivers=5)
    result = st.validate(catalysis(few, k=6), few.mutations, few.survival, 3, 0)
    assert (
        all(fold.prepared.rival.clusterer.n_clusters < 6 for fold in result.folds)
        and (result.held_out.subtype >= 0).all()
    )

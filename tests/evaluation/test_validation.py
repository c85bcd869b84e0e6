import re
from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from lifelines import CoxPHFitter
from lifelines.statistics import multivariate_logrank_test
from scipy.optimize import linear_sum_assignment
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

import stratalyst as st
from stratalyst.data.simulate import simulate_mutations
from stratalyst.evaluation import cox
from stratalyst.evaluation.controls import compare_controls, shuffle_network
from stratalyst.evaluation.covariates import select_covariates
from stratalyst.evaluation.reproducibility import mean_overlaps, named_after
from stratalyst.evaluation.rivals import _simple_rivals
from stratalyst.evaluation.verdict import subtyping_verdict
from stratalyst.subtyping.simple_generators import Resampler
from stratalyst.survival.concordance import concordance
from stratalyst.survival.outcomes import Outcomes


@pytest.fixture(scope="module")
def cohort():
    return simulate_mutations(n_patients=200, n_genes=200, drivers=4)


@pytest.fixture(scope="module")
def checked(cohort, method):
    job = cohort.mutations, cohort.survival
    return st.validate(method(cohort, "guided"), *job, n_permutations=39, rivals=[method(cohort, "scm")])


def test_real_subtypes_are_confirmed(checked):
    held = checked.held_out
    assert checked.p_value == 1 / 40 and checked.concordance > 0.6
    assert checked.statistic == pytest.approx(
        multivariate_logrank_test(held.time, held.risk_group, held.event).test_statistic
    )
    assert subtyping_verdict(checked, "PFI").startswith("The subtypes differ in survival (PFI)")


@pytest.mark.parametrize("metric", ["scm", "guided", lambda labels, y: st.scm(labels, y).average])
def test_a_held_out_outcome_changes_nothing_fitted_in_its_fold(method, metric):
    cohort = simulate_mutations(
        n_patients=150, n_genes=200, drivers=1.5, hazard_ratio=1, hidden_hazard_ratio=4
    )
    model, rivals = method(cohort, metric), [st.NBS(cohort.network, 3, 12)] * (metric == "guided")
    first = st.validate(model, cohort.mutations, cohort.survival, 3, 0, rivals=rivals)
    own, changed = first.held_out.fold == 0, cohort.survival.copy()
    changed.loc[own, "time"], changed.loc[own, "event"] = 1e5 / changed.time[own], ~changed.event[own]
    second = st.validate(model, cohort.mutations, changed, 3, 0, rivals=rivals)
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
    assert seen == [set(fold.prepared.clustering.clusterer.consensus_.index) for fold in result.folds]


def test_order_and_workers_change_nothing(cohort, method, checked):
    X = cohort.mutations.sample(frac=1, random_state=0).iloc[:, ::-1]
    options = {"n_permutations": 39, "n_jobs": 1, "rivals": [method(cohort, "scm")]}
    again = st.validate(method(cohort, "guided"), X, cohort.survival[::-1], **options)
    pd.testing.assert_frame_equal(again.held_out, checked.held_out, check_exact=True)
    assert again.null.tolist() == checked.null.tolist()


@pytest.mark.parametrize("metric", ["scm", "logrank", "guided"])
def test_noise_is_not_called_significant(method, metric):
    """The benchmark does this on 200 cohorts. Of 12, four or more fire by chance twice in 1,000."""
    results = []
    for seed in range(12):
        null = simulate_mutations(n_patients=60, n_genes=100, drivers=1.5, hazard_ratio=1, random_state=seed)
        model = method(null, metric, k=2, n_candidates=25, n_jobs=1)
        rivals = [st.NBS(null.network, 2, 5)] * (metric == "guided")
        results.append(
            st.validate(model, null.mutations, null.survival, 2, 19, seed, n_jobs=1, rivals=rivals)
        )
    tests = [[r.p_value for r in results], *[[r.risk_p_value for r in results]] * (metric == "guided")]
    for valid in np.array(tests):
        assert np.sum(valid <= 0.05) <= 3 and 0.25 < np.mean(valid) < 0.8


def test_permutations_stop_once_the_answer_is_no(catalysis):
    null = simulate_mutations(n_patients=80, n_genes=100, hazard_ratio=1)
    result = st.validate(catalysis(null), null.mutations, null.survival, 3, 9999)
    assert np.sum(result.null >= result.statistic - 1e-9) == 20 and len(result.null) < 400
    assert subtyping_verdict(result, "OS").startswith("There is no evidence of a difference in survival")
    assert re.search("is (no|not shown to be) better than NBS", subtyping_verdict(result, "OS"))


def test_glioma_subtypes_hold_on_new_patients(named_cohort, method):
    glioma = named_cohort("glioma")
    job, rivals = (glioma.mutations, glioma.survival), [st.NBS(glioma.network, 3, 5)]
    result = st.validate(method(glioma, "guided"), *job, n_permutations=99, rivals=rivals)
    assert result.p_value <= 0.01 and result.concordance >= 0.68 and result.reproducibility > 0.9
    assert result.risk_p_value <= 0.01 and result.summary.concordance["risk score"] > 0.77
    simple = st.evaluation.compare_methods(result, glioma.mutations).set_index("method").concordance
    assert simple["Lasso-Cox"] > 0.74 > simple["best single gene"] > 0.65


def test_a_shuffled_network_keeps_degrees_and_loses_the_subtypes(cohort, checked):
    shuffled = shuffle_network(cohort.network, 0)
    assert dict(shuffled.degree) == dict(cohort.network.degree)
    assert len(shuffled.edges & cohort.network.edges) < 0.2 * len(shuffled.edges)
    table = compare_controls(checked, cohort.mutations).set_index("method")
    assert len(table) == 9 and table.concordance["guided clustering"] == checked.concordance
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
    def verdict(null=checked.null, **changes):
        labelings = checked.labelings | {"NBS": np.zeros_like(checked.labelings["NBS"])}
        changes = {"labelings": labelings, "tests": [(checked.statistic, null)]} | changes
        return subtyping_verdict(replace(checked, **changes))

    assert "Guided clustering is better than NBS" in verdict()
    assert "the smallest that 39 permutations can give" in verdict()
    assert "smallest" not in verdict(np.append(checked.null, np.inf))
    assert "not shown to be better than NBS" in verdict(np.full(20, np.inf))
    assert "is no better than NBS" in verdict(
        labelings=dict.fromkeys(checked.labelings, checked.labelings["NBS"])
    )
    assert "was not tested" in verdict(np.zeros(5))
    few = checked.patients.assign(event=checked.patients.event.where(np.arange(200) < 18, 0))
    assert "too few to compare" in verdict(patients=few)
    assert "nan" not in verdict(patients=checked.patients.assign(time=5.0, event=1.0)).split()


@pytest.mark.parametrize("name", ["scm", "guided"])
@pytest.mark.parametrize(("n_patients", "k"), [(45, 6), (11, 2)])
def test_a_fold_that_cannot_fill_k_subtypes_uses_fewer_and_the_verdict_says_so(method, name, n_patients, k):
    few = simulate_mutations(n_patients=n_patients, n_genes=200, drivers=5)
    rivals = [st.NBS(few.network, k, 12)] * (name == "guided")
    result = st.validate(method(few, name, k=k), few.mutations, few.survival, 3, 19, rivals=rivals)
    assert result.labelings[result.method].max() < k - 1 and (result.held_out.subtype > 0).all()
    verdict = subtyping_verdict(result)
    assert f"k was lowered from {k} in 3 of 3 folds" in verdict and not re.search(r"\bnan\b", verdict)


def test_reproducibility_is_the_agreement_of_models_fitted_to_each_fold(cohort, method, checked):
    X, folds = cohort.mutations, checked.held_out.fold
    labels = [method(cohort, "guided").fit(X[folds != n], cohort.survival).predict(X) for n in range(5)]
    expected = np.mean([adjusted_rand_score(*pair) for pair in combinations(labels, 2)])
    assert checked.reproducibility == pytest.approx(expected) and expected < 1
    assert checked.subtype_reproducibility.between(expected, 1).all()


def test_a_subtypes_overlap_is_the_mean_jaccard_index_of_its_versions():
    named = named_after(
        np.array([[0, 0, 1, 1, -1], [1, 0, 0, 0, -1], [1, 1, 0, 0, -1]]), np.array([2, 2, 1, 1, -1])
    )
    assert named.tolist() == [[2, 2, 1, 1, -1], [2, 1, 1, 1, -1], [2, 2, 1, 1, -1]]
    assert mean_overlaps(named, [1, 2]).tolist() == pytest.approx(
        [(2 / 3 + 1 + 2 / 3) / 3, (1 / 2 + 1 + 1 / 2) / 3]
    )


def test_held_out_subtypes_have_the_fits_numbers_though_their_order_of_risk_varies(method):
    null = simulate_mutations(n_patients=150, n_genes=200, drivers=5, hazard_ratio=1)
    model = method(null, "guided").fit(null.mutations, null.survival)
    held = st.validate(
        model, null.mutations, null.survival, 5, 0, rivals=[st.NBS(null.network, 3, 12)]
    ).held_out
    for column in ("subtype", "nbs_subtype"):
        assert (held[column] == model.subtypes_).mean() > 0.85
    assert (held.risk_group != held.subtype).any()


def test_simple_rivals_are_fitted_inside_each_fold(cohort, checked):
    """A gene and a clinical value that tell of fold 0's outcomes alone can be of no use there."""
    early = (cohort.survival.time < cohort.survival.time.median()) & cohort.survival.event
    own = checked.held_out.fold == 0
    scored, scores = Outcomes.of(checked.patients.where(own)), {}
    for name, told in {"there": early & own, "everywhere": early}.items():
        X, clinical = cohort.mutations.assign(TELLS=told.astype("int8")), pd.DataFrame({"age": told * 1.0})
        risks = _simple_rivals(own.to_numpy(), X.to_numpy(bool), clinical, checked.patients)
        scores[name] = pd.Series({rival: concordance(risk, scored).value for rival, risk in risks.items()})
    assert (scores["there"] < 0.7).all() and (scores["everywhere"].drop("burden") > 0.75).all()
    table = st.evaluation.compare_methods(checked, cohort.mutations, select_covariates(cohort.survival))
    names = "guided clustering, catalysis, NBS, risk score, best single gene, burden, Lasso-Cox, age + stage"
    assert table.method.tolist() == names.split(", ")


def test_a_rivals_held_out_subtypes_have_the_numbers_of_its_own_fit(method):
    null = simulate_mutations(n_patients=120, n_genes=200, hazard_ratio=1, random_state=3)
    job = null.mutations, null.survival
    model, nbs = method(null, "guided", k=4).fit(*job), st.NBS(null.network, 4, 12, random_state=0).fit(*job)
    result, final = (
        st.validate(model, *job, 5, 0, rivals=[nbs]),
        st.evaluation.subtype_table(model, nbs).nbs_subtype,
    )
    for labels in named_after(result.labelings["NBS"], final.to_numpy()):
        counts = pd.crosstab(labels, final).to_numpy()
        assert counts.trace() == counts[linear_sum_assignment(counts, maximize=True)].sum()
    own = named_after(result.labelings["NBS"], final.to_numpy())[result.held_out.fold, np.arange(120)]
    assert result.held_out.nbs_subtype.tolist() == own.tolist()


def test_a_patient_with_no_subtype_has_a_held_out_risk_score(small, method):
    X = small.mutations.mul(np.arange(120) >= 10, axis=0)
    held = st.validate(
        method(small, "guided"), X, small.survival, 3, 0, rivals=[st.NBS(small.network, 3, 5)]
    ).held_out
    assert (held.subtype == -1).sum() == 10 and held.risk_score.notna().all()


def test_a_rival_of_the_clusterers_own_kind_does_not_replace_it(small):
    paper = st.CatalysisClustering(KMeans(3), Resampler(), n_candidates=5)
    result = st.validate(paper, small.mutations, small.survival, 2, 0, rivals=[KMeans(2)])
    assert [labels.max() + 1 for labels in result.labelings.values()] == [
        3,
        3,
        2,
    ] and result.rival == "KMeans"


def test_a_rival_that_cannot_fill_k_takes_fewer(small):
    nbs = st.evaluation.fit_rival(st.NBS(small.network, 6, 10), small.mutations[:24], small.survival)
    assert 2 <= nbs.subtypes_.max() == nbs.n_clusters <= 4

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as some
from lifelines import CoxPHFitter, KaplanMeierFitter, NelsonAalenFitter
from lifelines.statistics import multivariate_logrank_test
from lifelines.utils import concordance_index

import stratalyst as st
from stratalyst.data.downloads import DownloadError, fetch
from stratalyst.survival.concordance import concordance
from stratalyst.survival.kaplan_meier import kaplan_meier, survival_summary
from stratalyst.survival.logrank import logrank
from stratalyst.survival.outcomes import Outcomes
from stratalyst.survival.scm import shuffled_scm


@some.composite
def cohorts(draw):
    """Labels and outcomes with many tied times."""
    rng, n = np.random.default_rng(draw(some.integers(0, 10**6))), draw(some.integers(8, 60))
    survival = pd.DataFrame({"time": rng.integers(0, 15, n).astype(float), "event": rng.random(n) < 0.6})
    labels = rng.integers(0, draw(some.integers(2, 5)), n)
    assume(survival.event.sum() > 2 and len(set(labels)) > 1)
    return labels, survival


@pytest.fixture(scope="module")
def hofree(unavailable):
    try:
        table = pd.read_csv(fetch("Hofree_OV_NBS_Results.csv"), index_col=0)
    except DownloadError as error:
        unavailable(str(error))
    event = table.Vital_Status.map({"deceased": 1.0, "living": 0.0})
    return table.HM90_K4_cluster, pd.DataFrame(
        {"time": table.Days_survival, "event": event, "age": table.Age}
    )


def test_scm_of_the_published_ovarian_subtypes(hofree):
    # The authors' R functions give these values for clusters 1, 3 and 4. In cluster 2 they skip a tied death.
    found = st.scm(*hofree)
    assert found.per_cluster.tolist() == pytest.approx([25.432009, 14.376630, 16.183577, 10.857354], abs=1e-6)
    assert found.average == pytest.approx(16.363996, abs=1e-6)
    overall = shuffled_scm(*hofree).iloc[-1]
    assert overall.patients == 326 and overall.shuffled_low < found.average < overall.shuffled_high


def test_logrank_medians_and_cox_equal_r_survival(hofree):
    test = logrank(*hofree)
    assert test.statistic == pytest.approx(24.42312293, abs=1e-7)
    assert 2.04e-5 < test.p_value < 2e-3  # Above R's χ² p-value, which small clusters flatter.
    np.testing.assert_array_equal(survival_summary(*hofree).median_days, [1081, 1448, 1678, np.nan])
    table = hofree[1].join(pd.get_dummies(hofree[0], drop_first=True, dtype=float)).dropna()
    fit = CoxPHFitter().fit(table.rename(columns=str), "time", "event")
    assert fit.params_.tolist() == pytest.approx([0.025098, -0.882265, -1.192502, -1.901769], abs=1e-4)


@given(cohorts())
def test_logrank_agrees_with_lifelines(cohort):
    labels, survival = cohort
    expected = multivariate_logrank_test(survival.time, labels, survival.event).test_statistic
    assert logrank(labels, survival, n_permutations=1).statistic == pytest.approx(expected, abs=1e-8)


@given(cohorts())
def test_concordance_agrees_with_lifelines(cohort):
    labels, survival = cohort
    expected = concordance_index(survival.time, -labels, survival.event)
    assert concordance(labels, Outcomes.of(survival)).value == pytest.approx(expected)


@given(cohorts())
def test_martingale_residuals_agree_with_lifelines(cohort):
    outcomes = Outcomes.of(cohort[1])
    hazard = NelsonAalenFitter(nelson_aalen_smoothing=False).fit(outcomes.time, outcomes.event)
    expected = outcomes.event - hazard.predict(outcomes.time).to_numpy()
    np.testing.assert_allclose(outcomes.martingale_residuals(), expected, atol=1e-12)


@given(cohorts())
def test_scm_agrees_with_angles_on_lifelines_curves(cohort):
    labels, survival = cohort
    for label, found in st.scm(labels, survival).per_cluster.items():
        own = survival[labels == label]
        times = np.unique([*own.time[own.event], own.time.max()])
        alive = KaplanMeierFitter().fit(own.time, own.event).survival_function_at_times(times).to_numpy()
        x = (times - survival.time.min()) / np.ptp(survival.time)
        expected = np.abs(np.degrees(np.arctan2(1 - alive, x)) - 45).mean() if len(own) > 1 else 0
        assert found == pytest.approx(expected, abs=1e-6)


@given(cohorts())
def test_each_patients_influence_on_concordance_follows_from_counting_all_pairs(cohort):
    risk, survival = cohort
    time, event, strata = survival.time.to_numpy(), survival.event.to_numpy(), np.arange(len(risk)) % 2
    first = event[:, None] & ((time[:, None] < time) | ((time[:, None] == time) & ~event))
    pairs = (first & (strata[:, None] == strata)).astype(float)
    right = pairs * (1 + np.sign(risk[:, None] - risk)) / 2
    found = concordance(risk, Outcomes.of(survival), strata)
    if pairs.any():
        excess = right - pairs * right.sum() / pairs.sum()
        np.testing.assert_allclose(found.influence, (excess + excess.T).sum(axis=1) / pairs.sum(), atol=1e-12)
    else:
        assert np.isnan(found.value)


def test_concordance_error_matches_its_spread_over_cohorts():
    rng, estimates = np.random.default_rng(0), []
    for _ in range(400):
        risk = rng.integers(0, 3, 150)
        survival = pd.DataFrame({"time": rng.exponential(np.exp(-risk / 2)), "event": rng.random(150) < 0.6})
        estimates.append(concordance(risk, Outcomes.of(survival), np.arange(150) % 5))
    assert np.mean([e.error for e in estimates]) == pytest.approx(
        np.std([e.value for e in estimates]), rel=0.15
    )


def test_series_are_matched_by_id_and_unplaced_patients_are_not_scored(small):
    labels = small.reference.where(small.reference.index != "P0003", -1)
    expected = st.scm(labels.drop("P0003").to_numpy(), small.survival.drop("P0003").reset_index(drop=True))
    assert st.scm(labels[::-1], small.survival.sample(frac=1, random_state=0)).average == expected.average


def test_a_horizon_undoes_one_long_follow_up(small):
    stretched = small.survival.assign(time=small.survival.time.replace(small.survival.time.max(), 1e6))
    before, after = (
        st.scm(small.reference, table, horizon=1000).average for table in (small.survival, stretched)
    )
    assert before == after != st.scm(small.reference, stretched).average
    assert kaplan_meier(small.reference, stretched, horizon=1000).time.max() == 1000


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda s: s.assign(time=-s.time), "negative"),
        (lambda s: s.assign(event=s.event + 1), "true or false"),
        (lambda s: s.assign(event="dead"), "true or false"),
        (lambda s: s.drop(columns="event"), "columns"),
        (lambda s: s.rename(index=str.lower), "named like"),
        (lambda s: pd.concat([s, s[:1]]), "more than once"),
    ],
)
def test_bad_outcomes_are_refused(small, change, message):
    with pytest.raises(st.InputError, match=message):
        st.scm(small.reference, change(small.survival))

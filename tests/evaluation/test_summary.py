"""The report's opening says no more than the validation found."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from lifelines import KaplanMeierFitter
from lifelines.utils import median_survival_times

import stratalyst as st


def delivery(cohort, n_permutations=19):
    X, y = cohort.mutations, cohort.survival
    model = st.GuidedClustering(cohort.network, 3, random_state=0).fit(X, y)
    checked = st.validate(model, X, y, 3, n_permutations, rivals=[st.NBS(cohort.network, 3, 4)])
    return st.deliver(model, checked, X, y)


def test_the_overview_has_lifelines_figures_for_held_out_subtypes(small):
    delivered = delivery(small)
    held_out = delivered.validation.held_out.query("subtype == 3")
    fit = KaplanMeierFitter().fit(held_out.time / 365.25, held_out.event)
    low, high = median_survival_times(fit.confidence_interval_).iloc[0]
    row = st.evaluation.subtype_overview(delivered, small).loc[3]
    assert row["Median survival, years"] == f"{fit.median_survival_time_:.1f} ({low:.1f} to {high:.1f})"
    assert row["Deaths, held-out"] == f"{held_out.event.sum():.0f} of {len(held_out)}"

    summary = st.evaluation.subtyping_summary(delivered, small)
    followed = KaplanMeierFitter().fit(small.survival.time / 365.25, ~small.survival.event)
    assert f"follow-up of {followed.median_survival_time_:.1f} years" in summary["who"]
    assert "They differ in overall survival (p ≤ 0.05)" in summary["found"]
    assert summary["trust"].startswith("No second cohort was tested")


@pytest.mark.parametrize(
    ("n_permutations", "words"), [(19, "are not shown to differ"), (0, "was not tested")]
)
def test_unrelated_outcomes_earn_no_claim(small, n_permutations, words):
    order = np.random.default_rng(0).permutation(small.survival.index)
    noise = replace(small, survival=small.survival.set_axis(order))
    found = st.evaluation.subtyping_summary(delivery(noise, n_permutations), noise)["found"]
    assert words in found and "They differ" not in found and "They add" not in found
    assert "has a risk score" not in found


def test_copies_count_once_and_an_age_in_days_is_not_quoted(small):
    X, y = small.mutations, small.survival.assign(age=small.survival.age * 365)
    X, y = (pd.concat([own, own[:30].rename(index="copy of {}".format)]) for own in (X, y))
    cohort = replace(small, mutations=X, survival=y)
    delivered = delivery(cohort)
    who = st.evaluation.subtyping_summary(delivered, cohort)["who"]
    n_copies = delivered.validation.n_copies
    assert n_copies > 20 and f"{n_copies} seem to repeat" in who and "median age" not in who
    counts = st.evaluation.subtype_overview(delivered, cohort)["Deaths, held-out"]
    assert counts.str.split(" of ").str[1].astype(int).sum() == 150 - n_copies

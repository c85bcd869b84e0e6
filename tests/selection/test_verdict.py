import re

import pytest

import stratalyst as st
from stratalyst.data.simulate_expression import simulate_expression


@pytest.mark.parametrize(
    ("n_planted", "expected"),
    [
        (
            10,
            r"The 5-gene signature tells the classes apart: its held-out AUC is .*\(95% .*largely the same genes",
        ),
        (0, r"The signature is empty: no gene passes a false discovery rate of 5%[^.]*\.$"),
    ],
)
def test_the_verdict_follows_the_truth(n_planted, expected):
    cohort = simulate_expression(n_genes=200, n_planted=n_planted, effect=2.0)
    data = cohort.expression, cohort.labels
    checked = st.validate_signature(st.Signature().fit(*data), *data, n_rounds=1)
    study = st.stability_study({"stable": st.StableSelector()}, *data, n_subsamples=30, fractions=[0.05])
    shuffled = st.evaluation.shuffled_scores(st.StableSelector(), *data, fraction=0.05, n_shuffles=19)
    text = st.evaluation.signature_verdict(checked, study, shuffled, "stable", 0.05)
    assert re.match(expected, text) and "within chance" not in text

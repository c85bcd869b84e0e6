import pytest

from stratalyst import StableSelector, stability_study
from stratalyst.data.simulate_expression import simulate_expression
from stratalyst.selection.shuffled import shuffled_scores
from stratalyst.selection.verdict import signature_verdict


@pytest.mark.parametrize(
    ("n_planted", "opening", "outlook"),
    [(10, "The 10-gene signature", "largely similar"), (0, "There is no evidence", "mostly different")],
)
def test_the_verdict_follows_the_truth(n_planted, opening, outlook):
    cohort = simulate_expression(n_genes=200, n_planted=n_planted, effect=2.0)
    data = cohort.expression, cohort.labels
    study = stability_study({"stable": StableSelector()}, *data, n_subsamples=30, fractions=[0.05])
    shuffled = shuffled_scores(StableSelector(), *data, fraction=0.05, n_shuffles=19)
    text = signature_verdict(study, shuffled, "stable", 0.05)
    assert text.startswith(opening) and outlook in text

import numpy as np
import pytest
from scipy import stats
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, RobustScaler, StandardScaler

from stratalyst import EnsembleRFE, StableSelector, stability_study
from stratalyst.selection.filters import TTestFilter, WilcoxonFilter


def test_scores_follow_the_formula(X, y):
    X = X.iloc[:, :50]  # Too few genes to show a sample's level.
    first, second = X[y == "class 1"], X[y == "class 2"]
    difference = first.mean() - second.mean()
    error = difference / stats.ttest_ind(first, second).statistic
    spread = error / np.sqrt(1 / len(first) + 1 / len(second))
    expected = (difference.abs() - 1.5 * error) / (spread + 4 * spread.median())
    scores = StableSelector().fit(X, y).scores_
    np.testing.assert_allclose(scores / scores.max(), expected / expected.max())


def test_unlogged_values_are_ranked_as_their_logarithms(X, y):
    expected = StableSelector().fit(X, y).ranking_
    np.testing.assert_array_equal(StableSelector().fit(2**X - 1, y).ranking_, expected)
    np.testing.assert_array_equal(StableSelector().fit(X + 100, y).ranking_, expected)


@pytest.mark.parametrize("scaler", [StandardScaler(), RobustScaler(), MinMaxScaler()])
def test_it_says_so_after_a_scaler(X, y, scaler):
    with pytest.warns(UserWarning, match="scaled to one spread.*no scaler before it"):
        make_pipeline(scaler, StableSelector()).fit(X, y)


def test_a_study_hands_it_unscaled_values(X, y):
    methods = {"alone": StableSelector(), "bagged": EnsembleRFE(ranker=StableSelector(), n_bootstraps=2)}
    study = stability_study(methods, X, y, n_subsamples=3, fractions=[0.05], n_halvings=0)
    for test, ranking in zip(study.held_out, study.rankings["alone"], strict=True):
        np.testing.assert_array_equal(ranking, StableSelector().fit(X[~test], y[~test]).ranking_)


def test_arrays_of_unequal_brightness_hide_no_gene_but_a_real_shift_stays():
    rng = np.random.default_rng(0)
    y, noise = np.arange(40) % 2, rng.normal(size=(40, 300)) * rng.uniform(0.1, 0.3, 300)
    brightness = rng.normal(size=40)
    brightness += 0.6 * y - np.bincount(y, brightness)[y] / 20
    falling = noise + brightness[:, None] - 0.6 * np.outer(y, np.arange(300) < 10)
    assert StableSelector(10).fit(falling, y).get_support()[:10].all()
    nearly_all_rise = noise + np.outer(y, np.arange(300) >= 50)
    assert StableSelector().fit(nearly_all_rise, y).ranking_[:50].min() > 250


def test_two_studies_of_glioma_agree_on_its_genes_far_more_than_on_a_t_tests(named_cohort):
    cohorts = [named_cohort(name) for name in ("freije", "phillips")]
    genes = cohorts[0].expression.columns.intersection(cohorts[1].expression.columns)
    ours, t_test = (
        np.all(
            [kind(60).fit(own.expression[genes], own.labels).get_support() for own in cohorts], axis=0
        ).sum()
        for kind in (StableSelector, TTestFilter)
    )
    assert ours >= 20 and ours > 2 * t_test


@pytest.mark.parametrize(
    ("selector", "test"), [(TTestFilter(), stats.f_oneway), (WilcoxonFilter(), stats.kruskal)]
)
@pytest.mark.parametrize("n_classes", [2, 3])
def test_filters_follow_scipy(X, selector, test, n_classes):
    X, y = X.round(1).to_numpy(), np.arange(40) // 3 % n_classes
    statistic = test(*(X[y == label] for label in range(n_classes))).statistic
    assert (np.diff(statistic[np.argsort(selector.fit(X, y).ranking_)]) < 1e-9).all()

import numpy as np
import pytest
from scipy import stats
from sklearn.linear_model import Ridge

from stratalyst import StableSelector
from stratalyst.selection.filters import TTestFilter, WilcoxonFilter


def test_weights_are_those_of_ridge_regression_on_ranks(X, y):
    X = X.round(1)  # Ties.
    weights = np.abs(Ridge(alpha=10 * 200).fit(stats.zscore(stats.rankdata(X, axis=0)), y == "class 1").coef_)
    scores = StableSelector().fit(X, y).scores_
    np.testing.assert_allclose(scores / scores.max(), weights / weights.max(), atol=1e-10)


def test_a_rising_transform_of_the_genes_changes_nothing(X, y):
    np.testing.assert_array_equal(
        StableSelector().fit(np.exp(X), y).ranking_, StableSelector().fit(X, y).ranking_
    )


@pytest.mark.parametrize(
    ("selector", "test"),
    [
        (TTestFilter(), stats.f_oneway),
        (WilcoxonFilter(), stats.kruskal),
        (StableSelector(shrinkage=1e14), stats.kruskal),
    ],
)
@pytest.mark.parametrize("n_classes", [2, 3])
def test_filters_follow_scipy(X, selector, test, n_classes):
    X, y = X.round(1).to_numpy(), np.arange(40) // 3 % n_classes
    statistic = test(*(X[y == label] for label in range(n_classes))).statistic
    assert (np.diff(statistic[np.argsort(selector.fit(X, y).ranking_)]) < 1e-9).all()


def test_a_batch_that_follows_the_classes_misleads_it_less_than_wilcoxon():
    rng = np.random.default_rng(0)
    y = np.arange(100) % 2
    batch = rng.normal(size=100) + y
    X = rng.normal(size=(100, 1000)) + np.outer(batch, rng.normal(size=1000) * (np.arange(1000) >= 20))
    X[:, :20] += 0.8 * y[:, None]
    ours, wilcoxon = (
        kind(20).fit(X, y).get_support()[:20].sum() for kind in (StableSelector, WilcoxonFilter)
    )
    assert ours >= wilcoxon + 5

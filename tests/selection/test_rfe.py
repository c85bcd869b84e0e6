import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as some
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.svm import SVC

from stratalyst import SVMRFE, InputError
from stratalyst.selection.problem import COST_GRID
from stratalyst.selection.scaling import robust_scale


@pytest.mark.parametrize("name", ["colon", "leukemia", "lymphoma", "prostate", "srbct"])
def test_real_rankings_equal_a_loop_around_svc(named_cohort, plain_rfe, name):
    cohort = named_cohort(name)
    X, y = robust_scale(cohort.expression.to_numpy(float)), cohort.labels.to_numpy()
    ours, reference = SVMRFE().fit(X, y).ranking_, plain_rfe(X, y)
    top = round(0.01 * X.shape[1])
    # Values are compared rather than positions, since colon has identical columns.
    np.testing.assert_array_equal(X[:, np.argsort(ours)[:top]], X[:, np.argsort(reference)[:top]])
    assert (ours == reference).mean() >= 0.99
    np.testing.assert_array_equal(SVMRFE().fit(X[::-1], y[::-1]).ranking_, ours)


@given(
    some.integers(0, 2**32 - 1),
    some.integers(2, 4),
    some.sampled_from([0.01, 1.0]),
    some.sampled_from([0, 0.2, 0.5, 1]),
)
def test_small_rankings_equal_a_loop_around_svc(plain_rfe, seed, n_classes, C, drop_fraction):
    y = np.arange(24) % n_classes
    X = np.random.default_rng(seed).normal(size=(24, 30)) + 0.5 * y[:, None]
    ours = SVMRFE(C=C, drop_fraction=drop_fraction).fit(X, y).ranking_
    np.testing.assert_array_equal(ours, plain_rfe(X, y, C=C, drop_fraction=drop_fraction))


def test_a_large_offset_changes_nothing(X, y):
    np.testing.assert_array_equal(SVMRFE().fit(X + 1e6, y).ranking_, SVMRFE().fit(X, y).ranking_)


def test_of_identical_genes_the_earlier_ranks_better(X, y):
    ranking = SVMRFE().fit(np.hstack([X, X]), y).ranking_
    assert (ranking[:200] < ranking[200:]).all()


@pytest.mark.parametrize("scale", [1e9, 1e200])
def test_an_svm_that_cannot_converge_is_not_used(scale):
    X = scale * np.random.default_rng(0).normal(size=(60, 5))
    with pytest.raises(InputError, match=r"did not converge.*Scale the genes"):
        SVMRFE().fit(X, np.arange(60) % 2)


@pytest.mark.parametrize("seed", range(4))
def test_the_search_picks_the_cost_that_scikit_learn_picks(seed):
    rng = np.random.default_rng(seed)
    y = np.repeat([0, 1], 30)
    X = rng.normal(size=(60, 40)) + 0.25 * y[:, None]
    X[:, 0] = np.sort(X[:, 0])  # Now the rows are in canonical order, and folds take turns among them.
    search = GridSearchCV(
        SVC(kernel="linear", tol=1e-9),
        {"C": COST_GRID},
        scoring="roc_auc",
        cv=PredefinedSplit(np.arange(60) % 5),
    )
    assert search.fit(X, y).best_params_["C"] == SVMRFE(C="search").fit(X, y).C_

import numpy as np
import pytest
from scipy.stats import rankdata
from sklearn.feature_selection import SelectKBest, f_classif
from sklearn.metrics import roc_auc_score
from sklearn.svm import SVC

from stratalyst import SVMRFE, EnsembleRFE, StableSelector
from stratalyst.selection.ensemble import draw_bootstraps


@pytest.fixture
def in_order():
    """Weak signal, with the rows in canonical order so that a test can repeat the draws."""
    rng = np.random.default_rng(0)
    y = rng.permutation(30) % 2
    X = rng.normal(size=(30, 60)) + 0.25 * y[:, None]
    rows = np.argsort(X[:, 0])
    return X[rows], y[rows]


def test_both_aggregations_equal_a_loop_over_repeated_rows(in_order, plain_rfe):
    X, y = in_order
    rankings, aucs = [], []
    for counts, _ in draw_bootstraps(y, 8, 3):
        rows = np.repeat(np.arange(30), counts)
        rankings.append(plain_rfe(X[rows], y[rows]))
        svm = SVC(kernel="linear", tol=1e-9).fit(X[rows], y[rows])
        aucs.append(roc_auc_score(y[counts == 0], svm.decision_function(X[counts == 0])))
    cla, cwa = (
        EnsembleRFE(6, aggregation=how, n_bootstraps=8, random_state=3).fit(X, y) for how in ("cla", "cwa")
    )
    np.testing.assert_array_equal(cla.ranking_, rankdata(np.sum(rankings, axis=0), "ordinal"))
    np.testing.assert_array_equal(cwa.ranking_, rankdata(np.dot(aucs, rankings), "ordinal"))
    np.testing.assert_allclose(cla.selection_frequency_, np.mean(np.array(rankings) <= 6, axis=0))
    assert (cla.ranking_ != cwa.ranking_).any()


def test_another_ranker_can_be_wrapped(in_order):
    X, y = in_order
    draws = (np.repeat(np.arange(30), counts) for counts, _ in draw_bootstraps(y, 5, 0))
    total = sum(rankdata(-f_classif(X[rows], y[rows])[0]) for rows in draws)
    ensemble = EnsembleRFE(ranker=SelectKBest(), n_bootstraps=5).fit(X, y)
    np.testing.assert_array_equal(ensemble.ranking_, rankdata(total, "ordinal"))


def test_wrapping_svm_rfe_equals_the_fast_path(in_order):
    wrapped, fast = (EnsembleRFE(ranker=ranker, n_bootstraps=6).fit(*in_order) for ranker in (SVMRFE(), None))
    np.testing.assert_array_equal(wrapped.rankings_, fast.rankings_)


def test_the_seed_decides_the_result_and_the_workers_do_not(X, y):
    one, three = (EnsembleRFE(n_jobs=n_jobs).fit(X, y).rankings_ for n_jobs in (1, 3))
    np.testing.assert_array_equal(one, three)
    assert (EnsembleRFE(random_state=1).fit(X, y).rankings_ != one).any()


@pytest.mark.parametrize("ranker", [None, StableSelector()])
@pytest.mark.parametrize("y", [[0, 0, 1, 1], [0, 0, 1, 1, 2, 2]])
def test_bootstraps_that_miss_a_class_do_no_harm(y, ranker):
    X = np.random.default_rng(0).normal(size=(len(y), 8))
    X[:, 5] = 20 * np.array(y)
    ensemble = EnsembleRFE(aggregation="cwa", ranker=ranker).fit(X, y)
    assert np.isnan(ensemble.oob_auc_).any()
    assert ensemble.ranking_[5] == 1

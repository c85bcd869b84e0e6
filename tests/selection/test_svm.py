import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as some
from sklearn.metrics import roc_auc_score
from sklearn.svm import SVC

from stratalyst.selection.gram import add_genes
from stratalyst.selection.problem import held_out_auc, pair_signs
from stratalyst.selection.svm import solve

seeds = some.integers(0, 2**32 - 1)


def optimum(X, sign, cost, start_free=False):
    dual = np.zeros(len(X))
    assert solve(X @ X.T, sign, cost, dual, np.full(len(X), start_free))
    return dual


def duality_gap(X, sign, cost, dual):
    """Zero at the optimum alone. The best intercept puts some sample on its margin, so all are tried."""
    w = dual @ X
    intercepts = sign - X @ w
    hinge = np.maximum(0, sign * (intercepts - intercepts[:, None])) @ cost
    return w @ w + hinge.min() - sign @ dual


@given(
    seeds,
    some.integers(4, 50),
    some.integers(1, 60),
    some.sampled_from([1e-3, 1, 100]),
    some.booleans(),
    some.booleans(),
)
def test_the_duality_gap_closes(seed, n_samples, n_genes, C, discrete, start_free):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n_samples, n_genes))
    X = X.round() if discrete else X  # Repeated samples, some with opposite labels.
    sign = np.r_[1.0, -1.0, rng.choice([1.0, -1.0], n_samples - 2, p=[0.3, 0.7])]
    cost = C * rng.integers(1, 4, n_samples)
    dual = optimum(X, sign, cost, start_free)
    assert abs(dual.sum()) < 1e-10 * C and (sign * dual >= 0).all() and (sign * dual <= cost).all()
    assert duality_gap(X, sign, cost, dual) == pytest.approx(0, abs=1e-8 * cost.sum())


@pytest.mark.parametrize("n_genes", [2, 40])
def test_a_thousand_samples_of_noise_converge(n_genes):
    rng = np.random.default_rng(0)
    X, sign, cost = rng.normal(size=(1000, n_genes)), rng.choice([1.0, -1.0], 1000), np.ones(1000)
    assert duality_gap(X, sign, cost, optimum(X, sign, cost)) == pytest.approx(0, abs=1e-6)


@pytest.mark.parametrize("n_classes", [2, 4])
def test_held_out_auc_is_that_of_scikit_learn(n_classes):
    rng = np.random.default_rng(0)
    y = np.arange(80) % n_classes
    X, train = rng.normal(size=(80, 12)) + 0.2 * y[:, None], np.arange(80) < 50
    aucs = []
    for first, second in zip(*np.triu_indices(n_classes, 1), strict=True):
        pair = np.isin(y, [first, second])
        svm = SVC(kernel="linear", tol=1e-9).fit(X[pair & train], y[pair & train])
        aucs.append(roc_auc_score(y[pair & ~train], svm.decision_function(X[pair & ~train])))
    assert held_out_auc(X @ X.T, pair_signs(y), 1.0 * train) == pytest.approx(np.mean(aucs))


@given(seeds, some.integers(1, 30), some.integers(0, 600))
def test_gram_updates_equal_a_matrix_product(seed, n_used, n_chosen):
    rng = np.random.default_rng(seed)
    genes, gram = rng.normal(size=(600, 30)), np.eye(n_used)
    chosen, used = rng.permutation(600)[:n_chosen], rng.permutation(30)[:n_used]
    add_genes(gram, genes, chosen, used, -1.0)
    part = genes[np.ix_(chosen, used)]
    np.testing.assert_allclose(gram, np.eye(n_used) - part.T @ part, atol=1e-10)

"""One training set, prepared once for all the SVMs that are fitted to parts of it."""

from numbers import Real
from typing import Any

import numpy as np

from stratalyst.errors import InputError
from stratalyst.selection.elimination import eliminate, fit_and_score
from stratalyst.selection.gram import add_genes

COST_GRID = (1.0, 0.1, 10.0, 0.01, 100.0, 1e-3, 1e-4)
"""The values of C that a search tries; of equally good ones, the first wins."""


class SVMProblem:
    """Genes by samples, and their Gram matrix. More than two classes are taken in pairs, as in LIBSVM.

    A ``cost`` has an entry for each sample: C times the number of times that it is in the training set.
    """

    def __init__(self, values: np.ndarray, classes: np.ndarray) -> None:
        # The intercept absorbs any shift; this one keeps sums small and makes a constant gene exactly 0.
        self.genes = np.subtract(values.T, values[0][:, None], order="C")
        self.gram = np.zeros((len(values), len(values)))
        add_genes(self.gram, self.genes, np.arange(len(self.genes)), np.arange(len(values)), 1.0)
        self.classes, self.signs = classes, pair_signs(classes)

    def rank(self, cost: np.ndarray, drop_fraction: float) -> tuple[np.ndarray, float]:
        """The SVM-RFE ranking, and the first round's AUC on the samples of zero cost."""
        if not (isinstance(drop_fraction, Real) and 0 <= drop_fraction <= 1):
            raise InputError(f"drop_fraction must lie between 0 and 1, not {drop_fraction!r}.")
        ranking = np.empty(len(self.genes), np.int64)
        converged, auc = eliminate(self.genes, self.gram, self.signs, cost, float(drop_fraction), ranking)
        return ranking, _if_converged(converged, auc)

    def choose_cost(self, C: Any) -> float:
        """C itself, or for ``"search"`` the grid's value of the best AUC in stratified 5-fold validation."""
        if C != "search":
            return check_cost(C)
        n_folds = min(5, int(np.bincount(self.classes).min()))
        folds = np.argsort(np.argsort(self.classes, kind="stable")) % n_folds
        aucs = [
            np.mean([held_out_auc(self.gram, self.signs, cost * (folds != fold)) for fold in range(n_folds)])
            for cost in COST_GRID
        ]
        return COST_GRID[np.argmax(np.round(aucs, 12))]


def pair_signs(classes: np.ndarray) -> np.ndarray:
    """For each pair of classes, −1 and +1 for their samples and 0 for the rest."""
    first, second = np.triu_indices(classes.max() + 1, 1)
    return (classes == second[:, None]).astype(float) - (classes == first[:, None])


def held_out_auc(gram: np.ndarray, signs: np.ndarray, cost: np.ndarray) -> float:
    """An SVM's AUC on the samples of zero cost, averaged over pairs of classes (Hand and Till 2001)."""
    return _if_converged(*fit_and_score(gram, signs, cost))


def check_cost(C: Any) -> float:
    if not (isinstance(C, Real) and 0 < float(C) < np.inf):
        raise InputError(f"C must be a positive number (or, in a selector, 'search'), not {C!r}.")
    return float(C)


def _if_converged(converged: bool, auc: float) -> float:
    if not converged:
        raise InputError(
            "An SVM did not converge: the values are too large, or on too different scales, for this C. "
            "Scale the genes first, take logarithms, or lower C."
        )
    return auc

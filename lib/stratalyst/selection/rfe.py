"""Recursive feature elimination with a linear SVM."""

import numpy as np

from stratalyst import defaults
from stratalyst.selection.base import GeneRanker
from stratalyst.selection.problem import SVMProblem


class SVMRFE(GeneRanker):
    """SVM-RFE (Guyon et al. 2002), as Abeel et al. (2010) run it.

    Each round fits a linear SVM (hinge loss, unpenalised intercept) and drops the genes of smallest |w|,
    ranked by |w|; of equal genes the earlier column ranks better. With more than two classes there is an SVM
    for each pair, and a gene's squared weights are summed. Every SVM is solved to optimality or ``fit``
    raises, so the ranking does not depend on the order of the samples. Scale the genes first.

    Parameters
    ----------
    n_features_to_select : a number of genes, or as a float their share.
    C : the cost of a margin violation, or ``"search"`` for a 5-fold grid search on all genes (``C_``).
    drop_fraction : a round drops ⌊drop_fraction × remaining⌋ + 1 genes.
    """

    def __init__(
        self,
        n_features_to_select: int | float = defaults.SIGNATURE_FRACTION,
        *,
        C: float | str = 1.0,
        drop_fraction: float = defaults.DROP_FRACTION,
    ) -> None:
        self.n_features_to_select = n_features_to_select
        self.C = C
        self.drop_fraction = drop_fraction

    def _rank(self, values: np.ndarray, classes: np.ndarray) -> np.ndarray:
        problem = SVMProblem(values, classes)
        self.C_ = problem.choose_cost(self.C)
        return problem.rank(np.full(len(classes), self.C_), self.drop_fraction)[0]

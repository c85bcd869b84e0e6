"""The project's own selector: a very soft least-squares SVM on ranks."""

from numbers import Real

import numpy as np

from stratalyst import defaults
from stratalyst.errors import InputError
from stratalyst.parallel import one_blas_thread
from stratalyst.selection.base import GeneRanker, rank_by
from stratalyst.selection.filters import sample_ranks


class StableSelector(GeneRanker):
    """Rank genes by their weight in one heavily penalised ridge classifier on rank-transformed genes.

    Ranks make every gene immune to outliers and to its scale. The penalty is so heavy that the weights are
    Wilcoxon's statistics, except along the few directions in which very many genes vary together, such as a
    batch or the tissue's composition: those are discounted, so that they neither pass for a class difference
    nor mask one. Nothing is eliminated in rounds and no margin rests on a few samples, which is where
    SVM-RFE loses its stability. With more than two classes, a gene's squared weights are summed.

    Parameters
    ----------
    n_features_to_select : a number of genes, or as a float their share.
    shrinkage : the ridge penalty, in units of the mean eigenvalue of the samples' Gram matrix. A direction
        with that many times the average variance counts half. Very large values give Wilcoxon's ranking.

    Attributes
    ----------
    scores_ : the size of each gene's weight, in arbitrary units; 0 for a constant gene.
    """

    def __init__(
        self, n_features_to_select: int | float = defaults.SIGNATURE_FRACTION, *, shrinkage: float = 10.0
    ) -> None:
        self.n_features_to_select = n_features_to_select
        self.shrinkage = shrinkage

    def _rank(self, values: np.ndarray, classes: np.ndarray) -> np.ndarray:
        if not (isinstance(self.shrinkage, Real) and 0 < self.shrinkage < np.inf):
            raise InputError(f"shrinkage must be a positive number, not {self.shrinkage!r}.")
        n_samples = len(classes)
        ranks = sample_ranks(values)
        ranks -= (n_samples - 1) / 2
        length = np.sqrt(np.einsum("sg,sg->g", ranks, ranks))
        ranks /= np.where(length > 0, length, 1)
        members = classes[:, None] == np.arange(classes.max() + 1)
        targets = (members - members.mean(axis=0)) / np.sqrt(members.sum(axis=0))
        penalty = self.shrinkage * max(np.count_nonzero(length), 1) / n_samples
        with one_blas_thread():
            weights = np.linalg.solve(ranks @ ranks.T / penalty + np.eye(n_samples), targets).T @ ranks
        self.scores_ = np.linalg.norm(weights, axis=0)
        return rank_by(np.where(length > 0, -self.scores_, np.nan))

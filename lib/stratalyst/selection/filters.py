"""Rankers that look at one gene at a time, or at none: the yardsticks of a study."""

from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from stratalyst import defaults
from stratalyst.compiled import compiled
from stratalyst.selection.base import GeneRanker, rank_by


class TTestFilter(GeneRanker):
    """Rank genes by Student's |t|; with more than two classes, by the F of a one-way ANOVA."""

    def __init__(self, n_features_to_select: int | float = defaults.SIGNATURE_FRACTION) -> None:
        self.n_features_to_select = n_features_to_select

    def _rank(self, values: np.ndarray, classes: np.ndarray) -> np.ndarray:
        return rank_by(-explained_share(values.T, classes))


class WilcoxonFilter(TTestFilter):
    """Rank genes by Wilcoxon's rank-sum test; with more than two classes, by Kruskal and Wallis's H."""

    def _rank(self, values: np.ndarray, classes: np.ndarray) -> np.ndarray:
        return super()._rank(sample_ranks(values), classes)


class RandomRanker(GeneRanker):
    """Rank genes at random. Its AUC shows how little it takes to separate the classes."""

    def __init__(
        self, n_features_to_select: int | float = defaults.SIGNATURE_FRACTION, *, random_state: Any = 0
    ) -> None:
        self.n_features_to_select = n_features_to_select
        self.random_state = random_state

    def _rank(self, values: np.ndarray, classes: np.ndarray) -> np.ndarray:
        return check_random_state(self.random_state).permutation(values.shape[1]) + 1


@compiled
def explained_share(genes: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """The share of each gene's variance that lies between the classes (η²); NaN for a constant gene."""
    sizes = np.bincount(classes)
    shares, sums = np.empty(len(genes)), np.empty(len(sizes))
    for gene in range(len(genes)):
        sums[:] = 0
        squares = total = between = 0.0
        for i in range(len(classes)):
            value = genes[gene, i] - genes[gene, 0]
            sums[classes[i]] += value
            squares, total = squares + value * value, total + value
        for label in range(len(sizes)):
            between += (sums[label] - sizes[label] * total / len(classes)) ** 2 / sizes[label]
        shares[gene] = between / (squares - total * total / len(classes))
    return shares


def sample_ranks(values: np.ndarray) -> np.ndarray:
    """Replace each gene's values by their ranks among the samples, from 0; ties take their middle rank."""
    genes = np.ascontiguousarray(values.T)
    return _middle_ranks(genes, np.argsort(genes, axis=1)).T


@compiled
def _middle_ranks(genes: np.ndarray, order: np.ndarray) -> np.ndarray:
    ranks, n = np.empty(genes.shape), genes.shape[1]
    for gene in range(len(genes)):
        first = 0
        for stop in range(1, n + 1):
            if stop == n or genes[gene, order[gene, stop]] != genes[gene, order[gene, first]]:
                for place in range(first, stop):
                    ranks[gene, order[gene, place]] = (first + stop - 1) / 2
                first = stop
    return ranks

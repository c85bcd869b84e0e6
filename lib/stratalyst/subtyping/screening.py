"""The paper's search: a candidate is a catalyst if adding it alone raises the metric (Andreeva et al. 2020)."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from stratalyst.parallel import one_blas_thread, parallel_map
from stratalyst.subtyping.consensus import MIN_SUBTYPE
from stratalyst.subtyping.method import Choice, Clustering, Refit, refitted
from stratalyst.subtyping.metrics import Scorer

_BATCH = 25
_GAIN = 1e-9  # A rise in the metric no larger than this is rounding.


@dataclass(frozen=True)
class Catalysed(Choice):
    """Clusters that catalysts have steered, and how those were chosen."""

    catalysts: np.ndarray
    """Positions among the usable candidates."""
    gains: np.ndarray
    """What each usable candidate alone adds to the metric."""
    steps: list[tuple[int, float, bool]]
    """Each set of catalysts tried, the empty one first: its size, its in-sample score, and whether allowed."""


class Screening:
    """Clusters with each candidate once. That needs no outcomes, so every metric and permutation reuses it."""

    def __init__(
        self, clustering: Clustering, patients: Any, candidates: Any, size_floor: float, n_jobs: int | None
    ) -> None:
        self.space = clustering.space
        pool, self.usable = self.space.embed(candidates)
        points = np.vstack([self.space.embed(patients)[0], pool])
        self._n_patients = len(points) - len(pool)
        del pool
        self.refit = clustering.refit(points)
        self.baseline = self.refit.baseline
        sizes = np.bincount(self.baseline[self.baseline >= 0])
        self._floors = np.maximum(size_floor * sizes, np.minimum(sizes, MIN_SUBTYPE))

        starts = range(self._n_patients, len(points), _BATCH)
        batches = [np.arange(start, min(start + _BATCH, len(points))) for start in starts]
        singles = parallel_map(_one_by_one, batches, self.refit, n_jobs=n_jobs, label="Screening batches")
        # Many candidates give the same labeling, which is scored once. The baseline's comes first in the index.
        labelings = np.vstack([self.baseline, *singles])
        self._distinct, self._labeling_of = np.unique(labelings, axis=0, return_inverse=True)
        self._distinct_allowed = self._allowed(self._distinct)

    def gains(self, score: Scorer) -> np.ndarray:
        """What each usable candidate alone adds to the metric; −∞ if it shrinks a cluster too far."""
        scores = np.full(len(self._distinct), -np.inf)
        scores[self._distinct_allowed] = score(self._distinct[self._distinct_allowed])
        return scores[self._labeling_of[1:]] - scores[self._labeling_of[0]]

    def choose(self, score: Scorer) -> Catalysed:
        """Points that help alone can hurt together, so try the best 1, 2, 4... and keep the best set."""
        gains = self.gains(score)
        ranked = np.argsort(-gains, kind="stable")[: np.count_nonzero(gains > _GAIN)]
        sizes = sorted({0, len(ranked), *(2**power for power in range(len(ranked).bit_length()))})
        labelings = [self.baseline, *self._distinct[self._labeling_of[1 + ranked[:1]]]]
        if len(sizes) > 2:
            labelings += list(self.refit.labelings([self._n_patients + ranked[:size] for size in sizes[2:]]))
        tried = np.array(labelings)
        allowed, scores = self._allowed(tried), np.full(len(tried), np.nan)
        scores[allowed] = score(tried[allowed])
        highest = np.max(scores, initial=-np.inf, where=~np.isnan(scores))
        best = int(np.argmax(scores >= highest - _GAIN))  # The smallest set that reaches it.
        steps = list(zip(sizes, scores, allowed, strict=True))
        catalysts, labels = ranked[: sizes[best]], tried[best].astype(int)
        choice = refitted(self.refit, self._n_patients + catalysts, labels)
        return Catalysed(labels, choice.rule, choice.temperature, catalysts, gains, steps)

    def without_catalysts(self) -> Choice:
        with one_blas_thread():
            return refitted(self.refit, np.arange(0), self.baseline)

    def unscreened(self) -> Choice:
        """Every candidate added, as a control for the screening."""
        added = np.arange(self._n_patients, len(self.refit.points))
        return refitted(self.refit, added, self.refit.labelings([added])[0].astype(int))

    def _allowed(self, labelings: np.ndarray) -> np.ndarray:
        """The search may not win by shrinking a cluster, making a new one, or calling patients noise."""
        sizes = np.column_stack([(labelings == j).sum(axis=1) for j in range(len(self._floors))])
        same_clusters = labelings.max(axis=1) < len(self._floors)
        no_more_noise = sizes.sum(axis=1) >= np.sum(self.baseline >= 0)
        return (sizes >= self._floors).all(axis=1) & same_clusters & no_more_noise


def _one_by_one(rows: np.ndarray, refit: Refit) -> np.ndarray:
    return refit.labelings(list(rows[:, None]))

"""k-means from given starts. scikit-learn's is too slow to repeat under permutations, and follows the thread count."""

from collections.abc import Iterable

import numpy as np

from stratalyst.compiled import compiled
from stratalyst.subtyping.consensus import MIN_SUBTYPE

_MAX_STEPS = 500


def local_optima(points: np.ndarray, starts: Iterable[np.ndarray], n_patients: int) -> list[np.ndarray]:
    """The distinct labelings that the ``starts`` (sets of centres) lead to, the tightest first.

    One with a cluster of under ``MIN_SUBTYPE`` of the first ``n_patients`` points is left out.
    """
    found: dict[float, np.ndarray] = {}
    for centres in starts:
        labels, tightness = _lloyd(points, np.ascontiguousarray(centres.T))
        if np.bincount(labels[:n_patients], minlength=len(centres)).min() >= MIN_SUBTYPE:
            found.setdefault(round(tightness, 6), labels)
    return [found[tightness] for tightness in sorted(found, reverse=True)]


@compiled
def _lloyd(points: np.ndarray, start: np.ndarray) -> tuple[np.ndarray, float]:
    """Steps until no point moves. ``start`` has a centre in each column. Also gives Σ size × |centre|²."""
    centres, k = start.copy(), start.shape[1]
    labels, sums, sizes = np.full(len(points), -1), np.zeros((k, points.shape[1])), np.zeros(k)
    for _ in range(_MAX_STEPS):
        products, halves, n_moved = points @ centres, (centres**2).sum(axis=0) / 2, 0
        for point in range(len(points)):
            old, new = labels[point], 0
            for label in range(1, k):
                if products[point, label] - halves[label] > products[point, new] - halves[new]:
                    new = label
            if new != old:
                labels[point], n_moved = new, n_moved + 1
                sums[new] += points[point]
                sizes[new] += 1
                if old >= 0:
                    sums[old] -= points[point]
                    sizes[old] -= 1
        if not n_moved:
            break
        for label in range(k):
            if sizes[label]:
                centres[:, label] = sums[label] / sizes[label]
    return labels, ((centres**2).sum(axis=0) * sizes).sum()

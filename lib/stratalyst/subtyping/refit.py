"""Clust(X ∪ C) for any scikit-learn clusterer."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment
from sklearn.base import clone

from stratalyst.errors import InputError
from stratalyst.subtyping.rules import Rule, left_out_closeness

# Parameters that start a fit from given values, and the fitted attributes that hold such values.
_STARTS = {
    "init": "cluster_centers_",
    "means_init": "means_",
    "weights_init": "weights_",
    "precisions_init": "precisions_",
}
_CONVERGED = {"n_init": 1, "tol": 1e-6, "max_iter": 1000}


class ClustererRefit:
    """Refits the first ``n_real`` rows of ``points`` together with chosen rows of the rest.

    One more point scrambles a seeded start, so a clusterer that allows it starts from the baseline's
    centres and runs to convergence. The others keep their seed.
    """

    def __init__(self, points: np.ndarray, n_real: int, clusterer: Any) -> None:
        self.points, self._real, self._clusterer = points, np.arange(n_real), clusterer
        self.fitted, labels = self._fit(np.arange(0))
        settings = clusterer.get_params()
        accepted = {name: attribute for name, attribute in _STARTS.items() if name in settings}
        starts = {name: attribute for name, attribute in accepted.items() if hasattr(self.fitted, attribute)}
        if starts:
            converged = {name: value for name, value in _CONVERGED.items() if name in settings}
            for _ in range(2):  # The first pass converges, and the second starts where all refits will.
                values = {name: getattr(self.fitted, attribute) for name, attribute in starts.items()}
                self._clusterer = clone(clusterer).set_params(**converged, **values)
                self.fitted, labels = self._fit(np.arange(0))
        if labels.max() < 0:
            raise InputError(f"{type(clusterer).__name__} found no cluster: it took every point for noise.")
        self.baseline = labels

    def labelings(self, additions: Sequence[np.ndarray]) -> np.ndarray:
        """The real points' labels with each set of rows added, numbered like the baseline's."""
        found = (self._fit(added)[1][self._real] for added in additions)
        return np.array([matching(labels, self.baseline)[labels] for labels in found], np.int16)

    def rule(self, added: np.ndarray) -> Rule:
        """The nearest centre if the centres give back the labels, as in k-means; else the nearest point."""
        fitted, labels = self._fit(added)
        names = matching(labels[self._real], self.baseline, labels.max() + 1)
        points = self.points[np.concatenate([self._real, added])]
        if hasattr(fitted, "cluster_centers_"):
            rule = Rule.nearest(fitted.cluster_centers_, names[: len(fitted.cluster_centers_)])
            if np.array_equal(rule.apply(points), names[labels]):
                return rule
        kept = np.isin(labels, labels[self._real])  # A cluster of catalysts alone is no subtype.
        return Rule.nearest(points[kept], names[labels[kept]])

    def left_out_closeness(self, rule: Rule, labels: np.ndarray) -> np.ndarray:
        """Each real point's closeness to the rule's prototypes, had it taken no part in them."""
        if len(rule.labels) < len(labels):
            return left_out_closeness(rule, self.points[self._real], labels)
        closeness = rule.closeness(self.points[self._real])
        np.fill_diagonal(closeness, -np.inf)
        return closeness

    def _fit(self, added: np.ndarray) -> tuple[Any, np.ndarray]:
        fitted = clone(self._clusterer)
        return fitted, np.asarray(fitted.fit_predict(self.points[np.concatenate([self._real, added])]))


def matching(labels: np.ndarray, reference: np.ndarray, n_labels: int = 0) -> np.ndarray:
    """For each label, the reference label that it best overlaps, one to one. Index −1 gives −1."""
    size = max(labels.max() + 1, reference.max() + 1, n_labels)
    both, overlap = (labels >= 0) & (reference >= 0), np.zeros((size, size))
    np.add.at(overlap, (labels[both], reference[both]), 1)
    return np.append(linear_sum_assignment(overlap, maximize=True)[1], -1)

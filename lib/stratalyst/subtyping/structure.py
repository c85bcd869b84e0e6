"""k-means on a cohort's features, from which a risk score then steers the subtypes."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import linalg

from stratalyst.parallel import one_blas_thread
from stratalyst.subtyping.consensus import MIN_SUBTYPE, UnfilledError, from_largest
from stratalyst.subtyping.features import Features
from stratalyst.subtyping.frames import canonical
from stratalyst.subtyping.k_means import local_optima
from stratalyst.subtyping.method import Choice
from stratalyst.subtyping.metrics import outcomes_for
from stratalyst.subtyping.risk import risk_weights
from stratalyst.subtyping.rules import Rule, centres_of

_STARTS, _STEERED_STARTS = 200, 10


class Structure:
    """A cohort's molecular structure, from which `choose` steers the subtypes in milliseconds."""

    def __init__(
        self,
        X: pd.DataFrame,
        features: Callable[[pd.DataFrame], Features],
        k: int,
        rng: np.random.Generator,
        horizon: float | None = None,
    ) -> None:
        patients, order = canonical(X)
        self._features = features(patients)
        self.space, weights = self._features.space, self._features.weights
        self.features, placed = self.space.embed(patients)
        self.rows, self._ids, self._horizon = order[placed], X.index, horizon
        self._with_catalysts = np.vstack([self.features, *self._features.catalysts])
        self._axes = np.diag(weights)[:, weights > 0]

        points = self._with_catalysts @ self._axes
        starts = (points[rng.choice(len(points), k)] for _ in range(_STARTS))
        self._optima = local_optima(points, starts, len(self.rows))[:_STEERED_STARTS]
        if not self._optima:
            raise UnfilledError(
                f"These {len(self.rows)} patients do not fill {k} subtypes of {MIN_SUBTYPE} or more. Lower n_clusters."
            )
        self._centres = [centres_of(self._with_catalysts, labels) for labels in self._optima]
        self.without_outcomes = self._choice(self._axes, self._optima[0])

    def choose(self, y: Any) -> Choice:
        """Add the risk axis, and go on from each of the best clusterings without it."""
        outcomes = outcomes_for(y, self._ids, self.rows, len(self._ids)).until(self._horizon)
        with one_blas_thread():
            weights = risk_weights(self.features, outcomes, self._features.priors, self._features.expected)
            risk = self.features @ weights
            steering, widest = self._features.steering
            axes = np.column_stack([self._axes, min(steering, widest / max(risk.std(), 1e-9)) * weights])
            starts = (centres @ axes for centres in self._centres)
            steered = local_optima(self._with_catalysts @ axes, starts, len(self.rows))
            score = np.append(weights, -risk.mean())
            if not steered:  # Steering left a subtype too small.
                return self._choice(self._axes, self._optima[0], score)
            return self._choice(axes, steered[0], score)

    def _choice(self, axes: np.ndarray, labels: np.ndarray, score: np.ndarray | None = None) -> Choice:
        """The patients' clusters, numbered from the largest, and their centres as a rule on the space's features."""
        labels = from_largest(labels)
        points = self._with_catalysts @ axes
        centres = centres_of(points, labels)
        nearest = Rule.nearest(centres, np.arange(len(centres)))
        rule = Rule(nearest.weights @ axes.T, nearest.offsets, nearest.labels)
        temperature = partial(_temperature, points, centres, labels)
        return Choice(labels[: len(self.rows)], rule, temperature, risk_weights=score)


def _temperature(points: np.ndarray, centres: np.ndarray, labels: np.ndarray) -> float:
    """The temperature of a Gaussian mixture with the clusters' spread along the directions between their centres."""
    directions = linalg.orth((centres[1:] - centres[0]).T)
    return max(2 * float(np.mean(((points - centres[labels]) @ directions) ** 2)), 1e-9)

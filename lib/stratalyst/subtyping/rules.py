"""Rules that give a point the label of its closest prototype."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax

_BLOCK = 1024


@dataclass(frozen=True, eq=False)
class Rule:
    """A point takes the label of its closest prototype, closeness being ``point @ weights + offset``."""

    weights: np.ndarray
    offsets: np.ndarray
    labels: np.ndarray

    @classmethod
    def nearest(cls, prototypes: np.ndarray, labels: np.ndarray) -> Rule:
        """Closeness as minus the squared distance, less the point's own squared length."""
        prototypes = prototypes.astype(float)
        return cls(2 * prototypes, -(prototypes**2).sum(axis=1), labels)

    def closeness(self, points: np.ndarray) -> np.ndarray:
        blocks = np.split(points, range(_BLOCK, len(points), _BLOCK))  # The product copies each to float64.
        return np.vstack([block @ self.weights.T for block in blocks]) + self.offsets

    def apply(self, points: np.ndarray) -> np.ndarray:
        return self.labels[self.closeness(points).argmax(axis=1)]

    def by_label(self, closeness: np.ndarray) -> np.ndarray:
        """Closeness to each label's closest prototype, labels in increasing order."""
        return np.column_stack([closeness[:, self.labels == j].max(axis=1) for j in np.unique(self.labels)])

    def directions(self) -> pd.DataFrame:
        """A column for each label: the way from the other labels' prototypes toward its own."""
        means = pd.DataFrame(self.weights).groupby(self.labels).mean()
        return (means - means.mean()).T

    def temperature(self, closeness: np.ndarray, labels: np.ndarray) -> float:
        """The scale at which a softmax of training patients' ``closeness`` best predicts their labels.

        The target is smoothed as by Platt (1999), so that a clean separation does not claim certainty.
        """
        scores = self.by_label(closeness)
        usable = np.isfinite(scores).all(axis=1)
        scores, target = scores[usable], labels[usable, None] == np.unique(self.labels)
        spread = float(np.ptp(scores, axis=1).mean()) if len(scores) else 0.0
        if not spread > 0:
            return 1.0
        target = (target * len(scores) + 1) / (len(scores) + target.shape[1])
        fit = minimize_scalar(
            lambda log: -(target * log_softmax(scores / (spread * np.exp(log)), axis=1)).sum(), bounds=(-8, 4)
        )
        return spread * float(np.exp(fit.x))


def centres_of(points: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The mean point of each label, in increasing order of label."""
    member = labels == np.unique(labels)[:, None]
    return (member / member.sum(axis=1, keepdims=True)).astype(points.dtype) @ points


def centroid_rule(points: np.ndarray, labels: np.ndarray) -> Rule:
    return Rule.nearest(centres_of(points, labels), np.unique(labels))


def risk_of(points: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """``weights`` has one for each of a point's features, and last a constant."""
    return points @ weights[:-1] + weights[-1]


def left_out_closeness(rule: Rule, points: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Each point's closeness to the clusters' centres, had it not pulled its own toward itself."""
    closeness, own = rule.closeness(points), labels[:, None] == rule.labels
    sizes = own.sum(axis=0)
    distance = np.einsum("ij,ij->i", points, points, dtype=float)[:, None] - closeness
    return closeness - own * distance * ((sizes / np.maximum(sizes - 1, 1)) ** 2 - 1)


def unchanged_numbers(rule: Rule) -> np.ndarray:
    """Subtype numbers that are the rule's own labels."""
    return np.append(np.arange(rule.labels.max() + 1), -1)

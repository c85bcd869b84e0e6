"""Harrell's concordance, with the standard errors that a paired comparison needs."""

from dataclasses import dataclass

import numpy as np

from stratalyst.compiled import compiled
from stratalyst.survival.outcomes import Outcomes


@dataclass(frozen=True)
class Estimate:
    """A value and each patient's influence on it (the infinitesimal jackknife), from which its error follows."""

    value: float
    influence: np.ndarray

    def __sub__(self, other: "Estimate") -> "Estimate":
        return Estimate(self.value - other.value, self.influence - other.influence)

    @property
    def error(self) -> float:
        return float(np.sqrt((self.influence**2).sum()))

    @property
    def interval(self) -> tuple[float, float]:
        """95%, over new patients. It takes the fitted models as given."""
        return self.value - 1.96 * self.error, self.value + 1.96 * self.error


def concordance(risk: np.ndarray, outcomes: Outcomes, strata: np.ndarray | None = None) -> Estimate:
    """The share of comparable pairs in which the patient of higher ``risk`` had the event first.

    Tied risks count half. An event is comparable with censoring at the same time, but not with another
    event. Only patients of one stratum are compared: scores from two folds' models share no scale.
    """
    rows = outcomes.rows
    strata = np.zeros(len(risk), int) if strata is None else strata
    right, pairs = _count_pairs(risk[rows].astype(float), strata[rows], outcomes.time, outcomes.event)
    influence = np.zeros(len(risk))
    if not pairs.any():
        return Estimate(np.nan, influence)
    value = right.sum() / pairs.sum()
    influence[rows] = (right - value * pairs) / (pairs.sum() / 2)
    return Estimate(float(value), influence)


@compiled
def _count_pairs(
    risk: np.ndarray, strata: np.ndarray, time: np.ndarray, event: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    right, pairs = np.zeros(len(time)), np.zeros(len(time))
    for first in np.flatnonzero(event):
        for later in range(first + 1, len(time)):
            if strata[later] == strata[first] and not (event[later] and time[later] == time[first]):
                score = (risk[first] > risk[later]) + 0.5 * (risk[first] == risk[later])
                right[first], right[later] = right[first] + score, right[later] + score
                pairs[first], pairs[later] = pairs[first] + 1, pairs[later] + 1
    return right, pairs

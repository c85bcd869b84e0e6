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

    def __sub__(self, other: Estimate) -> Estimate:
        return Estimate(self.value - other.value, self.influence - other.influence)

    @property
    def error(self) -> float:
        return float(np.sqrt((self.influence**2).sum()))

    @property
    def interval(self) -> tuple[float, float]:
        """The 95% interval. It allows for the sampling of patients, but not for the fitting of the models."""
        return self.value - 1.96 * self.error, self.value + 1.96 * self.error


def concordance(risk: np.ndarray, outcomes: Outcomes, strata: np.ndarray | None = None) -> Estimate:
    """The share of comparable pairs in which the patient of higher ``risk`` had the event first.

    Tied risks count half. An event is comparable with censoring at the same time, but not with another
    event. Only patients of one stratum are compared: scores from two folds' models share no scale.
    """
    rows = outcomes.rows
    strata = np.zeros(len(rows), int) if strata is None else strata[rows]
    right, pairs = np.zeros((2, len(rows)))
    for stratum in np.unique(strata):
        own = strata == stratum
        right[own], pairs[own] = _count_pairs(risk[rows[own]], outcomes.time[own], outcomes.event[own])
    influence = np.zeros(len(risk))
    if not pairs.any():
        return Estimate(np.nan, influence)
    value = right.sum() / pairs.sum()
    influence[rows] = (right - value * pairs) / (pairs.sum() / 2)
    return Estimate(float(value), influence)


def _count_pairs(risk: np.ndarray, time: np.ndarray, event: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each patient, in order of time: the pairs that the risk orders rightly, and all comparable pairs."""
    rank = np.unique(risk, return_inverse=True)[1]
    moment = 2 * np.unique(time, return_inverse=True)[1] - event  # Censoring follows the events at its time.
    # A pair is counted for both its patients: the one who lasted longer, and the one who had the event first.
    as_later = _outranked(rank, moment, event)
    as_first = _outranked(rank.max() - rank[::-1], moment[::-1].copy(), np.ones_like(event))[:, ::-1]
    right, pairs = as_later + as_first * event
    return right, pairs


@compiled
def _outranked(rank: np.ndarray, moment: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Of the patients who count and came at an earlier moment: how many rank higher (ties half), and how many."""
    found, n_entered, total = np.zeros((2, len(rank))), 0, 0
    tree, level = np.zeros(len(rank) + 1), np.zeros(len(rank))  # Fenwick's partial sums of `level`.
    for patient in range(len(rank)):
        while moment[n_entered] != moment[patient]:
            if counts[n_entered]:
                level[rank[n_entered]] += 1
                node, total = rank[n_entered] + 1, total + 1
                while node < len(tree):
                    tree[node] += 1
                    node += node & -node
            n_entered += 1
        lower, node = 0.0, rank[patient]
        while node:
            lower, node = lower + tree[node], node & (node - 1)
        found[0, patient], found[1, patient] = total - lower - level[rank[patient]] / 2, total
    return found

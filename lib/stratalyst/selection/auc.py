"""The area under the ROC curve, among samples that are alike in their covariates, with an interval."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy.optimize import brentq

_Z = 1.959964


@dataclass(frozen=True)
class AUC:
    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.value:.2f} (95% interval {self.low:.2f} to {self.high:.2f})"


def pooled_auc(scores: np.ndarray, classes: np.ndarray, strata: np.ndarray) -> float:
    """The share of pairs of one stratum that ``scores`` (samples by classes) put in order; NaN if there is none.

    A sample whose scores are NaN takes no part, and a tie counts a half. More than two classes are
    averaged over their pairs (Hand and Till 2001).
    """
    scored, shares = ~np.isnan(scores).any(axis=1), []
    scores, classes, strata = scores[scored], classes[scored], strata[scored]
    for first, second, by_stratum in _class_pairs(classes, strata):
        margin, wins = scores[:, second] - scores[:, first], 0.0
        for lower, higher in by_stratum:
            ordered = np.sort(margin[lower])
            wins += sum(ordered.searchsorted(margin[higher], side).sum() for side in ("left", "right")) / 2
        shares.append(wins / sum(len(lower) * len(higher) for lower, higher in by_stratum))
    return float(np.mean(shares)) if shares else np.nan


def with_interval(value: float, classes: np.ndarray, strata: np.ndarray, patients: np.ndarray) -> AUC:
    """Newcombe's (2006) score interval, which stays wide at an AUC of 1. It counts patients, not samples."""
    if np.isnan(value):
        return AUC(value, value, value)
    one_each = np.unique(np.column_stack([patients, classes]), axis=0, return_index=True)[1]
    pairs = _class_pairs(classes[one_each], strata[one_each])
    counts = [np.array([list(map(len, rows)) for rows in by_stratum]).T for _, _, by_stratum in pairs]

    def beyond_margin(auc: float) -> float:
        """Zero at the interval's ends: where the observed value lies 1.96 of this AUC's standard errors away."""
        shape = (1 - auc) / (2 - auc) + auc / (1 + auc)
        variances = [
            auc * (1 - auc) * np.sum(m * n * (1 + ((m + n) / 2 - 1) * shape)) / np.sum(m * n) ** 2
            for m, n in counts or [np.ones((2, 1))]
        ]
        return abs(auc - value) - _Z * np.sqrt(variances).mean()

    start = min(max(value, 1e-9), 1 - 1e-9)
    low, high = (brentq(beyond_margin, start, end) if abs(value - end) > 1e-9 else end for end in (0.0, 1.0))
    return AUC(value, low, high)


def _class_pairs(
    classes: np.ndarray, strata: np.ndarray
) -> Iterator[tuple[int, int, list[tuple[np.ndarray, np.ndarray]]]]:
    """Each pair of classes that share a stratum, with the rows of both in each such stratum."""
    for first, second in combinations(np.unique(classes), 2):
        ours, theirs = np.flatnonzero(classes == first), np.flatnonzero(classes == second)
        shared = np.intersect1d(strata[ours], strata[theirs])
        if len(shared):
            yield first, second, [(ours[strata[ours] == s], theirs[strata[theirs] == s]) for s in shared]

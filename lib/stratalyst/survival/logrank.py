"""The log-rank test of equal survival in every cluster."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from stratalyst.compiled import compiled
from stratalyst.survival.outcomes import Outcomes, match_labels, shuffles

TIE = 1e-9  # Statistics this close are equal but for rounding.


@dataclass(frozen=True)
class LogRank:
    statistic: float
    p_value: float


def logrank(
    labels: Any, survival: pd.DataFrame, *, n_permutations: int = 9999, random_state: int = 0
) -> LogRank:
    """The log-rank χ², with hypergeometric variance at tied times, and its permutation p-value.

    The χ² distribution gives too small a p-value when a cluster is small. Neither holds for labels that
    were chosen on these outcomes: use `validate` for those.
    """
    _, codes, outcomes = match_labels(labels, survival)
    observed = chi_square(codes, outcomes)[0]
    shuffled = chi_square(shuffles(codes, outcomes, n_permutations, random_state), outcomes)
    as_extreme = shuffled >= observed - TIE
    return LogRank(float(observed), float((1 + as_extreme.sum()) / (1 + n_permutations)))


def chi_square(labelings: np.ndarray, outcomes: Outcomes) -> np.ndarray:
    """The log-rank statistic of each labeling."""
    return _chi_square(outcomes.in_time_order(labelings), outcomes.time, outcomes.event)


def risk_ranks(labels: np.ndarray, outcomes: Outcomes, n_labels: int = 0) -> np.ndarray:
    """Each label's rank by events seen over events expected, 1 being the lowest. Index −1 gives −1."""
    own, n_labels = labels[outcomes.rows], max(labels.max() + 1, n_labels)
    expected = outcomes.event - outcomes.martingale_residuals()
    seen, expected = (np.bincount(own[own >= 0], x[own >= 0], n_labels) for x in (outcomes.event, expected))
    risk = (seen + 0.5) / (expected + 0.5)  # Half an event steadies the ratio in a small cluster.
    return np.append(np.argsort(np.argsort(risk, kind="stable")) + 1, -1)


@compiled
def _chi_square(labelings: np.ndarray, time: np.ndarray, event: np.ndarray) -> np.ndarray:
    statistics = np.zeros(len(labelings))
    k = max(labelings.max() + 1, 1)
    for row, labels in enumerate(labelings):
        at_risk, excess, variance = np.zeros(k), np.zeros(k), np.zeros((k, k))
        total = deaths = 0.0
        for patient in range(len(time) - 1, -1, -1):  # Backward, the risk sets only grow.
            if labels[patient] >= 0:
                at_risk[labels[patient]] += 1
                excess[labels[patient]] += event[patient]
                total, deaths = total + 1, deaths + event[patient]
            if deaths and (patient == 0 or time[patient - 1] != time[patient]):
                spread = deaths * (total - deaths) / (max(total - 1, 1) * total * total)
                for a in range(k):
                    excess[a] -= deaths * at_risk[a] / total
                    variance[a, a] += spread * at_risk[a] * total
                    for b in range(k):
                        variance[a, b] -= spread * at_risk[a] * at_risk[b]
                deaths = 0.0
        for a in range(k):  # Elimination that skips null pivots gives the generalised inverse's form.
            if variance[a, a] > 1e-9:
                statistics[row] += excess[a] ** 2 / variance[a, a]
                for b in range(a + 1, k):
                    ratio = variance[b, a] / variance[a, a]
                    excess[b] -= ratio * excess[a]
                    for c in range(a + 1, k):
                        variance[b, c] -= ratio * variance[a, c]
    return statistics

"""The survival curve measure, SCM (Andreeva et al. 2020)."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from stratalyst.compiled import compiled
from stratalyst.survival.outcomes import Outcomes, match_labels, shuffles


@dataclass(frozen=True)
class SCM:
    """Angles in degrees, from 0 (a curve that tells a patient nothing) to 45."""

    average: float
    per_cluster: pd.Series


def scm(labels: Any, survival: pd.DataFrame, *, horizon: float | None = None) -> SCM:
    """How far each cluster's Kaplan-Meier curve lies from the diagonal between (0, 1) and (1, 0).

    Time is scaled to [0, 1] by the scored patients' shortest and longest time, after follow-up is cut at
    ``horizon`` days. A cluster scores the mean angle, seen from (0, 1), between the diagonal and its curve
    at each time of death and at its end. A cluster of one scores 0, and the average weights by size. Unlike
    the authors' code, this counts a time at which two patients die.

    ``labels`` is a series by patient id. A high SCM does not show that clusters differ: see `shuffled_scm`.
    """
    names, codes, outcomes = match_labels(labels, survival)
    outcomes = outcomes.until(horizon)
    angles, sizes = _angles(outcomes.in_time_order(codes), outcomes.time, outcomes.event)
    return SCM(float(np.average(angles[0], weights=sizes[0])), pd.Series(angles[0], names, name="scm"))


def shuffled_scm(
    labels: Any,
    survival: pd.DataFrame,
    *,
    horizon: float | None = None,
    n_shuffles: int = 1000,
    random_state: int = 0,
) -> pd.DataFrame:
    """SCM of each cluster and of ``all``, with the central 95% of its values under shuffled labels.

    That range is no null for labels that were chosen on these outcomes.
    """
    names, codes, outcomes = match_labels(labels, survival)
    outcomes = outcomes.until(horizon)
    labelings = np.vstack([codes, shuffles(codes, outcomes, n_shuffles, random_state)])
    angles, sizes = _angles(outcomes.in_time_order(labelings), outcomes.time, outcomes.event)
    angles = np.column_stack([angles, np.average(angles, axis=1, weights=sizes)])
    low, high = np.quantile(angles[1:], [0.025, 0.975], axis=0)
    table = pd.DataFrame({"subtype": [*map(str, names), "all"], "patients": [*sizes[0], len(codes)]})
    return table.assign(scm=angles[0], shuffled_low=low, shuffled_high=high)


def average_scm(labelings: np.ndarray, outcomes: Outcomes) -> np.ndarray:
    """The size-weighted SCM of each labeling."""
    angles, sizes = _angles(outcomes.in_time_order(labelings), outcomes.time, outcomes.event)
    # Sorted terms give equal partitions equal sums, however their clusters are numbered.
    return np.sort(angles * sizes, axis=1).cumsum(axis=1)[:, -1] / np.maximum(sizes.sum(axis=1), 1)


@compiled
def _angles(labelings: np.ndarray, time: np.ndarray, event: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    k = max(labelings.max() + 1, 1)
    angles, sizes = np.zeros((len(labelings), k)), np.zeros((len(labelings), k), np.int64)
    x = (time - time[0]) / max(time[-1] - time[0], 1e-300)
    for row, labels in enumerate(labelings):
        for cluster in range(k):
            members = np.flatnonzero(labels == cluster)
            size = len(members)
            alive, total, points, died = 1.0, 0.0, 0, False
            for place, patient in enumerate(members):  # At one time, deaths come before censoring.
                if event[patient]:
                    alive, died = alive * (1 - 1 / (size - place)), True
                last = place == size - 1
                if last or (died and time[members[place + 1]] != time[patient]):
                    total += abs(np.degrees(np.arctan2(1 - alive, x[patient])) - 45)
                    points, died = points + 1, False
            sizes[row, cluster], angles[row, cluster] = size, total / points if size > 1 else 0.0
    return angles, sizes

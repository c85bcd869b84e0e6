"""Outcomes matched to patients, in the order of time that the statistics need."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from stratalyst.errors import InputError

YEAR = 365.25
"""In days, the unit of every time."""


@dataclass(frozen=True)
class Outcomes:
    """Times in increasing order, whether each ended in the event, and the row of the patient it belongs to."""

    time: np.ndarray
    event: np.ndarray
    rows: np.ndarray

    @classmethod
    def of(cls, survival: pd.DataFrame, patients: pd.Index | None = None) -> "Outcomes":
        """The outcomes of ``patients`` (by default all), matched by id. Those who have none are left out."""
        if not isinstance(survival, pd.DataFrame) or not {"time", "event"} <= set(survival.columns):
            raise InputError("Survival must be a DataFrame with the columns `time` and `event`.")
        if patients is not None:
            survival = by_id(survival[["time", "event"]], patients)
        try:
            time, event = (survival[name].to_numpy(float, na_value=np.nan) for name in ("time", "event"))
        except (TypeError, ValueError) as error:
            raise InputError(f"`time` must hold numbers, and `event` true or false: {error}") from error
        rows = np.flatnonzero(~np.isnan(time) & ~np.isnan(event))
        if not np.isin(event[rows], (0, 1)).all():
            raise InputError("`event` must be true or false (1 or 0), true meaning that the event was seen.")
        if not (np.isfinite(time[rows]) & (time[rows] >= 0)).all():
            raise InputError("`time` must be finite and not negative.")
        if not len(rows):
            raise InputError("No patient has both a time and a status.")
        rows = rows[np.lexsort((-event[rows], time[rows]))]
        return cls(time[rows], event[rows] == 1, rows)

    def among(self, kept: np.ndarray) -> "Outcomes":
        """The outcomes of the rows where ``kept`` is true, those rows numbered afresh."""
        own = kept[self.rows]
        return Outcomes(self.time[own], self.event[own], (np.cumsum(kept) - 1)[self.rows[own]])

    def until(self, horizon: float | None) -> "Outcomes":
        """Follow-up ended at ``horizon``."""
        if horizon is None:
            return self
        return Outcomes(np.minimum(self.time, horizon), self.event & (self.time <= horizon), self.rows)

    def in_time_order(self, labelings: np.ndarray) -> np.ndarray:
        """One or more labelings of all rows, as rows of labels for these outcomes."""
        return np.ascontiguousarray(np.atleast_2d(labelings)[:, self.rows], dtype=np.int16)

    def martingale_residuals(self) -> np.ndarray:
        """Events seen less events expected by the Nelson-Aalen hazard: positive for an early event."""
        at_risk = len(self.time) - np.searchsorted(self.time, self.time)
        return (
            self.event - np.cumsum(self.event / at_risk)[np.searchsorted(self.time, self.time, "right") - 1]
        )


def by_id(table: Any, patients: pd.Index) -> Any:
    """The rows of a frame or series for ``patients``, ids compared as text; missing where it has none."""
    ids, wanted = table.index.astype(str), patients.astype(str)
    if ids.has_duplicates:
        raise InputError(f"The outcomes list patient {ids[ids.duplicated()][0]!r} more than once.")
    if not wanted.isin(ids).any():
        raise InputError(
            f"No patient has an outcome. Patients are named like {list(wanted[:3])}, "
            f"and outcomes like {list(ids[:3])}."
        )
    return table.set_axis(ids).reindex(wanted).set_axis(patients)


def match_labels(labels: Any, survival: pd.DataFrame) -> tuple[np.ndarray, np.ndarray, Outcomes]:
    """Cluster names, each scored patient's place among those names, and the outcomes.

    A series is matched by id, and an array must follow the rows of ``survival``. Patients labelled −1 and
    patients with no outcome are not scored.
    """
    if isinstance(labels, pd.Series):
        outcomes = Outcomes.of(survival, labels.index)
    elif len(labels) == len(survival):
        labels, outcomes = pd.Series(labels), Outcomes.of(survival)
    else:
        raise InputError(
            f"There are {len(labels)} labels for {len(survival)} outcomes. To match them by patient id, "
            "pass pandas.Series(labels, index=mutations.index)."
        )
    scored = (labels.notna() & (labels != -1)).to_numpy() & np.isin(np.arange(len(labels)), outcomes.rows)
    if not scored.any():
        raise InputError("No patient has both a cluster and an outcome.")
    names, codes = np.unique(labels.to_numpy()[scored], return_inverse=True)
    return names, codes, outcomes.among(scored)


def shuffles(codes: np.ndarray, outcomes: Outcomes, count: int, random_state: int) -> np.ndarray:
    """``count`` labelings with the same cluster sizes, dealt at random to the outcomes in time order."""
    labelings = np.empty((count, len(codes)), np.int16)
    rng = np.random.default_rng(random_state)
    labelings[:, outcomes.rows] = rng.permuted(np.tile(np.sort(codes).astype(np.int16), (count, 1)), axis=1)
    return labelings

"""Outcomes matched to patients, in the order of time that the statistics need."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from stratalyst.defaults import check_count
from stratalyst.errors import InputError

YEAR = 365.25
"""In days, the unit of every time."""
_TIME = re.compile("time|day|week|month|year|event", re.I)
_NEEDS_IDS = (
    "Patients are matched by id, and these labels have none. Pass a Series by patient, such as "
    "model.subtypes_ or pandas.Series(labels, index=mutations.index)."
)


@dataclass(frozen=True)
class Outcomes:
    """Times in increasing order, whether each ended in the event, and the row of the patient it belongs to."""

    time: np.ndarray
    event: np.ndarray
    rows: np.ndarray

    @classmethod
    def of(cls, survival: pd.DataFrame, patients: pd.Index | None = None) -> Outcomes:
        """The outcomes of ``patients`` (by default all), matched by id. Those who have none are left out."""
        if not is_survival(survival):
            raise InputError("Survival must be a DataFrame with the columns `time` and `event`.")
        if patients is not None:
            _check_indexed_by_id(survival)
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

    def among(self, kept: np.ndarray) -> Outcomes:
        """The outcomes of the rows where ``kept`` is true, those rows numbered afresh."""
        own = kept[self.rows]
        return Outcomes(self.time[own], self.event[own], (np.cumsum(kept) - 1)[self.rows[own]])

    def until(self, horizon: float | None) -> Outcomes:
        """The same outcomes, with everyone still followed at ``horizon`` censored then."""
        if horizon is None:
            return self
        return Outcomes(np.minimum(self.time, horizon), self.event & (self.time <= horizon), self.rows)

    def in_time_order(self, labelings: np.ndarray) -> np.ndarray:
        """A row for each of the ``labelings``, with the labels of these outcomes' patients in order of time."""
        return np.ascontiguousarray(np.atleast_2d(labelings)[:, self.rows], dtype=np.int16)

    def martingale_residuals(self, hazard: np.ndarray | None = None) -> np.ndarray:
        """Events seen less those expected, given any relative ``hazard``: positive for an early event."""
        hazard = np.ones(len(self.time)) if hazard is None else hazard
        at_risk = np.cumsum(hazard[::-1])[::-1][np.searchsorted(self.time, self.time)]
        baseline = np.cumsum(self.event / at_risk)[np.searchsorted(self.time, self.time, "right") - 1]
        return self.event - hazard * baseline


def is_survival(y: Any) -> bool:
    return isinstance(y, pd.DataFrame) and {"time", "event"} <= set(y.columns)


def _check_indexed_by_id(survival: pd.DataFrame) -> None:
    """Row numbers would match whole-number ids, and give each patient another's outcome."""
    is_numbered = survival.index.names == [None] and pd.api.types.is_integer_dtype(survival.index)
    if is_numbered and (column := possible_id_column(survival)) is not None:
        raise InputError(
            f"The outcomes' index looks like row numbers, and their column {column!r} like ids. Pass "
            f"survival.set_index({column!r}), or if the index does hold the ids, survival.rename_axis('patient')."
        )


def by_id(table: Any, patients: pd.Index) -> Any:
    """The rows of a frame or series for ``patients``, ids compared as text; missing where it has none."""
    ids, wanted = table.index.astype(str), patients.astype(str)
    if ids.has_duplicates:
        raise InputError(f"Patient {ids[ids.duplicated()][0]!r} is listed more than once.")
    if not wanted.isin(ids).any():
        raise InputError(
            f"No patient has an outcome. Patients are named like {list(wanted[:3])}, "
            f"and outcomes like {list(ids[:3])}."
        )
    return table.set_axis(ids).reindex(wanted).set_axis(patients)


def placed(labels: Any, patients: pd.Index | None = None) -> pd.Series:
    """The labels of the patients who have a cluster. Any numbering will do: only −1, or no label, means none.

    With ``patients``, the labels are those of these patients, and in their order.
    """
    if not isinstance(labels, pd.Series):
        raise InputError(_NEEDS_IDS)
    if patients is not None:
        known = patients[patients.astype(str).isin(labels.index.astype(str))]
        if known.empty:
            raise InputError(
                f"No patient has a label. Patients are named like {list(patients[:3])}, "
                f"and the labels like {list(labels.index[:3])}."
            )
        labels = by_id(labels, known)
    labels = labels[labels.notna() & (labels != -1)]
    are_integers = pd.api.types.is_float_dtype(labels) and (labels % 1 == 0).all()
    return labels.astype(int) if are_integers else labels


def in_label_order(survival: pd.DataFrame) -> pd.DataFrame:
    """A copy that `match_labels` may pair with an array of labels by position. A user's metric is given one."""
    marked = survival.copy()
    marked.attrs["label_order"] = hash(tuple(marked.index))
    return marked


def possible_id_column(table: pd.DataFrame) -> Any:
    """The first column of distinct texts or whole numbers that is no time, or None."""
    for name, values in table.iloc[:, :100].items():
        could_be_ids = not pd.api.types.is_float_dtype(values) or (values.dropna() % 1 == 0).all()
        if could_be_ids and len(values) > 2 and values.is_unique and not _TIME.search(str(name)):
            return name
    return None


def _pairs_by_position(labels: Any, survival: Any) -> bool:
    """Whether labels without ids can safely be paired with the outcomes row by row."""
    if not isinstance(survival, pd.DataFrame) or len(labels) != len(survival):
        return False
    if survival.attrs.get("label_order") == hash(tuple(survival.index)):
        return True
    return survival.index.equals(pd.RangeIndex(len(survival))) and possible_id_column(survival) is None


def match_labels(labels: Any, survival: pd.DataFrame) -> tuple[np.ndarray, np.ndarray, Outcomes]:
    """Cluster names, each scored patient's place among those names, and the outcomes.

    Labels are a series by id. An array will do only where the outcomes have no ids either, or inside a
    metric. Patients labelled −1 and patients with no outcome are not scored.
    """
    if not isinstance(labels, pd.Series):
        if not _pairs_by_position(labels, survival):
            raise InputError(_NEEDS_IDS)
        labels, survival = pd.Series(labels), survival.set_axis(pd.RangeIndex(len(survival), name="row"))
    labels = placed(labels)
    if labels.empty:
        raise InputError("No patient has a cluster.")
    outcomes = Outcomes.of(survival, labels.index)
    scored = np.isin(np.arange(len(labels)), outcomes.rows)
    names, codes = np.unique(labels.to_numpy()[scored], return_inverse=True)
    return names, codes, outcomes.among(scored)


def shuffles(codes: np.ndarray, outcomes: Outcomes, count: int, random_state: int) -> np.ndarray:
    """``count`` labelings with the same cluster sizes, dealt at random to the outcomes in time order."""
    check_count("n_permutations", count)
    labelings = np.empty((count, len(codes)), np.int16)
    rng = np.random.default_rng(random_state)
    labelings[:, outcomes.rows] = rng.permuted(np.tile(np.sort(codes).astype(np.int16), (count, 1)), axis=1)
    return labelings

"""From a table's rows to one outcome for each patient, and the check on who was lost on the way."""

import re
from typing import Any

import numpy as np
import pandas as pd

from stratalyst.data.cells import few, key, too_many
from stratalyst.data.cohort import Account
from stratalyst.data.in_memory import FrameTable
from stratalyst.data.outcome_columns import Columns
from stratalyst.data.outcome_values import check_plausible, days, days_since, events
from stratalyst.data.spec import Options
from stratalyst.data.tables import Table
from stratalyst.errors import InputError

_FIXED = re.compile(r"sex|gender|dob|dateofbirth|site|cent(er|re)|hospital|institution|cohort|study(id)?")
"""What cannot change between one patient's visits."""


def outcome_of_rows(
    frame: pd.DataFrame, columns: Columns, table: Table, options: Options
) -> tuple[pd.DataFrame, str]:
    """Each row's ``time`` and ``event``, whether one is ``unreadable``, and that reading in words."""
    timed = [*columns.times, *columns.deaths, *columns.last_seen]
    if columns.start:
        read = days_since(frame[list(dict.fromkeys([columns.start, *timed]))], columns.start, table, options)
        units = dict.fromkeys(timed, f"less {columns.start}")
    else:
        found = {name: days(frame[name], table, options) for name in timed}
        read = pd.DataFrame({name: time for name, (time, _) in found.items()})
        units = {name: f"in {unit}" if unit else "taken as days" for name, (_, unit) in found.items()}
    time = (
        _agreed(read[columns.times], table, "time") if columns.times else read[columns.last_seen].max(axis=1)
    )
    event, codes = pd.Series(np.where(time.notna(), 0.0, np.nan), frame.index), "no status column"
    if columns.statuses:
        statuses = {name: events(frame[name], table, options) for name in columns.statuses}
        event = _agreed(pd.DataFrame({name: own for name, (own, _) in statuses.items()}), table, "status")
        codes = statuses[columns.statuses[0]][1]
    if columns.deaths:
        time, event = _with_deaths(frame, read[columns.deaths[0]], time, event, columns, table, options)
    is_unread = (frame[timed].notna() & read[timed].isna()).any(axis=1) & time.isna()
    is_unread |= frame[columns.statuses[:1]].notna().any(axis=1) & event.isna()
    said = ", else ".join(f"{name} {unit}" for name, unit in units.items())
    is_ours = isinstance(table, FrameTable) and "endpoint" in table.content.attrs and timed == ["time"]
    if not (options.time_unit or columns.start or is_ours):
        check_plausible(time[time >= 0], "taken as days" not in units.values(), f"{table.name}, {said}")
    rows = pd.DataFrame({"time": time, "event": event, "unreadable": is_unread})
    return rows, f"{options.endpoint} from {said}; {codes}"


def _with_deaths(
    frame: pd.DataFrame,
    died: pd.Series,
    seen: pd.Series,
    event: pd.Series,
    columns: Columns,
    table: Table,
    options: Options,
) -> tuple[pd.Series, pd.Series]:
    """Times and events, given the days of death. For the dead, a last visit counts only if it is `time_column`."""
    is_unreadable = frame[died.name].notna() & died.isna()
    is_alive = (event == 0) & bool(columns.statuses)
    died = died.mask(is_alive & (died == 0))  # Some tables write 0 for no death.
    if too_many((is_alive & died.notna()).sum(), is_alive.sum() + 1, share=0.25):
        raise InputError(
            f"{table.name}: many patients have a value under {died.name!r}, yet {columns.statuses[0]!r} says that they "
            "are alive. Check `event_values`, or give the table one column of times and name it with `time_column`."
        )
    if key(options.time_column or "") not in map(key, columns.last_seen):
        seen = seen.mask((event == 1) | is_unreadable)
    return died.fillna(seen), event.mask(died.notna(), 1.0)


def _agreed(readings: pd.DataFrame, table: Table, role: str) -> pd.Series:
    """The first column, if the others that might hold the same thing do not contradict it."""
    first = readings.iloc[:, 0]
    for name, other in readings.items():
        if ((first - other).abs() > (0 if role == "status" else 16 + 0.02 * first.abs())).any():
            raise InputError(
                f"{table.name}: both {first.name!r} and {name!r} could be the {role}, and they differ. "
                f"Choose with `{role}_column`."
            )
    return first


def outcome_of_patients(
    rows: pd.DataFrame, frame: pd.DataFrame, patients: pd.Series, source: str, account: Account
) -> pd.DataFrame:
    """A patient's rows may be visits: the outcome is the event if there was one, and else the last visit."""

    def by_patient(values: Any) -> Any:
        return values.loc[patients.index].groupby(patients, sort=False)

    event, ended = by_patient(rows["event"]).max(), by_patient(rows["time"].where(rows["event"] == 1))
    time = ended.max().where(event == 1, by_patient(rows["time"]).max())
    conflicts = by_patient(rows["time"].where(rows["event"].notna())).max() > ended.min()
    # Two centres may both have a patient 1, whose rows are then no visits.
    for name in filter(lambda name: _FIXED.fullmatch(key(name)), frame):
        conflicts |= (by_patient(frame[name]).nunique() > 1) & (by_patient(rows["time"]).nunique() > 1)
    if too_many(conflicts.sum(), len(time), share=0.05):
        raise InputError(
            f"{source} has conflicting duplicates: {few(time.index[conflicts])} have a row after their event, or "
            "rows of different people. Keep one row for each, or name another `patient_column`."
        )
    faults = {
        "an unreadable time or status": by_patient(rows["unreadable"]).any(),
        "a negative time": time < 0,
        "rows that contradict each other": conflicts,
    }
    for reason, has_fault in faults.items():
        account.note_fault(f"Patients with {reason}, who have no outcome", time.index[has_fault])
        time = time.mask(has_fault)
    return pd.DataFrame({"time": time, "event": event})


def check_losses(table: pd.DataFrame, source: str) -> None:
    """Stop if having a usable outcome depends on what the outcome is. Those who are left would mislead."""
    has_time = table["time"] > 0
    sides = {"who had the event": table["event"] == 1, "who are alive or censored": table["event"] == 0}
    kept = {name: has_time[side].mean() if side.any() else 1.0 for name, side in sides.items()}
    for name, side in sides.items():
        lost = (side & ~has_time).sum()
        if lost > 1 and kept[name] < 0.5 and kept[name] < 0.75 * max(kept.values()):
            raise InputError(
                f"{source}: {lost:,} of the {side.sum():,} patients {name} have no usable time, and scoring the "
                "rest would mislead. Give the table a column with everyone's time, and name it with `time_column`. "
                "GDC keeps the living patients' days in follow_up.tsv, which belongs beside clinical.tsv."
            )
    unmarked = (has_time & table["event"].isna()).sum()
    smaller_side = min((has_time & side).sum() for side in sides.values())
    if unmarked > max(1, smaller_side, has_time.sum() / 10):
        raise InputError(
            f"{source}: {unmarked:,} of the {has_time.sum():,} patients with a time have no status, and may be most of "
            "the living or of the dead. Fill it in, remove their rows, or name another `status_column`."
        )

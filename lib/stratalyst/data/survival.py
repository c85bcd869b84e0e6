"""A clinical table as one outcome for each patient."""

import re
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from stratalyst.data import gdc, layout
from stratalyst.data.archives import unpacked
from stratalyst.data.cells import few, key, spellings, too_many
from stratalyst.data.clinical import Clinical, one_row_each, typed, with_age_and_stage
from stratalyst.data.cohort import Account
from stratalyst.data.ids import (
    ID_COLUMNS,
    PATIENT_COLUMNS,
    SAMPLE_COLUMNS,
    folded,
    id_column,
    only_reading,
    patient_of,
)
from stratalyst.data.in_memory import FrameTable, open_table
from stratalyst.data.layout import InMemory
from stratalyst.data.limits import check_limit
from stratalyst.data.outcome_columns import HEADINGS, Columns, NoOutcomeError, outcome_columns
from stratalyst.data.outcome_values import check_plausible, days, days_since, events, is_date
from stratalyst.data.spec import Options, reader_options
from stratalyst.data.tables import Table, column_named
from stratalyst.errors import InputError

_ID_KINDS = (PATIENT_COLUMNS, SAMPLE_COLUMNS, "caseid case", "id")
_CODE = r"(?=.*\d)(?=.*[^\W\d])\S+"
"""One word with both letters and digits."""
_FIXED = re.compile(r"sex|gender|dob|dateofbirth|site|cent(er|re)|hospital|institution|cohort|study(id)?")
_NEVER_IDS = re.compile(
    r"age.*|.*(age|stage|grade|sex|gender|time|days|months|years|status|score|size|weight)"
)


def read_survival(path: str | Path | pd.DataFrame, **options: Any) -> pd.DataFrame:
    """By patient: ``time`` in days, ``event`` (True if it was observed), and the table's other columns.

    ``path`` is a CSV, TSV or xlsx table, a cBioPortal study, a GDC export or a DataFrame. Patients whose time or
    status is missing are left out; where it is unreadable or impossible, with a warning. ``options`` are those of
    a parameter file's ``data`` section, such as ``endpoint="PFI"``.
    """
    usable = (
        "survival endpoint patient_column time_column status_column start_column time_unit date_order "
        "event_values decimal sheets"
    )
    given = reader_options("read_survival", usable, with_noted_endpoint(options | {"survival": path}))
    account = Account()
    with unpacked(given) as readable:
        assert readable.survival
        clinical = read_clinical(readable.survival, readable, account)
    check_losses(clinical.table, clinical.source)
    account.warn_of_faults()
    survival = with_outcome(clinical.table)
    survival.attrs["endpoint"] = given.endpoint
    return survival


def with_noted_endpoint(data: dict[str, Any]) -> dict[str, Any]:
    """A frame that this library has read says which endpoint its times are of. That is then the default."""
    noted = getattr(data.get("survival"), "attrs", {}).get("endpoint")
    return {"endpoint": noted} | data if noted else data


def with_outcome(table: pd.DataFrame) -> pd.DataFrame:
    return table.dropna(subset=["time", "event"]).astype({"event": bool})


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
    if (
        unmarked > max(1, min((has_time & side).sum() for side in sides.values()))
        and unmarked > has_time.sum() / 10
    ):
        raise InputError(
            f"{source}: {unmarked:,} of the {has_time.sum():,} patients with a time have no status, and may be most of "
            "the living or of the dead. Fill it in, remove their rows, or name another `status_column`."
        )


def read_clinical(
    path: Path | InMemory, options: Options, account: Account, *, need_outcome: bool = True
) -> Clinical:
    """Every patient of a clinical table, whether or not the outcome is known."""
    named = [
        key(name) for name in (options.patient_column, options.time_column, options.status_column) if name
    ]
    words = "|".join([*ID_COLUMNS.split(), "case", *named, HEADINGS])
    path = layout.survival_file(path) if isinstance(path, Path) else path
    table = open_table(path, words, options.sheets.get("survival"))
    frame = gdc.as_plain_table(table.frame(), table, account)
    if frame.empty:
        raise InputError(f"{table.name} has a header and no patients.")
    try:
        columns = outcome_columns(frame, table, options)
        rows, detail = _outcome_of_rows(frame, columns, table, options)
    except NoOutcomeError:
        if need_outcome or options.time_column or options.status_column:
            raise
        columns, detail = Columns([], [], [], []), "no outcome"
        rows = pd.DataFrame({"time": np.nan, "event": np.nan, "unreadable": False}, frame.index)

    ids = _id_column(frame, columns.used(), table, options)
    nameless = frame[frame[ids].isna() & rows["time"].notna()]
    if too_many(len(nameless), len(frame), share=0.05):
        raise InputError(
            f"{table.name}: the row {few(nameless.iloc[0].dropna())} has no id in the column {ids!r}. Fill it in, "
            "or name another `patient_column`."
        )
    account.note_fault(
        "Rows of the clinical table with no id, dropped", [f"row {n + 1}" for n in nameless.index]
    )
    patients = frame[ids].dropna().map(patient_of)
    patients = patients.map(spellings(patients))
    check_limit("patients or samples", patients.nunique(), table.name)
    account.count(
        "Patients in the clinical table", patients.nunique(), f"{table.name}: ids from {ids}; {detail}"
    )

    fixed = frame.loc[patients.index, [name for name in frame if _FIXED.fullmatch(key(name))]]
    outcome = _outcome_of_patients(
        rows.loc[patients.index], fixed, patients, f"{table.name} ({detail})", account
    )
    others = frame.drop(columns=[ids, *(name for name in columns.used() if key(name) in ("time", "event"))])
    others = others.rename(columns={"time": "time in the file", "event": "event in the file"})
    others = one_row_each(others.loc[patients.index].set_axis(list(patients)), [], table.name)
    joined = outcome.join(typed(others, options.decimal, table.separator == ";")).rename_axis("patient")
    links = (
        []
        if options.patient_column
        else [name for name in frame if key(name) in ID_COLUMNS.split() and name != ids]
    )
    return Clinical(with_age_and_stage(joined), _owners(frame[links], patients), table.name)


def _id_column(frame: pd.DataFrame, used: list[str], table: Table, options: Options) -> str:
    """The column that is named as one of ids, or else the only one that could be."""
    if options.patient_column:
        return column_named(list(frame), options.patient_column, "patient_column", table.name)
    if named := id_column(table, _ID_KINDS, parameter="patient_column"):
        return named
    varied = [name for name in frame if name not in used and frame[name].nunique() > len(frame) / 2]
    possible = [name for name in varied if not _NEVER_IDS.fullmatch(key(name)) and not is_date(frame[name])]
    first = frame.columns[0]

    def others_like(form: str) -> list[str]:
        distinct = [name for name in possible if name != first and frame[name].is_unique]
        return [name for name in distinct if frame[name].dropna().str.fullmatch(form).all()]

    if not table.may_number_rows():
        candidates = [first, *others_like(_CODE)] if first in possible else []
    elif table.numbers_rows():
        candidates = others_like(_CODE) or others_like(r"[\w -]+")
    else:  # Filtering leaves gaps in row numbers, which then look like ids.
        candidates = others_like(_CODE) or [first, *others_like(r"[\w -]+")]
    if not candidates:
        raise InputError(
            f"{table.name}: which of {few(list(frame), 20)} holds the ids? Set `patient_column`"
            + (", or give the index a name if it holds them." if isinstance(table, FrameTable) else ".")
        )
    return only_reading(frame[candidates].fillna("").to_dict("list"), table.name, "patient_column")


def _owners(other_ids: pd.DataFrame, patients: pd.Series) -> dict[str, str]:
    """The patient of each sample id, GDC case id or other id that the table gives to one patient only."""
    owners: dict[str, str] = {}
    for _, column in other_ids.items():
        pairs = pd.DataFrame({"id": column, "patient": patients}).dropna().drop_duplicates()
        owners |= {folded(name): who for name, who in pairs.drop_duplicates("id", keep=False).to_numpy()}
    return owners


def _outcome_of_rows(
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
    has_slip = (frame[timed].notna() & read[timed].isna()).any(axis=1) & time.isna()
    has_slip |= frame[columns.statuses[:1]].notna().any(axis=1) & event.isna()
    said = ", else ".join(f"{name} {unit}" for name, unit in units.items())
    is_ours = isinstance(table, FrameTable) and "endpoint" in table.content.attrs and timed == ["time"]
    if not (options.time_unit or columns.start or is_ours):
        check_plausible(time[time >= 0], "taken as days" not in units.values(), f"{table.name}, {said}")
    rows = pd.DataFrame({"time": time, "event": event, "unreadable": has_slip})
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
    """A day of death decides. Without one, the last visit is no time of death, unless the user names it as the time."""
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


def _outcome_of_patients(
    rows: pd.DataFrame, fixed: pd.DataFrame, patients: pd.Series, source: str, account: Account
) -> pd.DataFrame:
    """A patient's rows may be visits: the outcome is the event if there was one, and else the last visit.

    ``fixed`` holds the columns that cannot change between one patient's visits.
    """

    def by_patient(values: pd.Series) -> Any:
        return values.groupby(patients, sort=False)

    event, ended = by_patient(rows["event"]).max(), by_patient(rows["time"].where(rows["event"] == 1))
    time = ended.max().where(event == 1, by_patient(rows["time"]).max())
    conflicts = by_patient(rows["time"].where(rows["event"].notna())).max() > ended.min()
    # Two centres may both have a patient 1, whose rows are then no visits.
    are_apart = (
        fixed.groupby(patients, sort=False).nunique().gt(1).any(axis=1).reindex(time.index, fill_value=False)
    )
    conflicts |= are_apart & (by_patient(rows["time"]).nunique() > 1)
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

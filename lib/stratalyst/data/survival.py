"""Outcomes: which columns hold an endpoint's time and status, and what their values mean."""

import re
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from stratalyst.data import layout
from stratalyst.data.cells import TRUTH, decimal_mark, few, is_number, key, means, spellings, to_number
from stratalyst.data.clinical import Clinical, one_row_each, typed, with_age_and_stage
from stratalyst.data.cohort import Account
from stratalyst.data.ids import PATIENT_COLUMNS, SAMPLE_COLUMNS, folded, patient_of
from stratalyst.data.in_memory import FrameTable, open_table
from stratalyst.data.layout import InMemory
from stratalyst.data.limits import check_limit
from stratalyst.data.spec import Options, reader_options
from stratalyst.data.tables import Table
from stratalyst.errors import InputError

DAYS = {"days": 1.0, "weeks": 7.0, "months": 365.25 / 12, "years": 365.25}
_UNIT = re.compile(r"(?:in)?(days|weeks|months|years|yrs)(?:of)?")
_ENDPOINTS = {
    "os": "overallsurvival",
    "dss": "diseasespecificsurvival",
    "dfs": "diseasefree(survival)?",
    "dfi": "diseasefreeinterval",
    "pfs": "progress(ion)?free(survival)?",
    "pfi": "progressionfreeinterval",
    "rfs": "(relapse|recurrence)free(survival)?",
    "efs": "eventfree(survival)?",
}
# Names, without their unit, that are taken for overall survival where no column names the endpoint.
_TIME = "|time|surv(ival)?(time)?|futime|timetoevent|duration"
_FOLLOW_UP = "(time)?(to)?(last)?(followup|contact)(time|to)?"
_TO_DEATH = "(time)?todeath|deathto"
_STATUS = (
    "((vital|survival|surv|event)?status|event(observed)?|dead|death|deceased|died|fustat)"
    "(0(alive|censored|no)|1(dead|death|died|event|yes))*"  # A heading such as "Status (1 = dead)".
)
_EVENTS = {
    **TRUTH,
    **dict.fromkeys(["dead", "deceased", "died", "death", "event", "recurred", "progressed"], True),
    **dict.fromkeys(["recurredprogressed", "progression", "relapse", "relapsed", "recurrence"], True),
    **dict.fromkeys(["alive", "living", "censored", "diseasefree", "progressionfree"], False),
}


class NoOutcomeError(InputError):
    """A clinical table has no columns for the endpoint."""


def read_survival(path: str | Path | pd.DataFrame, **options: Any) -> pd.DataFrame:
    """By patient: ``time`` in days, ``event`` (True if it was observed), and the table's other columns.

    ``path`` is a CSV, TSV or xlsx table, a cBioPortal study or a DataFrame.

    Patients whose time or status is missing are
    left out. ``options`` are those of a parameter file's ``data`` section, such as ``endpoint="PFI"``.
    """
    usable = (
        "survival endpoint patient_column time_column status_column time_unit event_values decimal sheets"
    )
    given = reader_options("read_survival", usable, with_noted_endpoint(options | {"survival": path}))
    assert given.survival
    survival = with_outcome(read_clinical(given.survival, given, Account()).table)
    survival.attrs["endpoint"] = given.endpoint
    return survival


def with_noted_endpoint(data: dict[str, Any]) -> dict[str, Any]:
    """A frame that this library has read says which endpoint its times are of. That is then the default."""
    noted = getattr(data.get("survival"), "attrs", {}).get("endpoint")
    return {"endpoint": noted} | data if noted else data


def with_outcome(table: pd.DataFrame) -> pd.DataFrame:
    return table.dropna(subset=["time", "event"]).astype({"event": bool})


def read_clinical(
    path: Path | InMemory, options: Options, account: Account, *, need_outcome: bool = True
) -> Clinical:
    """Every patient of a clinical table, whether or not the outcome is known."""
    ids = f"{PATIENT_COLUMNS} {SAMPLE_COLUMNS} id case"
    named = [
        key(name) for name in (options.patient_column, options.time_column, options.status_column) if name
    ]
    outcomes = rf"{_STATUS}|.*({_UNIT.pattern}|time|status).*|os"
    words = "|".join([*ids.split(), *named, outcomes])
    table = open_table(
        layout.survival_file(path) if isinstance(path, Path) else path, words, options.sheets.get("survival")
    )
    frame = table.frame()
    if frame.empty:
        raise InputError(f"{table.name} has a header and no patients.")
    try:
        outcome, used, detail = _outcome(frame, table, options)
    except NoOutcomeError:
        if need_outcome or options.time_column or options.status_column:
            raise
        outcome, used, detail = pd.DataFrame(np.nan, frame.index, ["time", "event"]), [], "no outcome"
    id_column = table.find(ids, options.patient_column, "patient_column") or _unnamed_ids(frame, used, table)
    if (nameless := frame[id_column].isna() & outcome["time"].notna()).any():
        raise InputError(
            f"{table.name}: the row {few(frame[nameless].iloc[0].dropna())} has no id in the column "
            f"{id_column!r}. Fill it in, or name another `patient_column`."
        )
    patients = frame[id_column].dropna().map(patient_of)
    patients = patients.map(spellings(patients))
    check_limit("patients or samples", patients.nunique(), table.name)
    owners: dict[str, str] = {}
    for names in () if options.patient_column else (SAMPLE_COLUMNS, "caseid"):
        if (other := table.find(names)) not in (None, id_column):
            pairs = pd.DataFrame({"id": frame[other], "patient": patients}).dropna().drop_duplicates()
            owners |= {folded(name): who for name, who in pairs.drop_duplicates("id", keep=False).to_numpy()}
    others = frame.drop(columns=[id_column, *(name for name in used if key(name) in ("time", "event"))])
    others = others.rename(columns={"time": "time in the file", "event": "event in the file"})
    rows = outcome.join(others).loc[patients.index].set_axis(list(patients))
    rows = one_row_each(rows, ["time", "event"], table.name)
    account.count("Patients in the clinical table", len(rows), f"{table.name}: {detail}")
    rows = typed(rows, options.decimal, table.separator == ";").rename_axis("patient")
    return Clinical(with_age_and_stage(rows), owners, table.name)


def _unnamed_ids(frame: pd.DataFrame, used: list[str], table: Table) -> str:
    """The first column that is not part of the outcome, if its values can be ids."""
    column = next((name for name in frame if name not in used), None)
    if column is None or frame[column].nunique() <= len(frame) / 2 or frame.columns[0] in used:
        raise InputError(
            f"{table.name}: which of {few(table.header, 20)} holds the ids? Set `patient_column`"
            + (", or give the index a name if it holds them." if isinstance(table, FrameTable) else ".")
        )
    return column


def _stem(name: str) -> str:
    """A column's key without its unit, and with its endpoint abbreviated."""
    stem = _UNIT.sub("", key(name))
    for short, long in sorted(_ENDPOINTS.items(), key=lambda item: "interval" not in item[1]):
        stem = re.sub(f"^{long}", short, stem)
    return stem


def _outcome(frame: pd.DataFrame, table: Table, options: Options) -> tuple[pd.DataFrame, list[str], str]:
    """Time and event for each row, the columns that they came from, and that choice in words."""
    endpoint = _stem(options.endpoint)
    stems = {name: _stem(re.sub(r" \(\d\)$", "", name)) for name in frame if key(name)}
    noted = table.content.attrs.get("endpoint") if isinstance(table, FrameTable) else None
    if noted and _stem(noted) != endpoint:  # Its `time` and `event` are of another endpoint.
        stems = {name: stem for name, stem in stems.items() if name not in ("time", "event")}

    def named(pattern: str, overall_only: bool = True) -> list[str]:
        usable = endpoint == "os" or not overall_only
        return [name for name, stem in stems.items() if usable and re.fullmatch(pattern, stem)]

    times = named(f"{endpoint}(time)?|time{endpoint}", False)
    statuses = named(f"{endpoint}(status|event|ind|indicator)|(status|event){endpoint}", False)
    # A column named just OS is the status in TCGA-CDR, and the time in Xena's older tables.
    for bare in [name for name in times if stems[name] == endpoint and not _UNIT.search(key(name))]:
        if not statuses and (
            len(times) > 1
            or all(len(cell) == 1 or _is_event(cell) is not None for cell in frame[bare].dropna())
        ):
            times.remove(bare)
            statuses = [bare]
    # In a frame, `time` and `event` are this library's own outcome. Other columns serve another endpoint only.
    if (
        isinstance(table, FrameTable)
        and {"time", "event"} <= set(stems)
        and (noted or endpoint == "os" or not times)
    ):
        times, statuses = ["time"], ["event"]
    times, statuses = times or named(_TIME), statuses or named(_STATUS)
    deaths = [] if times or options.time_column else named(_TO_DEATH)
    times = times or named(_FOLLOW_UP)
    chosen = {"time": times, "status": statuses}
    for role in chosen:
        if given := getattr(options, f"{role}_column"):
            chosen[role] = [column := table.find("", given, f"{role}_column") or ""]
            stated = re.fullmatch(f"({'|'.join(_ENDPOINTS)})(time|status|event|ind)?", stems.get(column, ""))
            if stated and stated[1] != endpoint:
                raise InputError(
                    f"`{role}_column` is {column!r}, but the endpoint is {options.endpoint}. "
                    f"Set `endpoint: {stated[1].upper()}`, which picks the time and the status together."
                )
        if not chosen[role] and not (role == "status" and deaths):
            offered = [e.upper() for e in _ENDPOINTS if e != endpoint and named(f"{e}(time)?", False)]
            raise NoOutcomeError(
                f"{table.name} has no column known to hold the {options.endpoint} {role}. Name it with "
                f"`{role}_column`{f', or set `endpoint` to one of {few(offered)}' if offered else ''}. "
                f"The columns are {few(table.header, 40)}."
            )

    time, unit = _agreed([_days(frame[name], table, options) for name in chosen["time"]], table, "time")
    event, codes = pd.Series(np.where(time.notna(), 0.0, np.nan), frame.index), "no status column"
    if chosen["status"]:
        event, codes = _agreed([_events(frame[n], table, options) for n in chosen["status"]], table, "status")
    if deaths:  # A day of death decides. Without one, a dead patient's last visit is not the time of death.
        died, death_unit = _days(frame[deaths[0]], table, options)
        time, event = died.fillna(time.mask(event == 1)), event.mask(died.notna(), 1.0)
        unit = f"{death_unit}, else {unit}"
    used = [*chosen["time"], *chosen["status"], *deaths[:1]]
    return pd.DataFrame({"time": time, "event": event}), used, f"{options.endpoint} from {unit}; {codes}"


def _agreed(readings: list[tuple[pd.Series, str]], table: Table, role: str) -> tuple[pd.Series, str]:
    """The first reading, if the other columns that might hold the same thing do not contradict it."""
    first = readings[0][0]
    for other, _ in readings[1:]:
        if ((first - other).abs() > (0 if role == "status" else 16 + 0.02 * first)).any():
            raise InputError(
                f"{table.name}: both {first.name!r} and {other.name!r} could be the {role}, and they differ. "
                f"Choose with `{role}_column`."
            )
    return readings[0]


def _days(column: pd.Series, table: Table, options: Options) -> tuple[pd.Series, str]:
    where, cells = f"{table.name}, column {column.name!r}", column.dropna().unique()
    mark = options.decimal or decimal_mark(cells, table.separator == ";", where)
    try:
        time = column.map({cell: to_number(cell, mark) for cell in cells}).astype(float)
    except ValueError as error:
        raise InputError(f"{where}: {error} Correct it, or name another `time_column`.") from None
    if (negative := time < 0).any():
        raise InputError(
            f"{where}: times cannot be negative, and {negative.sum()} are: {few(column[negative])}. "
            "Correct them, or write NA."
        )
    name = key(str(column.name))
    stated = _UNIT.search(name) or re.search(r"(?i)[ _.(](day|week|month|year|mo|yr)s?\)?$", str(column.name))
    unit: str | None = options.time_unit or next(
        (unit for unit in DAYS if stated and unit[0] == stated[1][0].lower()), None
    )
    # "time" is days in this package's own format, as "OS.time" is in TCGA's.
    if not unit and time.max() < 365 and not re.fullmatch(f"({'|'.join(_ENDPOINTS)})?time", name):
        raise InputError(
            f"{where}: the name gives no unit, and the longest time, {time.max():g}, is short for days. "
            f"Set `time_unit` to one of {', '.join(DAYS)}."
        )
    said = f"in {unit}" if unit else "taken as days (see `time_unit`)"
    return time * DAYS[unit or "days"], f"{column.name} {said}"


def _is_event(cell: str) -> bool | None:
    if coded := re.fullmatch(r"([01])([.,]0*|\s*:\s*\D.*)?", cell):
        return coded[1] == "1"
    return None if is_number(cell) else _EVENTS.get(key(cell))


def _events(column: pd.Series, table: Table, options: Options) -> tuple[pd.Series, str]:
    where, cells = f"{table.name}, column {column.name!r}", sorted(column.dropna().unique())
    numbers = [cell for cell in cells if is_number(cell) and _is_event(cell) is None]
    if len(numbers) > 4 or (
        len(numbers) > 1 and any(len(cell) > 1 for cell in numbers) and not options.event_values
    ):
        raise InputError(
            f"{where} holds what look like times ({few(numbers)}), not a status. Check `status_column` and "
            "`time_column`."
        )
    if wanted := options.event_values:
        meaning: dict[str, bool | None] = {cell: any(means(cell, code) for code in wanted) for cell in cells}
        if absent := [code for code in wanted if not any(means(cell, code) for cell in cells)]:
            raise InputError(f"`event_values`: {where} has no {absent[0]!r}. It holds {few(cells, 10)}.")
    else:
        # Under "censored" or "alive", a 1 or a yes may mean either thing.
        inverted = re.search("cens|alive|living", key(str(column.name)))
        meaning = {
            cell: None if inverted and (is_number(cell) or key(cell) in TRUTH) else _is_event(cell)
            for cell in cells
        }
        if unclear := [cell for cell in cells if meaning[cell] is None]:
            raise InputError(
                f"{where} holds {few(cells, 10)}, and it is not clear whether {unclear[-1]!r} is an event. "
                f"List the codes for an event, as in `event_values: [{unclear[-1]}]`, or name another "
                "`status_column`."
            )
    events, censored = ([cell for cell in cells if meaning[cell] is side] for side in (True, False))
    said = (
        f"{column.name} is {few(events) or 'nothing'} for an event, {few(censored) or 'nothing'} if censored"
    )
    return column.map(meaning).astype(float), said

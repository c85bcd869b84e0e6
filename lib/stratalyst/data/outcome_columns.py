"""Which columns of a clinical table hold an endpoint's time and status."""

import re
from dataclasses import dataclass

import pandas as pd

from stratalyst.data.cells import few, key
from stratalyst.data.in_memory import FrameTable
from stratalyst.data.outcome_values import UNIT, is_date, is_event
from stratalyst.data.spec import Options
from stratalyst.data.tables import Table, column_named
from stratalyst.errors import InputError

_ENDPOINTS = {
    "dfi": "diseasefreeinterval",
    "pfi": "progressionfreeinterval",
    "os": "overallsurvival",
    "dss": "diseasespecificsurvival",
    "dfs": "diseasefree(survival)?",
    "pfs": "progress(ion)?free(survival)?",
    "rfs": "(relapse|recurrence)free(survival)?",
    "efs": "eventfree(survival)?",
}
# Names, without their unit, that are taken for overall survival where no column names the endpoint.
_TIME = "|time|surv(ival)?(time)?|futime|timetoevent|duration"
_LAST_SEEN = "(time)?(to)?((last)?(followup|contact)|last(knownalive|alive|visit|seen|fu))(time|to)?"
_DEATH = "(time)?(to)?death(to|time)?"
_DEATH_DATE = f"{_DEATH}|dod|died|deceased|expired"
_START = (
    "(initial)?(pathologic)?(diagnosis|dx)|surgery|enrol+ment|randomi[sz]ation|start|entry|baseline|biopsy"
)
_END = "end|stop|exit|deathorlast.*|last.*ordeath"
_STATUS = (
    "((vital|survival|surv|event)?status|event(observed)?|dead|death|deceased|died|fustat)"
    "(0(alive|censored|no)|1(dead|death|died|event|yes))*"  # A heading such as "Status (1 = dead)".
)
HEADINGS = rf"{_STATUS}|.*({UNIT.pattern}|time|status).*|os|date.+|.+date"


class NoOutcomeError(InputError):
    """A clinical table has no columns for the endpoint."""


@dataclass
class Columns:
    """An outcome's columns. ``times``, or else ``deaths`` and ``last_seen``, give the time.

    Several ``times`` must agree, and so must several ``statuses``.
    """

    times: list[str]
    statuses: list[str]
    last_seen: list[str]
    deaths: list[str]
    start: str | None = None
    """The date from which any dates among these are counted."""

    def used(self) -> list[str]:
        return [*self.times, *self.statuses, *self.last_seen, *self.deaths, *filter(None, [self.start])]


def _stem(name: str) -> str:
    """A column's key without its unit or the word "date", and with its endpoint abbreviated."""
    stem = re.sub("^date(of|at)?|date$", "", UNIT.sub("", key(name)))
    for short, long in _ENDPOINTS.items():
        stem = re.sub(f"^{long}", short, stem)
    return stem


class _Headings:
    """A table's columns, by what their names say."""

    def __init__(self, frame: pd.DataFrame, table: Table, endpoint: str) -> None:
        self.endpoint = _stem(endpoint)
        names = [name for name in frame if key(name) not in ("", "date")]
        noted = table.content.attrs.get("endpoint") if isinstance(table, FrameTable) else None
        if noted and _stem(noted) != self.endpoint:  # Its `time` and `event` are of another endpoint.
            names = [name for name in names if name not in ("time", "event")]
        self.is_noted = bool(noted)
        self.stems = {name: _stem(re.sub(r" \(\d\)$", "", name)) for name in names}
        self.dates = [name for name in names if is_date(frame[name])]
        self.undated = [name for name in names if name not in self.dates]
        self.with_unit = [name for name in self.undated if UNIT.search(key(name))]
        self.plain = [name for name in self.undated if name not in self.with_unit]

    def like(self, pattern: str, among: list[str]) -> list[str]:
        return [name for name in among if re.fullmatch(pattern, self.stems[name])]

    def overall(self, pattern: str, among: list[str]) -> list[str]:
        """As `like`, for names such as "time" that state no endpoint. They count only when the endpoint is OS."""
        return self.like(pattern, among) if self.endpoint == "os" else []


def outcome_columns(frame: pd.DataFrame, table: Table, options: Options) -> Columns:
    headings = _Headings(frame, table, options.endpoint)
    times, statuses = _times_and_statuses(frame, table, headings)
    if options.status_column:
        statuses = [_given(frame, headings.stems, "status", table, options)]
    found = _with_visits(frame, Columns(times, statuses, [], []), headings, table, options)
    has = {"time": found.times or found.last_seen or found.deaths, "status": statuses or found.deaths}
    for role in (role for role, columns in has.items() if not columns):
        present = [short for short in _ENDPOINTS if headings.like(f"{short}(time)?", headings.undated)]
        offered = [short.upper() for short in present if short != headings.endpoint]
        others = f", or set `endpoint` to one of {few(sorted(offered))}" if offered else ""
        raise NoOutcomeError(
            f"{table.name} has no column known to hold the {options.endpoint} {role}. Name it with "
            f"`{role}_column`{others}. The columns are {few(table.header, 40)}."
        )
    if options.start_column:
        found.start = column_named(list(frame), options.start_column, "start_column", table.name)
    elif set(found.used()) & set(headings.dates):
        if len(starts := headings.like(_START, headings.dates)) != 1:
            raise NoOutcomeError(
                f"{table.name}: from which of {few(headings.dates, 12)} does time run? Set `start_column`."
            )
        found.start = starts[0]
    return found


def _times_and_statuses(
    frame: pd.DataFrame, table: Table, headings: _Headings
) -> tuple[list[str], list[str]]:
    endpoint = headings.endpoint
    times = headings.like(f"{endpoint}(time)?|time{endpoint}", headings.undated)
    times = times or headings.like(f"{endpoint}status", headings.with_unit)
    statuses = headings.like(
        f"{endpoint}(status|event|ind|indicator)|(status|event){endpoint}", headings.plain
    )
    # A column named just OS is the status in TCGA-CDR, and the time in Xena's older tables.
    for bare in headings.like(endpoint, headings.plain):
        holds_codes = all(len(cell) == 1 or is_event(cell) is not None for cell in frame[bare].dropna())
        if not statuses and (len(times) > 1 or holds_codes):
            times.remove(bare)
            statuses = [bare]
    # In a frame, `time` and `event` are this library's own outcome. Other columns serve another endpoint only.
    is_ours = isinstance(table, FrameTable) and {"time", "event"} <= set(headings.stems)
    if is_ours and (headings.is_noted or endpoint == "os" or not times):
        return ["time"], ["event"]
    times = times or headings.overall(_TIME, headings.undated)
    return times, statuses or headings.overall(_STATUS, headings.plain)


def _with_visits(
    frame: pd.DataFrame, found: Columns, headings: _Headings, table: Table, options: Options
) -> Columns:
    """Where no column has everyone's time: the days or dates of death and of the last visit."""
    times, numbers = found.times, [name for name in headings.undated if name not in found.statuses]
    seen, deaths = headings.overall(_LAST_SEEN, numbers), headings.overall(_DEATH, numbers)
    if options.start_column or not (times or seen or deaths) or options.time_column in headings.dates:
        times, seen, deaths = (
            headings.overall(names, headings.dates) for names in (_END, _LAST_SEEN, _DEATH_DATE)
        )
        if times and (seen or deaths) and not options.time_column:
            raise NoOutcomeError(
                f"{table.name}: does time run to {times[0]!r} or to {[*seen, *deaths][0]!r}? Set `time_column`."
            )
    if options.time_column:  # Naming the last visit, or the day of death, does not hide the other.
        given = _given(frame, headings.stems, "time", table, options)
        times = [] if given in seen + deaths else [given]
        seen, deaths = ([given] if given in own else own for own in (seen, deaths))
    if not (times or seen) and deaths and found.statuses and frame[deaths[0]].notna().mean() > 0.9:
        times = deaths[:1]  # "Time to death" may be everyone's time, censored or not.
    return Columns(times, found.statuses, [], []) if times else Columns([], found.statuses, seen, deaths[:1])


def _given(frame: pd.DataFrame, stems: dict[str, str], role: str, table: Table, options: Options) -> str:
    """The column that the user named for the time or the status. Stop if its name is of another endpoint."""
    column = column_named(list(frame), getattr(options, f"{role}_column"), f"{role}_column", table.name)
    stated = re.fullmatch(f"({'|'.join(_ENDPOINTS)})(time|status|event|ind)?", stems.get(column, ""))
    if stated and stated[1] != _stem(options.endpoint):
        raise InputError(
            f"`{role}_column` is {column!r}, but the endpoint is {options.endpoint}. "
            f"Set `endpoint: {stated[1].upper()}`, which picks the time and the status together."
        )
    return column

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
    """Several ``times`` or ``statuses`` must agree. Times come either from those, or from the other two lists."""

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


def outcome_columns(frame: pd.DataFrame, table: Table, options: Options) -> Columns:
    endpoint = _stem(options.endpoint)
    stems = {name: _stem(re.sub(r" \(\d\)$", "", name)) for name in frame if key(name) not in ("", "date")}
    noted = table.content.attrs.get("endpoint") if isinstance(table, FrameTable) else None
    if noted and _stem(noted) != endpoint:  # Its `time` and `event` are of another endpoint.
        stems = {name: stem for name, stem in stems.items() if name not in ("time", "event")}
    dates = [name for name in stems if is_date(frame[name])]
    with_unit = [name for name in stems if UNIT.search(key(name))]
    undated = [name for name in stems if name not in dates]
    plain = [name for name in undated if name not in with_unit]

    def named(pattern: str, among: list[str], overall_only: bool = True) -> list[str]:
        usable = endpoint == "os" or not overall_only
        return [name for name in among if usable and re.fullmatch(pattern, stems[name])]

    times = named(f"{endpoint}(time)?|time{endpoint}", undated, False) or named(
        f"{endpoint}status", with_unit, False
    )
    statuses = named(f"{endpoint}(status|event|ind|indicator)|(status|event){endpoint}", plain, False)
    # A column named just OS is the status in TCGA-CDR, and the time in Xena's older tables.
    for bare in named(endpoint, plain, False):
        cells = frame[bare].dropna()
        if not statuses and (
            len(times) > 1 or all(len(cell) == 1 or is_event(cell) is not None for cell in cells)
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
    times, statuses = times or named(_TIME, undated), statuses or named(_STATUS, plain)

    if options.status_column:
        statuses = [_given(frame, stems, "status", table, options)]
    timed = [name for name in undated if name not in statuses]
    seen, deaths = named(_LAST_SEEN, timed), named(_DEATH, timed)
    if options.start_column or not (times or seen or deaths) or options.time_column in dates:
        times, seen, deaths = named(_END, dates), named(_LAST_SEEN, dates), named(_DEATH, dates)
    if options.time_column:  # Naming the last visit, or the day of death, does not hide the other.
        given = _given(frame, stems, "time", table, options)
        times = [] if given in seen + deaths else [given]
        seen, deaths = ([given] if given in own else own for own in (seen, deaths))
    found = Columns(times, statuses, [], []) if times else Columns([], statuses, seen, deaths[:1])

    for role, present in {"time": times or seen or deaths, "status": statuses or found.deaths}.items():
        if not present:
            offered = [
                e.upper() for e in _ENDPOINTS if e != endpoint and named(f"{e}(time)?", undated, False)
            ]
            raise NoOutcomeError(
                f"{table.name} has no column known to hold the {options.endpoint} {role}. Name it with "
                f"`{role}_column`{f', or set `endpoint` to one of {few(sorted(offered))}' if offered else ''}. "
                f"The columns are {few(table.header, 40)}."
            )
    if options.start_column:
        found.start = column_named(list(frame), options.start_column, "start_column", table.name)
    elif set(found.used()) & set(dates):
        starts = named(_START, dates, False)
        if len(starts) != 1:
            raise NoOutcomeError(
                f"{table.name}: from which of {few(dates, 12)} does time run? Set `start_column`."
            )
        found.start = starts[0]
    return found


def _given(frame: pd.DataFrame, stems: dict[str, str], role: str, table: Table, options: Options) -> str:
    column = column_named(list(frame), getattr(options, f"{role}_column"), f"{role}_column", table.name)
    stated = re.fullmatch(f"({'|'.join(_ENDPOINTS)})(time|status|event|ind)?", stems.get(column, ""))
    if stated and stated[1] != _stem(options.endpoint):
        raise InputError(
            f"`{role}_column` is {column!r}, but the endpoint is {options.endpoint}. "
            f"Set `endpoint: {stated[1].upper()}`, which picks the time and the status together."
        )
    return column

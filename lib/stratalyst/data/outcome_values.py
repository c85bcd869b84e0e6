"""What the cells of a time, a date and a status mean. An unreadable cell is NaN, unless there are many."""

import re
from contextlib import suppress

import numpy as np
import pandas as pd

from stratalyst.data.cells import MONTH, TRUTH, decimal_mark, few, is_number, key, means, to_number, too_many
from stratalyst.data.spec import Options
from stratalyst.data.tables import Table
from stratalyst.errors import InputError

DAYS = {"days": 1.0, "weeks": 7.0, "months": 365.25 / 12, "years": 365.25}
UNIT = re.compile(r"(?:in)?(days|weeks|months|years|yrs)(?:of)?")
_LIFETIME = 100 * DAYS["years"]

_DATE = re.compile(rf"(\d{{1,4}}|{MONTH})[-/. ]+(\d\d?|{MONTH})[-/., ]+\d{{1,4}}([ t]\d.*)?", re.I)
_DAY_AND_MONTH = re.compile(r"^(\d\d?)[-/. ]+(\d\d?)[-/. ]+(?=\d\d)")

_EVENTS = {
    **TRUTH,
    **dict.fromkeys(["dead", "deceased", "died", "death", "expired", "event"], True),
    **dict.fromkeys(
        ["alive", "living", "censored", "diseasefree", "progressionfree", "losttofollowup"], False
    ),
}
_RELAPSED = re.compile(r"recurred|progressed|recurredprogressed|progression|relapsed?|recurrence")
_DEAD = re.compile(
    r"(dead|died|deceased|death)(of|from|with|without|due|tumou?rfree|other|unknown|ned).*|do[dc]|dwd"
)
_ALIVE = re.compile(
    r"(alive|living)(with|no|free|tumou?rfree|diseasefree|ned|and).*|noevidenceofdisease|ned|awd"
)


def is_date(column: pd.Series) -> bool:
    cells = column.dropna()[:20].astype(str)
    return bool(
        re.search("^date|date$", key(str(column.name))) or cells.str.fullmatch(_DATE).sum() > len(cells) / 2
    )


def _map_cells(
    column: pd.Series, meanings: dict[str, float], table: Table, complaint: str, remedy: str
) -> pd.Series:
    """Each cell's number from ``meanings``, or NaN. Stop if too many cells have none."""
    values = column.map(meanings).astype(float)
    unreadable = column[column.notna() & values.isna()]
    if too_many(len(unreadable), column.count()):
        raise InputError(
            f"{table.name}, column {column.name!r}: {few(unreadable.unique())} {complaint}. {remedy}"
        )
    return values


def days(column: pd.Series, table: Table, options: Options) -> tuple[pd.Series, str | None]:
    """The times in days, and their unit if the parameters or the column's name give one."""
    name, cells = str(column.name), column.dropna().unique()
    stated = UNIT.search(key(name)) or re.search(r"(?i)[ _.(](day|week|month|year|mo|yr)s?\)?$", name)
    by_initial = {unit[0]: unit for unit in DAYS}
    unit = options.time_unit or (by_initial[stated[1][0].lower()] if stated else None)
    mark = options.decimal or decimal_mark(cells, table.separator == ";", f"{table.name}, column {name!r}")
    meanings = {}
    for cell in cells:
        with suppress(ValueError):
            meanings[cell] = to_number(cell, mark) * DAYS[unit or "days"]
    meanings = {cell: time for cell, time in meanings.items() if time <= _LIFETIME}
    remedy = "Correct them, or set `time_unit`, `decimal` or another `time_column`."
    complaint = f"cannot be a patient's time in {unit or 'days'}"
    return _map_cells(column, meanings, table, complaint, remedy), unit


def check_plausible(times: pd.Series, is_stated: bool, where: str) -> None:
    """Stop if a study would have lasted under a year, or over forty. A handful of patients may span less."""
    shortest = 365 if times.count() >= 10 else 10 if is_stated else 250
    if times.count() > 2 and times.dropna().between(1950, 2050).all():
        raise InputError(
            f"{where}: these look like calendar years. Give whole dates, or times in days or months."
        )
    if times.max() < shortest or times.quantile(0.9) > 40 * DAYS["years"]:
        raise InputError(
            f"{where}: the longest time would be {times.max():,.1f} days, which is not plausible for a study of "
            f"survival. Set `time_unit` to the unit of these numbers, one of {', '.join(DAYS)}."
        )


def days_since(dates: pd.DataFrame, start: str, table: Table, options: Options) -> pd.DataFrame:
    """Each column of dates as the days since the column ``start``."""
    cells = pd.Series(dates.stack().unique(), dtype=object)
    parts = cells.str.extract(_DAY_AND_MONTH).dropna().astype(int)
    places = {"day_first": 0, "month_first": 1}
    shown = [order for order, day in places.items() if (parts[day] > 12).any()]
    order = options.date_order or (shown[0] if len(shown) == 1 else None)
    if order is None and len(doubtful := parts.index[parts[0] != parts[1]]):
        raise InputError(
            f"{table.name}: the dates do not show whether the day or the month comes first, as in "
            f"{cells[doubtful[0]]!r}. Set `date_order` to day_first or month_first."
        )
    could_start_with_year = cells.str.fullmatch(r"\d\d-[01]\d-[0-3]\d").all() and len(cells) > 0
    if could_start_with_year and not options.date_order:
        raise InputError(
            f"{table.name}: in {cells[0]!r} the year may come first or last. If it is last, set `date_order` to "
            "day_first or month_first. Otherwise write it in full."
        )
    month = parts[1 if order == "day_first" else 0]
    plain = cells.str.replace(_DAY_AND_MONTH, r"\2/\1/" if order == "day_first" else r"\1/\2/", regex=True)
    is_whole = plain.str.fullmatch(_DATE) | plain.str.fullmatch(r"\d{8}")
    is_whole[month.index[month > 12]] = False
    moments = pd.to_datetime(plain.where(is_whole), format="mixed", errors="coerce", utc=True)
    numbers = (moments.dt.normalize() - pd.Timestamp(0, tz="UTC")).dt.days
    meanings = dict(zip(cells, numbers, strict=True))
    remedy = "Write each as in 2021-12-31, or check `date_order`."
    read = dates.apply(lambda column: _map_cells(column, meanings, table, "cannot be a date", remedy))
    since = read.sub(read[start], axis=0)
    return since.mask(since > _LIFETIME)


def is_event(cell: str, is_overall: bool = True) -> bool | None:
    """None if the cell does not say. Whether a death of another cause is an event depends on the endpoint."""
    coded = re.fullmatch(r"([01])(?:[.,]0*|\s*:\s*(\D.*))?", cell)
    word = key(coded[2] or "") if coded else key(cell)
    if coded and not (is_overall and word in _EVENTS):
        return coded[1] == "1"
    if word in _EVENTS:
        return _EVENTS[word]
    if is_overall and (_DEAD.fullmatch(word) or _ALIVE.fullmatch(word)):
        return bool(_DEAD.fullmatch(word))
    return True if _RELAPSED.fullmatch(word) else None


def events(column: pd.Series, table: Table, options: Options) -> tuple[pd.Series, str]:
    """1 for an event and 0 if censored, and that reading in words."""
    where, cells = f"{table.name}, column {column.name!r}", sorted(column.dropna().unique())
    numbers = [cell for cell in cells if is_number(cell) and is_event(cell) is None]
    are_long = len(numbers) > 1 and any(len(cell) > 1 for cell in numbers) and not options.event_values
    if (len(numbers) > 4 or are_long) and too_many(column.isin(numbers).sum(), column.count()):
        raise InputError(
            f"{where} holds what look like times ({few(numbers)}), not a status. Check `status_column` and "
            "`time_column`."
        )
    if wanted := options.event_values:
        meaning: dict[str, bool | None] = {cell: any(means(cell, code) for code in wanted) for cell in cells}
        if absent := [code for code in wanted if not any(means(cell, code) for cell in cells)]:
            raise InputError(f"`event_values`: {where} has no {absent[0]!r}. It holds {few(cells, 10)}.")
    else:
        is_overall = key(options.endpoint) in ("os", "overallsurvival")
        meaning = _usual_meanings(cells, key(str(column.name)), is_overall)
        unclear = [cell for cell in cells if meaning[cell] is None]
        has_both = {True, False} <= set(meaning.values())
        if unclear and (not has_both or too_many(column.isin(unclear).sum(), column.count(), 0.05)):
            raise InputError(
                f"{where} holds {few(cells, 10)}, and it is not clear what {few(list(map(repr, unclear)))} means. "
                "List every code for an event under `event_values`, or name another `status_column`."
            )
    died, censored = (
        few([cell for cell in cells if meaning[cell] is side]) or "nothing" for side in (True, False)
    )
    values = column.map({cell: np.nan if event is None else float(event) for cell, event in meaning.items()})
    return values.astype(float), f"{column.name} is {died} for an event, {censored} if censored"


def _usual_meanings(cells: list[str], heading: str, is_overall: bool) -> dict[str, bool | None]:
    meaning = {cell: is_event(cell, is_overall) for cell in cells}
    # Under "censored", "alive" or "0 = dead", a 1 or a yes may mean either thing.
    is_usual = re.search("^[^0]*1(dead|death|died|event|yes)|0(alive|cens)", heading)
    if not is_usual and re.search("cens|alive|living|0(dead|death|died|event)", heading):
        meaning |= dict.fromkeys(cell for cell in cells if is_number(cell) or key(cell) in TRUTH)
    relapses = [cell for cell in cells if _RELAPSED.fullmatch(key(cell))]
    if is_overall and any(meaning[cell] for cell in cells if cell not in relapses):  # A relapse is no death.
        meaning |= dict.fromkeys(relapses)
    return meaning

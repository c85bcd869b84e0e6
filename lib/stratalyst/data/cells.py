"""What the text of a cell means: a name, a number, a missing value, or a value from the parameters."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable
from functools import lru_cache

from stratalyst.data.spec import Value
from stratalyst.errors import InputError

_MISSING = re.compile(
    r"|n/?a|n\.a\.|<na>|nan|null|'?[-–—]+|\.|\?|[-+]?inf(inity)?|unknown|missing|#n/a|#[a-z/0]+[!?]"
    r"|not[ _](available|reported|applicable)|\[[a-z ]+\]",
    re.I,
)
_NUMBER = {
    mark: re.compile(
        rf"[-+]?((\d+|[1-9]\d{{0,2}}([{group} ']\d{{3}})+)([{mark}]\d*)?|[{mark}]\d+)(e[-+]?\d+)?", re.I
    )
    for mark, group in (".,", ",.")
}
_GDC_TABLE = r"(demographic|diagnoses|follow_ups|samples)"
_DROPPED_FROM_KEY = re.compile(
    rf"^(cases\.|{_GDC_TABLE}\.(?!submitter_id))|(?<!submitter_id)\.{_GDC_TABLE}$|[\W_]"
)
"""Each of GDC's tables has a `submitter_id` of its own, and only that of `cases` is the patient."""
MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
TRUTH = dict.fromkeys(["yes", "y", "true", "on"], True) | dict.fromkeys(["no", "n", "false", "off"], False)


def clean(cell: str) -> str:
    """Without stray spaces, and with full-width and no-break characters made plain."""
    if not cell.isascii():
        cell = unicodedata.normalize("NFKC", cell).translate({0x200B: "", 0xFEFF: "", 0x2212: "-"})
    return cell.strip()


@lru_cache(maxsize=4096)
def key(name: str) -> str:
    """A column name without case, punctuation, or the table that GDC and Xena add to it."""
    return _DROPPED_FROM_KEY.sub("", name.casefold())


def is_missing(cell: str) -> bool:
    return _MISSING.fullmatch(cell) is not None


def is_number(cell: str) -> bool:
    return any(form.fullmatch(cell) for form in _NUMBER.values())


def decimal_mark(cells: Iterable[str], semicolons: bool, where: str) -> str | None:
    """The decimal mark that these numbers show, or None if they have none. 1,234 by itself shows neither."""
    numbers = [cell for cell in dict.fromkeys(cells) if is_number(cell)]
    marked = [cell for cell in numbers if "." in cell or "," in cell]
    for cell in marked:
        if len(fits := [mark for mark, form in _NUMBER.items() if form.fullmatch(cell)]) == 1:
            return fits[0]
    if not marked:
        return None
    mark = "," if "," in marked[0] else "."
    # Among whole numbers such as 810 and 381, "2.288" more likely means 2288.
    largest = max(abs(to_number(cell, mark)) for cell in marked)
    may_be_thousands = any(cell.isdecimal() and 10 * largest < int(cell) < 1000 for cell in numbers)
    is_clear = len(marked) == len(numbers) if semicolons else (mark == "." and not may_be_thousands)
    if is_clear:
        return mark
    raise InputError(
        f"{where}: the '{mark}' in {marked[0]!r} could mark decimals or thousands. "
        "Set `decimal` to the decimal mark, '.' or ','."
    )


def to_number(cell: str, mark: str | None) -> float:
    """The number in a cleaned cell, NaN if it is missing, and ValueError if it is anything else."""
    if _NUMBER[mark or "."].fullmatch(cell) and (mark or "," not in cell):
        return float(re.sub(r"[. ']" if mark == "," else r"[, ']", "", cell).replace(",", "."))
    if is_missing(cell):
        return math.nan
    hint = " Use one decimal mark throughout, and set `decimal` to it." if is_number(cell) else ""
    raise ValueError(f"{cell!r} is not a number.{hint}")


def too_many(n_bad: int, n_cells: int, share: float = 0.1) -> bool:
    """Whether so many cells are bad that the column was probably misread, and they are not just typing errors."""
    return n_bad > max(1, share * n_cells) or (n_bad > 0 and 2 * n_bad >= n_cells)


def means(cell: Value, wanted: Value) -> bool:
    """Whether a cell is the value in the parameters, where YAML has made `no` false and `1` a number.

    A number never matches a zero-padded code: YAML reads 010 as 8, so such codes have to be quoted.
    """
    text = str(cell).casefold()
    if isinstance(wanted, bool):
        return TRUTH.get(text) is wanted
    asked = clean(str(wanted)).casefold()
    if all(re.fullmatch(r"-?(0|[1-9]\d*)([.,]\d+)?", side) for side in (text, asked)):
        return float(text.replace(",", ".")) == float(asked.replace(",", "."))
    return text == asked


def spellings(names: Iterable[str]) -> dict[str, str]:
    """For names that differ only in case, one spelling: the commonest, and upper case on a tie."""
    counts = Counter(names)
    best: dict[str, str] = {}
    for name in sorted(counts, key=lambda name: (-counts[name], name)):
        best.setdefault(name.casefold(), name)
    return {name: best[name.casefold()] for name in counts}


def numbered(names: Iterable[str]) -> list[str]:
    """The names made unique: a second TP53 becomes ``TP53 (2)``."""
    seen: Counter[str] = Counter()
    unique = []
    for name in names:
        seen[name] += 1
        unique.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return unique


def few(names: Collection[object], most: int = 5) -> str:
    """The first few names, for a message."""
    shown = ", ".join(str(name)[:60] for name, _ in zip(names, range(most), strict=False))
    return shown + (f" and {len(names) - most:,} more" if len(names) > most else "")

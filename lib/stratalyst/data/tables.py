"""The one place where a file becomes a table of text, however it was saved."""

import csv
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, groupby, islice
from pathlib import Path
from statistics import median_high

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from python_calamine import CalamineError, CalamineWorkbook

from stratalyst.data.cells import clean, few, is_missing, is_number, key, numbered
from stratalyst.data.limits import LIMITS, check_limit
from stratalyst.data.text import most_lines, opened, read_lines
from stratalyst.errors import InputError

Row = list[str]

_COMMENT_MARKS = ("#", "!", "^")
_BLANK = ' \t\xa0"`'
_BLOCK = 300_000  # Cells that are split at once.
SUMMARY_ROW = re.compile(r"((grand )?totals?|sum|mean|average|median):?", re.I)


def _split(lines: Iterable[str], separator: str, strict: bool = False) -> Row:
    return next(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict))


def cell_text(cell: object) -> str:
    return str(int(cell)) if isinstance(cell, float) and cell.is_integer() else str(cell)


def as_line(cells: Iterable[object]) -> str:
    return "\t".join(cell_text(cell).replace("\t", " ") for cell in cells)


def _filled(row: Row) -> int:
    return len(row) - row.count("")


def _has_number(row: Row) -> bool:
    return any(map(is_number, row[1:]))


def _is_note(line: str) -> bool:
    """Whether a line below the header is a comment or footnote. A "#" alone is not enough: #12 may be a patient."""
    first, _, rest = line.partition("\t")
    if first.startswith(_COMMENT_MARKS):
        return first[1:2] in " #" or not rest.strip("\t")
    return first.strip().count(" ") > 1 and not rest.strip("\t")


def _has_row_names(header: Row, head: list[Row]) -> bool:
    """Whether each row has one cell more than the header because R wrote no heading over the row names.

    If every last cell is empty, the rows may just end in a separator. They do not if the numbers of a time or an
    age stand one column to the right of their heading.
    """
    if not head or any(len(row) != len(header) + 1 for row in head):
        return False
    times = [i for i, name in enumerate(header) if re.search(r"time|days|months|^age$", key(name))]
    shifted = (is_number(row[i + 1]) - is_number(row[i]) for row in head for i in times)
    return any(row[-1] for row in head) or sum(shifted) > 0


def _cells(every: pa.Array, starts: np.ndarray, widths: np.ndarray, columns: np.ndarray) -> pa.Array:
    """Some columns' cells, from all cells and each row's start and width. A short row ends in empty cells."""
    beyond = None if widths.min() > columns.max() else (columns >= widths).ravel()
    cells = every.take(pa.array((starts + columns).ravel(), mask=beyond))
    return cells.fill_null("") if cells.null_count else cells


class Table:
    """A delimited text file or a worksheet, with its separator and its header found.

    ``words`` is a pattern for the column names (as ``key`` gives them) that the caller knows. A row with two
    of them is the header, whatever stands above it; failing that, the first row about as full as the rest.
    """

    def __init__(self, path: Path, words: str = "(?!)", sheet: str | None = None) -> None:
        self.path, self.name, self.separator = path, path.name, "\t"
        self._words = re.compile(words)
        self._sheet: list[str] | None = None
        with opened(path) as file:
            is_workbook = file.read(4) in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
        if is_workbook:
            self._choose_sheet(sheet)
        else:
            self._choose_separator()
        top: list[Row] = []
        room = 100
        for line in self.all_lines():
            top.append([clean(cell) for cell in line.split("\t")])
            room -= 0 if line.startswith(_COMMENT_MARKS) else 1 + len(top[-1]) // 2000
            if room <= 0 or len(top) > 2000:
                break
        is_gct = len(top) > 2 and top[0][0] in ("#1.2", "#1.3")
        self.gct_sizes = [int(size) for size in re.findall(r"\d+", " ".join(top[1]))] if is_gct else []
        """What a GCT file states: genes, samples and, from version 1.3, columns and rows of annotation."""
        self._start = 2 if self.gct_sizes else self._find_header(top)
        self.preamble, header = top[: self._start], top[self._start]
        head = [row for row in top[self._start + 1 :] if not _is_note("\t".join(row))]
        header = ["", *header] if _has_row_names(header, head) else header
        self._width = len(header)
        self._used = [i for i, name in enumerate(header) if name or any(any(row[i : i + 1]) for row in head)]
        self.header = [header[i] for i in self._used]
        self.head = [[row[i] if i < len(row) else "" for i in self._used] for row in head]
        """The first rows below the header, cleaned."""

    def _known_words(self, row: Row) -> int:
        return len({name for name in map(key, row[:500]) if self._words.fullmatch(name)})

    def _choose_sheet(self, wanted: str | None) -> None:
        """The sheet that was named; else the first with a known header; else the one with the most cells."""
        check_limit("bytes in a workbook", self.path.stat().st_size, self.path, "Save it as CSV.")
        sheets = {}
        try:
            with opened(self.path) as file:
                book = CalamineWorkbook.from_filelike(file)
            for name in [name for name in book.sheet_names if wanted is None or key(name) == key(wanted)]:
                cells = book.get_sheet_by_name(name, load_merged_cells=False).to_python()
                sheets[name] = [list(map(cell_text, row)) for row in cells]
                if any(self._known_words(row) >= 2 for row in sheets[name][:30]):
                    sheets = {name: sheets[name]}
                    break
        except CalamineError as error:
            raise InputError(f"{self.path} cannot be read as a workbook: {error}.") from error
        if not sheets:
            raise InputError(f"{self.name} has no sheet {wanted!r} (`sheets`), only {few(book.sheet_names)}.")
        name = max(sheets, key=lambda name: sum(map(_filled, sheets[name])))
        self._sheet = [as_line(row) for row in sheets[name] if any(row)]
        if len(book.sheet_names) > 1:
            self.name += f" (sheet {name})"

    def _choose_separator(self) -> None:
        content = (line for line in read_lines(self.path) if line.strip() and line[0] not in _COMMENT_MARKS)
        lines = [line[:20_000] for line in islice(content, 50)]

        def agreement(separator: str) -> int:
            widths = [len(_split([line], separator)) for line in lines]
            if 2 * widths.count(1) > len(lines):
                return 0
            if separator == "\t":
                return len(lines)
            # Titles and decimal commas put commas in many lines, but only the separator runs on unbroken.
            shapes = [
                width if len(line) < 20_000 else min(width, 2)
                for line, width in zip(lines, widths, strict=True)
            ]
            return max((len(list(run)) for width, run in groupby(shapes) if width > 1), default=0)

        best = max("\t;,|", key=agreement)
        self.separator = best if agreement(best) else " "

    def _find_header(self, top: list[Row]) -> int:
        content = [i for i, row in enumerate(top) if not row[0].startswith(_COMMENT_MARKS)]
        if not content:
            raise InputError(f"{self.name} holds no table.")
        rows = [top[i] for i in content]
        for n in range(min(len(rows), 30)):
            if self._known_words(rows[n]) >= 2:  # A title may use such words too, but fewer of them.
                return max(content[n : n + 3], key=lambda i: self._known_words(top[i]))
        for place in (i - 1 for i in content if i and top[i - 1][0].startswith(_COMMENT_MARKS)):
            comment, first = top[place], top[place + 1]  # STRING and BioGRID write their header as a comment.
            over_numbers = place + 1 == content[0] and _has_number(first) and not _has_number(comment)
            if len(comment) == len(first) and (over_numbers or self._known_words(comment) >= 2):
                return place
        usual = median_high(map(_filled, rows))
        enough = min(usual, 2) if usual <= 3 else usual * 0.6
        for place, row, below in zip(content, rows, [*rows[1:], []], strict=True):
            corner = 0 if row[0] else 1  # A header may leave the cell above the rows' names empty.
            is_sentence = self.separator == " " and len(row) > usual
            is_above_header = _filled(row) + corner < _filled(below) and not _has_number(below)
            may_be_title = is_sentence or (is_above_header and any(map(_has_number, rows)))
            is_title = may_be_title and not _has_number(row)
            if _filled(row) + corner >= enough and not is_title and not row[0].endswith(":"):
                return place
        return content[0]

    def all_lines(self) -> Iterator[str]:
        """Every row with anything in it, with tabs between its cells and no quotation marks around them."""
        if self._sheet is not None:
            yield from self._sheet
            return
        separator, lines = self.separator, read_lines(self.path)
        blank, quoted_name = separator + _BLANK, re.compile(rf'"([^"\t]*)"[{separator}]')
        for line in lines:
            if not line.strip(blank):
                continue
            if '"' not in line:
                yield self._tabbed(line)
            elif (name := quoted_name.match(line)) and line.find('"', name.end()) < 0:  # As R and GEO write.
                yield f"{name[1]}\t{self._tabbed(line[name.end() :])}"
            else:
                try:  # A quoted cell may run on over further lines, except in a comment.
                    whole = chain([line.rstrip(" ")], (f" {more}" for more in lines))
                    cells = _split(whole, separator, strict=not line.startswith(_COMMENT_MARKS))
                    if separator == "\t" and any(cell.count("\t") > 2 for cell in cells):
                        raise csv.Error("The cell has swallowed other rows.")
                    yield as_line(cells)
                except csv.Error as error:
                    raise InputError(
                        f"{self.name}: a quotation mark is out of place in {line[:80]!r}."
                    ) from error

    def _tabbed(self, text: str) -> str:
        if self.separator == " ":
            return "\t".join(text.split())
        return text if self.separator == "\t" else text.replace("\t", " ").replace(self.separator, "\t")

    def lines(self, with_header: bool = False) -> Iterator[str]:
        """The rows below the header, as `all_lines` gives them."""
        first = self._start if with_header else self._start + 1
        for line in islice(self.all_lines(), first, None):
            if not ((line[0] in _COMMENT_MARKS or " " in line) and _is_note(line)):
                yield line

    def count_rows(self) -> int:
        """An upper bound on the number of rows. Near a matrix's limits they are counted, up to the limit."""
        most = min(LIMITS["features"], LIMITS["matrix cells"] // self._width)
        if self._sheet is None and (bound := most_lines(self.path, most)):
            return bound
        lines = read_lines(self.path) if self._sheet is None else self._sheet
        filled = (1 for line in lines if line.strip(self.separator + _BLANK))
        return sum(islice(filled, self._start + 1, self._start + 2 + LIMITS["features"]))

    def blocks[Part](
        self, convert: Callable[..., Part], *groups: Sequence[int], with_header: bool = False
    ) -> Iterator[Part]:
        """What ``convert`` makes of each block of rows, in order.

        It gets the number of the block's first row and, for each group of columns, their cells row by row.
        """
        lines, places = self.lines(with_header), [np.array(self._used)[list(group)] for group in groups]
        # Between tabs, further cells (as ANNOVAR adds) shift nothing. They matter only if the last column is read.
        may_run_on = self.separator == "\t" and max(map(max, places)) < self._width - 1

        def converted(first: int, block: list[str]) -> Part:
            rows = pc.split_pattern(pa.array(block, pa.large_string()), "\t")
            starts = rows.offsets.to_numpy()[:, None]
            widths = np.diff(starts, axis=0)
            for long in () if may_run_on else np.flatnonzero(widths > self._width):
                self._check_width(block[long].split("\t"))
            return convert(first, *(_cells(rows.values, starts[:-1], widths, own) for own in places))

        size = 1 + _BLOCK // self._width
        waiting: deque[Future[Part]] = deque()
        with ThreadPoolExecutor(pa.cpu_count()) as threads:  # Arrow works while Python reads on.
            for number, block in enumerate(iter(lambda: list(islice(lines, size)), [])):
                waiting.append(threads.submit(converted, number * size, block))
                if len(waiting) > 8:
                    yield waiting.popleft().result()
            yield from (part.result() for part in waiting)

    def _check_width(self, row: Row) -> None:
        if "".join(row[self._width :]).strip():
            raise InputError(
                f"{self.name}: the row that starts {few(row, 3)} has {len(row)} cells and the header "
                f"has {self._width}. Quote any value that contains the separator."
            )

    def coded(
        self, places: Sequence[int], *, with_header: bool = False, limit: str = "rows of calls or edges"
    ) -> list[pd.Categorical]:
        """These columns, cleaned, at four bytes a cell."""
        blocks, n_rows = [pa.array([], pa.large_string()).dictionary_encode()], 0
        for block in self.blocks(lambda _, cells: cells.dictionary_encode(), places, with_header=with_header):
            blocks.append(block)
            n_rows += len(block) // len(places)
            check_limit(limit, n_rows, self.name)
        every = pa.chunked_array(blocks).combine_chunks()
        if limit != "rows":
            check_limit("distinct names", len(every.dictionary), self.name)
        merged, names = pd.factorize(np.array([clean(cell) for cell in every.dictionary.to_pylist()], object))
        columns = []
        for column in every.indices.to_numpy().reshape(-1, len(places)).T:
            own, present = pd.factorize(merged[column])
            columns.append(pd.Categorical.from_codes(own, pd.Index(names[present], dtype=object)))
        return columns

    def frame(self, *, with_header: bool = False) -> pd.DataFrame:
        """Every cell, cleaned, or None where it is missing. A closing row of totals is left off."""
        names = [f"column {i + 1}" if with_header or not name else name for i, name in enumerate(self.header)]
        columns = {}
        coded = self.coded(range(len(names)), with_header=with_header, limit="rows")
        for name, column in zip(numbered(names), coded, strict=True):
            meanings = [None if is_missing(cell) else cell for cell in column.categories]
            columns[name] = np.array(meanings, object)[column.codes]
        frame = pd.DataFrame(columns, dtype=object)
        return frame[:-1] if len(frame) and SUMMARY_ROW.fullmatch(coded[0][-1]) else frame

    def find(self, names: str, given: str | None = None, parameter: str = "") -> str | None:
        """The column that a parameter gives, else the one with the earliest of these space-separated keys."""
        if given is not None:
            return column_named(self.header, given, parameter, self.name)
        keys = [key(name) for name in self.header]
        return next((self.header[keys.index(name)] for name in names.split() if name in keys), None)

    def top_of(self, column: str) -> Row:
        """A column's cells in the ``head``."""
        return [row[self.header.index(column)] for row in self.head]

    def may_number_rows(self) -> bool:
        """Whether the first column is what R and pandas write for a table's row numbers, sorted or filtered."""
        cells = [row[0] for row in self.head]
        has_no_name = key(self.header[0]) in ("", "x", "1", "unnamed0", "index")
        are_whole = all(re.fullmatch(r"0|[1-9]\d*", cell) for cell in cells)
        return has_no_name and are_whole and len(set(cells)) == len(cells)

    def numbers_rows(self) -> bool:
        """Whether that column also counts up from 0 or 1, so that it can be nobody's ids."""
        numbers = [int(row[0]) for row in self.head] if self.may_number_rows() else []
        return len(numbers) > 1 and numbers[0] < 2 and bool(np.all(np.diff(numbers) == 1))


def column_named(columns: Sequence[str], given: str, parameter: str, source: str) -> str:
    """The column that a parameter names, as written or but for case and punctuation."""
    exact = [name for name in columns if name == given]
    found = exact or [name for name in columns if key(name) == key(given)]
    if not found:
        raise InputError(f"`{parameter}`: {source} has no column {given!r}. It has {few(columns, 40)}.")
    return found[0]

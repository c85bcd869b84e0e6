"""The one place where a file becomes rows of text, however it was saved."""

import csv
import gzip
import io
import re
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, count, groupby, islice
from operator import itemgetter
from pathlib import Path
from statistics import median_high
from typing import Any

import charset_normalizer
import numpy as np
import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook

from stratalyst.data.cells import clean, few, is_missing, is_number, key, numbered
from stratalyst.data.limits import LIMITS, check_limit
from stratalyst.errors import InputError

Row = list[str]

# Tables look like noise to charset-normalizer's test for prose, so that test is given little to judge.
_DECODING: dict[str, Any] = {
    "cp_isolation": ["utf_8", "utf_16", "cp1252"],
    "threshold": 1,
    "steps": 1,
    "chunk_size": 16,
}
_NOTE = ("#", "!", "^")
SUMMARY_ROW = re.compile(r"((grand )?totals?|sum|mean|average|median):?", re.I)


@contextmanager
def _opened(path: Path) -> Iterator[io.BufferedIOBase]:
    try:
        with path.open("rb") as file:
            yield gzip.GzipFile(fileobj=file) if file.peek(2).startswith(b"\x1f\x8b") else file
    except (OSError, EOFError, zlib.error, CalamineError) as error:
        raise InputError(f"{path} cannot be read: {getattr(error, 'strerror', None) or error}.") from error


def read_lines(path: Path) -> Iterator[str]:
    """The lines of a text file, gzipped or not, with any line ending."""
    with _opened(path) as file:
        # The sample ends on a whole character: at a line's end, and at an even byte for UTF-16.
        sample = file.read(1 << 21) + file.readline(1 << 21)
        sample += file.read(len(sample) % 2)
        match = charset_normalizer.from_bytes(sample, **_DECODING).best()
        if match is None:
            raise InputError(f"{path} is not a text file. Save it as CSV, TSV or xlsx.")
        file.seek(0)
        longest = LIMITS["characters in a line"]
        with io.TextIOWrapper(file, match.encoding, errors="replace") as text:  # type: ignore[type-var]
            while line := text.readline(longest + 1):
                if len(line) > longest:
                    check_limit("characters in a line", len(line), path)
                yield line.lstrip("\ufeff").rstrip("\n").replace("\0", "")


def _split(lines: Iterable[str], separator: str, strict: bool = False) -> Row:
    return next(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict))


def cell_text(cell: object) -> str:
    return str(int(cell)) if isinstance(cell, float) and cell.is_integer() else str(cell)


def _filled(row: Row) -> int:
    return len(row) - row.count("")


def _has_number(row: Row) -> bool:
    return any(map(is_number, row[1:]))


class Table:
    """A delimited text file or a worksheet, with its separator and its header found.

    ``words`` is a pattern for the column names (as ``key`` gives them) that the caller knows. A row with two
    of them is the header, whatever stands above it; failing that, the first row about as full as the rest.
    """

    def __init__(self, path: Path, words: str = "(?!)", sheet: str | None = None) -> None:
        self.path, self.separator = path, ""
        self._words = re.compile(words)
        self._sheet: list[Row] | None = None
        self.name = path.name
        with _opened(path) as file:
            if file.read(4) in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"):
                check_limit("bytes in a workbook", path.stat().st_size, path, "Save it as CSV.")
                file.seek(0)
                self._choose_sheet(CalamineWorkbook.from_filelike(file), sheet)
        if self._sheet is None:
            self._choose_separator()
        top: list[Row] = []
        room = 100
        for row in self.all_rows():
            top.append([clean(cell) for cell in row])
            room -= 0 if row[0].startswith(_NOTE) else 1 + len(row) // 2000
            if room <= 0 or len(top) > 2000:
                break
        is_gct = len(top) > 2 and top[0][0] in ("#1.2", "#1.3")
        self.gct_sizes = (
            [int(cell) for cell in " ".join(top[1]).split() if cell.isdecimal()] if is_gct else []
        )
        """What a GCT file states: genes, samples and, from version 1.3, columns and rows of annotation."""
        self._start = 2 if self.gct_sizes else self._find_header(top)
        self.preamble, header = top[: self._start], top[self._start]
        head = [row for row in top[self._start + 1 :] if not self._is_note(row)]
        if head and all(len(row) == len(header) + 1 for row in head) and any(row[-1] for row in head):
            header = ["", *header]  # R writes no heading over its row names.
        self._width = len(header)
        self._used = [i for i, name in enumerate(header) if name or any(any(row[i : i + 1]) for row in head)]
        self.header = [header[i] for i in self._used]
        self.head = [[row[i] if i < len(row) else "" for i in self._used] for row in head]
        """The first rows below the header, cleaned."""

    def _known_words(self, row: Row) -> int:
        return len({name for name in map(key, row[:500]) if self._words.fullmatch(name)})

    def _choose_sheet(self, book: CalamineWorkbook, wanted: str | None) -> None:
        """The sheet that was named; else the first with a known header; else the one with the most cells."""
        names = [name for name in book.sheet_names if wanted is None or key(name) == key(wanted)]
        if not names:
            raise InputError(f"{self.name} has no sheet {wanted!r} (`sheets`), only {few(book.sheet_names)}.")
        sheets = {}
        for name in names:
            cells = book.get_sheet_by_name(name, load_merged_cells=False).to_python()
            sheets[name] = [list(map(cell_text, row)) for row in cells]
            if any(self._known_words(row) >= 2 for row in sheets[name][:30]):
                break
        else:
            name = max(sheets, key=lambda name: sum(map(_filled, sheets[name])))
        self._sheet = sheets[name]
        self.name += f" (sheet {name})" * (len(book.sheet_names) > 1)

    def _choose_separator(self) -> None:
        content = (line for line in read_lines(self.path) if line.strip() and not line.startswith(_NOTE))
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
        content = [i for i, row in enumerate(top) if not row[0].startswith(_NOTE)]
        if not content:
            raise InputError(f"{self.name} holds no table.")
        rows = [top[i] for i in content]
        for n in range(min(len(rows), 30)):
            if self._known_words(rows[n]) >= 2:  # A title may use such words too, but fewer of them.
                return max(content[n : n + 3], key=lambda i: self._known_words(top[i]))
        if content[0]:  # STRING and others write their header as the last comment.
            comment, first = top[content[0] - 1], rows[0]
            over_numbers = _has_number(first) and not _has_number(comment)
            if len(comment) == len(first) and (over_numbers or self._known_words(comment) >= 2):
                return content[0] - 1
        usual = median_high(map(_filled, rows))
        enough = min(usual, 2) if usual <= 3 else usual * 0.6
        for place, row, below in zip(content, rows, [*rows[1:], []], strict=True):
            is_title = not _has_number(row) and (
                (self.separator == " " and len(row) > usual)
                or (
                    _filled(row) < _filled(below) - (not row[0])
                    and not _has_number(below)
                    and any(map(_has_number, rows))
                )
            )
            if _filled(row) + (not row[0]) >= enough and not is_title and not row[0].endswith(":"):
                return place
        return content[0]

    @staticmethod
    def _is_note(row: Row) -> bool:
        """A comment or footnote below the header. It needs more than its mark, since #12 may be a patient."""
        if row[0].startswith(_NOTE):
            return row[0][1:2] in " #" or not any(row[1:])
        return row[0].strip().count(" ") > 1 and not any(row[1:])

    def all_rows(self, splits: int = -1) -> Iterator[Row]:
        """Every row with anything in it, as written. Cells after the first ``splits`` may stay joined."""
        if self._sheet is not None:
            yield from filter(any, self._sheet)
            return
        separator, lines = self.separator, read_lines(self.path)
        blank = separator + ' \t\xa0"`'
        for line in lines:
            if not line.strip(blank):
                continue
            if '"' not in line:
                yield line.split() if separator == " " else line.split(separator, splits)
                continue
            try:
                # A quoted cell may run on over further lines, except in a comment.
                note = line.startswith(_NOTE)
                yield _split(chain([line.rstrip(" ")], (f" {more}" for more in lines)), separator, not note)
            except csv.Error as error:
                raise InputError(
                    f"{self.name}: a quotation mark is out of place in {line[:80]!r}."
                ) from error

    def rows(
        self, *, with_header: bool = False, last: int | None = None, check_width: bool = True
    ) -> Iterator[Row]:
        """The rows below the header, as wide as it is. Only the cells up to ``last`` need be split.

        Unless tabs part them, the others are split too for ``check_width``: a stray comma shifts every cell.
        """
        width, used = self._width, self._used
        partial = last is not None and (self.separator == "\t" or not check_width)
        if partial:
            used = used[: (last or 0) + 1]
            width = used[-1] + 1
        gaps = len(used) < width
        for row in islice(self.all_rows(width if partial else -1), self._start + (not with_header), None):
            if (row[0].startswith(_NOTE) or " " in row[0]) and self._is_note(row):
                continue
            if len(row) < width:
                row = row + [""] * (width - len(row))
            elif len(row) > width and not partial:
                if "".join(row[width:]).strip():
                    raise InputError(
                        f"{self.name}: the row that starts {few(row, 3)} has {len(row)} cells and the header "
                        f"has {width}. Quote any value that contains the separator."
                    )
                row = row[:width]
            yield [row[i] for i in used] if gaps else row

    def find(self, names: str, given: str | None = None, parameter: str = "") -> str | None:
        """The column that a parameter gives, else the one with the earliest of these space-separated keys."""
        if given is not None:
            return column_named(self.header, given, parameter, self.name)
        keys = [key(name) for name in self.header]
        return next((self.header[keys.index(name)] for name in names.split() if name in keys), None)

    def frame(self, *, with_header: bool = False) -> pd.DataFrame:
        """Every cell, cleaned, or None where it is missing. A closing row of totals is left off."""
        rows = list(islice(self.rows(with_header=with_header), LIMITS["rows"] + 1))
        check_limit("rows", len(rows), self.name)
        if rows and SUMMARY_ROW.fullmatch(clean(rows[-1][0])):
            rows.pop()
        cells = {raw: clean(raw) for raw in set(chain.from_iterable(rows))}
        meaning = {raw: None if is_missing(cell) else cell for raw, cell in cells.items()}
        names = [f"column {i + 1}" if with_header or not name else name for i, name in enumerate(self.header)]
        return pd.DataFrame([[meaning[raw] for raw in row] for row in rows], None, numbered(names), object)

    def coded(self, places: Sequence[int], *, with_header: bool = False) -> list[pd.Categorical]:
        """Two or more columns of a long table, cleaned, at four bytes a cell."""
        codes: defaultdict[str, int] = defaultdict(count().__next__)
        cells = chain.from_iterable(
            map(itemgetter(*places), self.rows(with_header=with_header, last=max(places)))
        )
        blocks, size = [np.empty((0, len(places)), np.int32)], 100_000 * len(places)
        while len(block := np.fromiter(map(codes.__getitem__, islice(cells, size)), np.int32)):
            blocks.append(block.reshape(-1, len(places)))
            check_limit("rows of calls or edges", sum(map(len, blocks)), self.name)
            check_limit("distinct names", len(codes), self.name)
        merged, names = pd.factorize(np.array([clean(cell) for cell in codes], object))
        columns = []
        for column in np.concatenate(blocks).T:
            own, present = pd.factorize(merged[column])
            columns.append(pd.Categorical.from_codes(own, pd.Index(names[present], dtype=object)))
        return columns


def column_named(columns: Sequence[str], given: str, parameter: str, source: str) -> str:
    """The column that a parameter names, as written or but for case and punctuation."""
    found = [name for name in columns if name == given] or [
        name for name in columns if key(name) == key(given)
    ]
    if not found:
        raise InputError(f"`{parameter}`: {source} has no column {given!r}. It has {few(columns, 40)}.")
    return found[0]

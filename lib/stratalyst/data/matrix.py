"""A table of numbers with names on both sides, turned so that samples are rows."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from stratalyst.data.cells import clean, decimal_mark, few, is_missing, is_number, key, to_number, too_many
from stratalyst.data.cohort import Account
from stratalyst.data.ids import ID_COLUMNS, folded, loose, patient_of, standard
from stratalyst.data.in_memory import FrameTable
from stratalyst.data.limits import LIMITS, check_shape
from stratalyst.data.spec import Options
from stratalyst.data.tables import SUMMARY_ROW, Row, Table, cell_text
from stratalyst.errors import InputError

_SAMPLE_LIKE = re.compile(r"(TCGA|GSM|SRR|GTEX)[-._\d].*|(p|pt|s|pat|sample|patient|case)[-._ ]?\d+", re.I)
_GENE_LIKE = re.compile(r"(ENS[A-Z]*G|ILMN|g|gene|probe)[-._ ]?\d[.\d]*|.*_at|(ZNF|SLC|C\d+orf)\d.*", re.I)
_WELL_KNOWN = frozenset(
    "TP53 KRAS EGFR PIK3CA PTEN BRAF APC NF1 RB1 BRCA1 BRCA2 IDH1 FLT3 MYC TTN ACTB GAPDH".split()  # noqa: SIM905
)
_GENE_CORNER = re.compile(r"(hugo|entrez|ensembl|gene|probe|feature|symbol|idref|transcript).*")
# Lines that hold numbers and yet describe the genes or samples: ids, classes, a read counter's tallies.
_DESCRIPTIVE = re.compile(
    r"entrez(gene)?(id)?|geneid|(gene)?length|start|end|chr|chromosome|description|label|class|group|target"
    r"|batch|age|sex|patient(id)?|totals?|n?(nofeature|ambiguous|unmapped|multimapping)|toolowaqual"
    r"|notaligned|alignmentnotunique|altered"
)

Meaning = Callable[[str, str | None], float]
"""The value of a cleaned cell, given the decimal mark: NaN if it is missing, and ValueError if it is unreadable."""


@dataclass
class Matrix:
    values: pd.DataFrame
    """Samples by genes. Sample names are unique; gene names may repeat."""
    sample_info: pd.DataFrame
    """The file's descriptive lines, as text, in the order of the samples."""
    gene_info: pd.DataFrame
    holds: str = ""
    """What the file's format says that the values are: "counts", "intensities", or nothing."""


def are_genes(first: Collection[str], second: Collection[str], known: Collection[str]) -> bool | None:
    """Whether ``first`` names the genes and ``second`` the samples, the reverse, or None if they don't show.

    ``known`` holds the `loose` ids of samples or patients from another file.
    """

    def matched(names: Collection[str]) -> float:
        names = list(names)[:: 1 + len(names) // 1000] if known else []
        hits = sum(loose(name) in known or loose(patient_of(name)) in known for name in names)
        return hits / max(len(names), 1)

    def gene_like(names: Collection[str]) -> float:
        signs = sum(bool(_GENE_LIKE.fullmatch(n)) - bool(_SAMPLE_LIKE.fullmatch(n)) for n in names)
        return signs / max(len(names), 1) + 2 * any(name.upper() in _WELL_KNOWN for name in names)

    for lead in (matched(second) - matched(first), gene_like(first) - gene_like(second)):
        if abs(lead) > 0.3:
            return lead > 0
    return None


def _genes_in_rows(table: Table, rows: list[str], columns: list[str], known: Collection[str]) -> bool:
    if (shown := are_genes(rows, columns, known)) is not None:
        return shown
    corner = key(table.header[0])
    if _GENE_CORNER.fullmatch(corner) or table.gct_sizes:
        return True
    if isinstance(table, FrameTable):  # As everywhere in this library, a frame's rows are its samples.
        return False
    shorter, longer = sorted((len(rows), len(columns)))
    if longer >= max(1000, 5 * shorter) and table.head and not set(table.head[0][1:]) <= {"0", "1"}:
        return len(rows) == longer  # Expression has many genes. Mutations may be a small panel.
    if corner in ID_COLUMNS.split()[:-1]:
        return False
    raise InputError(
        f"{table.name}: the names do not show whether the genes are the rows ({few(rows, 3)}) or the columns "
        f"({few(columns, 3)}). Set `orientation` to genes_in_rows or genes_in_columns."
    )


def _holds_values(cells: Sequence[str]) -> bool:
    """Whether these are measurements. Whole numbers are ids, unless they repeat."""
    if not all(is_number(cell) or is_missing(cell) for cell in cells):
        return False
    return len(set(cells)) < 0.8 * len(cells) or any(is_number(c) and not c.isdigit() for c in cells)


def _is_text(cells: Sequence[str], meaning: Meaning) -> bool:
    """Whether these describe. A symbol among them may pass for a value, and a slip among values for text."""
    present = [cell for cell in cells if not is_missing(cell)]
    n_values = 0
    for cell in present:
        with suppress(ValueError):
            n_values += is_number(cell) or meaning(cell, None) is not None
        if 3 * n_values >= len(present):
            return False
    return bool(present)


def _names_column(table: Table, lines: Sequence[Sequence[str]], texts: list[int]) -> int:
    """The first column, unless it holds values or row numbers. Then the first of distinct text."""
    names = next((i for i in texts if len(set(lines[i])) > len(lines[i]) / 2), None)
    if names is None and _holds_values(lines[0]):
        hint = " If the index holds them, give it a name." if isinstance(table, FrameTable) else ""
        raise InputError(
            f"{table.name} has no column of names: the first one holds {few(lines[0], 3)}.{hint}"
        )
    is_study = key(table.header[0]) == "studyid"  # As in cBioPortal's downloads.
    return names if names and (table.may_number_rows() or is_study or _holds_values(lines[0])) else 0


def _numbers(cells: pa.Array, mark: str | None, meaning: Meaning) -> tuple[np.ndarray, np.ndarray]:
    """The cells' values, and the places of the unreadable ones, which are NaN."""
    if mark != ",":
        blanks = pa.array([cell for cell in ("", "NA", "null") if np.isnan(meaning(cell, mark))], cells.type)
        is_blank = pc.is_in(cells, blanks)
        with suppress(pa.ArrowInvalid):
            plain = pc.if_else(is_blank, None, cells) if is_blank.true_count else cells
            return plain.cast(pa.float64()).to_numpy(zero_copy_only=False), np.arange(0)
    distinct = cells.dictionary_encode()
    values, unreadable = np.full(len(distinct.dictionary), np.nan), np.zeros(len(distinct.dictionary), bool)
    for place, cell in enumerate(distinct.dictionary.to_pylist()):
        try:
            values[place] = meaning(clean(cell), mark)
        except ValueError:
            unreadable[place] = True
    codes = distinct.indices.to_numpy()
    return values[codes], np.flatnonzero(unreadable[codes])


def _row_blocks(
    table: Table, texts: list[int], numeric: list[int], mark: str | None, meaning: Meaning, dtype: type
) -> Iterator[tuple[list[Row], np.ndarray, np.ndarray, Any]]:
    """Some rows at a time: their texts, their values, the places of unreadable cells, and the cells as written."""
    if isinstance(table, FrameTable) and (typed := table.numbers_and_texts(numeric, texts)):
        yield typed[1], typed[0].to_numpy(dtype, na_value=np.nan), np.arange(0), None
        return
    for words, cells in table.blocks(texts, numeric):
        values, unreadable = _numbers(cells, mark, meaning)
        rows = np.array(words.to_pylist(), object).reshape(-1, len(texts)).tolist()
        yield rows, values.reshape(-1, len(numeric)), unreadable, cells


def read_matrix(
    table: Table,
    options: Options,
    known: Collection[str],
    account: Account,
    meaning: Meaning = to_number,
    dtype: type = np.float64,
) -> Matrix:
    """Read a matrix either way round. An unreadable cell is missing, and counted, unless there are many."""
    asked, header = {options.label_column, options.groups, *options.keep}, table.header

    def is_named_as_description(name: str) -> bool:
        is_tally = name.startswith("__")  # HTSeq's counters all start so.
        return bool(
            is_tally or name in asked or _DESCRIPTIVE.fullmatch(key(name)) or SUMMARY_ROW.fullmatch(name)
        )

    n_side, n_top = [*table.gct_sizes, 0, 0, 0, 0][2:4]
    if len(header) < 2 or not table.head:
        raise InputError(f"{table.name} holds no matrix: it needs a header, and rows of a name and numbers.")
    body = [row for row in table.head[n_top:] if any(map(is_number, row[1:]))] or table.head
    lines = list(zip(*body, strict=True))
    texts = [i for i, cells in enumerate(lines) if _is_text(cells, meaning if i else to_number)]
    named_by = _names_column(table, lines, texts)
    others = [i for i in range(0 if _holds_values(lines[0]) else 1, len(header)) if i != named_by]
    side = sorted(
        {i for i in others if 0 < i <= n_side or is_named_as_description(header[i])}
        | (set(others) & set(texts))
    )
    numeric = sorted(set(others) - set(side))
    columns = [header[i] for i in numeric]
    if not numeric:
        raise InputError(f"{table.name} holds no matrix of numbers. Its columns are {few(header, 12)}.")
    if _holds_values(columns) and not isinstance(table, FrameTable):
        raise InputError(
            f"{table.name} starts with values ({few(header, 3)}). Add a row of names above them."
        )
    n_rows = table.count_rows(LIMITS["features"] + 100)  # So that no memory is asked for in vain.
    check_shape(min(n_rows, len(columns)), max(n_rows, len(columns)), table.name)

    top = [[row[i] for i in numeric] for row in table.head[:20]]
    text_rows = {*range(n_top), *(place for place, cells in enumerate(top) if _is_text(cells, meaning))}
    sample = (row[i] for row in body for i in numeric[:199])
    mark = options.decimal or decimal_mark(sample, table.separator == ";", table.name)
    values: np.ndarray = np.empty((n_rows, len(columns)), dtype)
    beside: list[Row] = []
    above: dict[str, Row] = {}
    faults: list[str] = []
    n_read = 0
    for rows, numbers, unreadable, cells in _row_blocks(
        table, [named_by, *side], numeric, mark, meaning, dtype
    ):
        rows = [[clean(cell) for cell in row] for row in rows]
        described = np.zeros(len(rows), bool)
        for place, (name, *_) in enumerate(rows):
            is_empty = not name and np.isnan(numbers[place]).all()
            if is_empty or n_read + place in text_rows or is_named_as_description(name):
                own = (
                    numbers[place].tolist()
                    if cells is None
                    else cells[place * len(columns) :][: len(columns)].to_pylist()
                )
                described[place], above[name] = True, [clean(cell_text(cell)) for cell in own]
        for cell in unreadable[~described[unreadable // len(columns)]]:
            row, column = divmod(cell, len(columns))
            faults.append(f"{cells[cell].as_py()!r} in row {rows[row][0]!r}, column {columns[column]!r}")
        if too_many(len(faults), values.size, share=0.001):
            raise InputError(
                f"{table.name} has cells that cannot be read: {few(faults, 3)}. Correct them, or write NA. If they "
                "are numbers, use one decimal mark throughout, and set `decimal` to it."
            )
        values[len(beside) : len(beside) + np.sum(~described)] = numbers[~described]
        beside += compress(rows, ~described)
        n_read += len(rows)
    account.note_fault("Unreadable cells of the matrix, taken as missing", faults)
    by_row = pd.DataFrame(
        [row[1:] for row in beside], [row[0] for row in beside], [header[i] for i in side], object
    )
    by_column = pd.DataFrame(above, columns, dtype=object)
    return _turned(values[: len(beside)], by_row, by_column, table, options, known, account)


def _turned(
    values: np.ndarray,
    by_row: pd.DataFrame,
    by_column: pd.DataFrame,
    table: Table,
    options: Options,
    known: Collection[str],
    account: Account,
) -> Matrix:
    """The matrix with samples in its rows, from its numbers and the descriptions of its rows and columns."""
    values[np.isinf(values)] = np.nan
    account.note(
        "Lines of the matrix that are descriptions, not values", [*by_row.columns, *by_column.columns]
    )
    frame = pd.DataFrame(values, by_row.index, by_column.index, copy=False)
    if options.orientation:
        flip = options.orientation == "genes_in_rows"
    else:
        flip = _genes_in_rows(table, list(frame.index), list(frame.columns), known)
    if not flip and table.numbers_rows() and all(name.isdigit() for name in frame.index):
        raise InputError(
            f"{table.name} numbers its rows. If those are the samples' ids, give the column a heading."
        )
    matrix = Matrix(frame.T, by_column, by_row) if flip else Matrix(frame, by_row, by_column)
    check_shape(len(matrix.values), matrix.values.shape[1], table.name)
    return _without_repeats(matrix, table.name, account)


def _without_repeats(matrix: Matrix, source: str, account: Account) -> Matrix:
    values = matrix.values
    values.index = matrix.sample_info.index = values.index.map(standard)
    if "" in values.index:
        raise InputError(f"{source} has a sample with no name. Name it, or delete its values.")
    ids = values.index.map(folded)
    for name in ids[ids.duplicated()].unique():
        if len((copies := values[ids == name]).drop_duplicates()) > 1:
            raise InputError(
                f"{source} has conflicting duplicates: the sample {copies.index[0]} appears {len(copies)} "
                "times with different values. Keep one, or give each its own name."
            )
    empty = np.isnan(values.to_numpy()).all(axis=1)
    if empty.all():
        raise InputError(f"{source} has no values: every cell is missing.")
    account.note_patients("Samples that appear twice with the same values", values.index[ids.duplicated()])
    account.leave_out(values.index[empty], "no values in the matrix")
    if (kept := ~empty & ~ids.duplicated()).all():
        return matrix
    return Matrix(values[kept], matrix.sample_info[kept], matrix.gene_info)

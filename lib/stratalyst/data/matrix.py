"""A table of numbers with names on both sides, turned so that samples are rows."""

import re
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import FailFast, TypeAdapter

from stratalyst.data.cells import clean, decimal_mark, few, is_missing, is_number, key, to_number
from stratalyst.data.cohort import Account
from stratalyst.data.ids import PATIENT_COLUMNS, SAMPLE_COLUMNS, folded, patient_of, standard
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
    r"|notaligned|alignmentnotunique"
)

_as_floats = TypeAdapter(
    Annotated[list[float], FailFast()]
).validate_python  # As exact as `float`, and several times as fast.


@dataclass
class Matrix:
    values: pd.DataFrame
    """Samples by genes. Sample names are unique; gene names may repeat."""
    sample_info: pd.DataFrame
    """The file's descriptive lines, as text, in the order of the samples."""
    gene_info: pd.DataFrame


def are_genes(first: Collection[str], second: Collection[str], known: Collection[str]) -> bool | None:
    """Whether ``first`` names the genes and ``second`` the samples, the reverse, or None if they don't show.

    ``known`` holds the folded ids of samples or patients from another file.
    """

    def matched(names: Collection[str]) -> float:
        hits = sum(folded(name) in known or folded(patient_of(name)) in known for name in names)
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
    if corner in f"{PATIENT_COLUMNS} {SAMPLE_COLUMNS}".split():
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


def _names_column(table: Table, lines: Sequence[Sequence[str]], texts: list[int]) -> int:
    """The first column, unless it holds values or only numbers the rows. Then the first of distinct text."""
    names = next((i for i in texts if len(set(lines[i])) > len(lines[i]) / 2), None)
    counting = tuple(str(i) for i in range(len(lines[0]) + 1))
    numbers_rows = not key(table.header[0]) and lines[0] in (counting[:-1], counting[1:])
    if names is None and _holds_values(lines[0]):
        hint = " If the index holds them, give it a name." if isinstance(table, FrameTable) else ""
        raise InputError(
            f"{table.name} has no column of names: the first one holds {few(lines[0], 3)}." + hint
        )
    return names if names and (numbers_rows or _holds_values(lines[0])) else 0


def _numbers(
    cells: Row, mark: str | None, words: Mapping[str, float], columns: Row, where: str
) -> np.ndarray:
    if mark != ",":
        with suppress(ValueError):
            return np.fromiter(_as_floats(cells), float, len(cells))
        with suppress(ValueError):
            plain = {"": np.nan, "NA": np.nan, "null": np.nan, **words}
            return np.fromiter(_as_floats(list(map(plain.get, cells, cells))), float, len(cells))
    meaning = {}
    for raw in set(cells):
        cell = clean(raw)
        try:
            meaning[raw] = words[cell.lower()] if cell.lower() in words else to_number(cell, mark)
        except ValueError as error:
            raise InputError(
                f"{where}, column {columns[cells.index(raw)]!r}: {error} Correct it, or write NA."
            ) from None
    return np.array([meaning[raw] for raw in cells])


def read_matrix(
    table: Table,
    options: Options,
    known: Collection[str],
    account: Account,
    words: Mapping[str, float] | None = None,
    dtype: type = np.float64,
) -> Matrix:
    """Read a matrix either way round. ``words`` gives the values of cells such as "yes"."""
    words = words or {}

    def is_text(cells: Sequence[str]) -> bool:
        present = [cell for cell in cells if not is_missing(cell)] if not is_number(cells[0]) else []
        return bool(present) and not any(is_number(cell) or cell.lower() in words for cell in present)

    def is_descriptive(name: str, cells: Sequence[str]) -> bool:
        named = _DESCRIPTIVE.fullmatch(key(name)) or SUMMARY_ROW.fullmatch(name) or name in asked
        return bool(named) or is_text(cells) or (not name and all(map(is_missing, cells)))

    asked = {options.label_column, options.groups, *options.keep}
    header = table.header
    n_side, n_top = [*table.gct_sizes, 0, 0, 0, 0][2:4]
    if len(header) < 2 or not table.head:
        raise InputError(f"{table.name} holds no matrix: it needs a header, and rows of a name and numbers.")
    body = [row for row in table.head[n_top:] if not is_text(row[1:])] or table.head
    lines = list(zip(*body, strict=True))
    named_by = _names_column(table, lines, [i for i, cells in enumerate(lines) if is_text(cells)])
    others = [i for i in range(0 if _holds_values(lines[0]) else 1, len(header)) if i != named_by]
    side = [i for i in others if 0 < i <= n_side or is_descriptive(header[i], lines[i])]
    numeric = sorted(set(others) - set(side))
    if not numeric:
        raise InputError(f"{table.name} holds no matrix of numbers. Its columns are {few(header, 12)}.")
    if _holds_values([header[i] for i in numeric]) and not isinstance(table, FrameTable):
        raise InputError(
            f"{table.name} starts with values ({few(header, 3)}). Add a row of names above them."
        )

    # A first pass reads only the names, so that the size is known before the memory is asked for.
    most = LIMITS["features"] + 100
    names = [clean(row[named_by]) for row in islice(table.rows(last=named_by, check_width=False), most)]
    columns = [header[i] for i in numeric]
    check_shape(min(len(names), len(columns)), max(len(names), len(columns)), table.name)
    if options.orientation:
        flip = options.orientation == "genes_in_rows"
    else:
        flip = _genes_in_rows(table, names, columns, known)
    check_shape(*((len(columns), len(names)) if flip else (len(names), len(columns))), table.name)

    if isinstance(table, FrameTable) and table.holds_numbers(numeric):  # No detour through text.
        described = pd.Index(names).map(lambda name: is_descriptive(name, ["0"])).to_numpy(bool)
        numbers = table.content.iloc[:, numeric].to_numpy(dtype, copy=True, na_value=np.nan)
        by_row = table.texts(side).set_axis(names)[~described]
        by_column = pd.DataFrame(numbers[described].T, columns, pd.Index(names)[described]).map(cell_text)
        return _assembled(numbers[~described], by_row, by_column.astype(object), flip, table.name, account)

    def pick(row: Row) -> Row:
        span = row[numeric[0] : numeric[-1] + 1]
        return span if len(span) == len(numeric) else [row[i] for i in numeric]

    sample = (cell for row in body for cell in pick(row)[:199])
    mark = options.decimal or decimal_mark(sample, table.separator == ";", table.name)
    values: np.ndarray = np.empty((len(names), len(columns)), dtype)
    kept: list[str] = []
    beside, above = [], {}
    for place, (name, row) in enumerate(zip(names, table.rows(), strict=True)):
        cells = pick(row)
        # Text far down is an error in the data, not a description of it.
        judged = [clean(cell) for cell in cells] if place < 20 or not name else ["0"]
        if place < n_top or is_descriptive(name, judged):
            above[name] = [clean(cell) for cell in cells]
            continue
        values[len(kept)] = _numbers(cells, mark, words, columns, f"{table.name}, row {name!r}")
        kept.append(name)
        beside.append([clean(row[i]) for i in side])
    by_row = pd.DataFrame(beside, kept, [header[i] for i in side], object)
    by_column = pd.DataFrame(above, columns, dtype=object)
    return _assembled(values[: len(kept)], by_row, by_column, flip, table.name, account)


def _assembled(
    values: np.ndarray,
    by_row: pd.DataFrame,
    by_column: pd.DataFrame,
    flip: bool,
    source: str,
    account: Account,
) -> Matrix:
    """The matrix from its numbers and the descriptions of its rows and columns."""
    values[np.isinf(values)] = np.nan
    account.note(
        "Lines of the matrix that are descriptions, not values", [*by_row.columns, *by_column.columns]
    )
    frame = pd.DataFrame(values, by_row.index, by_column.index, copy=False)
    matrix = Matrix(frame.T, by_column, by_row) if flip else Matrix(frame, by_row, by_column)
    return _without_repeats(matrix, source, account)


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

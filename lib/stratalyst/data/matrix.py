"""A table of numbers with names on both sides, turned so that samples are rows."""

import re
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from stratalyst.data.cells import clean, decimal_mark, few, is_missing, is_number, key, to_number, too_many
from stratalyst.data.cohort import Account
from stratalyst.data.ids import folded, standard
from stratalyst.data.in_memory import FrameTable
from stratalyst.data.limits import check_shape
from stratalyst.data.orientation import genes_in_rows, is_gene, is_sample
from stratalyst.data.spec import Options
from stratalyst.data.tables import SUMMARY_ROW, Table, cell_text
from stratalyst.errors import InputError

# Lines that hold numbers and yet describe the genes or samples: ids, classes, a read counter's tallies.
_DESCRIPTIVE = re.compile(
    r"entrez(gene)?(id)?|geneid|(gene)?length|start|end|chr|chromosome|description|label|class|group|target"
    r"|batch|age|sex|patient(id)?|totals?|n?(nofeature|ambiguous|unmapped|multimapping)|toolowaqual"
    r"|notaligned|alignmentnotunique|altered(samples)?|tmb(score|nonsynonymous)?|burden|counts?"
    r"|n?mutat(ed|ions?)(count|samples)?|freq(uency)?"
)

_MAX_UNREADABLE = 0.001
"""The share of the cells that may be unreadable."""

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


def _are_measurements(cells: Sequence[str]) -> bool:
    """Whether these are measurements. Whole numbers are ids, unless they repeat."""
    if not all(is_number(cell) or is_missing(cell) for cell in cells):
        return False
    return len(set(cells)) < 0.8 * len(cells) or any(is_number(c) and not c.isdigit() for c in cells)


def _is_text(cells: Sequence[str], meaning: Meaning) -> bool:
    """Whether these are text: under a third read as values (as an odd symbol may), and not all of the first five."""
    if all(map(is_number, cells[:5])):
        return False
    present = [cell for cell in cells if not is_missing(cell)]
    n_values = 0
    for cell in present:
        with suppress(ValueError):
            n_values += is_number(cell) or meaning(cell, None) is not None
        if 3 * n_values >= len(present):
            return False
    return bool(present)


def _names_column(table: Table, lines: Sequence[Sequence[str]], texts: list[int]) -> int:
    """Where the rows' names are: the first column or, if that holds values or row numbers, the first of varied text."""
    names = next((i for i in texts if len(set(lines[i])) > len(lines[i]) / 2), None)
    if names is None and _are_measurements(lines[0]):
        hint = " If the index holds them, give it a name." if isinstance(table, FrameTable) else ""
        raise InputError(
            f"{table.name} has no column of names: the first one holds {few(lines[0], 3)}.{hint}"
        )
    is_study = key(table.header[0]) == "studyid"  # As in cBioPortal's downloads.
    return names if names and (table.may_number_rows() or is_study or _are_measurements(lines[0])) else 0


def _gct_annotations(table: Table) -> list[int]:
    """How many columns and rows of annotation a GCT file states; 0 and 0 for any other table."""
    return [*table.gct_sizes[2:], 0, 0][:2]


def _split_columns(
    table: Table, asked: Collection[str | None], meaning: Meaning
) -> tuple[list[int], list[int]]:
    """The places of the columns that describe a row, its name first, and of those that hold values."""
    n_side, n_top = _gct_annotations(table)
    body = [row for row in table.head[n_top:] if any(map(is_number, row[1:]))] or table.head
    lines = list(zip(*body, strict=True))
    texts = [i for i, cells in enumerate(lines) if _is_text(cells, meaning if i else to_number)]
    named_by = _names_column(table, lines, texts)
    others = set(range(0 if _are_measurements(lines[0]) else 1, len(lines))) - {named_by}
    side = {i for i in others if 0 < i <= n_side or _describes(table.header[i], asked)}
    side |= others.intersection(texts)
    if side == others:
        raise InputError(f"{table.name} holds no matrix of numbers. Its columns are {few(table.header, 12)}.")
    return [named_by, *sorted(side)], sorted(others - side)


def _describes(name: str, asked: Collection[str | None]) -> bool:
    """Whether a row or column of this name is annotation, and no gene or sample. ``asked`` are named in options."""
    is_tally = name.startswith(("__", "!"))  # HTSeq's counters, and GEO's own lines.
    is_word = not name[-1:].isdigit() and (_DESCRIPTIVE.fullmatch(key(name)) or SUMMARY_ROW.fullmatch(name))
    return bool(is_tally or is_word or name in asked)


def _numbers(cells: pa.Array, mark: str | None, meaning: Meaning) -> tuple[np.ndarray, dict[int, str]]:
    """The cells' values, and by place the unreadable cells, whose value is NaN."""
    blanks = pa.array([cell for cell in ("", "NA", "null") if np.isnan(meaning(cell, mark))], cells.type)
    if mark != "," and not pc.is_in(cells[:2000], blanks).true_count:
        with suppress(pa.ArrowInvalid):
            return cells.cast(pa.float64()).to_numpy(), {}
    if mark != ",":
        with suppress(pa.ArrowInvalid):
            return pc.if_else(pc.is_in(cells, blanks), "nan", cells).cast(pa.float64()).to_numpy(), {}
    distinct = cells.dictionary_encode()
    values, unreadable = np.full(len(distinct.dictionary), np.nan), np.zeros(len(distinct.dictionary), bool)
    for place, cell in enumerate(distinct.dictionary.to_pylist()):
        try:
            values[place] = meaning(clean(cell), mark)
        except ValueError:
            unreadable[place] = True
    codes = distinct.indices.to_numpy()
    places = np.flatnonzero(unreadable[codes]).tolist()
    return values[codes], {place: clean(cells[place].as_py()) for place in places}


def _read_rows(
    table: Table, texts: list[int], numeric: list[int], options: Options, meaning: Meaning, dtype: type
) -> tuple[pd.DataFrame, np.ndarray, dict[tuple[int, int], str]]:
    """Every row's texts and values, and the cells that are no values, by row and column."""
    n_rows = table.count_rows()  # So that no memory is asked for in vain.
    check_shape(min(n_rows, len(numeric)), max(n_rows, len(numeric)), table.name)
    if isinstance(table, FrameTable) and (typed := table.numbers_and_texts(numeric, texts)):
        measured, text_rows = typed
        return pd.DataFrame(text_rows).map(clean), measured.to_numpy(dtype, copy=True, na_value=np.nan), {}
    sample = (row[i] for row in table.head for i in numeric[:199])
    mark = options.decimal or decimal_mark(sample, table.separator == ";", table.name)
    values: np.ndarray = np.empty((n_rows, len(numeric)), dtype)

    def convert(first: int, own: pa.Array, cells: pa.Array) -> tuple[list[str], dict[tuple[int, int], str]]:
        numbers, faults = _numbers(cells, mark, meaning)
        values[first : first + len(own) // len(texts)] = numbers.reshape(-1, len(numeric))
        start = first * len(numeric)
        return own.to_pylist(), {divmod(start + at, len(numeric)): cell for at, cell in faults.items()}

    words: list[str] = []
    unreadable: dict[tuple[int, int], str] = {}
    for own_words, own_faults in table.blocks(convert, texts, numeric):
        words += map(clean, own_words)
        unreadable |= own_faults
        # The million leaves room for rows of annotation, which are only recognised later.
        if len(unreadable) > 1_000_000 + _MAX_UNREADABLE * values.size:
            raise InputError(
                f"{table.name} holds text where numbers belong, such as {few(unreadable.values())}."
            )
    by_row = pd.DataFrame(np.array(words, object).reshape(-1, len(texts)))
    return by_row, values[: len(by_row)], unreadable


def read_matrix(
    table: Table,
    options: Options,
    known: Collection[str],
    account: Account,
    meaning: Meaning = to_number,
    dtype: type = np.float64,
) -> Matrix:
    """Read a matrix either way round. An unreadable cell is missing, and counted, unless there are many."""
    if len(table.header) < 2 or not table.head:
        raise InputError(f"{table.name} holds no matrix: it needs a header, and rows of a name and numbers.")
    asked = {options.label_column, options.groups, *options.keep}
    texts, numeric = _split_columns(table, asked, meaning)
    columns = [table.header[i] for i in numeric]
    is_a_genes_row = is_gene(table.header[texts[0]]) and all(map(is_number, columns))
    if (is_a_genes_row or _are_measurements(columns)) and not isinstance(table, FrameTable):
        raise InputError(
            f"{table.name} starts with values ({few(table.header, 3)}). Add a row of names above them."
        )
    by_row, values, unreadable = _read_rows(table, texts, numeric, options, meaning, dtype)
    names = by_row.pop(0).to_numpy()
    by_row = by_row.set_axis(names).set_axis([table.header[i] for i in texts[1:]], axis=1)

    described = np.array([_describes(name, asked) for name in names])
    described[names == ""] = np.isnan(values[names == ""]).all(axis=1)
    described[: _gct_annotations(table)[1]] = True
    for place, row in enumerate(table.head[: min(20, len(names))]):  # Text far down is an error in the data.
        described[place] |= _is_text([row[i] for i in numeric], meaning)
    above = {
        names[row]: [
            unreadable.pop((row, i), cell_text(value)) for i, value in enumerate(values[row].tolist())
        ]
        for row in np.flatnonzero(described).tolist()
    }
    faults = [
        f"{cell!r} in row {names[row]!r}, column {columns[i]!r}" for (row, i), cell in unreadable.items()
    ]
    _count_faults(faults, values.size, table.name, account)
    set_aside = [*by_row.columns, *above]
    lost = [name for name in set_aside if is_sample(name, known) and not _describes(name, asked)]
    account.leave_out(lost, "no readable value in the matrix", is_fault=True)
    descriptions = [name for name in set_aside if name not in lost]
    account.note_patients("Lines of the matrix that are descriptions, not values", descriptions)
    if described.any():
        values, by_row = values[~described], by_row[~described]
    values[np.isinf(values)] = np.nan
    frame = pd.DataFrame(values, by_row.index, columns, copy=False)
    matrix = Matrix(frame, by_row, pd.DataFrame(above, columns, dtype=object))
    return _without_repeats(_samples_in_rows(matrix, table, options, known), table.name, account)


def _count_faults(faults: list[str], n_cells: int, source: str, account: Account) -> None:
    if too_many(len(faults), n_cells, _MAX_UNREADABLE):
        raise InputError(
            f"{source} has cells that cannot be read: {few(faults, 3)}. Correct them, or write NA. If they are "
            "numbers, use one decimal mark throughout, and set `decimal` to it."
        )
    account.note_fault("Unreadable cells of the matrix, taken as missing", faults)


def _samples_in_rows(matrix: Matrix, table: Table, options: Options, known: Collection[str]) -> Matrix:
    rows, columns = list(matrix.values.index), list(matrix.values.columns)
    if options.orientation:
        transpose = options.orientation == "genes_in_rows"
    else:
        transpose = genes_in_rows(table, rows, columns, known)
    if transpose:
        matrix = Matrix(matrix.values.T, matrix.gene_info, matrix.sample_info)
    elif table.numbers_rows() and all(map(str.isdigit, rows)):
        raise InputError(
            f"{table.name} numbers its rows. If those are the samples' ids, give the column a heading."
        )
    check_shape(len(matrix.values), matrix.values.shape[1], table.name)
    return matrix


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

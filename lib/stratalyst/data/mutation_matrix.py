"""Mutations as a matrix: of 0 and 1, of counts, or of the words that maftools and cBioPortal write."""

import math
import re
from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from functools import partial

import numpy as np
import pandas as pd

from stratalyst.data.cells import TRUTH, is_missing, is_number, key, spellings, to_number, too_many
from stratalyst.data.cohort import Account
from stratalyst.data.genes import merge_columns, note_dates
from stratalyst.data.matrix import read_matrix
from stratalyst.data.spec import Options
from stratalyst.data.tables import Table
from stratalyst.data.variants import is_known, is_non_silent, terms_of
from stratalyst.errors import InputError

_MUTATED = re.compile(r"mut(ant|ation)?(driver|vus|putative.*)?|multihit|complexevent|sn[vp]|positive")
"""Beside the variant classes: cBioPortal's and maftools' words."""
_CHANGE = re.compile(
    r"(?:^|[ ,;])(?:p\.)?([A-Z*](?:[a-z]{2})?)\d+([A-Z*=](?:[a-z]{2})?\b|[*=]|[A-Z]?(?:_|fs|del|ins|dup|ext))"
)
"""A change of protein, such as V600E or E746_A750del: the old residue, and the start of what became of it."""
_UNMUTATED = re.compile(
    r"wt|wildtype|negative|noalteration|amp|gain|(hom|deep|shallow)?del|hetloss|up|down|fusion"
)
_MOST_IN_A_GENE = 1000


def _value(cell: str, mark: str | None = None, empty: float = math.nan) -> float:
    """A cell's number of mutations, NaN if the gene was not tested, and ValueError if it says neither."""
    if not cell:
        return empty
    if is_number(cell) or is_missing(cell):
        return to_number(cell, mark)
    if cell.lower() in TRUTH:
        return float(TRUTH[cell.lower()])
    if key(cell) in ("ns", "np", "notprofiled", "notsequenced"):
        return math.nan
    if changes := _CHANGE.findall(cell):
        return float(any(new not in (old, "=") for old, new in changes))
    terms = [term for term in terms_of(cell) if term]
    if any(is_non_silent(term) or _MUTATED.fullmatch(term) for term in terms):
        return 1.0
    if terms and all(is_known(term) or _UNMUTATED.fullmatch(term) for term in terms):
        return 0.0
    raise ValueError(f"{cell!r} does not say whether the gene is mutated.")


def is_matrix(table: Table) -> bool:
    """Whether most cells, the rows' names aside, say whether a gene is mutated, or are missing."""
    counts = Counter(cell for row in table.head for cell in row[1 + table.may_number_rows() :])
    if len(table.header) == 2:  # A list of samples and genes may hold Entrez ids, or symbols such as C1QA.
        telling = [cell for cell in counts if re.fullmatch(r"[01]([.,]0+)?", cell) or cell.lower() in TRUTH]
    else:
        telling = list(filter(_is_mutation_value, counts))
    n_telling = sum(counts[cell] for cell in telling)
    n_missing = sum(counts[cell] for cell in counts if is_missing(cell))
    n_names = len(table.head) if len(table.header) > 3 else 0  # One more column may name the rows.
    return n_telling > 0 and n_telling + n_missing > 0.6 * (counts.total() - n_names)


def _is_mutation_value(cell: str) -> bool:
    with suppress(ValueError):
        return _value(cell, "," if "," in cell else None) < _MOST_IN_A_GENE
    return False


def read_mutation_matrix(
    table: Table, options: Options, known: Collection[str], account: Account
) -> pd.DataFrame:
    """Samples by genes, 0 or 1."""
    cells = {cell for row in table.head for cell in row[1:]}
    if table.numbers_rows() and all(_is_mutation_value(cell) or is_missing(cell) for cell in cells):
        raise InputError(
            f"{table.name} numbers its rows, and has no column of names. Add the genes or samples."
        )
    cells = set(map(str.lower, cells))
    words = [cell for cell in cells - TRUTH.keys() if not is_number(cell)]
    has_words = any(_is_mutation_value(word) and is_known(key(word)) for word in words)
    has_zeros = any(re.fullmatch("0.*|no?|false|wt", cell) for cell in cells)
    # An empty cell is missing if others say 0, and else unmutated. maftools' tables of words use both for unmutated.
    value = partial(_value, empty=math.nan if has_zeros and not has_words else 0.0)
    frame = read_matrix(table, options, known, account, value, np.float32).values
    account.count("Genes read", frame.shape[1], f"{table.name}: a matrix")
    values = frame.to_numpy()
    missing = np.isnan(values)
    not_counts = ((values != values.round()) | (values >= _MOST_IN_A_GENE)) & ~missing
    _check_counts(frame, not_counts, table.name)
    binary = pd.DataFrame(((values > 0) & ~not_counts).view(np.int8), frame.index, frame.columns, copy=False)
    binary = _without_gaps(binary, missing | not_counts, table.name, options, account)
    note_dates(frame.columns, account)
    return merge_columns(binary, spellings(frame.columns))


def _check_counts(frame: pd.DataFrame, not_counts: np.ndarray, source: str) -> None:
    """Counts of mutations are whole and never negative, and no gene has many in most patients."""
    values = frame.to_numpy()
    wrong = values < 0
    if too_many(not_counts.sum(), not_counts.size, share=0.0001):
        wrong |= not_counts
    if (values > 1).mean() > 1 / 3:
        wrong |= values > 1
    wrong |= (values > 2) & ((values > 2).mean(axis=0) > 0.5) & (len(values) > 2)
    wrong[:, [is_known(key(name)) and not name.isdigit() and "_" in name for name in frame.columns]] = True
    if wrong.any():
        row, column = np.unravel_index(wrong.argmax(), wrong.shape)
        raise InputError(
            f"{source}: {frame.index[row]} has {values[row, column]:g} for {frame.columns[column]}, but a matrix of "
            "mutations holds genes, with 0 and 1 or small counts. Is it a summary, copy number or expression?"
        )


def _without_gaps(
    binary: pd.DataFrame, missing: np.ndarray, source: str, options: Options, account: Account
) -> pd.DataFrame:
    incomplete = missing.any(axis=1)
    if not incomplete.any():
        return binary
    row, column = np.unravel_index(missing.argmax(), missing.shape)
    first = f"the first for {binary.index[row]} and {binary.columns[column]}"
    if options.missing_as_unmutated:
        account.count("Missing values, read as not mutated", missing.sum(), first)
        account.naming.append("Missing values, read as not mutated")
        return binary
    if too_many(int(incomplete.sum()), len(binary), share=0.05):
        raise InputError(
            f"{source} has {missing.sum():,} missing values, {first}, and a gene that was not sequenced is not "
            "unmutated. Remove those genes or, if they were sequenced, set `missing_as_unmutated: true`."
        )
    account.leave_out(binary.index[incomplete], "a missing or unreadable value in the matrix", is_fault=True)
    return binary[~incomplete]

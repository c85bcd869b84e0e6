"""Expression matrices: plain tables, GCT, and GEO series matrices with their samples' characteristics."""

from collections import defaultdict
from collections.abc import Collection
from pathlib import Path
from typing import Any

import pandas as pd

from stratalyst.data.cells import is_missing, numbered
from stratalyst.data.cohort import Account
from stratalyst.data.genes import note_dates
from stratalyst.data.in_memory import open_table
from stratalyst.data.layout import InMemory
from stratalyst.data.matrix import Matrix, read_matrix
from stratalyst.data.spec import Options, reader_options
from stratalyst.data.tables import Table
from stratalyst.errors import InputError

GEO_DESCRIPTIONS = {"!Sample_title": "title", "!Sample_source_name_ch1": "source_name"}


def read_expression(path: str | Path | pd.DataFrame, **options: Any) -> pd.DataFrame:
    """Samples by genes, as they are in the file, with NaN for missing values.

    ``path`` is a CSV, TSV or xlsx table either way round, a GCT file, a GEO series matrix or a frame. A gene name
    that repeats is numbered. ``options`` are those of a parameter file, such as ``orientation``.
    `load_cohort` also transforms and subsets.
    """
    usable = "expression orientation label_column groups decimal sheets"
    given = reader_options("read_expression", usable, options | {"expression": path})
    assert given.expression
    return read_samples_by_genes(given.expression, given, set(), Account()).values


def read_samples_by_genes(
    path: Path | InMemory, options: Options, known: Collection[str], account: Account
) -> Matrix:
    table = open_table(path, "name|description", options.sheets.get("expression"))
    from_geo = any(row[0].startswith("!Sample_") for row in table.preamble)
    if from_geo and not table.head:
        raise InputError(
            f"{table.name} has no expression table: it only describes the samples, as GEO's series matrices "
            "do for most sequencing studies. Give the series' supplementary file of counts as `expression`."
        )
    matrix = read_matrix(table, options, known, account)
    values = matrix.values
    if table.gct_sizes and values.shape[1] < 0.99 * table.gct_sizes[0]:
        raise InputError(
            f"{table.name} says it has {table.gct_sizes[0]} genes, but ends after {values.shape[1]}."
        )
    if from_geo:
        matrix.sample_info = _characteristics(table).reindex(values.index)
    matrix.sample_info = matrix.sample_info.map(lambda cell: None if is_missing(str(cell)) else cell)
    account.count("Samples read", len(values), table.name)
    account.count("Genes read", values.shape[1])
    note_dates(values.columns, account)
    values.columns = matrix.gene_info.index = unique_genes(values.columns, account)
    return matrix


def unique_genes(names: Collection[str], account: Account) -> pd.Index:
    given = pd.Index([name or "unnamed" for name in names])
    account.note("Gene names that repeat, kept apart by a number", given[given.duplicated()].unique())
    return pd.Index(numbered(given))


def _characteristics(table: Table) -> pd.DataFrame:
    """GEO's "name: value" cells by name, since samples need not list them in one order; the rest by line."""
    found: defaultdict[str, dict[str, str]] = defaultdict(dict)
    lines = [row for row in table.preamble if row[0].startswith("!Sample_characteristics")]
    for number, row in enumerate(lines, 1):
        for sample, cell in zip(table.header[1:], row[1:], strict=False):
            name, colon, value = cell.partition(":")
            if cell:
                found[name.strip() if colon else f"characteristic_{number}"][sample] = (
                    value.strip() if colon else cell
                )
    for row in table.preamble:
        if row[0] in GEO_DESCRIPTIONS:
            found.setdefault(GEO_DESCRIPTIONS[row[0]], dict(zip(table.header[1:], row[1:], strict=False)))
    return pd.DataFrame(found, dtype=object)

"""Expression matrices: plain tables, GCT, and GEO series matrices with their samples' characteristics."""

from collections import defaultdict
from collections.abc import Collection
from pathlib import Path
from typing import Any

import pandas as pd

from stratalyst.data import counts
from stratalyst.data.archives import unpacked
from stratalyst.data.cells import is_missing, key, numbered
from stratalyst.data.cohort import Account
from stratalyst.data.genes import note_dates
from stratalyst.data.ids import names_of_files
from stratalyst.data.in_memory import open_table
from stratalyst.data.layout import InMemory
from stratalyst.data.matrix import Matrix, read_matrix
from stratalyst.data.spec import Options, reader_options
from stratalyst.data.tables import Table
from stratalyst.errors import InputError

SYMBOL_COLUMNS = "genesymbol hugosymbol symbol genename gene"
MATRIX_HEADINGS = "name|description|geneid|chr"
GEO_DESCRIPTIONS = {"!Sample_title": "title", "!Sample_source_name_ch1": "source_name"}


def read_expression(path: str | Path | pd.DataFrame, **options: Any) -> pd.DataFrame:
    """Samples by genes, as they are in the file, with NaN for missing values.

    ``path`` is a CSV, TSV or xlsx table either way round, a GCT file, a GEO series matrix, a folder or archive
    of STAR, HTSeq or featureCounts files, or a frame. A gene name that repeats is numbered. ``options`` are
    those of a parameter file, such as ``orientation``. `load_cohort` also transforms and subsets.
    """
    usable = "expression orientation label_column groups decimal sheets"
    account = Account()
    with unpacked(reader_options("read_expression", usable, options | {"expression": path})) as given:
        assert given.expression
        values = read_samples_by_genes(given.expression, given, set(), account).values
    account.warn_of_faults()
    return values


def read_samples_by_genes(
    path: Path | InMemory, options: Options, known: Collection[str], account: Account
) -> Matrix:
    is_folder = isinstance(path, Path) and path.is_dir()
    table = None if is_folder else open_table(path, MATRIX_HEADINGS, options.sheets.get("expression"))
    if table and (isinstance(path, InMemory) or counts.one_sample(table) is None):
        matrix = _from_table(table, options, known, account)
    else:
        assert isinstance(path, Path)
        matrix = counts.read_counts(path, account)
    values = matrix.values
    matrix.sample_info = matrix.sample_info.map(lambda cell: None if is_missing(str(cell)) else cell)
    account.count("Samples read", len(values), table.name if table else path.name)
    account.count("Genes read", values.shape[1])
    note_dates(values.columns, account)
    values.columns = matrix.gene_info.index = unique_genes(values.columns, account)
    return matrix


def _from_table(table: Table, options: Options, known: Collection[str], account: Account) -> Matrix:
    from_geo = any(row[0].startswith("!Sample_") for row in table.preamble)
    if from_geo and not table.head:
        raise InputError(
            f"{table.name} has no expression table: it only describes the samples, as GEO's series matrices "
            "do for most sequencing studies. Give the series' supplementary file of counts as `expression`."
        )
    if from_geo or table.gct_sizes or counts.is_feature_counts(table):
        options = options.model_copy(update={"orientation": options.orientation or "genes_in_rows"})
    matrix = read_matrix(table, options, known, account)
    samples, n_genes = matrix.values.index, matrix.values.shape[1]
    if table.gct_sizes and n_genes < 0.99 * table.gct_sizes[0]:
        raise InputError(f"{table.name} says it has {table.gct_sizes[0]} genes, but ends after {n_genes}.")
    if from_geo:
        matrix.sample_info, matrix.holds = _characteristics(table).reindex(samples), "intensities"
    elif counts.is_feature_counts(table):  # Its columns are the paths of the aligned reads.
        names = names_of_files([Path(name) for name in samples])
        matrix.values.index = matrix.sample_info.index = pd.Index(names)
        matrix.holds = "counts"
    elif counts.has_tallies(matrix.sample_info.columns):
        matrix.holds = "counts"
    return matrix


def symbols_in(matrix: Matrix) -> pd.Series | None:
    """Each gene's symbol, where the file has a line of them beside the names."""
    return next((matrix.gene_info[n] for n in matrix.gene_info if key(n) in SYMBOL_COLUMNS.split()), None)


def unique_genes(names: Collection[str], account: Account) -> pd.Index:
    given = pd.Index([name or "unnamed" for name in names])
    account.note("Gene names that repeat, kept apart by a number", given[given.duplicated()].unique())
    return pd.Index(numbered(given))


def unnumbered(names: pd.Index) -> pd.Index:
    """Each name as it was before `unique_genes`."""
    return names.str.replace(r" \(\d+\)$", "", regex=True)


def _characteristics(table: Table) -> pd.DataFrame:
    """GEO's "name: value" cells by name, since samples need not list them in one order; the rest by line.

    The names of a second channel end in ``_ch2``.
    """
    found: defaultdict[str, dict[str, str]] = defaultdict(dict)
    lines = [row for row in table.preamble if row[0].startswith("!Sample_characteristics")]
    for number, row in enumerate(lines, 1):
        channel = "_ch2" if row[0].endswith("ch2") else ""
        for sample, cell in zip(table.header[1:], row[1:], strict=False):
            name, colon, value = cell.partition(":")
            if colon:
                name, value = name.strip() + channel, value.strip()
            else:
                name, value = f"characteristic_{number}", cell
            if cell:
                found[f"{name}_{number}" if sample in found[name] else name][sample] = value
    for row in table.preamble:
        if row[0] in GEO_DESCRIPTIONS:
            found.setdefault(GEO_DESCRIPTIONS[row[0]], dict(zip(table.header[1:], row[1:], strict=False)))
    return pd.DataFrame(found, dtype=object)

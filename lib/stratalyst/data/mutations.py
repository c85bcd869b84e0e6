"""Somatic mutations, from calls or a matrix, as patients by genes."""

import json
import re
import warnings
from collections import Counter
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals

from stratalyst.data import layout
from stratalyst.data.cells import TRUTH, few, is_missing, key, spellings
from stratalyst.data.clinical import Clinical
from stratalyst.data.cohort import Account
from stratalyst.data.genes import merge_columns, note_dates
from stratalyst.data.ids import PATIENT_COLUMNS, SAMPLE_COLUMNS, folded, one_per_patient, patient_of, standard
from stratalyst.data.in_memory import open_table
from stratalyst.data.layout import InMemory
from stratalyst.data.limits import check_limit, check_shape
from stratalyst.data.matrix import are_genes, read_matrix
from stratalyst.data.samples import Samples, read_samples
from stratalyst.data.spec import Options, reader_options
from stratalyst.data.tables import Table
from stratalyst.data.variants import NO_CLASS, UNKNOWN, counted
from stratalyst.errors import InputError

_COLUMNS = {
    "sample": f"{SAMPLE_COLUMNS} {PATIENT_COLUMNS} tumoursamplebarcode tumorsample tumor tumour case id",
    "gene": "hugosymbol genesymbol symbol gene genename hugo generefgene genes entrezgeneid entrezid geneid",
    "class": "variantclassification effect consequence oneconsequence mutationtype exonicfuncrefgene "
    "exonicfunc classification mutationclass class mutated",
    "status": "mutationstatus somaticstatus",
    "entrez": "entrezgeneid entrezid",
    "patient": "patientid patient casesubmitterid",
    "case": "caseid",
}
_HEADING = re.compile(r"\D*(patient|sample|tumou?r|subject|gene|symbol|mutat)\D*|id|name", re.I)


def read_mutations(path: str | Path | pd.DataFrame, **options: Any) -> pd.DataFrame:
    """Patients by genes: 1 where the patient's tumour has a non-silent somatic mutation, else 0.

    ``path`` is a MAF, a folder of them, a cBioPortal study, a Xena table, a list of patients and genes, or a
    0/1 matrix either way round; or a DataFrame of any of these.

    Normal samples are left out, and each patient has one tumour, a primary if
    there is one. ``options`` are those of a parameter file's ``data`` section, such as ``variant_classes``.
    """
    account = Account()
    usable = (
        "mutations samples sample_column gene_column class_column variant_classes missing_as_unmutated "
        "orientation decimal sheets"
    )
    given = reader_options("read_mutations", usable, options | {"mutations": path})
    assert given.mutations
    mutations = read_profiles(given.mutations, given, None, account)[0]
    note_reading(mutations, given)
    for what, n, detail in account.counts:
        if what == UNKNOWN:
            warnings.warn(f"{what}: {n:,} ({detail}).", stacklevel=2)
    return mutations


def note_reading(mutations: pd.DataFrame, options: Options, panel: list[str] | None = None) -> None:
    """Note on the frame how it was read, so that a model fitted to it reads new patients alike.

    The note is text, since pandas copies a frame's ``attrs`` at every step.
    """
    reading = {
        "variant_classes": options.variant_classes,
        "gene_aliases": options.gene_aliases,
        "panel": panel,
    }
    if isinstance(options.mutations, InMemory):  # The frame may itself have been read under such options.
        earlier = json.loads(options.mutations.value.attrs.get("reading", "{}"))
        reading = {name: earlier.get(name) if value is None else value for name, value in reading.items()}
    mutations.attrs["reading"] = json.dumps(reading)


def read_profiles(
    path: Path | InMemory,
    options: Options,
    clinical: Clinical | None,
    account: Account,
    for_training: bool = True,
) -> tuple[pd.DataFrame, dict[str, str], pd.DataFrame]:
    """The mutations, the Entrez ids that the file gives its genes, and the sample table by patient."""
    samples = read_samples(path, options, account)
    known = clinical.ids() if clinical else set()
    files: list[Any] = [path] if isinstance(path, InMemory) else layout.mutation_files(path)
    parts = []
    words = "|".join([*" ".join(_COLUMNS.values()).split(), *_given(options).values()])
    for file in files:
        table = open_table(file, words, options.sheets.get("mutations"))
        if (calls := _read_calls(table, options, known)) is not None:
            parts.append(calls)
            check_limit("rows of calls or edges", sum(map(len, parts)), path)
        elif len(files) > 1:
            raise InputError(f"{file} has no columns of samples and genes. Move it out of the folder {path}.")
        else:
            if for_training and set(map(key, options.variant_classes or [])) - {"all", "nonsilent"}:
                raise InputError(f"{table.name} is a 0/1 matrix, which has no classes for `variant_classes`.")
            matrix = _read_binary(table, options, known, account)
            chosen = _choose(list(matrix.index), samples, clinical, {}, account)
            matrix = matrix.reindex(list(chosen), fill_value=0).rename(index=chosen)
            return matrix, {}, samples.by_patient(chosen)
    empty = [file.name for file, calls in zip(files, parts, strict=True) if calls.empty]
    if len(empty) == len(files):
        raise InputError(f"{path} has a header and no calls.")
    account.leave_out(empty, "a file with no calls, which names no patient (list them in `samples`)")
    calls = pd.DataFrame({name: union_categoricals([part[name] for part in parts]) for name in _COLUMNS})
    account.count("Calls read", len(calls), table.name if len(files) == 1 else f"{len(files):,} files")
    return from_calls(calls, options, samples, clinical, account, path.name)


def _given(options: Options) -> dict[str, str]:
    named = {role: getattr(options, f"{role}_column") for role in ("sample", "gene", "class")}
    return {role: key(name) for role, name in named.items() if name}


def _read_calls(table: Table, options: Options, known: Collection[str]) -> pd.DataFrame | None:
    """The calls in a long table, one categorical column for each role, or None if the table is a matrix."""
    given, header = _given(options), table.header
    found = {
        role: table.find(
            names, getattr(options, f"{role}_column") if role in given else None, f"{role}_column"
        )
        for role, names in _COLUMNS.items()
    }
    places = {role: header.index(name) for role, name in found.items() if name is not None}
    headless = False
    if not {"sample", "gene"} <= places.keys():
        if _is_binary(table):
            return None
        if len(header) != 2:
            role = "gene" if "sample" in places else "sample"
            raise InputError(
                f"{table.name} is not a 0/1 matrix, and none of its columns ({few(header, 20)}) is known to "
                f"hold the {role}s. Name it with `{role}_column`."
            )
        headless = not places and not any(_HEADING.fullmatch(name) for name in header)
        first, second = ({row[i] for row in [header, *table.head]} for i in (0, 1))
        swapped = places.get("gene") == 0 or places.get("sample") == 1 or are_genes(first, second, known)
        places = {"sample": 1, "gene": 0} if swapped else {"sample": 0, "gene": 1}
    if not known or all(patient_of(row[places["sample"]]) != row[places["sample"]] for row in table.head):
        places.pop("case", None)  # Unneeded, and so far along GDC's rows that reaching it doubles the time.
    for role in ("sample", "gene", "class"):
        if role in places and header.count(header[places[role]]) > 1:
            raise InputError(f"{table.name} has two columns named {header[places[role]]!r}. Rename one.")
    calls = pd.DataFrame(
        dict(zip(places, table.coded(list(places.values()), with_header=headless), strict=True))
    )
    if not headless:  # Files joined end to end repeat their header.
        calls = calls[
            (calls["sample"] != header[places["sample"]]) & ~calls["sample"].isin(["Total", "TOTAL"])
        ]
    nameless = calls["sample"].isin(list(filter(is_missing, calls["sample"].cat.categories)))
    if nameless.any():
        raise InputError(
            f"{table.name}: {nameless.sum():,} rows have no id in the column {header[places['sample']]!r}, "
            f"the first with the gene {calls['gene'][nameless].iloc[0]!r}. Fill it in on every row."
        )
    return with_every_role(calls)


def _is_binary(table: Table) -> bool:
    """Whether most cells, the rows' names aside, are 0, 1, their equivalents in words, or missing."""
    counts = Counter(cell.lower() for row in table.head for cell in row[1:])
    binary = sum(n for cell, n in counts.items() if re.fullmatch(r"[01]([.,]0+)?", cell) or cell in TRUTH)
    missing = sum(n for cell, n in counts.items() if is_missing(cell))
    return binary > 0 and binary + missing > 0.6 * counts.total()


def with_every_role(calls: pd.DataFrame) -> pd.DataFrame:
    """Calls with the columns they lack filled in. With no class column, every call counts."""
    for role in _COLUMNS.keys() - set(calls.columns):
        filler = pd.Index([NO_CLASS if role == "class" else ""], dtype=object)
        calls = calls.assign(**{role: pd.Categorical.from_codes(np.zeros(len(calls), np.int8), filler)})
    return calls


def _pairs(calls: pd.DataFrame, source: str, target: str) -> dict[str, str]:
    """What one column says of another, wherever it says just one thing."""
    pairs = calls[[source, target]].drop_duplicates().astype(object)
    pairs = pairs[[not is_missing(value) and value != "0" for value in pairs[target]]]
    return dict(pairs.drop_duplicates(source, keep=False).to_numpy())


def _choose(
    names: list[str], samples: Samples, clinical: Clinical | None, cases: Mapping[str, str], account: Account
) -> dict[str, str]:
    seen = set(map(folded, names))
    quiet = [name for name in samples.sequenced if folded(name) not in seen]
    account.count("Samples read", len(names) + len(quiet))
    account.note_patients("Sequenced samples with no call at all", quiet)
    names = names + quiet
    owners = (clinical.owners_of(names, cases) if clinical and not samples.owners else {}) | samples.owners
    chosen = one_per_patient(names, owners, samples.kinds, account)
    if not chosen:
        raise InputError(f"Every sample is a normal one, such as {few(names, 3)}. Tumours are needed.")
    return chosen


def from_calls(
    calls: pd.DataFrame,
    options: Options,
    samples: Samples,
    clinical: Clinical | None,
    account: Account,
    source: str,
) -> tuple[pd.DataFrame, dict[str, str], pd.DataFrame]:
    """What ``read_profiles`` returns, from calls."""
    names = spellings(standard(name) for name in calls["sample"].unique())
    genes = spellings(gene for gene in calls["gene"].unique() if not is_missing(gene))
    check_shape(len(names), len(genes), source)
    stated = {folded(sample): patient for sample, patient in _pairs(calls, "sample", "patient").items()}
    samples.owners = {
        name: patient for name, patient in stated.items() if name != folded(patient)
    } | samples.owners
    chosen = _choose(sorted(set(names.values())), samples, clinical, _pairs(calls, "sample", "case"), account)

    patients, columns = pd.Index(sorted(chosen.values())), pd.Index(sorted(set(genes.values())))
    sample_rows = patients.get_indexer(
        [chosen.get(names.get(standard(name), "")) for name in calls["sample"].cat.categories]
    )
    gene_columns = columns.get_indexer([genes.get(name) for name in calls["gene"].cat.categories])
    row, column = sample_rows[calls["sample"].cat.codes], gene_columns[calls["gene"].cat.codes]
    kept = counted(calls, options.variant_classes, source, account) & (row >= 0)
    if (geneless := kept & (column < 0)).any():
        account.count("Calls with no gene name, dropped", geneless.sum())
    kept &= column >= 0
    if not kept.any():
        raise InputError(f"{source} has no non-silent somatic call in any tumour. See `variant_classes`.")
    present, column = np.unique(column[kept], return_inverse=True)
    values = np.zeros((len(patients), len(present)), np.int8)
    values[row[kept], column] = 1
    account.count("Calls counted as mutations", kept.sum())
    note_dates(columns[present], account)
    entrez = {
        genes[g]: n.removesuffix(".0") for g, n in _pairs(calls, "gene", "entrez").items() if g in genes
    }
    return pd.DataFrame(values, patients, columns[present], copy=False), entrez, samples.by_patient(chosen)


def _read_binary(table: Table, options: Options, known: Collection[str], account: Account) -> pd.DataFrame:
    # Where no cell says 0, the empty ones do.
    ones_only = not any(re.fullmatch("0.*|no?|false", cell, re.I) for row in table.head for cell in row[1:])
    words = {word: float(truth) for word, truth in TRUTH.items()} | ({"": 0.0} if ones_only else {})
    frame = read_matrix(table, options, known, account, words, np.float32).values
    values = frame.to_numpy()
    missing = np.isnan(values)
    if (odd := (values != 0) & (values != 1) & ~missing).any():
        row, column = np.unravel_index(odd.argmax(), odd.shape)
        raise InputError(
            f"{table.name}: {frame.index[row]} has {values[row, column]:g} for {frame.columns[column]}, but "
            "a mutation matrix holds only 0 and 1."
        )
    if missing.any():
        row, column = np.unravel_index(missing.argmax(), missing.shape)
        first = f"the first for {frame.index[row]} and {frame.columns[column]}"
        if not options.missing_as_unmutated:
            raise InputError(
                f"{table.name} has {missing.sum():,} missing values, {first}, and a gene that was not "
                "sequenced is not unmutated. Remove those genes, or set `missing_as_unmutated: true`."
            )
        account.count("Missing values, read as not mutated", missing.sum(), first)
        account.naming.append("Missing values, read as not mutated")
    note_dates(frame.columns, account)
    binary = pd.DataFrame((values == 1).view(np.int8), frame.index, frame.columns, copy=False)
    return merge_columns(binary, spellings(frame.columns))

"""Somatic mutations, from calls or a matrix, as patients by genes."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from stratalyst.data import layout
from stratalyst.data.archives import unpacked
from stratalyst.data.calls import joined, known_words, read_calls
from stratalyst.data.cells import few, is_missing, key, spellings
from stratalyst.data.clinical import Clinical
from stratalyst.data.cohort import Account
from stratalyst.data.genes import note_dates
from stratalyst.data.ids import one_per_patient, standard
from stratalyst.data.in_memory import open_table
from stratalyst.data.layout import InMemory
from stratalyst.data.limits import check_limit, check_shape
from stratalyst.data.mutation_matrix import read_mutation_matrix
from stratalyst.data.panels import Panels, find_panels, on_shared_genes
from stratalyst.data.samples import Samples, read_samples
from stratalyst.data.spec import Options, reader_options
from stratalyst.data.variants import counted, kinds_of
from stratalyst.errors import InputError
from stratalyst.reading import reading_of, set_reading


@dataclass
class Profiles:
    """Mutations by patient, and what their files say beside them."""

    mutations: pd.DataFrame
    entrez: dict[str, str] = field(default_factory=dict)
    """The Entrez ids that the file gives its genes."""
    samples: pd.DataFrame = field(default_factory=pd.DataFrame)
    """The sample table's row for each patient."""
    panels: Panels | None = None
    variants: pd.DataFrame | None = None
    """As `MutationCohort.variants`."""


def read_mutations(path: str | Path | pd.DataFrame, **options: Any) -> pd.DataFrame:
    """Patients by genes: 1 where the patient's tumour has a non-silent somatic mutation, else 0.

    ``path`` is a MAF, a folder or archive of them, a cBioPortal study, a Xena, ICGC or ANNOVAR table, a list of
    patients and genes, or a matrix either way round; or a DataFrame of any of these.

    Normal samples are left out, and each patient has one tumour, a primary if there is one. Of a study on several
    gene panels, only the genes that they share are kept. ``options`` are those of a parameter file's ``data``
    section, such as ``variant_classes``.
    """
    usable = (
        "mutations samples panels sample_column gene_column class_column variant_classes filters "
        "missing_as_unmutated orientation decimal sheets"
    )
    given, account = reader_options("read_mutations", usable, options | {"mutations": path}), Account()
    with unpacked(given) as readable:
        assert readable.mutations
        profiles = read_profiles(readable.mutations, readable, None, account)
    mutations, panel = on_shared_genes(profiles.mutations, profiles.panels, account)
    note_reading(mutations, given, panel)
    account.warn_of_faults()
    return mutations


def note_reading(mutations: pd.DataFrame, options: Options, panel: list[str] | None = None) -> None:
    """Note on the frame how it was read, so that a model fitted to it reads new patients alike."""
    reading = options.model_dump(include={"variant_classes", "filters", "gene_aliases"}) | {"panel": panel}
    if isinstance(options.mutations, InMemory):  # The frame may itself have been read under such options.
        earlier = reading_of(options.mutations.value)
        reading = {name: earlier.get(name) if value is None else value for name, value in reading.items()}
    set_reading(mutations, reading)


def read_profiles(
    path: Path | InMemory,
    options: Options,
    clinical: Clinical | None,
    account: Account,
    for_training: bool = True,
) -> Profiles:
    samples = read_samples(path, options, account)
    known = clinical.ids() if clinical else set()
    files: list[Any] = [path] if isinstance(path, InMemory) else layout.mutation_files(path)
    parts, n_calls = {}, 0
    for file in files:
        table = open_table(file, known_words(options), options.sheets.get("mutations"))
        samples.add_listed_in(table)
        if (calls := read_calls(table, options, known)) is not None:
            parts[file], n_calls = calls, n_calls + len(calls)
            check_limit("rows of calls or edges", n_calls, path)
        elif len(files) > 1:
            raise InputError(f"{file} has no columns of samples and genes. Move it out of the folder {path}.")
    if parts:
        source = table.name if len(files) == 1 else path.name
        return from_calls(joined(parts, source, account), options, samples, clinical, account, source)
    if for_training and set(map(key, options.variant_classes or [])) - {"all", "nonsilent"}:
        raise InputError(f"{table.name} is a matrix, which has no classes for `variant_classes`.")
    matrix = read_mutation_matrix(table, options, known, account)
    samples.ignore({name for name, _ in account.left_out})
    chosen = _choose_samples(list(matrix.index), samples, clinical, {}, account)
    matrix = matrix.reindex(list(chosen), fill_value=0).rename(index=chosen)
    panels = find_panels(samples.panels_of(chosen, clinical), matrix, options)
    return Profiles(matrix, {}, samples.by_patient(chosen), panels)


def _mapping(calls: pd.DataFrame, source: str, target: str) -> dict[str, str]:
    """Each value of the column ``source``, mapped to its value in ``target`` if it has exactly one."""
    if all(map(is_missing, calls[target].cat.categories)):
        return {}
    pairs = calls[[source, target]].drop_duplicates().astype(object)
    pairs = pairs[[not is_missing(value) and value != "0" for value in pairs[target]]]
    return dict(pairs.drop_duplicates(source, keep=False).to_numpy())


def _choose_samples(
    names: list[str], samples: Samples, clinical: Clinical | None, cases: Mapping[str, str], account: Account
) -> dict[str, str]:
    """The patient of each sample that is kept."""
    uncalled = samples.without_calls(names, account)
    names = names + uncalled
    doubtful = set(uncalled) if samples.sequenced is None else set()
    account.count("Samples read", len(names))
    owners = (clinical.owners_of(names, cases) if clinical and not samples.owners else {}) | samples.owners
    chosen = one_per_patient(names, owners, samples.kinds, account, doubtful)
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
) -> Profiles:
    names = spellings(standard(name) for name in calls["sample"].unique())
    genes = spellings(gene for gene in calls["gene"].unique() if not is_missing(gene))
    check_shape(len(names), len(genes), source)
    samples.add_stated(*(_mapping(calls, "sample", role) for role in ("patient", "kind", "panel")))
    cases = _mapping(calls, "sample", "case")
    chosen = _choose_samples(sorted(set(names.values())), samples, clinical, cases, account)

    patients, columns = pd.Index(sorted(chosen.values())), pd.Index(sorted(set(genes.values())))
    owners = [chosen.get(names.get(standard(name), "")) for name in calls["sample"].cat.categories]
    row = patients.get_indexer(owners)[calls["sample"].cat.codes]
    spelt = [genes.get(name) for name in calls["gene"].cat.categories]
    column = columns.get_indexer(spelt)[calls["gene"].cat.codes]

    def matrix(wanted: np.ndarray) -> pd.DataFrame:
        wanted = wanted & (row >= 0) & (column >= 0)
        present = np.bincount(column[wanted], minlength=len(columns)) > 0
        values = np.zeros((len(patients), present.sum()), np.int8)
        values[row[wanted], (present.cumsum() - 1)[column[wanted]]] = 1
        return pd.DataFrame(values, patients, columns[present], copy=False)

    kept = counted(calls, column >= 0, options, source, account) & (row >= 0)
    if not kept.any():
        raise InputError(f"{source} has no non-silent somatic call in any tumour. See `variant_classes`.")
    mutations = matrix(kept)
    account.count("Calls counted as mutations", kept.sum())
    note_dates(mutations.columns, account)
    ids = _mapping(calls, "gene", "entrez")
    entrez = {genes[name]: number.removesuffix(".0") for name, number in ids.items() if name in genes}
    stated = samples.panels_of(chosen, clinical)
    panels = None if stated is None else find_panels(stated, matrix(np.ones(len(calls), bool)), options)
    variants = pd.DataFrame(
        {
            "patient": pd.Categorical.from_codes(row[kept], patients),
            "gene": pd.Categorical.from_codes(column[kept], columns),
            "kind": kinds_of(calls["class"][kept]),
        }
    )
    has_kinds = (variants["kind"] != "Other").any()
    return Profiles(mutations, entrez, samples.by_patient(chosen), panels, variants if has_kinds else None)

"""Class labels: from a table, a CLS file, or the expression file's own descriptions of its samples."""

import re
from pathlib import Path
from typing import Any

import pandas as pd

from stratalyst.data import layout
from stratalyst.data.cells import clean, few, key, spellings
from stratalyst.data.clinical import one_row_each, typed
from stratalyst.data.cohort import Account, ExpressionCohort
from stratalyst.data.expression import GEO_DESCRIPTIONS, SYMBOL_COLUMNS, read_samples_by_genes, symbols_in
from stratalyst.data.genes import unversioned
from stratalyst.data.ids import (
    PATIENT_COLUMNS,
    SAMPLE_COLUMNS,
    check_overlap,
    folded,
    loose,
    one_per_patient,
    only_reading,
    paired,
    patient_of,
)
from stratalyst.data.in_memory import open_table
from stratalyst.data.layout import InMemory
from stratalyst.data.spec import Options
from stratalyst.data.tables import Table, column_named
from stratalyst.data.text import read_lines
from stratalyst.errors import InputError

_LABEL = "labels?|class|group|condition|phenotype|diagnosis|diseasestate|subtype|target"
_PATIENT = f"{PATIENT_COLUMNS} caseid donor individual individualid"
_IDS = f"{SAMPLE_COLUMNS} {PATIENT_COLUMNS} caseid id"
_NEVER_GUESSED = re.compile(rf"sex|gender|age.*|batch|{'|'.join([*_IDS.split(), *_PATIENT.split()])}")


def read_labelled(path: Path | InMemory, options: Options, account: Account) -> tuple[ExpressionCohort, str]:
    """The cohort, with NaN for a sample that has no class, and the kind of values (`Matrix.holds`)."""
    source = options.labels or layout.class_file(path)
    is_cls = isinstance(source, Path) and ".cls" in [suffix.lower() for suffix in source.suffixes]
    table = None
    if source and not is_cls:
        table = open_table(source, "|".join([_LABEL, *_IDS.split()]), options.sheets.get("labels"))
    cells = table.frame(with_header=True).stack().unique() if table else []
    matrix = read_samples_by_genes(path, options, set(map(loose, cells)), account)
    values, info = matrix.values, matrix.sample_info
    if isinstance(source, Path) and is_cls:
        info = info.assign(label=_read_cls(source, len(values)))
        column = _label_column(info, options, source.name)
    elif table:
        given = _join(table, values.index, options, account)
        column = _label_column(given, options, table.name, accept_only_column=True)
        given = one_row_each(given.assign(**{column: _in_one_spelling(given[column])}), [column], table.name)
        info = given.join(info.drop(columns=given.columns, errors="ignore"))
        values = values.loc[given.index]
        # A gene with the label column's name would have more distinct values than there are classes.
        if column in values and values[column].nunique() <= given[column].nunique():
            account.note("Columns of the matrix that hold the classes, dropped", [column])
            values = values.drop(columns=column)
    else:
        column = _label_column(info, options, path.name)
    labels = _in_one_spelling(info[column]).rename(column)
    groups, described = patients_of_samples(info, labels.name, options), typed(info, options.decimal)
    cohort = ExpressionCohort(
        values, labels, groups, symbols_in(matrix), sample_info=described, account=account
    )
    return cohort, matrix.holds


def _in_one_spelling(labels: pd.Series) -> pd.Series:
    return labels.map(spellings(labels.dropna()))


def _read_cls(path: Path, n_samples: int) -> list[str]:
    """GSEA's class file: counts, the class names, then a label for each sample in the matrix's order."""
    lines = [words for line in read_lines(path) if (words := clean(line).replace("#", "# ", 1).split())]
    if len(lines) < 3 or lines[1][0] != "#" or not lines[0][0].isdigit():
        raise InputError(
            f"{path.name} is not a CLS file of classes: it needs counts, '# names', then labels."
        )
    names, labels = lines[1][1:], [label for line in lines[2:] for label in line]
    if len(labels) != n_samples:
        raise InputError(f"{path.name} has {len(labels)} labels, but the matrix has {n_samples} samples.")
    codes = list(dict.fromkeys(labels))
    if set(map(key, codes)) <= set(map(key, names)):
        return labels
    if all(map(str.isdigit, codes)) and codes != sorted(codes, key=int):
        raise InputError(
            f"{path.name} can be read in two ways: GSEA gives the first name, {names[0]!r}, to the first label, "
            f"{codes[0]}, and GenePattern gives it to the lowest. Write the classes' names in place of the numbers."
        )
    if all(code.isdigit() and int(code) < len(names) for code in codes):
        return [names[int(label)] for label in labels]
    if len(codes) != len(names):
        raise InputError(f"{path.name} names the classes {few(names)}, but its labels are {few(codes)}.")
    return [names[codes.index(label)] for label in labels]  # Other codes follow the names in order of use.


def _ids_for(samples: pd.Index, ids: pd.Series) -> dict[str, str]:
    """Each sample's id among ``ids``, if it has one. A TCGA barcode also matches its shorter forms."""
    listed = {folded(name): name for name in ids.dropna()}
    found = paired(samples, listed.values())
    for sample in samples:
        beginnings = [sample[:cut] for cut in (25, 20, 16, 15, 12) if patient_of(sample) != sample]
        if own := next((listed[folded(name)] for name in beginnings if folded(name) in listed), None):
            found.setdefault(sample, own)
    return {sample: found[sample] for sample in samples if sample in found}


def _ids_of_labels(frame: pd.DataFrame, table: Table, samples: pd.Index, options: Options) -> str:
    """The column that names most samples. Another that names them too must name the same ones in each row."""
    if options.patient_column:
        return column_named(list(frame.columns), options.patient_column, "patient_column", table.name)
    hits = {name: len(set(_ids_for(samples, frame[name]).values())) for name in frame}
    best, usual = max(hits, key=hits.__getitem__), table.find(_IDS)
    if usual and hits[usual] == hits[best]:
        return usual
    rivals = {
        name: [loose(patient_of(cell or "")) for cell in frame[name]]
        for name in hits
        if hits[name] > hits[best] / 2
    }
    only_reading(rivals or {best: []}, table.name, "patient_column")
    return best


def _join(table: Table, samples: pd.Index, options: Options, account: Account) -> pd.DataFrame:
    """The table's rows under the names of the samples that they describe. A sample may have several."""
    # If a cell of the first row recurs below, it is a class, and that row is no header.
    recurs = any(name and name in table.top_of(name) for name in table.header[1:])
    headless = not table.find(_IDS) and bool(recurs or _ids_for(samples, pd.Series(table.header[:1])))
    frame = table.frame(with_header=headless)
    has_row_numbers = table.may_number_rows() and (table.numbers_rows() or table.find(_IDS))
    if has_row_numbers and not headless and frame.shape[1] > 2:
        frame = frame.iloc[:, 1:]
    column = _ids_of_labels(frame, table, samples, options)
    frame = frame.dropna(subset=column)
    ids, used = frame[column].map(folded), _ids_for(samples, frame[column])
    ours = [used.get(sample, sample) for sample in samples]
    check_overlap(ours, list(frame[column]), f"The expression samples and {table.name}", "patient_column")
    used = {sample: folded(name) for sample, name in used.items()}
    account.count("Rows of the label table", len(frame), f"{table.name}: ids from {column}")
    account.leave_out([sample for sample in samples if sample not in used], f"not in {table.name}")
    unmatched = frame[column][~ids.isin(list(used.values()))]
    account.note_patients("Labels that match no sample", unmatched.unique())
    # A patient's label describes the tumour, so it goes to one tumour and not to the normal beside it.
    by_patient = [sample for sample, form in used.items() if len(form) == 12 and patient_of(sample) != sample]
    for sample in set(by_patient) - one_per_patient(by_patient, {}, {}, account).keys():
        del used[sample]
    pairs = pd.DataFrame({"": list(used.values())}, list(used))
    return pairs.join(frame.drop(columns=column).set_axis(list(ids)), on="").drop(columns="")


def _label_column(info: pd.DataFrame, options: Options, source: str, accept_only_column: bool = False) -> str:
    if options.label_column:
        return column_named(list(info.columns), options.label_column, "label_column", source)
    if accept_only_column and len(info.columns) == 1:
        return info.columns[0]
    possible = [
        name
        for name in info
        if name not in (options.groups, *GEO_DESCRIPTIONS.values())
        and not _NEVER_GUESSED.fullmatch(key(name))
        and 1 < info[name].nunique() <= max(2, len(info) / 2)
        and not set(info[name].dropna().str.casefold()) <= {"male", "female", "m", "f"}
    ]
    usual = [name for name in info if re.fullmatch(f"({_LABEL})(ch2)?", key(name)) and name != options.groups]
    candidates = [name for name in usual if info[name].nunique() > 1] or usual or possible
    if len(candidates) == 1:
        return candidates[0]
    if info.columns.empty:
        raise InputError(f"{source} gives no classes. Set `labels` to a table of samples and their classes.")
    shown = "; ".join(
        f"{name} ({few(info[name].dropna().unique(), 3)})" for name in (candidates or info.columns)[:15]
    )
    raise InputError(f"{source}: which column holds the classes? Set `label_column` to one of: {shown}.")


def patients_of_samples(info: pd.DataFrame, label_column: Any, options: Options) -> pd.Series | None:
    """Each sample's patient, from the column named, or where ids or a patient column show repeats."""
    patients = info.index.to_series().map(patient_of)
    if options.groups:
        named = column_named(list(info.columns), options.groups, "groups", "the label table")
        return _in_one_spelling(info[named]).fillna(patients)
    if column := next((n for n in info if key(n) in _PATIENT.split() and n != label_column), None):
        patients = _in_one_spelling(info[column]).fillna(patients)
    return None if patients.is_unique else patients


def read_annotation(path: Path | InMemory, probes: pd.Index, options: Options) -> pd.Series:
    """The gene symbol of each probe, or NaN. A probe of several genes has them all, as GEO writes them."""
    table = open_table(path, "|".join([*SYMBOL_COLUMNS.split(), "id|idref|probe(set)?(id)?"]))
    frame = table.frame(with_header=table.header[0] in probes)
    wanted = probes.map(unversioned)
    if table.may_number_rows() and len(frame.columns) > 2:
        frame = frame.iloc[:, 1:]
    ids = max(frame, key=lambda name: frame[name].dropna().map(unversioned).isin(wanted).sum())
    column = table.find(SYMBOL_COLUMNS, options.symbol_column, "symbol_column")
    if column not in frame and len(frame.columns) == 2:
        column = frame.columns.drop(ids)[0]
    if column not in frame:
        raise InputError(
            f"{table.name}: which of {few(table.header, 20)} holds the symbols? Set `symbol_column`."
        )
    symbols = frame[column].set_axis(frame[ids].fillna("").map(unversioned)).dropna()
    repeated = symbols.index.duplicated(keep=False)
    several = symbols[repeated].groupby(level=0).agg(lambda names: " /// ".join(names.unique()))
    symbols = pd.concat([symbols[~repeated], several]).reindex(wanted).set_axis(probes)
    if symbols.isna().all():
        raise InputError(f"{table.name} names none of the probes {few(probes)}. It has {few(frame[ids])}.")
    return symbols

"""Long tables, with a row for each call: MAF, Xena, ICGC, ANNOVAR, and any other list of samples and genes."""

import re
from collections.abc import Collection
from pathlib import Path

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals

from stratalyst.data.cells import few, is_missing, key, too_many
from stratalyst.data.cohort import Account
from stratalyst.data.ids import PATIENT_COLUMNS, SAMPLE_COLUMNS, id_column, names_of_files
from stratalyst.data.mutation_matrix import is_matrix
from stratalyst.data.orientation import are_genes
from stratalyst.data.panels import PANEL_COLUMNS
from stratalyst.data.spec import Options
from stratalyst.data.tables import Table
from stratalyst.data.variants import NO_CLASS, is_known, is_not_somatic, rows_where, terms_of
from stratalyst.errors import InputError

_GENE_MODELS = ("refgene", "refgenewithver", "knowngene", "ensgene", "")
_FORMATS = [
    ("MAF", {"sample": "tumorsamplebarcode", "gene": "hugosymbol"}),
    ("Xena", {"sample": "sample sampleid", "gene": "gene", "class": "effect"}),
    ("ICGC", {"sample": "icgcspecimenid icgcdonorid", "gene": "geneaffected", "class": "consequencetype"}),
    *(
        ("ANNOVAR", {"gene": f"gene{m}", "class": f"exonicfunc{m}", "region": f"func{m}"})
        for m in _GENE_MODELS
    ),
]
"""A table that has all of a format's columns is of that format, whatever else it has."""
_SAMPLES = (
    "tumorsamplebarcode tumoursamplebarcode",
    SAMPLE_COLUMNS,
    PATIENT_COLUMNS,
    "tumorsample tumor tumour individual donor",
    "caseid case",
)
_CLASSES = "variantclassification effect consequence oneconsequence consequencetype mutationtype"
_COLUMNS = {
    "gene": "hugosymbol genesymbol symbol gene genename hugo generefgene genes entrezgeneid entrezid geneid",
    "class": f"{_CLASSES} exonicfuncrefgene exonicfunc classification mutationclass class mutated",
    "status": "mutationstatus somaticstatus",
    "validation": "validationstatus",
    "filter": "filter",
    "entrez": "entrezgeneid entrezid",
    "patient": "patientid patient casesubmitterid icgcdonorid",
    "case": "caseid",
    "kind": "sampletype",
    "panel": PANEL_COLUMNS,
}
_AMBIGUOUS = {
    "class": "variantclass type mutationdescription",
    "status": "status ms origin result value freq",
}
"""Headings that have a role only where their cells show it."""
_ROLES = ("sample", *_COLUMNS)
_HEADING = re.compile(r"\D*(patient|sample|tumou?r|subject|gene|symbol|mutat)\D*|id|name|hgnc|[vx]\d", re.I)
_NO_NAME = re.compile(r"tumou?r(_?sample)?|sample1?|_*unknown_*", re.I)
"""What vcf2maf, Funcotator and the callers write where nobody gave the tumour a name."""


def known_words(options: Options) -> str:
    """A pattern for the headings of any table of calls."""
    own = [key(name) for name in (options.sample_column, options.gene_column, options.class_column) if name]
    return "|".join([*" ".join([*_SAMPLES, "id", *_COLUMNS.values()]).split(), *own])


def read_calls(table: Table, options: Options, known: Collection[str]) -> pd.DataFrame | None:
    """One categorical column for each role, or None if the table is a matrix. ``attrs`` names the columns used."""
    if any(row[0].startswith("##fileformat=VCF") for row in table.preamble) or table.header[0] == "#CHROM":
        raise InputError(f"{table.name} is a VCF, which names no genes. Convert it to a MAF with vcf2maf.")
    kind, found = _columns(table, options)
    places, headless = {role: table.header.index(name) for role, name in found.items()}, False
    has_classes = "region" in found or table.find(_CLASSES)
    if "gene" not in found or not ("sample" in found or has_classes):
        if not has_classes and is_matrix(table):
            return None
        places, headless = _pair_of_columns(table, places, known)
    for role in places.keys() & {"sample", "gene", "class"}:
        if table.header.count(name := table.header[places[role]]) > 1:
            raise InputError(f"{table.name} has two columns named {name!r}. Rename one.")
    columns = table.coded([*places.values()], with_header=headless)
    calls = pd.DataFrame(dict(zip(places, columns, strict=True)))
    if "region" in calls:  # ANNOVAR gives a class only inside exons, so a splice site has just its region.
        has_no_class = rows_where(calls["class"], is_missing)
        classes = calls["class"].astype(object).mask(has_no_class, calls.pop("region"))
        calls["class"] = classes.astype("category")
    if "sample" in calls and not headless:  # Files joined end to end repeat their header.
        calls = calls[~calls["sample"].isin([table.header[places["sample"]], "Total", "TOTAL"])]
    status_heading = key(table.header[places["status"]]) if "status" in places else ""
    if status_heading in _AMBIGUOUS["status"].split() and _is_patient_status(calls):
        del calls["status"], places["status"]
    calls = with_every_role(calls)
    used = [
        f"{role}: column {i + 1}" if headless else f"{role}: {table.header[i]}" for role, i in places.items()
    ]
    calls.attrs = {"columns": f"{kind}; {', '.join(used)}", "has_samples": "sample" in places}
    return calls


def _columns(table: Table, options: Options) -> tuple[str, dict[str, str]]:
    """The table's format, and the column of each role that it has."""
    formats = ((kind, own) for kind, own in _FORMATS if all(map(table.find, own.values())))
    kind, own = next(formats, ("a table of calls", {}))
    found = {role: table.find(names) for role, names in (_COLUMNS | own).items()}
    for role, given in {"gene": options.gene_column, "class": options.class_column}.items():
        if given:
            found[role] = table.find("", given, f"{role}_column")
    if options.class_column:
        found.pop("region", None)
    if options.sample_column or "sample" not in own:
        kinds = _SAMPLES if _id_names_variants(table) else (*_SAMPLES, "id")
        found["sample"] = id_column(table, kinds, options.sample_column, "sample_column")
    if found["gene"] and found["sample"]:
        found["status"] = found["status"] or table.find(_AMBIGUOUS["status"])
        column = table.find(_AMBIGUOUS["class"])
        cells = table.top_of(column) if column and not found["class"] else []
        if any(is_known(terms_of(cell)[0]) for cell in cells if len(cell) > 2):
            found["class"] = column
    return kind, {role: found[role] or "" for role in (*_ROLES, "region") if found.get(role) is not None}


def _id_names_variants(table: Table) -> bool:
    """Whether a column "ID" would name variants: beside a chromosome, or with dbSNP's or COSMIC's ids."""
    ids = [cell for name in table.header if key(name) == "id" for cell in table.top_of(name)]
    return bool(table.find("chr chrom chromosome")) or any(re.match(r"rs\d|COS[MV]", cell) for cell in ids)


def _is_patient_status(calls: pd.DataFrame) -> bool:
    """Whether a status describes the patient, as that of survival does, and not each call."""
    varies = calls.groupby("sample", observed=True)["status"].nunique().max() > 1
    return not varies and not any(map(is_not_somatic, calls["status"].cat.categories))


def _pair_of_columns(
    table: Table, places: dict[str, int], known: Collection[str]
) -> tuple[dict[str, int], bool]:
    """Which of two columns holds the samples and which the genes, and whether they have no header."""
    has_row_numbers = table.may_number_rows() and len(table.header) == 3
    pair = range(1 if has_row_numbers else 0, len(table.header))
    if len(pair) != 2 or places.keys() - {"sample", "gene", "patient", "case", "entrez"}:
        role = "sample" if "gene" in places else "gene"
        raise InputError(
            f"{table.name} is not a matrix of mutations, and none of its columns ({few(table.header, 20)}) is "
            f"known to hold the {role}s. Name it with `{role}_column`."
        )
    headings = [i for i in pair if _HEADING.fullmatch(table.header[i])]
    # "PatientA" looks like a heading, but it is an id if a cell below it, such as "PatientB", does too.
    is_headed = any(not any(_HEADING.fullmatch(row[i]) for row in table.head) for i in headings)
    headless = not (places or has_row_numbers or is_headed or table.header == ["0", "1"])
    first, second = ({row[i] for row in [table.header, *table.head]} for i in pair)
    if places:
        swapped = places.get("gene") == pair[0] or places.get("sample") == pair[1]
    else:
        swapped = bool(are_genes(first, second, known))
    return dict(zip(("sample", "gene"), pair[::-1] if swapped else pair, strict=True)), headless


def with_every_role(calls: pd.DataFrame) -> pd.DataFrame:
    """Calls with the columns they lack filled in. With no class column, every call counts."""
    absent = {role: NO_CLASS if role == "class" else "" for role in _ROLES if role not in calls}
    return calls.assign(**{role: _filled_with(value, len(calls)) for role, value in absent.items()})


def _filled_with(value: str, n_rows: int) -> pd.Categorical:
    return pd.Categorical.from_codes(np.zeros(n_rows, np.int8), pd.Index([value], dtype=object))


def joined(parts: dict[Path, pd.DataFrame], source: str, account: Account) -> pd.DataFrame:
    """The calls of all files. In a folder, a file whose tumour has no name of its own gives it the file's."""
    empty = [file.name for file, calls in parts.items() if calls.empty]
    if len(empty) == len(parts):
        raise InputError(f"{source} has a header and no calls.")
    account.leave_out(empty, "a file with no calls, which names no patient (list them in `samples`)")
    is_folder, parts = len(parts) > 1, {file: calls for file, calls in parts.items() if len(calls)}
    unnamed = [file for file, calls in parts.items() if _has_no_name(calls)] if is_folder else []
    for file, name in zip(unnamed, names_of_files(unnamed), strict=True):
        parts[file]["sample"] = _filled_with(name, len(parts[file]))
    account.note_patients("Tumours named after their files", [file.name for file in unnamed])
    if not is_folder and not next(iter(parts.values())).attrs["has_samples"]:
        raise InputError(
            f"{source} has no column known to hold the samples. Name it with `sample_column`, or give a folder "
            "with one such file for each tumour."
        )
    calls = pd.DataFrame({role: union_categoricals([own[role] for own in parts.values()]) for role in _ROLES})
    layouts = "; ".join(sorted({own.attrs["columns"] for own in parts.values()}))
    files = f"{len(parts):,} files" if is_folder else source
    account.count("Calls read", len(calls), f"{files}: {layouts}")
    nameless = rows_where(calls["sample"], is_missing)
    if too_many(nameless.sum(), len(calls), share=0.01):
        raise InputError(
            f"{source}: {nameless.sum():,} rows have no id ({layouts}), the first with the gene "
            f"{calls['gene'][nameless].iloc[0]!r}. Fill it in on every row, or name another `sample_column`."
        )
    account.note_fault("Calls with no sample id, dropped", calls["gene"][nameless])
    return _one_gene_a_row(calls[~nameless] if nameless.any() else calls)


def _has_no_name(calls: pd.DataFrame) -> bool:
    return all(_NO_NAME.fullmatch(name) or is_missing(name) for name in calls["sample"].unique())


def _one_gene_a_row(calls: pd.DataFrame) -> pd.DataFrame:
    """ANNOVAR writes ``CDKN2A;CDKN2B`` where genes overlap, and ``TP53(NM_000546:exon5)`` at a splice site."""
    names = calls["gene"].cat.categories
    bare = names.str.replace(r"\([^)]*[:=][^)]*\)", "", regex=True)
    genes = bare.str.split(r" *(?:[;,]|\\x3b) *", regex=True)
    if all(own == [name] for own, name in zip(genes, names, strict=True)):
        return calls
    calls = calls.assign(gene=genes.to_numpy()[calls["gene"].cat.codes]).explode("gene", ignore_index=True)
    return calls.astype({"gene": "category"})

"""Gene sets: two built-in collections, or a GMT file."""

import csv
from pathlib import Path

import pandas as pd

from stratalyst.data.cells import clean
from stratalyst.data.cohort import Account, ExpressionCohort, MutationCohort
from stratalyst.data.downloads import fetch
from stratalyst.data.genes import GeneMatcher
from stratalyst.data.spec import GENE_SETS
from stratalyst.data.text import read_lines
from stratalyst.errors import InputError


def read_gene_sets(source: str | Path = "oncogenic") -> dict[str, list[str]]:
    """The genes of each set, by its name.

    ``source`` is ``"oncogenic"`` (the ten pathways of Sanchez-Vega et al. 2018), ``"hallmark"`` (MSigDB's fifty;
    Liberzon et al. 2015) or a GMT file: on each line a name, a description and genes, separated by tabs.
    """
    match str(source).lower():
        case "none":
            return {}
        case "oncogenic":
            table = pd.read_csv(fetch(GENE_SETS["oncogenic"]), sep="\t")
            return table.groupby("Pathway")["Gene"].agg(list).to_dict()
        case "hallmark":
            return _read_gmt(fetch(GENE_SETS["hallmark"]))
    return _read_gmt(Path(source).expanduser())


def load_gene_sets(cohort: MutationCohort | ExpressionCohort) -> dict[str, list[str]]:
    """The sets that a cohort's ``gene_sets`` names, held to its genes, which old symbols and Entrez ids match too.

    By default they are the oncogenic pathways, the hallmarks for expression, or what a simulation planted. Probes
    go by their symbols.
    """
    source = cohort.options.get("gene_sets")
    if cohort.planted and not source:
        return cohort.planted if isinstance(cohort.planted, dict) else {"planted genes": cohort.planted}
    if isinstance(cohort, MutationCohort):
        usual, entrez, genes = "oncogenic", cohort.entrez, list(cohort.mutations.columns)
    else:
        usual, entrez = "hallmark", {}
        genes = list(cohort.expression if cohort.symbols is None else cohort.symbols)
    sets = read_gene_sets(source or usual)
    matcher = GeneMatcher(False if cohort.planted else cohort.options.get("gene_aliases"), entrez, Account())
    names = matcher.match(sorted(set().union(*sets.values())), genes)
    return {name: sorted({names[gene] for gene in own if gene in names}) for name, own in sets.items()}


def _read_gmt(path: Path) -> dict[str, list[str]]:
    sets: dict[str, list[str]] = {}
    for number, line in enumerate(read_lines(path), start=1):
        cells = [clean(cell) for cell in next(csv.reader([line], delimiter="\t"), [])]
        if not any(cells) or cells[0].startswith("#"):
            continue
        genes = list(dict.fromkeys(filter(None, cells[2:])))
        if not cells[0] or not genes:
            raise InputError(
                f"{path}, line {number}, is not a gene set. A line of a GMT file holds a name, a description and "
                "then the genes, with tabs between them."
            )
        if sets.setdefault(cells[0], genes) != genes:
            raise InputError(f"{path} has two different sets named {cells[0]!r}. Rename one.")
    if not sets:
        raise InputError(f"{path} holds no gene set.")
    return sets

"""The same gene under different names: letter case, Entrez and Ensembl ids, and old symbols."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pandas as pd

from stratalyst.data.cells import MONTH, clean, few
from stratalyst.data.cohort import Account
from stratalyst.data.downloads import DownloadError, fetch
from stratalyst.data.layout import fields_of
from stratalyst.data.tables import Table
from stratalyst.data.text import read_lines
from stratalyst.errors import InputError

_DATE = re.compile(
    rf"\d\d?[-/. ]+{MONTH}\.?([-/ ]\d{{2,4}})?|{MONTH}[-/ ]\d\d?|\d{{1,4}}([-/.])\d\d?\2\d{{1,4}}( .*)?",
    re.I,
)


def unversioned(name: str) -> str:
    """A name in capitals, without the version that Ensembl adds to its ids."""
    name = name.upper()
    return re.sub(r"(?<=\d)\.\d+$", "", name) if name.startswith("ENS") else name


@dataclass(frozen=True)
class GeneTable:
    """NCBI's human genes. Names are in capitals."""

    symbols: dict[str, str]
    """The official symbol of each Entrez id."""
    official: dict[str, str]
    """The Entrez id of each official symbol and Ensembl id."""
    synonyms: dict[str, list[str]]
    """The Entrez ids that list each synonym."""

    def gene(self, name: str, stated: str | None = None) -> str | None:
        """A name's Entrez id: by official symbol, else as its file states, else by a sole synonym."""
        name = re.sub(r"^(\d+)\.0$", r"\1", unversioned(name))
        if name.isdigit():
            return name
        listed = self.synonyms.get(name, [])
        return self.official.get(name) or stated or (listed[0] if len(listed) == 1 else None)


@cache
def _read_gene_table(path: Path) -> GeneTable:
    info = pd.read_csv(
        path, sep="\t", usecols=["GeneID", "Symbol", "Synonyms", "dbXrefs"], dtype=str, na_filter=False
    )
    official: dict[str, str] = {}
    synonyms = defaultdict(list)
    for gene, symbol, others, references in info.to_numpy():
        for name in (symbol.upper(), *re.findall(r"ENSG\d+", references)):
            official.setdefault(name, gene)
        for name in set(others.upper().split("|")):
            synonyms[name].append(gene)
    return GeneTable(dict(zip(info["GeneID"], info["Symbol"], strict=True)), official, dict(synonyms))


class GeneMatcher:
    """Matches gene names, fetching NCBI's table only once some name needs it.

    ``aliases`` is the parameter ``gene_aliases``. With None, a table that cannot be fetched is an entry in
    the account, so that files which match as they are can be used offline.
    """

    def __init__(self, aliases: bool | None, entrez: Mapping[str, str], account: Account) -> None:
        self._aliases, self._entrez, self._account = aliases, entrez, account
        self._table: GeneTable | None = None
        self.failure = ""
        """Why old symbols and ids could not be matched, if they could not."""

    def table(self) -> GeneTable | None:
        if self._table is None and self._aliases is not False and not self.failure:
            try:
                self._table = _read_gene_table(fetch("Homo_sapiens.gene_info.gz"))
            except DownloadError as error:
                if self._aliases:
                    raise
                self.failure = f" Old symbols and Entrez ids were not matched, since {error}"
        return self._table

    def match(self, names: Collection[str], targets: Collection[str]) -> dict[str, str]:
        """The target that each name stands for, where it has one."""
        spelt = {unversioned(name): name for name in sorted(targets, reverse=True)}
        spelt |= {name: name for name in targets}
        found = {}
        for name in names:
            entrez = self._entrez.get(name, "")
            if target := spelt.get(name) or spelt.get(unversioned(name)) or spelt.get(entrez):
                found[name] = target
        unmatched = [name for name in names if name not in found]
        if not unmatched:
            return found
        if (table := self.table()) is None:
            if self.failure:
                what = "Gene names NOT checked for old symbols or ids, which may change the result"
                self._account.count(what, len(unmatched), self.failure.strip())
            return found
        # Official symbols come last, so that they win over a target that is an old name for the same gene.
        ordered = sorted(targets, key=lambda name: (name.upper() in table.official, name))
        by_id = {table.gene(name, self._entrez.get(name)): name for name in ordered}
        by_id.pop(None, None)
        aliased, ambiguous = {}, []
        for name in unmatched:
            if (gene := table.gene(name, self._entrez.get(name))) in by_id:
                aliased[name] = by_id[gene]
            elif gene is None and by_id.keys() & (genes := table.synonyms.get(name.upper(), [])):
                ambiguous.append(f"{name} ({' or '.join(table.symbols[gene] for gene in genes)})")
        changes = [f"{old} to {new}" for old, new in aliased.items()]
        self._account.note("Genes matched by NCBI's table", changes)
        self._account.note("Old symbols that stand for several genes, left unmatched", ambiguous)
        return found | aliased

    def once_called(self, old: Collection[str], names: Collection[str]) -> set[str]:
        """Those of ``names`` that have a synonym among the ``old`` symbols, other than a symbol still in use."""
        if set(names) <= set(old) or (table := self.table()) is None:
            return set()
        lapsed = [name.upper() for name in old if name.upper() not in table.official]
        return {table.symbols[gene] for name in lapsed for gene in table.synonyms.get(name, [])} & set(names)

    def listed(self, wanted: list[str], names: Collection[str]) -> set[str]:
        """Those of ``names`` that are on a `gene_list`."""
        found = self.match(wanted, names)
        if not found:
            raise InputError(
                f"`genes`: none of {few(wanted)} is among the data's {few(names)}.{self.failure}"
            )
        lacking = [gene for gene in wanted if gene not in found]
        self._account.note("Genes on the `genes` list that the data lack", lacking)
        note_dates(wanted, self._account)
        return set(found.values())


def panel_fields(path: Path) -> dict[str, str]:
    """The fields of a gene panel in cBioPortal's form; none if the file is something else."""
    with suppress(InputError):  # A workbook is no text.
        if any(line.startswith("gene_list:") for line in read_lines(path)):
            return fields_of(path)
    return {}


def gene_list(genes: Path | list[str]) -> list[str]:
    """The distinct names that the parameter ``genes`` lists."""
    if isinstance(genes, Path) and (panel := panel_fields(genes)):
        genes = panel["gene_list"].split()
    elif isinstance(genes, Path):
        table = Table(genes)
        column = table.find("hugosymbol genesymbol symbol gene genes genename")
        if column is None:  # With no heading, every cell is a gene: a column, a line or a GMT set.
            lines = [line for line in table.all_lines() if not line.startswith("#")]
            genes = [cell for line in lines for cell in line.split("\t")]
        else:
            genes = list(table.frame()[column].dropna())
    return list(dict.fromkeys(filter(None, map(clean, genes))))


def merge_columns(mutations: pd.DataFrame, names: Mapping[str, str]) -> pd.DataFrame:
    """Rename genes. Where several get one name, a mutation under any of them counts."""
    renamed = pd.Index([names.get(name, name) for name in mutations.columns])
    if renamed.is_unique:
        return mutations.set_axis(renamed, axis=1, copy=False)
    values, repeats, unique = mutations.to_numpy(), renamed.duplicated(), renamed.unique()
    merged = values[:, ~repeats]
    for place in repeats.nonzero()[0]:
        merged[:, unique.get_loc(renamed[place])] |= values[:, place]
    return pd.DataFrame(merged, mutations.index, unique, copy=False)


def note_dates(names: Iterable[str], account: Account) -> None:
    """Report symbols that Excel has made dates. 1-Mar may be MARCH1 or MARC1, so none is guessed back."""
    names = list(names)
    dates = [name for name in names if not name.isalnum() and _DATE.fullmatch(name)]
    if sum(map(str.isdigit, names)) < len(names) / 10:  # Among symbols, a date may be Excel's day number.
        dates += [name for name in names if name.isdigit() and re.fullmatch(r"(3[6-9]|4\d)\d{3}", name)]
    account.note("Gene symbols that Excel turned into dates", dates)

"""Gene panels. A gene that was not sequenced is not unmutated, so a cohort keeps the genes that all panels cover."""

import re
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from stratalyst.data import layout
from stratalyst.data.cells import few, key
from stratalyst.data.cohort import Account
from stratalyst.data.genes import GeneMatcher, panel_fields
from stratalyst.data.in_memory import open_table
from stratalyst.data.layout import InMemory
from stratalyst.data.spec import Options
from stratalyst.errors import InputError

PANEL_COLUMNS = "genepanel genepanelid seqassayid panel panelid panelname panelversion sequencingpanel"
EXOME = "exome"
_EXOME_OR_GENOME = re.compile(r"wes|wxs|wgs|wxswgs|(whole)?(exome|genome)(sequencing)?")
_MAX_LEFT_OUT = 0.1
"""The share of the patients, or else two of them, who may be left out to save most of the genes."""


@dataclass
class Panels:
    of_patient: pd.Series
    genes: dict[str, set[str]]
    """What each panel is known to cover. An exome or a genome is not here."""
    listed: list[str]
    """The panels whose genes come from a list, and not from their calls."""


def find_panels(of_patient: pd.Series | None, called: pd.DataFrame, options: Options) -> Panels | None:
    """Each panel's genes: from its list, or else those ``called`` (patients by genes, silent calls included)."""
    if isinstance(options.panels, str) and options.panels.lower() == "none":
        return None
    if of_patient is None:
        if options.panels:
            raise InputError(
                "`panels` lists genes, but no table has a column GENE_PANEL that says who had which."
            )
        return None
    lists = {key(name): genes for name, genes in _read_lists(options).items()}
    matcher = GeneMatcher(options.gene_aliases, {}, Account())
    panels = Panels(of_patient, {}, [])
    for name, own in of_patient.groupby(of_patient):
        seen = list(called.columns[called.loc[own.index].any()])
        if key(name) in lists:
            genes = lists[key(name)]
            panels.genes[name] = {*genes, *matcher.match(genes, list(called.columns)).values()}
            # A list's old symbol may stand for several genes, as MLL2 does. The panel's calls show which.
            panels.genes[name] |= matcher.once_called(genes, seen)
            panels.listed.append(name)
        elif not _EXOME_OR_GENOME.fullmatch(key(name)):
            panels.genes[name] = set(seen)
    return panels


def _read_lists(options: Options) -> dict[str, list[str]]:
    """The study's own panels and then the user's: cBioPortal's files, or a table of panels and genes."""
    sources: list[Path | InMemory] = [*(layout.panel_files(options.mutations) if options.mutations else [])]
    if isinstance(options.panels, InMemory):
        sources.append(options.panels)
    elif options.panels:
        sources += layout.files_in(Path(options.panels))
    lists = {}
    for source in sources:
        if isinstance(source, Path) and (fields := panel_fields(source)):
            lists[fields.get("stable_id", source.stem)] = fields["gene_list"].split()
            continue
        table = open_table(source, "|".join([*PANEL_COLUMNS.split(), "hugosymbol|gene|symbol"]))
        panel, gene = table.find(PANEL_COLUMNS), table.find("hugosymbol genesymbol symbol gene")
        if not panel or not gene:
            raise InputError(
                f"{table.name} is neither a cBioPortal gene panel nor a table of `panel` and `gene`."
            )
        lists |= table.frame().dropna(subset=gene).groupby(panel)[gene].agg(list).to_dict()
    return lists


def on_shared_genes(
    mutations: pd.DataFrame, panels: Panels | None, account: Account
) -> tuple[pd.DataFrame, list[str] | None]:
    """The mutations in the genes that every patient was tested for; and those genes, if they are known."""
    if panels is None:
        return mutations, None
    of_patient = panels.of_patient[mutations.index]
    sizes = of_patient.value_counts().sort_index()
    narrowest_first = sorted(
        panels.genes.keys() & set(sizes.index), key=lambda name: (len(panels.genes[name]), name)
    )
    if not narrowest_first:
        return mutations, None

    def covered(names: list[str]) -> set[str]:
        return set.intersection(*(panels.genes[name] for name in names)) if names else set(mutations.columns)

    # Rare panels may be left out, narrowest first. Stop once half of the genes that this could give are shared.
    few_patients = max(_MAX_LEFT_OUT * len(mutations), min(2, len(mutations) // 4))
    rare = [name for name in narrowest_first if sizes[name] <= few_patients]
    choices = [rare[:n] for n in range(len(rare) + 1) if sizes[rare[:n]].sum() <= few_patients]
    shared = [covered([name for name in narrowest_first if name not in dropped]) for dropped in choices]
    first = next(n for n, genes in enumerate(shared) if 2 * len(genes) >= len(shared[-1]))
    genes, left_out = shared[first], of_patient.isin(choices[first])

    known_by = {name: "list" if name in panels.listed else "calls" for name in narrowest_first}
    shown = [
        f"{name} ({sizes[name]:,} patients, {len(panels.genes[name]):,} genes by its {known_by[name]})"
        for name in known_by
    ]
    account.note("Gene panels", shown, most=12)
    account.leave_out(
        mutations.index[left_out], "on a panel that would cost everyone most genes", is_fault=True
    )
    mutations = mutations[~left_out]
    carriers = mutations.sum().drop(list(genes), errors="ignore").sort_values(ascending=False, kind="stable")
    if carriers.empty:
        return mutations, sorted(genes) if set(narrowest_first) <= set(panels.listed) else None
    kept = mutations.drop(columns=carriers.index)
    if 2 * kept.any(axis=1).sum() < mutations.any(axis=1).sum():
        raise InputError(
            f"The gene panels share so few genes ({len(genes):,}) that most mutated patients would have no mutation "
            f"left: {few(shown)}. List their genes under `panels`, or choose among them with `keep`."
        )
    share = carriers.sum() / mutations.to_numpy().sum()
    cost = f"{share:.0%} of the mutations, most in {few(carriers.index)}"
    account.count("Genes that not every panel is known to cover, dropped", len(carriers), cost, is_fault=True)
    return kept, sorted(genes)

"""Join mutations to outcomes by patient and to the network by gene, accounting for everything on the way."""

import json
from collections.abc import Collection
from dataclasses import replace

import networkx as nx
import pandas as pd

from stratalyst.data.cells import few
from stratalyst.data.clinical import kept_by
from stratalyst.data.cohort import Account, MutationCohort
from stratalyst.data.genes import GeneMatcher, gene_list, merge_columns
from stratalyst.data.ids import check_overlap, folded, paired
from stratalyst.data.mutations import Profiles, note_reading
from stratalyst.data.outcome_rows import check_losses
from stratalyst.data.panels import Panels, on_shared_genes
from stratalyst.data.spec import DataSpec
from stratalyst.data.survival import with_outcome
from stratalyst.errors import InputError


def match_patients(
    cohort: MutationCohort, spec: DataSpec, profiles: Profiles
) -> tuple[MutationCohort, list[str] | None]:
    """Apply ``keep`` and the gene panels, and reduce a whole clinical table to the sequenced patients' outcomes.

    Also gives the genes that the panels share, if they are known.
    """
    mutations, clinical, account = cohort.mutations, cohort.survival, cohort.account
    account.count("Sequenced patients", len(mutations))
    if len(clinical):
        check_overlap(
            mutations.index, clinical.index, "The mutations and the clinical table", "patient_column"
        )
    clinical_ids = paired(mutations.index, clinical.index)
    unsequenced = clinical.index.drop(list(clinical_ids.values()))
    account.note_patients("Patients of the clinical table who were not sequenced", unsequenced)
    respelt = [f"{ours} as {name}" for ours, name in clinical_ids.items() if folded(ours) != folded(name)]
    account.note_patients("Patients matched under an id that R or a file's name had changed", respelt)
    clinical = clinical.loc[list(clinical_ids.values())].set_axis(list(clinical_ids))
    table = clinical.reindex(mutations.index)
    table = table.join(profiles.samples.drop(columns=table.columns, errors="ignore"))
    if spec.keep:
        mutations = mutations.loc[kept_by(table, spec.keep, account)]
    mutations, panel = on_shared_genes(mutations, profiles.panels, account)
    account.count("Patients in the cohort", len(mutations))
    survival = counted_outcomes(table.loc[mutations.index], clinical.index, cohort.endpoint, account)
    if len(clinical):
        _check_mutated_are_scored(mutations.any(axis=1), survival.index)
    reference = classes_among(cohort.reference, mutations.index)
    known = classes_among(cohort.known_classes, mutations.index)
    cohort = replace(cohort, mutations=mutations, survival=survival, reference=reference, known_classes=known)
    return cohort, panel


def counted_outcomes(table: pd.DataFrame, listed: pd.Index, endpoint: str, account: Account) -> pd.DataFrame:
    """The rows of a cohort's table that have an outcome. ``listed`` are those whom the clinical table has."""
    check_losses(table, "The clinical table")
    survival = with_outcome(table)
    survival = survival.loc[:, survival.notna().any() | survival.columns.isin(["time", "event"])]
    if len(listed):
        unlisted = table.index.difference(listed)
        account.leave_out(unlisted, "not in the clinical table (clustered, not scored)")
        incomplete = table.index.difference(survival.index).difference(unlisted)
        account.leave_out(incomplete, f"no {endpoint} time or status (clustered, not scored)")
    account.count(f"Patients matched to an outcome ({endpoint})", len(survival))
    account.count(f"{endpoint} events", survival["event"].sum())
    survival.attrs["endpoint"] = endpoint
    return survival


def _check_mutated_are_scored(is_mutated: pd.Series, scored: pd.Index) -> None:
    unscored = is_mutated.index[is_mutated].difference(scored)
    if len(unscored) > max(1, is_mutated.sum() / 2) and is_mutated[scored].mean() < 0.5:
        raise InputError(
            f"{len(unscored):,} of the {is_mutated.sum():,} patients with a mutation have no outcome, such as "
            f"{few(unscored, 3)}, and most of those with one have no mutation, such as {few(scored, 3)}. The calls "
            "seem to name their samples otherwise than the study's tables: check `sample_column` and `samples`."
        )


def classes_among(classes: pd.Series | None, patients: pd.Index) -> pd.Series | None:
    """These patients' classes, if they have two or more."""
    own = None if classes is None else classes[classes.index.isin(patients)].dropna()
    return own if own is not None and own.nunique() > 1 else None


def check_events(survival: pd.DataFrame, n_patients: int, endpoint: str) -> None:
    if survival.empty:
        raise InputError(f"None of the {n_patients:,} patients has a time and status for {endpoint}.")
    if not survival["event"].any():
        raise InputError(
            f"There are no deaths or other {endpoint} events among the {len(survival):,} patients with an "
            "outcome, so survival cannot be compared. Check `status_column` and `event_values`, or choose "
            "another `endpoint`."
        )


def match_genes(
    cohort: MutationCohort,
    spec: DataSpec,
    shared: list[str] | None = None,
    model_genes: Collection[str] | None = None,
    panels: Panels | None = None,
) -> MutationCohort:
    """Give the mutations and the network (or a model's genes) the same names, and apply ``genes``.

    ``shared`` are the genes to which gene panels held the cohort. A model holds new patients to them too.
    New patients keep all their genes, and the frame notes their listed ``panels``.
    """
    mutations, network, account = cohort.mutations, cohort.network, cohort.account
    aliases = False if cohort.planted else spec.gene_aliases  # Simulated genes have no other names.
    matcher = GeneMatcher(aliases, cohort.entrez, account)
    targets, owner = (network, "network") if model_genes is None else (model_genes, "model")
    found = matcher.match(list(mutations.columns), targets)
    if model_genes is None and _are_ids(network) and not _are_ids(mutations.columns):
        labels = _symbols(network, found, mutations.columns, matcher)
        targets = network = nx.relabel_nodes(network, labels)
        found = {name: labels[node] for name, node in found.items()}
    mutations = merge_columns(mutations, found)
    unrecorded = GeneMatcher(aliases, cohort.entrez, Account())

    def renamed(genes: Collection[str]) -> list[str]:
        names = unrecorded.match(genes, targets) | found
        return sorted({names.get(gene, gene) for gene in genes})

    panel = renamed(shared) if shared else None
    if spec.genes is not None:
        wanted = gene_list(spec.genes)
        mutations = mutations.loc[:, mutations.columns.isin(matcher.listed(wanted, mutations.columns))]
        listed = unrecorded.listed(wanted, [*targets, *mutations.columns])
        panel = sorted(listed.intersection(panel or listed))

    inside = mutations.columns.isin(list(targets))
    mutated = mutations.to_numpy().any(axis=1)
    unplaced = mutated & ~mutations.to_numpy().any(axis=1, where=inside)
    # Another species shares about a tenth of its symbols, which shows in the patients left with no gene.
    share = inside.sum() / min(len(inside), len(targets))
    too_few = share < 0.05 or (share < 0.15 and unplaced.sum() > mutated.sum() / 4)
    if too_few and (model_genes is None or len(inside) >= 10):
        raise InputError(
            f"Almost no genes are in the {owner}: {inside.sum():,} of {len(inside):,}. The mutations have "
            f"{few(mutations.columns[~inside])}, and the {owner} has {few(targets)}. Check that both are of "
            f"one species and use gene symbols or Entrez ids.{matcher.failure}"
        )
    if model_genes is None:
        edges = f"{network.number_of_edges():,} edges"
        account.count("Genes in the network", len(network), ", ".join(filter(None, [network.name, edges])))
    _count_genes(mutations, inside, owner, account)
    account.leave_out(mutations.index[~mutated], "no mutation that counts (no subtype)")
    lost = "no NBS subtype" if model_genes is None else "no subtype"
    account.leave_out(mutations.index[unplaced], f"no mutated gene in the {owner} ({lost})")
    mutations = mutations.rename_axis("patient")
    note_reading(mutations, spec, panel)
    if panels:
        members = panels.of_patient.groupby(panels.of_patient).groups
        noted = [
            {"genes": renamed(panels.genes[name]), "patients": list(members[name])} for name in panels.listed
        ]
        mutations.attrs["panels"] = json.dumps(noted)
    variants = _variants_within(cohort.variants, mutations, found)
    return replace(cohort, mutations=mutations, network=network, variants=variants)


def _variants_within(
    variants: pd.DataFrame | None, mutations: pd.DataFrame, names: dict[str, str]
) -> pd.DataFrame | None:
    """The calls of these patients and genes, under the genes' new ``names``."""
    if variants is None:
        return None
    renamed = [names.get(gene, gene) for gene in variants["gene"].cat.categories]
    genes = pd.Categorical(renamed, mutations.columns)
    patients = variants["patient"].cat.set_categories(mutations.index)
    return variants.assign(patient=patients, gene=genes[variants["gene"].cat.codes]).dropna(ignore_index=True)


def _are_ids(names: Collection[str]) -> bool:
    return sum(map(str.isdigit, names)) > len(names) / 2


def _symbols(
    network: nx.Graph, found: dict[str, str], taken: pd.Index, matcher: GeneMatcher
) -> dict[str, str]:
    """A distinct symbol for each Entrez node: the mutations' name for it, else NCBI's, else the id itself."""
    table = matcher.table()
    official = table.symbols if table else {}
    preferred = sorted(found, key=lambda name: (name == official.get(found[name]), name))
    labels = {found[name]: name for name in preferred}
    used = {*taken, *network}
    for node in network:
        if node not in labels and (symbol := official.get(node, node)) not in used:
            labels[node] = symbol
            used.add(symbol)
    return labels


def _count_genes(mutations: pd.DataFrame, inside: Collection[bool], owner: str, account: Account) -> None:
    carriers = pd.Series(mutations.to_numpy().sum(axis=0), mutations.columns)
    lacking = carriers.mask(inside, 0).sort_index().sort_values(ascending=False, kind="stable")
    often = lacking[lacking >= max(2, 0.05 * len(mutations))]
    account.count(f"Mutated genes in the {owner}", (carriers[inside] > 0).sum())
    account.count(f"Mutated genes outside the {owner}", (lacking > 0).sum(), few(lacking.index[lacking > 0]))
    account.note(
        f"Genes mutated in 5% of patients or more that the {owner} lacks",
        [f"{gene} ({n / len(mutations):.0%})" for gene, n in often.items()],
        most=50,
    )

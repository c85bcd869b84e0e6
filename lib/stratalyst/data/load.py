"""From a name, or from files and frames, to a matched cohort."""

import hashlib
from collections.abc import Callable, Collection
from dataclasses import replace
from pathlib import Path
from typing import Any

import networkx as nx
import pandas as pd

from stratalyst.checking import checked
from stratalyst.data import layout, public
from stratalyst.data.archives import unpacked
from stratalyst.data.cohort import Account, Cohort, ExpressionCohort, MutationCohort
from stratalyst.data.expression_outcomes import read_with_outcomes
from stratalyst.data.gene_sets import read_gene_sets
from stratalyst.data.labels import read_labelled
from stratalyst.data.matching import check_events, match_genes, match_patients
from stratalyst.data.mutations import Profiles, read_profiles
from stratalyst.data.network import load_network
from stratalyst.data.new_samples import read_new_samples
from stratalyst.data.preparation import prepare
from stratalyst.data.public_expression import expression_cohort
from stratalyst.data.spec import DEFAULT_NETWORK, MUTATION_COHORTS, DataSpec
from stratalyst.data.survival import read_clinical, with_noted_endpoint
from stratalyst.errors import InputError


def load_cohort(name: str | None = None, **data: Any) -> Any:
    """A cohort by its name, or from your own files or frames, matched and with an ``account`` of how.

    ``data`` takes the keys of a parameter file's ``data`` section. Wherever one names a table, a DataFrame will
    do, and ``network`` may be a networkx graph::

        st.load_cohort("glioma", endpoint="PFI")
        st.load_cohort(mutations="calls.maf", survival=frame)
        st.load_cohort(expression=frame, labels=series)

    A cohort of mutations has ``mutations``, ``survival`` and ``network``; those named are ovarian, lung,
    uterine, bladder, head_neck, glioma, msk_met and demo. One of expression has ``expression``, with ``labels`` or
    ``survival``; those named are leukemia, colon, lymphoma, prostate, srbct, freije, phillips, scanb, vdx,
    demo_expression and demo_subtypes. Public files download on first use.
    """
    if name is not None and (not isinstance(name, str) or data.get("cohort")):
        raise InputError(
            "Give one cohort's name, or your own data by keyword, as in mutations= and survival=."
        )
    data = with_noted_endpoint(data)
    return load_data(checked(DataSpec, data if name is None else data | {"cohort": name}).resolve(Path.cwd()))


def load_data(spec: DataSpec) -> MutationCohort | ExpressionCohort:
    """Read, subset and match a cohort. Its ``account`` says what was left out, and why."""
    if spec.kind != "mutations":
        return _recorded(spec, _load_expression)
    return _recorded(spec, _load_mutations)


def load_beside(cohort: MutationCohort, /, **data: Any) -> MutationCohort:
    """A second cohort of mutations, to test or inform a model of the first, under the first one's gene names.

    ``data`` takes the keys of `load_cohort`.
    """
    spec = checked(DataSpec, with_noted_endpoint(data)).resolve(Path.cwd())
    return load_new_patients(spec, sorted({*cohort.mutations.columns, *cohort.network}), as_cohort=True)


def load_new_patients(spec: DataSpec, genes: Collection[str], as_cohort: bool = False) -> MutationCohort:
    """Patients for a fitted model, with their genes renamed to the model's ``genes`` where they match.

    With ``as_cohort``, only the genes that all their panels share are kept. Without it, each patient keeps their own
    panel's, so that no subtype depends on who else is in the file. The network is empty, and so is the survival
    table if there are no outcomes.
    """
    if spec.kind != "mutations":
        raise InputError("New patients need mutations, and these data are expression.")

    def load(spec: DataSpec) -> MutationCohort:
        cohort, profiles = _read_patients(spec, for_training=False)
        own_panels = None if as_cohort or spec.cohort else profiles.panels
        patients, shared = match_patients(
            cohort, spec, replace(profiles, panels=None) if own_panels else profiles
        )
        return match_genes(replace(patients, network=nx.Graph()), spec, shared, list(genes), own_panels)

    return _recorded(spec, load)


def load_new_samples(
    data: dict[str, Any], genes: pd.Series, reading: dict[str, Any], recentre: bool
) -> ExpressionCohort:
    """New samples, read as the model's ``reading`` says. With ``recentre`` they keep their own transform.

    ``genes`` gives the symbol of each of the model's genes.
    """
    data = {key: value for key, value in data.items() if value is not None}
    data.setdefault("gene_aliases", reading.get("gene_aliases"))
    if data.get("mutations") or data.get("cohort") in MUTATION_COHORTS:
        raise InputError("This model needs expression, and these data are mutations.")
    spec = checked(DataSpec, data).resolve(Path.cwd())
    return _recorded(spec, lambda readable: read_new_samples(readable, genes, reading, recentre))


def _recorded[Loaded: Cohort](spec: DataSpec, load: Callable[[DataSpec], Loaded]) -> Loaded:
    """The cohort, with its options and the checksums of the very bytes that it was read from."""
    before = _file_states(spec)
    with unpacked(spec) as readable:
        cohort = load(readable)
    for path in before:
        with path.open("rb") as file:
            cohort.inputs[str(path)] = hashlib.file_digest(file, "sha256").hexdigest()
    if changed := before.items() ^ _file_states(spec).items():
        raise InputError(f"{min(changed)[0]} changed while it was being read. Run this again.")
    cohort.options = spec.model_dump(mode="json")
    return cohort


def _file_states(spec: DataSpec) -> dict[Path, tuple[int, ...]]:
    stats = {path: path.stat() for path in spec.files()}
    return {path: (s.st_ino, s.st_size, s.st_mtime_ns, s.st_ctime_ns) for path, s in stats.items()}


def _load_expression(spec: DataSpec) -> ExpressionCohort:
    if spec.expression is None:
        cohort, holds = expression_cohort(str(spec.cohort)), ""
    elif spec.survival:
        cohort, holds = read_with_outcomes(spec.expression, spec.survival, spec)
    else:
        cohort, holds = read_labelled(spec.expression, spec, Account())
    _check_gene_sets(spec, cohort.account)
    return prepare(cohort, spec, holds)


def _load_mutations(spec: DataSpec) -> MutationCohort:
    cohort, profiles = _read_patients(spec, for_training=True)
    patients, panel = match_patients(cohort, spec, profiles)
    check_events(patients.survival, len(patients.mutations), patients.endpoint)
    _check_gene_sets(spec, patients.account)
    if spec.network or not len(patients.network):
        source = spec.network or public.own_network(spec.cohort) or DEFAULT_NETWORK
        patients = replace(patients, network=load_network(source, spec, patients.account))
    return match_genes(patients, spec, panel)


def _check_gene_sets(spec: DataSpec, account: Account) -> None:
    """A fault in the user's own file stops the study before anything is fitted."""
    if spec.gene_sets and Path(spec.gene_sets).is_absolute():
        account.count("Gene sets read", len(read_gene_sets(spec.gene_sets)), Path(spec.gene_sets).name)


def _read_patients(spec: DataSpec, for_training: bool) -> tuple[MutationCohort, Profiles]:
    if spec.mutations is None:
        cohort, panels = public.mutation_cohort(spec)
        return cohort, Profiles(cohort.mutations, panels=panels)
    account = Account()
    source = spec.survival or layout.study_file(spec.mutations, "PATIENT_ATTRIBUTES")
    if source is None and for_training:
        raise InputError(
            "Subtyping needs outcomes: set `survival` to a table of patients, times and statuses."
        )
    clinical = read_clinical(source, spec, account, need_outcome=for_training) if source else None
    profiles = read_profiles(spec.mutations, spec, clinical, account, for_training)
    table = clinical.table if clinical else pd.DataFrame(columns=["time", "event"], dtype=float)
    cohort = MutationCohort(
        profiles.mutations,
        table,
        nx.Graph(),
        spec.endpoint,
        entrez=profiles.entrez,
        variants=profiles.variants,
        account=account,
    )
    return cohort, profiles

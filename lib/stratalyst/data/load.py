"""From the ``data:`` section of a parameter file to a matched cohort."""

from collections.abc import Collection
from dataclasses import replace

import networkx as nx
import pandas as pd

from stratalyst.data import layout, public
from stratalyst.data.cohort import Account, ExpressionCohort, MutationCohort
from stratalyst.data.labels import read_labelled
from stratalyst.data.matching import check_events, match_genes, match_patients
from stratalyst.data.mutations import read_profiles
from stratalyst.data.network import load_network
from stratalyst.data.preparation import prepare
from stratalyst.data.spec import DEFAULT_NETWORK, DataSpec
from stratalyst.data.survival import read_clinical
from stratalyst.errors import InputError


def load_data(spec: DataSpec) -> MutationCohort | ExpressionCohort:
    """Read, subset and match a cohort. Its ``account`` says what was left out, and why."""
    if spec.expression:
        cohort, info = read_labelled(spec.expression, spec, Account())
        return prepare(cohort, spec, info)
    if spec.kind == "expression":
        return prepare(public.expression_cohort(str(spec.cohort)), spec)
    patients = _load_patients(spec, need_outcome=True)
    check_events(patients)
    if spec.network or not spec.simulated:
        source = spec.network or public.own_network(spec.cohort) or DEFAULT_NETWORK
        patients = replace(patients, network=load_network(source, spec, patients.account))
    return match_genes(patients, spec)


def load_new_patients(spec: DataSpec, genes: Collection[str]) -> MutationCohort:
    """Patients for a fitted model, with their genes renamed to the model's ``genes`` where they match.

    The network is empty, and so is the survival table if there are no outcomes.
    """
    if spec.kind != "mutations":
        raise InputError("New patients need mutations, and these data are expression.")
    patients = replace(_load_patients(spec, need_outcome=False), network=nx.Graph())
    return match_genes(patients, spec, list(genes))


def _load_patients(spec: DataSpec, need_outcome: bool) -> MutationCohort:
    if spec.mutations is None:
        return match_patients(public.mutation_cohort(spec), spec)
    account = Account()
    path = spec.survival or layout.study_table(spec.mutations, "patient")
    if path is None and need_outcome:
        raise InputError(
            "Subtyping needs outcomes: set `survival` to a table of patients, times and statuses."
        )
    clinical = read_clinical(path, spec, account, need_outcome=need_outcome) if path else None
    mutations, entrez, samples = read_profiles(spec.mutations, spec, clinical, account)
    table = clinical.table if clinical else pd.DataFrame(columns=["time", "event"], dtype=float)
    cohort = MutationCohort(mutations, table, nx.Graph(), spec.endpoint, entrez=entrez, account=account)
    return match_patients(cohort, spec, samples)

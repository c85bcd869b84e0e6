"""Patients who are in two studies, and must count in only one."""

from typing import Any

import numpy as np
import pandas as pd

from stratalyst.errors import InputError
from stratalyst.evaluation.copies import SAME_TUMOUR, nearest_similarity, telling
from stratalyst.subtyping.assays import held_to, shared_genes
from stratalyst.subtyping.frames import canonical
from stratalyst.subtyping.reference import Reference

_FEWEST = 20


def as_reference(study: Any, cohort: Any) -> Reference:
    """A ``study`` from `load_beside`, as `GuidedClustering`'s ``catalysts_from`` for this ``cohort`` or a part of it.

    Anyone who may be in both is removed from the study: by id, by mutations, or by mutations and outcome together.
    """
    genes = shared_genes(cohort.mutations, study.mutations)
    ours, theirs = (held_to(own.mutations, genes) if genes else own.mutations for own in (cohort, study))
    ids = theirs.index.astype(str)
    removed = ids.isin(ours.index.astype(str)) | theirs.index.isin(also_among(theirs, ours))
    removed |= theirs.index.isin(_twins(theirs, study.survival, ours, cohort.survival))
    if np.sum(~removed) < _FEWEST or genes == []:
        raise InputError(
            f"`catalysts_from` needs {_FEWEST} patients who are not in the cohort, and genes in common. Of its "
            f"{len(ids):,} patients, {removed.sum():,} share an id or their mutations with one of the cohort."
        )
    mutations = canonical(study.mutations[~removed])[0]
    survival = study.survival[["time", "event"]].reindex(mutations.index).astype(float)
    return Reference(mutations, survival, pd.Index(genes or []), ours.index.astype(str))


def also_among(mutations: pd.DataFrame, others: pd.DataFrame) -> pd.Index:
    """Patients whose mutations alone show them to be among the ``others``, or whose id and mutations do."""
    new, old = mutations.reindex(columns=others.columns, fill_value=0).to_numpy(), others.to_numpy()
    tells = telling(new)
    recognised = mutations.index[tells][nearest_similarity(new[tells], old[telling(old)]) >= SAME_TUMOUR]
    # Two studies may both have a patient `1`, and two pipelines call one tumour a little differently.
    same_id = mutations.index.intersection(others.index)
    common, sizes = _in_common(mutations.loc[same_id], others.loc[same_id])
    return recognised.union(same_id[common >= sizes.min(axis=0) / 2])


def _twins(
    mutations: pd.DataFrame, survival: pd.DataFrame, others: pd.DataFrame, their_survival: pd.DataFrame
) -> pd.Index:
    """Patients with one of the others' time and status, and much the same mutations, as a panel can show."""
    ones, theirs = (
        own[["time", "event"]].astype(float).round().dropna().rename_axis("id").reset_index()
        for own in (survival, their_survival)
    )
    found = []
    for _, pairs in ones.merge(theirs, on=["time", "event"]).groupby(lambda row: row // 2000):
        common, sizes = _in_common(mutations.loc[pairs["id_x"]], others.loc[pairs["id_y"]])
        found += pairs["id_x"][common >= SAME_TUMOUR * (sizes.sum(axis=0) - common)].tolist()
    return pd.Index(found)


def _in_common(ones: pd.DataFrame, others: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Row by row, the number of genes mutated in both, and the number in each."""
    genes = ones.columns.intersection(others.columns)
    common = (ones[genes].to_numpy(bool) & others[genes].to_numpy(bool)).sum(axis=1)
    return common, np.array([ones.sum(axis=1), others.sum(axis=1)])

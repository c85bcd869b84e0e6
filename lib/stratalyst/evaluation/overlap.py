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
    if genes == []:
        raise InputError("`catalysts_from` has no gene in common with the cohort.")
    ours, theirs = (held_to(own.mutations, genes) if genes else own.mutations for own in (cohort, study))
    ids = theirs.index.astype(str)
    removed = ids.isin(ours.index.astype(str)) | theirs.index.isin(_recognised(theirs, ours))
    removed |= theirs.index.isin(_twins(theirs, study.survival, ours, cohort.survival))
    if np.sum(~removed) < _FEWEST:
        raise InputError(
            f"`catalysts_from` needs {_FEWEST} patients who are not in the cohort. Of its "
            f"{len(ids):,} patients, {removed.sum():,} share an id or their mutations with one of the cohort."
        )
    mutations = canonical(study.mutations[~removed])[0]
    survival = study.survival[["time", "event"]].reindex(mutations.index).astype(float)
    return Reference(mutations, survival, pd.Index(genes or []), ours.index.astype(str))


def in_both(
    mutations: pd.DataFrame, survival: pd.DataFrame, others: pd.DataFrame, their_survival: pd.DataFrame
) -> pd.Index:
    """Patients who are among the ``others``: by id and mutations, by mutations alone, or by mutations and outcome.

    The last is all that a panel can show, and counts only where there are far more such twins than by chance.
    """
    ids, their_ids = mutations.index.astype(str), others.index.astype(str)
    same_id = mutations[ids.isin(their_ids)]
    common, sizes = _in_common(same_id, others.set_axis(their_ids).loc[same_id.index.astype(str)])
    # Two studies may both have a patient `1`, and two pipelines call one tumour a little differently.
    found = _recognised(mutations, others).union(same_id.index[common >= sizes.min(axis=0) / 2])
    known = _outcomes(survival, mutations).sort_index()
    dealt = known.set_axis(np.random.default_rng(0).permutation(known.index))
    twins, by_chance = (
        _twins(mutations, own, others, their_survival).difference(found) for own in (known, dealt)
    )
    return found.union(twins) if len(twins) > 2 * len(by_chance) + 2 else found


def _recognised(mutations: pd.DataFrame, others: pd.DataFrame) -> pd.Index:
    new, old = mutations.reindex(columns=others.columns, fill_value=0).to_numpy(), others.to_numpy()
    tells = telling(new)
    return mutations.index[tells][nearest_similarity(new[tells], old[telling(old)]) >= SAME_TUMOUR]


def _outcomes(survival: pd.DataFrame, mutations: pd.DataFrame) -> pd.DataFrame:
    """Of these patients, under their ids there."""
    table = survival[["time", "event"]].astype(float).set_axis(survival.index.astype(str))
    return table.reindex(mutations.index.astype(str)).set_axis(mutations.index).dropna()


def _twins(
    mutations: pd.DataFrame, survival: pd.DataFrame, others: pd.DataFrame, their_survival: pd.DataFrame
) -> pd.Index:
    """Patients with one of the others' time and status, and much the same mutations, as a panel can show."""
    ones, theirs = (
        _outcomes(*own).round().rename_axis("id").reset_index()
        for own in ((survival, mutations), (their_survival, others))
    )
    found = []
    for _, pairs in ones.merge(theirs, on=["time", "event"]).groupby(lambda row: row // 2000):
        common, sizes = _in_common(mutations.loc[pairs["id_x"]], others.loc[pairs["id_y"]])
        found += pairs["id_x"][common >= SAME_TUMOUR * (sizes.sum(axis=0) - common)].tolist()
    return mutations.index[mutations.index.isin(found)]


def _in_common(ones: pd.DataFrame, others: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Row by row, the number of genes mutated in both, and the number in each."""
    genes = ones.columns.intersection(others.columns)
    common = (ones[genes].to_numpy(bool) & others[genes].to_numpy(bool)).sum(axis=1)
    return common, np.array([ones.sum(axis=1), others.sum(axis=1)])

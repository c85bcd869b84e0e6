"""One patient under two ids, whom validation must not take for two."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.stats import poisson

from stratalyst.selection.design import adjusted_with_gaps
from stratalyst.selection.replicates import near_identical
from stratalyst.subtyping.components import batch_terms
from stratalyst.subtyping.frames import are_mutations
from stratalyst.survival.outcomes import by_id

SAME_TUMOUR = 0.45
"""A Jaccard index. Two pipelines' calls on one tumour give about 0.7, and two patients' seldom over 0.25."""
_BLOCK = 1000


def find_copies(
    mutations: pd.DataFrame, survival: pd.DataFrame, batches: pd.DataFrame | None = None
) -> pd.Series:
    """For each patient, the first id of that same patient: their own, unless they are a copy.

    Two ids are one patient if they share too many mutations for chance. A small panel cannot show that, so there
    they must share their outcome too, in a cohort where far more such pairs occur than chance would give.
    In expression, they are near-identical samples, once any ``batches`` are allowed for.
    """
    ids = mutations.index[np.argsort(mutations.index.astype(str), kind="stable")]
    values, outcomes = mutations.loc[ids].to_numpy(), by_id(survival[["time", "event"]], ids)
    fates = outcomes.groupby(["time", "event"]).ngroup().fillna(-1).to_numpy(int)
    if are_mutations(values):
        groups = _by_mutations(values, fates)
    else:
        groups = near_identical(
            adjusted_with_gaps(values, batch_terms(batches, ids)), np.zeros(len(ids), int)
        )
    first = pd.Series(ids, ids).groupby(groups).transform("first")
    return first.loc[mutations.index].rename("same_as")


def telling(mutated: np.ndarray) -> np.ndarray:
    """Whose mutations alone tell them from others: a dozen genes, and under 15% of all, as few on a panel do."""
    return (mutated.sum(axis=1) >= 12) & (mutated.mean(axis=1) < 0.15)


def similarities(values: np.ndarray, others: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
    """The Jaccard index of each row with each of the ``others``, in blocks of rows, each with its first row."""
    rows, others = sparse.csr_array(values).astype(np.float32), sparse.csr_array(others).astype(np.float32)
    sizes = others.sum(axis=1)
    for start in range(0, len(values), _BLOCK):
        block = rows[start : start + _BLOCK]
        shared = (block @ others.T).toarray()
        yield start, shared / np.maximum(block.sum(axis=1)[:, None] + sizes - shared, 1)


def nearest_similarity(values: np.ndarray, real: np.ndarray) -> np.ndarray:
    """Each row's highest Jaccard index with a row of ``real``, itself excepted."""
    nearest = [np.empty(0, np.float32)]
    for start, similarity in similarities(values, real):
        if values is real:
            np.fill_diagonal(similarity[:, start:], 0)
        nearest.append(similarity.max(axis=1, initial=0))
    return np.concatenate(nearest)


def _by_mutations(values: np.ndarray, fates: np.ndarray) -> np.ndarray:
    """A number for each patient, which copies share. ``fates`` numbers the distinct outcomes; −1 is none."""
    n, tells, known = len(values), telling(values), fates >= 0
    share_of_fate = (np.bincount(fates + 1)[fates + 1] - 1) * known / max(known.sum() - 1, 1)
    certain, twins, chance = [], [], np.zeros(n)
    for start, similarity in similarities(values, values):
        own, alike = slice(start, start + len(similarity)), similarity >= SAME_TUMOUR
        np.fill_diagonal(alike[:, start:], False)
        chance[own] = (alike & known).sum(axis=1) * share_of_fate[own]
        same_fate = (fates[own, None] == fates) & known & (chance[own, None] < 0.5)
        certain.append(sparse.csr_array(alike & tells[own, None] & tells))
        twins.append(sparse.csr_array(alike & same_fate))
    links, twinned = sparse.vstack(certain), sparse.vstack(twins)
    n_pairs, expected = twinned.nnz / 2, chance[chance < 0.5].sum() / 2
    if n_pairs > 2 * expected and poisson.sf(n_pairs - 1, expected) < 1e-4:
        links = links + twinned
    return connected_components(links, directed=False)[1]

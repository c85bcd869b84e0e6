"""Consensus of many clusterings (Monti et al. 2003)."""

import numpy as np
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform

from stratalyst.errors import InputError

MIN_SUBTYPE = 5


def consensus_matrix(rounds: np.ndarray) -> np.ndarray:
    """For each two patients, the share of their common rounds in which they had one label.

    ``rounds`` is rounds by patients, −1 where a patient sat out. Two who never met get 0.
    """
    drawn = (rounds >= 0).astype(np.float32)
    member = np.concatenate([rounds == label for label in range(rounds.max() + 1)], dtype=np.float32)
    shares = member.T @ member
    shares /= np.maximum(drawn.T @ drawn, 1)
    np.fill_diagonal(shares, 1)
    return shares


def cut_consensus(shares: np.ndarray, n_clusters: int) -> np.ndarray:
    """Average-linkage subtypes, numbered from the largest.

    The plain cut at k often spends a cluster on one outlier. This cuts deeper until k clusters hold
    ``MIN_SUBTYPE`` patients each, then gives every other patient to the cluster of highest mean consensus.
    A tree never undoes an early merge, so all patients then move once by the same rule, which makes seeds
    agree better. Where average linkage only ever peels off outliers, as it can in a small cohort,
    Ward's is cut instead.
    """
    distances = squareform(1 - shares, checks=False)
    cores = _cores(distances, "average", n_clusters) or _cores(distances, "ward", n_clusters)
    if not cores:
        raise InputError(
            f"These patients do not fill {n_clusters} subtypes of {MIN_SUBTYPE} or more. Lower n_clusters."
        )
    labels = np.argmax([shares[core].mean(axis=0) for core in cores], axis=0)
    for label, core in enumerate(cores):
        labels[core] = label
    moved = np.argmax([shares[labels == label].mean(axis=0) for label in range(n_clusters)], axis=0)
    if np.bincount(moved, minlength=n_clusters).min() >= MIN_SUBTYPE:
        labels = moved
    return np.argsort(np.argsort(-np.bincount(labels), kind="stable"))[labels]


def _cores(distances: np.ndarray, method: str, n_clusters: int) -> list[list[int]]:
    """The members of the first ``n_clusters`` large enough branches, or nothing if there never are so many."""
    branches = [hierarchy.to_tree(hierarchy.linkage(distances, method))]
    while 0 < len(branches) < n_clusters:
        last_joined = max(branches, key=lambda branch: branch.id)
        branches = [branch for branch in branches if branch is not last_joined]
        branches += [
            half for half in (last_joined.left, last_joined.right) if half and half.count >= MIN_SUBTYPE
        ]
    return [branch.pre_order() for branch in branches]

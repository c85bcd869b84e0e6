"""Consensus of many clusterings (Monti et al. 2003)."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform
from sklearn.metrics import adjusted_rand_score, silhouette_samples

from stratalyst.errors import InputError

MIN_SUBTYPE = 5
_AS_CLOSE = 0.98
_SETTLED_AGREEMENT = 0.85
_BLOCK = 1000  # Rounds counted at once, so that memory does not grow with their number.


class UnfilledError(InputError):
    """The cohort holds fewer groups of ``MIN_SUBTYPE`` patients than were asked for."""


def consensus_matrix(rounds: np.ndarray) -> np.ndarray:
    """For each two patients, the share of their common rounds in which they had one label.

    ``rounds`` is rounds by patients, −1 where a patient sat out. Two who never met get 0.
    """
    shares = np.zeros((rounds.shape[1],) * 2, np.float32)
    common = np.zeros_like(shares)
    for block in np.split(rounds, range(_BLOCK, len(rounds), _BLOCK)):
        drawn = (block >= 0).astype(np.float32)
        member = np.concatenate([block == label for label in range(rounds.max() + 1)], dtype=np.float32)
        shares += member.T @ member
        common += drawn.T @ drawn
    shares /= np.maximum(common, 1, out=common)
    np.fill_diagonal(shares, 1)
    return shares


def cut_consensus(shares: np.ndarray, n_clusters: int) -> np.ndarray:
    """Subtypes by average linkage on 1 − consensus, numbered from the largest.

    Which branch splits off k-th is often a near tie between a tight group and a loose fringe, and then the
    seed decides. So any k of the first k + 1 branches may be chosen instead: those of highest silhouette,
    if they follow the consensus about as closely. Where average linkage only ever peels off outliers, as it
    can in a small cohort, Ward's linkage is cut.
    """
    distances = 1 - shares
    for method in ("average", "ward"):
        tree = hierarchy.to_tree(hierarchy.linkage(squareform(distances, checks=False), method))
        if cores := _cores(tree, n_clusters):
            break
    else:
        raise UnfilledError(
            f"These patients do not fill {n_clusters} subtypes of {MIN_SUBTYPE} or more. Lower n_clusters."
        )
    alternatives = combinations(_cores(tree, n_clusters + 1), n_clusters)
    cuts = [_grow_cores(shares, own) for own in (cores, *alternatives)]
    silhouette, closeness = np.transpose([_quality(shares, distances, labels) for labels in cuts])
    labels = cuts[np.argmax(np.where(closeness >= _AS_CLOSE * closeness[0], silhouette, -np.inf))]
    return from_largest(labels)


def is_settled(rounds: np.ndarray, n_clusters: int) -> bool:
    """Whether the odd and the even rounds give the same subtypes, so that more would change little."""
    try:
        odd, even = (cut_consensus(consensus_matrix(rounds[first::2]), n_clusters) for first in (0, 1))
    except UnfilledError:
        return False
    return bool(adjusted_rand_score(odd, even) >= _SETTLED_AGREEMENT)


def from_largest(labels: np.ndarray) -> np.ndarray:
    """The same clusters, with 0 for the largest."""
    return np.argsort(np.argsort(-np.bincount(labels), kind="stable"))[labels]


def _cores(tree: hierarchy.ClusterNode, n_clusters: int) -> list[list[int]]:
    """Cut deeper until k branches hold ``MIN_SUBTYPE`` patients each: the plain cut may give one to an outlier."""
    branches = [tree]
    while 0 < len(branches) < n_clusters:
        last_joined = max(branches, key=lambda branch: branch.id)
        branches = [branch for branch in branches if branch is not last_joined]
        branches += [half for half in (last_joined.left, last_joined.right) if half.count >= MIN_SUBTYPE]
    return [branch.pre_order() for branch in branches]


def _grow_cores(shares: np.ndarray, cores: Sequence[list[int]]) -> np.ndarray:
    """Each other patient joins the core of highest mean consensus. Then anyone may move once, which a tree forbids."""
    labels = np.argmax([shares[core].mean(axis=0) for core in cores], axis=0)
    for label, core in enumerate(cores):
        labels[core] = label
    moved = np.argmax([shares[labels == label].mean(axis=0) for label in range(len(cores))], axis=0)
    return moved if np.bincount(moved, minlength=len(cores)).min() >= MIN_SUBTYPE else labels


def _quality(shares: np.ndarray, distances: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The subtypes' mean silhouette, and (but for a constant) the correlation of consensus with sharing one."""
    widths = silhouette_samples(distances, labels, metric="precomputed")
    same = labels[:, None] == labels
    contrast = shares.mean(where=same, dtype=float) - shares.mean(dtype=float)
    odds = same.mean() / (1 - same.mean())
    return np.array([np.mean(np.bincount(labels, widths) / np.bincount(labels)), contrast * np.sqrt(odds)])

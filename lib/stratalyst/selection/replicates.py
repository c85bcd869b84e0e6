"""Samples so alike that they must come from one source, whatever their ids say."""

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import squareform
from sklearn.metrics.pairwise import cosine_similarity

from stratalyst.parallel import one_blas_thread
from stratalyst.selection.inputs import numbers_of
from stratalyst.selection.logs import logged

_ALIKE = 0.5
"""Replicates lie within this share of their squared distance to any other sample. That allows technical noise as
large as the biological."""
_FEWEST_GENES, _ENOUGH_GENES = 10, 100
_USUAL_REPEATS = 12
"""A set of more replicates than this must lie closer still."""


def near_identical(values: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """For each sample, the first row of its set of replicates: its own, if it has none.

    Replicates are a branch of the single-linkage tree whose samples lie far closer to each other than to any
    other. A class or a batch can do so too, so a branch may hold neither most of a class nor over a quarter of the
    samples. Among few genes samples meet by chance, so there they must be closer still, or very many.
    """
    standard = _standardised(values)
    tree, n_genes = linkage(_distances(standard), "single"), max(standard.shape[1], 1)
    first = _tight_branches(tree, classes, _ALIKE)
    are_many = n_genes >= _FEWEST_GENES and np.mean(np.bincount(first)[first] > 1) >= 1 / 3
    if n_genes >= _ENOUGH_GENES or are_many:
        return first
    return _tight_branches(tree, classes, _ALIKE ** (_ENOUGH_GENES / n_genes))


def also_in(X: pd.DataFrame, training: pd.DataFrame) -> np.ndarray:
    """Which samples repeat a training sample, with each study as it is or standardised on itself.

    They are near-identical to one, or have the id of the one that is nearest.
    """
    shared, repeated = training.columns.intersection(X.columns), np.zeros(len(X), bool)
    if shared.empty:
        return repeated
    logs = [logged(numbers_of(study[shared])) for study in (training, X)]
    standard = [((own - own.mean()) / own.std()).to_numpy() for own in map(pd.DataFrame, logs)]
    for stacked in map(np.vstack, (logs, standard)):
        first = near_identical(stacked, np.zeros(len(stacked), int))
        repeated |= first[len(training) :] < len(training)
    old, new = map(np.nan_to_num, standard)
    nearest = training.index[cosine_similarity(new, old).argmax(axis=1)]
    same_id = nearest.astype(str) == X.index.astype(str)
    return repeated | same_id if same_id.sum() > 3 else repeated  # Two studies may both have a sample `1`.


def _standardised(values: np.ndarray) -> np.ndarray:
    """The genes that vary, each of spread 1; and where there are enough to show it, without each sample's level."""
    values = values[:, np.fmax.reduce(values) > np.fmin.reduce(values)]
    values -= np.nanmean(values, axis=0)
    if values.shape[1] >= _FEWEST_GENES:
        values -= (np.nansum(values, axis=1) / np.maximum(np.isfinite(values).sum(axis=1), 1))[:, None]
    return values / np.maximum(np.nanstd(values, axis=0), 1e-12)


def _distances(values: np.ndarray) -> np.ndarray:
    """For each pair of samples, the mean squared difference over the genes that both have."""
    known, values = np.isfinite(values).astype(np.float32), np.nan_to_num(values)
    with one_blas_thread():
        if known.all():
            squares, counts = np.square(values).sum(axis=1, keepdims=True), np.ones_like(known[:1, :1], float)
        else:
            squares, counts = np.square(values) @ known.T, known @ known.T
        distances = (squares + squares.T - 2 * (values @ values.T)) / np.maximum(counts, 1)
    return np.maximum(squareform(np.where(counts > 0, distances, distances.max()), checks=False), 0)


def _tight_branches(tree: np.ndarray, classes: np.ndarray, alike: float) -> np.ndarray:
    """Each sample's first replicate, from branches that form below ``alike`` times the height of their next join."""
    n_samples, sizes = len(classes), np.bincount(classes)
    joins_at = np.zeros(2 * n_samples - 1)
    joins_at[tree[:, :2].astype(int)] = tree[:, 2:3]
    first, branches = np.arange(n_samples), {row: [row] for row in range(n_samples)}
    for branch, (left, right, height, _) in enumerate(tree, n_samples):
        rows = branches[branch] = branches.pop(int(left)) + branches.pop(int(right))
        if height >= joins_at[branch] * (alike if len(rows) <= _USUAL_REPEATS else alike**3):
            continue
        is_class = len(rows) > 2 and (2 * np.bincount(classes[rows], minlength=len(sizes)) > sizes).any()
        if 4 * len(rows) <= n_samples and not is_class:
            first[rows] = min(rows)
    return first

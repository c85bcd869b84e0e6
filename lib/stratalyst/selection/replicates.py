"""Samples so alike that they must come from one source, whatever their ids say."""

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import squareform

from stratalyst.parallel import one_blas_thread
from stratalyst.selection.inputs import numbers_of
from stratalyst.selection.logs import as_logs, pseudocount
from stratalyst.selection.scaling import fill_missing

_ALIKE = 0.5
"""Of the squared distance to the nearest other sample. It allows technical noise as large as the biological."""
_ENOUGH_GENES = 100
_USUAL_REPEATS = 12


def near_identical(values: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """For each sample, the first row of its set of replicates: its own, if it has none. No value may be missing.

    Replicates are a branch of the single-linkage tree whose samples lie far closer to each other than to any
    other. A class or a batch can do so too, so a branch may hold neither most of a class nor over a quarter of the
    samples. A large branch must be closer still, as must one among few genes, where samples meet by chance.
    """
    n_samples, sizes = len(values), np.bincount(classes)
    scaled = values - values[0]
    spread = scaled.std(axis=0)
    scaled /= np.where(spread > 0, spread, 1)
    with one_blas_thread():
        distances = -2 * (scaled @ scaled.T)
    lengths = distances.diagonal() / -2
    distances += lengths[:, None] + lengths
    tree = linkage(np.maximum(squareform(distances, checks=False), 0), "single")
    alike = _ALIKE ** max(1, _ENOUGH_GENES / max(int(np.count_nonzero(spread)), 1))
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


def also_in(X: pd.DataFrame, training: pd.DataFrame) -> np.ndarray:
    """Which samples are near-identical to a training sample, with each study as it is or centred on itself."""
    shared = training.columns.intersection(X.columns)
    repeated = np.zeros(len(X), bool)
    if shared.empty:
        return repeated
    studies = [numbers_of(study[shared]) for study in (training, X)]
    logs = [fill_missing(as_logs(values, pseudocount(values))) for values in studies]
    for stacked in (np.vstack(logs), np.vstack([values - values.mean(axis=0) for values in logs])):
        first = near_identical(stacked, np.zeros(len(stacked), int))
        repeated |= first[len(training) :] < len(training)
    return repeated

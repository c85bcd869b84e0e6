"""Whether models from different training patients find the same subtypes."""

from itertools import combinations

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score

from stratalyst.subtyping.refit import matching


def named_after(labelings: np.ndarray, reference: np.ndarray) -> np.ndarray:
    """Each labeling with the numbers of the ``reference`` subtypes that it overlaps best. No outcome is used."""
    from_zero = np.where(reference > 0, reference - 1, -1)
    names = (matching(labels, from_zero)[labels] for labels in labelings)
    return np.array([np.where(own >= 0, own + 1, -1) for own in names])


def mean_rand_index(labelings: np.ndarray) -> float:
    """The mean adjusted Rand index over all pairs of labelings, on the patients whom every one places."""
    placed = labelings[:, (labelings >= 0).all(axis=0)]
    return float(np.mean([adjusted_rand_score(*pair) for pair in combinations(placed, 2)]))


def mean_overlaps(named: np.ndarray, subtypes: np.ndarray) -> pd.Series:
    """For each subtype, the mean over all pairs of labelings of its patients in both over those in either."""
    overlaps = {}
    for subtype in subtypes:
        member = (named == subtype).astype(float)
        both = member @ member.T
        either = both.diagonal()[:, None] + both.diagonal() - both
        overlaps[subtype] = (both / np.maximum(either, 1))[np.triu_indices(len(named), 1)].mean()
    return pd.Series(overlaps, name="reproducibility").rename_axis("subtype")

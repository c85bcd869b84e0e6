"""New samples' values of a model's genes: which are there, how far off they lie, and recentring."""

import numpy as np
import pandas as pd

from stratalyst.errors import InputError
from stratalyst.selection.inputs import numbers_of

MIN_TO_RECENTRE = 10
FAR = 2.5
"""Standard deviations by which a sample's median gene may lie from where the training samples' did."""


def values_of(X: pd.DataFrame, genes: np.ndarray, weight: np.ndarray, owner: str) -> np.ndarray:
    """Samples by ``genes``, NaN where X lacks one. Those that it has must carry half of the ``weight``."""
    if not isinstance(X, pd.DataFrame) or not X.columns.is_unique:
        raise InputError("Expression must be a DataFrame of samples by genes, with each gene named once.")
    found = pd.Index(genes).isin(X.columns)
    if found @ weight < weight.sum() / 2:
        raise InputError(
            f"Only {found.sum():,} of the {owner}'s {len(found):,} genes were found, with under half of its weight. "
            f"Among those missing are {', '.join(map(str, genes[~found][:5]))}. If the data have probes or "
            "other ids, set `annotation` to a table of their symbols."
        )
    values = numbers_of(X.reindex(columns=genes))
    return np.ascontiguousarray(np.where(np.isinf(values), np.nan, values))


def recentred(values: np.ndarray, centre: np.ndarray, spread: np.ndarray) -> np.ndarray:
    """Each gene with its training mean and spread. One that does not vary here becomes missing."""
    if len(values) < MIN_TO_RECENTRE:
        raise InputError(f"Recentring takes {MIN_TO_RECENTRE} samples or more, and there are {len(values)}.")
    own = pd.DataFrame(values)
    standard = (own - own.mean()) / own.std(ddof=0).where(own.max() > own.min())
    return standard.to_numpy() * spread + centre


def distance(standard: np.ndarray) -> np.ndarray:
    """Each sample's median absolute value, over the genes that are not missing."""
    return pd.DataFrame(np.abs(standard)).median(axis=1).to_numpy()

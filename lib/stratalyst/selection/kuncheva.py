"""Kuncheva's (2007) index of agreement between signatures of one size.

It is (r − s²/N) / (s − s²/N) for an overlap of r between two sets of s genes out of N: 1 for equal sets, and
0 on average for random ones. Signatures are rows of a boolean matrix.
"""

import numpy as np


def kuncheva(overlap: np.ndarray, size: int, n_genes: int) -> np.ndarray:
    """The index for each overlap; NaN for a signature of all genes, which cannot differ."""
    by_chance = size**2 / n_genes
    return (overlap - by_chance) / (size - by_chance if size < n_genes else np.nan)


def against_the_rest(chosen: np.ndarray) -> np.ndarray:
    """Each signature's mean index against all others, from selection counts and with no loop over pairs."""
    size = int(chosen[0].sum())
    overlap = (np.einsum("sg,g->s", chosen, chosen.sum(axis=0)) - size) / (len(chosen) - 1)
    return kuncheva(overlap, size, chosen.shape[1])


def every_pair(chosen: np.ndarray) -> np.ndarray:
    """The index of each pair of signatures."""
    ever = chosen[:, chosen.any(axis=0)].astype(np.float32)
    overlap = (ever @ ever.T)[np.triu_indices(len(chosen), 1)]
    return kuncheva(overlap.astype(float), int(chosen[0].sum()), chosen.shape[1])

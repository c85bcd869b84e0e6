"""Robust scaling and imputation, fitted on training samples alone (Abeel et al. 2010)."""

import numpy as np

from stratalyst.compiled import compiled


def robust_scale(values: np.ndarray, train: np.ndarray | slice = slice(None)) -> np.ndarray:
    """(x − median) / (IQR / 1.35) for all samples, with each gene's statistics taken from the ``train`` rows.

    A missing value becomes 0, the median. Where the IQR is 0 the standard deviation stands in, and a gene
    that is constant in training becomes 0 throughout.
    """
    genes = np.ascontiguousarray(values.T)
    ordered = genes.take(np.arange(len(values))[train], axis=1)
    ordered.sort(axis=1)
    return _scale(genes, ordered).T


def fill_missing(values: np.ndarray, train: np.ndarray | slice = slice(None)) -> np.ndarray:
    """Replace each missing value by its gene's median in the ``train`` rows, or by 0 where those have none."""
    if not np.isnan(values).any():
        return values
    genes = np.array(values.T, order="C")
    _fill(genes, np.ascontiguousarray(np.sort(genes[:, train], axis=1)))
    return genes.T


@compiled
def _known(ordered: np.ndarray) -> np.ndarray:
    """Sorted values without the NaNs at their end."""
    count = len(ordered)
    while count and np.isnan(ordered[count - 1]):
        count -= 1
    return ordered[:count]


@compiled
def _quantile(ordered: np.ndarray, share: float) -> float:
    place = share * (len(ordered) - 1)
    below = ordered[int(place)]
    return below + (place - int(place)) * (ordered[int(np.ceil(place))] - below)


@compiled
def _scale(genes: np.ndarray, ordered: np.ndarray) -> np.ndarray:
    scaled = np.zeros(genes.shape)
    for gene in range(len(genes)):
        known = _known(ordered[gene])
        if len(known) and known[0] < known[-1]:
            median = _quantile(known, 0.5)
            spread = (_quantile(known, 0.75) - _quantile(known, 0.25)) / 1.35
            spread = spread if spread > 0 else known.std()
            for i in range(genes.shape[1]):
                scaled[gene, i] = 0 if np.isnan(genes[gene, i]) else (genes[gene, i] - median) / spread
    return scaled


@compiled
def _fill(genes: np.ndarray, ordered: np.ndarray) -> None:
    for gene in range(len(genes)):
        known = _known(ordered[gene])
        genes[gene][np.isnan(genes[gene])] = _quantile(known, 0.5) if len(known) else 0

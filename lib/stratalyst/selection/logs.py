"""The scale on which effects are compared: logarithms, with each gene's own spread left in."""

import numpy as np

STANDARDISED = (
    "The genes have all been scaled to one spread, which hides the size of their effects: the ranking is then "
    "little more than a t-test's, and fewer of its genes will recur in another study."
)
_GENES_TO_INSPECT = 300


def pseudocount(values: np.ndarray) -> float:
    """What to add to unlogged values before their logarithm, and 0 for values that are logged already.

    It is 1, except on arrays whose background was subtracted. Their negative values show the size of the noise.
    """
    some = _some_genes(values)
    positive, negative = some[some > 0], -some[some < 0]
    if not len(positive) or positive.max() <= 50:
        return 0.0
    median, high = np.quantile(positive, [0.5, 0.99])
    if high <= max(50, 4 * median):
        return 0.0
    return max(1.0, float(np.median(negative))) if len(negative) else 1.0


def as_logs(values: np.ndarray, added: float) -> np.ndarray:
    """log2(x + ``added``), a negative x counting as 0. With nothing to add, the values as they are."""
    return np.log2(np.maximum(values, 0) + added) if added else values


def logged(values: np.ndarray) -> np.ndarray:
    """The values as logarithms, whether or not they came so."""
    return as_logs(values, pseudocount(values))


def are_standardised(values: np.ndarray) -> bool:
    """Whether nearly all of 20 genes or more have one standard deviation, one IQR or one range."""
    some = np.sort(_some_genes(values), axis=0)
    some = some[:, some[0] < some[-1]]
    if some.shape[1] < 20:
        return False
    lower, upper = np.quantile(some, [0.25, 0.75], axis=0)
    for spreads in (some.std(axis=0), upper - lower, some[-1] - some[0]):
        if np.mean(np.abs(spreads - np.median(spreads)) < 0.005 * spreads) >= 0.95:
            return True
    return False


def _some_genes(values: np.ndarray) -> np.ndarray:
    return values[:, :: 1 + values.shape[1] // _GENES_TO_INSPECT]

"""The project's own selector, made for agreement between studies."""

import warnings
from typing import Any

import numpy as np

from stratalyst import defaults
from stratalyst.errors import InputError
from stratalyst.parallel import one_blas_thread
from stratalyst.selection.base import GeneRanker, rank_by
from stratalyst.selection.logs import STANDARDISED, are_standardised, logged

_STANDARD_ERRORS = 1.5
_DAMPING = 4
_GENES_FOR_A_LEVEL = 100


class StableSelector(GeneRanker):
    """Rank genes by the size of their difference between the classes, on log values that are not scaled.

    A gene scores (|difference of means| − 1.5 standard errors) / (s + 4 × the genes' median s), s being its spread
    within the classes. What recurs in another study is the size of an effect (MAQC Consortium 2006), which a
    t-test divides away; the damped denominator (Tusher et al. 2001) keeps most of it. Taking off the standard
    errors stops noisy genes from leading where nothing differs. With more than two classes, the root of the mean
    square between them stands for the difference.

    Put no scaler before it: it warns of standardised genes. Values that are plainly unlogged are logged.

    Parameters
    ----------
    n_features_to_select : a number of genes, or as a float their share.
    shrinkage : no longer a setting. Any value raises an error that says what to change.

    Attributes
    ----------
    scores_ : each gene's score, in arbitrary units; NaN for a constant gene.
    """

    takes_unscaled = True

    def __init__(
        self, n_features_to_select: int | float = defaults.SIGNATURE_FRACTION, *, shrinkage: Any = None
    ) -> None:
        self.n_features_to_select = n_features_to_select
        self.shrinkage = shrinkage

    def _rank(self, values: np.ndarray, classes: np.ndarray) -> np.ndarray:
        if self.shrinkage is not None:
            raise InputError(
                "StableSelector no longer has a `shrinkage`. Remove it, and any scaler before the selector."
            )
        if are_standardised(values):
            remedy = "Give StableSelector log values, with no scaler before it."
            warnings.warn(f"{STANDARDISED} {remedy}", stacklevel=3)
        logs = logged(values)
        logs = logs - logs[0]  # A constant gene is now exactly 0.
        sizes = np.bincount(classes)
        members = classes == np.arange(len(sizes))[:, None]
        with one_blas_thread():
            means = members / sizes[:, None] @ logs
            squares = np.einsum("sg,sg->g", logs, logs)
            spread = np.sqrt(np.maximum(squares - sizes @ means**2, 0) / (len(classes) - len(sizes)))
            effects = means - sizes @ means / len(classes)
            varies = squares > 0
            if varies.sum() >= _GENES_FOR_A_LEVEL:
                levels = logs.sum(axis=1) / varies.sum()
                effects -= _common_shift(effects[:, varies], levels, classes)[:, None]
            between = np.sqrt(sizes @ effects**2 / (len(sizes) - 1))
        typical = np.median(spread[varies]) if varies.any() else 0
        scores = (between - _STANDARD_ERRORS * spread) / (spread + _DAMPING * (typical or 1))
        self.scores_ = np.where(varies, scores, np.nan)
        return rank_by(-self.scores_)


def _common_shift(effects: np.ndarray, levels: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """Each class's shift in all genes, as far as chance differences in the samples' ``levels`` could explain it.

    Arrays that differ in brightness would otherwise favour the rising genes in one study, and the falling in the next.
    """
    sizes = np.bincount(classes)
    within = levels - (np.bincount(classes, levels) / sizes)[classes]
    most = 3 * within.std(ddof=len(sizes)) * np.sqrt(1 / sizes - 1 / len(classes))
    return np.clip(np.median(effects, axis=1), -most, most)

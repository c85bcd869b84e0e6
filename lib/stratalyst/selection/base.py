"""What all selectors share, and how a ranking is read from any scikit-learn estimator."""

from abc import abstractmethod
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.feature_selection import SelectorMixin
from sklearn.pipeline import Pipeline
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from stratalyst.errors import InputError
from stratalyst.selection.inputs import check_samples, signature_size
from stratalyst.selection.scaling import fill_missing


class GeneRanker(SelectorMixin, BaseEstimator):
    """A selector that ranks all genes and keeps the best ``n_features_to_select``.

    Attributes
    ----------
    ranking_ : each gene's rank; 1 is best, and there are no ties.
    n_features_ : the number of genes that ``transform`` keeps.
    classes_ : the class labels.
    n_missing_ : missing values, which count as their gene's median in ``fit`` and stay in ``transform``.
    n_constant_ : genes that do not vary.
    """

    n_features_to_select: int | float
    takes_unscaled = False
    """Whether a study hands it the values as they are, in place of robustly scaled ones."""

    def fit(self, X: Any, y: Any) -> Self:
        """Rank the genes of X (samples by genes) for telling the classes of y apart."""
        samples = check_samples(X, y)
        validate_data(self, X, skip_check_array=True)
        self.n_features_ = signature_size(self.n_features_to_select, samples.values.shape[1])
        self.classes_ = samples.class_names
        self.n_missing_, self.n_constant_ = samples.n_missing, samples.n_constant
        if samples.n_missing:
            samples = check_samples(fill_missing(samples.values), samples.classes)
        self.ranking_ = self._rank(samples.values, samples.classes)
        return self

    @abstractmethod
    def _rank(self, values: np.ndarray, classes: np.ndarray) -> np.ndarray: ...

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self, "ranking_")
        return self.ranking_ <= self.n_features_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.input_tags.allow_nan = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


def rank_by(badness: np.ndarray, tie_order: np.ndarray | None = None) -> np.ndarray:
    """Rank 1 for the lowest value and NaN last. Equals keep their column order, or that of ``tie_order``."""
    columns = np.arange(len(badness)) if tie_order is None else tie_order
    ranking = np.empty(len(badness), np.int64)
    order = np.argsort(badness[columns])
    ordered = badness[columns[order]]
    if not (ordered[1:] > ordered[:-1]).all():  # Only ties and NaNs need a stable sort, which is far slower.
        order = np.argsort(badness[columns], kind="stable")
    ranking[columns[order]] = np.arange(1, len(badness) + 1)
    return ranking


def takes_unscaled(ranker: Any) -> bool:
    """Whether a ranker, or the one inside an ensemble, wants values that are not scaled."""
    return any(getattr(own, "takes_unscaled", False) for own in (ranker, getattr(ranker, "ranker", None)))


def fit_copy(ranker: Any, values: np.ndarray, classes: np.ndarray, seed: int) -> Any:
    """Fit a fresh copy with this seed and on one core, since the caller's loop is the parallel one."""
    if not hasattr(ranker, "fit") or isinstance(ranker, type):
        raise InputError(
            f"A ranker must be an estimator with a fit method, such as SVMRFE(), not {ranker!r}."
        )
    fresh = clone(ranker, safe=False)
    if hasattr(fresh, "set_params"):
        settings = fresh.get_params()
        seeds = {name: seed for name in settings if name.endswith("random_state")}
        one_core = {name: 1 for name in settings if name.endswith("n_jobs") and settings[name]}
        fresh.set_params(**seeds, **one_core)
    fresh.fit(values, classes)
    return fresh


def read_ranking(fitted: Any, n_genes: int, seed: int) -> np.ndarray:
    """Ranks from ``ranking_``, ``scores_``, ``feature_importances_`` or ``coef_``, the first that exists.

    Ties are broken at random: by column order, a ranker that says nothing would look perfectly stable.
    """
    last = fitted[-1] if isinstance(fitted, Pipeline) else fitted
    if hasattr(last, "ranking_"):
        badness = np.asarray(last.ranking_)
    elif hasattr(last, "scores_"):
        badness = -np.asarray(last.scores_, float)
    elif hasattr(last, "feature_importances_"):
        badness = -np.asarray(last.feature_importances_, float)
    elif hasattr(last, "coef_"):
        badness = -np.square(np.atleast_2d(last.coef_)).sum(axis=0)
    else:
        raise InputError(f"{type(last).__name__} has no ranking_, scores_, feature_importances_ or coef_.")
    if badness.shape != (n_genes,):
        raise InputError(
            f"{type(last).__name__} ranked {badness.size} features, but there are {n_genes} genes."
        )
    if isinstance(last, GeneRanker):
        return badness
    return rank_by(badness, np.random.default_rng(seed).permutation(n_genes))

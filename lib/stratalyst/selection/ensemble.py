"""Ensembles of rankings over bootstrap samples (Abeel et al. 2010)."""

import math
from typing import Any

import numpy as np
from joblib import effective_n_jobs
from sklearn.utils import check_random_state

from stratalyst import defaults
from stratalyst.errors import InputError
from stratalyst.parallel import parallel_map
from stratalyst.selection.base import GeneRanker, fit_copy, rank_by, read_ranking
from stratalyst.selection.problem import SVMProblem, held_out_auc


class EnsembleRFE(GeneRanker):
    """Rank the genes on each of many bootstrap samples, and sum the ranks. Scale the genes first.

    Parameters
    ----------
    n_features_to_select, C, drop_fraction : as in ``SVMRFE``. A search for C is made once, on all samples.
    aggregation : ``"cla"`` (complete linear aggregation) sums the ranks; ``"cwa"`` (complete weighted
        aggregation) weights each ranking by the out-of-bag AUC of its SVM on all genes.
    n_bootstraps : the ensemble's size. A bootstrap that holds one class is drawn again.
    ranker : takes the place of SVM-RFE: any estimator whose fit sets ``ranking_``, ``scores_``,
        ``feature_importances_`` or ``coef_``.

    Attributes
    ----------
    selection_frequency_ : the share of bootstraps that rank each gene among the ``n_features_to_select``.
    rankings_ : bootstraps by genes.
    oob_auc_ : each bootstrap's out-of-bag AUC; NaN if it left out fewer than two classes.
    """

    def __init__(
        self,
        n_features_to_select: int | float = defaults.SIGNATURE_FRACTION,
        *,
        aggregation: str = "cla",
        n_bootstraps: int = defaults.N_BOOTSTRAPS,
        C: float | str = 1.0,
        drop_fraction: float = defaults.DROP_FRACTION,
        ranker: Any = None,
        random_state: Any = 0,
        n_jobs: int | None = -1,
    ) -> None:
        self.n_features_to_select = n_features_to_select
        self.aggregation = aggregation
        self.n_bootstraps = n_bootstraps
        self.C = C
        self.drop_fraction = drop_fraction
        self.ranker = ranker
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _rank(self, values: np.ndarray, classes: np.ndarray) -> np.ndarray:
        self.check_aggregation()
        problem = SVMProblem(values, classes)
        self.C_ = problem.choose_cost(self.C)
        draws = draw_bootstraps(classes, self.n_bootstraps, self.random_state)
        size = math.ceil(len(draws) / (1 if self.n_jobs == 1 else effective_n_jobs(self.n_jobs)))
        batches = [draws[start : start + size] for start in range(0, len(draws), size)]
        shared = problem, self.C_, self.drop_fraction, self.ranker, None if self.ranker is None else values
        by_batch = parallel_map(_rank_batch, batches, *shared, n_jobs=self.n_jobs)
        done = [result for batch in by_batch for result in batch]
        self.rankings_ = np.array([ranking for ranking, _ in done])
        self.oob_auc_ = np.array([auc for _, auc in done])
        self.selection_frequency_ = (self.rankings_ <= self.n_features_).mean(axis=0)
        return self.aggregate(self)

    def check_aggregation(self) -> None:
        defaults.check_count("n_bootstraps", self.n_bootstraps)
        if self.aggregation not in ("cla", "cwa"):
            raise InputError(f"aggregation must be 'cla' or 'cwa', not {self.aggregation!r}.")

    def aggregate(self, fitted: EnsembleRFE) -> np.ndarray:
        """This ensemble's ranking, from the first bootstraps of a fitted one that is at least as large.

        An undefined AUC counts as the mean of the others.
        """
        rankings, aucs = fitted.rankings_[: self.n_bootstraps], fitted.oob_auc_[: self.n_bootstraps]
        if self.aggregation == "cla" or not (aucs > 0).any():
            return rank_by(rankings.sum(axis=0))
        weights = np.where(np.isnan(aucs), np.nanmean(aucs), aucs)
        return rank_by(np.einsum("b,bg->g", weights, rankings))


def draw_bootstraps(
    classes: np.ndarray, n_bootstraps: int, random_state: Any
) -> list[tuple[np.ndarray, int]]:
    """For each bootstrap, how often every sample is drawn, and a seed. A longer list extends a shorter."""
    rng = np.random.default_rng(check_random_state(random_state).randint(2**31 - 1))
    draws: list[tuple[np.ndarray, int]] = []
    while len(draws) < n_bootstraps:
        counts = rng.multinomial(len(classes), np.full(len(classes), 1 / len(classes)), size=20)
        by_class = counts @ (classes[:, None] == np.arange(classes.max() + 1))
        mixed = by_class.max(axis=1) < len(classes)
        draws += zip(counts[mixed], rng.integers(2**31, size=mixed.sum()).tolist(), strict=True)
    return draws[:n_bootstraps]


def _rank_batch(
    draws: list[tuple[np.ndarray, int]],
    problem: SVMProblem,
    C: float,
    drop_fraction: float,
    ranker: Any,
    values: np.ndarray,
) -> list[tuple[np.ndarray, float]]:
    if ranker is None:
        return [problem.rank(C * counts, drop_fraction) for counts, _ in draws]
    done = []
    for counts, seed in draws:
        # Most rankers refuse a class of one sample, so such a sample goes in twice.
        alone = np.bincount(problem.classes, counts)[problem.classes] == 1
        rows = np.repeat(np.arange(len(counts)), counts * (1 + alone))
        fitted = fit_copy(ranker, values[rows], problem.classes[rows], seed)
        ranking = read_ranking(fitted, values.shape[1], seed)
        done.append((ranking, held_out_auc(problem.gram, problem.signs, C * counts)))
    return done

"""A risk score from mutations: Bayesian ridge regression of martingale residuals."""

from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.special import logsumexp, softmax

from stratalyst.survival.outcomes import Outcomes


@dataclass(frozen=True)
class RiskFit:
    weights: np.ndarray
    log_evidence: float
    """The log Bayes factor against outcomes that have nothing to do with the features."""


class RiskModel:
    """Ridge regressions with a penalty for each block of features, averaged by their marginal likelihood.

    ``priors`` lists, for each block, the variances that it might explain, as shares of the residuals' own.
    The data thus decide which blocks matter, and nothing is tuned.
    """

    def __init__(self, blocks: list[np.ndarray], priors: list[tuple[float, ...]]) -> None:
        self.features = np.hstack(blocks).astype(float)
        totals = [max(float(block.var(axis=0).sum()), 1e-12) for block in blocks]
        widths = [block.shape[1] for block in blocks]
        grid = [np.divide(prior, totals) for prior in product(*priors) if any(prior)]
        self._scales = np.sqrt([np.repeat(variances, widths) for variances in grid])
        self._factorised: tuple[bytes, np.ndarray, np.ndarray] | None = None

    def fit(self, outcomes: Outcomes) -> RiskFit:
        residuals = outcomes.martingale_residuals()  # They sum to zero, so the features need no centring.
        signal = residuals @ self.features[outcomes.rows] / (residuals.std() or 1)
        covariances, complexity = self._posteriors(np.sort(outcomes.rows))
        weights = covariances @ signal
        evidence = (weights @ signal - complexity) / 2
        return RiskFit(softmax(evidence) @ weights, float(logsumexp(evidence) - np.log(len(evidence))))

    def _posteriors(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """These depend only on who has an outcome, so most permutations reuse them."""
        known = self._factorised
        if known is None or known[0] != rows.tobytes():
            centred = self.features[rows] - self.features[rows].mean(axis=0)
            outer = self._scales[:, :, None] * self._scales[:, None, :]
            precision = outer * (centred.T @ centred) + np.eye(centred.shape[1])
            known = rows.tobytes(), outer * np.linalg.inv(precision), np.linalg.slogdet(precision)[1]
            self._factorised = known
        return known[1:]

"""A signature's classifier: linear discriminant analysis with shrunken correlations, and calibrated odds."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.special import log_softmax

_SHRINKAGE = 0.6
"""How far correlations between genes shrink toward 0. Few samples estimate them badly, and platforms differ."""


@dataclass(frozen=True)
class Discriminant:
    """It holds means and weights of genes, and nothing of any one sample."""

    centre: np.ndarray
    spread: np.ndarray
    """Each gene's mean and standard deviation over the training samples."""
    means: np.ndarray
    """Classes by genes, in those standard units, as are the ``weights``."""
    weights: np.ndarray
    log_prior: np.ndarray

    @classmethod
    def fit(cls, values: np.ndarray, classes: np.ndarray, effects: np.ndarray) -> Self:
        """``effects`` are the classes' adjusted levels. A batch stays in the residuals, so its genes weigh less."""
        n_samples, n_genes = values.shape
        centre, spread = values.mean(axis=0), values.std(axis=0)
        means = (effects - effects[classes].mean(axis=0)) / spread
        residuals = (values - centre) / spread - means[classes]
        noise = np.sqrt(residuals.var(axis=0) + 0.05)  # No gene is trusted to be free of noise.
        residuals *= np.sqrt((1 - _SHRINKAGE) / _SHRINKAGE / n_samples) / noise
        targets = (means / noise).T
        if n_genes <= n_samples:
            solved = np.linalg.solve(residuals.T @ residuals + np.eye(n_genes), targets)
        else:
            gram = residuals @ residuals.T + np.eye(n_samples)
            solved = targets - residuals.T @ np.linalg.solve(gram, residuals @ targets)
        log_prior = np.log(np.bincount(classes) / n_samples)
        return cls(centre, spread, means, solved.T / noise / _SHRINKAGE, log_prior)

    def scores(self, values: np.ndarray) -> np.ndarray:
        """Samples by classes: log likelihoods, up to a constant. A missing value speaks for no class."""
        standard = (values - self.centre) / self.spread
        by_class = [
            np.nansum(weights * (standard - means / 2), axis=1)
            for weights, means in zip(self.weights, self.means, strict=True)
        ]
        return np.column_stack(by_class)

    def probabilities(self, values: np.ndarray) -> np.ndarray:
        """For samples among which the classes are as common as they were in training."""
        return np.exp(log_softmax(self.scores(values) + self.log_prior, axis=1))

    def calibrated(self, scores: np.ndarray, classes: np.ndarray) -> Self:
        """A copy with the weights scaled to fit these held-out ``scores``: rounds by samples by classes.

        Firth's (1993) penalty keeps a clean split of a few samples from claiming certainty.
        """
        rounds, rows = np.nonzero(~np.isnan(scores).any(axis=2))
        scores, factors = scores[rounds, rows], np.geomspace(1e-4, 2, 150)
        log_shares = log_softmax(factors[:, None, None] * scores + self.log_prior, axis=2)
        shares = np.exp(log_shares)
        deviations = scores - (shares * scores).sum(axis=2, keepdims=True)
        information = (shares * deviations**2).sum(axis=(1, 2))
        likelihood = log_shares[:, np.arange(len(rows)), classes[rows]].sum(axis=1) / len(set(rounds))
        best = np.argmax(likelihood + np.log(information + 1e-300) / 2)
        return replace(self, weights=factors[best] * self.weights)

"""How often a gene or pathway would be mutated in some patients, going by their mutation burden alone."""

import numpy as np
from scipy.special import expit

_BEYOND = 3
"""Standard deviations between a count and its expectation, beyond which burden does not explain it."""
_STEPS, _RIDGE = 25, 0.01


class Expectation:
    """A logistic regression of each column of ``mutated`` on the log of its ``burden`` elsewhere."""

    def __init__(self, mutated: np.ndarray, burden: np.ndarray) -> None:
        x = np.log1p(burden, dtype=np.float32)
        x -= x.mean(axis=0)
        intercept, slope = np.zeros((2, mutated.shape[1]), np.float32)
        for _ in range(_STEPS):  # Newton's method for all columns at once, in steps of at most 1.
            chance = expit(intercept + slope * x)
            weight, residual = chance * (1 - chance), mutated - chance
            a, b, c = weight.sum(0) + _RIDGE, (weight * x).sum(0), (weight * x * x).sum(0) + _RIDGE
            first, second = residual.sum(0), (residual * x).sum(0) - _RIDGE * slope
            steps = np.array([c * first - b * second, a * second - b * first]) / (a * c - b * b)
            steps /= np.maximum(np.abs(steps).max(axis=0), 1)
            intercept, slope = intercept + steps[0], slope + steps[1]
            if np.abs(steps).max(initial=0) < 1e-3:
                break
        self._mutated, self._chance = mutated, expit(intercept + slope * x)

    def among(self, own: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """These patients' expected counts, and 1 or −1 where their real count is well above or below; else 0."""
        expected, variances = self._chance[own].sum(0, float), self._chance * (1 - self._chance)
        inside, outside = variances[own].sum(0, float), variances[~own].sum(0, float)
        spread = np.sqrt(inside * outside / np.maximum(inside + outside, 1e-9))
        excess = self._mutated[own].sum(axis=0) - expected
        return expected, np.sign(excess) * (np.abs(excess) - 0.5 > _BEYOND * spread)

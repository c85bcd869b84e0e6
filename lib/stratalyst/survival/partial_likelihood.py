"""Cox's partial likelihood, with Breslow's ties: its derivatives, and its maximum under a lasso penalty."""

import numpy as np

from stratalyst.compiled import compiled
from stratalyst.survival.outcomes import Outcomes

_MAX_STEPS, _MAX_SWEEPS = 25, 1000
_RIDGE = 1e-4  # Keeps a step finite where two features are equal, or one is constant.


def log_likelihood(log_hazard: np.ndarray, outcomes: Outcomes) -> float:
    """``log_hazard`` has a value for each row that the outcomes refer to."""
    own = log_hazard[outcomes.rows]
    at_risk = np.logaddexp.accumulate(own[::-1])[::-1][np.searchsorted(outcomes.time, outcomes.time)]
    return float((own - at_risk)[outcomes.event].sum())


def score_and_information(
    features: np.ndarray, outcomes: Outcomes, weights: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """The gradient of the log likelihood, and minus its Hessian, at ``weights`` or else at zero."""
    x, time, event = features[outcomes.rows], outcomes.time, outcomes.event
    hazard = np.ones(len(x)) if weights is None else np.exp(x @ weights)
    first, last = np.searchsorted(time, time), np.searchsorted(time, time, "right") - 1
    at_risk = np.cumsum(hazard[::-1])[::-1][first]
    expected = hazard * np.cumsum(event / at_risk)[last]
    sums = np.cumsum((x * hazard[:, None])[::-1], axis=0)[::-1]
    means = sums[first[event]] / at_risk[event, None]
    return (event - expected) @ x, (x.T * expected) @ x - means.T @ means


def lasso_cox(
    features: np.ndarray, outcomes: Outcomes, penalty: float, start: np.ndarray | None = None
) -> np.ndarray:
    """The weights that maximise the log likelihood less ``penalty`` × Σ|w|, by Newton's method."""

    def objective(weights: np.ndarray) -> float:
        return log_likelihood(features @ weights, outcomes) - penalty * np.abs(weights).sum()

    weights = np.zeros(features.shape[1]) if start is None else start
    value = objective(weights)
    for _ in range(_MAX_STEPS):
        score, information = score_and_information(features, outcomes, weights)
        information += _RIDGE * np.eye(len(weights))
        step = _quadratic_lasso(information, score + information @ weights, float(penalty), weights) - weights
        while (reached := objective(weights + step)) < value and np.abs(step).max() > 1e-9:
            step /= 2
        weights = weights + step
        if reached - value < 1e-4:
            break
        value = reached
    return weights


@compiled
def _quadratic_lasso(gram: np.ndarray, target: np.ndarray, penalty: float, start: np.ndarray) -> np.ndarray:
    """The minimum of ½ wᵀ gram w − targetᵀ w + penalty × Σ|w|, by coordinate descent.

    scikit-learn's solver for this form gives up on equal columns, which rare genes often are.
    """
    weights, residual = start.copy(), target - gram @ start
    for _ in range(_MAX_SWEEPS):
        largest = 0.0
        for j in range(len(weights)):
            pull = residual[j] + gram[j, j] * weights[j]
            change = np.sign(pull) * max(abs(pull) - penalty, 0) / gram[j, j] - weights[j]
            if change:
                weights[j] += change
                residual -= change * gram[j]
                largest = max(largest, abs(change))
        if largest < 1e-7:
            break
    return weights

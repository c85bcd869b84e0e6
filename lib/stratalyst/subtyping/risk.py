"""A risk score in units of log hazard, which shrinks to nothing where there is no evidence."""

from collections.abc import Sequence
from itertools import product

import numpy as np
from scipy.special import softmax

from stratalyst.survival.outcomes import Outcomes
from stratalyst.survival.partial_likelihood import score_and_information

Block = tuple[int, Sequence[float]]
"""A number of adjacent features, and the prior variances that their weights might share."""


def prior_scales(blocks: Sequence[Block]) -> np.ndarray:
    """A row for each combination of the blocks' variances: each feature's prior standard deviation."""
    widths, variances = zip(*blocks, strict=True)
    return np.sqrt([np.repeat(chosen, widths) for chosen in product(*variances)])


def risk_weights(features: np.ndarray, outcomes: Outcomes, scales: np.ndarray) -> np.ndarray:
    """One Newton step of a ridge Cox model from zero, under each prior, averaged by marginal likelihood.

    The data thus decide which blocks matter, and nothing is tuned.
    """
    score, information = score_and_information(features, outcomes)
    precision = information * scales[:, :, None] * scales[:, None, :] + np.eye(len(score))
    weights = scales * np.linalg.solve(precision, (scales * score)[:, :, None])[:, :, 0]
    log_evidence = (weights @ score - np.linalg.slogdet(precision)[1]) / 2
    return softmax(log_evidence) @ weights

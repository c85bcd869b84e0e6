"""A risk score in units of log hazard, which shrinks to nothing where there is no evidence."""

from collections.abc import Sequence
from itertools import product

import numpy as np
from scipy.special import softmax

from stratalyst.survival.outcomes import Outcomes
from stratalyst.survival.partial_likelihood import score_and_information

Block = tuple[int, Sequence[float]]
"""A number of adjacent features, and the prior variances that their weights might share."""
_DISAGREES = 0.2
"""The prior odds that a reference study's risk score does not hold in the cohort."""


def prior_scales(blocks: Sequence[Block]) -> np.ndarray:
    """A row for each combination of the blocks' variances: each feature's prior standard deviation."""
    widths, variances = zip(*blocks, strict=True)
    return np.sqrt([np.repeat(chosen, widths) for chosen in product(*variances)])


def risk_weights(
    features: np.ndarray, outcomes: Outcomes, scales: np.ndarray, expected: np.ndarray | None = None
) -> np.ndarray:
    """One Newton step of a ridge Cox model from zero, under each prior, averaged by marginal likelihood.

    The data thus decide which blocks matter, and nothing is tuned. Each prior is centred on zero, and again on any
    ``expected`` weights, which so count as far as these outcomes agree with them.
    """
    score, information = score_and_information(features, outcomes)
    centres = np.array([np.zeros(len(score)), *([] if expected is None else [expected])])
    unexplained = score - centres @ information
    precision = information * scales[:, :, None] * scales[:, None, :] + np.eye(len(score))
    steps = scales[:, None] * np.linalg.solve(precision, scales[:, :, None] * unexplained.T).mT
    gain = np.vecdot(centres, score + unexplained) + np.vecdot(steps, unexplained)
    log_evidence = (gain - np.linalg.slogdet(precision)[1][:, None]) / 2
    log_evidence[:, 0] += np.log(_DISAGREES)
    return np.tensordot(softmax(log_evidence), centres + steps)

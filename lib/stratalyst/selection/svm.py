"""The linear SVM (hinge loss, unpenalised intercept), solved exactly on its Gram matrix.

The dual is: minimise ½ aᵀKa − yᵀa with Σa = 0 and 0 ≤ yᵢaᵢ ≤ costᵢ. An active-set method (Scheinberg 2006)
holds most coefficients at a bound and solves for the free ones, by a Cholesky factor that it updates as
samples come and go. From the previous RFE round's solution that takes a few steps, where pairwise updates
can take millions.
"""

import numpy as np
from numpy import uint64

from stratalyst.compiled import compiled

REORDERED_SUMS = {"reassoc", "contract", "nsz"}
_RIDGE = 1e-12
_WORST_TOLERANCE = 1e-3


@compiled(fastmath=REORDERED_SUMS)
def solve(gram: np.ndarray, sign: np.ndarray, cost: np.ndarray, dual: np.ndarray, free: np.ndarray) -> bool:
    """Move the feasible ``dual`` and its mask ``free`` to the optimum in place; say whether it was reached.

    ``sign`` is +1 or −1 by class, and 0 for a sample that takes no part. Optimal means that no margin is off
    by more than 1e-9 plus rounding error.
    """
    n = len(sign)
    low, high = np.minimum(sign, 0) * cost, np.maximum(sign, 0) * cost
    scale = 0.0
    for i in range(n):
        scale = max(scale, gram[i, i])
    if scale == 0 or not np.isfinite(scale):
        return scale == 0
    precision = 1e-9 * min(1.0, scale * cost.max())

    # With H = UᵀU over the free samples, `ones` is U⁻ᵀ1 and `pull` is U⁻ᵀ(their residuals).
    factor, members = np.empty((n, n)), np.empty(n, np.int64)
    ones, pull, step = np.empty(n), np.empty(n), np.empty(n)
    size = 0
    for i in range(n):
        if free[i] or (i == n - 1 and size == 0):
            members[size] = i if free[i] else np.argmax(np.abs(sign))
            free[members[size]] = True
            size = _admit(gram, scale, members, size, factor, ones, step)

    residual, counted = sign.copy(), np.zeros(n)
    for _ in range(1000 + 200 * n):
        tolerance = precision + 1e-14 * (1 + scale * _refresh(gram, dual, counted, residual))
        intercept, spread = residual[members[0]], 0.0
        for k in range(size):
            pull[k] = residual[members[k]] - intercept
            spread = max(spread, abs(pull[k]))
        if spread > tolerance:
            _forward(factor, size, pull)
        else:
            worst, violation = -1, 2 * tolerance
            for i in range(n):
                gap = (residual[i] - intercept) * (sign[i] if dual[i] == 0 else -sign[i])
                if gap > violation and not free[i]:
                    worst, violation = i, gap
            if worst < 0:
                return tolerance < _WORST_TOLERANCE
            members[size], free[worst] = worst, True
            size = _admit(gram, scale, members, size, factor, ones, step)
            for k in range(size):
                pull[k] = 0
            pull[size - 1] = (residual[worst] - intercept) * factor[size - 1, size - 1]

        while size > 1:
            _newton_step(factor, size, ones, pull, step)
            length, blocked = 1.0, -1
            for k in range(size):
                i = members[k]
                room = (high[i] if step[k] > 0 else low[i]) - dual[i]
                if abs(room) < length * abs(step[k]):
                    length, blocked = abs(room / step[k]), k
            for k in range(size):
                i = members[k]
                dual[i] = min(max(dual[i] + length * step[k], low[i]), high[i])
                pull[k] *= 1 - length
            if blocked < 0:
                break
            i = members[blocked]
            dual[i], free[i] = high[i] if step[blocked] > 0 else low[i], False
            size = _release(blocked, members, size, factor, ones, pull)
    return False


@compiled(fastmath=REORDERED_SUMS, inline="always")
def _refresh(gram: np.ndarray, dual: np.ndarray, counted: np.ndarray, residual: np.ndarray) -> float:
    """Bring ``residual`` = y − Ka up to date with the coefficients that have moved, and return Σ|a|."""
    total = 0.0
    for i in range(len(dual)):
        total += abs(dual[i])
        change = dual[i] - counted[i]
        if change != 0:
            counted[i] = dual[i]
            for j in range(len(dual)):
                residual[j] -= change * gram[i, j]
    return total


@compiled(fastmath=REORDERED_SUMS, inline="always")
def _forward(factor: np.ndarray, size: int, vector: np.ndarray) -> None:
    """Solve Uᵀx = ``vector`` in place. Row k of ``factor`` is column k of U, its diagonal entry inverted."""
    for k in range(size):
        known = 0.0
        for j in range(k):
            known += factor[k, j] * vector[j]
        vector[k] = (vector[k] - known) * factor[k, k]


@compiled(fastmath=REORDERED_SUMS)
def _admit(
    gram: np.ndarray,
    scale: float,
    members: np.ndarray,
    size: int,
    factor: np.ndarray,
    ones: np.ndarray,
    column: np.ndarray,
) -> int:
    """Extend the factor of H = K + scale (11ᵀ + ridge I) by the sample ``members[size]``.

    The constant changes nothing while Σa = 0. The ridge turns a flat direction into a long step, which a
    bound cuts short; it biases no solution, since residuals come from K itself.
    """
    new = members[size]
    for k in range(size):
        column[k] = gram[new, members[k]] + scale
    _forward(factor, size, column)
    explained = along_ones = 0.0
    for k in range(size):
        factor[size, k] = column[k]
        explained += column[k] * column[k]
        along_ones += column[k] * ones[k]
    factor[size, size] = 1 / np.sqrt(max(gram[new, new] + scale - explained, 0) + _RIDGE * scale)
    ones[size] = (1 - along_ones) * factor[size, size]
    return size + 1


@compiled(fastmath=REORDERED_SUMS)
def _release(
    place: int, members: np.ndarray, size: int, factor: np.ndarray, ones: np.ndarray, pull: np.ndarray
) -> int:
    """Take the sample at ``place`` out of the factor, and restore its triangle by Givens rotations."""
    for k in range(place, size - 1):
        members[k] = members[k + 1]
        kept, extra = factor[k + 1, k], 1 / factor[k + 1, k + 1]
        inverse = 1 / np.sqrt(kept * kept + extra * extra)
        cos, sin = kept * inverse, extra * inverse
        for j in range(k):
            factor[k, j] = factor[k + 1, j]
        factor[k, k] = inverse
        left, right = uint64(k), uint64(k + 1)  # Unsigned indices spare the test for negative ones.
        for row in range(uint64(k + 2), uint64(size)):
            a, b = factor[row, left], factor[row, right]
            factor[row, left], factor[row, right] = cos * a + sin * b, cos * b - sin * a
        ones[k], ones[k + 1] = cos * ones[k] + sin * ones[k + 1], cos * ones[k + 1] - sin * ones[k]
        pull[k], pull[k + 1] = cos * pull[k] + sin * pull[k + 1], cos * pull[k + 1] - sin * pull[k]
    return size - 1


@compiled(fastmath=REORDERED_SUMS, inline="always")
def _newton_step(factor: np.ndarray, size: int, ones: np.ndarray, pull: np.ndarray, step: np.ndarray) -> None:
    """The change of the free coefficients that sums to 0 and makes their residuals equal."""
    along = norm = 0.0
    for k in range(size):
        along += ones[k] * pull[k]
        norm += ones[k] * ones[k]
    for k in range(size):
        step[k] = pull[k] - along / norm * ones[k]
    total = 0.0
    for k in range(size - 1, 0, -1):
        value = step[k] * factor[k, k]
        step[k] = value
        total += value
        for j in range(k):
            step[j] -= value * factor[k, j]
    step[0] = -total

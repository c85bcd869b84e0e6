"""The compiled loop of SVM-RFE (Guyon et al. 2002), and the held-out AUC of an SVM.

``genes`` is always genes by samples, so that one gene is one stretch of memory. ``signs`` has a row for each
pair of classes: +1 and −1 for their samples, and 0 for all others.
"""

import numpy as np

from stratalyst.compiled import compiled
from stratalyst.selection.gram import add_genes
from stratalyst.selection.svm import REORDERED_SUMS, solve


@compiled
def eliminate(
    genes: np.ndarray, gram: np.ndarray, signs: np.ndarray, cost: np.ndarray, drop: float, ranking: np.ndarray
) -> tuple[bool, float]:
    """Fill ``ranking`` from the samples of positive ``cost``; a sample drawn twice has twice the cost.

    Returns whether every SVM converged, and the first SVM's AUC on the other samples.
    """
    used = np.flatnonzero(cost)
    kernel = np.ascontiguousarray(gram[used][:, used])
    sides, bounds = np.ascontiguousarray(signs[:, used]), cost[used]
    duals, free = np.zeros(sides.shape), (sides != 0) & (len(genes) >= len(used))
    spread = np.zeros((len(signs), genes.shape[1]))
    alive, weight = np.arange(len(genes)), np.empty(len(genes))
    ranking[:] = 1
    auc, exact_trace = np.nan, np.trace(kernel)
    while len(alive) > 1:
        if not _solve_pairs(kernel, sides, bounds, duals, free, used, spread):
            return False, auc
        if len(alive) == len(genes):
            auc = _pairwise_auc(gram, spread, signs, np.flatnonzero(cost == 0))
        _weigh(genes, alive, spread, weight)
        dropped = _lightest(weight[: len(alive)], min(int(drop * len(alive)) + 1, len(alive)))
        for place in range(len(dropped)):
            dropped[place] = alive[dropped[place]]
            ranking[dropped[place]] = len(alive) - place
        n_alive = 0
        for gene in alive:
            alive[n_alive] = gene
            n_alive += ranking[gene] == 1
        alive = alive[:n_alive]

        if n_alive > len(dropped):
            add_genes(kernel, genes, dropped, used, -1.0)
        if n_alive <= len(dropped) or np.trace(kernel) < exact_trace / 50:  # Subtraction loses digits.
            kernel[:] = 0
            add_genes(kernel, genes, alive, used, 1.0)
            exact_trace = np.trace(kernel)
    return True, auc


@compiled
def fit_and_score(gram: np.ndarray, signs: np.ndarray, cost: np.ndarray) -> tuple[bool, float]:
    """Fit one SVM to the samples of positive ``cost``; return its convergence and its AUC on the others."""
    used = np.flatnonzero(cost)
    kernel, sides = np.ascontiguousarray(gram[used][:, used]), np.ascontiguousarray(signs[:, used])
    duals, free, spread = np.zeros(sides.shape), np.zeros(sides.shape, np.bool_), np.zeros(signs.shape)
    converged = _solve_pairs(kernel, sides, cost[used], duals, free, used, spread)
    return converged, _pairwise_auc(gram, spread, signs, np.flatnonzero(cost == 0))


@compiled
def _solve_pairs(
    kernel: np.ndarray,
    sides: np.ndarray,
    bounds: np.ndarray,
    duals: np.ndarray,
    free: np.ndarray,
    used: np.ndarray,
    spread: np.ndarray,
) -> bool:
    """Solve each pair of classes, and copy the coefficients to their samples' places in ``spread``."""
    for pair in range(len(sides)):
        if not solve(kernel, sides[pair], bounds, duals[pair], free[pair]):
            return False
        for i, sample in enumerate(used):
            spread[pair, sample] = duals[pair, i]
    return True


@compiled
def _pairwise_auc(gram: np.ndarray, duals: np.ndarray, signs: np.ndarray, scored: np.ndarray) -> float:
    """The mean AUC of the pairs of classes that ``scored`` holds, else NaN. A tie counts a half."""
    total, n_pairs = 0.0, 0
    decision = np.empty(len(scored))
    for pair in range(len(signs)):
        for i, sample in enumerate(scored):
            decision[i] = 0
            for j in range(len(gram)):
                decision[i] += gram[sample, j] * duals[pair, j]
        wins, n_contests = 0.0, 0
        for i, positive in enumerate(scored):
            for j, negative in enumerate(scored):
                if signs[pair, positive] > 0 > signs[pair, negative]:
                    wins += (decision[i] > decision[j]) + 0.5 * (decision[i] == decision[j])
                    n_contests += 1
        if n_contests:
            total, n_pairs = total + wins / n_contests, n_pairs + 1
    return total / n_pairs if n_pairs else np.nan


@compiled(fastmath=REORDERED_SUMS)
def _weigh(genes: np.ndarray, alive: np.ndarray, duals: np.ndarray, weight: np.ndarray) -> None:
    """|w| of each living gene, as the Euclidean norm over the pairs of classes; four genes at a time."""
    last = len(alive) - 1
    for first in range(0, len(alive), 4):
        p, q, r = min(first + 1, last), min(first + 2, last), min(first + 3, last)
        g0, g1, g2, g3 = alive[first], alive[p], alive[q], alive[r]
        s0 = s1 = s2 = s3 = 0.0
        for pair in range(len(duals)):
            w0 = w1 = w2 = w3 = 0.0
            for i in range(genes.shape[1]):
                dual = duals[pair, i]
                w0, w1 = w0 + genes[g0, i] * dual, w1 + genes[g1, i] * dual
                w2, w3 = w2 + genes[g2, i] * dual, w3 + genes[g3, i] * dual
            s0, s1, s2, s3 = s0 + w0 * w0, s1 + w1 * w1, s2 + w2 * w2, s3 + w3 * w3
        weight[first], weight[p], weight[q], weight[r] = s0, s1, s2, s3
    for place in range(len(alive)):
        weight[place] = np.sqrt(weight[place])


@compiled(fastmath=REORDERED_SUMS)
def _lightest(weight: np.ndarray, count: int) -> np.ndarray:
    """Places of the ``count`` smallest weights, rising; of equals, the later comes first.

    Small weights are spread almost evenly, so dealing them into buckets all but sorts them.
    """
    n = len(weight)
    density = n / (2 * weight.sum() / n + 1e-200)
    bucket, starts = np.empty(n, np.uint32), np.zeros(n + 1, np.uint32)
    for i in range(n):
        bucket[i] = np.int32(min(weight[i] * density, n))
    for i in range(n):
        starts[bucket[i]] += 1
    n_buckets = n_taken = fullest = 0
    while n_taken < count:
        held = int(starts[n_buckets])
        starts[n_buckets] = n_taken
        n_buckets, n_taken, fullest = n_buckets + 1, n_taken + held, max(fullest, held)
    candidates, n_found = np.empty(n_taken + 1, np.int64), 0
    for i in range(n - 1, -1, -1):
        candidates[n_found] = i
        n_found += bucket[i] < n_buckets
    if fullest > 64:
        return candidates[np.argsort(weight[candidates[:n_taken]], kind="mergesort")[:count]]
    order = np.empty(n_taken, np.int64)
    for i in candidates[:n_taken]:
        order[starts[bucket[i]]] = i
        starts[bucket[i]] += 1
    for place in range(1, n_taken):
        i = order[place]
        while place and weight[order[place - 1]] > weight[i]:
            order[place] = order[place - 1]
            place -= 1
        order[place] = i
    return order[:count]

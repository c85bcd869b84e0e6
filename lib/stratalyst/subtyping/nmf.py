"""Network-regularised non-negative matrix factorisation (Cai et al. 2008, as NBS uses it)."""

import numpy as np
from scipy import sparse

from stratalyst.compiled import compiled

MOMENTUM = 0.8
FLOOR = np.float32(1e-15)  # A multiplicative update never recovers from zero.
_BLOCK = 32  # Patients solved together: their profiles stay in cache between the two products.
_SWEEPS = 30  # With far fewer, an anchored refit circles without end.
_FAST = {"reassoc", "contract", "nsz", "nnan", "ninf"}


def factorise(
    profiles: np.ndarray, graph: sparse.csr_array, start: np.ndarray, penalty: float, n_iter: int
) -> np.ndarray:
    """Patients' loadings H in F ≈ H Wᵀ, under the penalty λ tr(Wᵀ L W), from the loadings ``start``.

    As in pyNBS, W takes multiplicative steps and has columns of sum 1, and H is solved by non-negative
    least squares. Each step here also carries ``MOMENTUM`` of the last one, so 50 steps cover the path
    of 250 plain ones. The path matters: a factorisation is not unique, and solvers that jump to the
    optimum end at one that agrees less with the published subtypes.
    """
    n_patients, k = start.shape
    even = k + k % 2  # The kernels take components in pairs.
    basis = np.zeros((even, profiles.shape[1]), np.float32)
    basis[:k] = np.maximum(np.linalg.pinv(start).astype(np.float32) @ profiles, FLOOR)
    basis[:k] /= basis[:k].sum(axis=1, keepdims=True)
    loadings = np.zeros((-(-n_patients // _BLOCK), even, _BLOCK), np.float32)
    indptr, indices = graph.indptr.astype(np.uint32), graph.indices.astype(np.uint32)
    _alternate(profiles, basis, loadings, k, indptr, indices, np.float32(penalty), n_iter)
    return loadings.transpose(0, 2, 1).reshape(-1, even)[:n_patients, :k]


@compiled
def _alternate(
    profiles: np.ndarray,
    basis: np.ndarray,
    loadings: np.ndarray,
    k: int,
    indptr: np.ndarray,
    indices: np.ndarray,
    penalty: float,
    n_iter: int,
) -> None:
    pull, step = np.zeros(basis.shape, np.float32), np.ones(basis.shape, np.float32)
    projections = np.zeros(loadings.shape[1:], np.float32)
    for iteration in range(n_iter + 1):
        basis_gram, loading_gram = np.zeros((k, k), np.float32), np.zeros((k, k), np.float32)
        _add_gram(basis, basis_gram)
        pull.fill(0)
        for block in range(len(loadings)):
            patients = profiles[block * _BLOCK : (block + 1) * _BLOCK]
            _project(patients, basis, projections)
            solve_loadings(basis_gram, projections, len(patients), loadings[block])
            _add_gram(loadings[block], loading_gram)
            _add_profiles(patients, loadings[block], pull)
        if iteration < n_iter:
            _add_neighbors(basis, indptr, indices, penalty, pull)
            momentum = np.float32(min(MOMENTUM, iteration / (iteration + 3)))
            _step_basis(basis, loading_gram, pull, indptr, penalty, momentum, step)


@compiled(fastmath=_FAST)
def _add_gram(rows: np.ndarray, gram: np.ndarray) -> None:
    for a in range(len(gram)):
        for b in range(len(gram)):
            total = np.float32(0)
            for i in range(rows.shape[1]):
                total += rows[a, i] * rows[b, i]
            gram[a, b] += total


@compiled(fastmath=_FAST)
def _project(patients: np.ndarray, basis: np.ndarray, out: np.ndarray) -> None:
    """out = basis @ patients.T, four patients by two components at a time, which fits the registers."""
    last = len(patients) - 1
    for i in range(0, len(patients), 4):
        p, q = patients[i], patients[min(i + 1, last)]
        r, s = patients[min(i + 2, last)], patients[min(i + 3, last)]
        for j in range(0, len(basis), 2):
            u, v = basis[j], basis[j + 1]
            pu = qu = ru = su = pv = qv = rv = sv = np.float32(0)
            for g in range(len(u)):
                pu, qu, ru, su = pu + p[g] * u[g], qu + q[g] * u[g], ru + r[g] * u[g], su + s[g] * u[g]
                pv, qv, rv, sv = pv + p[g] * v[g], qv + q[g] * v[g], rv + r[g] * v[g], sv + s[g] * v[g]
            out[j, i], out[j, i + 1], out[j, i + 2], out[j, i + 3] = pu, qu, ru, su
            out[j + 1, i], out[j + 1, i + 1], out[j + 1, i + 2], out[j + 1, i + 3] = pv, qv, rv, sv


@compiled(fastmath=_FAST)
def solve_loadings(gram: np.ndarray, projections: np.ndarray, size: int, loadings: np.ndarray) -> None:
    """Non-negative least squares by coordinate descent from the last solution, a block at once."""
    rest = np.empty(size, loadings.dtype)
    for _ in range(_SWEEPS):
        for j in range(len(gram)):
            for i in range(size):
                rest[i] = projections[j, i]
            for other in range(len(gram)):
                weight = gram[j, other]
                for i in range(size):
                    rest[i] -= weight * loadings[other, i]
            scale = np.float32(1) / gram[j, j]
            for i in range(size):
                loadings[j, i] = max(loadings[j, i] + rest[i] * scale, np.float32(0))


@compiled(fastmath=_FAST)
def _add_profiles(patients: np.ndarray, loadings: np.ndarray, out: np.ndarray) -> None:
    """out += loadings @ patients. Loadings past the last patient are zero."""
    last = len(patients) - 1
    for i in range(0, len(patients), 4):
        p, q = patients[i], patients[min(i + 1, last)]
        r, s = patients[min(i + 2, last)], patients[min(i + 3, last)]
        for j in range(0, len(out), 2):
            u, v, a, b = out[j], out[j + 1], loadings[j], loadings[j + 1]
            pu, qu, ru, su = a[i], a[i + 1], a[i + 2], a[i + 3]
            pv, qv, rv, sv = b[i], b[i + 1], b[i + 2], b[i + 3]
            for g in range(len(u)):
                pg, qg, rg, sg = p[g], q[g], r[g], s[g]
                u[g] += pu * pg + qu * qg + ru * rg + su * sg
                v[g] += pv * pg + qv * qg + rv * rg + sv * sg


@compiled  # Without fastmath, which would turn these short sums into slow vector gathers.
def _add_neighbors(
    basis: np.ndarray, indptr: np.ndarray, indices: np.ndarray, penalty: float, out: np.ndarray
) -> None:
    """out += penalty * basis @ adjacency."""
    for j in range(0, len(basis), 2):
        u, v = basis[j], basis[j + 1]
        for gene in range(len(u)):
            near_u = near_v = np.float32(0)
            for neighbor in indices[indptr[gene] : indptr[gene + 1]]:
                near_u, near_v = near_u + u[neighbor], near_v + v[neighbor]
            out[j, gene] += penalty * near_u
            out[j + 1, gene] += penalty * near_v


@compiled(fastmath=_FAST)
def _step_basis(
    basis: np.ndarray,
    gram: np.ndarray,
    pull: np.ndarray,
    indptr: np.ndarray,
    penalty: float,
    momentum: float,
    step: np.ndarray,
) -> None:
    """W ← W (FᵀH + λAW) / (W HᵀH + λDW), times the carried step, then columns rescaled to sum 1."""
    one, n_genes = np.float32(1), basis.shape[1]
    push = np.empty(n_genes, np.float32)
    for j in range(len(gram)):
        for g in range(n_genes):
            push[g] = FLOOR + penalty * np.float32(np.int32(indptr[g + 1] - indptr[g])) * basis[j, g]
        for other in range(len(gram)):
            weight = gram[j, other]
            for g in range(n_genes):
                push[g] += weight * basis[other, g]
        for g in range(n_genes):
            carried = min(max(step[j, g], np.float32(0.5)), np.float32(2))
            step[j, g] = (pull[j, g] + FLOOR) / push[g] * (one + momentum * (carried - one))
    for j in range(len(gram)):
        total = np.float32(0)
        for g in range(n_genes):
            basis[j, g] = max(basis[j, g] * step[j, g], FLOOR)
            total += basis[j, g]
        for g in range(n_genes):
            basis[j, g] /= total

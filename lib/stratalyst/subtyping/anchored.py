"""NBS's refit: one factorisation of all patients, tied to the consensus subtypes.

A whole consensus for each candidate would take hours. The refit instead minimises

    |Z − H Wᵀ|² + anchor Σⱼ nⱼ |wⱼ − cⱼ|²,   H ≥ 0,

where Z holds the smoothed profiles of patients and added points, and cⱼ is the centroid of the nⱼ patients
in consensus subtype j. The anchor takes the network penalty's place in making the answer unique. W is then
a combination of the rows of Z, so a step needs their inner products and no genes. A patient's label is the
nearest column of W.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.metrics import adjusted_rand_score

from stratalyst.compiled import compiled
from stratalyst.subtyping.consensus import UnfilledError
from stratalyst.subtyping.nmf import solve_loadings
from stratalyst.subtyping.rules import Rule, left_out_closeness

TOLERANCE = 1e-5
"""A refit ends when no loading (they are of order 1) moves by more than this in a step."""
_BASELINE_TOLERANCE = 1e-9  # Far tighter, so that no label changes because the baseline ran on.
_MAX_STEPS = 2000
_RUNAWAY = 25
"""Some additions leave no minimum, and loadings then grow without end. In refits that settle they stay below 7."""
_ANCHORS = 2.0 ** np.arange(2, -6.5, -0.5)
_PROBES, _MOVABLE, _AGREEMENT = 32, 30, 0.8
_NOTHING = np.arange(0)


@dataclass
class _Solutions:
    rows: np.ndarray
    loadings: np.ndarray
    mixtures: np.ndarray
    """Each column of W as weights on ``rows``."""
    labels: np.ndarray
    converged: np.ndarray


class AnchoredRefit:
    """Refits the first ``len(consensus)`` rows of ``points`` together with chosen rows of the rest.

    A tight anchor gives back the consensus but lets no single point move anyone. It is loosened until
    repeating one of 32 patients can move 30 others in all, unless the baseline would first lose a fifth of
    its agreement (adjusted Rand index) with the consensus. Neither outcomes nor candidates take part.
    """

    def __init__(self, points: np.ndarray, consensus: np.ndarray, tolerance: float = TOLERANCE) -> None:
        self.points, self.tolerance, n = points, tolerance, len(consensus)
        self._real_products = points[:n] @ points[:n].T
        self._products = points[n:] @ points.T
        self._member = (consensus == np.arange(consensus.max() + 1)[:, None]).astype(float)
        self._start, least = self._member, None
        probes = np.linspace(0, n - 1, min(_PROBES, n)).astype(int)
        for anchor in _ANCHORS:
            fit = self._solve([_NOTHING], anchor, _BASELINE_TOLERANCE)
            if (
                least is None and not fit.converged[0]
            ):  # With many subtypes, a tight anchor's steps can circle.
                continue
            agreement = adjusted_rand_score(consensus, fit.labels[0])
            if least is None:
                least = _AGREEMENT * agreement
            elif agreement < least or not fit.converged[0] or len(set(fit.labels[0])) < len(self._member):
                break
            self.anchor, self._start, self.baseline = anchor, fit.loadings[0], fit.labels[0]
            moved = self._solve(list(probes[:, None]), anchor, TOLERANCE).labels != self.baseline
            moved[np.arange(len(probes)), probes] = False
            if moved.any(axis=0).sum() >= _MOVABLE:
                break
        if least is None:
            raise UnfilledError(
                f"Catalysis finds no stable fit of {len(self._member)} subtypes. Lower n_clusters."
            )

    def labelings(self, additions: Sequence[np.ndarray]) -> np.ndarray:
        """The real patients' labels with each set of rows added; the baseline's where a refit never settles."""
        fit = self._solve(additions, self.anchor, self.tolerance)
        return np.where(fit.converged[:, None], fit.labels, self.baseline)

    def rule(self, added: np.ndarray) -> Rule:
        fit = self._solve([added], self.anchor, self.tolerance)
        if not fit.converged[0]:  # As in `labelings`, a refit that never settles changes nothing.
            fit = self._solve([_NOTHING], self.anchor, self.tolerance)
        basis = fit.mixtures[0].astype(np.float32) @ self.points[fit.rows]
        return Rule.nearest(basis, np.arange(len(basis)))

    def left_out_closeness(self, rule: Rule, labels: np.ndarray) -> np.ndarray:
        return left_out_closeness(rule, self.points[: len(labels)], labels)

    def _inner_products(self, extra: np.ndarray) -> np.ndarray:
        """Among the real rows followed by ``extra``, which are either all real or all candidates."""
        n = len(self._real_products)
        if len(extra) and extra[0] >= n:
            cross = self._products[extra - n][:, np.concatenate([np.arange(n), extra])]
        else:
            cross = self._real_products[extra][:, np.concatenate([np.arange(n), extra])]
        return np.block([[self._real_products, cross[:, :n].T], [cross]])

    def _solve(self, additions: Sequence[np.ndarray], anchor: float, tolerance: float) -> _Solutions:
        """Alternate W and H from the baseline, with momentum, for several additions at once."""
        (k, n), extra = self._member.shape, np.unique(np.concatenate(additions))
        products, shape = self._inner_products(extra), (len(additions), k, n + len(extra))
        present = np.ones((len(additions), shape[2]))
        present[:, n:] = 0
        for own, added in zip(present, additions, strict=True):
            own[n + np.searchsorted(extra, added)] = 1
        tie = np.pad(anchor * self._member, ((0, 0), (0, len(extra))))
        stiffness = np.diag(tie.sum(axis=1))
        loadings, counted, sums, mixtures = (np.zeros(shape) for _ in range(4))
        loadings[:, :, :n] = self._start
        ahead, runs, labels = (
            loadings.copy(),
            np.zeros(len(additions)),
            np.zeros((len(additions), n), np.int16),
        )
        active, converged = np.arange(len(additions)), np.zeros(len(additions), bool)
        for _ in range(_MAX_STEPS):
            change = (ahead + tie - counted).astype(np.float32)  # Summing changes keeps float32 precise.
            counted += change
            sums += (change.reshape(-1, shape[2]) @ products).reshape(change.shape)
            inverse = np.linalg.inv(np.vecdot(ahead[:, None], ahead[:, :, None]) + stiffness)
            mixture, projections = inverse @ counted, inverse @ sums
            gram = projections @ mixture.mT
            moves, largest = _step(gram, projections, present, loadings, ahead, runs, active)
            done = moves < tolerance
            if not (going := ~done & (largest < _RUNAWAY)).all():
                converged[active[done]] = True
                closeness = 2 * projections[done, :, :n] - gram[done].diagonal(axis1=1, axis2=2)[:, :, None]
                mixtures[active[done]], labels[active[done]] = mixture[done], closeness.argmax(axis=1)
                active, ahead, counted, sums = active[going], ahead[going], counted[going], sums[going]
                if not len(active):
                    break
        return _Solutions(np.concatenate([np.arange(n), extra]), loadings, mixtures, labels, converged)


@compiled
def _step(
    gram: np.ndarray,
    projections: np.ndarray,
    present: np.ndarray,
    loadings: np.ndarray,
    ahead: np.ndarray,
    runs: np.ndarray,
    active: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Solve for H, then look ahead along its move (Nesterov, restarted on turning back).

    Gives each fit's largest move and largest loading.
    """
    k, size = ahead.shape[1:]
    moves, largest = np.zeros(len(active)), np.zeros(len(active))
    for slot, fit in enumerate(active):
        solved, onward = ahead[slot].copy(), 0.0
        solve_loadings(gram[slot], projections[slot], size, solved)
        for j in range(k):
            for i in range(size):
                solved[j, i] *= present[fit, i]
                moves[slot] = max(moves[slot], abs(solved[j, i] - ahead[slot, j, i]))
                largest[slot] = max(largest[slot], solved[j, i])
                onward += (solved[j, i] - ahead[slot, j, i]) * (solved[j, i] - loadings[fit, j, i])
        runs[fit] = runs[fit] if onward > 0 else 0
        momentum = runs[fit] / (runs[fit] + 3)
        runs[fit] += 1
        for j in range(k):
            for i in range(size):
                ahead[slot, j, i] = max(solved[j, i] + momentum * (solved[j, i] - loadings[fit, j, i]), 0.0)
                loadings[fit, j, i] = solved[j, i]
    return moves, largest

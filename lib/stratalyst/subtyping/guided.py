"""Catalysis guided by a risk score, which carries over to new patients where the paper's screening does not.

Survival usually follows a direction of small variance in the mutations, which a clusterer ignores, and which
no single added point can turn it toward. Here the candidates are ranked by a risk score from the training
patients, those at the heart of each risk stratum are the catalysts, and k-means starts from them in a space
where the risk axis is stretched.
"""

from dataclasses import replace

import numpy as np
import pandas as pd
from sklearn.utils.extmath import randomized_svd

from stratalyst.subtyping.assignment import NetworkSpace, Rule
from stratalyst.subtyping.consensus import MIN_SUBTYPE
from stratalyst.subtyping.method import Clustering
from stratalyst.subtyping.refit import matching
from stratalyst.subtyping.risk import RiskModel
from stratalyst.subtyping.screening import Catalysed
from stratalyst.survival.concordance import concordance
from stratalyst.survival.logrank import relative_risk
from stratalyst.survival.outcomes import Outcomes

N_COMPONENTS = 64
N_DRIVERS = 30
STRETCH = 2.0
"""The spread of the risk axis, as a multiple of the first principal component's."""
_PRIORS: list[tuple[float, ...]] = [(0, 0.05, 0.3), (0, 0.03, 0.2), (0, 0.04)]
_DECISIVE = np.log(100)


class GuidedSearch:
    """Everything that does not depend on outcomes, from which `choose` takes a few milliseconds.

    The risk score sees three things: principal components of the smoothed profiles; the commonest genes,
    in the network or not, each less what burden explains of it; and burden, which smoothing removes.
    """

    def __init__(self, nbs: Clustering, patients: pd.DataFrame, candidates: pd.DataFrame) -> None:
        frozen = nbs.clusterer.assigner_
        drivers = patients.sum().sort_values(ascending=False, kind="stable").index[:N_DRIVERS]
        assert isinstance(frozen.space, NetworkSpace)
        self.space = replace(frozen.space, drivers=drivers.to_numpy(str), burden=frozen.burden)
        real = self.space.embed(patients)[0]
        synthetic, self.usable = self.space.embed(candidates)
        self._n, n_genes = len(real), frozen.rule.weights.shape[1]

        self._nbs_rule = replace(
            frozen.rule, weights=np.pad(frozen.rule.weights, ((0, 0), (0, len(drivers) + 1)))
        )
        self._nbs_temperature = frozen.temperature
        self.baseline, self._k = self._nbs_rule.apply(real), len(frozen.rule.labels)
        self._subtype_model = RiskModel([np.eye(self._k)[nbs.choice.labels]], [(0.05, 0.2)])

        self._centre = real.mean(axis=0, dtype=float).astype(np.float32)
        centred = np.subtract(real, self._centre, out=real)
        axes = randomized_svd(centred[:, :n_genes], min(N_COMPONENTS, self._n - 1), n_iter=4, random_state=0)[
            2
        ]
        self._n_axes, burden = len(axes), centred[:, -1]
        self._to_features = np.zeros((real.shape[1], len(axes) + len(drivers) + 1), np.float32)
        self._to_features[:n_genes, : len(axes)] = axes.T
        self._to_features[n_genes:, len(axes) :] = np.eye(len(drivers) + 1)
        self._to_features[-1, len(axes) : -1] = -burden @ centred[:, n_genes:-1] / max(burden @ burden, 1e-9)
        self._features = np.vstack(
            [centred @ self._to_features, (synthetic - self._centre) @ self._to_features]
        )
        self._risk_model = RiskModel(np.split(self._features[: self._n], [len(axes), -1], axis=1), _PRIORS)

    def choose(self, outcomes: Outcomes) -> Catalysed:
        """Keep NBS if its subtypes decisively predict survival, and no worse than the risk score does."""
        n, k, fit = self._n, self._k, self._risk_model.fit(outcomes)
        score_weights = self._to_features @ fit.weights.astype(np.float32)
        start = self._score(self.baseline, outcomes)
        steps = [(0, start, True)]
        risk = self._features @ fit.weights
        unchanged = Catalysed(
            self.baseline,
            self._nbs_rule,
            catalysts=np.arange(0),
            merits=risk[n:],
            steps=steps,
            temperature=lambda: self._nbs_temperature,
            risk_weights=score_weights,
        )
        nbs_suffices = self._subtype_model.fit(outcomes).log_evidence > max(fit.log_evidence, _DECISIVE)
        if nbs_suffices or len(risk) - n < 4 * k or not risk[:n].std() > 0:
            return unchanged

        strata = np.array_split(np.argsort(risk[n:], kind="stable"), k)
        middles = [stratum[len(stratum) // 4 : len(stratum) - len(stratum) // 4] for stratum in strata]
        catalysts = np.concatenate(middles)
        to_space = np.eye(len(fit.weights), self._n_axes + 1)
        to_space[:, -1] = fit.weights * STRETCH * self._features[:n, 0].std() / risk[:n].std()
        points = self._features @ to_space
        centres = np.array([points[n + middle].mean(axis=0) for middle in middles])
        centres, labels = _k_means(np.vstack([points[:n], points[n + catalysts]]), centres)
        labels = labels[:n]
        allowed = np.bincount(labels, minlength=k).min() >= MIN_SUBTYPE
        steps.append((len(catalysts), self._score(labels, outcomes), allowed))
        if not allowed:
            return unchanged

        names = matching(labels, self.baseline, k)[:k]
        near = Rule.nearest(centres, names)
        weights = ((near.weights @ to_space.T).astype(np.float32) @ self._to_features.T).astype(float)
        rule = Rule(weights, near.offsets - weights @ self._centre, names)
        # The posterior of a Gaussian mixture whose spread is that within subtypes along the risk axis.
        temperature = max(2 * float(np.mean((points[:n, -1] - centres[labels, -1]) ** 2)), 1e-12)
        return replace(
            unchanged, labels=names[labels], rule=rule, catalysts=catalysts, temperature=lambda: temperature
        )

    def _score(self, labels: np.ndarray, outcomes: Outcomes) -> float:
        return concordance(relative_risk(labels, outcomes, self._k)[labels], outcomes).value


def _k_means(points: np.ndarray, centres: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Lloyd's steps until no point moves. scikit-learn's sums follow the thread count, and these must not."""
    labels, names = np.full(len(points), -1), np.arange(len(centres))
    while True:
        before, labels = labels, Rule.nearest(centres, names).apply(points)
        if np.array_equal(labels, before):
            return centres, labels
        member = labels == names[:, None]
        sizes = member.sum(axis=1, keepdims=True)
        centres = np.where(sizes > 0, member @ points / np.maximum(sizes, 1), centres)

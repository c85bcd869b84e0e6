"""Subtypes from drivers, burden and the network, steered by survival only as far as the evidence goes."""

from functools import partial
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd
from scipy import linalg
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils.validation import check_is_fitted

from stratalyst import defaults
from stratalyst.errors import InputError
from stratalyst.parallel import one_blas_thread
from stratalyst.subtyping.components import N_VARIABLE
from stratalyst.subtyping.consensus import MIN_SUBTYPE, UnfilledError, from_largest
from stratalyst.subtyping.features import N_DRIVERS, of_expression, of_mutations
from stratalyst.subtyping.frames import canonical, seed_from
from stratalyst.subtyping.k_means import local_optima
from stratalyst.subtyping.method import Choice, freeze
from stratalyst.subtyping.metrics import outcomes_for
from stratalyst.subtyping.nbs import NBS, check_settings
from stratalyst.subtyping.reference import Reference
from stratalyst.subtyping.risk import risk_weights
from stratalyst.subtyping.rules import Rule, centres_of

_STARTS, _STEERED_STARTS = 200, 10


class GuidedClustering(ClusterMixin, BaseEstimator):
    """Molecular subtypes that survival may steer, and beside them a continuous risk score.

    k-means clusters the patients on the 30 commonest genes, on burden, and on the first principal components
    of their mutations spread over the network. One more axis is a Cox risk score from the same things. That
    score shrinks to nothing where survival gives no evidence, and so does the steering.

    With no network the data are expression, or other measurements on one log scale. The axes are then ten principal
    components of the 2,000 most variable genes, and the risk score.

    Any score of these subtypes on the outcomes that steered them is in-sample. `validate` gives a valid one,
    and `deliver` keeps only what it supports.

    Parameters
    ----------
    network : genes and their links. Direction, weights and self-loops are ignored.
    n_clusters : the number of subtypes. None has under five patients.
    alpha : how far a mutation spreads, from 0 (not at all) toward 1.
    horizon : follow-up beyond this many days is not used.
    batches : for expression, a table by patient. Genes and components are chosen within its batches.
    catalysts_from : for mutations, a larger study of the same disease, from `as_reference`. Its patients are added,
        clustered and removed, and its outcomes inform the risk score as far as the cohort's own agree with them.
    random_state : draws the starts of k-means, and the catalysts.

    Attributes
    ----------
    subtypes_ : a Series by patient. Subtypes count from 1: the lowest risk if ``fit`` was given survival, and
        else the largest. A patient with no mutation in the network or the commonest genes has −1.
    labels_ : the same clusters as an array in row order, counted from 0, the largest.
    without_outcomes_ : the ``subtypes_`` and ``assigner_`` of the same clustering, unsteered.
    assigner_ : the frozen model behind ``predict`` and ``risk``.
    """

    method_name = "guided clustering"

    def __init__(
        self,
        network: nx.Graph | None = None,
        n_clusters: int = defaults.N_CLUSTERS,
        *,
        alpha: float = defaults.ALPHA,
        horizon: float | None = None,
        batches: pd.DataFrame | None = None,
        catalysts_from: Reference | None = None,
        random_state: Any = None,
    ) -> None:
        self.network = network
        self.n_clusters = n_clusters
        self.alpha = alpha
        self.horizon = horizon
        self.batches = batches
        self.catalysts_from = catalysts_from
        self.random_state = random_state

    def __sklearn_clone__(self) -> GuidedClustering:
        return type(self)(**self.get_params())  # The network is only read, and slow to copy.

    def fit(self, X: pd.DataFrame, y: pd.DataFrame | None = None) -> GuidedClustering:
        """Cluster a frame of patients by genes, steered by the survival ``y`` if there is one.

        Frames are matched by id. A patient with no outcome is clustered like any other.
        """
        prepared = self.prepare(X)
        choice = prepared.without_outcomes if y is None else prepared.choose(y)
        self.labels_, fit = freeze(prepared, choice, X, y)
        self.subtypes_, self.assigner_, self.without_outcomes_ = fit
        return self

    def fit_predict(self, X: pd.DataFrame, y: pd.DataFrame | None = None) -> np.ndarray:
        return self.fit(X, y).labels_

    def predict(self, X: pd.DataFrame) -> np.ndarray:
        """Each row's label, as in ``labels_``. ``assigner_.assign`` adds confidence, flags and reasons."""
        check_is_fitted(self)
        return self.assigner_.predict(X)

    def risk(self, X: pd.DataFrame) -> pd.Series:
        """Each patient's log hazard ratio against the average training patient. Higher is worse."""
        check_is_fitted(self)
        return self.assigner_.risk(X)

    def prepare(self, X: pd.DataFrame) -> Structure:
        """Do all the work that outcomes take no part in."""
        check_settings(n_clusters=self.n_clusters, alpha=self.alpha)
        if self.horizon is not None and not self.horizon > 0:
            raise InputError("horizon must be a positive number of days.")
        if self.network is not None and self.batches is not None:
            raise InputError("`batches` apply to expression, which takes no network.")
        if self.catalysts_from is not None and (
            self.network is None or not isinstance(self.catalysts_from, Reference)
        ):
            raise InputError("`catalysts_from` applies to mutations, and takes what st.as_reference gives.")
        with one_blas_thread():
            return Structure(self, X)

    def rival(self) -> Any:
        """The clustering without outcomes that this method is compared with, unless another is named."""
        if self.network is None:
            from stratalyst.subtyping.component_k_means import ComponentKMeans  # Which builds on this class.

            return ComponentKMeans(self.n_clusters, batches=self.batches, random_state=self.random_state)
        shared = {"alpha": self.alpha, "random_state": self.random_state}
        return NBS(self.network, self.n_clusters, max_patients=defaults.RIVAL_PATIENTS, **shared)

    def describe(self) -> str:
        """The method and its settings, to follow "Subtypes came from" in a methods section."""
        features = (
            f"the leading principal components of the most variable genes, {N_VARIABLE:,} at most"
            if self.network is None
            else f"the {N_DRIVERS} commonest genes, log burden, principal components of the mutations spread over the "
            f"network (α = {self.alpha:g})"
        )
        return (
            f"guided clustering: k-means, with k = {self.n_clusters}, on {features}, and a risk score. That score is "
            "one Newton step of a ridge Cox model on the same features, averaged over penalties by marginal likelihood"
        )


class Structure:
    """A cohort's molecular structure, from which `choose` steers the subtypes in milliseconds."""

    def __init__(self, model: GuidedClustering, X: pd.DataFrame) -> None:
        patients, order = canonical(X)
        rng = np.random.default_rng(seed_from(model.random_state))
        self._features = (
            of_expression(patients, model.n_clusters, model.batches)
            if model.network is None
            else of_mutations(
                patients,
                model.n_clusters,
                model.network,
                model.alpha,
                model.catalysts_from,
                model.horizon,
                rng,
            )
        )
        self.space, weights = self._features.space, self._features.weights
        self.features, placed = self.space.embed(patients)
        self.rows, self._ids, self._horizon = order[placed], X.index, model.horizon
        self._with_catalysts = np.vstack([self.features, *self._features.catalysts])
        self._axes = np.diag(weights)[:, weights > 0]

        points, k = self._with_catalysts @ self._axes, model.n_clusters
        starts = (points[rng.choice(len(points), k)] for _ in range(_STARTS))
        self._optima = local_optima(points, starts, len(self.rows))[:_STEERED_STARTS]
        if not self._optima:
            raise UnfilledError(
                f"These {len(self.rows)} patients do not fill {k} subtypes of {MIN_SUBTYPE} or more. Lower n_clusters."
            )
        self._centres = [centres_of(self._with_catalysts, labels) for labels in self._optima]
        self.without_outcomes = self._choice(self._axes, self._optima[0])

    def choose(self, y: Any) -> Choice:
        """Add the risk axis, and go on from each of the best clusterings without it."""
        outcomes = outcomes_for(y, self._ids, self.rows, len(self._ids)).until(self._horizon)
        with one_blas_thread():
            weights = risk_weights(self.features, outcomes, self._features.priors, self._features.expected)
            risk, (weight, widest) = self.features @ weights, self._features.steering
            axes = np.column_stack([self._axes, min(weight, widest / max(risk.std(), 1e-9)) * weights])
            starts = (centres @ axes for centres in self._centres)
            steered = local_optima(self._with_catalysts @ axes, starts, len(self.rows))
            score = np.append(weights, -risk.mean())
            if not steered:  # Steering left a subtype too small.
                return self._choice(self._axes, self._optima[0], score)
            return self._choice(axes, steered[0], score)

    def _choice(self, axes: np.ndarray, labels: np.ndarray, score: np.ndarray | None = None) -> Choice:
        """The patients' clusters, numbered from the largest, and their centres as a rule on the space's features."""
        labels = from_largest(labels)
        points = self._with_catalysts @ axes
        centres = centres_of(points, labels)
        nearest = Rule.nearest(centres, np.arange(len(centres)))
        rule = Rule(nearest.weights @ axes.T, nearest.offsets, nearest.labels)
        temperature = partial(_temperature, points, centres, labels)
        return Choice(labels[: len(self.rows)], rule, temperature, risk_weights=score)


def _temperature(points: np.ndarray, centres: np.ndarray, labels: np.ndarray) -> float:
    """That of a Gaussian mixture with the clusters' spread, along the directions in which their centres differ."""
    directions = linalg.orth((centres[1:] - centres[0]).T)
    return max(2 * float(np.mean(((points - centres[labels]) @ directions) ** 2)), 1e-9)

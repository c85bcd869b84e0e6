"""Subtypes from drivers, burden and the network, steered by survival only as far as the evidence goes."""

from typing import Any

import networkx as nx
import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils.validation import check_is_fitted

from stratalyst import defaults
from stratalyst.errors import InputError
from stratalyst.parallel import one_blas_thread
from stratalyst.subtyping.component_k_means import ComponentKMeans
from stratalyst.subtyping.components import N_VARIABLE
from stratalyst.subtyping.features import N_DRIVERS, Features, of_expression, of_mutations
from stratalyst.subtyping.frames import seed_from
from stratalyst.subtyping.method import freeze
from stratalyst.subtyping.nbs import NBS, check_settings
from stratalyst.subtyping.reference import Reference
from stratalyst.subtyping.structure import Structure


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
        k, rng = self.n_clusters, np.random.default_rng(seed_from(self.random_state))

        def features(patients: pd.DataFrame) -> Features:
            if self.network is None:
                return of_expression(patients, k, self.batches)
            return of_mutations(patients, k, self.network, self.alpha, self.catalysts_from, self.horizon, rng)

        with one_blas_thread():
            return Structure(X, features, k, rng, self.horizon)

    def rival(self) -> Any:
        """The clustering without outcomes that this method is compared with, unless another is named."""
        if self.network is None:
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

"""k-means on the principal components of expression: guided clustering's rival, which sees no outcomes."""

from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.cluster import KMeans
from sklearn.utils.validation import check_is_fitted

from stratalyst import defaults
from stratalyst.parallel import one_blas_thread
from stratalyst.subtyping.features import of_expression
from stratalyst.subtyping.frames import seed_from
from stratalyst.subtyping.method import Clustering, freeze
from stratalyst.subtyping.refit import ClustererRefit
from stratalyst.subtyping.rules import centres_of
from stratalyst.subtyping.structure import Structure


class ComponentKMeans(ClusterMixin, BaseEstimator):
    """`GuidedClustering` of expression without the steering, and with its parameters and attributes.

    Catalysis can build on it. Survival, if ``fit`` is given it, only puts the subtypes' numbers in order of risk.
    """

    method_name = "k-means"

    def __init__(
        self,
        n_clusters: int = defaults.N_CLUSTERS,
        *,
        batches: pd.DataFrame | None = None,
        random_state: Any = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.batches = batches
        self.random_state = random_state

    def fit(self, X: pd.DataFrame, y: pd.DataFrame | None = None) -> Self:
        prepared = self.prepare(X)
        self.labels_, (self.subtypes_, self.assigner_, _) = freeze(prepared, prepared.without_outcomes, X, y)
        return self

    def predict(self, X: pd.DataFrame) -> Any:
        check_is_fitted(self)
        return self.assigner_.predict(X)

    def prepare(self, X: pd.DataFrame) -> Clustering:
        defaults.check_count("n_clusters", self.n_clusters)
        k, rng = self.n_clusters, np.random.default_rng(seed_from(self.random_state))
        with one_blas_thread():
            structure = Structure(X, partial(of_expression, k=k, batches=self.batches), k, rng)
        centres = centres_of(structure.features, structure.without_outcomes.labels)
        k_means = KMeans(len(centres), init=centres, n_init=1)
        refit = partial(ClustererRefit, n_real=len(structure.rows), clusterer=k_means)
        fitted = type(self)(**self.get_params())
        fitted.assigner_ = freeze(structure, structure.without_outcomes, X, None)[1].assigner_
        return Clustering(fitted, structure.space, structure.rows, structure.without_outcomes, refit)

    def describe(self) -> str:
        return f"k-means, with k = {self.n_clusters}, on principal components of the most variable genes"

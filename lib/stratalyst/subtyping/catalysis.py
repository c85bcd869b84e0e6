"""Catalysis Clustering (Andreeva et al. 2020): synthetic points steer a clusterer, and are then removed."""

import inspect
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClusterMixin, clone
from sklearn.utils.validation import check_is_fitted

from stratalyst.errors import InputError
from stratalyst.parallel import one_blas_thread
from stratalyst.subtyping.assignment import Assigner, PlainSpace
from stratalyst.subtyping.choice import Choice
from stratalyst.subtyping.frames import canonical, seed_from
from stratalyst.subtyping.guided import GuidedSearch
from stratalyst.subtyping.metrics import Metric, outcomes_for, scorer
from stratalyst.subtyping.nbs import NBS
from stratalyst.subtyping.screening import Screening
from stratalyst.subtyping.wgan import WGAN


class CatalysisClustering(ClusterMixin, BaseEstimator):
    """Add catalysts to the data, cluster, and remove them.

    Catalysts are chosen on outcomes, so any score of ``labels_`` on those outcomes is in-sample, and an
    ordinary p-value would be far too small. `validate` gives a valid one.

    Parameters
    ----------
    clusterer : `NBS` or any scikit-learn clusterer.
    generator : anything with ``fit(X)`` and ``sample(n)``; by default `WGAN`.
    metric : how catalysts are chosen. ``"scm"``, ``"logrank"`` or any ``metric(labels, y)``, higher being
        better, is the paper's screening: a catalyst is a candidate that raises the metric when added alone.
        ``"risk"`` chooses them by a risk score, needs NBS, and does better on new patients. ``"auto"`` is
        ``"risk"`` for NBS and ``"scm"`` otherwise.
    n_candidates : points drawn from the generator.
    size_floor : in screening, the share of its baseline size that every cluster must keep.
    horizon : follow-up beyond this many days is not used to choose catalysts.
    random_state : seeds the clusterer and the generator, unless they have seeds of their own.

    Attributes
    ----------
    labels_ : clusters in row order, numbered to match the baseline's; −1 for a row that cannot be placed.
    baseline_labels_ : the same procedure with no catalysts. For NBS this is near the consensus, not equal.
    catalysts_ : the candidates that were kept.
    search_ : each set of catalysts tried, with its in-sample score.
    clusterer_ : the clusterer fitted to the real data alone.
    assigner_ : the frozen model behind ``predict``.
    """

    def __init__(
        self,
        clusterer: Any,
        generator: Any = None,
        metric: Metric = "auto",
        *,
        n_candidates: int = 1000,
        size_floor: float = 0.8,
        horizon: float | None = None,
        random_state: Any = None,
        n_jobs: int | None = -1,
    ) -> None:
        self.clusterer = clusterer
        self.generator = generator
        self.metric = metric
        self.n_candidates = n_candidates
        self.size_floor = size_floor
        self.horizon = horizon
        self.random_state = random_state
        self.n_jobs = n_jobs

    @property
    def guided(self) -> bool:
        return self.metric == "risk" or (self.metric == "auto" and isinstance(self.clusterer, NBS))

    def fit(self, X: Any, y: Any = None, candidates: Any = None) -> "CatalysisClustering":
        """Cluster ``X`` with catalysts chosen on ``y``, from ``candidates`` or else from the generator.

        Frames are matched by id. A row with no outcome is clustered, but not scored.
        """
        self._target(y, getattr(X, "index", None), np.arange(len(X)), len(X))  # Bad outcomes fail at once.
        prepared = self.prepare(X, candidates)
        search, choice = prepared.search, prepared.choose(y)
        self.labels_, self.baseline_labels_ = (
            prepared.in_row_order(choice.labels),
            prepared.in_row_order(search.baseline),
        )
        kept = np.flatnonzero(search.usable)[choice.catalysts]
        pool = prepared.candidates
        self.catalysts_ = pool.iloc[kept][X.columns] if isinstance(pool, pd.DataFrame) else pool[kept]
        self.search_ = pd.DataFrame(choice.steps, columns=["catalysts", "in_sample_score", "allowed"])
        self.search_["kept"] = self.search_["catalysts"] == len(kept)
        self.clusterer_ = prepared.clusterer
        if hasattr(self.clusterer_, "labels_"):  # It was fitted in canonical order.
            self.clusterer_.labels_ = self.clusterer_.labels_[np.argsort(prepared.order)]
        with one_blas_thread():
            self.assigner_ = Assigner(search.space, choice.rule, choice.temperature(), prepared.burden)
        return self

    def fit_predict(self, X: Any, y: Any = None, **kwargs: Any) -> np.ndarray:
        return self.fit(X, y, **kwargs).labels_

    def predict(self, X: Any) -> np.ndarray:
        """Each row's cluster, from that row alone; ``assigner_.assign`` adds confidence and flags."""
        check_is_fitted(self)
        return self.assigner_.assign(X)["subtype"].to_numpy()

    def prepare(self, X: Any, candidates: Any = None, fitted_nbs: NBS | None = None) -> "Prepared":
        """Do all the work that outcomes take no part in. ``fitted_nbs`` is an earlier result's clusterer."""
        if self.guided and not isinstance(self.clusterer, NBS):
            raise InputError("metric='risk' needs NBS as the clusterer. Use 'scm', 'logrank' or a function.")
        if not 0 <= self.size_floor <= 1 or self.n_candidates < 1:
            raise InputError("size_floor must lie between 0 and 1, and n_candidates must be at least 1.")
        patients, order = canonical(X)
        seed = seed_from(self.random_state)
        clusterer = fitted_nbs or seeded(self.clusterer, seed)
        if isinstance(clusterer, NBS):
            if fitted_nbs is None:
                clusterer.set_params(n_jobs=clusterer.n_jobs if self.n_jobs == -1 else self.n_jobs).fit(
                    patients
                )
            space, burden = clusterer.assigner_.space, clusterer.assigner_.burden
        else:
            named = isinstance(patients, pd.DataFrame)
            mutations = named and bool(patients.isin([0, 1]).all(axis=None))
            space = PlainSpace(patients.columns.to_numpy(str) if named else np.array([], str), mutations)
            burden = np.sort(patients.sum(axis=1)).astype(int) if mutations else np.arange(0)
        pool = _like(self._draw(patients, seed), patients) if candidates is None else _like(candidates, X)
        pool = canonical(pool)[0]
        search: GuidedSearch | Screening
        with one_blas_thread():
            if self.guided:
                search = GuidedSearch(clusterer, patients, pool)
            else:
                search = Screening(clusterer, space, patients, pool, self.size_floor, self.n_jobs)
                clusterer = getattr(search.refit, "fitted", clusterer)
        return Prepared(self, search, clusterer, pool, burden, getattr(X, "index", None), order)

    def _draw(self, patients: Any, seed: int) -> Any:
        generator = seeded(WGAN() if self.generator is None else self.generator, seed)
        generator.fit(patients)
        # Some generators, such as KernelDensity, take their seed only when they sample.
        unseeded = (
            not hasattr(generator, "random_state")
            and "random_state" in inspect.signature(generator.sample).parameters
        )
        drawn = generator.sample(self.n_candidates, **({"random_state": seed} if unseeded else {}))
        return drawn[0] if isinstance(drawn, tuple) else drawn  # A mixture model adds component labels.

    def _target(self, y: Any, ids: Any, rows: np.ndarray, n_input: int) -> Any:
        ids = ids if isinstance(ids, pd.Index) else None
        if self.guided:
            return outcomes_for(y, ids, rows, n_input).until(self.horizon)
        return scorer("scm" if self.metric == "auto" else self.metric, y, ids, rows, n_input, self.horizon)


@dataclass
class Prepared:
    """A model's outcome-free work on one cohort, ready to choose catalysts for any outcomes."""

    model: CatalysisClustering
    search: GuidedSearch | Screening
    clusterer: Any
    candidates: Any
    burden: np.ndarray
    ids: pd.Index | None
    order: np.ndarray
    """The input position of each row in canonical order."""

    @property
    def rows(self) -> np.ndarray:
        """The input position of each clustered row."""
        return self.order[self.search.placed]

    def choose(self, y: Any) -> Choice:
        with one_blas_thread():
            return self.search.choose(self.model._target(y, self.ids, self.rows, len(self.order)))

    def in_row_order(self, labels: np.ndarray) -> np.ndarray:
        spread = np.full(len(self.order), -1)
        spread[self.rows] = labels
        return spread


def seeded(estimator: Any, seed: int) -> Any:
    """A fresh copy, with ``seed`` wherever a ``random_state`` is unset."""
    copy = clone(estimator, safe=False)
    if hasattr(copy, "get_params"):
        unset = [k for k, value in copy.get_params().items() if k.endswith("random_state") and value is None]
        copy.set_params(**dict.fromkeys(unset, seed))
    return copy


def _like(candidates: Any, X: Any) -> Any:
    """The candidates in the form of ``X``: an array, or a frame with its columns and ids of its own."""
    if np.ndim(candidates) != 2 or np.shape(candidates)[1] != np.shape(X)[1]:
        raise InputError(
            f"The candidates have shape {np.shape(candidates)}, but the data has {np.shape(X)[1]} columns."
        )
    if not isinstance(X, pd.DataFrame):
        return np.asarray(candidates)
    if not isinstance(candidates, pd.DataFrame):
        return pd.DataFrame(candidates, columns=X.columns)
    if not X.columns.isin(candidates.columns).all():
        raise InputError("The candidates must have the same columns as the data.")
    return candidates if candidates.index.is_unique else candidates.reset_index(drop=True)

"""Catalysis Clustering (Andreeva et al. 2020): synthetic points steer a clusterer, and are then removed."""

import inspect
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils.validation import check_is_fitted

from stratalyst import defaults
from stratalyst.errors import InputError
from stratalyst.parallel import one_blas_thread
from stratalyst.subtyping.anchored import TOLERANCE
from stratalyst.subtyping.frames import canonical, seed_from
from stratalyst.subtyping.method import Choice, Clustering, every_label, freeze, prepare, seeded
from stratalyst.subtyping.metrics import Metric, Scorer, scorer
from stratalyst.subtyping.screening import Catalysed, Screening
from stratalyst.subtyping.spaces import Space
from stratalyst.subtyping.wgan import WGAN


class CatalysisClustering(ClusterMixin, BaseEstimator):
    """Generate candidates, keep those that are catalysts, cluster them with the data, and remove them.

    Catalysts are chosen on outcomes, so any score of the subtypes on those outcomes is in-sample, and an
    ordinary p-value would be far too small. `validate` gives a valid one.

    Parameters
    ----------
    clusterer : `NBS` or any scikit-learn clusterer.
    generator : anything with ``fit(X)`` and ``sample(n)``; by default `WGAN`.
    metric : ``"scm"``, ``"logrank"`` or any ``metric(labels, y)``, higher being better. A catalyst is a
        candidate that raises it when added alone.
    n_candidates : points drawn from the generator.
    size_floor : the share of its baseline size that every cluster must keep.
    horizon : follow-up beyond this many days is not used to choose catalysts.
    random_state : seeds the clusterer and the generator, unless they have seeds of their own.

    Attributes
    ----------
    subtypes_ : a Series by patient. Subtypes count from 1, the lowest risk; −1 is a patient who is not placed.
    labels_ : the same clusters as an array in row order, counted from 0 and numbered like the baseline's.
    baseline_labels_ : the same procedure with no catalysts. For NBS this is near the consensus, not equal.
    screening_ : for each candidate, whether it became a ``catalyst``, and what decided that: the ``gain`` in
        the metric when it is added alone (−∞ if it shrinks a cluster too far).
    catalysts_ : the candidates that were kept.
    search_ : each set of catalysts tried, with its in-sample score.
    clusterer_ : the clusterer fitted to the real data alone.
    without_outcomes_ : that clusterer's ``subtypes_`` and ``assigner_``, numbered like these.
    assigner_ : the frozen model behind ``predict``.
    """

    method_name = "catalysis"

    def __init__(
        self,
        clusterer: Any,
        generator: Any = None,
        metric: Metric = "scm",
        *,
        n_candidates: int = defaults.N_CANDIDATES,
        size_floor: float = defaults.SIZE_FLOOR,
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

    def fit(self, X: Any, y: Any = None, candidates: Any = None) -> CatalysisClustering:
        """Cluster ``X`` with catalysts chosen on ``y``, from ``candidates`` or else from the generator.

        Frames are matched by id. A row with no outcome is clustered, but not scored.
        """
        self._check_settings()
        self.objective(y, getattr(X, "index", None), np.arange(len(X)), len(X))  # Bad outcomes fail at once.
        prepared = self.prepare(X, candidates)
        choice = prepared.choose(y)

        self.labels_, fit = freeze(prepared, choice, X, y)
        self.subtypes_, self.assigner_, self.without_outcomes_ = fit
        baseline, plain = prepared.search.without_catalysts(), prepared.without_outcomes
        self.clusterer_ = prepared.clustering.clusterer
        self.baseline_labels_, self.clusterer_.labels_ = (
            every_label(prepared.space, prepared.rows, own.labels, own.rule, X) for own in (baseline, plain)
        )
        if hasattr(self.clusterer_, "assigner_"):  # NBS is left as if it had been fitted to X and y itself.
            alone = freeze(prepared, prepared.without_outcomes, X, y)[1]
            self.clusterer_.subtypes_, self.clusterer_.assigner_ = alone.subtypes_, alone.assigner_
        self._describe_search(prepared, choice, X)
        return self

    def fit_predict(self, X: Any, y: Any = None, **kwargs: Any) -> np.ndarray:
        return self.fit(X, y, **kwargs).labels_

    def predict(self, X: Any) -> np.ndarray:
        """Each row's label, as in ``labels_``. ``assigner_.assign`` adds confidence and flags."""
        check_is_fitted(self)
        return self.assigner_.predict(X)

    def prepare(self, X: Any, candidates: Any = None, clustering: Clustering | None = None) -> Search:
        """Do all the work that outcomes take no part in. ``clustering`` is that of an earlier result."""
        self._check_settings()
        patients, order = canonical(X)
        seed = seed_from(self.random_state)
        if clustering is None:
            clusterer = seeded(self.clusterer, seed)
            if self.n_jobs != -1 and hasattr(clusterer, "n_jobs"):
                clusterer.set_params(n_jobs=self.n_jobs)
            clustering = prepare(clusterer, patients)
        pool = _like(self._draw(patients, seed), patients) if candidates is None else _like(candidates, X)
        pool, pool_order = canonical(pool)
        clustered = patients.iloc[clustering.rows] if isinstance(patients, pd.DataFrame) else patients
        with one_blas_thread():
            search = Screening(clustering, clustered, pool, self.size_floor, self.n_jobs)
        return Search(self, search, clustering, pool, pool_order, getattr(X, "index", None), order)

    def objective(self, y: Any, ids: Any, rows: np.ndarray, n_input: int) -> Scorer:
        """The metric, as a function of labelings of the clustered ``rows`` of the input."""
        return scorer(self.metric, y, ids if isinstance(ids, pd.Index) else None, rows, n_input, self.horizon)

    def describe(self) -> str:
        """The method and its settings, to follow "Subtypes came from" in a methods section."""
        clusterer = getattr(self, "clusterer_", self.clusterer)
        is_ours = hasattr(clusterer, "describe")
        opening = (
            f"{clusterer.describe() if is_ours else repr(self.clusterer)}, followed by Catalysis Clustering"
        )
        names: dict[Any, str] = {"scm": "SCM", "logrank": "the log-rank statistic"}
        refit = (
            f" in a factorisation anchored to the consensus (tolerance {TOLERANCE:g})"
            if hasattr(clusterer, "n_rounds")
            else ""
        )
        return (
            f"{opening} (Andreeva et al. 2020). A candidate was a catalyst if it alone raised "
            f"{names.get(self.metric, 'a metric of our own')}{refit} while each subtype kept "
            f"{self.size_floor:.0%} of its size. The best of several nested sets of catalysts was kept"
        )

    def _check_settings(self) -> None:
        defaults.check_count("n_candidates", self.n_candidates)
        if self.metric in ("risk", "auto"):
            raise InputError(
                f"metric={self.metric!r} is gone. For subtypes steered by a risk score, use "
                "st.GuidedClustering(network, n_clusters). For the paper's screening, use metric='scm'."
            )
        if not 0 <= self.size_floor <= 1:
            raise InputError("size_floor must lie between 0 and 1.")
        if callable(self.metric) and self.horizon is not None:
            raise InputError("A metric of your own would ignore `horizon`. Cut follow-up inside the metric.")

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

    def _describe_search(self, prepared: Search, choice: Catalysed, X: Any) -> None:
        pool, usable = prepared.candidates, np.flatnonzero(prepared.search.usable)
        kept = usable[choice.catalysts]
        framed = isinstance(pool, pd.DataFrame)
        self.catalysts_ = pool.iloc[kept][X.columns] if framed else pool[kept]
        gains = pd.Series(choice.gains, usable).reindex(range(len(pool)))
        screening = {"gain": gains, "catalyst": gains.index.isin(kept)}
        names = pd.Index(pool.index if framed else prepared.candidate_order, name="candidate")
        self.screening_ = pd.DataFrame(screening).set_axis(names).iloc[np.argsort(prepared.candidate_order)]
        self.search_ = pd.DataFrame(choice.steps, columns=["catalysts", "in_sample_score", "allowed"])
        self.search_["kept"] = self.search_["catalysts"] == len(kept)


@dataclass
class Search:
    """Catalysis's outcome-free work on one cohort, ready to choose catalysts for any outcomes."""

    model: CatalysisClustering
    search: Screening
    clustering: Clustering
    candidates: Any
    candidate_order: np.ndarray
    ids: pd.Index | None
    order: np.ndarray
    """The input position of each row in canonical order, as ``candidate_order`` is of each candidate."""

    @property
    def space(self) -> Space:
        return self.search.space

    @property
    def rows(self) -> np.ndarray:
        return self.order[self.clustering.rows]

    @property
    def without_outcomes(self) -> Choice:
        return self.clustering.without_outcomes

    def choose(self, y: Any) -> Catalysed:
        with one_blas_thread():
            return self.search.choose(self.model.objective(y, self.ids, self.rows, len(self.order)))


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

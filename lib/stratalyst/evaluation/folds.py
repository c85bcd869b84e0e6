"""Cross-validation folds, each with all of its outcome-free work done once."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from stratalyst.errors import InputError
from stratalyst.parallel import one_blas_thread
from stratalyst.subtyping.catalysis import CatalysisClustering, Prepared
from stratalyst.subtyping.choice import Choice
from stratalyst.subtyping.consensus import UnfilledError
from stratalyst.subtyping.frames import order_by_name
from stratalyst.subtyping.nbs import NBS
from stratalyst.survival.logrank import relative_risk
from stratalyst.survival.outcomes import Outcomes


def deal_folds(patients: pd.Index, n_folds: int, seed: Any) -> np.ndarray:
    """Each patient's fold, from the ids and the seed alone."""
    if not 2 <= n_folds <= len(patients):
        raise InputError(f"n_folds must lie between 2 and the {len(patients)} patients, not {n_folds}.")
    folds = np.empty(len(patients), int)
    folds[order_by_name(patients, "patient")] = (
        np.random.default_rng(seed).permutation(len(patients)) % n_folds
    )
    return folds


@dataclass
class Fold:
    """A model prepared on the training patients, and the held-out patients embedded in its space."""

    held_out: np.ndarray
    prepared: Prepared
    points: np.ndarray
    placed: np.ndarray
    """The cohort rows of ``points``."""
    baseline: tuple[np.ndarray, np.ndarray]
    """The clusterer's own labels, of the clustered training patients and of ``points``."""

    @classmethod
    def build(
        cls,
        held_out: np.ndarray,
        model: CatalysisClustering,
        X: pd.DataFrame,
        candidates: Any = None,
        fitted_nbs: NBS | None = None,
    ) -> "Fold":
        try:
            prepared = clone(model).prepare(X[~held_out], candidates, fitted_nbs)
        except InputError as error:
            if isinstance(error, UnfilledError) and (k := model.clusterer.n_clusters) > 2:
                # A small subtype can dissolve when some patients are held out. The fold goes on with the rest.
                return cls.build(
                    held_out, clone(model).set_params(clusterer__n_clusters=k - 1), X, candidates
                )
            raise InputError(
                f"In a validation fold of {np.sum(~held_out)} training patients: {error}"
            ) from error
        search, clusterer = prepared.search, prepared.clusterer
        points, placed = search.space.embed(X[held_out])
        with one_blas_thread():
            if isinstance(clusterer, NBS):
                rule = clusterer.assigner_.rule
                baseline = clusterer.labels_[search.placed], rule.apply(points[:, : rule.weights.shape[1]])
            else:
                baseline = search.baseline, search.refit.rule(np.arange(0)).apply(points)  # type: ignore[union-attr]
        return cls(held_out, prepared, points, np.flatnonzero(held_out)[placed], baseline)

    def choose(self, survival: pd.DataFrame) -> Choice:
        """Choose catalysts on the training patients' outcomes. ``survival`` has a row for each cohort row."""
        return self.prepared.choose(survival[~self.held_out])

    def assign(self, choice: Choice, survival: pd.DataFrame) -> np.ndarray:
        with one_blas_thread():
            return self.by_risk(choice.labels, choice.rule.apply(self.points), survival)

    def by_risk(self, training_labels: np.ndarray, labels: np.ndarray, survival: pd.DataFrame) -> np.ndarray:
        """Held-out labels renumbered from 0, the lowest risk among the training patients."""
        outcomes = Outcomes.of(survival.iloc[np.flatnonzero(~self.held_out)[self.prepared.rows]])
        return risk_ranks(training_labels, outcomes, labels.max(initial=0) + 1)[labels]


def pool(folds: list[Fold], values: list[np.ndarray], missing: float = -1) -> np.ndarray:
    """The folds' held-out values as one column for the cohort."""
    pooled = np.full(len(folds[0].held_out), missing)
    for fold, own in zip(folds, values, strict=True):
        pooled[fold.placed] = own
    return pooled


def risk_ranks(labels: np.ndarray, outcomes: Outcomes, n_labels: int = 0) -> np.ndarray:
    """For each label, its rank by relative risk, 0 the lowest. Index −1 gives −1."""
    risk = relative_risk(labels, outcomes, max(labels.max() + 1, n_labels))
    return np.append(np.argsort(np.argsort(risk, kind="stable")), -1)

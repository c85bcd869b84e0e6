"""Cross-validation folds, each with all of its outcome-free work done once."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from stratalyst.errors import InputError
from stratalyst.parallel import one_blas_thread
from stratalyst.subtyping.consensus import UnfilledError
from stratalyst.subtyping.frames import order_by_name
from stratalyst.subtyping.method import Choice, Prepared, prepare
from stratalyst.survival.logrank import risk_ranks
from stratalyst.survival.outcomes import Outcomes


def deal_folds(patients: pd.Index, n_folds: int, seed: Any) -> np.ndarray:
    """Each patient's fold, from the ids and the seed alone."""
    if n_folds > len(patients):
        raise InputError(f"n_folds must lie between 2 and the {len(patients)} patients, not {n_folds}.")
    folds = np.empty(len(patients), int)
    folds[order_by_name(patients, "patient")] = (
        np.random.default_rng(seed).permutation(len(patients)) % n_folds
    )
    return folds


@dataclass
class Fold:
    """A method prepared on the training patients, and the held-out patients embedded in its space."""

    held_out: np.ndarray
    prepared: Prepared
    points: np.ndarray
    placed: np.ndarray
    """The cohort rows of ``points``."""

    @classmethod
    def build(cls, held_out: np.ndarray, model: Any, X: pd.DataFrame) -> "Fold":
        try:
            prepared = prepare(clone(model), X[~held_out])
        except InputError as error:
            # A small subtype can dissolve when some patients are held out. The fold goes on with the rest.
            fewer = {name: k - 1 for name, k in model.get_params().items() if name.endswith("n_clusters")}
            if isinstance(error, UnfilledError) and min(fewer.values()) >= 2:
                return cls.build(held_out, clone(model).set_params(**fewer), X)
            raise InputError(
                f"In a validation fold of {np.sum(~held_out)} training patients: {error}"
            ) from error
        return cls.of(held_out, prepared, X)

    @classmethod
    def of(cls, held_out: np.ndarray, prepared: Prepared, X: pd.DataFrame) -> "Fold":
        points, placed = prepared.space.embed(X[held_out])
        return cls(held_out, prepared, points, np.flatnonzero(held_out)[placed])

    def choose(self, survival: pd.DataFrame) -> Choice:
        """The method's clusters for the training outcomes. ``survival`` has a row for each cohort row."""
        return self.prepared.choose(survival[~self.held_out])

    def assign(self, choice: Choice, survival: pd.DataFrame) -> np.ndarray:
        """The held-out patients' subtypes, counted from 1, the lowest risk among the training patients."""
        n_columns = choice.rule.weights.shape[1]  # A method may add columns that its rival does not use.
        with one_blas_thread():
            labels = choice.rule.apply(self.points[:, :n_columns])
        outcomes = Outcomes.of(survival.iloc[np.flatnonzero(~self.held_out)[self.prepared.rows]])
        return risk_ranks(choice.labels, outcomes, labels.max(initial=0) + 1)[labels]


def pool(folds: list[Fold], values: list[np.ndarray], missing: float = -1) -> np.ndarray:
    """The folds' held-out values as one column for the cohort."""
    pooled = np.full(len(folds[0].held_out), missing)
    for fold, own in zip(folds, values, strict=True):
        pooled[fold.placed] = own
    return pooled


def held_out_subtypes(folds: list[Fold], survival: pd.DataFrame) -> np.ndarray:
    """Each patient's subtype from the fold that held them out, chosen on that fold's training outcomes."""
    return pool(folds, [fold.assign(fold.choose(survival), survival) for fold in folds])

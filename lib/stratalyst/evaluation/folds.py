"""Cross-validation folds, each with all of its outcome-free work done once."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.cluster import KMeans

from stratalyst.errors import InputError
from stratalyst.parallel import one_blas_thread
from stratalyst.subtyping.consensus import UnfilledError
from stratalyst.subtyping.frames import order_by_name
from stratalyst.subtyping.method import Choice, Prepared, lower_k, prepare
from stratalyst.subtyping.rules import risk_of
from stratalyst.survival.logrank import risk_ranks
from stratalyst.survival.outcomes import Outcomes


def deal_folds(patients: pd.Index, n_folds: int, seed: Any) -> np.ndarray:
    """Each patient's fold, from the ids and the seed alone. Rows with one id get one fold."""
    rows, distinct = pd.factorize(patients)
    if n_folds > len(distinct):
        raise InputError(f"n_folds must lie between 2 and the {len(distinct)} patients, not {n_folds}.")
    folds = np.empty(len(distinct), int)
    dealt = np.random.default_rng(seed).permutation(len(distinct)) % n_folds
    folds[order_by_name(distinct, "patient")] = dealt
    return folds[rows]


@dataclass
class Fold:
    """A method prepared on the training patients, and all whom it did not cluster embedded in its space."""

    held_out: np.ndarray
    prepared: Prepared
    assigned: np.ndarray
    """The held-out patients, and any training patient who was left out of a sample or has no place."""
    points: np.ndarray
    placed: np.ndarray
    """Which of the ``points`` get a subtype. A risk score needs no place."""

    @classmethod
    def build(cls, held_out: np.ndarray, model: Any, X: pd.DataFrame) -> Fold:
        """A small subtype can dissolve when some patients are held out. The fold then has fewer, or only one."""
        try:
            prepared = prepare(clone(model), X[~held_out])
        except UnfilledError:
            smaller = clone(model)
            return cls.build(held_out, smaller if lower_k(smaller) else KMeans(1, n_init=1), X)
        except InputError as error:
            raise InputError(
                f"In a validation fold of {np.sum(~held_out)} training patients: {error}"
            ) from error
        assigned = np.ones(len(X), bool)
        assigned[np.flatnonzero(~held_out)[prepared.rows]] = False
        return cls(held_out, prepared, assigned, *prepared.space.embed_all(X[assigned]))

    def choose(self, survival: pd.DataFrame) -> Choice:
        """The method's clusters for the training outcomes. ``survival`` has a row for each cohort row."""
        return self.prepared.choose(survival[~self.held_out])

    def labels(self, choice: Choice) -> np.ndarray:
        """The whole cohort's labels: the training patients' clusters, and the others' from their mutations."""
        labels = np.full(len(self.held_out), -1)
        labels[np.flatnonzero(~self.held_out)[self.prepared.rows]] = choice.labels
        with one_blas_thread():
            labels[self.assigned] = np.where(self.placed, choice.rule.apply(self.points), -1)
        return labels


def risk_groups(labelings: np.ndarray, folds: np.ndarray, outcomes: Outcomes) -> np.ndarray:
    """Each patient's cluster in the fold that held them out, by its rank in training risk, 1 being the lowest.

    ``labelings`` has each fold's labels for the whole cohort, and ``folds`` each patient's fold.
    """
    groups = np.full(len(folds), -1)
    for number, labels in enumerate(labelings):
        training = (folds != number) & (labels >= 0)
        ranks = risk_ranks(labels[training], outcomes.among(training), labels.max() + 1)
        groups[folds == number] = ranks[labels[folds == number]]
    return groups


def risk_scores(folds: list[Fold], choices: list[Choice]) -> np.ndarray:
    """Each patient's risk score in the fold that held them out; 0 if that fold has no score."""
    scores = np.full(len(folds[0].held_out), np.nan)
    for fold, choice in zip(folds, choices, strict=True):
        weights = choice.risk_weights
        scores[fold.held_out] = (
            0 if weights is None else risk_of(fold.points[fold.held_out[fold.assigned]], weights)
        )
    return scores

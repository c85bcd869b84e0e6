"""How a subtyping method plugs in to catalysis and to validation.

A method is an estimator whose ``prepare(X)`` does all the work that outcomes take no part in. What it returns
then chooses subtypes for any outcomes in milliseconds, which is what makes a permutation test affordable. A
scikit-learn clusterer needs no ``prepare``: it is wrapped as it is.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Protocol

import numpy as np
import pandas as pd
from sklearn.base import clone

from stratalyst.errors import InputError
from stratalyst.parallel import one_blas_thread
from stratalyst.subtyping.assignment import NetworkSpace, PlainSpace, Rule
from stratalyst.subtyping.refit import ClustererRefit
from stratalyst.survival.logrank import risk_ranks
from stratalyst.survival.outcomes import Outcomes


@dataclass(frozen=True)
class Choice:
    """A method's clusters for one set of outcomes."""

    labels: np.ndarray
    """Of the clustered rows, counted from 0."""
    rule: Rule
    """Gives those labels to new points."""
    risk_weights: np.ndarray | None = field(default=None, kw_only=True)
    """A supervised risk score, if the method has one, as weights on a point."""


class Prepared(Protocol):
    """A method's outcome-free work on one cohort."""

    @property
    def space(self) -> NetworkSpace | PlainSpace:
        """Turns new patients into the points that a rule takes."""

    @property
    def rows(self) -> np.ndarray:
        """The input position of each clustered row."""

    @property
    def rival(self) -> "Clustering":
        """The clustering without outcomes that the method has to beat."""

    def choose(self, y: Any) -> Choice: ...


class Refit(Protocol):
    """Clusters the patients again with further points, which is Clust(X ∪ C) in the paper."""

    points: np.ndarray
    """The patients, and then all that may be added."""
    baseline: np.ndarray
    """The patients' labels with nothing added."""

    def labelings(self, additions: Sequence[np.ndarray]) -> np.ndarray: ...

    def rule(self, added: np.ndarray) -> Rule: ...

    def left_out_closeness(self, rule: Rule, labels: np.ndarray) -> np.ndarray: ...


@dataclass
class Clustering:
    """A clusterer fitted without outcomes. As a prepared method it gives these clusters for any outcomes."""

    clusterer: Any
    space: NetworkSpace | PlainSpace
    rows: np.ndarray
    choice: Choice
    burden: np.ndarray
    """Mutated genes of each patient, sorted; empty if the data are not mutations."""
    refit: Callable[[np.ndarray], Refit]
    """Takes the clustered patients' points, followed by the candidates'."""

    @property
    def rival(self) -> "Clustering":
        return self

    def choose(self, y: Any) -> Choice:
        return self.choice


def prepare(method: Any, X: Any) -> Any:
    """The outcome-free work of any method or scikit-learn clusterer. ``method`` is left as it was."""
    if hasattr(method, "prepare"):
        return method.prepare(X)
    if not hasattr(method, "fit_predict") or isinstance(method, type):
        raise InputError(f"A clusterer is needed, such as st.NBS(network) or KMeans(3), not {method!r}.")
    named = isinstance(X, pd.DataFrame)
    mutations = named and bool(X.isin([0, 1]).all(axis=None))
    space = PlainSpace(X.columns.to_numpy(str) if named else np.array([], str), mutations)
    burden = np.sort(X.sum(axis=1)).astype(int) if mutations else np.arange(0)
    refit = partial(ClustererRefit, n_real=len(X), clusterer=method)
    with one_blas_thread():
        alone = refit(space.embed(X)[0])
        choice = Choice(alone.baseline, alone.rule(np.arange(0)))
    return Clustering(alone.fitted, space, np.arange(len(X)), choice, burden, refit)


def method_names(method: Any) -> tuple[str, str]:
    """What a method is called in tables and text, and what its rival is. A plain clusterer is its own rival."""
    rival = getattr(method, "clusterer", method)
    return getattr(method, "method_name", type(method).__name__), type(rival).__name__


def seeded(estimator: Any, seed: int) -> Any:
    """A fresh copy, with ``seed`` wherever a ``random_state`` is unset."""
    copy = clone(estimator, safe=False)
    if hasattr(copy, "get_params"):
        unset = [k for k, value in copy.get_params().items() if k.endswith("random_state") and value is None]
        copy.set_params(**dict.fromkeys(unset, seed))
    return copy


def subtype_numbers(labels: np.ndarray, rule: Rule, X: Any, y: Any) -> np.ndarray:
    """The subtype of each label: from 1, in order of risk if ``y`` is survival. Index −1 gives −1."""
    n_labels = max(labels.max(), rule.labels.max()) + 1
    if not isinstance(y, pd.DataFrame) or not {"time", "event"} <= set(y.columns):
        return np.append(np.arange(1, n_labels + 1), -1)
    return risk_ranks(labels, Outcomes.of(y, X.index if isinstance(X, pd.DataFrame) else None), n_labels)


def by_patient(subtypes: np.ndarray, X: Any) -> pd.Series:
    ids = X.index if isinstance(X, pd.DataFrame) else pd.RangeIndex(len(X))
    return pd.Series(subtypes, ids.rename("patient"), name="subtype")

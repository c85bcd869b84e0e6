"""How a subtyping method plugs in to catalysis and to validation.

A method is an estimator whose ``prepare(X)`` does all the work that outcomes take no part in. What it returns
then chooses subtypes for any outcomes in milliseconds, which is what makes a permutation test affordable. A
scikit-learn clusterer needs no ``prepare``: it is wrapped as it is. A method that uses outcomes has either a
``clusterer`` that it builds on, as catalysis does, or a ``risk(X)`` that steers it and a ``rival()``, which is the
clustering without outcomes that it has to beat. The functions here are the only ones that ask which.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import batched
from typing import Any, NamedTuple, Protocol

import numpy as np
import pandas as pd
from sklearn.base import clone

from stratalyst.errors import InputError
from stratalyst.parallel import one_blas_thread
from stratalyst.reading import reading_of
from stratalyst.subtyping.assays import Assay
from stratalyst.subtyping.assignment import Assigner
from stratalyst.subtyping.consensus import UnfilledError
from stratalyst.subtyping.frames import are_mutations, seed_from
from stratalyst.subtyping.refit import ClustererRefit, matching
from stratalyst.subtyping.rules import Rule
from stratalyst.subtyping.spaces import PlainSpace, Space
from stratalyst.survival.logrank import risk_ranks
from stratalyst.survival.outcomes import Outcomes, is_survival


@dataclass(frozen=True)
class Choice:
    """A method's clusters for one set of outcomes."""

    labels: np.ndarray
    """The cluster of each clustered row, counted from 0."""
    rule: Rule
    """Gives those labels to new points."""
    temperature: Callable[[], float]
    """Finds the scale of the rule's confidence, which no permutation needs."""
    risk_weights: np.ndarray | None = field(default=None, kw_only=True)
    """A risk score, if the method has one: weights on a point, and last a constant."""


class Fit(NamedTuple):
    """What a fitted estimator holds of its subtypes, under the same names."""

    subtypes_: pd.Series
    assigner_: Assigner
    without_outcomes_: Any = None
    """The same method's `Fit` without outcomes, if they took part in this one."""


class Prepared(Protocol):
    """A method's outcome-free work on one cohort."""

    @property
    def space(self) -> Space:
        """Turns new patients into the points that a rule takes."""

    @property
    def rows(self) -> np.ndarray:
        """The input position of each clustered row. Any other that the space can place takes a rule's label."""

    @property
    def without_outcomes(self) -> Choice:
        """The method's clusters where outcomes are not to be trusted."""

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
    space: Space
    rows: np.ndarray
    without_outcomes: Choice
    refit: Callable[[np.ndarray], Refit]
    """Takes the clustered patients' points, followed by the candidates'."""

    def choose(self, y: Any) -> Choice:
        return self.without_outcomes


def prepare(method: Any, X: Any) -> Any:
    """The outcome-free work of any method or scikit-learn clusterer. ``method`` is left as it was."""
    if hasattr(method, "prepare"):
        return method.prepare(X)
    if not hasattr(method, "fit_predict") or isinstance(method, type):
        raise InputError(f"A clusterer is needed, such as st.NBS(network) or KMeans(3), not {method!r}.")
    named = isinstance(X, pd.DataFrame)
    space = PlainSpace(X.columns.to_numpy(str) if named else np.array([], str), named and are_mutations(X))
    refit = partial(ClustererRefit, n_real=len(X), clusterer=method)
    with one_blas_thread():
        alone = refit(space.embed(X)[0])
        choice = refitted(alone, np.arange(0), alone.baseline)
    return Clustering(alone.fitted, space, np.arange(len(X)), choice, refit)


def refitted(refit: Refit, added: np.ndarray, labels: np.ndarray) -> Choice:
    """The ``labels`` that the ``added`` rows give, with their rule."""
    rule = refit.rule(added)
    return Choice(labels, rule, partial(_left_out_temperature, refit, rule, labels))


def _left_out_temperature(refit: Refit, rule: Rule, labels: np.ndarray) -> float:
    return rule.temperature(refit.left_out_closeness(rule, labels), labels)


def freeze(prepared: Prepared, choice: Choice, X: Any, y: Any) -> tuple[np.ndarray, Fit]:
    """A choice's labels in row order, and its fit.

    The fit holds another without outcomes, whose subtypes take the numbers of those that they overlap most.
    """

    def fit(own: Choice, numbers: np.ndarray, own_labels: np.ndarray, plain: Fit | None = None) -> Fit:
        with one_blas_thread():
            temperature = own.temperature()
        parts = prepared.space, own.rule, temperature, assay, numbers, reading_of(X)
        return Fit(by_patient(numbers[own_labels], X), Assigner(*parts, own.risk_weights), plain)

    unsteered = prepared.without_outcomes
    assay = Assay.of(X) if isinstance(X, pd.DataFrame) and are_mutations(X) else None
    labels = every_label(prepared.space, prepared.rows, choice.labels, choice.rule, X)
    plain_labels = every_label(prepared.space, prepared.rows, unsteered.labels, unsteered.rule, X)
    numbers = subtype_numbers(labels, choice.rule, X, y)
    plain_numbers = numbers[matching(unsteered.labels, choice.labels, len(numbers) - 1)]
    return labels, fit(choice, numbers, labels, fit(unsteered, plain_numbers, plain_labels))


def every_label(space: Space, rows: np.ndarray, labels: np.ndarray, rule: Rule, X: Any) -> np.ndarray:
    """The ``labels`` of the clustered ``rows``, and the rule's for any patient who was left out of a sample."""
    found = np.full(len(X), -1)
    found[rows] = labels
    others = np.setdiff1d(np.arange(len(X)), rows)
    for block in map(list, batched(others, 2000, strict=False)):
        points, placed = space.embed(X.iloc[block])
        with one_blas_thread():
            found[np.compress(placed, block)] = rule.apply(points)
    return found


def method_name(method: Any) -> str:
    """What a method is called in tables and text."""
    return getattr(method, "method_name", type(method).__name__)


def built_on(method: Any) -> Any:
    """The clusterer that a method steers, or None."""
    return getattr(method, "clusterer", None)


def clusterer_of(method: Any) -> Any:
    """The clusterer that a method steers, or else the method itself."""
    return getattr(method, "clusterer", method)


def batches_of(method: Any) -> pd.DataFrame | None:
    """The batches that a method, or the clusterer inside it, allows for."""
    return getattr(clusterer_of(method), "batches", None)


def has_risk_score(method: Any) -> bool:
    return hasattr(method, "risk")


def uses_outcomes(method: Any) -> bool:
    return has_risk_score(method) or built_on(method) is not None


def baseline_of(*methods: Any) -> Any:
    """The clustering without outcomes that these methods have to beat, unfitted and with their seed.

    It is the first that any of them is or builds on, and else the first one's own rival, which is NBS or k-means.
    """
    method = next((own for own in methods if not has_risk_score(own)), None)
    if method is None:
        return methods[0].rival()
    if built_on(method) is None:
        return clone(method)
    seed = method.random_state
    return clone(built_on(method)) if seed is None else seeded(built_on(method), seed_from(seed))


def seeded(estimator: Any, seed: int) -> Any:
    """A fresh copy, with ``seed`` wherever a ``random_state`` is unset."""
    copy = clone(estimator, safe=False)
    if hasattr(copy, "get_params"):
        unset = [k for k, value in copy.get_params().items() if k.endswith("random_state") and value is None]
        copy.set_params(**dict.fromkeys(unset, seed))
    return copy


def lower_k(method: Any) -> bool:
    """Lower a method's number of clusters by one, in place, unless that would leave only one. Say if it did."""
    fewer = {name: k - 1 for name, k in method.get_params().items() if name.endswith("n_clusters")}
    can_lower = min(fewer.values()) >= 2
    if can_lower:
        method.set_params(**fewer)
    return can_lower


def fit_rival(method: Any, X: Any, y: Any, **options: Any) -> Any:
    """Fit a method that is only there for comparison. Where the patients do not fill k subtypes, it takes fewer."""
    while True:
        try:
            return method.fit(X, y, **options)
        except UnfilledError:
            if not lower_k(method):
                raise


def subtype_numbers(labels: np.ndarray, rule: Rule, X: Any, y: Any) -> np.ndarray:
    """The subtype of each label: from 1, in order of risk if ``y`` is survival. Index −1 gives −1."""
    n_labels = max(labels.max(), rule.labels.max()) + 1
    if not is_survival(y):
        return np.append(np.arange(1, n_labels + 1), -1)
    return risk_ranks(labels, Outcomes.of(y, X.index if isinstance(X, pd.DataFrame) else None), n_labels)


def by_patient(subtypes: np.ndarray, X: Any) -> pd.Series:
    ids = X.index if isinstance(X, pd.DataFrame) else pd.RangeIndex(len(X))
    return pd.Series(subtypes, ids.rename("patient"), name="subtype")

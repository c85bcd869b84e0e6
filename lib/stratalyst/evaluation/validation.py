"""Held-out validation of the whole procedure (Simon et al. 2011)."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import clone

from stratalyst import defaults
from stratalyst.errors import InputError
from stratalyst.evaluation import permutation
from stratalyst.evaluation.copies import find_copies
from stratalyst.evaluation.folds import Fold, deal_folds, risk_groups, risk_scores
from stratalyst.evaluation.reproducibility import mean_overlaps, mean_rand_index, named_after
from stratalyst.evaluation.subtypes import subtype_table
from stratalyst.parallel import parallel_map
from stratalyst.subtyping.components import batch_terms
from stratalyst.subtyping.frames import canonical, seed_from
from stratalyst.subtyping.method import baseline_of, batches_of, built_on, has_risk_score, method_name, seeded
from stratalyst.survival.concordance import Estimate, concordance
from stratalyst.survival.logrank import risk_ranks
from stratalyst.survival.outcomes import Outcomes, by_id
from stratalyst.survival.scm import average_scm


@dataclass
class Validation:
    """How subtypes fare on patients whom no fitted part has seen."""

    estimators: dict[str, Any] = field(repr=False)
    """By name, unfitted: the method that was tested, and then those that it was compared with."""
    rival: str
    """The name of the clustering without outcomes that the method has to beat. A plain clusterer is its own."""
    patients: pd.DataFrame = field(repr=False)
    """In order of id: ``fold``; ``same_as``, which a patient's copies share; ``time`` and ``event``."""
    labelings: dict[str, np.ndarray] = field(repr=False)
    """For each estimator, each fold's labels for the whole cohort."""
    risk_score: np.ndarray | None = field(repr=False)
    tests: list[tuple[float, np.ndarray]] = field(repr=False)
    """The subtypes' statistic with its values under permutations, and then the risk score's, if it was tested."""
    folds: list[Fold] = field(repr=False)
    references: dict[str, np.ndarray] = field(repr=False)
    """The whole cohort's subtypes, after which a method's are numbered in each fold. By default the delivered."""
    delivered: str
    """Which of the ``labelings`` gives the ``subtype``: the method's, or after `deliver` its form without outcomes."""

    @property
    def method(self) -> str:
        return next(iter(self.estimators))

    @property
    def model(self) -> Any:
        return self.estimators[self.method]

    @cached_property
    def held_out(self) -> pd.DataFrame:
        """By patient, what the fold that held them out made of them; −1 is not placed.

        ``subtype`` has the number of the whole cohort's subtype that it overlaps best, and ``risk_group`` is
        the cluster's rank by training risk, which the test and the concordance use. ``nbs_subtype`` and
        ``nbs_risk_group`` are the rival's. ``risk_score`` is there if any method has one.
        """
        table = self.patients[["fold"]].assign(
            subtype=self.subtypes(self.delivered),
            nbs_subtype=self.subtypes(self.rival),
            risk_group=self.risk_groups(self.labelings[self.method]),
            nbs_risk_group=self.risk_groups(self.labelings[self.rival]),
        )
        if self.risk_score is not None:
            table["risk_score"] = self.risk_score
        return table.join(self.patients[["time", "event"]])

    def subtypes(self, name: str) -> pd.Series:
        """The held-out subtypes of one of the ``labelings``."""
        own = self._named(name)[self.patients["fold"].to_numpy(), np.arange(len(self.patients))]
        return pd.Series(own, self.patients.index, name="subtype")

    def counted_once(self, name: str) -> pd.Series:
        """The same `subtypes`, less the ids that repeat another id's patient."""
        return self.subtypes(name)[~self.patients["same_as"].duplicated()]

    def risk_groups(self, labelings: np.ndarray) -> np.ndarray:
        return risk_groups(labelings, self.patients["fold"].to_numpy(), Outcomes.of(self.patients))

    def score(self, risk: np.ndarray) -> Estimate:
        """A held-out risk's concordance, over pairs within a fold, of the patients whom method and rival place."""
        table = self.held_out
        scored = table[["time", "event"]].where((table["risk_group"] >= 0) & (table["nbs_risk_group"] >= 0))
        found = concordance(np.asarray(risk), Outcomes.of(scored), table["fold"].to_numpy())
        return Estimate(found.value, np.bincount(pd.factorize(self.patients["same_as"])[0], found.influence))

    def estimate(self, name: str) -> Estimate:
        """The held-out concordance of one of the ``labelings``."""
        return self.score(self.risk_groups(self.labelings[name]))

    @property
    def concordance(self) -> float:
        return self.estimate(self.method).value

    @property
    def baseline_concordance(self) -> float:
        """The rival's concordance, on the same patients."""
        return self.estimate(self.rival).value

    @property
    def difference(self) -> Estimate:
        """Concordance less the rival's, paired by patient: see ``.value`` and ``.interval``."""
        return self.estimate(self.method) - self.estimate(self.rival)

    @property
    def statistic(self) -> float:
        """The log-rank χ² of the pooled held-out risk groups."""
        return self.tests[0][0]

    @property
    def null(self) -> np.ndarray:
        """The statistic under each permutation that was run."""
        return self.tests[0][1]

    @property
    def p_value(self) -> float | None:
        """Of no association between subtypes and survival; None if no permutation was run."""
        return permutation.p_value(*self.tests[0])

    @property
    def risk_p_value(self) -> float | None:
        """Of no association between the method's own risk score and survival; None if that was not tested."""
        return permutation.p_value(*self.tests[1]) if len(self.tests) > 1 else None

    @property
    def reproducibility(self) -> float:
        """The mean adjusted Rand index between the folds' models, each labelling the whole cohort."""
        return mean_rand_index(self.labelings[self.delivered])

    @property
    def subtype_reproducibility(self) -> pd.Series:
        """For each subtype, the mean Jaccard index between two folds' versions of it."""
        reference = self.references[self.delivered]
        return mean_overlaps(self._named(self.delivered), np.unique(reference[reference > 0]))

    @property
    def n_copies(self) -> int:
        """The ids that repeat another id's patient."""
        return int(self.patients["same_as"].duplicated().sum())

    @property
    def summary(self) -> pd.DataFrame:
        """Held-out concordance with its 95% interval; and for subtypes, reproducibility and held-out SCM."""
        rows = {name: self.estimate(name) for name in self.labelings}
        if self.risk_score is not None:
            rows["risk score"] = self.score(self.risk_score)
        if self.method != self.rival:
            rows[f"{self.method} − {self.rival}"] = self.difference
        table = pd.DataFrame(
            [(e.value, *e.interval) for e in rows.values()],
            pd.Index(rows, name="method"),
            ["concordance", "low", "high"],
        )
        outcomes = Outcomes.of(self.patients).until(getattr(self.model, "horizon", None))
        for name, labelings in self.labelings.items():
            table.loc[name, "scm"] = average_scm(self.risk_groups(labelings), outcomes)[0]
            table.loc[name, "reproducibility"] = mean_rand_index(labelings)
        return table

    def of_subtypes(self, table: pd.DataFrame, *, unsteered: bool = False) -> Self:
        """The same validation, numbered after a `subtype_table`, whose ``subtype`` may be the unsteered form."""
        labelings, delivered = dict(self.labelings), self.method
        if unsteered:
            plain = np.array([fold.labels(fold.prepared.without_outcomes) for fold in self.folds])
            is_rivals = not has_risk_score(self.model) or np.array_equal(plain, labelings[self.rival])
            delivered = self.rival if is_rivals else f"{self.method}, unsteered"
            labelings[delivered] = plain
        names = {
            "guided clustering": "guided_subtype",
            "catalysis": "catalysis_subtype",
            self.rival: "nbs_subtype",
        }
        table = by_id(table, self.patients.index).fillna(-1).astype(int)
        columns = {
            name: column for name, column in (names | {delivered: "subtype"}).items() if column in table
        }
        references = self.references | {name: table[column].to_numpy() for name, column in columns.items()}
        return replace(self, labelings=labelings, references=references, delivered=delivered)

    def _named(self, name: str) -> np.ndarray:
        return named_after(self.labelings[name], self.references.get(name, self.references[self.delivered]))

    def __repr__(self) -> str:
        return f"{self.summary.round(3)}\nPermutation p-value: {self.p_value}"

    def _repr_html_(self) -> str:
        return f"{self.summary.round(3).to_html()}<p>Permutation p-value: {self.p_value}</p>"


def validate(
    model: Any,
    mutations: pd.DataFrame,
    survival: pd.DataFrame,
    n_folds: int = defaults.N_FOLDS,
    n_permutations: int = defaults.N_PERMUTATIONS,
    random_state: Any = 0,
    n_jobs: int | None = -1,
    *,
    rivals: Iterable[Any] = (),
) -> Validation:
    """Cross-validate a subtyping method, and test the whole procedure by permutation (Simon et al. 2011).

    ``model`` is `GuidedClustering`, `NBS`, `CatalysisClustering` or a scikit-learn clusterer, fitted or not:
    each fold fits a fresh copy, generator included, on its training patients. The others are assigned from
    their own profiles, and subtypes are ordered by training risk. For the p-value, all that depends on outcomes is
    repeated with the outcomes dealt at random to those who have one, within any ``batches``. It tests association
    with survival; whether the method beats NBS, or its own clusterer, is ``.difference``.

    ``rivals`` are further estimators, scored on the same folds and not tested. The first clustering without
    outcomes that any of these is or builds on is the one to beat, and by default that is NBS. A rival's
    NBS is given ``early_stop``.
    """
    methods = [model, *rivals]
    are_estimators = all(hasattr(own, "get_params") and not isinstance(own, type) for own in methods)
    if not are_estimators or not isinstance(mutations, pd.DataFrame):
        raise InputError("Validation takes an estimator, and the data as a DataFrame with patient ids.")
    defaults.check_count("n_folds", n_folds)
    defaults.check_count("n_permutations", n_permutations)
    seed, X = seed_from(random_state), canonical(mutations)[0]
    patients = _patients(X, survival, batches_of(model), n_folds, seed)
    outcomes = patients[["time", "event"]]

    estimators = _named_estimators(methods, seed, n_jobs)
    held_out = [patients["fold"].to_numpy() == number for number in range(n_folds)]
    shared = estimators, X, outcomes
    done = list(parallel_map(_run_fold, held_out, *shared, n_jobs=n_jobs, label="Validation folds"))
    folds = [fold for fold, _, _ in done]
    labelings = {name: np.array([labels[name] for _, labels, _ in done]) for name in done[0][1]}
    scores = [own for _, _, own in done if own is not None]

    builder = _first_with_clusterer(estimators)
    rival = baseline_of(estimators[builder])
    batches = np.unique(batch_terms(batches_of(model), X.index), axis=0, return_inverse=True)[1].ravel()
    tests = permutation.null_statistics(
        folds, outcomes, patients["same_as"], batches, n_permutations, seed, n_jobs
    )
    result = Validation(
        estimators={name: estimators.get(name, rival) for name in labelings},
        rival=builder if built_on(estimators[builder]) is None else method_name(rival),
        patients=patients,
        labelings=labelings,
        risk_score=np.fmax.reduce(scores) if scores else None,
        tests=tests,
        folds=folds,
        references={method_name(model): _fullest_fold(labelings[method_name(model)], patients)},
        delivered=method_name(model),
    )
    fitted = [own for own in methods if hasattr(own, "subtypes_") and X.index.isin(own.subtypes_.index).all()]
    return result.of_subtypes(subtype_table(*fitted)) if fitted and fitted[0] is model else result


def _patients(X: pd.DataFrame, survival: pd.DataFrame, batches: Any, n_folds: int, seed: int) -> pd.DataFrame:
    outcomes = Outcomes.of(survival, X.index)
    table = by_id(survival[["time", "event"]], X.index).astype(float).rename_axis("patient")
    table.insert(0, "same_as", find_copies(X, table, batches).to_numpy())
    table.insert(0, "fold", deal_folds(pd.Index(table["same_as"]), n_folds, seed))
    if table["fold"].iloc[outcomes.rows[outcomes.event]].nunique() < 2:
        raise InputError(f"With {outcomes.event.sum()} events, a training fold has none to learn from.")
    return table


def _named_estimators(methods: list[Any], seed: int, n_jobs: int | None) -> dict[str, Any]:
    """Seeded copies by name, with the first one's own rival if none of them has a clustering without outcomes."""
    if all(map(has_risk_score, methods)):
        methods = [*methods, baseline_of(*methods)]
    estimators: dict[str, Any] = {}
    for method in methods:
        own = clone(method) if getattr(method, "random_state", None) is not None else seeded(method, seed)
        if n_jobs != -1 and hasattr(own, "n_jobs"):
            own.set_params(n_jobs=n_jobs)
        if estimators:
            own.set_params(**{key: True for key in own.get_params() if key.endswith("early_stop")})
        name = method_name(own)
        clusterers = [built_on(earlier) for earlier in estimators.values()]
        taken = [*estimators, *(method_name(inner) for inner in clusterers if inner is not None)]
        estimators[f"{name} {len(estimators) + 1}" if name in taken else name] = own
    return estimators


def _first_with_clusterer(estimators: Mapping[str, Any]) -> str:
    return next(name for name, estimator in estimators.items() if not has_risk_score(estimator))


def _run_fold(
    held_out: np.ndarray, estimators: Mapping[str, Any], X: pd.DataFrame, survival: pd.DataFrame
) -> tuple[Fold, dict[str, np.ndarray], np.ndarray | None]:
    """The first estimator's fold, which alone is kept; each one's labels; and the first risk score."""
    kept, labels, scores = None, {}, None
    for name, estimator in estimators.items():
        fold = Fold.build(held_out, estimator, X)
        choice = fold.choose(survival)
        kept, labels[name] = kept or fold, fold.labels(choice)
        if name == _first_with_clusterer(estimators) and built_on(estimator) is not None:
            labels[method_name(built_on(estimator))] = fold.labels(fold.prepared.without_outcomes)
        if scores is None and has_risk_score(estimator):
            scores = risk_scores([fold], [choice])
    assert kept
    return kept, labels, scores


def _fullest_fold(labelings: np.ndarray, patients: pd.DataFrame) -> np.ndarray:
    """With no fit of the whole cohort: the labels of a fold that filled most subtypes, numbered by training risk."""
    number = int(labelings.max(axis=1).argmax())
    labels = labelings[number]
    training = (patients["fold"].to_numpy() != number) & (labels >= 0)
    return risk_ranks(labels[training], Outcomes.of(patients).among(training), labels.max() + 1)[labels]

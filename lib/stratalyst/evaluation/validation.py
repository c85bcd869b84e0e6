"""Held-out validation of the whole procedure (Simon et al. 2011)."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from stratalyst import defaults
from stratalyst.errors import InputError
from stratalyst.evaluation.folds import Fold, deal_folds, held_out_subtypes, pool
from stratalyst.parallel import parallel_map
from stratalyst.subtyping.frames import canonical, seed_from
from stratalyst.subtyping.method import method_names, seeded
from stratalyst.survival.concordance import Estimate, concordance
from stratalyst.survival.logrank import TIE, chi_square
from stratalyst.survival.outcomes import Outcomes, by_id
from stratalyst.survival.scm import average_scm

ENOUGH = 20
"""Permutations stop once this many have done as well as the real outcomes (Besag and Clifford 1991)."""


@dataclass
class Validation:
    """How subtypes fare on patients whom no fitted part has seen."""

    model: Any = field(repr=False)
    """The unfitted estimator that was validated."""
    held_out: pd.DataFrame = field(repr=False)
    """By patient, in order of id: ``fold``; ``subtype``, and ``nbs_subtype`` from the clusterer without
    outcomes (1 has the lowest training risk, and −1 is not placed); the supervised ``risk_score``, if the
    method has one; ``time`` and ``event``."""
    null: np.ndarray = field(repr=False)
    """The statistic under each permutation that was run."""
    folds: list[Fold] = field(repr=False)

    @property
    def method(self) -> str:
        return method_names(self.model)[0]

    @property
    def rival(self) -> str:
        return method_names(self.model)[1]

    def estimate(self, column: str) -> Estimate:
        """A column's held-out concordance, over pairs of placed patients within a fold."""
        table = self.held_out
        scored = table[["time", "event"]].where((table["subtype"] >= 0) & (table["nbs_subtype"] >= 0))
        return concordance(table[column].to_numpy(), Outcomes.of(scored), table["fold"].to_numpy())

    @property
    def concordance(self) -> float:
        return self.estimate("subtype").value

    @property
    def baseline_concordance(self) -> float:
        """The rival's concordance, on the same patients."""
        return self.estimate("nbs_subtype").value

    @property
    def difference(self) -> Estimate:
        """Concordance less the rival's, paired by patient: see ``.value`` and ``.interval``."""
        return self.estimate("subtype") - self.estimate("nbs_subtype")

    @property
    def statistic(self) -> float:
        """The log-rank χ² of the pooled, risk-ordered, held-out subtypes."""
        return float(chi_square(self.held_out["subtype"].to_numpy(), Outcomes.of(self.held_out))[0])

    @property
    def p_value(self) -> float | None:
        """Of no association between subtypes and survival; None if no permutation was run."""
        as_extreme = int(np.sum(self.null >= self.statistic - TIE))
        return (1 + as_extreme) / (1 + len(self.null)) if len(self.null) else None

    @property
    def summary(self) -> pd.DataFrame:
        """Held-out concordance with its 95% interval, and held-out SCM."""
        columns = {self.method: "subtype", self.rival: "nbs_subtype", "supervised score": "risk_score"}
        rows = {name: self.estimate(column) for name, column in columns.items() if column in self.held_out}
        if self.method != self.rival:
            rows[f"{self.method} − {self.rival}"] = self.difference
        table = pd.DataFrame(
            [(e.value, *e.interval) for e in rows.values()],
            pd.Index(rows, name="method"),
            ["concordance", "low", "high"],
        )
        outcomes = Outcomes.of(self.held_out).until(getattr(self.model, "horizon", None))
        for name in (self.method, self.rival):
            table.loc[name, "scm"] = average_scm(self.held_out[columns[name]].to_numpy(), outcomes)[0]
        return table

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
) -> Validation:
    """Cross-validate a subtyping method, and test the whole procedure by permutation (Simon et al. 2011).

    ``model`` is `NBS`, `CatalysisClustering` or a scikit-learn clusterer, fitted or not: each fold fits a
    fresh copy, generator included, on its training patients. The others are assigned from their mutations,
    and subtypes are ordered by training risk. For the p-value, all that depends on outcomes is repeated with
    the outcomes dealt at random to the patients who have one. It tests association with survival; whether
    catalysis beats its own clusterer is ``.difference``.
    """
    if not hasattr(model, "get_params") or isinstance(model, type) or not isinstance(mutations, pd.DataFrame):
        raise InputError("Validation takes an estimator, and the data as a DataFrame with patient ids.")
    defaults.check_count("n_folds", n_folds)
    defaults.check_count("n_permutations", n_permutations)
    seed, X = seed_from(random_state), canonical(mutations)[0]
    outcomes, numbers = Outcomes.of(survival, X.index), deal_folds(X.index, n_folds, seed)
    if len(set(numbers[outcomes.rows[outcomes.event]])) < 2:
        raise InputError(f"With {outcomes.event.sum()} events, a training fold has none to learn from.")
    model = clone(model) if getattr(model, "random_state", None) is not None else seeded(model, seed)
    if n_jobs != -1 and hasattr(model, "n_jobs"):
        model.set_params(n_jobs=n_jobs)
    held_out = [numbers == number for number in range(n_folds)]
    folds = list(parallel_map(Fold.build, held_out, model, X, n_jobs=n_jobs, label="Validation folds"))

    survival = by_id(survival, X.index).rename_axis("patient")
    table = _held_out_table(folds, survival)
    table.insert(0, "fold", numbers)
    result = Validation(model, table, np.empty(0), folds)

    seeds, observed = np.random.SeedSequence([seed, 1]).spawn(n_permutations), result.statistic
    null: list[float] = []
    as_extreme = 0

    def undecided() -> bool:
        return as_extreme < ENOUGH

    for value in parallel_map(
        _permuted, seeds, folds, survival, n_jobs=n_jobs, label="Permutations", go_on=undecided
    ):
        if undecided():
            null.append(value)
            as_extreme += value >= observed - TIE
    result.null = np.array(null)
    return result


def _held_out_table(folds: list[Fold], survival: pd.DataFrame) -> pd.DataFrame:
    chosen = [(fold, fold.choose(survival)) for fold in folds]
    table = pd.DataFrame(index=survival.index)
    table["subtype"] = pool(folds, [fold.assign(choice, survival) for fold, choice in chosen])
    table["nbs_subtype"] = pool(folds, [fold.assign(fold.prepared.rival.choice, survival) for fold in folds])
    if all(choice.risk_weights is not None for _, choice in chosen):
        table["risk_score"] = pool(
            folds, [fold.points @ choice.risk_weights for fold, choice in chosen], np.nan
        )
    table[["time", "event"]] = survival[["time", "event"]].astype(float)
    return table


def _permuted(seed: np.random.SeedSequence, folds: list[Fold], survival: pd.DataFrame) -> float:
    known, donors = np.sort(Outcomes.of(survival).rows), np.arange(len(survival))
    donors[known] = np.random.default_rng(seed).permutation(known)
    dealt = survival.iloc[donors].set_axis(survival.index)
    try:
        subtypes = held_out_subtypes(folds, dealt)
    except InputError:  # All events fell in one fold. Counting that as extreme errs on the safe side.
        return np.inf
    return float(chi_square(subtypes, Outcomes.of(dealt))[0])

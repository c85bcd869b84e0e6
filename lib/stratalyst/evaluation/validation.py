"""Held-out validation of the whole procedure (Simon et al. 2011)."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from stratalyst.errors import InputError
from stratalyst.evaluation.folds import Fold, deal_folds, pool
from stratalyst.parallel import parallel_map
from stratalyst.subtyping.catalysis import CatalysisClustering
from stratalyst.subtyping.frames import canonical, seed_from
from stratalyst.survival.concordance import Estimate, concordance
from stratalyst.survival.logrank import TIE, chi_square
from stratalyst.survival.outcomes import Outcomes, by_id
from stratalyst.survival.scm import average_scm

ENOUGH = 20
"""Permutations stop once this many have done as well as the real outcomes (Besag and Clifford 1991)."""


@dataclass
class Validation:
    """How subtypes fare on patients whom no fitted part has seen."""

    held_out: pd.DataFrame
    """By patient, in order of id: fold; subtype and baseline_subtype (0 has the lowest training risk,
    −1 is not placed); the supervised risk_score, under guided catalysis; time and event."""
    null: np.ndarray
    """The statistic under each permutation that was run."""
    horizon: float | None = None
    folds: list[Fold] = field(default_factory=list, repr=False)

    def estimate(self, column: str) -> Estimate:
        """A column's held-out concordance, over pairs of placed patients within a fold."""
        table = self.held_out
        scored = table[["time", "event"]].where((table["subtype"] >= 0) & (table["baseline_subtype"] >= 0))
        return concordance(table[column].to_numpy(), Outcomes.of(scored), table["fold"].to_numpy())

    @property
    def concordance(self) -> float:
        return self.estimate("subtype").value

    @property
    def baseline_concordance(self) -> float:
        return self.estimate("baseline_subtype").value

    @property
    def difference(self) -> Estimate:
        """Concordance less the baseline's, paired by patient: see ``.value`` and ``.interval``."""
        return self.estimate("subtype") - self.estimate("baseline_subtype")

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
        names = {"subtype": "catalysis", "baseline_subtype": "baseline", "risk_score": "supervised score"}
        rows = {name: self.estimate(column) for column, name in names.items() if column in self.held_out}
        rows["catalysis − baseline"] = self.difference
        table = pd.DataFrame(
            [(e.value, *e.interval) for e in rows.values()],
            pd.Index(rows, name="method"),
            ["concordance", "low", "high"],
        )
        labelings = self.held_out[["subtype", "baseline_subtype"]].to_numpy().T
        angles = average_scm(labelings, Outcomes.of(self.held_out).until(self.horizon))
        return table.assign(scm=pd.Series(angles, ["catalysis", "baseline"]))

    def _repr_html_(self) -> str:
        return f"{self.summary.round(3).to_html()}<p>Permutation p-value: {self.p_value}</p>"


def validate(
    model: CatalysisClustering,
    mutations: pd.DataFrame,
    survival: pd.DataFrame,
    n_folds: int = 5,
    n_permutations: int = 199,
    random_state: Any = 0,
    n_jobs: int | None = -1,
) -> Validation:
    """Cross-validate ``model`` beside its own clusterer, and test the whole procedure by permutation.

    In each fold the clusterer, a fresh generator and the choice of catalysts see the training patients
    only. The others are assigned from their mutations, and subtypes are ordered by training risk. For the
    p-value, all that depends on outcomes is repeated with the outcomes dealt at random to the patients who
    have one. It tests association with survival; whether catalysis beats its baseline is ``.difference``.
    """
    if not isinstance(model, CatalysisClustering) or not isinstance(mutations, pd.DataFrame):
        raise InputError(
            "Validation takes a CatalysisClustering, and the data as a DataFrame with patient ids."
        )
    seed, X = seed_from(random_state), canonical(mutations)[0]
    outcomes, numbers = Outcomes.of(survival, X.index), deal_folds(X.index, n_folds, seed)
    if len(set(numbers[outcomes.rows[outcomes.event]])) < 2:
        raise InputError(f"With {outcomes.event.sum()} events, a training fold has none to learn from.")
    model = clone(model).set_params(
        random_state=seed if model.random_state is None else model.random_state,
        n_jobs=model.n_jobs if n_jobs == -1 else n_jobs,
    )
    held_out = [numbers == number for number in range(n_folds)]
    folds = list(parallel_map(Fold.build, held_out, model, X, n_jobs=n_jobs, label="Validation folds"))

    survival, table = by_id(survival, X.index), pd.DataFrame({"fold": numbers}, X.index)
    choices = [fold.choose(survival) for fold in folds]
    table["subtype"] = pool(folds, [f.assign(c, survival) for f, c in zip(folds, choices, strict=True)])
    table["baseline_subtype"] = pool(folds, [fold.by_risk(*fold.baseline, survival) for fold in folds])
    if model.guided:
        scores = [fold.points @ choice.risk_weights for fold, choice in zip(folds, choices, strict=True)]
        table["risk_score"] = pool(folds, scores, np.nan)
    table[["time", "event"]] = survival[["time", "event"]].astype(float)
    result = Validation(table, np.empty(0), model.horizon, folds)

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


def _permuted(seed: np.random.SeedSequence, folds: list[Fold], survival: pd.DataFrame) -> float:
    known, donors = np.sort(Outcomes.of(survival).rows), np.arange(len(survival))
    donors[known] = np.random.default_rng(seed).permutation(known)
    dealt = survival.iloc[donors].set_axis(survival.index)
    try:
        labels = [fold.assign(fold.choose(dealt), dealt) for fold in folds]
    except InputError:  # All events fell in one fold. Counting that as extreme errs on the safe side.
        return np.inf
    return float(chi_square(pool(folds, labels), Outcomes.of(dealt))[0])

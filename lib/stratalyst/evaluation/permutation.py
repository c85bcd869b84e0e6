"""The permutation tests: all that depends on outcomes is repeated with the outcomes dealt at random."""

import numpy as np
import pandas as pd

from stratalyst.errors import InputError
from stratalyst.evaluation.folds import Fold, risk_groups, risk_scores
from stratalyst.parallel import parallel_map
from stratalyst.survival.concordance import concordance
from stratalyst.survival.logrank import TIE, chi_square
from stratalyst.survival.outcomes import Outcomes

ENOUGH = 20
"""A test stops once this many permutations have done as well as the real outcomes (Besag and Clifford 1991)."""


def statistics(folds: list[Fold], survival: pd.DataFrame) -> list[float]:
    """The log-rank χ² of the held-out risk groups and, if there is a risk score, its held-out concordance."""
    numbers, outcomes = np.argmax([fold.held_out for fold in folds], axis=0), Outcomes.of(survival)
    choices = [fold.choose(survival) for fold in folds]
    labelings = np.array([fold.labels(choice) for fold, choice in zip(folds, choices, strict=True)])
    found = [float(chi_square(risk_groups(labelings, numbers, outcomes), outcomes)[0])]
    if any(choice.risk_weights is not None for choice in choices):
        value = concordance(risk_scores(folds, choices), outcomes, numbers).value
        found.append(float(np.nan_to_num(value, nan=0.5)))
    return found


def null_statistics(
    folds: list[Fold],
    survival: pd.DataFrame,
    patients: pd.Series,
    batches: np.ndarray,
    count: int,
    seed: int,
    n_jobs: int | None,
) -> list[tuple[float, np.ndarray]]:
    """Each of the `statistics`, and its values under permutations.

    ``patients`` has one id for a patient's copies. Outcomes move only within each number of ``batches``.
    """
    observed, blocks = statistics(folds, survival), _blocks(patients, batches, Outcomes.of(survival))
    nulls: list[list[float]] = [[] for _ in observed]
    as_extreme = np.zeros(len(observed))

    def undecided() -> bool:
        return bool(as_extreme.min() < ENOUGH)

    seeds = np.random.SeedSequence([seed, 1]).spawn(count)
    shared = folds, survival, blocks
    for values in parallel_map(
        _permuted, seeds, *shared, n_jobs=n_jobs, label="Permutations", go_on=undecided
    ):
        for test in np.flatnonzero(as_extreme < ENOUGH):
            nulls[test].append(values[test])
            as_extreme[test] += values[test] >= observed[test] - TIE
    return [(value, np.array(null)) for value, null in zip(observed, nulls, strict=True)]


def p_value(observed: float, null: np.ndarray) -> float | None:
    """None if no permutation was run."""
    return (1 + int(np.sum(null >= observed - TIE))) / (1 + len(null)) if len(null) else None


def _blocks(patients: pd.Series, batches: np.ndarray, outcomes: Outcomes) -> list[np.ndarray]:
    """The rows with an outcome. Each block has a line for each patient of one batch with one number of such rows."""
    known = np.sort(outcomes.rows)
    rows = sorted(pd.Series(known).groupby(patients.to_numpy()[known]).agg(list))
    kinds = pd.Series(rows).groupby([[len(own) for own in rows], [batches[own[0]] for own in rows]])
    return [np.array(list(alike)) for _, alike in kinds]


def _permuted(
    seed: np.random.SeedSequence, folds: list[Fold], survival: pd.DataFrame, blocks: list[np.ndarray]
) -> list[float]:
    rng, donors = np.random.default_rng(seed), np.arange(len(survival))
    for block in blocks:
        donors[block] = block[rng.permutation(len(block))]
    try:
        return statistics(folds, survival.iloc[donors].set_axis(survival.index))
    except InputError:  # All events fell in one fold. Counting that as extreme errs on the safe side.
        return [np.inf, np.inf]

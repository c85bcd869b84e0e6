"""A cohort as the few columns that the WGAN learns, and the WGAN's rows as whole profiles."""

import numpy as np
import pandas as pd
from sklearn.utils.extmath import randomized_svd

from stratalyst.errors import InputError
from stratalyst.selection.inputs import numbers_of
from stratalyst.selection.scaling import fill_missing
from stratalyst.subtyping.frames import binary, canonical
from stratalyst.subtyping.presets import Preset

_COMPONENTS = 16


class Mutations:
    """The commonest genes, and last the number of rarer ones."""

    def __init__(self, X: pd.DataFrame, preset: Preset) -> None:
        ordered = canonical(X)[0]
        mutated, self.columns = binary(ordered), ordered.columns
        counts = mutated.sum(axis=0)
        if len(mutated) < 2 or not counts.any():
            raise InputError("The WGAN needs two or more patients, and a mutation.")
        seen = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
        self._common, self._rare = np.split(seen, [preset.max_genes or len(seen)])
        self._rare_counts = counts[self._rare]
        self.rows = np.column_stack([mutated[:, self._common], mutated[:, self._rare].sum(axis=1)])

    def profiles(self, rows: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        profiles = np.zeros((len(rows), len(self.columns)), np.int8)
        profiles[:, self._common] = rows[:, :-1]
        n_rare = np.minimum(rows[:, -1].astype(int), len(self._rare))
        for profile, count in zip(profiles, n_rare, strict=True):
            if count:  # The first to arrive, at rates equal to their frequencies, are a draw without repeats.
                arrival = rng.standard_exponential(len(self._rare)) / self._rare_counts
                profile[self._rare[np.argpartition(arrival, count - 1)[:count]]] = 1
        return profiles


class Measurements:
    """The leading principal components of the standardised columns, each of spread 1."""

    def __init__(self, X: pd.DataFrame) -> None:
        ordered = canonical(X)[0]
        values, self.columns = fill_missing(numbers_of(ordered)), ordered.columns
        self._centre, spread = values.mean(axis=0), values.std(axis=0)
        if not (np.isfinite(spread).all() and spread.any()):
            raise InputError("The WGAN needs finite values, and two patients who differ.")
        standard = (values - self._centre) / np.where(spread > 0, spread, 1)
        scores, lengths, axes = randomized_svd(standard, _COMPONENTS, random_state=0)
        self.rows = scores * len(values) ** 0.5
        self._axes = lengths[:, None] * axes * spread / len(values) ** 0.5
        self._noise = np.sqrt(np.maximum(spread**2 - (self._axes**2).sum(axis=0), 0))

    def profiles(self, rows: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        noise = self._noise * rng.standard_normal((len(rows), len(self.columns)))
        return self._centre + rows @ self._axes + noise

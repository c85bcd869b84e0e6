"""Generators that learn nothing, as controls for the WGAN."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from stratalyst import defaults
from stratalyst.subtyping.frames import are_mutations, canonical, seed_from
from stratalyst.subtyping.wgan import synthetic_frame


class Resampler(BaseEstimator):
    """Draws the patients themselves, with replacement."""

    def __init__(self, random_state: Any = None) -> None:
        self.random_state = random_state

    def fit(self, X: pd.DataFrame, y: Any = None) -> Self:
        self.patients_, self.columns_ = canonical(X)[0], X.columns
        return self

    def sample(self, n_samples: int = defaults.N_CANDIDATES) -> pd.DataFrame:
        rng = np.random.default_rng(seed_from(self.random_state))
        drawn = self._draw(self.patients_.to_numpy(), n_samples, rng)
        return synthetic_frame(drawn, self.patients_.columns)[self.columns_]

    def _draw(self, patients: np.ndarray, size: int, rng: np.random.Generator) -> np.ndarray:
        return patients[rng.integers(len(patients), size=size)]


class IndependentGenes(Resampler):
    """Draws each gene on its own, from its values among the patients."""

    def _draw(self, patients: np.ndarray, size: int, rng: np.random.Generator) -> np.ndarray:
        if not are_mutations(patients):
            donors = rng.integers(len(patients), size=(size, patients.shape[1]))
            return np.take_along_axis(patients, donors, axis=0)
        return (rng.random((size, patients.shape[1]), np.float32) < patients.mean(axis=0)).astype(np.int8)

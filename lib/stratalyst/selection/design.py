"""What else is known of the samples: which share a patient, and the covariates that could pass for the class."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.linalg import orth
from scipy.sparse.csgraph import connected_components

from stratalyst.batches import names_a_batch
from stratalyst.errors import InputError
from stratalyst.selection.inputs import Samples, matched, per_sample
from stratalyst.selection.logs import logged
from stratalyst.selection.replicates import near_identical
from stratalyst.selection.scaling import fill_missing

_ENOUGH_SAMPLES = 5
"""A contrast that the covariates leave with less information than this many samples hold cannot be tested."""


@dataclass(frozen=True)
class Design:
    """Its rows are in the order of the `Samples` that it was made from."""

    patients: np.ndarray
    """Numbered from 0. Near-identical samples count as one patient's."""
    covariates: pd.DataFrame
    """Numbers and text, with no columns if there are none."""
    terms: np.ndarray
    """The covariates as columns of a linear model, less the intercept."""
    n_incomplete: int
    """Samples with a missing covariate."""
    n_replicates: int
    """Samples counted as another's patient because they are near-identical, though no group says so."""

    @classmethod
    def of(cls, samples: Samples, X: Any, groups: Any, covariates: Any) -> Self:
        rows = samples.rows
        given = _covariate_table(covariates, X, len(rows)).iloc[rows].reset_index(drop=True)
        table = _typed(given)
        terms = terms_of(table)
        stated = np.arange(len(rows))
        if groups is not None:
            stated = pd.factorize(per_sample(groups, X, len(rows), "group")[rows])[0]
        # A patient is a set of samples linked by a stated group or by being near-identical.
        originals = near_identical(adjusted_with_gaps(logged(samples.values), terms), samples.classes)
        links = sparse.coo_array((np.ones(len(rows)), (stated, stated[originals])), (stated.max() + 1,) * 2)
        n_patients, merged = connected_components(links, directed=False)
        n_incomplete = int(given.isna().any(axis=1).sum())
        n_replicates = int(stated.max() + 1 - n_patients)
        return cls(merged[stated], table, terms, n_incomplete, n_replicates)

    def among(self, chosen: np.ndarray) -> Self:
        """The design of the samples in a mask."""
        patients = pd.factorize(self.patients[chosen])[0]
        return replace(self, patients=patients, covariates=self.covariates[chosen], terms=self.terms[chosen])

    def strata(self) -> np.ndarray:
        """A number for each set of samples that are alike in every covariate. Measurements are cut into thirds."""
        alike = {
            name: pd.qcut(values, 3, labels=False, duplicates="drop")
            if values.dtype == float and values.nunique() > 5
            else values
            for name, values in self.covariates.items()
        }
        if not alike:
            return np.zeros(len(self.patients), int)
        return pd.DataFrame(alike).groupby(list(alike), dropna=False).ngroup().to_numpy()

    def coinciding(self, classes: np.ndarray) -> list[str]:
        """The covariates from which some class cannot be told apart: each that does so alone, else all together."""
        least = min(_ENOUGH_SAMPLES / len(classes), 0.25)
        if information_left(classes, self.terms) >= least:
            return []
        names = list(self.covariates)
        alone = [n for n in names if information_left(classes, terms_of(self.covariates[[n]])) < least]
        return list(map(str, alone or names))


def adjusted(values: np.ndarray, terms: np.ndarray, train: np.ndarray | slice = slice(None)) -> np.ndarray:
    """The values less what the ``terms`` explain, as fitted on the ``train`` rows without a look at the classes.

    Protecting the class difference while fitting would carry the labels into the values (Nygaard et al. 2016).
    """
    if not terms.shape[1]:
        return values
    centred = terms - terms[train].mean(axis=0)
    slopes = np.linalg.pinv(centred[train], rcond=1e-10) @ (values[train] - values[train][0])
    return values - centred @ slopes


def adjusted_with_gaps(values: np.ndarray, terms: np.ndarray) -> np.ndarray:
    """`adjusted`, for values of which some are missing, and stay so."""
    values = np.asarray(values, float)
    return np.where(np.isnan(values), np.nan, adjusted(fill_missing(values), terms))


def basis(terms: np.ndarray) -> np.ndarray:
    """Orthonormal columns that span the terms, once centred."""
    return orth(terms - terms.mean(axis=0), rcond=1e-10) if terms.shape[1] else terms


def indicators(codes: np.ndarray) -> np.ndarray:
    """A column of 0 and 1 for each code."""
    return (codes[:, None] == np.arange(codes.max() + 1)).astype(float)


def information_left(classes: np.ndarray, terms: np.ndarray) -> float:
    """The share of a contrast between classes that the terms do not explain, for the contrast that fares worst."""
    if not terms.shape[1]:
        return 1.0
    shared = basis(terms).T @ basis(indicators(classes))
    return 1 - float(np.linalg.eigvalsh(shared.T @ shared).max())


def _covariate_table(covariates: Any, X: Any, n_samples: int) -> pd.DataFrame:
    if covariates is None:
        return pd.DataFrame(index=range(n_samples))
    if isinstance(covariates, pd.Series | pd.DataFrame):
        covariates = matched(covariates, X, "covariate")
    if np.ndim(covariates) not in (1, 2) or len(covariates) != n_samples:
        raise InputError(
            f"`covariates` must be a table of values, with a row for each of {n_samples} samples."
        )
    return pd.DataFrame(covariates)


def _typed(table: pd.DataFrame) -> pd.DataFrame:
    """Each column as floats or text. Unless most batches are unknown, a sample of unknown batch gets its own.

    Such a sample could be of any batch. Alone in one, it adds nothing to a test.
    """
    typed = pd.DataFrame(index=table.index)
    for name, values in table.items():
        typed[name] = values.astype(str).where(values.notna())
        if names_a_batch(name) and values.isna().mean() <= 0.5:
            own_batches = [f"unknown {row}" for row in range(len(values))]
            typed[name] = values.astype(str).where(values.notna(), own_batches)
        elif not names_a_batch(name) and pd.api.types.is_numeric_dtype(values):
            typed[name] = values.astype(float)
    return typed


def terms_of(table: pd.DataFrame) -> np.ndarray:
    """Columns of a linear model. A missing value is a level of its own, so that no sample is lost to one."""
    columns = [np.empty((len(table), 0))]
    for _, values in _typed(table).items():
        if values.dtype == float:
            standard = (values - values.mean()) / values.std()
            columns += [standard.fillna(0).to_numpy(), values.isna().to_numpy(float)]
        else:
            columns.append(indicators(pd.factorize(values, use_na_sentinel=False)[0]))
    terms = np.column_stack(columns)
    return terms[:, terms.min(axis=0) < terms.max(axis=0)]

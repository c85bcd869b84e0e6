"""The space of expression, or of any table of measurements: principal components of its most variable genes."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from stratalyst.errors import InputError
from stratalyst.selection.design import adjusted, basis, terms_of
from stratalyst.selection.new_values import FAR, distance, recentred, values_of
from stratalyst.selection.scaling import fill_missing
from stratalyst.survival.outcomes import by_id

N_VARIABLE = 2000


@dataclass(frozen=True, eq=False)
class ComponentSpace:
    genes: np.ndarray
    centre: np.ndarray
    spread: np.ndarray
    axes: np.ndarray
    """Genes by components. In training the first has a spread of 1, and each other the fifth root of its spread against
    the first's: at their own sizes, the largest programme would decide all subtypes."""

    why_unplaced = "most genes are missing or far off: check `transform`, or recentre another platform"

    @classmethod
    def fitted(cls, X: pd.DataFrame, n_axes: int, batches: pd.DataFrame | None) -> Self:
        """Genes and components are chosen on the variation within ``batches``, so a new sample needs no batch."""
        from sklearn.utils.extmath import randomized_svd  # Slow to import, and assigning does without it.

        genes = np.asarray(getattr(X, "columns", []))
        values = fill_missing(values_of(X, genes, np.ones(X.shape[1]), "table"))
        terms = batch_terms(batches, X.index)
        within = adjusted(values, terms)
        variances = within.var(axis=0)
        n_genes = min(N_VARIABLE, np.count_nonzero(variances > 1e-20))
        columns = np.argsort(-variances, kind="stable")[:n_genes]
        if not len(columns):
            raise InputError("No gene varies between the samples, or none does within a batch.")
        values, within = values[:, columns], within[:, columns]
        _, lengths, axes = randomized_svd(within - within.mean(axis=0), n_axes, n_iter=7, random_state=0)
        if terms.size:
            noise = within.var(axis=0).sum() - lengths @ lengths / len(X)
            axes = _blind_to(basis(terms).T @ values, axes, noise)
        axes = axes.T * len(X) ** 0.5 / lengths[0] / np.maximum(lengths / lengths[0], 0.1) ** 0.8
        return cls(X.columns[columns].to_numpy(str), values.mean(axis=0), values.std(axis=0), axes)

    def embed(self, X: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        points, placed = self.embed_all(X)
        return points[placed], placed

    def embed_all(self, X: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        """A component is scaled up for the share of it that a sample's missing genes held."""
        values, squares = self._values(X) - self.centre, self.axes**2
        share_found = ~np.isnan(values) @ squares / squares.sum(axis=0)
        points = np.nan_to_num(values) @ self.axes / np.maximum(share_found, 0.25)
        return points, (share_found.mean(axis=1) >= 0.5) & (distance(values / self.spread) <= FAR)

    def recentred(self, X: pd.DataFrame) -> pd.DataFrame:
        """A whole study from another platform, with each gene given its training mean and spread."""
        return pd.DataFrame(recentred(self._values(X), self.centre, self.spread), X.index, self.genes)

    def _values(self, X: pd.DataFrame) -> np.ndarray:
        named = X.rename(columns=str) if isinstance(X, pd.DataFrame) else X
        return values_of(named, self.genes, (self.axes**2).sum(axis=1), "model")


def _blind_to(shifts: np.ndarray, axes: np.ndarray, noise: float) -> np.ndarray:
    """Axes along which the batches' ``shifts`` move nobody, and which are unchanged within their own span.

    The part of a shift outside that span shows a sample's batch, if it stands well above the ``noise`` there.
    """
    contrasts, sizes, directions = np.linalg.svd(shifts - shifts @ axes.T @ axes, full_matrices=False)
    clear = sizes**2 > 4 * max(noise, 1e-6)
    return axes - axes @ shifts.T @ contrasts[:, clear] / sizes[clear] @ directions[clear]


def batch_terms(batches: pd.DataFrame | None, patients: pd.Index) -> np.ndarray:
    """These patients' batches as columns of a linear model."""
    table = pd.DataFrame(index=patients) if batches is None else by_id(pd.DataFrame(batches), patients)
    return terms_of(table)

"""The spaces in which patients are clustered. Each is frozen on the training patients, and embeds new ones singly.

``embed`` gives the points of the patients who can be placed, and who those are; ``embed_all`` has a point for
everyone. ``pulls`` says how far a mutation in each gene moves a patient along each of some directions, from which
come the reasons for a subtype.
"""

from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import ndtri

from stratalyst.errors import InputError
from stratalyst.subtyping.components import ComponentSpace
from stratalyst.subtyping.frames import binary, on_genes
from stratalyst.subtyping.network import GeneNetwork
from stratalyst.subtyping.propagation import smooth


@dataclass(frozen=True, eq=False)
class NetworkSpace:
    """Smoothed profiles, normalised to the training patients' quantiles.

    Some models of format 1 have ``drivers``. Their profiles go on with those genes as they are, and end with
    the patient's burden as a normal score among the training patients' sorted ``burden``.
    """

    network: GeneNetwork
    alpha: float
    reference: np.ndarray
    drivers: np.ndarray = field(default_factory=lambda: np.array([], str))
    burden: np.ndarray = field(default_factory=lambda: np.arange(0))

    @property
    def genes(self) -> np.ndarray:
        return np.union1d(self.network.genes, self.drivers)

    def embed(self, mutations: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        matrix = on_genes(mutations, self.network.genes)
        placed = np.diff(matrix.indptr) > 0
        profiles = smooth(matrix[placed], self.network.kernel(self.alpha), self.reference)[0]
        if len(self.drivers):
            drivers = on_genes(mutations, self.drivers)[placed].toarray()
            burden = _normal_scores(binary(mutations).sum(axis=1)[placed], self.burden)
            profiles = np.hstack([profiles, drivers, burden[:, None]], dtype=np.float32)
        return profiles, placed

    def embed_all(self, mutations: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        profiles, placed = self.embed(mutations)
        points = np.zeros((len(placed), profiles.shape[1]), profiles.dtype)
        points[placed] = profiles
        return points, placed

    def pulls(self, directions: np.ndarray) -> pd.DataFrame:
        """Quantile normalisation is left out, so the smoothed genes' pulls are approximate."""
        smoothed, drivers = np.split(directions, [len(self.network.genes)])
        through_network = self.network.kernel(self.alpha) @ smoothed.astype(np.float32)
        pulls = pd.DataFrame(through_network, self.network.genes, dtype=float)
        return pulls.add(pd.DataFrame(drivers[: len(self.drivers)], self.drivers), fill_value=0)


@dataclass(frozen=True, eq=False)
class DriverSpace:
    """The commonest genes as 0 or 1; principal components of the smoothed profiles; and burden, in two ways.

    Burden is its standardised logarithm, which sets hypermutated tumours apart, and then its normal score,
    which no outlier sways. A smoothed profile has length 1, so it says where mutations fall and not how many.
    """

    network: GeneNetwork
    alpha: float
    drivers: np.ndarray
    centre: np.ndarray
    axes: np.ndarray
    """Network genes by components, scaled so that the training patients' first component has a spread of 1."""
    burden: np.ndarray
    """Mutated genes of each training patient, sorted."""
    shared: np.ndarray = field(default_factory=lambda: np.array([], str))
    """The genes that a reference study covers too, if the two differ. Others then count only as burden."""

    @classmethod
    def fitted(cls, X: pd.DataFrame, network: GeneNetwork, alpha: float, n_drivers: int, n_axes: int) -> Self:
        from sklearn.utils.extmath import randomized_svd  # Slow to import, and assigning does without it.

        mutated = binary(X)
        carriers = mutated.sum(axis=0)
        commonest = np.argsort(-carriers, kind="stable")[: min(n_drivers, np.count_nonzero(carriers))]
        profiles = _unit_profiles(X, network, alpha)[0]
        if not len(profiles):
            raise InputError(
                "No patient has a mutated gene in the network. Check that both name genes alike."
            )
        centre = profiles.mean(axis=0, dtype=float).astype(np.float32)
        profiles -= centre
        _, lengths, axes = randomized_svd(profiles, n_axes, n_iter=7, random_state=0)
        spread = max(float(lengths[0]) / len(profiles) ** 0.5, 1e-3)
        drivers = X.columns[commonest].to_numpy(str)
        return cls(network, alpha, drivers, centre, axes.T / spread, np.sort(mutated.sum(axis=1)))

    @property
    def genes(self) -> np.ndarray:
        return np.union1d(self.network.genes, self.drivers)

    @property
    def why_unplaced(self) -> str:
        where = "shared with the reference study" if len(self.shared) else "in the network"
        return f"no mutated gene {where}"

    def embed(self, mutations: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        points, placed = self.embed_all(mutations)
        return points[placed], placed

    def embed_all(self, mutations: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        """Every patient's point, and who has a mutation in a gene that the space knows."""
        drivers = on_genes(mutations, self.drivers).toarray()
        counted = mutations.loc[:, mutations.columns.isin(self.shared)] if len(self.shared) else mutations
        profiles, in_network = _unit_profiles(counted, self.network, self.alpha)
        profiles -= self.centre
        components = np.zeros((len(mutations), self.axes.shape[1]))
        components[in_network] = np.einsum("ij,kj->ik", profiles, self.axes.T.copy())  # Each row on its own.
        points = np.hstack([drivers, components, self.burden_features(mutations)])
        return points, in_network | drivers.any(axis=1)

    def burden_features(self, mutations: pd.DataFrame) -> np.ndarray:
        burden, trained = binary(mutations).sum(axis=1), np.log1p(self.burden)
        logarithm = (np.log1p(burden) - trained.mean()) / max(trained.std(), 0.1)
        return np.column_stack([logarithm, _normal_scores(burden, self.burden)])

    def pulls(self, directions: np.ndarray) -> pd.DataFrame:
        """A gene's pull through the network is that in a typical patient, whose other mutations dilute it."""
        drivers, components = np.split(directions[:-2], [len(self.drivers)])
        along = (self.axes @ components).astype(np.float32)
        through_network = self.network.kernel(self.alpha) @ along / max(np.median(self.burden), 1) ** 0.5
        pulls = pd.DataFrame(through_network, self.network.genes, dtype=float)
        pulls = pulls[pulls.index.isin(self.shared)] if len(self.shared) else pulls
        return pulls.add(pd.DataFrame(drivers, self.drivers), fill_value=0)


@dataclass(frozen=True, eq=False)
class PlainSpace:
    """The data's own columns. ``columns`` is empty if the training data had no names."""

    columns: np.ndarray
    absent_is_zero: bool
    """For mutations: a file lists only the genes that are mutated in it."""

    @property
    def genes(self) -> np.ndarray:
        return self.columns

    def embed(self, X: Any) -> tuple[np.ndarray, np.ndarray]:
        if len(self.columns) and isinstance(X, pd.DataFrame):
            X = X.rename(columns=str)
            missing = sorted(set(self.columns) - set(X.columns))
            if missing and not (self.absent_is_zero and len(missing) < len(self.columns)):
                raise InputError(
                    f"{len(missing)} of the training columns are missing, such as {missing[0]!r}."
                )
            X = X.reindex(columns=self.columns, fill_value=0)
        values = np.asarray(X, dtype=float, order="C")
        if not np.isfinite(values).all():
            raise InputError("The data holds missing or infinite values.")
        return values, np.ones(len(values), bool)

    embed_all = embed

    def pulls(self, directions: np.ndarray) -> pd.DataFrame:
        return pd.DataFrame(directions, self.columns)


Space = NetworkSpace | DriverSpace | PlainSpace | ComponentSpace


def _unit_profiles(X: pd.DataFrame, network: GeneNetwork, alpha: float) -> tuple[np.ndarray, np.ndarray]:
    """The smoothed profiles of the patients with a mutated gene in the network, and who those are."""
    matrix = on_genes(X, network.genes)
    in_network = np.diff(matrix.indptr) > 0
    profiles = matrix[in_network].astype(np.float32) @ network.kernel(alpha)
    profiles /= np.sqrt(np.einsum("ij,ij->i", profiles, profiles))[:, None]
    return profiles, in_network


def _normal_scores(values: np.ndarray, reference: np.ndarray) -> np.ndarray:
    """Each value's middle rank in the sorted ``reference``, as a quantile of the normal distribution."""
    rank = (np.searchsorted(reference, values) + np.searchsorted(reference, values, "right") + 1) / 2
    return ndtri(rank / (len(reference) + 1))

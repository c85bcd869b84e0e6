"""Network-based stratification with consensus (Hofree et al. 2013)."""

from typing import Any

import networkx as nx
import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils.validation import check_is_fitted

from stratalyst.errors import InputError
from stratalyst.parallel import one_blas_thread, parallel_map
from stratalyst.subtyping.assignment import Assigner, NetworkSpace, centroid_rule, left_out_closeness
from stratalyst.subtyping.consensus import MIN_SUBTYPE, consensus_matrix, cut_consensus
from stratalyst.subtyping.frames import binary, canonical, on_genes, seed_from
from stratalyst.subtyping.network import GeneNetwork
from stratalyst.subtyping.nmf import factorise
from stratalyst.subtyping.propagation import smooth


class NBS(ClusterMixin, BaseEstimator):
    """Subtypes from somatic mutations spread over a gene network (Hofree et al. 2013).

    Each round draws patients and genes, propagates the mutations, quantile-normalises, and factorises;
    the subtypes are the consensus of the rounds. Unlike pyNBS, a round keeps every patient with one drawn
    gene in the network, so gene panels and quiet genomes work, and no subtype has under five patients.

    Parameters
    ----------
    network : genes and their links. Direction, weights and self-loops are ignored.
    n_clusters : the number of subtypes.
    n_rounds : factorisations in the consensus.
    alpha : how far a mutation spreads, from 0 (not at all) toward 1.
    penalty : λ, how strongly neighbouring genes are pulled toward the same weights.
    n_neighbors : genes of most influence, itself counted, to which the penalty ties each gene.
    subsample : the share of patients, and of genes, drawn for a round.
    n_iter : accelerated steps of a factorisation; 50 stand for pyNBS's 250.

    Attributes
    ----------
    labels_ : subtypes in row order, 0 being the largest; −1 if no mutated gene is in the network.
    consensus_ : for each two placed patients, the share of common rounds in which they had one label.
    assigner_ : the frozen model behind ``predict``.
    """

    def __init__(
        self,
        network: nx.Graph,
        n_clusters: int = 4,
        n_rounds: int = 300,
        *,
        alpha: float = 0.7,
        penalty: float = 200.0,
        n_neighbors: int = 11,
        subsample: float = 0.8,
        n_iter: int = 50,
        random_state: Any = None,
        n_jobs: int | None = -1,
    ) -> None:
        self.network = network
        self.n_clusters = n_clusters
        self.n_rounds = n_rounds
        self.alpha = alpha
        self.penalty = penalty
        self.n_neighbors = n_neighbors
        self.subsample = subsample
        self.n_iter = n_iter
        self.random_state = random_state
        self.n_jobs = n_jobs

    def __sklearn_clone__(self) -> "NBS":
        return type(self)(**self.get_params())  # The network is only read, and slow to copy.

    def fit(self, X: pd.DataFrame, y: Any = None) -> "NBS":
        """Cluster a 0/1 frame of patients by genes. Outcomes are never used."""
        self._check_parameters()
        burden = binary(X).sum(axis=1)
        ordered, rows = canonical(X)
        network = GeneNetwork.of(self.network)
        matrix = on_genes(ordered, network.genes)
        placed = np.diff(matrix.indptr) > 0
        matrix, rows = matrix[placed], rows[placed]
        if len(rows) < self.n_clusters * MIN_SUBTYPE:
            raise InputError(
                f"{len(rows)} of {len(X)} patients have a mutated gene in the network, too few to fill "
                f"{self.n_clusters} subtypes of {MIN_SUBTYPE}. Lower n_clusters, or check that the mutations "
                "and the network name genes alike."
            )
        graph, kernel = network.influence_graph(self.n_neighbors), network.kernel(self.alpha)
        settings = self.n_clusters, self.subsample, self.penalty, self.n_iter
        seeds = np.random.SeedSequence(seed_from(self.random_state)).spawn(self.n_rounds)
        shared = matrix, kernel, graph, settings
        rounds = np.array(list(parallel_map(_round, seeds, *shared, n_jobs=self.n_jobs, label="NBS rounds")))

        shares, drawn = consensus_matrix(rounds), (rounds >= 0).any(axis=0)
        labels = np.empty(len(rows), int)
        labels[drawn] = cut_consensus(
            shares if drawn.all() else shares[np.ix_(drawn, drawn)], self.n_clusters
        )
        profiles, reference = smooth(matrix, kernel)
        with one_blas_thread():
            rule = centroid_rule(profiles if drawn.all() else profiles[drawn], labels[drawn])
            labels[~drawn] = rule.apply(profiles[~drawn])
            temperature = rule.temperature(left_out_closeness(rule, profiles, labels), labels)

        self.labels_ = np.full(len(X), -1)
        self.labels_[rows] = labels
        self.consensus_ = pd.DataFrame(shares, X.index[rows], X.index[rows])
        space = NetworkSpace(network, self.alpha, reference)
        self.assigner_ = Assigner(space, rule, temperature, np.sort(burden))
        return self

    def predict(self, X: pd.DataFrame) -> np.ndarray:
        """The subtype with the nearest centroid; ``assigner_.assign`` adds confidence and flags."""
        check_is_fitted(self)
        return self.assigner_.assign(X)["subtype"].to_numpy()

    def _check_parameters(self) -> None:
        for name, least in {"n_clusters": 2, "n_rounds": 1, "n_neighbors": 1, "n_iter": 1}.items():
            value = getattr(self, name)
            if not isinstance(value, int | np.integer) or value < least:
                raise InputError(f"{name} must be a whole number of at least {least}, not {value!r}.")
        if not (0 <= self.alpha < 1 and 0 < self.subsample <= 1 and self.penalty >= 0):
            raise InputError(
                "alpha must lie in [0, 1), subsample in (0, 1], and penalty must not be negative."
            )


def _round(
    seed: np.random.SeedSequence,
    mutations: sparse.csr_array,
    kernel: np.ndarray,
    graph: sparse.csr_array,
    settings: tuple[int, float, float, int],
) -> np.ndarray:
    """One round's label for each patient, −1 for those who sat out."""
    n_clusters, share, penalty, n_iter = settings
    rng = np.random.default_rng(seed)
    patients, genes = (rng.permutation(size) < share * size for size in mutations.shape)
    draw = mutations.copy()
    draw.data &= genes[draw.indices]
    draw.eliminate_zeros()
    patients &= np.diff(draw.indptr) > 0
    labels = np.full(len(patients), -1, np.int16)
    if patients.sum() >= n_clusters:
        profiles, _ = smooth(draw[patients], kernel)
        start = rng.random((len(profiles), n_clusters))
        labels[patients] = factorise(profiles, graph, start, penalty, n_iter).argmax(axis=1)
    return labels

"""Network-based stratification with consensus (Hofree et al. 2013)."""

from functools import partial
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator, ClusterMixin, clone
from sklearn.utils.validation import check_is_fitted

from stratalyst import defaults
from stratalyst.errors import InputError
from stratalyst.parallel import one_blas_thread, parallel_map
from stratalyst.reading import reading_of
from stratalyst.subtyping.anchored import AnchoredRefit
from stratalyst.subtyping.assays import Assay
from stratalyst.subtyping.assignment import Assigner
from stratalyst.subtyping.consensus import (
    MIN_SUBTYPE,
    UnfilledError,
    consensus_matrix,
    cut_consensus,
    is_settled,
)
from stratalyst.subtyping.frames import canonical, on_genes, seed_from
from stratalyst.subtyping.method import Choice, Clustering, by_patient, every_label, subtype_numbers
from stratalyst.subtyping.network import GeneNetwork
from stratalyst.subtyping.nmf import factorise
from stratalyst.subtyping.propagation import smooth
from stratalyst.subtyping.rules import Rule, centroid_rule, left_out_closeness
from stratalyst.subtyping.spaces import NetworkSpace

_FIRST_ROUNDS = 50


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
    max_patients : of a larger cohort, a random sample of this size is clustered, and the others take the nearest
        centroid. The consensus needs memory, and catalysis time, for each pair of clustered patients.
    early_stop : stop after 50, 100, 200... rounds if the odd and the even ones give the same subtypes.

    Attributes
    ----------
    subtypes_ : a Series by patient. Subtypes count from 1: the lowest risk if ``fit`` was given survival, and
        else the largest. A patient with no mutated gene in the network has −1.
    labels_ : the same clusters as an array in row order, counted from 0, the largest.
    rounds_ : each clustered patient's label in each round; −1 where the patient sat out.
    consensus_ : for each two clustered patients, the share of common rounds in which they had one label.
    assigner_ : the frozen model behind ``predict``.
    """

    def __init__(
        self,
        network: nx.Graph,
        n_clusters: int = defaults.N_CLUSTERS,
        n_rounds: int = defaults.N_ROUNDS,
        *,
        alpha: float = defaults.ALPHA,
        penalty: float = defaults.PENALTY,
        n_neighbors: int = defaults.N_NEIGHBORS,
        subsample: float = defaults.SUBSAMPLE,
        n_iter: int = defaults.N_ITER,
        max_patients: int = defaults.NBS_PATIENTS,
        early_stop: bool = False,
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
        self.max_patients = max_patients
        self.early_stop = early_stop
        self.random_state = random_state
        self.n_jobs = n_jobs

    def __sklearn_clone__(self) -> NBS:
        return type(self)(**self.get_params())  # The network is only read, and slow to copy.

    def fit(self, X: pd.DataFrame, y: Any = None) -> NBS:
        """Cluster a 0/1 frame of patients by genes. Survival, as ``y``, only puts ``subtypes_`` in order."""
        check_settings(**self.get_params(deep=False))
        network, seed = GeneNetwork.of(self.network), seed_from(self.random_state)
        mutations, rows = self._patients_on(network, X, seed)

        rounds = self._run_rounds(mutations, network, seed)
        shares = consensus_matrix(rounds)
        profiles, reference = smooth(mutations, network.kernel(self.alpha))
        with one_blas_thread():
            labels, rule = self._cut(shares, rounds, profiles)
            temperature = rule.temperature(left_out_closeness(rule, profiles, labels), labels)

        space = NetworkSpace(network, self.alpha, reference)
        self.labels_ = every_label(space, rows, labels, rule, X)
        numbers = subtype_numbers(self.labels_, rule, X, y)
        self.subtypes_ = by_patient(numbers[self.labels_], X)
        self.rounds_ = pd.DataFrame(rounds.T, X.index[rows]).rename_axis(columns="round")
        self.consensus_ = pd.DataFrame(shares, X.index[rows], X.index[rows])
        self.assigner_ = Assigner(space, rule, temperature, Assay.of(X), numbers, reading_of(X))
        return self

    def predict(self, X: pd.DataFrame) -> np.ndarray:
        """The label with the nearest centroid. ``assigner_.assign`` adds confidence and flags."""
        check_is_fitted(self)
        return self.assigner_.predict(X)

    def prepare(self, X: pd.DataFrame) -> Clustering:
        """A fitted copy, in the form that catalysis and validation take."""
        fitted = clone(self).fit(X)
        rows, frozen = np.flatnonzero(X.index.isin(fitted.rounds_.index)), fitted.assigner_
        choice = Choice(fitted.labels_[rows], frozen.rule, partial(float, frozen.temperature))
        refit = partial(AnchoredRefit, consensus=choice.labels)
        return Clustering(fitted, frozen.space, rows, choice, refit)

    def describe(self) -> str:
        """The method and its settings, to follow "Subtypes came from" in a methods section."""
        is_sampled = hasattr(self, "labels_") and np.sum(self.labels_ >= 0) > self.max_patients
        sample = f", on a random {self.max_patients:,} patients, the others taking the nearest centroid"
        return (
            "network-based stratification (NBS; Hofree et al. 2013): the consensus of "
            f"{'up to ' if self.early_stop else ''}{self.n_rounds} "
            f"factorisations, each of {self.subsample:.0%} of patients and genes, with k = {self.n_clusters}, "
            f"α = {self.alpha:g}, λ = {self.penalty:g}, {self.n_neighbors} neighbours and seed {self.random_state}"
            f"{sample if is_sampled else ''}"
        )

    def _patients_on(
        self, network: GeneNetwork, X: pd.DataFrame, seed: int
    ) -> tuple[sparse.csr_array, np.ndarray]:
        """The patients to cluster, who have a mutated gene in the network, in order of id; and their rows in ``X``."""
        ordered, rows = canonical(X)
        mutations = on_genes(ordered, network.genes)
        placed = np.diff(mutations.indptr) > 0
        if placed.sum() < self.n_clusters * MIN_SUBTYPE:
            raise UnfilledError(
                f"{placed.sum()} of {len(X)} patients have a mutated gene in the network, too few to fill "
                f"{self.n_clusters} subtypes of {MIN_SUBTYPE}. Lower n_clusters, or check that the mutations "
                "and the network name genes alike."
            )
        drawn = np.random.default_rng(seed).permutation(np.flatnonzero(placed))[: self.max_patients]
        return mutations[np.sort(drawn)], rows[np.sort(drawn)]

    def _run_rounds(self, mutations: sparse.csr_array, network: GeneNetwork, seed: int) -> np.ndarray:
        graph = network.influence_graph(self.n_neighbors)
        settings = self.n_clusters, self.subsample, self.penalty, self.n_iter
        seeds = np.random.SeedSequence(seed).spawn(self.n_rounds)
        shared = mutations, network.kernel(self.alpha), graph, settings
        rounds: list[np.ndarray] = []
        while len(rounds) < self.n_rounds:
            stop = max(_FIRST_ROUNDS, 2 * len(rounds)) if self.early_stop else self.n_rounds
            further = seeds[len(rounds) : stop]
            rounds += parallel_map(_round, further, *shared, n_jobs=self.n_jobs, label="NBS rounds")
            if len(rounds) < self.n_rounds and is_settled(np.array(rounds), self.n_clusters):
                break
        return np.array(rounds)

    def _cut(self, shares: np.ndarray, rounds: np.ndarray, profiles: np.ndarray) -> tuple[np.ndarray, Rule]:
        """The consensus clusters and their centroids. A patient whom no round drew takes the nearest."""
        drawn = (rounds >= 0).any(axis=0)
        if drawn.all():
            labels = cut_consensus(shares, self.n_clusters)
            return labels, centroid_rule(profiles, labels)
        labels = np.empty(len(profiles), int)
        labels[drawn] = cut_consensus(shares[np.ix_(drawn, drawn)], self.n_clusters)
        rule = centroid_rule(profiles[drawn], labels[drawn])
        labels[~drawn] = rule.apply(profiles[~drawn])
        return labels, rule


def check_settings(*, alpha: float = 0, subsample: float = 1, penalty: float = 0, **others: Any) -> None:
    """Refuse any of NBS's settings that is out of range."""
    for name in others.keys() & defaults.COUNTS:
        defaults.check_count(name, others[name])
    if not (0 <= alpha < 1 and 0 < subsample <= 1 and penalty >= 0):
        raise InputError("alpha must lie in [0, 1), subsample in (0, 1], and penalty must not be negative.")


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

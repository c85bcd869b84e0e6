"""The steps of network-based stratification, one at a time and on frames, for those who want to look."""

from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from stratalyst import defaults
from stratalyst.errors import InputError
from stratalyst.parallel import one_blas_thread
from stratalyst.subtyping import nmf
from stratalyst.subtyping.consensus import consensus_matrix, cut_consensus
from stratalyst.subtyping.frames import canonical, on_genes, seed_from
from stratalyst.subtyping.nbs import check_settings
from stratalyst.subtyping.network import GeneNetwork
from stratalyst.subtyping.propagation import smooth


def propagate(
    mutations: pd.DataFrame, network: nx.Graph, *, alpha: float = defaults.ALPHA, normalise: bool = True
) -> pd.DataFrame:
    """Spread each patient's mutations over the network: (1 − α) X (I − α D⁻¹A)⁻¹ (Hofree et al. 2013).

    The result is patients by the network's genes, and lacks any patient with no mutated gene among those.
    ``normalise`` then gives all patients the same distribution of values, as NBS does before it factorises.
    """
    check_settings(alpha=alpha)
    genes = GeneNetwork.of(network)
    matrix = on_genes(mutations, genes.genes)
    placed = np.diff(matrix.indptr) > 0
    if not placed.any():
        raise InputError("No patient has a mutated gene in the network. Check that both name genes alike.")
    kernel = genes.kernel(alpha)
    profiles = smooth(matrix[placed], kernel)[0] if normalise else matrix[placed].astype(np.float32) @ kernel
    return pd.DataFrame(profiles, mutations.index[placed], genes.genes.tolist())


def factorise(
    profiles: pd.DataFrame,
    network: nx.Graph,
    n_clusters: int = defaults.N_CLUSTERS,
    *,
    penalty: float = defaults.PENALTY,
    n_neighbors: int = defaults.N_NEIGHBORS,
    n_iter: int = defaults.N_ITER,
    random_state: Any = 0,
) -> pd.DataFrame:
    """One network-regularised factorisation of `propagate`'s profiles: each patient's loadings.

    Components count from 1, in no order. A patient's cluster is the largest loading, ``.idxmax(axis=1)``.
    """
    check_settings(n_clusters=n_clusters, penalty=penalty, n_neighbors=n_neighbors, n_iter=n_iter)
    genes = GeneNetwork.of(network)
    if not isinstance(profiles, pd.DataFrame) or set(profiles.columns.astype(str)) != set(genes.genes):
        raise InputError(
            "The profiles need a column for each gene of the network, as st.propagate gives them."
        )
    ordered = canonical(profiles)[0]
    values = np.array(ordered, np.float32, order="C")
    if len(values) < n_clusters or not (np.isfinite(values) & (values >= 0)).all():
        raise InputError(f"The profiles must be {n_clusters} or more, with no negative or missing value.")
    start = np.random.default_rng(seed_from(random_state)).random((len(values), n_clusters))
    with one_blas_thread():
        loadings = nmf.factorise(values, genes.influence_graph(n_neighbors), start, penalty, n_iter)
    components = pd.RangeIndex(1, n_clusters + 1, name="component")
    return pd.DataFrame(loadings, ordered.index, components).loc[profiles.index]


def consensus(rounds: pd.DataFrame) -> pd.DataFrame:
    """For each two patients, the share of their common rounds in which they had one label (Monti et al. 2003).

    ``rounds`` is patients by rounds, like `NBS`'s ``rounds_``. A patient who sat out has −1, or no label.
    """
    codes = [pd.factorize(labels.mask(labels == -1))[0] for _, labels in rounds.items()]
    return pd.DataFrame(consensus_matrix(np.array(codes)), rounds.index, rounds.index)


def consensus_subtypes(shares: pd.DataFrame, n_clusters: int = defaults.N_CLUSTERS) -> pd.Series:
    """Cut a `consensus` into subtypes, as `NBS` does. They count from 1, the largest."""
    check_settings(n_clusters=n_clusters)
    ordered = canonical(shares)[0]
    labels = cut_consensus(ordered.to_numpy(), n_clusters)
    return pd.Series(labels + 1, ordered.index, name="subtype").loc[shares.index]

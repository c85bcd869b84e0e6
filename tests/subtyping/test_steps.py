"""Each step of NBS against a plain reference."""

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as some
from scipy import optimize, sparse, stats
from sklearn.metrics import adjusted_rand_score

from stratalyst.errors import InputError
from stratalyst.subtyping.consensus import consensus_matrix, cut_consensus
from stratalyst.subtyping.frames import on_genes
from stratalyst.subtyping.network import GeneNetwork
from stratalyst.subtyping.nmf import factorise
from stratalyst.subtyping.propagation import smooth

seeds = some.integers(0, 10**6)


@given(seeds, some.integers(5, 400), some.floats(0.6, 4), some.floats(0, 0.95))
def test_kernel_is_the_dense_formula(seed, n_genes, edges_each, alpha):
    network = GeneNetwork.of(nx.gnm_random_graph(n_genes, int(edges_each * n_genes), seed))
    A = network.adjacency().toarray()
    expected = (1 - alpha) * np.linalg.inv(np.eye(len(A)) - alpha * A / A.sum(axis=1, keepdims=True))
    np.testing.assert_allclose(network.kernel(alpha), expected, rtol=1e-4, atol=1e-12)


def test_influence_graph_joins_each_gene_to_its_most_influential():
    network = GeneNetwork.of(nx.disjoint_union(nx.gnm_random_graph(300, 1200, 0), nx.path_graph(3)))
    A = network.adjacency().toarray()
    influence = np.linalg.inv(np.diag(A.sum(axis=1) + 0.01) - A)
    chosen = (influence >= np.sort(influence, axis=1)[:, [-11]]) & (influence > 1e-12)
    np.testing.assert_array_equal(
        network.influence_graph(11).toarray() > 0, (chosen | chosen.T) & ~np.eye(len(A), dtype=bool)
    )


def test_direction_weights_and_self_loops_are_ignored():
    messy = nx.MultiDiGraph([("b", "a", {"weight": 3}), ("a", "b"), ("c", "c"), ("c", "b")])
    messy.add_node("alone")
    network = GeneNetwork.of(messy)
    assert network.genes.tolist() == ["a", "b", "c"] and network.edges.tolist() == [[0, 1], [1, 2]]


@given(seeds, some.integers(1, 20))
def test_smoothing_is_quantile_normalisation_with_middle_ranks(seed, n_patients):
    rng = np.random.default_rng(seed)
    kernel, X = rng.integers(0, 4, (30, 30)).astype(np.float32), rng.random((n_patients, 30)) < 0.2
    spread = X @ kernel  # Whole numbers, so that ties are exact.
    reference = np.sort(spread, axis=1).mean(axis=0)
    expected = reference[stats.rankdata(spread, axis=1).astype(int) - 1]
    np.testing.assert_allclose(smooth(sparse.csr_array(X), kernel)[0], expected, rtol=1e-6)


def plain_factorisation(F, A, start, penalty):
    """250 multiplicative steps with exact non-negative least squares, in float64."""
    W = np.maximum(np.linalg.lstsq(start, F)[0].T, 1e-15)
    for _ in range(250):
        W /= W.sum(axis=0)
        H = np.array([optimize.nnls(W, row)[0] for row in F])
        W = np.maximum(
            W * (F.T @ H + penalty * A @ W) / (W @ H.T @ H + penalty * A.sum(axis=1)[:, None] * W), 1e-15
        )
    return H


@pytest.mark.parametrize("k", [2, 3])
def test_factorisation_ends_where_the_plain_updates_do(small, k):
    network = GeneNetwork.of(small.network)
    F, graph = (
        smooth(on_genes(small.mutations[:75], network.genes), network.kernel(0.7))[0],
        network.influence_graph(11),
    )
    start = np.random.default_rng(0).random((len(F), k))
    found, expected = (
        factorise(F, graph, start, 200, 50),
        plain_factorisation(F.astype(float), graph, start, 200),
    )
    assert np.linalg.norm(found - expected) < 0.05 * np.linalg.norm(expected)
    assert adjusted_rand_score(found.argmax(axis=1), expected.argmax(axis=1)) > 0.9


def test_consensus_counts_only_common_rounds():
    shares = consensus_matrix(np.array([[0, 0, 1, -1], [1, 0, -1, -1], [1, 1, 1, -1], [-1, -1, -1, 0]]))
    np.testing.assert_allclose(shares[0], [1, 2 / 3, 1 / 2, 0])


def test_an_outlier_gets_no_subtype_of_its_own():
    groups = np.repeat([0, 1, 2], [12, 8, 1])
    shares = np.array([[1, 0.4, 0], [0.4, 1, 0.1], [0, 0.1, 1]])[np.ix_(groups, groups)]
    assert cut_consensus(shares, 2).tolist() == [0] * 12 + [1] * 9
    with pytest.raises(InputError, match="do not fill 5 subtypes"):
        cut_consensus(shares, 5)


def test_a_tight_group_beats_a_loose_fringe_that_splits_off_just_before_it():
    groups = np.repeat([0, 1, 2], [100, 6, 6])
    shares = np.array([[0.8, 0.44, 0.441], [0.44, 0.55, 0.3], [0.441, 0.3, 0.95]])[np.ix_(groups, groups)]
    np.fill_diagonal(shares, 1)
    assert cut_consensus(shares, 2).tolist() == [0] * 106 + [1] * 6

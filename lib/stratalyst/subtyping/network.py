"""What NBS needs from a gene network, computed once: the propagation kernel and the influence graph."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from itertools import chain
from threading import Lock
from typing import Any

import networkx as nx
import numpy as np
from scipy import linalg, sparse

from stratalyst.compiled import compiled
from stratalyst.errors import InputError
from stratalyst.parallel import one_blas_thread

MAX_GENES = 30_000

Arrays = dict[str, np.ndarray]


@dataclass(frozen=True, eq=False)
class GeneNetwork:
    """An undirected, unweighted network without self-loops, its genes in alphabetical order."""

    genes: np.ndarray
    edges: np.ndarray
    """Sorted pairs of positions in ``genes``, the lower first."""

    @classmethod
    def of(cls, graph: nx.Graph | GeneNetwork) -> GeneNetwork:
        """Drop directions, weights, self-loops and unconnected genes, and forget the order of insertion."""
        if isinstance(graph, GeneNetwork):
            return graph
        if not isinstance(graph, nx.Graph):
            raise InputError(f"The network must be a networkx graph, not {type(graph).__name__}.")
        names, places = np.unique(np.array(list(map(str, graph)), str), return_inverse=True)
        place_of, neighbors = dict(zip(graph, places.tolist(), strict=True)), dict(graph.adjacency())
        sources = np.repeat([place_of[gene] for gene in neighbors], list(map(len, neighbors.values())))
        targets = np.fromiter(map(place_of.__getitem__, chain.from_iterable(neighbors.values())), int)
        if np.array_equal(sources, targets):
            raise InputError("The network has no edge between two different genes.")
        links = sparse.csr_array((sources != targets, (sources, targets)), shape=(len(names),) * 2)
        links = links + links.T
        linked = np.diff(links.indptr) > 0
        if linked.sum() > MAX_GENES:
            raise InputError(f"The network has {linked.sum():,} genes; the limit is {MAX_GENES:,}.")
        upper = sparse.triu(links[linked][:, linked], format="csr").sorted_indices()
        return cls(names[linked], np.column_stack(upper.nonzero()).astype(np.int32))

    def __deepcopy__(self, memo: Any) -> GeneNetwork:
        return self

    def adjacency(self) -> sparse.csr_array:
        upper = sparse.coo_array((np.ones(len(self.edges)), self.edges.T), shape=(len(self.genes),) * 2)
        return (upper + upper.T).tocsr()

    def kernel(self, alpha: float) -> np.ndarray:
        """(1 − α)(I − α D⁻¹A)⁻¹: row g is where a mutation in gene g comes to rest, and sums to 1."""
        return set_up_cache.get(self._key("kernel", alpha), lambda: self._kernel(alpha))["kernel"]

    def influence_graph(self, n_neighbors: int) -> sparse.csr_array:
        """Join each gene to the genes of most influence on it, (D − A + 0.01 I)⁻¹, itself counted."""
        found = set_up_cache.get(self._key("influence", n_neighbors), lambda: self._influence(n_neighbors))
        return GeneNetwork(self.genes, found["edges"]).adjacency()

    def _key(self, part: str, setting: float) -> str:
        return f"{part}-{setting}-{hashlib.sha256(self.edges.tobytes()).hexdigest()[:24]}"

    def _kernel(self, alpha: float) -> Arrays:
        adjacency = self.adjacency()
        degree = adjacency.sum(axis=1)
        kernel = sparse_inverse(sparse.diags_array(degree) - alpha * adjacency)
        kernel *= ((1 - alpha) * degree).astype(np.float32)
        return {"kernel": kernel}

    def _influence(self, n_neighbors: int) -> Arrays:
        adjacency = self.adjacency()
        influence = sparse_inverse(sparse.diags_array(adjacency.sum(axis=1) + 0.01) - adjacency)
        nearest = _largest_in_rows(influence, n_neighbors)
        pairs = np.column_stack([np.nonzero(nearest >= 0)[0], nearest[nearest >= 0]])
        return {"edges": np.unique(np.sort(pairs[pairs[:, 0] != pairs[:, 1]], axis=1), axis=0)}


class SetUpCache:
    """Keeps the latest kernel and influence graph in memory. A run sets ``store`` to keep them on disk too."""

    def __init__(self) -> None:
        self.store: Callable[[str, Callable[[], Arrays]], Arrays] = lambda key, build: build()
        self._held: dict[str, Arrays] = {}
        self._lock = Lock()

    def get(self, key: str, build: Callable[[], Arrays]) -> Arrays:
        with self._lock:
            if key not in self._held:
                # Either build needs a dense matrix, so the old kernel goes first.
                self._held = {name: arrays for name, arrays in self._held.items() if "edges" in arrays}
                if key.startswith("influence"):
                    self._held.clear()
                self._held[key] = self.store(key, build)
            return self._held[key]


set_up_cache = SetUpCache()


def sparse_inverse(matrix: sparse.sparray) -> np.ndarray:
    """The dense float32 inverse of a sparse positive-definite matrix, in little more than its own memory.

    Genes that share no edge form a diagonal block, which is eliminated for next to nothing. Doing so
    until the rest fills in leaves a small core for the cubic-cost Cholesky inverse.
    """
    rest = sparse.csr_array(matrix)
    n_genes = rest.shape[0]
    genes, steps = np.arange(n_genes), []
    while rest.nnz < 0.03 * len(genes) ** 2 and rest.nnz < 4_000_000:
        apart = _unlinked(rest.indptr, rest.indices, np.argsort(np.diff(rest.indptr), kind="stable"))
        if not 0.01 < apart.mean() < 1:
            break
        pivots, coupling = rest.diagonal()[apart], rest[apart][:, ~apart]
        weights = (sparse.diags_array(-1 / pivots) @ coupling).tocsr()
        steps.append((genes[apart], genes[~apart], pivots, weights.astype(np.float32)))
        rest, genes = (rest[~apart][:, ~apart] + coupling.T @ weights).tocsr(), genes[~apart]

    # The core is inverted in the front of the result's memory, then spread out from its last row back.
    inverse = np.zeros((n_genes, n_genes), np.float32)
    core = inverse.reshape(-1)[: len(genes) ** 2].reshape(len(genes), -1)
    rest.astype(np.float32).toarray(out=core)
    with one_blas_thread():
        linalg.lapack.spotrf(core.T, overwrite_a=True, clean=False)
        linalg.lapack.spotri(core.T, overwrite_c=True)
    _mirror(core)
    for row in reversed(range(len(genes))):
        values = core[row].copy()
        core[row] = 0
        inverse[genes[row], genes] = values
    for apart, kept, pivots, weights in reversed(steps):
        _restore(inverse, apart, kept, pivots, weights.indptr, kept[weights.indices], weights.data)
    return inverse


@compiled
def _unlinked(indptr: np.ndarray, indices: np.ndarray, order: np.ndarray) -> np.ndarray:
    """A greedy set of genes with no edge among them, from the half with the fewest edges."""
    chosen = np.zeros(len(order), np.bool_)
    blocked = np.zeros(len(order), np.bool_)
    for gene in order[: len(order) // 2 + 1]:
        if not blocked[gene]:
            chosen[gene] = True
            for entry in range(indptr[gene], indptr[gene + 1]):
                blocked[indices[entry]] = True
    return chosen


@compiled
def _mirror(square: np.ndarray) -> None:
    for start in range(0, len(square), 16):
        for column in range(start, len(square)):
            for row in range(start, min(start + 16, column)):
                square[row, column] = square[column, row]


@compiled
def _restore(
    inverse: np.ndarray,
    apart: np.ndarray,
    kept: np.ndarray,
    pivots: np.ndarray,
    indptr: np.ndarray,
    neighbors: np.ndarray,
    weights: np.ndarray,
) -> None:
    """Undo one elimination: each restored gene's row is a weighted sum of its neighbours' rows."""
    for second_pass in range(2):
        for i, gene in enumerate(apart):
            row = inverse[gene]
            for column in range(len(row)):
                row[column] = 0
            for entry in range(indptr[i], indptr[i + 1]):
                other, weight = inverse[neighbors[entry]], weights[entry]
                for column in range(len(row)):
                    row[column] += weight * other[column]
            if second_pass:
                row[gene] += 1 / pivots[i]
        if not second_pass:  # The kept rows now gain the restored columns, which the second pass needs.
            for start in range(0, len(apart), 16):
                for other_gene in kept:
                    for gene in apart[start : start + 16]:
                        inverse[other_gene, gene] = inverse[gene, other_gene]


@compiled
def _largest_in_rows(values: np.ndarray, count: int) -> np.ndarray:
    """Columns of each row's largest positive values, −1 where there are too few."""
    columns = np.full((len(values), count), -1)
    for row in range(len(values)):
        best = np.zeros(count, values.dtype)
        for column, value in enumerate(values[row]):
            if value > best[-1]:
                place = count - 1
                while place and value > best[place - 1]:
                    best[place], columns[row, place] = best[place - 1], columns[row, place - 1]
                    place -= 1
                best[place], columns[row, place] = value, column
    return columns

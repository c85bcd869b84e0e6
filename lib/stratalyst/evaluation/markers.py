"""The genes that mark each subtype: ensemble selection on the smoothed profiles."""

from dataclasses import replace

import networkx as nx
import numpy as np
import pandas as pd

from stratalyst.parallel import progress
from stratalyst.selection.base import rank_by
from stratalyst.selection.ensemble import EnsembleRFE
from stratalyst.subtyping.assignment import NetworkSpace

MAX_LINKERS = 15
SAMPLE_SIZE = 600
"""The most patients in one SVM, whose cost grows with the cube of their number."""
_BOOTSTRAPS, _SAMPLES = 40, 8


def subtype_markers(
    space: NetworkSpace,
    mutations: pd.DataFrame,
    subtypes: pd.Series,
    n_markers: int = 8,
    random_state: int = 0,
    n_jobs: int | None = -1,
) -> pd.DataFrame:
    """For each subtype against the rest, the best genes by ensemble SVM-RFE, with selection frequencies.

    Only genes mutated in two patients or more compete, and they share one scale: scaled one by one, a
    driver's unmutated neighbours would be its equals. Genes outside the network that the model uses enter
    unsmoothed. Markers describe the cohort that they came from, and carry no p-value.
    """
    X = mutations.loc[subtypes.index[subtypes > 0]].sort_index()
    labels, (candidates, values) = subtypes.loc[X.index].to_numpy(), _profiles(space, X)
    tables = []
    for subtype in progress(
        [label for label in np.unique(labels) if 1 < np.sum(labels == label) < len(X) - 1], "Markers"
    ):
        own = labels == subtype
        rankings = _rankings(values, own, random_state, n_jobs)
        best = np.argsort(rank_by(rankings.sum(axis=0)))[:n_markers]
        genes = candidates[best]
        table = {
            "subtype": subtype,
            "gene": genes,
            "rank": np.arange(1, len(best) + 1),
            "selection_frequency": (rankings[:, best] <= n_markers).mean(axis=0),
            "direction": np.where(values[:, best][own].mean(axis=0) > 0, "higher", "lower"),
            "mutated_in_subtype": X.loc[own, genes].mean().to_numpy(),
            "mutated_in_others": X.loc[~own, genes].mean().to_numpy(),
        }
        tables.append(pd.DataFrame(table))
    return pd.concat(tables, ignore_index=True)


def _profiles(space: NetworkSpace, X: pd.DataFrame) -> tuple[pd.Index, np.ndarray]:
    """The genes that compete, and their profiles, centred and scaled together to a total variance of 1."""
    carriers, outside = X.sum(), np.setdiff1d(space.drivers, space.network.genes)
    common = carriers.index[carriers >= min(2, carriers.max())]
    inside, outside = pd.Index(space.network.genes).isin(common), outside[pd.Index(outside).isin(common)]
    values = replace(space, drivers=outside).embed(X)[0][:, np.flatnonzero([*inside, *[True] * len(outside)])]
    values[:, inside.sum() :] *= space.reference[-1]
    values -= values.mean(axis=0, dtype=float)
    values /= np.sqrt(np.einsum("ij,ij", values, values, dtype=float) / (len(X) - 1))
    return pd.Index([*space.network.genes[inside].tolist(), *outside.tolist()]), values


def _rankings(values: np.ndarray, own: np.ndarray, seed: int, n_jobs: int | None) -> np.ndarray:
    """The bootstraps' rankings. In a large cohort they are shared among samples that hold both sides."""
    samples, rng = [np.arange(len(own))], np.random.default_rng(seed)
    if len(own) > SAMPLE_SIZE:
        fewer, more = sorted((np.flatnonzero(own), np.flatnonzero(~own)), key=len)
        size = min(len(fewer), SAMPLE_SIZE // 2)
        samples = [
            np.concatenate([rng.permutation(fewer)[:size], rng.permutation(more)[: SAMPLE_SIZE - size]])
            for _ in range(_SAMPLES)
        ]
    selector = EnsembleRFE(n_bootstraps=_BOOTSTRAPS // len(samples), random_state=seed, n_jobs=n_jobs)
    return np.vstack([selector.fit(values[rows], own[rows]).rankings_ for rows in samples])


def marker_homes(markers: pd.DataFrame, mutations: pd.DataFrame, subtypes: pd.Series) -> pd.Series:
    """Each marker gene once, with the subtype in which it is most often mutated, in that order."""
    shares = mutations[markers["gene"].unique()].groupby(subtypes[subtypes > 0]).mean()
    table = pd.DataFrame({"home": shares.idxmax().astype(int), "share": -shares.max()})
    return table.sort_values(["home", "share"])["home"]


def oncoplot_table(homes: pd.Series, mutations: pd.DataFrame, subtypes: pd.Series) -> pd.DataFrame:
    """Patients by marker genes, sorted by subtype and then gene by gene."""
    placed = subtypes[subtypes > 0].sort_index()
    calls = mutations.loc[placed.index, homes.index]
    order = np.lexsort([*-calls.to_numpy(int).T[::-1], placed])
    return calls.set_axis(
        pd.MultiIndex.from_arrays([placed.index, placed], names=["patient", "subtype"])
    ).iloc[order]


def marker_network(homes: pd.Series, network: nx.Graph) -> nx.Graph:
    """The markers, and the genes whose neighbours are most nearly all markers (two at least).

    A node's ``subtype`` is where the marker is most often mutated, or 0 for a gene that only links.
    """
    markers = set(homes.index)
    near = {gene for marker in markers & set(network) for gene in network[marker]} - markers
    links = {gene: len(markers & set(network[gene])) for gene in sorted(near)}
    linkers = sorted(
        (gene for gene in links if links[gene] > 1), key=lambda gene: -links[gene] / network.degree[gene]
    )
    graph = nx.Graph()
    graph.add_nodes_from((gene, {"subtype": int(home)}) for gene, home in homes.items())
    graph.add_nodes_from(linkers[:MAX_LINKERS], subtype=0)
    graph.add_edges_from(sorted(sorted(edge) for edge in network.subgraph(graph).edges if edge[0] != edge[1]))
    return graph


def network_table(graph: nx.Graph) -> pd.DataFrame:
    """A row for each gene and neighbour; the neighbour is missing for a gene that has none."""
    rows = [
        (gene, home, other) for gene, home in graph.nodes(data="subtype") for other in graph[gene] or [None]
    ]
    return pd.DataFrame(rows, columns=["gene", "subtype", "neighbour"])

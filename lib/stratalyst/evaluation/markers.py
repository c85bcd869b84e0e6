"""The genes that mark each subtype: ensemble selection on the smoothed profiles."""

from dataclasses import replace
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from stratalyst import defaults
from stratalyst.errors import InputError
from stratalyst.progress import progress
from stratalyst.selection.base import rank_by
from stratalyst.selection.ensemble import EnsembleRFE
from stratalyst.subtyping.assignment import NetworkSpace, PlainSpace, frozen
from stratalyst.subtyping.frames import binary
from stratalyst.survival.outcomes import placed

MAX_LINKERS = 15
SAMPLE_SIZE = 600
"""The most patients in one SVM, whose cost grows with the cube of their number."""
_BOOTSTRAPS, _SAMPLES = 40, 8


def subtype_markers(
    subtypes: pd.Series,
    mutations: pd.DataFrame,
    model: Any = None,
    *,
    n_markers: int = defaults.N_MARKERS,
    random_state: int = 0,
    n_jobs: int | None = -1,
) -> pd.DataFrame:
    """For each subtype against the rest, the best genes by ensemble SVM-RFE, with selection frequencies.

    With a fitted or loaded ``model``, profiles are smoothed as that model smooths them; without, they are not.
    Only genes mutated in two patients or more compete, and they share one scale: scaled one by one, a
    driver's unmutated neighbours would be its equals. Genes outside the network that the model uses enter
    unsmoothed. Markers describe the cohort that they came from, and carry no p-value.
    """
    defaults.check_count("n_markers", n_markers)
    subtypes = placed(subtypes, mutations.index).sort_index()
    X, labels = mutations.loc[subtypes.index], subtypes.to_numpy()
    compared = [label for label in np.unique(labels) if 1 < np.sum(labels == label) < len(X) - 1]
    if not compared:
        raise InputError("Markers need two or more subtypes, with two patients or more in each.")
    candidates, values = _profiles(None if model is None else frozen(model).space, X)
    tables = []
    for subtype in progress(compared, "Markers"):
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


def _profiles(space: NetworkSpace | PlainSpace | None, X: pd.DataFrame) -> tuple[pd.Index, np.ndarray]:
    """The genes that compete, and their profiles, centred and scaled together to a total variance of 1."""
    carriers = X.sum()
    common = carriers.index[carriers >= min(2, carriers.max())].sort_values()
    if isinstance(space, NetworkSpace):
        genes, values = _smoothed(space, X, common)
    else:
        genes, values = common, binary(X[common]).astype(np.float32)
    values -= values.mean(axis=0, dtype=float)
    values /= np.sqrt(np.einsum("ij,ij", values, values, dtype=float) / (len(X) - 1))
    return genes, values


def _smoothed(space: NetworkSpace, X: pd.DataFrame, common: pd.Index) -> tuple[pd.Index, np.ndarray]:
    inside = pd.Index(space.network.genes).isin(common)
    outside = np.setdiff1d(space.drivers, space.network.genes)
    outside = outside[pd.Index(outside).isin(common)]
    profiles, in_network = replace(space, drivers=outside).embed(X)
    wanted = np.flatnonzero([*inside, *[True] * len(outside)])
    values = np.zeros((len(X), len(wanted)), np.float32)  # Other labels may cover patients whom NBS cannot.
    values[in_network] = profiles[:, wanted]
    values[:, inside.sum() :] *= space.reference[-1]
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


def marker_homes(markers: pd.DataFrame, subtypes: pd.Series, mutations: pd.DataFrame) -> pd.Series:
    """Each marker gene once, with the subtype in which it is most often mutated, in that order."""
    subtypes = placed(subtypes, mutations.index)
    shares = mutations.loc[subtypes.index, markers["gene"].unique()].groupby(subtypes).mean()
    table = pd.DataFrame({"home": shares.idxmax(), "share": -shares.max()})
    return table.sort_values(["home", "share"])["home"]


def oncoplot_table(markers: pd.DataFrame, subtypes: pd.Series, mutations: pd.DataFrame) -> pd.DataFrame:
    """Patients by marker genes, sorted by subtype and then gene by gene. A row has its subtype, and no id."""
    subtypes = placed(subtypes, mutations.index).sort_index()
    calls = mutations.loc[subtypes.index, marker_homes(markers, subtypes, mutations).index]
    order = np.lexsort([*-calls.to_numpy(int).T[::-1], pd.factorize(subtypes, sort=True)[0]])
    return calls.set_axis(pd.Index(subtypes, name="subtype")).iloc[order]


def marker_network(
    markers: pd.DataFrame, subtypes: pd.Series, mutations: pd.DataFrame, network: nx.Graph
) -> nx.Graph:
    """The markers, and the genes whose neighbours are most nearly all markers (two at least).

    A node's ``subtype`` is where the marker is most often mutated. A gene that only links is no ``marker``,
    and has 0 there.
    """
    homes = marker_homes(markers, subtypes, mutations)
    genes = set(homes.index)
    near = {gene for marker in genes & set(network) for gene in network[marker]} - genes
    links = {gene: len(genes & set(network[gene])) for gene in sorted(near)}
    linkers = sorted(
        (gene for gene in links if links[gene] > 1), key=lambda gene: -links[gene] / network.degree[gene]
    )
    graph = nx.Graph()
    graph.add_nodes_from((gene, {"subtype": home, "marker": True}) for gene, home in homes.items())
    graph.add_nodes_from(linkers[:MAX_LINKERS], subtype=0, marker=False)
    graph.add_edges_from(sorted(sorted(edge) for edge in network.subgraph(graph).edges if edge[0] != edge[1]))
    return graph


def network_table(graph: nx.Graph) -> pd.DataFrame:
    """A row for each gene and neighbour; the neighbour is missing for a gene that has none."""
    rows = [
        (gene, node["subtype"], other, node["marker"])
        for gene, node in graph.nodes(data=True)
        for other in graph[gene] or [None]
    ]
    return pd.DataFrame(rows, columns=["gene", "subtype", "neighbour", "marker"])

"""The genes that mark each subtype: those mutated more or less often there than in the other patients."""

import networkx as nx
import numpy as np
import pandas as pd
from scipy.special import xlogy
from scipy.stats import false_discovery_control, hypergeom

from stratalyst import defaults
from stratalyst.errors import InputError
from stratalyst.evaluation.burden import Expectation
from stratalyst.progress import progress
from stratalyst.selection.ensemble import EnsembleRFE
from stratalyst.subtyping.frames import binary
from stratalyst.subtyping.reasons import listed
from stratalyst.survival.outcomes import placed

MAX_LINKERS = 15
SAMPLE_SIZE = 300
"""The most patients in one SVM, whose cost grows with the cube of their number."""
_BOOTSTRAPS, _SAMPLES = 40, 8
_SCREEN, _COMMONEST = 0.05, 10


def subtype_markers(
    subtypes: pd.Series,
    mutations: pd.DataFrame,
    *,
    n_markers: int = defaults.N_MARKERS,
    random_state: int = 0,
    n_jobs: int | None = -1,
) -> pd.DataFrame:
    """Up to ``n_markers`` genes for each subtype, that are mutated more or less often there than in the rest.

    ``mutated`` and ``others_mutated`` count patients, and ``mutated_in_subtype`` and ``mutated_in_others`` are
    their shares. ``expected`` is the count that these patients' burden predicts, and genes that are well
    ``beyond_burden`` come first. ``selection_frequency`` is the share of bootstraps in which SVM-RFE put the gene
    among its best ``n_markers``. The same genes formed the subtypes, so there is no p-value.
    """
    defaults.check_count("n_markers", n_markers)
    markers = differing_genes(subtypes, mutations)
    markers.insert(2, "rank", markers.groupby("subtype").cumcount() + 1)
    markers = markers[markers["rank"] <= n_markers].reset_index(drop=True)
    markers.insert(3, "selection_frequency", 0.0)

    labels, X = _recurrent(subtypes, mutations)
    values = X.to_numpy(np.float32)
    values -= values.mean(axis=0)
    values /= np.sqrt(np.einsum("ij,ij", values, values, dtype=float) / (len(X) - 1)) or 1
    for subtype in progress(markers["subtype"].unique(), "Markers"):
        rows = markers["subtype"] == subtype
        rankings = _rankings(values, labels == subtype, random_state, n_jobs)
        chosen = rankings[:, X.columns.get_indexer(markers["gene"][rows])] <= n_markers
        markers.loc[rows, "selection_frequency"] = chosen.mean(axis=0)
    return markers


def differing_genes(subtypes: pd.Series, mutations: pd.DataFrame) -> pd.DataFrame:
    """Every marker, the best of each subtype first: by the likelihood ratio of its two frequencies against one.

    Fisher's test screens out small counts, at a false discovery rate of 5%. The ten commonest genes are not one
    guess among thousands, so they also pass at a plain 5% if they are twice as frequent on one side.
    """
    labels, X = _recurrent(subtypes, mutations)
    burden = mutations.loc[X.index].sum(axis=1).to_numpy()
    mutated, n = X.to_numpy(bool), len(X)
    carriers, tables = mutated.sum(axis=0), []
    for subtype in np.unique(labels):
        own = labels == subtype
        size, inside = own.sum(), mutated[own].sum(axis=0)
        passed = _screened(inside, carriers, size, n) & (1 < size < n - 1)
        inside, outside = inside[passed], carriers[passed] - inside[passed]
        higher = inside / size > outside / (n - size)
        calls = mutated[:, passed]
        expected, excess = Expectation(calls, burden[:, None] - calls).among(own)
        table = {
            "subtype": subtype,
            "gene": X.columns[passed],
            "direction": np.where(higher, "higher", "lower"),
            "mutated": inside,
            "patients": size,
            "mutated_in_subtype": inside / size,
            "others_mutated": outside,
            "others": n - size,
            "mutated_in_others": outside / (n - size),
            "expected": expected.round(1),
            "beyond_burden": excess == np.where(higher, 1, -1),
        }
        ratio = _fit(inside, size) + _fit(outside, n - size) - _fit(inside + outside, n)
        tables.append(pd.DataFrame(table).iloc[np.lexsort((-ratio.round(9), ~table["beyond_burden"]))])
    return pd.concat(tables, ignore_index=True)


def recurring_markers(
    subtypes: pd.Series, mutations: pd.DataFrame, new_subtypes: pd.Series, new_mutations: pd.DataFrame
) -> pd.DataFrame:
    """Each subtype's five best markers, with their shares in a second cohort, and whether they are markers there."""
    shares, keys = ["mutated_in_subtype", "mutated_in_others"], ["subtype", "gene", "direction"]
    table = differing_genes(subtypes, mutations).groupby("subtype").head(5)[keys + shares]
    labels = placed(new_subtypes)
    calls = new_mutations.reindex(labels.index, columns=table["gene"], fill_value=0).to_numpy(float)
    inside = labels.to_numpy()[:, None] == table["subtype"].to_numpy()
    for name, own in zip(shares, (inside, ~inside), strict=True):
        table[f"there_{name}"] = (calls * own).sum(axis=0) / np.where(
            own.any(axis=0), own.sum(axis=0), np.nan
        )
    found = differing_genes(new_subtypes, new_mutations).set_index(keys).index
    return table.assign(recurs=table.set_index(keys).index.isin(found)).reset_index(drop=True)


def describe_recurring(markers: pd.DataFrame) -> str:
    if markers.empty:
        return ""
    each = [
        f"{own.sum()} of {len(own)} in subtype {subtype}"
        for subtype, own in markers.groupby("subtype")["recurs"]
    ]
    return f"Of the best markers, those that recur are {listed(each)}; the genes that assign patients do so easily."


def _recurrent(subtypes: pd.Series, mutations: pd.DataFrame) -> tuple[np.ndarray, pd.DataFrame]:
    """The placed patients' labels, and their mutations in genes that two or more have, in canonical order."""
    subtypes = placed(subtypes, mutations.index).sort_index()
    if subtypes.nunique() < 2:
        raise InputError("Markers need two or more subtypes.")
    X = mutations.loc[subtypes.index]
    return subtypes.to_numpy(), X[X.columns[binary(X).sum(axis=0) >= 2].sort_values()]


def _screened(inside: np.ndarray, carriers: np.ndarray, size: int, n: int) -> np.ndarray:
    pairs, genes = np.unique(np.stack([inside, carriers]), axis=1, return_inverse=True)
    tails = hypergeom.cdf(pairs[0], n, pairs[1], size), hypergeom.sf(pairs[0] - 1, n, pairs[1], size)
    chance = np.minimum(2 * np.minimum(*tails), 1)[genes]
    rarer, commoner = np.sort([inside / size, (carriers - inside) / (n - size)], axis=0)
    is_common = np.argsort(np.argsort(-carriers, kind="stable")) < _COMMONEST
    stands_out = is_common & (chance <= _SCREEN) & (commoner >= 2 * rarer)
    return stands_out | (false_discovery_control(chance) <= _SCREEN)


def _fit(mutated: np.ndarray, n: int) -> np.ndarray:
    """The binomial log likelihood at its maximum."""
    return xlogy(mutated, mutated / n) + xlogy(n - mutated, 1 - mutated / n)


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

"""Controls that show what the generator, the screening and the network each contribute."""

from dataclasses import replace
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd
from sklearn.base import clone

from stratalyst.errors import InputError, only_in_old_notebooks
from stratalyst.evaluation.folds import Fold, held_out_subtypes, pool
from stratalyst.evaluation.validation import Validation
from stratalyst.progress import progress
from stratalyst.subtyping.method import seeded
from stratalyst.subtyping.network import GeneNetwork
from stratalyst.subtyping.simple_generators import IndependentGenes, Resampler
from stratalyst.survival.outcomes import by_id

__getattr__ = only_in_old_notebooks("controls")


def compare_controls(validation: Validation, mutations: pd.DataFrame) -> pd.DataFrame:
    """Held-out concordance of each control that applies, on a validation's folds, and its gain over the rival.

    Catalysis is repeated with other generators and without screening, and NBS on a shuffled network.
    """
    table, X = validation.held_out, by_id(mutations, validation.held_out.index)
    columns = {validation.rival: table["nbs_subtype"], validation.method: table["subtype"]}
    if hasattr(validation.model, "generator"):
        columns |= _catalysis_controls(validation, X)
    clusterer = getattr(validation.model, "clusterer", validation.model)
    if hasattr(clusterer, "network"):
        seed = validation.model.random_state
        rewired = seeded(clusterer, seed).set_params(network=shuffle_network(clusterer.network, seed))
        folds = [
            Fold.build(fold.held_out, rewired, X) for fold in progress(validation.folds, "Control folds")
        ]
        columns[f"{validation.rival} on a shuffled network"] = held_out_subtypes(folds, table)
    if len(columns) == 1:
        raise InputError(f"{validation.method} has neither a generator nor a network, so no control applies.")

    rows = []
    for name, column in columns.items():
        result = replace(validation, held_out=table.assign(subtype=column))
        own, gain = result.estimate("subtype"), result.difference
        rows.append((name, own.value, *own.interval, gain.value, *gain.interval))
    return pd.DataFrame(
        rows, columns=["method", "concordance", "low", "high", "gain", "gain_low", "gain_high"]
    )


def _catalysis_controls(validation: Validation, X: pd.DataFrame) -> dict[str, np.ndarray]:
    table, guided = validation.held_out, validation.model.guided
    generators = {"resampled patients": Resampler(), "independent draws": IndependentGenes()}
    columns = {
        f"catalysts from {name}": held_out_subtypes(vary(validation, X, generator=generator), table)
        for name, generator in generators.items()
    }
    screened: list[Any] = vary(validation, X, metric="scm") if guided else validation.folds
    unscreened = [fold.assign(fold.prepared.search.unscreened(), table) for fold in screened]
    columns["unscreened catalysts"] = pool(screened, unscreened)
    if guided:
        columns["catalysts screened on SCM"] = held_out_subtypes(screened, table)
    return columns


def vary(validation: Validation, mutations: pd.DataFrame, **changes: Any) -> list[Fold]:
    """The same folds under changed catalysis. The clusterer's fits are reused, as are candidates that still hold."""
    X, folds = mutations.loc[validation.held_out.index], []
    for fold in progress(validation.folds, "Control folds"):
        old: Any = fold.prepared
        candidates = None if "generator" in changes else old.candidates
        prepared = clone(old.model).set_params(**changes).prepare(X[~fold.held_out], candidates, old.rival)
        folds.append(Fold.of(fold.held_out, prepared, X))
    return folds


def shuffle_network(graph: nx.Graph, seed: int) -> nx.Graph:
    """Swap the ends of random pairs of edges, five times for each edge. Every gene keeps its degree."""
    network, shuffled = GeneNetwork.of(graph), nx.Graph()
    shuffled.add_edges_from(network.genes[network.edges].tolist())
    return nx.double_edge_swap(shuffled, 5 * len(network.edges), 500 * len(network.edges), seed=seed)

"""Controls that show what the generator, the screening and the network each contribute."""

from dataclasses import replace
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd
from sklearn.base import clone

from stratalyst.evaluation.folds import Fold, pool
from stratalyst.evaluation.validation import Validation
from stratalyst.parallel import progress
from stratalyst.subtyping.network import GeneNetwork
from stratalyst.subtyping.screening import Screening
from stratalyst.subtyping.simple_generators import IndependentGenes, Resampler


def controls(validation: Validation, mutations: pd.DataFrame) -> pd.DataFrame:
    """Held-out concordance of each control on the folds of a validation of NBS, and its gain over NBS."""
    model, table = validation.folds[0].prepared.model, validation.held_out
    screened = vary(validation, mutations, metric="scm") if model.guided else validation.folds
    columns = {
        "NBS": table["baseline_subtype"],
        "catalysis": table["subtype"],
        "catalysts from resampled patients": subtypes(
            vary(validation, mutations, generator=Resampler()), table
        ),
        "catalysts from independent draws": subtypes(
            vary(validation, mutations, generator=IndependentGenes()), table
        ),
        "unscreened catalysts": pool(screened, [_unscreened(fold, table) for fold in screened]),
    }
    if model.guided:
        columns["catalysts screened on SCM"] = subtypes(screened, table)
    rewired = clone(model.clusterer).set_params(
        network=shuffle_network(model.clusterer.network, model.random_state)
    )
    folds = vary(
        validation, mutations, clusterer=rewired, generator=Resampler(), metric="risk", n_candidates=1
    )
    columns["NBS on a shuffled network"] = pool(
        folds, [fold.by_risk(*fold.baseline, table) for fold in folds]
    )

    rows = []
    for name, column in columns.items():
        result = replace(validation, held_out=table.assign(subtype=column))
        own, gain = result.estimate("subtype"), result.difference
        rows.append((name, own.value, *own.interval, gain.value, *gain.interval))
    return pd.DataFrame(
        rows, columns=["method", "concordance", "low", "high", "gain", "gain_low", "gain_high"]
    )


def vary(validation: Validation, mutations: pd.DataFrame, **changes: Any) -> list[Fold]:
    """The same folds under a changed model, reusing the NBS fits and the candidates where those still hold."""
    X, folds = mutations.loc[validation.held_out.index], []
    for fold in progress(validation.folds, "Control folds"):
        old = fold.prepared
        candidates = None if "generator" in changes else old.candidates
        nbs = None if "clusterer" in changes else old.clusterer
        folds.append(Fold.build(fold.held_out, clone(old.model).set_params(**changes), X, candidates, nbs))
    return folds


def subtypes(folds: list[Fold], survival: pd.DataFrame) -> np.ndarray:
    return pool(folds, [fold.assign(fold.choose(survival), survival) for fold in folds])


def shuffle_network(graph: nx.Graph, seed: int) -> nx.Graph:
    """Swap the ends of random pairs of edges, five times for each edge. Every gene keeps its degree."""
    network, shuffled = GeneNetwork.of(graph), nx.Graph()
    shuffled.add_edges_from(network.genes[network.edges].tolist())
    return nx.double_edge_swap(shuffled, 5 * len(network.edges), 500 * len(network.edges), seed=seed)


def _unscreened(fold: Fold, survival: pd.DataFrame) -> np.ndarray:
    assert isinstance(fold.prepared.search, Screening)
    return fold.assign(fold.prepared.search.unscreened(), survival)

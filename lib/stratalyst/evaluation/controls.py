"""Controls that show what the steering, the generator, the screening and the network each contribute."""

from typing import Any

import networkx as nx
import numpy as np
import pandas as pd
from sklearn.base import clone

from stratalyst.errors import InputError, only_in_old_notebooks
from stratalyst.evaluation.folds import Fold
from stratalyst.evaluation.rivals import comparison
from stratalyst.evaluation.validation import Validation
from stratalyst.progress import progress
from stratalyst.subtyping.method import has_risk_score, seeded
from stratalyst.subtyping.network import GeneNetwork
from stratalyst.subtyping.simple_generators import IndependentGenes, Resampler
from stratalyst.survival.outcomes import by_id

__getattr__ = only_in_old_notebooks("controls")


def compare_controls(validation: Validation, mutations: pd.DataFrame) -> pd.DataFrame:
    """Held-out concordance of each control that applies, on a validation's folds, and its gain over the rival.

    Guided clustering is repeated unsteered, and catalysis with other generators and without screening. A method
    with a network is repeated on a shuffled one.
    """
    X, labelings = by_id(mutations, validation.patients.index), dict(validation.labelings)
    for name, estimator in validation.estimators.items():
        if hasattr(estimator, "generator"):
            labelings |= _catalysis_controls(_folds(validation, estimator, X), X, validation.patients)
        if has_risk_score(estimator):
            folds = _folds(validation, estimator, X)
            labelings[f"{name}, unsteered"] = np.array([f.labels(f.prepared.without_outcomes) for f in folds])
        if hasattr(estimator, "network"):
            seed = validation.model.random_state
            rewired = seeded(estimator, seed).set_params(network=shuffle_network(estimator.network, seed))
            shuffled = [f.labels(f.choose(validation.patients)) for f in _folds(validation, rewired, X)]
            labelings[f"{name} on a shuffled network"] = np.array(shuffled)
    if len(labelings) == len(validation.labelings):
        raise InputError(f"{validation.method} has neither a generator nor a network, so no control applies.")
    scores = {name: validation.score(validation.risk_groups(own)) for name, own in labelings.items()}
    return comparison(scores, validation.estimate(validation.rival))


def _folds(validation: Validation, estimator: Any, X: pd.DataFrame) -> list[Fold]:
    if estimator is validation.model:
        return validation.folds
    return [Fold.build(fold.held_out, estimator, X) for fold in progress(validation.folds, "Control folds")]


def _catalysis_controls(folds: list[Fold], X: pd.DataFrame, survival: pd.DataFrame) -> dict[str, np.ndarray]:
    """The clusterer's fits are reused. A fold that filled only one subtype has nothing to vary."""
    generators = {
        "catalysts from resampled patients": Resampler(),
        "catalysts from independent draws": IndependentGenes(),
    }
    found: dict[str, list[np.ndarray]] = {name: [] for name in (*generators, "unscreened catalysts")}
    for fold in progress(folds, "Control folds"):
        old: Any = fold.prepared
        choices = dict.fromkeys(found, old.without_outcomes)
        if hasattr(old, "search"):
            choices["unscreened catalysts"] = old.search.unscreened()
            for name, generator in generators.items():
                model = clone(old.model).set_params(generator=generator)
                prepared = model.prepare(X[~fold.held_out], None, old.clustering)
                choices[name] = prepared.choose(survival[~fold.held_out])
        for name, choice in choices.items():
            found[name].append(fold.labels(choice))
    return {name: np.array(labelings) for name, labelings in found.items()}


def shuffle_network(graph: nx.Graph, seed: int) -> nx.Graph:
    """Swap the ends of random pairs of edges, five times for each edge. Every gene keeps its degree."""
    network, shuffled = GeneNetwork.of(graph), nx.Graph()
    shuffled.add_edges_from(network.genes[network.edges].tolist())
    return nx.double_edge_swap(shuffled, 5 * len(network.edges), 500 * len(network.edges), seed=seed)

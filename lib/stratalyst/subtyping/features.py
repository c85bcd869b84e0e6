"""What guided clustering clusters on, in mutations and in expression, and how much each feature weighs."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import networkx as nx
import numpy as np
import pandas as pd

from stratalyst.errors import InputError
from stratalyst.subtyping.components import ComponentSpace
from stratalyst.subtyping.frames import are_mutations, binary
from stratalyst.subtyping.network import GeneNetwork
from stratalyst.subtyping.reference import N_CATALYSTS, Reference
from stratalyst.subtyping.risk import prior_scales, risk_weights
from stratalyst.subtyping.spaces import DriverSpace, Space
from stratalyst.survival.outcomes import Outcomes

N_DRIVERS = 30
N_COMPONENTS = 10

# The weights of the axes of k-means, beside a gene's 0 or 1.
_NETWORK_WEIGHT = 0.6
_BURDEN_WEIGHT = 0.4
_BURDEN_WEIGHT_ON_SHARED_GENES = 0.8  # These lack the long genes that otherwise carry burden too.

# The variances that the risk score's weights might have, in log hazard.
_GENE_PRIORS = (1e-4, 0.01, 0.04, 0.15)
_COMPONENT_PRIORS = (0, 0.02, 0.15)
_BURDEN_PRIORS = (1e-4, 0.04, 0.25)
_EXPRESSION_PRIORS = (1e-4, 0.01, 0.04)


class Features(NamedTuple):
    space: Space
    weights: np.ndarray
    """The weight of each of the space's features in k-means."""
    priors: np.ndarray
    """Their `prior_scales` in the risk score."""
    steering: tuple[float, float]
    """The risk score's weight in k-means, and its widest spread: beyond it, subtypes would be bins of risk."""
    catalysts: Iterable[np.ndarray] = ()
    expected: np.ndarray | None = None
    """The weights of a reference study's risk score."""


def of_mutations(
    X: pd.DataFrame,
    k: int,
    network: nx.Graph,
    alpha: float,
    reference: Reference | None,
    horizon: float | None,
    rng: np.random.Generator,
) -> Features:
    settings = GeneNetwork.of(network), alpha, N_DRIVERS, max(N_COMPONENTS, k)
    if reference is None or not reference.suits(X):
        return _weighted(DriverSpace.fitted(X, *settings), k)

    # Each study's burden is set against its own patients', since their assays may count different genes.
    drawn = np.sort(rng.permutation(len(reference.mutations))[:N_CATALYSTS])
    both = DriverSpace.fitted(reference.stacked(X, drawn), *settings)
    both = replace(both, shared=reference.genes.to_numpy(str))
    ours = replace(both, burden=np.sort(binary(X).sum(axis=1)))
    theirs = replace(both, burden=np.sort(binary(reference.mutations).sum(axis=1)))
    points, placed = theirs.embed_all(reference.mutations)
    features = _weighted(ours, k)._replace(catalysts=points[drawn[placed[drawn]]])
    if not reference.survival["event"].any():
        return features
    outcomes = Outcomes.of(reference.survival).until(horizon)
    return features._replace(expected=risk_weights(points, outcomes, features.priors))


def _weighted(space: DriverSpace, k: int) -> Features:
    """Of the space's two measures of burden, k-means takes the logarithm and the risk score the normal score."""
    n_drivers, n_components = len(space.drivers), space.axes.shape[1]
    blocks = [(n_drivers, _GENE_PRIORS), (n_components, _COMPONENT_PRIORS), (1, (0,)), (1, _BURDEN_PRIORS)]
    leading = np.arange(n_components) < max(3, k)
    burden = _BURDEN_WEIGHT_ON_SHARED_GENES if len(space.shared) else _BURDEN_WEIGHT
    weights = np.concatenate([np.ones(n_drivers), _NETWORK_WEIGHT * leading, [burden, 0]])
    return Features(space, weights, prior_scales(blocks), steering=(2, 0.9))


def of_expression(X: pd.DataFrame, k: int, batches: pd.DataFrame | None) -> Features:
    """The risk score's prior undoes the space's stretching of the minor components."""
    if are_mutations(X):
        raise InputError("These data are all 0 or 1. Mutations need a `network`, such as `cohort.network`.")
    space = ComponentSpace.fitted(X, max(N_COMPONENTS, k), batches)
    stretch = np.linalg.norm(space.axes, axis=0)
    priors = prior_scales([(len(stretch), _EXPRESSION_PRIORS)]) * stretch[0] / stretch
    return Features(space, np.ones(len(stretch)), priors, steering=(3, 1.5))

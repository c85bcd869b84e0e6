"""Subtypes side by side: with their rival's, with any other classes, and with the consensus behind them."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score
from sklearn.utils.extmath import randomized_svd

from stratalyst.errors import InputError, only_in_old_notebooks
from stratalyst.subtyping.assignment import frozen
from stratalyst.subtyping.refit import matching
from stratalyst.survival.outcomes import placed

__getattr__ = only_in_old_notebooks("number_by_risk")


def subtype_table(model: Any, mutations: pd.DataFrame | None = None) -> pd.DataFrame:
    """A fitted model's subtypes by patient. With the training ``mutations``, also confidence and flags.

    ``nbs_subtype`` is the clusterer's own result, without outcomes, and ``baseline_subtype`` is catalysis
    without catalysts. Each of their clusters takes the number of the subtype that it best overlaps.
    """
    assigner, table = frozen(model), model.subtypes_.to_frame()
    others = {
        "nbs_subtype": getattr(model, "clusterer_", model).labels_,
        "baseline_subtype": getattr(model, "baseline_labels_", model.labels_),
    }
    for name, labels in others.items():
        table[name] = assigner.subtypes[matching(labels, model.labels_)[labels]]
    if mutations is None:
        return table
    return table.join(assigner.assign(mutations)[["confidence", "flag"]])


def contingency(rows: pd.Series, columns: pd.Series) -> pd.DataFrame:
    """The number of patients with each pair of labels, among those who have both."""
    first, second = _paired(rows, columns)
    return pd.crosstab(first, second.to_numpy()).rename_axis(index=rows.name or "subtype", columns=None)


def agreement(one: pd.Series, other: pd.Series) -> float:
    """The adjusted Rand index over the patients who have both labels: 1 for the same groups, 0 for chance."""
    return float(adjusted_rand_score(*_paired(one, other)))


def mean_agreement(runs: Mapping[str, pd.Series]) -> pd.Series:
    """Each run's mean `agreement` with the other runs that share patients with it."""
    found = {
        name: [agreement(own, other) for other in runs.values() if other is not own and _overlap(own, other)]
        for name, own in runs.items()
    }
    return pd.Series({name: np.mean(values) for name, values in found.items() if values}, dtype=float)


def _overlap(one: pd.Series, other: pd.Series) -> bool:
    return bool(placed(one).index.isin(placed(other).index).any())


def _paired(one: pd.Series, other: pd.Series) -> tuple[pd.Series, pd.Series]:
    second = placed(other, placed(one).index)
    return placed(one, second.index), second


def consensus_map(consensus: pd.DataFrame, subtypes: pd.Series, size: int = 150) -> pd.DataFrame:
    """The consensus matrix ordered by subtype, averaged down to at most ``size`` rows and columns."""
    subtypes = placed(subtypes, consensus.index)
    if len(subtypes) < len(consensus):
        consensus = consensus.loc[subtypes.index, subtypes.index]
    labels, names = pd.factorize(subtypes, sort=True)
    values, own = consensus.to_numpy(), np.zeros(len(labels))
    for label in np.unique(labels):
        own[labels == label] = values[np.ix_(labels == label, labels == label)].mean(axis=1)
    edges = np.linspace(0, len(labels), min(size, len(labels)) + 1).round().astype(int)
    bins = np.split(np.lexsort((-own, labels)), edges[1:-1])
    rows = np.array([values[patients].mean(axis=0) for patients in bins])
    table = pd.DataFrame({i: rows[:, patients].mean(axis=1) for i, patients in enumerate(bins)}, dtype=float)
    middles = [patients[len(patients) // 2] for patients in bins]
    return table.round(3).set_axis(names[labels[middles]].rename("subtype"))


def catalysis_map(model: Any, mutations: pd.DataFrame, candidates: pd.DataFrame) -> pd.DataFrame:
    """Patients and candidates on the first two principal components of the patients' profiles.

    The columns are ``x``, ``y`` and ``kind``: patient, candidate or catalyst. A patient also has a ``subtype``,
    and has ``moved`` if that is not the baseline's. Two axes show little of a profile, so this only illustrates.
    """
    space = frozen(model).space
    if not hasattr(model, "catalysts_"):
        raise InputError(
            f"{type(model).__name__} uses no catalysts, so there are no stages of catalysis to show."
        )
    patients, is_placed = space.embed(mutations)
    centre = patients.mean(axis=0)
    axes = randomized_svd(patients - centre, 2, random_state=0)[2].T
    subtypes = subtype_table(model).loc[mutations.index[is_placed]]
    real = pd.DataFrame((patients - centre) @ axes, columns=["x", "y"]).assign(
        kind="patient",
        subtype=subtypes["subtype"].to_numpy(),
        moved=(subtypes["subtype"] != subtypes["baseline_subtype"]).to_numpy(),
    )
    points, is_usable = space.embed(candidates)
    is_catalyst = candidates.index[is_usable].isin(model.catalysts_.index)
    synthetic = pd.DataFrame((points - centre) @ axes, columns=["x", "y"]).assign(
        kind=np.where(is_catalyst, "catalyst", "candidate"), subtype=-1, moved=False
    )
    return pd.concat([real, synthetic], ignore_index=True)

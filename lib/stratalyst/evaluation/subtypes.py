"""Subtypes side by side: with their rival's, with any other classes, and with the consensus behind them."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score
from sklearn.utils.extmath import randomized_svd

from stratalyst.errors import InputError, only_in_old_notebooks
from stratalyst.evaluation.reproducibility import named_after
from stratalyst.subtyping.assignment import frozen
from stratalyst.subtyping.method import has_risk_score
from stratalyst.survival.outcomes import by_id, placed

__getattr__ = only_in_old_notebooks("number_by_risk")


def subtype_table(model: Any, *others: Any) -> pd.DataFrame:
    """A fitted model's ``subtype`` by patient, and a column for each method among it and the ``others``.

    These are ``guided_subtype``; ``catalysis_subtype``, with ``baseline_subtype`` for catalysis without catalysts;
    and ``nbs_subtype`` for the clusterer on its own. A cluster takes the number of the subtype that it best overlaps.
    """
    frozen(model)
    table = model.subtypes_.to_frame()
    for method in reversed([model, *others]):
        own = renumbered(method.subtypes_, table["subtype"])
        if hasattr(method, "catalysts_"):
            baseline = pd.Series(method.assigner_.subtypes[method.baseline_labels_], method.subtypes_.index)
            table["nbs_subtype"] = renumbered(method.without_outcomes_.subtypes_, own)
            table["baseline_subtype"], table["catalysis_subtype"] = renumbered(baseline, own), own
        else:
            table["guided_subtype" if has_risk_score(method) else "nbs_subtype"] = own
    return table


def renumbered(subtypes: pd.Series, like: pd.Series) -> pd.Series:
    """For the patients of ``like``, the ``subtypes`` under the numbers of those that they best overlap there."""
    labels = by_id(subtypes, like.index).fillna(0).to_numpy(int).clip(0) - 1
    return pd.Series(named_after(labels[None], like.to_numpy())[0], like.index, name=subtypes.name)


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


def catalysis_map(
    model: Any, mutations: pd.DataFrame, candidates: pd.DataFrame, like: Any = None
) -> pd.DataFrame:
    """Patients and candidates on the first two principal components of the patients' profiles.

    The columns are ``x``, ``y`` and ``kind``: patient, candidate or catalyst. A patient also has a ``subtype``,
    and has ``moved`` if that is not the baseline's. Two axes show little of a profile, so this only illustrates.
    Subtypes are numbered after those of the fitted model ``like``, if one is given.
    """
    space = frozen(model).space
    if not hasattr(model, "catalysts_"):
        raise InputError(
            f"{type(model).__name__} uses no catalysts, so there are no stages of catalysis to show."
        )
    patients, is_placed = space.embed(mutations)
    centre = patients.mean(axis=0)
    axes = randomized_svd(patients - centre, 2, random_state=0)[2].T
    subtypes = subtype_table(model if like is None else like, model).loc[mutations.index[is_placed]]
    real = pd.DataFrame((patients - centre) @ axes, columns=["x", "y"]).assign(
        kind="patient",
        subtype=subtypes["catalysis_subtype"].to_numpy(),
        moved=(subtypes["catalysis_subtype"] != subtypes["baseline_subtype"]).to_numpy(),
    )
    points, is_usable = space.embed(candidates)
    is_catalyst = candidates.index[is_usable].isin(model.catalysts_.index)
    synthetic = pd.DataFrame((points - centre) @ axes, columns=["x", "y"]).assign(
        kind=np.where(is_catalyst, "catalyst", "candidate"), subtype=-1, moved=False
    )
    return pd.concat([real, synthetic], ignore_index=True)

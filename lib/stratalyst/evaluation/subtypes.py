"""The reported subtypes: their numbers, and how they compare with NBS's."""

from dataclasses import replace

import numpy as np
import pandas as pd

from stratalyst.evaluation.folds import risk_ranks
from stratalyst.subtyping.assignment import Assigner
from stratalyst.subtyping.catalysis import CatalysisClustering
from stratalyst.subtyping.refit import matching
from stratalyst.survival.outcomes import Outcomes


def number_by_risk(
    model: CatalysisClustering, mutations: pd.DataFrame, survival: pd.DataFrame
) -> tuple[pd.DataFrame, Assigner]:
    """Each patient's subtypes, counted from 1 (the lowest risk), and the frozen model with those numbers.

    ``nbs_subtype`` is the consensus and ``baseline_subtype`` the procedure without catalysts. Each of their
    clusters takes the number of the subtype that it best overlaps. A patient who is not placed has −1.
    """
    frozen = model.assigner_
    ranks = risk_ranks(model.labels_, Outcomes.of(survival, mutations.index), len(frozen.rule.labels))
    numbers = np.where(ranks >= 0, ranks + 1, -1)
    columns = {
        "subtype": model.labels_,
        "nbs_subtype": model.clusterer_.labels_,
        "baseline_subtype": model.baseline_labels_,
    }
    table = pd.DataFrame(
        {name: numbers[matching(labels, model.labels_)[labels]] for name, labels in columns.items()},
        mutations.index.rename("patient"),
    )
    return table, replace(frozen, rule=replace(frozen.rule, labels=numbers[frozen.rule.labels]))


def contingency(subtypes: pd.DataFrame) -> pd.DataFrame:
    """Placed patients by NBS subtype (rows) and catalysis subtype (columns)."""
    placed = subtypes[subtypes["subtype"] > 0]
    return pd.crosstab(placed["nbs_subtype"], placed["subtype"]).rename_axis(columns=None)


def consensus_map(consensus: pd.DataFrame, subtypes: pd.Series, size: int = 150) -> pd.DataFrame:
    """The consensus matrix ordered by subtype, averaged down to at most ``size`` rows and columns."""
    labels, values = subtypes.loc[consensus.index].to_numpy(), consensus.to_numpy()
    own = np.zeros(len(labels))
    for label in np.unique(labels):
        own[labels == label] = values[np.ix_(labels == label, labels == label)].mean(axis=1)
    edges = np.linspace(0, len(labels), min(size, len(labels)) + 1).round().astype(int)
    bins = np.split(np.lexsort((-own, labels)), edges[1:-1])
    rows = np.array([values[patients].mean(axis=0) for patients in bins])
    table = pd.DataFrame({i: rows[:, patients].mean(axis=1) for i, patients in enumerate(bins)}, dtype=float)
    return table.round(3).set_axis(
        pd.Index([labels[patients[len(patients) // 2]] for patients in bins], name="subtype")
    )

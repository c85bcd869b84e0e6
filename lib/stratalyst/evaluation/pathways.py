"""The pathways that each subtype alters more or less often than its mutation burden explains."""

from collections.abc import Collection, Mapping
from itertools import islice

import numpy as np
import pandas as pd

from stratalyst.evaluation.burden import Expectation
from stratalyst.subtyping.frames import binary
from stratalyst.survival.outcomes import placed

_COLUMNS = "subtype pathway finding altered patients altered_in_subtype altered_in_others expected genes"
_BLOCK = 200


def subtype_pathways(
    subtypes: pd.Series, mutations: pd.DataFrame, gene_sets: Mapping[str, Collection[str]]
) -> pd.DataFrame:
    """For each subtype and each set with a mutated gene, the patients in whom any of its genes is ``altered``.

    ``expected`` is that count as their burden outside the set predicts it, and the ``finding`` says whether the
    two lie far apart: those rows come first. ``genes`` are the set's most mutated there. The same genes formed
    the subtypes, so there is no p-value.
    """
    subtypes = placed(subtypes, mutations.index).sort_index()
    X = mutations.loc[subtypes.index].sort_index(axis=1)
    mutated, labels = binary(X), subtypes.to_numpy()
    carriers = {subtype: mutated[labels == subtype].sum(axis=0) for subtype in np.unique(labels)}
    seen = pd.Series(np.arange(X.shape[1]), X.columns)[mutated.any(axis=0)].to_dict()
    members = {name: sorted({seen[g] for g in genes if g in seen}) for name, genes in gene_sets.items()}
    names, rows = iter([name for name in members if members[name]]), []
    while block := list(islice(names, _BLOCK)):
        hits = np.column_stack([mutated[:, members[name]].sum(axis=1) for name in block])
        expectation = Expectation(hits > 0, mutated.sum(axis=1)[:, None] - hits)
        for subtype, counts in carriers.items():
            own = labels == subtype
            for name, hit, expected, excess in zip(block, hits.T > 0, *expectation.among(own), strict=True):
                commonest = sorted(members[name], key=lambda gene: -counts[gene])[:3]
                genes = ", ".join(f"{X.columns[gene]} ({counts[gene]})" for gene in commonest if counts[gene])
                finding = ("as burden predicts", "higher", "lower")[int(excess)]
                shares = hit[own].mean(), hit[~own].sum() / max(np.sum(~own), 1)
                rows.append(
                    (subtype, name, finding, hit[own].sum(), own.sum(), *shares, round(expected, 1), genes)
                )
    table = pd.DataFrame(rows, columns=_COLUMNS.split())
    gap = (table["altered"] - table["expected"]).abs()
    order = table.assign(plain=table["finding"] == "as burden predicts", gap=-gap)
    return table.loc[order.sort_values(["plain", "subtype", "gap", "pathway"]).index].reset_index(drop=True)

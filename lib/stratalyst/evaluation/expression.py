"""What expression says of subtypes, and of survival."""

from collections.abc import Collection, Mapping

import numpy as np
import pandas as pd
from scipy.stats import false_discovery_control, norm, rankdata

from stratalyst import defaults
from stratalyst.evaluation.copies import find_copies
from stratalyst.selection.design import adjusted, information_left
from stratalyst.selection.scaling import fill_missing
from stratalyst.selection.stable import StableSelector
from stratalyst.subtyping.components import batch_terms
from stratalyst.survival.outcomes import Outcomes, by_id, placed
from stratalyst.survival.partial_likelihood import lasso_cox, score_and_information

_BLOCK = 100


def expression_markers(
    subtypes: pd.Series,
    expression: pd.DataFrame,
    *,
    n_markers: int = defaults.N_MARKERS,
    batches: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """Each subtype's best ``n_markers`` higher genes and best lower ones against the rest, by `StableSelector`.

    ``difference`` is in log values and ``effect_size`` in standard deviations, both within ``batches``. The same genes
    formed the subtypes, so there is no p-value.
    """
    subtypes = placed(subtypes, expression.index).sort_index()
    values = fill_missing(expression.loc[subtypes.index].to_numpy(float))
    values, tables = adjusted(values, batch_terms(batches, subtypes.index)), []
    for subtype in np.unique(subtypes) if subtypes.nunique() > 1 else []:
        own = (subtypes == subtype).to_numpy()
        difference = pd.Series(values[own].mean(axis=0) - values[~own].mean(axis=0))
        variance = (own.sum() * values[own].var(axis=0) + (~own).sum() * values[~own].var(axis=0)) / (
            len(own) - 2
        )
        table = {
            "subtype": subtype,
            "gene": expression.columns,
            "rank": StableSelector().fit(values, own).ranking_,
            "direction": np.where(difference > 0, "higher", "lower"),
            "difference": difference,
            "effect_size": difference / np.sqrt(variance),
        }
        tables.append(pd.DataFrame(table).sort_values("rank").groupby("direction").head(n_markers))
    return pd.concat(tables, ignore_index=True)


def expression_pathways(
    subtypes: pd.Series,
    expression: pd.DataFrame,
    gene_sets: Mapping[str, Collection[str]],
    batches: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """Each subtype's three sets whose genes differ most from the rest: their mean ``effect_size``, with no p-value."""
    genes = expression_markers(subtypes, expression, n_markers=expression.shape[1], batches=batches)
    rows = [
        (subtype, name, own.effect_size.mean(), len(own), ", ".join(own.gene[:5]))
        for name, members in gene_sets.items()
        for subtype, own in genes[genes.gene.isin(members)].groupby("subtype")
        if len(own) >= 5
    ]
    table = pd.DataFrame(rows, columns=["subtype", "pathway", "effect_size", "measured", "genes"])
    strongest = table.sort_values("effect_size", key=abs, ascending=False).groupby("subtype").head(3)
    return strongest.sort_values("subtype", kind="stable", ignore_index=True)


def mostly_batches(subtypes: pd.Series, batches: pd.DataFrame | None) -> pd.Series:
    """By subtype, the column of ``batches`` that explains over half of who belongs to it, where one does."""
    subtypes, found = placed(subtypes), {}
    for name, batch in pd.DataFrame(batches).items():
        terms = batch_terms(batch.to_frame(), subtypes.index)
        by_chance = 1 - terms.shape[1] / len(subtypes)
        for subtype in subtypes.unique():
            if information_left((subtypes == subtype).to_numpy(int), terms) < by_chance / 2:
                found[subtype] = name
    return pd.Series(found, dtype=object).sort_index()


def prognostic_genes(
    expression: pd.DataFrame, survival: pd.DataFrame, covariates: pd.DataFrame | None = None
) -> pd.DataFrame:
    """Each gene's score test in a Cox model that holds the ``covariates``, the strongest first.

    Genes enter as normal scores, so that no outlier decides, and copies of a patient count once. ``q_value`` is
    Benjamini and Hochberg's. Genes that pass 5% get a ``hazard_ratio`` per standard deviation; expect less elsewhere.
    """
    X = expression[~find_copies(expression, survival).duplicated()].loc[
        :, expression.max() > expression.min()
    ]
    X = X[by_id(survival[["time", "event"]], X.index).notna().all(axis=1)].sort_index()
    outcomes, terms = Outcomes.of(survival, X.index), batch_terms(covariates, X.index)
    scores = norm.ppf(rankdata(fill_missing(X.to_numpy(float)), axis=0) / (len(X) + 1))
    n_terms, z = terms.shape[1], []
    null = lasso_cox(terms, outcomes, 0) if n_terms else np.empty(0)
    for block in np.split(scores, range(_BLOCK, X.shape[1], _BLOCK), axis=1):
        weights = np.append(null, np.zeros(block.shape[1]))
        score, information = score_and_information(np.hstack([terms, block]), outcomes, weights)
        shared = information[:n_terms, n_terms:]
        slopes = np.linalg.pinv(information[:n_terms, :n_terms], 1e-9) @ shared
        variance = information.diagonal()[n_terms:] - (slopes * shared).sum(axis=0)
        z += list((score[n_terms:] - score[:n_terms] @ slopes) / np.sqrt(np.maximum(variance, 1e-6)))
    table = pd.DataFrame({"gene": X.columns, "z": z, "p_value": 2 * norm.sf(np.abs(z))})
    table.insert(1, "direction", np.where(table.z > 0, "higher is worse", "higher is better"))
    table["q_value"], table["hazard_ratio"] = false_discovery_control(table.p_value), np.nan
    for gene in table.index[table.q_value <= defaults.FDR]:
        fit = lasso_cox(np.column_stack([terms, scores[:, gene]]), outcomes, 0, np.append(null, 0))
        table.loc[gene, "hazard_ratio"] = np.exp(fit[-1])
    return table.sort_values(["p_value", "gene"], ignore_index=True)

"""What expression says of subtypes, and of survival."""

from collections.abc import Collection, Mapping

import numpy as np
import pandas as pd
from scipy.stats import binom, false_discovery_control, norm, rankdata, zscore
from scipy.stats import t as student

from stratalyst import defaults
from stratalyst.errors import InputError
from stratalyst.evaluation.copies import find_copies
from stratalyst.selection.design import adjusted, basis, information_left
from stratalyst.selection.scaling import fill_missing
from stratalyst.selection.stable import StableSelector
from stratalyst.subtyping.components import batch_terms
from stratalyst.survival.outcomes import Outcomes, by_id, placed
from stratalyst.survival.partial_likelihood import lasso_cox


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
    if subtypes.nunique() < 2:
        raise InputError("Markers need two or more subtypes.")
    values = fill_missing(expression.loc[subtypes.index].to_numpy(float))
    values, tables = adjusted(values, batch_terms(batches, subtypes.index)), []
    for subtype in np.unique(subtypes):
        own = (subtypes == subtype).to_numpy()
        difference = pd.Series(values[own].mean(axis=0) - values[~own].mean(axis=0))
        squares = own.sum() * values[own].var(axis=0) + (~own).sum() * values[~own].var(axis=0)
        table = {
            "subtype": subtype,
            "gene": expression.columns,
            "rank": StableSelector().fit(values, own).ranking_,
            "direction": np.where(difference > 0, "higher", "lower"),
            "difference": difference,
            "effect_size": difference / np.sqrt(squares / (len(own) - 2)),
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
    """By subtype, the column of ``batches`` that explains over half of who is in it, or holds nearly all of it."""
    subtypes, found = placed(subtypes), {}
    for name, batch in pd.DataFrame(batches).items():
        terms = batch_terms(batch.to_frame(), subtypes.index)
        shares, by_chance = terms.mean(axis=0), 1 - terms.shape[1] / len(subtypes)
        for subtype in subtypes.unique():
            own = (subtypes == subtype).to_numpy()
            inside = terms[own].sum(axis=0)
            is_within = (inside / own.sum() - shares > 0.8 * (1 - shares)) & (
                binom.sf(inside - 1, own.sum(), shares) < 1e-3
            )
            if is_within.any() or information_left(own.astype(int), terms) < by_chance / 2:
                found[subtype] = name
    return pd.Series(found, dtype=object).sort_index()


def prognostic_genes(
    expression: pd.DataFrame, survival: pd.DataFrame, covariates: pd.DataFrame | None = None
) -> pd.DataFrame:
    """Each gene's normal scores against the martingale residuals of a Cox model on the ``covariates``, strongest first.

    This t-test holds the covariates too, and keeps its level with few events or many batches, as Cox's own tests do
    not. Copies of a patient count once. ``q_value`` is Benjamini and Hochberg's. A gene that passes 5% gets Cox's
    ``hazard_ratio`` per standard deviation; expect less in a new cohort.
    """
    is_first = ~find_copies(expression, survival, covariates).duplicated()
    X = expression[
        is_first & by_id(survival[["time", "event"]], expression.index).notna().all(axis=1)
    ].sort_index()
    X = X.loc[:, X.max() > X.min()]
    outcomes, terms = Outcomes.of(survival, X.index), batch_terms(covariates, X.index)
    scores = zscore(norm.ppf(rankdata(fill_missing(X.to_numpy(float)), axis=0) / (len(X) + 1)))
    null = lasso_cox(terms, outcomes, 0) if terms.size else np.empty(0)
    residuals = outcomes.martingale_residuals(np.exp(terms @ null)[outcomes.rows])[np.argsort(outcomes.rows)]
    both = adjusted(np.column_stack([residuals - residuals.mean(), scores]), terms)
    residuals, genes, freedom = both[:, 0], both[:, 1:], max(len(X) - 2 - basis(terms).shape[1], 1)

    along = residuals @ genes
    variance = ((residuals @ residuals) * (genes**2).sum(axis=0) - along**2) / freedom
    # A gene that is mostly off has skewed scores, and one early death among its few carriers would pass.
    is_skewed = np.abs((scores**3).mean(axis=0)) > 0.2
    variance = np.maximum(variance, is_skewed * (residuals**2 @ genes**2))
    table = pd.DataFrame({"gene": X.columns, "t": along / np.sqrt(np.maximum(variance, 1e-12))})
    table.insert(1, "direction", np.where(table.t > 0, "higher is worse", "higher is better"))
    table["p_value"] = 2 * student.sf(table.t.abs(), freedom)
    table["q_value"], table["hazard_ratio"] = false_discovery_control(table.p_value), np.nan
    for gene in table.index[table.q_value <= defaults.FDR]:
        fit = lasso_cox(np.column_stack([terms, scores[:, gene]]), outcomes, 0, np.append(null, 0))
        table.loc[gene, "hazard_ratio"] = np.exp(fit[-1])
    return table.sort_values(["p_value", "gene"], ignore_index=True)

"""The final signature: its genes, what they do, and their values in every sample."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from stratalyst.selection.base import GeneRanker
from stratalyst.selection.inputs import check_samples
from stratalyst.selection.scaling import robust_scale


def signature_table(
    selector: GeneRanker, X: pd.DataFrame, y: Any, frequency: pd.Series, symbols: pd.Series | None = None
) -> pd.DataFrame:
    """Scale all samples, fit a copy of the selector, and describe the genes that it keeps, best first.

    ``frequency`` and ``symbols`` are looked up by gene. ``effect_size`` is Hedges' g, in X's own values, of
    the class that ``direction`` names against the rest: the later of two classes, else the one that differs
    most. It is measured on the samples that chose the gene, so expect less in a new cohort.
    """
    samples = check_samples(X, y)
    fitted = clone(selector).fit(robust_scale(samples.values), samples.classes)
    columns = np.argsort(fitted.ranking_)[: fitted.n_features_]
    values, genes = pd.DataFrame(samples.values[:, columns]), X.columns[columns]
    names = samples.class_names
    compared = range(len(names)) if len(names) > 2 else [1]
    effects = pd.DataFrame({names[label]: _hedges_g(values, samples.classes == label) for label in compared})
    strongest = effects.abs().fillna(-1).to_numpy().argmax(axis=1)
    effect = effects.to_numpy()[np.arange(len(genes)), strongest]
    table = pd.DataFrame(
        {
            "gene": genes,
            "rank": np.arange(1, len(genes) + 1),
            "selection_frequency": frequency.reindex(genes).to_numpy(),
            "direction": [
                f"{'higher' if size > 0 else 'lower'} in {name}" if abs(size) > 0 else "none"
                for size, name in zip(effect, effects.columns[strongest], strict=True)
            ],
            "effect_size": effect,
        }
    )
    if symbols is not None:
        table.insert(1, "symbol", symbols.reindex(genes).to_numpy())
    return table


def signature_values(signature: pd.DataFrame, X: pd.DataFrame, y: Any) -> pd.DataFrame:
    """A row for each ``gene`` and sample, with the sample's ``label`` and robustly scaled ``value``.

    Samples come by class, numbered by ``position`` and not named.
    Genes come by direction and then rank, as a heat map shows them.
    """
    ordered = signature.sort_values(["direction", "rank"])
    samples = check_samples(X[ordered.gene], y)
    scaled = np.where(np.isnan(samples.values), np.nan, robust_scale(samples.values))
    ids = X.index[samples.rows]
    by_class = np.lexsort((ids.astype(str), samples.classes))
    shown = ordered.gene.astype(str)
    if "symbol" in ordered:
        shown = shown.where(ordered.symbol.fillna("") == "", ordered.symbol.astype(str) + " (" + shown + ")")
    return pd.DataFrame(
        {
            "gene": np.repeat(shown.to_numpy(), len(ids)),
            "position": np.tile(np.arange(1, len(ids) + 1), len(ordered)),
            "label": np.tile(samples.class_names[samples.classes[by_class]], len(ordered)),
            "value": scaled[by_class].T.ravel(),
        }
    )


def _hedges_g(values: pd.DataFrame, inside: np.ndarray) -> pd.Series:
    ours, others = values[inside], values[~inside]
    freedom = ours.count() + others.count() - 2
    squares = ((ours - ours.mean()) ** 2).sum() + ((others - others.mean()) ** 2).sum()
    return (ours.mean() - others.mean()) / (squares / freedom) ** 0.5 * (1 - 3 / (4 * freedom - 1))

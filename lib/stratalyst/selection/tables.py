"""What each gene does: its test as a row of a table, and its values in every sample."""

from typing import Any

import numpy as np
import pandas as pd

from stratalyst.selection.inputs import check_samples
from stratalyst.selection.logs import as_logs, pseudocount
from stratalyst.selection.moderated import GeneTests
from stratalyst.selection.scaling import robust_scale


def gene_table(tests: GeneTests, genes: pd.Index, classes: np.ndarray, names: np.ndarray) -> pd.DataFrame:
    """The ``difference`` is that of the later of two classes, or else of the one that differs most, from the rest."""
    sizes = np.bincount(classes)[:, None]
    rest = ((sizes * tests.effects).sum(axis=0) - sizes * tests.effects) / (len(classes) - sizes)
    differences = tests.effects - rest
    compared = np.abs(differences).argmax(axis=0) if len(names) > 2 else np.ones(len(genes), int)
    difference = pd.Series(differences[compared, np.arange(len(genes))]).mask(np.isnan(tests.p_values))
    direction = np.char.add(np.where(difference > 0, "higher in ", "lower in "), names.astype(str)[compared])
    return pd.DataFrame(
        {
            "gene": genes,
            "direction": np.where(difference.abs() > 0, direction, "none"),
            "difference": difference,
            "effect_size": difference / tests.spread * (1 - 3 / (4 * tests.freedom - 1)),
            "p_value": tests.p_values,
            "q_value": tests.q_values(),
        }
    )


def signature_values(signature: pd.DataFrame, X: pd.DataFrame, y: Any) -> pd.DataFrame:
    """A row for each ``gene`` and sample, with the sample's ``label`` and robustly scaled log ``value``.

    Samples come by class, numbered by ``position``, and their ids are the index.
    Genes come by any subtype, by direction and then rank, as a heat map shows them.
    """
    keys = list(signature.filter(["subtype", "direction", "rank"]))
    ordered = signature.sort_values(keys).drop_duplicates("gene")
    samples = check_samples(X[ordered.gene], y)
    logs = as_logs(samples.values, pseudocount(X.to_numpy(float)))
    scaled = np.where(np.isnan(logs), np.nan, robust_scale(logs))
    ids = X.index[samples.rows]
    by_class = np.lexsort((ids.astype(str), samples.classes))
    shown = ordered.gene.astype(str)
    if "symbol" in ordered:
        symbols = ordered.symbol.astype(str)
        shown = shown.where(symbols == shown, symbols + " (" + shown + ")")
    return pd.DataFrame(
        {
            "gene": np.repeat(shown.to_numpy(), len(ids)),
            "position": np.tile(np.arange(1, len(ids) + 1), len(ordered)),
            "label": np.tile(samples.class_names[samples.classes[by_class]], len(ordered)),
            "value": scaled[by_class].T.ravel(),
        },
        np.tile(ids[by_class], len(ordered)),
    )

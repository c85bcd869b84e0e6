"""Checks and one canonical order for input tables, so that no result follows the order of rows or columns."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from stratalyst.defaults import MAX_PATIENTS
from stratalyst.errors import InputError


def seed_from(random_state: Any) -> int:
    """An integer seed from anything that scikit-learn accepts as ``random_state``."""
    if isinstance(random_state, int | np.integer):
        return int(random_state)
    from sklearn.utils import check_random_state  # Slow to import, and assigning patients does without it.

    return int(check_random_state(random_state).randint(2**31 - 1))


def order_by_name(names: pd.Index, what: str) -> np.ndarray:
    """Positions that put unique names in alphabetical order."""
    return np.argsort(_distinct(names, what).to_numpy(str), kind="stable")


def _distinct(names: pd.Index, what: str) -> pd.Index:
    text = names.astype(str)
    if text.has_duplicates:
        raise InputError(f"Each {what} must appear once, but {text[text.duplicated()][0]!r} is repeated.")
    return text


def canonical(X: Any) -> tuple[Any, np.ndarray]:
    """The table in canonical order, and the input position of each of its rows.

    A frame is ordered by its ids and column names, and an array by its values.
    """
    if len(X) > MAX_PATIENTS:
        raise InputError(f"The cohort has {len(X):,} patients; the limit is {MAX_PATIENTS:,}.")
    if isinstance(X, pd.DataFrame):
        rows, columns = order_by_name(X.index, "patient"), order_by_name(X.columns, "column")
        in_order = (np.diff(rows) > 0).all() and (np.diff(columns) > 0).all()
        return (X if in_order else X.iloc[rows, columns]), rows
    X = np.asarray(X)
    if X.ndim != 2:
        raise InputError(f"The data must be a table of rows and columns, not of shape {X.shape}.")
    rows = np.lexsort(X.T)
    return X[rows], rows


def are_mutations(X: Any) -> bool:
    """Whether a table holds only 0 and 1. Any other is one of measurements, such as expression."""
    values = np.asarray(X)
    # The first row alone rules out most tables of measurements.
    return all(((rows == 0) | (rows == 1)).all() for rows in (values[:1], values))


def binary(mutations: pd.DataFrame) -> np.ndarray:
    """The frame's values as booleans, after checking that they are all 0 or 1."""
    if not isinstance(mutations, pd.DataFrame):
        raise InputError("Mutations must be a DataFrame of patients by genes, so that genes have names.")
    values = mutations.to_numpy()
    mutated = values == 1
    if np.count_nonzero(mutated) != np.count_nonzero(values != 0):
        row, column = np.argwhere(~mutated & (values != 0))[0]
        raise InputError(
            f"Mutations must be 0 or 1, but patient {mutations.index[row]} has "
            f"{values[row, column]} for {mutations.columns[column]}."
        )
    return mutated


def on_genes(mutations: pd.DataFrame, genes: np.ndarray) -> sparse.csr_array:
    """The mutations as a sparse matrix over ``genes``; other genes are left out."""
    mutated = binary(mutations)
    places = pd.Index(genes).get_indexer(_distinct(mutations.columns, "gene"))
    column, patient = np.divmod(np.flatnonzero(mutated.T[places >= 0]), max(len(mutations), 1))
    entries = np.ones(len(patient), bool), (patient, places[places >= 0][column])
    return sparse.csr_array(entries, shape=(len(mutations), len(genes))).sorted_indices()

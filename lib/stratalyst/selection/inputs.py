"""Check an expression matrix with its labels, and put the samples in an order of their own."""

from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils import check_array, column_or_1d

from stratalyst.errors import InputError


@dataclass(frozen=True)
class Samples:
    """Labelled samples, sorted by their values so that no result follows the order in which they came."""

    values: np.ndarray
    """Samples by genes, float64, each gene contiguous. Missing values are NaN."""
    classes: np.ndarray
    """Each sample's position in ``class_names``."""
    class_names: np.ndarray
    rows: np.ndarray
    """Each sample's row in the caller's matrix."""
    n_missing: int
    n_constant: int
    """Genes with no two different values, the wholly missing ones included."""


def check_samples(X: Any, y: Any) -> Samples:
    """Match, check and sort. A frame and a Series are matched by sample id, anything else by position."""
    if y is None:
        raise InputError("Ranking genes requires y to be passed, but the target y is None.")
    values = numbers_of(X)
    class_names, classes = _classes(per_sample(y, X, len(values), "label"))
    is_finite = np.isfinite(values).all()
    if not is_finite and (unbounded := np.isinf(values).any(axis=0)).any():
        raise InputError(
            f"Gene {_names(X, values.shape, 1)[unbounded.argmax()]} has an infinite value. "
            "If it is the logarithm of 0, add a pseudocount first."
        )
    rows = _canonical_order(values, classes)
    in_order = (np.diff(rows) == 1).all()
    return Samples(
        values=np.asfortranarray(values) if in_order else values.T.take(rows, axis=1).T,
        classes=classes[rows],
        class_names=class_names,
        rows=rows,
        n_missing=0 if is_finite else int(np.count_nonzero(np.isnan(values))),
        n_constant=_count_constant(values),
    )


def _count_constant(values: np.ndarray) -> int:
    # The first and last samples are enough to show that most genes vary.
    doubtful = values[:, ~(np.abs(values[0] - values[-1]) > 0)]
    return int(np.count_nonzero(~(np.fmin.reduce(doubtful) < np.fmax.reduce(doubtful))))


def per_sample(entries: Any, X: Any, n_samples: int, what: str) -> np.ndarray:
    """One of the ``entries`` for each row of X, none missing."""
    if isinstance(entries, pd.DataFrame) and entries.shape[1] == 1:
        entries = entries.iloc[:, 0]
    if isinstance(entries, pd.Series):
        entries = matched(entries, X, what)
    entries = np.asarray(entries)
    if entries.shape not in [(n_samples,), (n_samples, 1)]:
        raise InputError(f"There are {n_samples} samples, but the {what}s have shape {entries.shape}.")
    entries = column_or_1d(entries) if entries.ndim > 1 else entries
    if (absent := pd.isna(entries)).any():
        named = list(_names(X, entries.shape, 0)[absent][:3])
        raise InputError(f"{absent.sum()} sample(s) have no {what}, such as {named}. Leave them out first.")
    return entries


def matched(entries: Any, X: Any, what: str) -> Any:
    """A Series or frame in the order of X's sample ids, if X has any."""
    if not isinstance(X, pd.DataFrame) or entries.index.equals(X.index):
        return entries
    if not X.index.isin(entries.index).any():
        raise InputError(
            f"The {what}s match no sample: their ids look like {list(entries.index[:3])}, "
            f"and the samples' like {list(X.index[:3])}."
        )
    if not entries.index.is_unique:
        raise InputError(f"Sample {entries.index[entries.index.duplicated()][0]} has two {what}s.")
    return entries.reindex(X.index)


def signature_size(wanted: Any, n_genes: int) -> int:
    """A whole number counts genes; a float is a share of all genes, rounded, and at least one."""
    if isinstance(wanted, Integral) and 1 <= int(wanted) <= n_genes:
        return int(wanted)
    if isinstance(wanted, Real) and 0 < float(wanted) <= 1:
        return max(1, round(float(wanted) * n_genes))
    raise InputError(
        f"A signature of {wanted!r} cannot be taken from {n_genes} feature(s): "
        "give a number of genes, or a share above 0 and up to 1."
    )


def _names(X: Any, shape: tuple[int, ...], axis: int) -> pd.Index:
    return X.axes[axis] if isinstance(X, pd.DataFrame) else pd.RangeIndex(shape[axis])


def numbers_of(X: Any) -> np.ndarray:
    """X as an array of float64, or an error that names the cell that is no number."""
    if type(X) is np.ndarray and X.dtype == np.float64 and X.ndim == 2 and X.size:
        return X  # A study fits thousands of times, and scikit-learn's check holds the GIL.
    if sparse.issparse(X):
        raise InputError("A sparse matrix is not supported: pass X.toarray().")
    # One array is checked far faster than a frame's thousands of columns.
    cells = X.to_numpy() if isinstance(X, pd.DataFrame) else X
    if isinstance(cells, np.ndarray) and cells.dtype == object:
        cells = np.where(pd.isna(cells), np.nan, cells)
    try:
        return check_array(cells, dtype=np.float64, ensure_all_finite=False)
    except ValueError as error:
        if "could not convert string" in str(error) and np.ndim(cells) == 2:
            table = np.asarray(cells, dtype=object)
            text = pd.isna(pd.to_numeric(table.ravel(), errors="coerce")) & pd.notna(table.ravel())
            row, column = np.unravel_index(text.argmax(), table.shape)
            raise InputError(
                f"There is text among the numbers: {table[row, column]!r} for sample "
                f"{_names(X, table.shape, 0)[row]}, gene {_names(X, table.shape, 1)[column]}."
            ) from None
        raise InputError(str(error)) from None


def _classes(labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    try:
        names, classes, counts = np.unique(labels, return_inverse=True, return_counts=True)
    except TypeError:
        raise InputError("The labels mix text and numbers; make them all one or the other.") from None
    if len(names) < 2:
        raise InputError(f"The labels hold only one class ({names[0]}); at least two are needed.")
    if counts.min() < 2:
        raise InputError(
            f"Class {names[counts.argmin()]} has only one sample; each class needs at least two. "
            "Labels must be classes, not measurements or sample ids."
        )
    return names, classes


def _canonical_order(values: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """Sort by the first gene, then the second, and so on: an order that scaling the genes leaves alone."""
    n_keys = 8
    while True:
        keys = np.where(np.isnan(values[:, :n_keys]), np.inf, values[:, :n_keys])
        rows = np.lexsort((classes, *keys.T[::-1]))
        if n_keys >= values.shape[1] or (keys[rows[1:]] != keys[rows[:-1]]).any(axis=1).all():
            return rows
        n_keys *= 8

"""The domain metric that catalysts must raise."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from stratalyst.errors import InputError
from stratalyst.survival.logrank import chi_square
from stratalyst.survival.outcomes import Outcomes, by_id, in_label_order, is_survival
from stratalyst.survival.scm import average_scm

Metric = str | Callable[[np.ndarray, Any], float]
Scorer = Callable[[np.ndarray], np.ndarray]

BUILT_IN = {"scm": average_scm, "logrank": chi_square}


def outcomes_for(y: Any, ids: pd.Index | None, rows: np.ndarray, n_input: int) -> Outcomes:
    """Survival for the clustered ``rows`` of the input, whose ``ids`` are None if it was an array."""
    # Matching by id is slow, and a permutation's outcomes come in the order of the ids.
    has_text_ids = ids is not None and ids.dtype == object
    is_aligned = has_text_ids and isinstance(y, pd.DataFrame) and y.index.equals(ids)
    if ids is not None and not is_aligned:
        outcomes = Outcomes.of(y, ids[rows])
    else:
        _check_length(y, n_input)
        outcomes = Outcomes.of(y.iloc[rows] if isinstance(y, pd.DataFrame) else y)
    if not outcomes.event.any():
        raise InputError("No patient has had the event, so survival cannot steer the subtypes.")
    return outcomes


def scorer(
    metric: Metric, y: Any, ids: pd.Index | None, rows: np.ndarray, n_input: int, horizon: float | None
) -> Scorer:
    """A function from labelings of the clustered ``rows`` to their scores.

    A metric of the user's own gets labels and ``y`` in the input's order, for the rows that have an outcome.
    """
    if isinstance(metric, str) and metric in BUILT_IN:
        return partial(BUILT_IN[metric], outcomes=outcomes_for(y, ids, rows, n_input).until(horizon))
    if not callable(metric):
        raise InputError(f"The metric must be {' or '.join(BUILT_IN)} or a function, not {metric!r}.")
    places = np.argsort(rows)
    if y is not None:
        is_pandas = isinstance(y, pd.DataFrame | pd.Series)
        if ids is not None and is_pandas:
            known = by_id(pd.Series(np.arange(len(y)), y.index), ids[rows[places]]).dropna().astype(int)
            places, y = places[ids[rows[places]].isin(known.index)], y.iloc[known.to_numpy()]
        else:
            _check_length(y, n_input)
            y = y.iloc[rows[places]] if is_pandas else np.asarray(y)[rows[places]]
        if isinstance(y, pd.Series) or is_survival(y):
            complete = y.notna() if isinstance(y, pd.Series) else y[["time", "event"]].notna().all(axis=1)
            places, y = places[complete.to_numpy()], y[complete]
    y = in_label_order(y) if isinstance(y, pd.DataFrame) else y
    return lambda labelings: np.array([float(metric(labels[places].astype(int), y)) for labels in labelings])


def _check_length(y: Any, n_input: int) -> None:
    if y is None or len(y) != n_input:
        raise InputError(f"Without ids to match, y needs one row for each of the {n_input} rows of X.")

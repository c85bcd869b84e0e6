"""Forest plots: estimates with their intervals, and the same figures in print beside them."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from stratalyst.errors import InputError
from stratalyst.evaluation.cox import Adjusted
from stratalyst.evaluation.validation import Validation
from stratalyst.headings import capitalised
from stratalyst.plots.margins import beside, columns
from stratalyst.plots.style import GREY, SMALL, axes_or_new, colours, finished, plain_log
from stratalyst.plots.text import shorten, width_of

_RATIOS = 0.01, 100
"""The range of hazard ratios that is drawn. One beyond it rests on almost no events."""


def concordance(
    result: Validation | pd.DataFrame, *, label: str = "Held-out concordance", ax: Axes | None = None
) -> Axes:
    """Concordance with 95% intervals, of a validation's methods or of a table that compares more."""
    if isinstance(result, Validation):
        summary = result.summary
        result = summary.drop(f"{result.method} − {result.rival}", errors="ignore").reset_index()
    return intervals(result, value="concordance", label=label, null=0.5, ax=ax)


def intervals(
    table: pd.DataFrame, *, value: str, label: str, null: float, title: str = "", ax: Axes | None = None
) -> Axes:
    """A forest plot of ``value`` between ``low`` and ``high``, named by the first column."""
    axes, figures = axes_or_new(ax, "double"), table[[value, "low", "high"]].to_numpy(float)
    _draw(axes, figures, null, ["black"] * len(table))
    _row_names(axes, [capitalised(shorten(name, 40)) for name in table.iloc[:, 0]])
    columns(axes, {"Value (95% interval)": [_written(*row) for row in figures]})
    axes.set(xlabel=label, title=title)
    axes.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 5, 10], min_n_ticks=2))
    return finished(axes, table, fit_rows=ax is None)


def hazard_ratios(adjusted: Adjusted, *, names: pd.Series | None = None, ax: Axes | None = None) -> Axes:
    """A forest plot of `adjusted_hazards`, with every level's patients and events. ``names`` are the subtypes'."""
    if adjusted.problem:
        raise InputError(adjusted.describe())
    axes, table = axes_or_new(ax, "double"), adjusted.levels
    subtypes = table["level"][table["variable"] == "subtype"].astype(int)
    labels = (table["variable"].map(shorten) + " " + table["level"].map(shorten)).map(capitalised)
    if names is not None:
        labels.update(labels + ": " + subtypes.map(names).dropna().map(lambda name: shorten(name, 50)))
    looks = subtypes.map(colours(subtypes)).reindex(table.index, fill_value="black")

    figures = table[["hazard_ratio", "low", "high"]].to_numpy()
    is_unknown = (table["events"] == 0) | (table["low"] < _RATIOS[0]) & (table["high"] > _RATIOS[1])
    is_unknown &= ~table["reference"]
    written = pd.Series([_written(*row) for row in figures]).mask(is_unknown, "too few events")
    axes.set_xscale("log")
    _draw(axes, np.where(is_unknown.to_numpy()[:, None], np.nan, figures.clip(*_RATIOS)), 1, looks.tolist())
    _row_names(axes, labels.tolist())
    cells = {
        "Patients": table["patients"].map("{:,}".format),
        "Events": table["events"].map("{:,}".format),
        "Ratio (95% interval)": written.mask(table["reference"], "1 (reference)"),
    }
    columns(axes, cells)
    for row in np.flatnonzero(table["variable"] != table["variable"].shift())[1:]:
        axes.axhline(row - 0.5, color="#DDDDDD", linewidth=0.5)
    axes.set_xlabel("Adjusted hazard ratio")
    plain_log(axes.xaxis, most=4)
    return finished(axes, table, fit_rows=ax is None)


def _draw(ax: Axes, figures: np.ndarray, null: float, looks: list[Any]) -> None:
    """``figures`` has an estimate and its two bounds in each row."""
    rows = np.arange(len(figures))
    ax.axvline(null, color=GREY, linestyle="--", linewidth=0.8)
    ax.hlines(rows, figures[:, 1], figures[:, 2], looks)
    ax.scatter(figures[:, 0], rows, c=looks, marker="s", linewidths=0, zorder=3)
    ax.set(ylim=(len(rows) - 0.4, -1.5), yticks=[])
    ax.spines["left"].set_visible(False)


def _row_names(ax: Axes, labels: list[str]) -> None:
    margin = 3 + SMALL * max(map(width_of, labels))
    for row, label in enumerate(labels):
        beside(ax, label, row, -margin)


def _written(value: float, low: float, high: float) -> str:
    if np.isnan([value, low, high]).any():
        return ""
    value_, low_, high_ = (_figure(number) for number in (value, low, high))
    return f"{value_} ({low_} to {high_})"


def _figure(number: float) -> str:
    if number > _RATIOS[1]:
        return f">{_RATIOS[1]}"
    return f"{number:z.{1 if number >= 10 else 2}f}".replace("-", "−")

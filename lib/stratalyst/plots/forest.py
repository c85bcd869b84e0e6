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
    _row_names(axes, [capitalised(shorten(str(name).replace("_", " "), 36)) for name in table.iloc[:, 0]])
    columns(axes, {"Value (95% interval)": [_written(*row) for row in figures]})
    axes.set(xlabel=label, title=title)
    axes.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 5, 10], min_n_ticks=2))
    return finished(axes, table, fit_rows=ax is None)


def hazard_ratios(adjusted: Adjusted, *, names: pd.Series | None = None, ax: Axes | None = None) -> Axes:
    """A forest plot of `adjusted_hazards`, with every level's patients and events. ``names`` are the subtypes'."""
    if adjusted.problem:
        raise InputError(adjusted.describe())
    axes, rows = axes_or_new(ax, "double"), _forest_rows(adjusted.levels, {} if names is None else names)
    axes.set_xscale("log")
    _draw(axes, rows[["ratio", "low", "high"]].to_numpy(float).clip(*_RATIOS), 1, rows["colour"].tolist())
    _row_names(axes, rows["label"].tolist())
    columns(axes, rows[["Patients", "Events", "Ratio (95% interval)"]].fillna("").to_dict("list"))
    for row in np.flatnonzero(rows["variable"] != rows["variable"].shift())[1:]:
        axes.axhline(row - 0.5, color="#DDDDDD", linewidth=0.5)
    axes.set_xlabel("Adjusted hazard ratio")
    plain_log(axes.xaxis, most=4)
    return finished(axes, adjusted.levels, fit_rows=ax is None)


def _forest_rows(levels: pd.DataFrame, names: Any) -> pd.DataFrame:
    """What each line shows. A covariate with several levels, or a long name, gets a line as its heading."""
    palette, rows = colours(levels["level"][levels["variable"] == "subtype"]), []
    for variable, own in levels.groupby("variable", sort=False):
        title, line = variable.replace("_", " "), {"variable": variable, "colour": "black"}
        has_heading = variable != "subtype" and (len(own) > 1 or len(title) > 12)
        if has_heading:
            rows.append(line | {"label": capitalised(shorten(title, 26))})
        for level in own.itertuples():
            if variable == "subtype":
                name = names.get(int(level.level))
                label = shorten(f"Subtype {level.level}: {name}" if name else f"Subtype {level.level}", 70)
                line["colour"] = palette[level.level]
            elif has_heading:
                label = f"   {shorten(level.level, 20)}"
            else:
                label = f"{capitalised(shorten(title))} {level.level}"
            rows.append(line | {"label": label} | _level_figures(level))
    return pd.DataFrame(rows)


def _level_figures(level: Any) -> dict[str, Any]:
    figures = level.hazard_ratio, level.low, level.high
    if level.reference:
        written = "1 (reference)"
    elif not level.events or (level.low < _RATIOS[0] and level.high > _RATIOS[1]):
        written, figures = "too few events", (np.nan,) * 3
    else:
        written = _written(*figures)
    cells = {
        "Patients": f"{level.patients:,}",
        "Events": f"{level.events:,}",
        "Ratio (95% interval)": written,
    }
    return cells | dict(zip(("ratio", "low", "high"), figures, strict=True))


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

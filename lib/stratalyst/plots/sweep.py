"""Runs side by side."""

import pandas as pd
from matplotlib.axes import Axes

from stratalyst.headings import column_heading
from stratalyst.plots.style import GREY, axes_or_new, finished
from stratalyst.plots.text import shorten


def compare_runs(runs: pd.DataFrame, column: str, *, ax: Axes | None = None) -> Axes:
    """One column of a table that has a row for each ``run``."""
    table = runs[["run", column]].dropna()
    ax = axes_or_new(ax, height=0.7 + 0.15 * len(table))
    ax.plot(table[column], range(len(table)), "o", color="black")
    ax.set_yticks(range(len(table)), [shorten(run, 34) for run in table["run"]])
    ax.set(ylim=(len(table) - 0.5, -0.5), xlabel=column_heading(column))
    ax.grid(axis="y", color=GREY, linewidth=0.3)
    ax.locator_params(axis="x", nbins=4)
    return finished(ax, table)

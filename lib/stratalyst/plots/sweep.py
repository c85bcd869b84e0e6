"""Runs side by side."""

import pandas as pd
from matplotlib.axes import Axes

from stratalyst.plots.style import GREY, shorten


def compare_runs(table: pd.DataFrame, *, ax: Axes, column: str) -> Axes:
    ax.plot(table[column], range(len(table)), "o", color="black")
    ax.set_yticks(range(len(table)), [shorten(run, 34) for run in table["run"]])
    ax.set(ylim=(len(table) - 0.5, -0.5), xlabel=column.replace("_", " "))
    ax.grid(axis="y", color=GREY, linewidth=0.3)
    ax.locator_params(axis="x", nbins=4)
    return ax

"""A cohort's mutations, and how a generator's samples compare with them."""

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from stratalyst.plots.style import GREY, PALETTE, plain_log, shorten

_SOURCES = ["black", PALETTE[6], GREY]  # Patients, then generators: none has a common subtype's colour.


def commonest_genes(table: pd.DataFrame, *, ax: Axes) -> Axes:
    ax.barh(range(len(table)), table["share"], color=GREY)
    ax.set_yticks(range(len(table)), [shorten(gene) for gene in table["gene"]], style="italic")
    ax.set(ylim=(len(table) - 0.4, -0.6), xlabel="Patients with a mutation")
    ax.locator_params(axis="x", nbins=5, steps=[1, 2, 5, 10])
    ax.xaxis.set_major_formatter(PercentFormatter(1, 0))
    return ax


def distribution(table: pd.DataFrame, *, ax: Axes, label: str, log: bool = False) -> Axes:
    """The cumulative distribution of ``value``, for each ``source``."""
    for (source, rows), own in zip(table.groupby("source", sort=False), _SOURCES, strict=False):
        sns.ecdfplot(
            x=rows["value"].clip(lower=1 if log else None), log_scale=log, color=own, label=source, ax=ax
        )
    if log:
        plain_log(ax.xaxis)
    ax.set(xlabel=label, ylabel="Share at or below")
    if table["source"].nunique() > 1:
        ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3, borderaxespad=0, columnspacing=1)
    return ax


def agreement(table: pd.DataFrame, *, ax: Axes, label: str) -> Axes:
    """``samples`` against ``patients``, for each ``source``. The diagonal is a perfect match."""
    for i, ((source, rows), own) in enumerate(
        zip(table.groupby("source", sort=False), _SOURCES[1:], strict=False)
    ):
        rows = rows.drop_duplicates()
        ax.scatter(
            rows["patients"], rows["samples"], 6, own, label=source, alpha=0.6, linewidths=0, zorder=3 - i
        )
    ax.axline((0, 0), slope=1, color="black", linewidth=0.5)
    ax.set(xlabel=f"{label} in patients", ylabel=f"{label} in samples")
    ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, borderaxespad=0)
    return ax


def training_curve(history: pd.DataFrame, *, ax: Axes, column: str, label: str) -> Axes:
    ax.plot(history["step"], history[column], color=_SOURCES[1], linewidth=0.5)
    ax.set(xlabel="Generator step", ylabel=label)
    return ax


def boundary(points: pd.DataFrame, *, ax: Axes, title: str = "") -> Axes:
    """Points (``x``, ``y``, ``cluster``) whose ``kind`` is data, catalyst, or grid for the clusters' regions."""
    grid, data, catalysts = (points[points["kind"] == kind] for kind in ("grid", "data", "catalyst"))
    if len(grid):
        regions = grid.pivot(index="y", columns="x", values="cluster")
        levels = np.arange(regions.max(axis=None) + 2) - 0.5
        ax.contourf(regions.columns, regions.index, regions, levels, colors=PALETTE, alpha=0.15)
    ax.scatter(data["x"], data["y"], 9, [PALETTE[int(cluster)] for cluster in data["cluster"]], linewidths=0)
    if len(catalysts):
        ax.scatter(catalysts["x"], catalysts["y"], 14, "black", marker="x", linewidths=0.7, label="catalysts")
        ax.legend(loc="upper left")
    ax.set(title=title, xticks=[], yticks=[])
    return ax

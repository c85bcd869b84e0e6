"""Survival curves and their scores."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from stratalyst.plots.style import GREY, colour, plain_log, shorten
from stratalyst.survival.outcomes import YEAR


def kaplan_meier(curves: pd.DataFrame, *, ax: Axes, title: str = "", endpoint: str = "OS") -> Axes:
    """Curves with 95% bands and censor marks. The numbers at risk below them are also the legend."""
    end = max(curves["time"].max() / YEAR, 1e-3)
    ticks = [tick for tick in MaxNLocator(6, steps=[1, 2, 5, 10]).tick_values(0, end) if 0 <= tick <= end]
    place: dict[str, Any] = {
        "xycoords": ax.get_xaxis_transform(),
        "textcoords": "offset points",
        "va": "top",
        "fontsize": 6.5,
    }
    ax.annotate("At risk", (0, 0), (-38, -27), **place)
    for row, (subtype, curve) in enumerate(curves.groupby("subtype")):
        years, own, down = curve["time"] / YEAR, colour(subtype), -36 - 8 * row
        ax.step(years, curve["survival"], where="post", color=own)
        ax.fill_between(
            years, curve["lower"], curve["upper"], step="post", color=own, alpha=0.12, linewidth=0
        )
        left = curve["censored"] > 0
        ax.plot(years[left], curve["survival"][left], "|", color=own, markersize=3, markeredgewidth=0.5)
        ax.annotate("■", (0, 0), (-38, down), color=own, **place)
        ax.annotate(str(subtype), (0, 0), (-30, down), **place)
        for tick in ticks:
            at_risk = curve["at_risk"][years >= tick].to_numpy().max(initial=0)
            ax.annotate(f"{at_risk:.0f}", (tick, 0), (0, down), ha="center", **place)
    ax.set(xlim=(0, end * 1.02), ylim=(0, 1.02), xticks=ticks, xlabel="Years", title=title)
    ax.set_ylabel(f"Survival ({shorten(endpoint, 14)})")
    return ax


def angle_diagram(curves: pd.DataFrame, *, ax: Axes, title: str = "") -> Axes:
    """Curves on scaled time. A ray runs to each curve's end; the SCM averages such rays' angles to the diagonal."""
    ax.plot([0, 1], [1, 0], "--", color=GREY, linewidth=0.8)
    for subtype, curve in curves.groupby("subtype"):
        ax.step(curve["scaled_time"], curve["survival"], where="post", color=colour(subtype), label=subtype)
        x, y = curve[["scaled_time", "survival"]].iloc[-1]
        ax.plot(
            [0, x],
            [1, y],
            ":",
            color=colour(subtype),
            linewidth=0.7,
            marker="o",
            markevery=[1],
            clip_on=False,
        )
    ax.set(xlim=(0, 1), ylim=(0, 1), xlabel="Scaled time", ylabel="Survival", title=title)
    ax.legend(title="Subtype", loc="upper left", bbox_to_anchor=(1, 1), handlelength=1, labelspacing=0.2)
    return ax


def scm_bars(scores: pd.DataFrame, *, ax: Axes, title: str = "") -> Axes:
    """SCM by subtype, each beside the range that shuffled labels give."""
    places = np.arange(len(scores))
    ax.bar(places - 0.08, scores["scm"], 0.6, color=[colour(subtype) for subtype in scores["subtype"]])
    ax.vlines(
        places + 0.33, scores["shuffled_low"], scores["shuffled_high"], "black", label="shuffled labels, 95%"
    )
    ax.set_xticks(places, scores["subtype"])
    ax.set(ylim=(0, 52), yticks=[0, 15, 30, 45], xlabel="Subtype", ylabel="SCM (degrees)", title=title)
    ax.legend(loc="upper right", borderaxespad=0)
    return ax


def intervals(
    table: pd.DataFrame, *, ax: Axes, value: str, label: str, null: float, title: str = "", log: bool = False
) -> Axes:
    """A forest plot of ``value`` between ``low`` and ``high``, named by the first column."""
    places, ends = np.arange(len(table)), table[["low", "high"]]
    ends = ends.clip(0.01, 100) if log else ends
    ax.axvline(null, color=GREY, linestyle="--", linewidth=0.8)
    ax.hlines(places, ends["low"], ends["high"], "black")
    ax.plot(table[value].clip(0.01, 100) if log else table[value], places, "s", color="black")
    ax.set_yticks(places, [shorten(name, 36) for name in table.iloc[:, 0]])
    ax.set(ylim=(len(table) - 0.5, -0.5), xlabel=label, title=title)
    if log:
        ax.set_xscale("log")
        plain_log(ax.xaxis)
    else:
        ax.xaxis.set_major_locator(MaxNLocator(5))
    return ax


def permutations(table: pd.DataFrame, *, ax: Axes, observed: float) -> Axes:
    """The statistic under permuted outcomes, and under the real ones."""
    finite = table["statistic"][np.isfinite(table["statistic"])]
    ax.hist(
        finite,
        np.linspace(0, 1.05 * finite.to_numpy().max(initial=max(observed, 1)), 40).tolist(),
        color=GREY,
        label="permuted",
    )
    ax.axvline(observed, color="black", label="real")
    ax.set(xlabel="Held-out log-rank χ²", ylabel="Permutations")
    ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, borderaxespad=0)
    return ax

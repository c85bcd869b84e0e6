"""Survival curves and their scores."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from stratalyst.errors import InputError
from stratalyst.evaluation.cox import Adjusted
from stratalyst.evaluation.validation import Validation
from stratalyst.plots.style import GREY, axes_or_new, colours, finished, plain_log, scaled, shorten
from stratalyst.survival.kaplan_meier import kaplan_meier as curves_of
from stratalyst.survival.outcomes import YEAR


def kaplan_meier(
    subtypes: pd.Series,
    survival: pd.DataFrame,
    *,
    ax: Axes | None = None,
    title: str = "",
    endpoint: str = "",
) -> Axes:
    """Survival by subtype, with 95% bands and censor marks. The numbers at risk are also the legend."""
    curves = curves_of(subtypes, survival)
    palette = colours(curves["subtype"])
    ax = axes_or_new(ax, height=2.4 + 0.12 * len(palette))
    end = max(curves["time"].max() / YEAR, 1e-3)
    ticks = [tick for tick in MaxNLocator(6, steps=[1, 2, 5, 10]).tick_values(0, end) if 0 <= tick <= end]
    for subtype, curve in curves.groupby("subtype"):
        years, own = curve["time"] / YEAR, palette[subtype]
        ax.step(years, curve["survival"], where="post", color=own)
        ax.fill_between(
            years, curve["lower"], curve["upper"], step="post", color=own, alpha=0.12, linewidth=0
        )
        left = curve["censored"] > 0
        ax.plot(years[left], curve["survival"][left], "|", color=own, markersize=3, markeredgewidth=0.5)
    _numbers_at_risk(curves, ticks, palette, ax)
    ax.set(xlim=(0, end * 1.02), ylim=(0, 1.02), xticks=ticks, xlabel="Years", title=title)
    ax.set_ylabel(f"Survival ({shorten(endpoint, 14)})" if endpoint else "Survival")
    return finished(ax, curves)


def _numbers_at_risk(curves: pd.DataFrame, ticks: list[float], palette: dict[Any, str], ax: Axes) -> None:
    def write(text: str, year: float, right: float, down: float, **look: Any) -> None:
        place: dict[str, Any] = {
            "xycoords": ax.get_xaxis_transform(),
            "textcoords": "offset points",
            "va": "top",
        }
        ax.annotate(text, (year, 0), (scaled(right), scaled(-down)), fontsize=scaled(6.5), **place, **look)

    names = {subtype: shorten(subtype, 16) for subtype in palette}
    margin = max(38, 22 + 4.5 * max(map(len, names.values())))
    write("At risk", 0, -margin, 27)
    for row, (subtype, curve) in enumerate(curves.groupby("subtype")):
        down = 36 + 8 * row
        write("■", 0, -margin, down, color=palette[subtype])
        write(names[subtype], 0, 8 - margin, down)
        for tick in ticks:
            at_risk = curve["at_risk"][curve["time"] / YEAR >= tick].to_numpy().max(initial=0)
            write(f"{at_risk:.0f}", tick, 0, down, ha="center")


def angle_diagram(
    subtypes: pd.Series,
    survival: pd.DataFrame,
    *,
    horizon: float | None = None,
    ax: Axes | None = None,
    title: str = "",
) -> Axes:
    """Curves on scaled time. A ray runs to each curve's end; the SCM averages such rays' angles to the diagonal."""
    curves = curves_of(subtypes, survival, horizon=horizon)
    ax, palette = axes_or_new(ax), colours(curves["subtype"])
    ax.plot([0, 1], [1, 0], "--", color=GREY, linewidth=0.8)
    for subtype, curve in curves.groupby("subtype"):
        ax.step(curve["scaled_time"], curve["survival"], where="post", color=palette[subtype], label=subtype)
        x, y = curve[["scaled_time", "survival"]].iloc[-1]
        ax.plot(
            [0, x],
            [1, y],
            ":",
            color=palette[subtype],
            linewidth=0.7,
            marker="o",
            markevery=[1],
            clip_on=False,
        )
    ax.set(xlim=(0, 1), ylim=(0, 1), xlabel="Scaled time", ylabel="Survival", title=title)
    ax.legend(title="Subtype", loc="upper left", bbox_to_anchor=(1, 1), handlelength=1, labelspacing=0.2)
    return finished(ax, curves)


def scm_bars(scores: pd.DataFrame, *, ax: Axes | None = None, title: str = "") -> Axes:
    """`shuffled_scm`'s SCM by subtype, each beside the range that shuffled labels give."""
    ax, places, palette = axes_or_new(ax), np.arange(len(scores)), colours(scores["subtype"][:-1])
    ax.bar(
        places - 0.08, scores["scm"], 0.6, color=[palette.get(subtype, GREY) for subtype in scores["subtype"]]
    )
    ax.vlines(
        places + 0.33, scores["shuffled_low"], scores["shuffled_high"], "black", label="shuffled labels, 95%"
    )
    ax.set_xticks(places, scores["subtype"])
    ax.set(ylim=(0, 52), yticks=[0, 15, 30, 45], xlabel="Subtype", ylabel="SCM (degrees)", title=title)
    ax.legend(loc="upper right", borderaxespad=0)
    return finished(ax, scores)


def concordance(result: Validation | pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """Held-out concordance with 95% intervals, of a validation's methods or of a table that compares more."""
    if isinstance(result, Validation):
        summary = result.summary
        result = summary.drop(f"{result.method} − {result.rival}", errors="ignore").reset_index()
    return intervals(result, value="concordance", label="Concordance", null=0.5, ax=ax)


def hazard_ratios(adjusted: Adjusted, *, ax: Axes | None = None) -> Axes:
    """A forest plot of `adjusted_hazards`."""
    if adjusted.problem:
        raise InputError(adjusted.describe())
    return intervals(adjusted.terms, value="hazard_ratio", label="Hazard ratio", null=1, log=True, ax=ax)


def intervals(
    table: pd.DataFrame,
    *,
    ax: Axes | None = None,
    value: str,
    label: str,
    null: float,
    title: str = "",
    log: bool = False,
) -> Axes:
    """A forest plot of ``value`` between ``low`` and ``high``, named by the first column."""
    ax = axes_or_new(ax, "double", 0.8 + 0.17 * len(table))
    places, ends = np.arange(len(table)), table[["low", "high"]]
    ends = ends.clip(0.01, 100) if log else ends
    ax.axvline(null, color=GREY, linestyle="--", linewidth=0.8)
    ax.hlines(places, ends["low"], ends["high"], "black")
    ax.plot(table[value].clip(0.01, 100) if log else table[value], places, "s", color="black")
    ax.set_yticks(places, [shorten(name, 40) for name in table.iloc[:, 0]])
    ax.set(ylim=(len(table) - 0.5, -0.5), xlabel=label, title=title)
    if log:
        ax.set_xscale("log")
        plain_log(ax.xaxis)
    else:
        ax.xaxis.set_major_locator(MaxNLocator(5))
    return finished(ax, table)


def permutations(validation: Validation, *, ax: Axes | None = None) -> Axes:
    """The statistic under permuted outcomes, and under the real ones."""
    ax, table, observed = axes_or_new(ax), pd.DataFrame({"statistic": validation.null}), validation.statistic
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
    return finished(ax, table)

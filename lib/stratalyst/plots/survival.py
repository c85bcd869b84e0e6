"""Survival curves and their scores."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from stratalyst.evaluation.validation import Validation
from stratalyst.evaluation.verdict import quoted_p, was_tested
from stratalyst.headings import capitalised, endpoint_name
from stratalyst.plots.margins import draw_key, named
from stratalyst.plots.style import GREY, SMALL, axes_or_new, colours, finished, scaled
from stratalyst.plots.text import shorten, width_of
from stratalyst.survival.kaplan_meier import kaplan_meier as curves_of
from stratalyst.survival.outcomes import YEAR

_MAX_BANDS = 2
"""More bands than this cannot be told apart."""
_FEW_AT_RISK = 5


def held_out_survival(
    validation: Validation,
    method: str | None = None,
    *,
    names: pd.Series | None = None,
    endpoint: str = "",
    ax: Axes | None = None,
) -> Axes:
    """`kaplan_meier` of held-out patients, by the delivered subtypes or by those of another ``method``.

    Only the validated method has a permutation test. If that failed, the subtypes delivered are formed without its
    steering, and show the same p-value. The others show their concordance.
    """
    method = method or validation.delivered
    if method == validation.method and was_tested(validation):
        result = f", permutation {quoted_p(validation)}"
    elif method == validation.delivered and was_tested(validation):
        result = f"; with steering, {quoted_p(validation)}"
    else:
        score = validation.estimate(method).value
        result = "" if np.isnan(score) else f", concordance {score:.2f}"
    title = f"{capitalised(shorten(method, 30))}\nHeld-out{result}"
    subtypes = validation.counted_once(method)
    return kaplan_meier(subtypes, validation.patients, names=names, title=title, endpoint=endpoint, ax=ax)


def kaplan_meier(
    subtypes: pd.Series,
    survival: pd.DataFrame,
    *,
    names: pd.Series | None = None,
    title: str = "",
    endpoint: str = "",
    ax: Axes | None = None,
) -> Axes:
    """Survival by subtype, with censor marks, the numbers at risk and any ``names``.

    Two curves have 95% bands. Of more, each has a bar for its 95% interval, at a time of its own.
    """
    curves = curves_of(subtypes, survival)
    palette = colours(curves["subtype"])
    ax = axes_or_new(ax, height=2.4 + 0.12 * len(palette) * (1 if names is None else 2))
    end = max(curves["time"].max() / YEAR, 1e-3)
    ticks = [tick for tick in MaxNLocator(5, steps=[1, 2, 5, 10]).tick_values(0, end) if 0 <= tick <= end]
    # Bars stand between the times when half and a seventh of the patients are still followed.
    leaving = np.repeat(curves["time"], (curves["events"] + curves["censored"]).astype(int))
    bar_times = np.linspace(np.quantile(leaving, 0.5), np.quantile(leaving, 0.85), len(palette))
    for (subtype, curve), bar_time in zip(curves.groupby("subtype"), bar_times[::-1], strict=True):
        years, own = curve["time"] / YEAR, palette[subtype]
        ax.step(years, curve["survival"], where="post", color=own)
        left = curve["censored"] > 0
        ax.plot(years[left], curve["survival"][left], "|", color=own, markersize=2.5, markeredgewidth=0.4)
        if len(palette) <= _MAX_BANDS:
            ax.fill_between(
                years, curve["lower"], curve["upper"], step="post", color=own, alpha=0.15, linewidth=0
            )
        else:
            _interval_bar(curve, bar_time, own, ax)
    down, margin = _numbers_at_risk(curves, ticks, palette, ax)
    if names is not None:
        draw_key(ax, {"": named(palette, names.to_dict(), 48)}, down + 4, margin)
    ax.set(xlim=(0, end * 1.02), ylim=(0, 1.02), xticks=ticks, xlabel="Years", title=title)
    ax.set_ylabel(capitalised(shorten(endpoint_name(endpoint), 28)))
    ax.yaxis.set_major_formatter(PercentFormatter(1, 0))
    return finished(ax, curves)


def _interval_bar(curve: pd.DataFrame, time: float, colour: str, ax: Axes) -> None:
    """The interval at this ``time``, or earlier if too few are followed so long."""
    followed = curve["time"][curve["at_risk"] >= _FEW_AT_RISK]
    if len(followed):
        time = min(time, followed.max())
        low, high = curve[curve["time"] <= time].iloc[-1][["lower", "upper"]]
        ax.vlines(time / YEAR, low, high, colour, linewidth=0.7)
        ax.scatter([time / YEAR] * 2, [low, high], scaled(14), colour, marker="_", linewidths=0.7)


def _numbers_at_risk(
    curves: pd.DataFrame, ticks: list[float], palette: dict[Any, str], ax: Axes
) -> tuple[float, float]:
    """Gives how far the table reaches below the axes, and to their left."""

    def write(text: str, year: float, right: float, down: float, **look: Any) -> None:
        place: dict[str, Any] = {
            "xycoords": ax.get_xaxis_transform(),
            "textcoords": "offset points",
            "va": "top",
        }
        ax.annotate(text, (year, 0), (scaled(right), scaled(-down)), fontsize=scaled(SMALL), **place, **look)

    labels = {subtype: shorten(subtype, 16) for subtype in palette}
    margin = max(38, 22 + SMALL * max(map(width_of, labels.values())))
    write("At risk", 0, -margin, 27)
    for row, (subtype, curve) in enumerate(curves.groupby("subtype")):
        down = 36 + 8 * row
        write("■", 0, -margin, down, color=palette[subtype])
        write(labels[subtype], 0, 8 - margin, down)
        for tick in ticks:
            at_risk = curve["at_risk"][curve["time"] / YEAR >= tick].to_numpy().max(initial=0)
            write(f"{at_risk:,.0f}", tick, 0, down, ha="center")
    return down + 8, margin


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
    ax.set(
        ylim=(0, 52),
        yticks=[0, 15, 30, 45],
        xlabel="Subtype",
        ylabel="Survival curve measure (°)",
        title=title,
    )
    ax.legend(loc="upper right", borderaxespad=0)
    return finished(ax, scores)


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
    ax.set(xlabel="Held-out log-rank χ²", ylabel="Permutations", ylim=(0, None if len(finite) else 1))
    ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, borderaxespad=0)
    return finished(ax, table)

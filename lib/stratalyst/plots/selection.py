"""Figures of the stability study and of the signature."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from stratalyst.plots.style import GREY, PALETTE, axes_or_new, colours, finished, plain_log
from stratalyst.plots.text import shorten
from stratalyst.selection.held_out import SignatureValidation
from stratalyst.selection.signature import Signature
from stratalyst.selection.study import StabilityStudy
from stratalyst.selection.verdict import NAMES

_AXES = {
    "kuncheva": "Stability (Kuncheva index)",
    "kuncheva_disjoint": "Stability between disjoint halves",
    "auc": "Held-out AUC",
    "n_bootstraps": "Bootstraps",
    "drop_fraction": "Share of genes dropped per round",
}
_LOOKS = {
    "rfe": (PALETTE[0], "o", "-"),
    "cla": (PALETTE[1], "s", "-"),
    "cwa": (PALETTE[6], "x", ":"),
    "stable": (PALETTE[2], "D", "-"),
    "t-test": (PALETTE[9], "^", "--"),
    "wilcoxon": (PALETTE[5], "v", "--"),
}


def by_size(study: StabilityStudy, measure: str = "kuncheva", *, ax: Axes | None = None) -> Axes:
    """One ``measure`` of a study's summary against the size of the signature."""
    ax, table = axes_or_new(ax), study.summary
    _curves(table, 100 * table.fraction, measure, ax)
    ax.set(xscale="log", xlabel="Signature size (% of genes)")
    plain_log(ax.xaxis)
    return finished(ax, table)


def by_setting(
    table: pd.DataFrame, setting: str, measure: str = "kuncheva", *, ax: Axes | None = None
) -> Axes:
    """One ``measure`` against one ``setting`` of `sensitivity`."""
    ax, rows = axes_or_new(ax), table[table.setting == setting]
    _curves(rows, rows.value, measure, ax)
    ax.set(xlabel=_AXES[setting])
    return finished(ax, rows)


def spread(
    study: StabilityStudy, fraction: float, measure: str = "kuncheva", *, ax: Axes | None = None
) -> Axes:
    """Each method's mean and standard deviation at one size of signature."""
    ax, table = axes_or_new(ax), study.at_size(fraction)
    for place, row in enumerate(table.to_dict("records")):
        look = _look(row["method"], linestyle="none")
        ax.errorbar(row[measure], place, xerr=row[f"{measure}_sd"], elinewidth=0.8, **look)
    if table[measure].isna().all():
        ax.text(0.5, 0.5, "Too few samples", ha="center", transform=ax.transAxes)
    ax.set_yticks(range(len(table)), map(_name, table.method))
    ax.set(xlabel=_AXES[measure], ylim=(len(table) - 0.5, -0.5))
    ax.set_xlim(min(ax.get_xlim()[0], 0.5 if measure == "auc" else 0), 1.02)
    return finished(ax, table)


def pairwise(study: StabilityStudy, fraction: float, *, ax: Axes | None = None) -> Axes:
    """The distribution of the Kuncheva index over pairs of subsamples, one ridge for each method."""
    ax, table = axes_or_new(ax), study.pairwise(fraction)
    methods = table.groupby("method", sort=False)
    for place, (method, rows) in enumerate(methods):
        width = 0.8 * np.diff(np.unique(table.kuncheva)).min(initial=0.05)
        height = 0.85 * rows.share / rows.share.max()
        ax.bar(rows.kuncheva, -height, width, place + 0.4, color=_look(method)["color"], linewidth=0)
        ax.axhline(place + 0.4, color=GREY, linewidth=0.3)
    ax.set_yticks(range(len(methods)), map(_name, table.method.unique()))
    ax.set(xlabel="Kuncheva index of a pair of subsamples", ylim=(len(methods) - 0.4, -0.6))
    ax.set_xlim(right=1.03)
    return finished(ax, table)


def against_shuffles(
    study: StabilityStudy, table: pd.DataFrame, method: str, fraction: float, *, ax: Axes | None = None
) -> Axes:
    """A method's stability between halves and its AUC, among the ``table`` of its `shuffled_scores`."""
    ax, real = axes_or_new(ax), study.at_size(fraction).set_index("method").loc[method]
    measure = "kuncheva" if pd.isna(real.kuncheva_disjoint) else "kuncheva_disjoint"
    ax.axhline(0.5, color=GREY, linewidth=0.5)
    ax.plot(table[measure], table.auc, "o", color=GREY, markersize=2.5, label="Shuffled labels")
    ax.plot(real[measure], real.auc, markersize=5, label="Real labels", **_look(method, linestyle="none"))
    ax.set(xlabel=_AXES[measure], ylabel=_AXES["auc"], ylim=(0, 1.04))
    ax.set_xlim(min(0, table[measure].min()) - 0.02, 1.02)
    _legend(ax)
    return finished(ax, table)


def held_out_probabilities(checked: SignatureValidation, *, ax: Axes | None = None) -> Axes:
    """The probability that each sample was given of its own class while it was held out, in order within classes."""
    table = checked.held_out.sort_values(["label", "probability"]).reset_index(drop=True)
    ax, by_class = axes_or_new(ax), table.groupby("label")
    palette = colours(table["label"])
    for place, (label, rows) in enumerate(by_class):
        along = place + np.linspace(-0.35, 0.35, len(rows))
        ax.plot(along, rows.probability, "o", color=palette[label], markersize=2)
    ax.axhline(1 / len(by_class), color=GREY, linewidth=0.5)
    names = [f"{shorten(label, 16)} ({size})" for label, size in by_class.size().items()]
    slanted: dict[str, Any] = (
        {"rotation": 30, "ha": "right"} if len(names) * max(map(len, names)) > 50 else {}
    )
    ax.set_xticks(range(len(names)), names, **({"rotation": 90} if len(names) > 8 else slanted))
    ax.set(ylabel="Held-out probability\nof the true class", ylim=(-0.03, 1.03))
    if not np.isnan(checked.auc.value):
        ax.set_title(f"AUC {checked.auc}")
    return finished(ax, table)


def volcano(signature: Signature, *, ax: Axes | None = None) -> Axes:
    """Each gene's difference against its p-value, with those that pass and those of the signature marked."""
    table = signature.table_[["gene", "difference", "p_value", "q_value", "in_signature"]].dropna()
    ax, passes = axes_or_new(ax), table.q_value <= signature.fdr
    for rows, name, colour, size in [
        (table[~passes], "Do not pass", "#C8C8C8", 1),
        (table[passes & ~table.in_signature], "Pass", PALETTE[5], 1),
        (table[table.in_signature], "Signature", PALETTE[3], 2.5),
    ]:
        height, label = -np.log10(rows.p_value.clip(1e-300)), f"{name} ({len(rows):,})"
        ax.plot(rows.difference, height, "o", color=colour, markersize=size, label=label, rasterized=True)
    first, *others = (shorten(name, 16) for name in signature.classes_)
    compared = f"{others[0]} − {first}" if len(others) == 1 else "a class − the rest"
    ax.set(xlabel=f"Difference of log values,\n{compared}", ylabel="−log₁₀ p")
    _legend(ax)
    return finished(ax, table)


def _curves(table: pd.DataFrame, x: pd.Series, measure: str, ax: Axes) -> None:
    for method, rows in table.groupby("method", sort=False):
        ax.plot(x[rows.index], rows[measure], label=_name(method), **_look(method))
    ax.set(ylabel=_AXES[measure])
    if measure == "auc":  # A narrower axis would magnify noise.
        ax.set_ylim(min(ax.get_ylim()[0], 0.9), 1.005)
    _legend(ax)


def _legend(ax: Axes) -> None:
    ax.legend(
        loc="lower left", bbox_to_anchor=(0, 1), ncols=3, columnspacing=0.9, borderaxespad=0.2, borderpad=0
    )


def _look(method: Any, **changes: Any) -> dict[str, Any]:
    colour, marker, line = _LOOKS.get(method, (GREY, ".", "--"))
    return {"color": colour, "marker": marker, "linestyle": line, **changes}


def _name(method: Any) -> str:
    return NAMES.get(method, shorten(method))

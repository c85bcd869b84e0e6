"""What the subtypes are: their overlap and their stability."""

from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from stratalyst.evaluation.subtypes import consensus_map
from stratalyst.evaluation.subtypes import contingency as counts_of
from stratalyst.plots.style import GREY, SMALL, axes_or_new, colours, finished, scaled

_AXES = {"subtype": "Subtype", "nbs_subtype": "NBS subtype", "baseline_subtype": "Baseline subtype"}


def contingency(rows: pd.Series, columns: pd.Series, *, ax: Axes | None = None) -> Axes:
    """The number of patients with each pair of labels. The axes are called after the two series."""
    counts, ax = counts_of(rows, columns), axes_or_new(ax)
    text = {"size": scaled(SMALL)}
    sns.heatmap(counts, annot=True, fmt="d", cmap="Greys", cbar=False, linewidths=0.5, annot_kws=text, ax=ax)
    ax.set(xlabel=_AXES.get(columns.name, columns.name), ylabel=_AXES.get(rows.name, rows.name))
    ax.tick_params(length=0, labelrotation=0)
    return finished(ax, counts)


def consensus(shares: pd.DataFrame, subtypes: pd.Series, *, ax: Axes | None = None) -> Axes:
    """A consensus matrix, such as `NBS`'s ``consensus_``, with the patients in order of subtype."""
    table, ax = consensus_map(shares, subtypes), axes_or_new(ax, height=3)
    image = ax.imshow(table, cmap="Greys", vmin=0, vmax=1, interpolation="none")
    ax.figure.colorbar(image, ax=ax, label="Consensus", shrink=0.7)
    _subtype_strip(ax, table.index, "Patients, by NBS subtype")
    ax.set_yticks([])
    return finished(ax, table)


def choice_of_k(table: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """Both measures of `compare_k`."""
    ax = axes_or_new(ax)
    ax.plot(table["k"], table["pac"], "o-", color="black", label="ambiguous pairs (lower is better)")
    ax.plot(table["k"], table["silhouette"], "s--", color=GREY, label="silhouette (higher is better)")
    ax.set(xlabel="Number of subtypes", ylim=(min(0, table["silhouette"].min()), 1.02))
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1))
    return finished(ax, table)


def _subtype_strip(ax: Axes, subtypes: pd.Index, label: str) -> None:
    """A coloured bar under the patients. A subtype too narrow for its number is known by its colour."""
    places, last = pd.Series(np.arange(len(subtypes))).groupby(subtypes.to_numpy()), -np.inf
    ticks, palette = {}, colours(subtypes)
    for subtype, own in places:
        span = [own.min() - 0.5, own.max() + 0.5]
        strip: dict[str, Any] = {
            "linewidth": 4,
            "solid_capstyle": "butt",
            "clip_on": False,
            "transform": ax.get_xaxis_transform(),
        }
        ax.plot(span, [0, 0], color=palette[subtype], **strip)
        if own.mean() - last > len(subtypes) / 22:
            last = ticks[subtype] = own.mean()
    ax.set_xticks(list(ticks.values()), list(map(str, ticks)))
    ax.set(xlabel=label, xlim=(-0.5, len(subtypes) - 0.5))
    ax.tick_params(length=0, pad=4)
    ax.spines[:].set_visible(False)

"""What the subtypes are: their overlap, their stability and their genes."""

from typing import Any

import networkx as nx
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.ticker import MaxNLocator

from stratalyst.evaluation.markers import network_table, oncoplot_table
from stratalyst.evaluation.subtypes import consensus_map
from stratalyst.evaluation.subtypes import contingency as counts_of
from stratalyst.plots.style import GREY, axes_or_new, colours, finished, scaled, shorten

_AXES = {"subtype": "Subtype", "nbs_subtype": "NBS subtype", "baseline_subtype": "Baseline subtype"}


def contingency(rows: pd.Series, columns: pd.Series, *, ax: Axes | None = None) -> Axes:
    """The number of patients with each pair of labels. The axes are called after the two series."""
    counts, ax = counts_of(rows, columns), axes_or_new(ax)
    text = {"size": scaled(6)}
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


def oncoplot(
    markers: pd.DataFrame, subtypes: pd.Series, mutations: pd.DataFrame, *, ax: Axes | None = None
) -> Axes:
    """The ``gene`` column of ``markers``, by patients. A mutation has the colour of the patient's subtype."""
    calls = oncoplot_table(markers, subtypes, mutations)
    ax, palette = axes_or_new(ax, "double", 0.8 + 0.105 * calls.shape[1]), colours(calls.index)
    own = np.array([to_rgb(palette[subtype]) for subtype in calls.index])
    ax.imshow(np.where(calls.to_numpy().T[:, :, None] > 0, own, 0.94), aspect="auto", interpolation="none")
    ax.hlines(np.arange(calls.shape[1]) + 0.5, -0.5, len(calls) - 0.5, "white", linewidth=0.6)
    ax.set_yticks(
        range(calls.shape[1]), [shorten(gene) for gene in calls], fontsize=scaled(6), style="italic"
    )
    _subtype_strip(ax, calls.index, "Patients, by subtype")
    return finished(ax, calls)


def subnetwork(graph: nx.Graph, *, ax: Axes | None = None) -> Axes:
    """`marker_network`'s genes on a circle, so that no name covers another. Grey genes only link markers."""
    table, ax = network_table(graph), axes_or_new(ax, "double", max(4.2, 0.056 * len(graph)))
    genes = table.drop_duplicates("gene").set_index("gene")
    homes = genes["subtype"][genes["marker"]]
    palette = colours(homes)
    angles = pd.Series(np.pi / 2 - np.linspace(0, 2 * np.pi, len(genes), endpoint=False), genes.index)
    places, bend = np.exp(1j * angles), np.linspace(0, 1, 20)
    for gene, other in table.dropna()[["gene", "neighbour"]].itertuples(index=False):
        if gene < other:
            a, b = places[gene], places[other]
            curve = (1 - bend) ** 2 * a + bend * (1 - bend) * (a + b) * 0.5 + bend**2 * b
            shared = gene in homes and homes[gene] == homes.get(other)
            ax.plot(
                curve.real,
                curve.imag,
                color=palette[homes[gene]] if shared else "#CCCCCC",
                linewidth=0.5,
                zorder=1 + shared,
            )
    groups = [(f"subtype {subtype}", homes.index[homes == subtype], own) for subtype, own in palette.items()]
    for label, members, own in [("linking gene", genes.index[~genes["marker"]], GREY), *groups]:
        if len(members):
            ax.plot(np.real(places[members]), np.imag(places[members]), "o", color=own, label=label, zorder=3)
    for gene, place in places.items():
        left = place.real < -1e-9
        turn = {"rotation": np.degrees(angles[gene]) + 180 * left, "rotation_mode": "anchor", "va": "center"}
        ax.text(
            1.05 * place.real,
            1.05 * place.imag,
            shorten(gene, 14),
            ha="right" if left else "left",
            fontsize=scaled(6),
            style="italic",
            **turn,
        )
    ax.set(xlim=(-1.6, 1.6), ylim=(-1.6, 1.6), aspect="equal")
    ax.legend(loc="center left", bbox_to_anchor=(1, 0.5))
    ax.set_axis_off()
    return finished(ax, table)


def choice_of_k(table: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """Both measures of `compare_k`."""
    ax = axes_or_new(ax)
    ax.plot(table["k"], table["pac"], "o-", color="black", label="PAC (lower is better)")
    ax.plot(table["k"], table["silhouette"], "s--", color=GREY, label="silhouette (higher is better)")
    ax.set(xlabel="Subtypes, k", ylim=(min(0, table["silhouette"].min()), 1.02))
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

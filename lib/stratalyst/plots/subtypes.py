"""What the subtypes are: their overlap, their stability and their genes."""

from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.ticker import MaxNLocator

from stratalyst.plots.style import GREY, colour, shorten


def contingency(table: pd.DataFrame, *, ax: Axes) -> Axes:
    counts = table.set_index("nbs_subtype")
    sns.heatmap(
        counts, annot=True, fmt="d", cmap="Greys", cbar=False, linewidths=0.5, annot_kws={"size": 6}, ax=ax
    )
    ax.set(xlabel="Catalysis subtype", ylabel="NBS subtype")
    ax.tick_params(length=0, labelrotation=0)
    return ax


def consensus(table: pd.DataFrame, *, ax: Axes) -> Axes:
    image = ax.imshow(table.drop(columns="subtype"), cmap="Greys", vmin=0, vmax=1, interpolation="none")
    ax.figure.colorbar(image, ax=ax, label="Consensus", shrink=0.7)
    _subtype_strip(ax, table["subtype"], "Patients, by NBS subtype")
    ax.set_yticks([])
    return ax


def oncoplot(table: pd.DataFrame, *, ax: Axes) -> Axes:
    """Genes by patients. A mutation has the colour of the patient's subtype."""
    calls = table.drop(columns=["patient", "subtype"])
    colours = np.array([to_rgb(colour(subtype)) for subtype in table["subtype"]])
    ax.imshow(
        np.where(calls.to_numpy().T[:, :, None] > 0, colours, 0.94), aspect="auto", interpolation="none"
    )
    ax.hlines(np.arange(calls.shape[1]) + 0.5, -0.5, len(calls) - 0.5, "white", linewidth=0.6)
    ax.set_yticks(range(calls.shape[1]), [shorten(gene) for gene in calls], fontsize=6, style="italic")
    _subtype_strip(ax, table["subtype"], "Patients, by subtype")
    return ax


def subnetwork(table: pd.DataFrame, *, ax: Axes) -> Axes:
    """Genes on a circle, so that no name covers another. Grey genes only link markers."""
    genes = table.drop_duplicates("gene").set_index("gene")["subtype"]
    angles = pd.Series(np.pi / 2 - np.linspace(0, 2 * np.pi, len(genes), endpoint=False), genes.index)
    places, bend = np.exp(1j * angles), np.linspace(0, 1, 20)
    for gene, other in table.dropna()[["gene", "neighbour"]].itertuples(index=False):
        if gene < other:
            a, b = places[gene], places[other]
            curve = (1 - bend) ** 2 * a + bend * (1 - bend) * (a + b) * 0.5 + bend**2 * b
            shared = genes[gene] == genes[other] != 0
            ax.plot(
                curve.real,
                curve.imag,
                color=colour(genes[gene]) if shared else "#CCCCCC",
                linewidth=0.5,
                zorder=1 + shared,
            )
    for subtype, own in places.groupby(genes):
        label = f"subtype {subtype}" if subtype else "linking gene"
        ax.plot(
            np.real(own), np.imag(own), "o", color=colour(subtype) if subtype else GREY, label=label, zorder=3
        )
    for gene, place in places.items():
        left = place.real < -1e-9
        turn = {"rotation": np.degrees(angles[gene]) + 180 * left, "rotation_mode": "anchor", "va": "center"}
        ax.text(
            1.05 * place.real,
            1.05 * place.imag,
            shorten(gene, 14),
            ha="right" if left else "left",
            fontsize=6,
            style="italic",
            **turn,
        )
    ax.set(xlim=(-1.6, 1.6), ylim=(-1.6, 1.6), aspect="equal")
    ax.legend(loc="center left", bbox_to_anchor=(1, 0.5))
    ax.set_axis_off()
    return ax


def choice_of_k(table: pd.DataFrame, *, ax: Axes) -> Axes:
    ax.plot(table["k"], table["pac"], "o-", color="black", label="PAC (lower is better)")
    ax.plot(table["k"], table["silhouette"], "s--", color=GREY, label="silhouette (higher is better)")
    ax.set(xlabel="Subtypes, k", ylim=(min(0, table["silhouette"].min()), 1.02))
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1))
    return ax


def _subtype_strip(ax: Axes, subtypes: pd.Series, label: str) -> None:
    """A coloured bar under the patients. A subtype too narrow for its number is known by its colour."""
    places, last = pd.Series(np.arange(len(subtypes))).groupby(subtypes.to_numpy()), -np.inf
    ticks = {}
    for subtype, own in places:
        span = [own.min() - 0.5, own.max() + 0.5]
        strip: dict[str, Any] = {
            "linewidth": 4,
            "solid_capstyle": "butt",
            "clip_on": False,
            "transform": ax.get_xaxis_transform(),
        }
        ax.plot(span, [0, 0], color=colour(subtype), **strip)
        if own.mean() - last > len(subtypes) / 22:
            last = ticks[subtype] = own.mean()
    ax.set_xticks(list(ticks.values()), list(map(str, ticks)))
    ax.set(xlabel=label, xlim=(-0.5, len(subtypes) - 0.5))
    ax.tick_params(length=0, pad=4)
    ax.spines[:].set_visible(False)

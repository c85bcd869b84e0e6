"""Genes by patients: the oncoplot of mutations, and the heat map of expression."""

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array

from stratalyst.plots.margins import beside, columns, draw_key
from stratalyst.plots.style import GREY, SMALL, axes_or_new, finished, scaled
from stratalyst.plots.text import shorten
from stratalyst.plots.tracks import draw_tracks
from stratalyst.selection.tables import signature_values
from stratalyst.survival.outcomes import placed

_CALLS = {
    "": "#EFEFEF",
    "Mutated": "#44546A",
    "Other": "#B39DDB",
    "Missense": "#6B87A8",
    "In-frame": "#8D5524",
    "Splice site": "#F0C800",
    "Frameshift": "#C2185B",
    "Nonsense": "#111111",
}
"""From no mutation to the most severe. A gene that is hit twice shows the later."""
_N_COMMONEST, _FEWEST_GENES = 3, 12
_BURDEN_ROWS = 3.0


def oncoplot(
    markers: pd.DataFrame,
    subtypes: pd.Series,
    mutations: pd.DataFrame,
    *,
    variants: pd.DataFrame | None = None,
    clinical: pd.DataFrame | None = None,
    names: pd.Series | None = None,
    ax: Axes | None = None,
) -> Axes:
    """The ``gene`` column of ``markers`` by patients, in order of frequency.

    The three commonest genes are added, or as many as make twelve rows.
    Above stand each patient's burden, subtype and ``clinical`` columns, and at the right the share of patients with
    a mutation. A cohort's ``variants`` colour the mutations by kind. ``names`` are the subtypes'.
    """
    subtypes = placed(subtypes, mutations.index).sort_index().rename("subtype")
    carriers = mutations.loc[subtypes.index].sum().sort_index().sort_values(ascending=False, kind="stable")
    is_chosen = carriers.index.isin([*markers["gene"], *carriers.index[:_N_COMMONEST]])
    is_filler = np.cumsum(~is_chosen) <= _FEWEST_GENES - is_chosen.sum()
    genes = carriers.index[is_chosen | is_filler]
    calls = mutations.loc[subtypes.index, genes]
    order = np.lexsort([*-calls.to_numpy(int).T[::-1], pd.factorize(subtypes, sort=True)[0]])
    subtypes, calls = subtypes.iloc[order], calls.iloc[order]
    kinds, burden = _kinds(calls, variants), mutations.sum(axis=1)[calls.index]

    axes = axes_or_new(ax, "double")
    axes.imshow(to_rgba_array(list(_CALLS.values()))[kinds.T], aspect="auto", interpolation="none")
    axes.hlines(np.arange(len(genes)) + 0.5, -0.5, len(calls) - 0.5, "white", linewidth=0.8)
    top, key = draw_tracks(axes, subtypes, names, clinical)
    _burden_track(axes, burden, top - 0.7)
    axes.set_ylim(len(genes) - 0.5, top - 1 - _BURDEN_ROWS)
    _gene_names(axes, genes)

    shares = {"All": calls.mean()} | {shorten(name, 10): own.mean() for name, own in calls.groupby(subtypes)}
    columns(axes, {name: own.map(_percent) for name, own in shares.items()}, heading_row=-0.9)
    beside(axes, "% mutated", -1.9, 7)
    labels = np.array(list(_CALLS))
    key["Mutation"] = [(_CALLS[label], label) for label in labels[np.unique(kinds[kinds > 0])]]
    draw_key(axes, key)
    table = pd.DataFrame(labels[kinds], pd.Index(subtypes), genes)
    return finished(axes, table.assign(**{"mutated genes": burden.to_numpy()}), fit_rows=ax is None)


def heat_map(
    signature: pd.DataFrame,
    expression: pd.DataFrame,
    labels: pd.Series,
    *,
    clinical: pd.DataFrame | None = None,
    names: pd.Series | None = None,
    ax: Axes | None = None,
) -> Axes:
    """The genes of a signature or of markers, robustly scaled, in each sample by class or subtype. Grey is missing."""
    labels = placed(labels, expression.index)
    table = signature_values(signature, expression.loc[labels.index], labels)
    genes = table["gene"].unique()
    values = table["value"].to_numpy(float).reshape(len(genes), -1)

    axes, shades = axes_or_new(ax, "double"), mpl.colormaps["RdBu_r"].with_extremes(bad=GREY)
    image = axes.imshow(values, cmap=shades, vmin=-3, vmax=3, aspect="auto", interpolation="none")
    top, key = draw_tracks(axes, labels[table.index[: values.shape[1]]], names, clinical)
    axes.set_ylim(len(genes) - 0.5, top)
    _gene_names(axes, genes)
    axes.figure.colorbar(image, ax=axes, label="Scaled level", extend="both", fraction=0.02, pad=0.015)
    draw_key(axes, key)
    return finished(axes, table.reset_index(drop=True), fit_rows=ax is None)


def _kinds(calls: pd.DataFrame, variants: pd.DataFrame | None) -> np.ndarray:
    """For each patient and gene, a place in `_CALLS`."""
    kinds = calls.to_numpy(int)
    if variants is None:
        return kinds
    own = variants[variants["gene"].isin(calls.columns) & variants["patient"].isin(calls.index)]
    cells = calls.index.get_indexer(own["patient"]), calls.columns.get_indexer(own["gene"])
    worst = np.ones_like(kinds)
    np.maximum.at(worst, cells, pd.Index(_CALLS).get_indexer(own["kind"]))
    return kinds * worst


def _burden_track(ax: Axes, burden: pd.Series, base: float) -> None:
    """Bars on a logarithmic scale, rising from the row ``base``."""
    most = max(burden.max(), 1)
    heights = _BURDEN_ROWS * np.log1p(burden.to_numpy()) / np.log1p(most)
    edges = np.arange(len(burden) + 1) - 0.5
    ax.stairs(base - heights, edges, baseline=base, fill=True, color=GREY, linewidth=0, rasterized=True)
    beside(ax, "Mutated genes\n(log scale)", base - _BURDEN_ROWS / 2, -3, ha="right")
    middle = round(float(f"{np.sqrt(most + 1) - 1:.1g}"))
    for count in sorted({0, middle, most}):
        beside(ax, f"{count:,}", base - _BURDEN_ROWS * np.log1p(count) / np.log1p(most), 2)


def _gene_names(ax: Axes, genes: pd.Index) -> None:
    ax.set_yticks(
        range(len(genes)), [shorten(gene, 26) for gene in genes], fontsize=scaled(SMALL), style="italic"
    )
    ax.tick_params(length=0, pad=3)


def _percent(share: float) -> str:
    return "<1" if 0 < share < 0.005 else f"{100 * share:.0f}"

"""Pictures of the method's own steps: propagation, one factorisation, and the three stages of catalysis."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from stratalyst.errors import InputError
from stratalyst.plots.style import GREY, axes_or_new, colours, finished
from stratalyst.plots.text import shorten
from stratalyst.survival.outcomes import placed

_ABOVE: dict[str, Any] = {
    "loc": "lower left",
    "bbox_to_anchor": (0, 1),
    "borderaxespad": 0,
    "columnspacing": 0.8,
}
_CATALYST: dict[str, Any] = {"color": "black", "marker": "x", "linewidths": 0.6, "zorder": 4}


def propagation(
    mutations: pd.Series, profile: pd.Series, n_genes: int = 20, *, ax: Axes | None = None
) -> Axes:
    """One patient's highest genes after `propagate`, from that patient's row before and after it."""
    ax = axes_or_new(ax)
    table = profile.nlargest(n_genes).rename_axis("gene").reset_index(name="value")
    table["mutated"] = table["gene"].isin(mutations.index[mutations > 0])
    for is_mutated, rows in table.groupby("mutated"):
        own, label = ("black", "mutated") if is_mutated else (GREY, "a neighbour")
        ax.barh(rows.index, rows["value"], color=own, label=label)
    ax.set_yticks(table.index, [shorten(gene) for gene in table["gene"]], style="italic")
    ax.set(ylim=(len(table) - 0.4, -0.6), xlabel="Value after propagation")
    ax.legend(loc="lower right")
    return finished(ax, table)


def loadings(table: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """Each patient's loadings from `factorise`, as shares, with the patients grouped by their largest."""
    ax = axes_or_new(ax)
    shares = table.div(table.sum(axis=1), axis=0).fillna(0)
    order = np.lexsort((-shares.max(axis=1), shares.to_numpy().argmax(axis=1)))
    shares = shares.iloc[order].reset_index(drop=True)
    image = ax.imshow(shares.T, cmap="Greys", vmin=0, vmax=1, aspect="auto", interpolation="none")
    ax.figure.colorbar(image, ax=ax, label="Share of the patient's loadings")
    ax.set_yticks(range(shares.shape[1]), map(str, shares.columns))
    ax.set(xlabel="Patients", ylabel="Component", xticks=[])
    return finished(ax, shares)


def candidates(points: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """Stage 1: the generator's candidates among the patients, from `catalysis_map`."""
    ax, is_patient = axes_or_new(ax), points["kind"] == "patient"
    for rows, own, name in (
        (points[~is_patient], "#BBBBBB", "candidates"),
        (points[is_patient], "black", "patients"),
    ):
        ax.scatter(rows["x"], rows["y"], 5, own, linewidths=0, label=f"{name} ({len(rows):,})")
    _components(ax)
    return finished(ax, points[["x", "y", "kind"]])


def screening(table: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """Stage 2: the candidates in order of what each adds to the metric, from a model's ``screening_``.

    A candidate that shrinks a subtype too far, or has no gene in the network, has no value to draw.
    """
    ax = axes_or_new(ax)
    ranked = table[np.isfinite(table["gain"])].sort_values("gain", ascending=False, kind="stable")
    ranked = ranked.set_axis(pd.RangeIndex(1, len(ranked) + 1, name="rank"))
    kept = ranked[ranked["catalyst"]]
    ax.axhline(0, color=GREY, linewidth=0.5)
    ax.plot(ranked.index, ranked["gain"], ".", color="#BBBBBB", label=f"candidates ({len(ranked):,})")
    ax.scatter(kept.index, kept["gain"], 10, label=f"catalysts ({len(kept):,})", **_CATALYST)
    ax.set(xlabel="Candidates, by rank", ylabel="Gain, added alone (in-sample)")
    ax.legend(ncols=2, **_ABOVE)
    return finished(ax, ranked)


def catalysts(points: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """Stage 3: the subtypes, the catalysts and the patients whom they moved, from `catalysis_map`."""
    ax, shown = axes_or_new(ax), points[points["kind"] != "candidate"]
    patients, kept, moved = (
        shown[shown["kind"] == "patient"],
        shown[shown["kind"] == "catalyst"],
        shown[shown["moved"]],
    )
    look: dict[str, Any] = _CATALYST | (
        {"color": "#BBBBBB", "zorder": 0} if len(kept) > len(patients) / 4 else {}
    )
    for subtype, own in colours(patients["subtype"]).items():
        rows = patients[patients["subtype"] == subtype]
        ax.scatter(rows["x"], rows["y"], 7, own, linewidths=0, label=f"subtype {subtype}")
    ax.scatter(kept["x"], kept["y"], 10, label=f"catalysts ({len(kept):,})", **look)
    ring: dict[str, Any] = {"facecolors": "none", "edgecolors": "black", "linewidths": 0.4}
    ax.scatter(moved["x"], moved["y"], 18, label=f"moved ({len(moved):,})", **ring)
    _components(ax)
    return finished(ax, shown)


def boundary(
    points: pd.DataFrame,
    predict: Callable[[pd.DataFrame], Any],
    added: pd.DataFrame | None = None,
    *,
    ax: Axes | None = None,
    title: str = "",
) -> Axes:
    """Points with two columns, the regions of the clusters that ``predict`` gives, and any ``added`` catalysts."""
    if points.shape[1] != 2:
        raise InputError(f"A boundary is drawn in two dimensions, and the points have {points.shape[1]}.")
    ax, margin = axes_or_new(ax), 0.15 * (points.max() - points.min())
    across, up = np.linspace(points.min() - margin, points.max() + margin, 200).T
    grid = pd.DataFrame(np.stack(np.meshgrid(across, up), axis=-1).reshape(-1, 2), columns=points.columns)
    regions, labels = np.reshape(predict(grid), (200, 200)), placed(pd.Series(predict(points), points.index))
    for label, own in colours(labels).items():
        ax.contourf(across, up, regions == label, [0.5, 1.5], colors=[own], alpha=0.15)
        x, y = points.loc[labels.index[labels == label]].to_numpy().T
        ax.scatter(x, y, s=9, color=own, linewidths=0)
    if added is not None and len(added):
        x, y = added[points.columns].to_numpy().T
        ax.scatter(x, y, s=14, label="catalysts", **_CATALYST)
        ax.legend(loc="upper right")
    ax.set(title=title, xticks=[], yticks=[], xlim=across[[0, -1]], ylim=up[[0, -1]])
    return finished(ax, points.assign(cluster=labels).reset_index(drop=True))


def _components(ax: Axes) -> None:
    ax.set(xlabel="First principal component", ylabel="Second principal component", xticks=[], yticks=[])
    ax.legend(ncols=3, handletextpad=0.1, markerscale=1.5, **_ABOVE)

"""The strips above an oncoplot or a heat map, which say who each column is."""

from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array

from stratalyst.headings import capitalised
from stratalyst.plots.margins import Key, beside, named
from stratalyst.plots.style import SMALL, colours, scaled
from stratalyst.plots.text import shorten, width_of
from stratalyst.survival.outcomes import by_id

_MAX_LEVELS = 10
_STAGES = {"I": "#DADAEB", "II": "#9E9AC8", "III": "#6A51A3", "IV": "#3F007D"}
_MISSING, _OTHER = "#FFFFFF", "#BBBBBB"


def draw_tracks(
    ax: Axes, groups: pd.Series, names: pd.Series | None, clinical: pd.DataFrame | None
) -> tuple[float, Key]:
    """Draw above row 0, for patients in the order of ``groups``. Gives the top's row, and the colours' key."""
    title, palette = "Subtype" if groups.name == "subtype" else "Class", colours(groups)
    labels, sizes = {} if names is None else names.to_dict(), groups.value_counts()
    entries = zip(named(palette, labels), palette, strict=True)
    key = {title: [(colour, f"{label} (n = {sizes[group]:,})") for (colour, label), group in entries]}
    strips = {title: groups.map(palette)}
    for column, values in pd.DataFrame(clinical).items():
        label = capitalised(shorten(str(column).replace("_", " "), 24))
        while label in (*key, "Mutation"):
            label += "′"
        if values.notna().any():
            strips[label], key[label] = _coloured(by_id(values, groups.index))

    top = -1 - len(strips)
    image = np.array([to_rgba_array(strip.tolist()) for strip in strips.values()])
    ax.imshow(image, extent=(-0.5, len(groups) - 0.5, -1, top), aspect="auto", interpolation="none")
    ax.hlines(np.arange(top + 1, -1), -0.5, len(groups) - 0.5, "white", linewidth=0.8)
    for row, label in enumerate(strips):
        beside(ax, label, top + row + 0.5, -3, ha="right")
    _mark_groups(ax, groups, top + 0.55)
    ax.set(xlim=(-0.5, len(groups) - 0.5), xticks=[], yticks=[])
    ax.spines[:].set_visible(False)
    return top, key


def _mark_groups(ax: Axes, groups: pd.Series, row: float) -> None:
    """Part the groups, and write each one's label in its bar if it fits."""
    sizes = groups.groupby(groups, sort=False).size()
    for (group, size), end in zip(sizes.items(), sizes.cumsum() - 0.5, strict=True):
        if end < len(groups) - 1:
            ax.axvline(end, color="white", linewidth=0.6)
        label = shorten(group)
        if size / len(groups) > 0.025 * width_of(label) + 0.005:
            look: dict[str, Any] = {"color": "white", "weight": "bold", "fontsize": scaled(SMALL)}
            ax.text(end - size / 2, row, label, ha="center", va="center", **look)


def _coloured(values: pd.Series) -> tuple[pd.Series, list[tuple[Any, str]]]:
    """Numbers run from light to dark, as do stages. Of other text, the commonest levels have a colour each."""
    known = values.dropna()
    if pd.api.types.is_numeric_dtype(known) and known.nunique() > 2:
        low, high = known.min(), known.max()
        shades = mpl.colormaps["Greys"](np.linspace(0.15, 0.9, 21))
        steps = list(map(mpl.colors.to_hex, shades))
        strip = ((known - low) / (high - low) * 20).round().astype(int).map(dict(enumerate(steps)))
        entries: list[tuple[Any, str]] = [(steps[0], f"{low:.3g}"), (steps[-1], f"{high:.3g}")]
    else:
        known = known.astype(str)
        levels = sorted(known.value_counts().sort_index().nlargest(_MAX_LEVELS).index)
        hues = mpl.colormaps["tab20b"]([0, 14, 6, 10, 17, 3, 12, 4, 8, 19])
        palette = (
            _STAGES
            if set(levels) <= set(_STAGES)
            else dict(zip(levels, map(mpl.colors.to_hex, hues), strict=False))
        )
        strip = known.map(palette).fillna(_OTHER)
        entries = [(palette[level], shorten(level)) for level in levels]
        if known.nunique() > len(levels):
            entries.append((_OTHER, "other"))
    if len(known) < len(values):
        entries.append((None, "unknown"))
    return strip.reindex(values.index, fill_value=_MISSING), entries

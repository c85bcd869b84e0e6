"""The one figure style, and the layout of panels on a journal page."""

from collections.abc import Iterable
from string import ascii_lowercase
from typing import Any, Literal
from weakref import WeakKeyDictionary

import matplotlib as mpl
import matplotlib.pyplot as plt
import matplotlib.ticker
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text

from stratalyst.defaults import COUNTS
from stratalyst.errors import only_in_old_notebooks
from stratalyst.plots.text import keep_as_written

__getattr__ = only_in_old_notebooks("Panel")

# Okabe and Ito's colour-blind-safe set, then three of Paul Tol's muted set and black.
PALETTE = [
    "#0072B2",
    "#E69F00",
    "#009E73",
    "#D55E00",
    "#CC79A7",
    "#56B4E9",
    "#882255",
    "#999933",
    "#332288",
    "#000000",
]
GREY = "#8C8C8C"
WIDTHS = {"single": 89 / 25.4, "double": 183 / 25.4}

_FONT_SIZE = 7
SMALL = 6.5
"""The size of the text in keys and in columns of figures. None is smaller."""
_ROW = 0.125
"""Inches for a gene, or for a line of a forest plot."""

STYLE: Any = {
    "font.family": "DejaVu Sans",
    "font.size": _FONT_SIZE,
    "axes.titlesize": 7.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "axes.prop_cycle": f"cycler(color={PALETTE})",
    "xtick.major.width": 0.6,
    "ytick.major.width": 0.6,
    "lines.linewidth": 1.1,
    "lines.markersize": 3.5,
    "legend.frameon": False,
    "legend.fontsize": SMALL,
    "figure.dpi": 110,
    "savefig.dpi": 300,
    "pdf.fonttype": 42,
    "svg.fonttype": "none",
}
"""For print: 7-point text that stays editable, and colours that the colour-blind tell apart."""

Width = Literal["single", "double"]

_numbers: WeakKeyDictionary[Axes, pd.DataFrame] = WeakKeyDictionary()


def panels(
    count: int = 1,
    *,
    columns: int = 2,
    width: Width = "double",
    height: float = 2.4,
    widths: list[float] | None = None,
) -> tuple[Figure, list[Axes]]:
    """A figure 89 or 183 mm wide with ``count`` lettered panels, each row ``height`` inches high.

    ``widths`` are the columns' proportions.
    """
    columns = min(columns, count)
    rows = -(-count // columns)
    figure = plt.figure(figsize=(WIDTHS[width], rows * height), layout="constrained")
    cells = figure.subfigures(rows, columns, squeeze=False, width_ratios=widths).ravel()[:count]
    return figure, lettered(cells) if count > 1 else [cells[0].subplots()]


def lettered(cells: Iterable[Any]) -> list[Axes]:
    """New axes in each of these subfigures, which are called a, b, c..."""
    axes = []
    for letter, cell in zip(ascii_lowercase, cells, strict=False):
        cell.suptitle(letter, x=0.01, ha="left", fontsize=scaled(9), fontweight="bold")
        axes.append(cell.subplots())
    return axes


def axes_or_new(ax: Axes | None, width: Width = "single", height: float = 2.4) -> Axes:
    """``ax``, or those of a new figure: of this size in the style for print, and larger where the text is."""
    return ax or plt.subplots(figsize=(scaled(WIDTHS[width]), scaled(height)), layout="constrained")[1]


def height_for_rows(ax: Axes) -> float:
    """The inches in which each row of a drawn plot has room for a line of text, its margins included."""
    whole = ax.get_tightbbox()
    assert whole and ax.figure
    margins = (whole.height - ax.bbox.height) / ax.figure.dpi
    return margins + scaled(0.1 + _ROW * max(np.ptp(ax.get_ylim()), 5))


def scaled(size: float) -> float:
    """A size that suits the style for print, in proportion to the text of the current style."""
    return size * mpl.rcParams["font.size"] / _FONT_SIZE


def finished(ax: Axes, table: pd.DataFrame, *, fit_rows: bool = False) -> Axes:
    """Note the numbers that a plot drew, and keep the names in it as they were written.

    With ``fit_rows``, the figure takes the height that the plot's rows need.
    """
    _numbers[ax] = table
    for text in ax.findobj(Text):
        keep_as_written(text)
    if fit_rows and (figure := ax.get_figure(root=True)):
        figure.set_figheight(height_for_rows(ax))
    return ax


def numbers_behind(figure: Figure) -> list[pd.DataFrame | None]:
    """For each panel of a figure, the numbers that one of our plots drew there. Colour bars are no panels."""
    return [_numbers.get(ax) for ax in figure.axes if ax.get_label() != "<colorbar>"]


def colours(subtypes: Iterable[Any]) -> dict[Any, str]:
    """A colour for each subtype, in order. Subtypes that count from 1 have the same one in every figure."""
    names = np.unique(list(subtypes)).tolist()
    from_one = all(str(name).isdigit() and 0 < int(name) <= COUNTS["n_clusters"][1] for name in names)
    places = [int(name) - 1 for name in names] if from_one else range(len(names))
    return {name: PALETTE[place % len(PALETTE)] for name, place in zip(names, places, strict=True)}


def plain_log(axis: Any, most: int = 8) -> None:
    """Label a logarithmic axis with plain numbers, ``most`` of them at the most."""
    low, high = axis.get_view_interval()
    choices = [(1, range(10)), (1, (1, 2, 5)), (1, (1, 3)), (1, (1,)), (2, (1,))]
    for decades, steps in choices:
        ticks = [step * 10.0**power for power in range(-6, 7, decades) for step in steps]
        ticks = [tick for tick in ticks if low <= tick <= high]
        if len(ticks) <= most and (len(steps) < 10 or high < 3 * low):
            break
    axis.set_ticks(ticks, [f"{tick:,g}" for tick in ticks])
    axis.set_minor_formatter(mpl.ticker.NullFormatter())

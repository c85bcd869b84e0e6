"""The one figure style, and the layout of panels on a journal page."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from string import ascii_lowercase
from typing import Any, Literal

import matplotlib as mpl
import matplotlib.style
import matplotlib.ticker
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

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

_STYLE: Any = {
    "font.family": "DejaVu Sans",
    "font.size": 7,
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
    "legend.fontsize": 6.5,
    "text.parse_math": False,  # A `$` in a name stays a `$`. Log axes therefore need plain tick labels.
    "pdf.fonttype": 42,
    "svg.fonttype": "none",
    "svg.hashsalt": "stratalyst",
    "savefig.dpi": 300,
}


class Panel:
    """A plot function, the one table that it draws, and its options."""

    def __init__(self, plot: Callable[..., Axes], table: pd.DataFrame, **options: Any) -> None:
        self.plot, self.table, self.options = plot, table, options


def style() -> AbstractContextManager[Any]:
    """The style, for the length of a ``with`` block. Draw and save inside it."""
    return mpl.style.context(["default", _STYLE])


def compose(
    panels: Sequence[Panel],
    *,
    columns: int = 2,
    width: Literal["single", "double"] = "double",
    height: float = 2.4,
) -> Figure:
    """Lettered panels in a figure 89 or 183 mm wide, each row ``height`` inches high."""
    columns = min(columns, len(panels))
    rows = -(-len(panels) // columns)
    figure = Figure(figsize=(WIDTHS[width], rows * height), layout="constrained")
    cells = figure.subfigures(rows, columns, squeeze=False).ravel()
    for letter, cell, panel in zip(ascii_lowercase, cells, panels, strict=False):
        panel.plot(panel.table, ax=cell.subplots(), **panel.options)
        if len(panels) > 1:
            cell.suptitle(letter, x=0.01, ha="left", fontsize=9, fontweight="bold")
    return figure


def colour(subtype: Any) -> str:
    """A subtype's colour, the same in every figure. Subtypes count from 1; anything else is grey."""
    return PALETTE[(int(subtype) - 1) % len(PALETTE)] if str(subtype).isdigit() else GREY


def shorten(name: Any, limit: int = 24) -> str:
    """A name that leaves room for the plot. The table beside the figure holds it whole."""
    text = " ".join(str(name).split())
    return text if len(text) <= limit else f"{text[: limit - 7]}…{text[-6:]}"


def plain_log(axis: Any) -> None:
    """Label a logarithmic axis with plain numbers."""
    low, high = axis.get_view_interval()
    steps = (1,) if high > 200 * low else (1, 2, 5)
    axis.set_major_locator(mpl.ticker.LogLocator(subs=steps, numticks=12))
    axis.set_major_formatter("{x:g}")
    axis.set_minor_formatter(mpl.ticker.NullFormatter())

"""Text around a plot: columns beside its rows, and a key to its colours below it. Distances are in points."""

from collections.abc import Iterable, Mapping
from typing import Any

from matplotlib.axes import Axes
from matplotlib.offsetbox import AnchoredOffsetbox, HPacker, TextArea, VPacker
from matplotlib.transforms import ScaledTranslation

from stratalyst.plots.style import SMALL, scaled
from stratalyst.plots.text import shorten, width_of

Key = dict[str, list[tuple[Any, str]]]
"""Under each title, colours with their meanings. None is white."""

_GAP = 6
_BOLD = 1.12
"""How much wider bold text is."""


def beside(ax: Axes, text: str, row: float, distance: float, **look: Any) -> None:
    """Write in a row: right of the axes if ``distance`` is positive, and else left of them."""
    ax.annotate(
        text,
        (int(distance > 0), row),
        (scaled(distance), 0),
        xycoords=ax.get_yaxis_transform(),
        textcoords="offset points",
        annotation_clip=False,
        va="center",
        fontsize=scaled(SMALL),
        **look,
    )


def columns(ax: Axes, cells: Mapping[str, Iterable[str]], heading_row: float = -1) -> None:
    """A table right of the axes, with a cell for each row from 0 on."""
    edge = 0.0
    for heading, values in cells.items():
        texts = list(values)
        edge += _GAP + SMALL * max(_BOLD * width_of(heading), *map(width_of, texts))
        beside(ax, heading, heading_row, edge, ha="right", weight="bold")
        for row, text in enumerate(texts):
            beside(ax, text, row, edge, ha="right")


def named(palette: Mapping[Any, str], names: Mapping[Any, str], limit: int = 60) -> list[tuple[Any, str]]:
    """A key's entries for these subtypes or classes."""
    labels = {group: f"{group}: {names[group]}" if group in names else group for group in palette}
    return [(palette[group], shorten(label, limit)) for group, label in labels.items()]


def draw_key(ax: Axes, key: Key, down: float = 4, left: float = 0) -> None:
    """Each title starts a line, which wraps before it is as wide as the panel."""
    assert ax.figure
    room = 0.8 * ax.figure.bbox.width * 72 / ax.figure.dpi / scaled(1)
    lines = []
    for title, entries in key.items():
        line, used = [_words(title, weight="bold")] * bool(title), _BOLD * SMALL * width_of(title)
        for colour, label in entries:
            needed = SMALL * (width_of(label) + 1.3) + _GAP
            if line and used + needed > room:
                lines.append(line)
                line, used = [], 0
            swatch = _words("■", color=colour) if colour else _words("□")
            line.append(HPacker(children=[swatch, _words(label)], pad=0, sep=scaled(2)))
            used += needed
        lines.append(line)
    rows: list[Any] = [HPacker(children=line, pad=0, sep=scaled(_GAP)) for line in lines]
    shift = ScaledTranslation(-scaled(left) / 72, -scaled(down) / 72, ax.figure.dpi_scale_trans)
    box = AnchoredOffsetbox(
        "upper left",
        child=VPacker(children=rows, pad=0, sep=scaled(2)),
        pad=0,
        borderpad=0,
        frameon=False,
        bbox_to_anchor=(0, 0),
        bbox_transform=ax.transAxes + shift,
    )
    ax.add_artist(box)


def _words(text: str, **look: Any) -> Any:
    return TextArea(text, textprops={"fontsize": scaled(SMALL), **look})

"""A matplotlib figure as files for print."""

from pathlib import Path
from string import ascii_lowercase
from typing import IO, Any

import matplotlib.pyplot as plt
from matplotlib.figure import Figure
from PIL import Image

from stratalyst.plots.style import numbers_behind
from stratalyst.storage.tables import write_csv

_DPI = 300
_UNDATED: dict[str, Any] = {"png": {"Software": None}, "pdf": {"CreationDate": None}, "svg": {"Date": None}}
_EDITABLE: Any = {"pdf.fonttype": 42, "svg.fonttype": "none", "svg.hashsalt": "stratalyst"}
_NO_LAYOUT: Any = {"figure.autolayout": False, "figure.constrained_layout.use": False}


def write_figure(folder: Path, name: str, figure: Figure, preview: IO[bytes]) -> None:
    """Write PNG, PDF and SVG, the numbers of each panel that one of our plots drew, and a small PNG to ``preview``.

    The figure is closed, so that a notebook does not show it a second time. It can still be changed and saved.
    """
    folder.mkdir(exist_ok=True)
    engine = figure.get_layout_engine()
    try:
        with plt.rc_context(_EDITABLE | _NO_LAYOUT):
            if engine:  # Left in place, or set to "none", it would draw the figure twice for every file.
                engine.execute(figure)
                figure.set_layout_engine(None)
            for kind, metadata in _UNDATED.items():
                figure.savefig(folder / f"{name}.{kind}", dpi=_DPI, metadata=metadata)
    finally:
        if engine:
            figure.set_layout_engine(engine)
        plt.close(figure)
    with Image.open(folder / f"{name}.png") as picture:
        small = picture.convert("RGB").resize(
            (picture.width * 2 // 5, picture.height * 2 // 5), Image.Resampling.BOX
        )
    small.quantize(128, Image.Quantize.FASTOCTREE).save(preview, "png")
    tables = numbers_behind(figure)
    for letter, table in zip(ascii_lowercase, tables, strict=False):
        if table is not None:
            write_csv(folder / (f"{name}_{letter}.csv" if len(tables) > 1 else f"{name}.csv"), table)

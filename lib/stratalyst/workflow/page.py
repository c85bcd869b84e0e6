"""What a notebook shows, which is also kept for the report: text, tables and figures."""

import html
import io
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

import pandas as pd
from IPython.display import Image, display

from stratalyst.errors import InputError
from stratalyst.parallel import show_progress
from stratalyst.plots.style import Panel
from stratalyst.workflow.files import write_json
from stratalyst.workflow.folder import KEPT, Folder
from stratalyst.workflow.kernel import MANAGED
from stratalyst.workflow.plan import REPORT
from stratalyst.workflow.report import drawn, write_report
from stratalyst.workflow.tables import flat, to_plain, write_csv


@dataclass
class Text:
    """Shown as it is, whatever a name in it looks like."""

    words: str
    strong: bool = False

    def __repr__(self) -> str:
        return self.words

    def _repr_html_(self) -> str:
        words = html.escape(self.words)
        return f'<p class="tex2jax_ignore mathjax_ignore">{f"<b>{words}</b>" if self.strong else words}</p>'


class Page:
    """One stage of a run. The runner keeps the folder's books; a notebook run by hand keeps them itself."""

    _open: ClassVar[list[Folder]] = []

    def __init__(self, folder: Folder, stage: str, prefix: str = "") -> None:
        self.folder, self.stage, self.path, self._prefix = folder, stage, folder.work / stage, prefix
        self._items: dict[str, dict[str, Any]] = {}
        self._by_hand = os.environ.get(MANAGED) != str(folder.path)
        show_progress.set(True)
        if self._by_hand:
            while self._open:  # The first cell may be run again.
                self._open.pop().unlock()
            for earlier in list(folder.plan)[: list(folder.plan).index(stage)]:
                if not folder.is_done(earlier):
                    raise InputError(
                        f"Run {earlier}.ipynb first, to its last cell and with the same parameters."
                    )
            folder.lock()
            self._open.append(folder)
            folder.begin(stage)

    def say(self, *sentences: str, kind: str = "text") -> None:
        """Show computed text. In the report a ``verdict`` comes first, and ``methods`` last."""
        words = " ".join(filter(None, sentences))
        if words:
            words = self._prefix + words if kind == "verdict" else words
            self._items[words] = {"kind": kind, "text": words}
            display(Text(words, strong=kind == "verdict"))

    def table(self, name: str, table: pd.DataFrame, caption: str, *, rows: int = 20) -> None:
        """Write ``tables/<name>.csv``, and show its first ``rows``."""
        write_csv(self.path / "tables" / f"{name}.csv", table)
        caption = self._prefix + caption
        self._items[f"table {name}"] = dict(
            kind="table", name=name, text=caption, rows=rows, table=to_plain(table)
        )
        if rows and len(table):
            display(Text(caption + (f" First {rows} of {len(table):,} rows." if len(table) > rows else "")))
            with pd.option_context("display.max_colwidth", None, "display.html.use_mathjax", False):
                display(flat(table).head(rows).round(3))

    def figure(self, name: str, caption: str, *panels: Panel, **layout: Any) -> None:
        """Show a figure, and keep its tables, from which it is drawn for print. ``layout`` is `compose`'s."""
        kept = [
            dict(plot=[p.plot.__module__, p.plot.__name__], table=to_plain(p.table), options=p.options)
            for p in panels
        ]
        drawing, preview = {"panels": kept, "layout": layout}, io.BytesIO()
        write_json(self.path / KEPT / f"{name}.json", drawing, indent=None)
        self._items[f"figure {name}"] = dict(
            kind="figure", name=name, text=self._prefix + caption, layout=layout
        )
        with drawn(drawing) as figure:
            figure.savefig(preview, format="png", dpi=100, metadata={"Software": None})
        display(Image(preview.getvalue()), Text(self._prefix + caption))

    def headline(self, **figures: float | None) -> None:
        """The few numbers by which a sweep compares its runs."""
        row = pd.DataFrame([figures], dtype=float)
        self.table("headline", row, "The figures by which runs are compared.", rows=0)

    def file(self, name: str) -> Path:
        """Where an earlier stage, or this one, left a file."""
        return next(path for stage in self.folder.plan if (path := self.folder.work / stage / name).exists())

    def finish(self) -> None:
        write_json(self.path / "page.json", list(self._items.values()), indent=None)
        if self._by_hand:
            self.folder.lock()
            try:
                self.folder.complete(self.stage)
                if self.stage == list(self.folder.plan)[-2]:
                    self.folder.begin(REPORT)
                    write_report(self.folder)
                    self.folder.complete(REPORT)
                self.folder.publish()
            finally:
                self.folder.unlock()

"""How a notebook saves a sentence, a table or a figure. Each lands at once, marked with what it rests on."""

import html
import io
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, Self
from urllib.parse import quote

import networkx as nx
import pandas as pd
from IPython.display import Image, display

from stratalyst.errors import InputError
from stratalyst.storage.figures import write_figure
from stratalyst.storage.files import digest, safe_name
from stratalyst.storage.folder import Folder, Record
from stratalyst.storage.tables import as_csv, flat, names_patients, text_columns, write_csv
from stratalyst.workflow.cells import rounded
from stratalyst.workflow.report import write_report

_LINKED = {
    "Report": "[^/]*",
    "Tables": "tables/.*",
    "Figures": "figures/.*pdf",
    "Model": "(shared_)?model/.*",
}
_WHOLE = "display.max_colwidth", None, "display.expand_frame_repr", False, "display.html.use_mathjax", False


@dataclass
class Text:
    """Shown as it is, whatever a name in it looks like, and followed by ``links`` from names to paths."""

    words: str
    strong: bool = False
    links: dict[str, str] = field(default_factory=dict)

    def __repr__(self) -> str:
        return " ".join([self.words, ", ".join(self.links)]).strip()

    def _repr_html_(self) -> str:
        words = f"<b>{html.escape(self.words)}</b>" if self.strong else html.escape(self.words)
        links = ", ".join(
            f'<a href="{quote(path)}">{html.escape(name)}</a>' for name, path in self.links.items()
        )
        return f'<p class="tex2jax_ignore mathjax_ignore" style="white-space: pre-line">{words} {links}</p>'


@dataclass(frozen=True, repr=False, kw_only=True)
class Results:
    """Saves one notebook's results. Saving under a name again replaces what had that name."""

    folder: Folder
    notebook: str
    header: Record
    """What opens ``run.json``."""
    in_batch: bool
    asked: Record | None = None
    """This notebook's own settings. Its report leaves out whatever it saved under others."""
    basis: dict[str, str] = field(default_factory=dict)
    """The id of each step that these results rest on."""
    ids: frozenset[str] = frozenset()
    prefix: str = ""
    """Opens each verdict and caption."""

    def begin(self, name: str, result: Any, **facts: Any) -> Self:
        """Results that rest on this ``result`` too. Once it is computed anew, and differs, they are outdated."""
        content = as_csv(result) if isinstance(result, pd.DataFrame) else repr(result)
        with self._saving("step", name, identity=digest(content), **facts):
            pass
        later = self._after(name)
        return replace(later, prefix=self.prefix or later.prefix)

    def say(self, name: str, *sentences: str, kind: Literal["text", "verdict", "methods"] = "text") -> None:
        """Show computed text, and keep it for the report, which has a section for ``methods``."""
        words = " ".join(filter(None, sentences))
        words = self.prefix + words if kind == "verdict" else words
        with self._saving(kind, name, text=words):
            display(Text(words, strong=kind == "verdict"))

    def table(self, name: str, table: pd.DataFrame, caption: str, *, rows: int = 20) -> None:
        """Write ``tables/<name>.csv``, and show its first ``rows``. The report omits one that names patients."""
        table, caption, texts = flat(table), self.prefix + caption, text_columns(table)
        in_report = 0 if names_patients(table, self.ids) else rows
        with self._saving("table", name, text=caption, rows=in_report, texts=texts) as scratch:
            write_csv(scratch / "tables" / f"{name}.csv", table)
        if rows and len(table):
            display(Text(caption + (f" First {rows} of {len(table):,} rows." if len(table) > rows else "")))
            with pd.option_context(*_WHOLE):
                display(rounded(table.head(rows)))

    def figure(self, name: str, figure: Any, caption: str) -> None:
        """Write any matplotlib figure, or that of any axes, to ``figures/`` as PDF, SVG and PNG, and show it."""
        figure, caption, preview = figure.get_figure(root=True), self.prefix + caption, io.BytesIO()
        with self._saving("figure", name, text=caption, inches=figure.get_figwidth()) as scratch:
            write_figure(scratch / "figures", name, figure, preview)
        display(Image(preview.getvalue()), Text(caption))

    def network(self, name: str, graph: nx.Graph) -> None:
        """Write ``tables/<name>.graphml``, which Cytoscape opens."""
        with self._saving("network", name) as scratch:
            (scratch / "tables").mkdir()
            nx.write_graphml(graph, scratch / "tables" / f"{name}.graphml")

    def report(self) -> None:
        """Write ``report.html`` and ``tables.xlsx`` from the current results, and remove the outdated ones."""
        self._check_basis()
        current = [record for record in self.folder.current() if record["kind"] != "report"]
        kept = [r for r in current if r["notebook"] != self.notebook or r["asked"] in (None, self.asked)]
        shown = [record for record in kept if record["kind"] != "step" and self.folder.is_intact(record)]
        if not any(record["kind"] == record["name"] == "verdict" for record in shown):
            raise InputError(
                "There is no verdict for this fit and these settings yet: run the cells above first."
            )
        missing = [r["name"] for r in self.folder.records() if "text" in r and r not in shown]
        basis = {record["name"]: record["id"] for record in kept if record["kind"] == "step"}
        with replace(self, basis=basis)._saving("report", "report", used=self.asked or {}) as scratch:
            write_report(scratch, self.folder, shown, self.header, self.asked or {})
        self.folder.keep_only([*kept, *(r for r in self.folder.records() if r["kind"] == "report")])
        if missing:
            display(Text(f"Not in the report, as they are outdated or were edited: {', '.join(missing)}."))
        self.finish()

    def finish(self) -> None:
        """Bring ``run.json`` up to date, and link each file that this notebook wrote."""
        self._check_basis()
        finished = self.folder.summarise(self.header)["finished"]
        if not finished and not self.in_batch and (self.folder.path / "report.html").exists():
            display(Text("The report in this folder is of earlier results. The last notebook renews it."))
        own = [name for r in self.folder.current() if r["notebook"] == self.notebook for name in r["files"]]
        home = Path(".." if self.in_batch else os.path.relpath(self.folder.path))
        for title, pattern in _LINKED.items():
            if links := {name: (home / name).as_posix() for name in own if re.fullmatch(pattern, name)}:
                display(Text(f"{title}, in {home.as_posix()}:", strong=True, links=links))

    def _after(self, step: str) -> Self:
        record = self.folder.steps()[step]
        return replace(self, basis=record["of"] | {step: record["id"]})

    def _check_basis(self) -> None:
        steps = {name: record["id"] for name, record in self.folder.steps().items()}
        if changed := [name for name, known in self.basis.items() if steps.get(name) != known]:
            raise InputError(
                f"This cell's inputs are out of date, since the {changed[0]} has changed: run this notebook again "
                "from its first cell."
            )

    @contextmanager
    def _saving(self, kind: str, name: str, **facts: Any) -> Iterator[Path]:
        if name != safe_name(name):
            raise InputError(
                f"{name!r} cannot name a file. Use letters, digits and `_`, as in {safe_name(name)!r}."
            )
        if kind == "step" and name in self.basis:
            raise InputError(f"These results already rest on a step named {name!r}. Choose another name.")
        self._check_basis()
        record = {"kind": kind, "name": name, "notebook": self.notebook, "by_hand": not self.in_batch}
        with self.folder.saving(record | {"of": self.basis, "asked": self.asked} | facts) as scratch:
            yield scratch
        if kind == "step":
            self.folder.summarise(self.header)


def open_results(notebook: str, namespace: Mapping[str, Any]) -> Results:
    """Results that belong to no one study, such as a sweep's summary, in the ``folder`` of ``namespace``."""
    home, draft = Path(namespace["folder"]).absolute(), namespace.get("draft_folder")
    if Folder(home).summary().get("parameters"):
        raise InputError(f"{home} holds a study's results: choose a `folder` of its own.")
    header = {"name": f"{home.parent.name} sweep"}
    return Results(folder=Folder(Path(draft or home)), notebook=notebook, header=header, in_batch=bool(draft))

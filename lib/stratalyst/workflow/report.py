"""The last stage: figures for print, the workbook and ``report.html``, all from what the notebooks kept."""

import base64
import io
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from importlib.resources import files
from string import ascii_lowercase
from typing import Any

import jinja2
import yaml
from matplotlib.figure import Figure

from stratalyst.errors import InputError
from stratalyst.plots.style import Panel, compose, style
from stratalyst.workflow.files import read_json
from stratalyst.workflow.folder import KEPT, Folder
from stratalyst.workflow.plan import REPORT, STAGES
from stratalyst.workflow.tables import as_csv, from_plain, write_csv, write_workbook

_UNDATED: dict[str, Any] = {"pdf": {"CreationDate": None}, "svg": {"Date": None}, "png": {}}


@contextmanager
def drawn(drawing: dict[str, Any]) -> Iterator[Figure]:
    """A kept figure, in the project's style for as long as the block lasts."""
    panels = []
    for panel in drawing["panels"]:
        module, name = panel["plot"]
        if not module.startswith("stratalyst.plots."):
            raise InputError(
                f"A kept figure is drawn by a function of stratalyst.plots, not {module}.{name}."
            )
        panels.append(
            Panel(getattr(import_module(module), name), from_plain(panel["table"]), **panel["options"])
        )
    with style():
        figure = compose(panels, **drawing["layout"])
        if engine := figure.get_layout_engine():  # Left in place, it would draw twice for every file saved.
            engine.execute(figure)
            figure.set_layout_engine(None)
        yield figure


def for_print(kept: str) -> dict[str, bytes]:
    """A kept figure in three formats, and each panel's table, by the endings of their file names."""
    drawing, made = json.loads(kept), {}
    for letter, panel in zip(ascii_lowercase, drawing["panels"], strict=False):
        suffix = f"_{letter}" if len(drawing["panels"]) > 1 else ""
        made[f"{suffix}.csv"] = as_csv(from_plain(panel["table"])).encode()
    with drawn(drawing) as figure:
        for kind, metadata in _UNDATED.items():
            figure.savefig(file := io.BytesIO(), format=kind, metadata=metadata)
            made[f".{kind}"] = file.getvalue()
    return made


def write_report(folder: Folder, draw: Callable[[str], dict[str, bytes]] = for_print) -> None:
    home = folder.work / REPORT
    (home / "figures").mkdir()
    stages = [stage for stage in folder.plan if stage != REPORT]
    pages = [
        [item | {"stage": stage} for item in read_json(folder.work / stage / "page.json")] for stage in stages
    ]
    items = [
        item for page in (pages[-1], *pages[:-1]) for item in page
    ]  # The results, then what they rest on.
    sheets = {}
    for item in items:
        if item["kind"] == "figure":
            made = draw((folder.work / item["stage"] / KEPT / f"{item['name']}.json").read_text("utf-8"))
            for ending, content in made.items():
                (home / "figures" / f"{item['name']}{ending}").write_bytes(content)
            item["image"] = base64.b64encode(made[".png"]).decode()
        elif item["kind"] == "table":
            table = sheets[item["name"]] = from_plain(item["table"])
            item["length"] = len(table)
            item["html"] = table.head(item["rows"] * 3).to_html(
                index=False, border=0, na_rep="", float_format=_number
            )
    write_workbook(home / "tables.xlsx", sheets)
    write_csv(
        home / "figures" / "index.csv",
        from_plain(
            {key: [i[key] for i in items if i["kind"] == "figure"] for key in ("name", "stage", "text")}
        ),
    )
    template = jinja2.Template(files(__package__).joinpath("report.html").read_text("utf-8"), autoescape=True)
    methods = [item["text"] for page in pages for item in page if item["kind"] == "methods"]
    page = template.render(items=items, methods=methods, settings=_settings(folder, stages), **folder.header)
    (home / "report.html").write_text(page, "utf-8")


def _settings(folder: Folder, stages: list[str]) -> str:
    """The parameters that shaped the result, with files by name alone: the report leaves this machine."""
    used = {key for kind in STAGES.values() for stage in stages for key in kind.get(stage, ())}
    paths = [path for inputs in folder.header.get("inputs", {}).values() for path in inputs]

    def shown(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: shown(inner) for key, inner in value.items() if inner not in (None, {}, [])}
        is_path = isinstance(value, str) and value and any(path.startswith(value) for path in paths)
        return value.replace("\\", "/").rpartition("/")[2] if is_path else value

    settings = shown(
        {key: value for key, value in folder.header.get("parameters", {}).items() if key in used}
    )
    return (
        yaml.safe_dump(settings, sort_keys=False, default_flow_style=None, allow_unicode=True)
        if settings
        else ""
    )


def _number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3g}"

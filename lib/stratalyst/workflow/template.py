"""A new study's folder, and the page of the manual on parameters. Both are written from `Parameters`."""

import json
import textwrap
from pathlib import Path

from pydantic import BaseModel

from stratalyst.errors import InputError
from stratalyst.workflow.files import read_json, write_json
from stratalyst.workflow.parameters import Parameters
from stratalyst.workflow.study import safe_name, section_of, shipped

_SECTIONS = {
    key: model
    for key in Parameters.model_fields
    if key != "independent" and (model := section_of(Parameters, key))
}


def start_study(folder: Path) -> Path:
    """Copy the notebooks, set to read a new parameter file, and give that file's path."""
    path, notebooks = folder / "params.yaml", sorted(shipped("notebooks").glob("*.ipynb"))
    for target in (path, *(folder / "notebooks" / notebook.name for notebook in notebooks)):
        if target.exists():
            raise InputError(f"{target} exists already, and nothing was changed.")
    for notebook in notebooks:
        content = read_json(notebook)
        for cell in content["cells"]:
            if cell["cell_type"] == "code":
                source = [
                    'study = "../params.yaml"\n' if s.startswith("study = ") else s for s in cell["source"]
                ]
                cell.update(source=source, outputs=[], execution_count=None)
        write_json(folder / "notebooks" / notebook.name, content)
    lines = [
        "## Paths are relative to this file. A commented key shows its default.",
        f"name: {json.dumps(safe_name(folder.resolve().name), ensure_ascii=False)}",
        "out: results",
        "notebooks: notebooks",
        *_commented(Parameters, "", ("name", "out", "notebooks")),
    ]
    for key, model in _SECTIONS.items():
        lines += ["", f"{key}:"]
        if key == "data":
            lines += [
                "  ## Replace the next line by `mutations` and `survival`, or by `expression` and `labels`."
            ]
            lines += ["  cohort: demo", ""]
        lines += _commented(model, "  ", ("cohort",))
    path.write_text("\n".join(lines) + "\n", "utf-8")
    return path


def parameter_tables() -> str:
    """Markdown tables of every parameter."""
    parts = []
    titled: dict[str, type[BaseModel]] = {"Top level": Parameters}
    for title, model in (titled | {f"`{key}`": own for key, own in _SECTIONS.items()}).items():
        rows = [
            f"| `{key}` | {'' if value == 'null' else f'`{value}`'} | {text} |"
            for key, value, text in _fields(model)
        ]
        parts += [f"### {title}", "", "| Key | Default | Meaning |", "|---|---|---|", *rows, ""]
    return "\n".join(parts)


def _fields(model: type[BaseModel]) -> list[tuple[str, str, str]]:
    return [
        (key, json.dumps(field.default, default=str).replace('"', ""), field.description or "")
        for key, field in model.model_fields.items()
        if model is not Parameters or key not in _SECTIONS
    ]


def _commented(model: type[BaseModel], indent: str, given: tuple[str, ...]) -> list[str]:
    lines = []
    for key, value, text in _fields(model):
        if key not in given:
            lines += textwrap.wrap(text, 100, initial_indent=f"{indent}## ", subsequent_indent=f"{indent}## ")
            lines.append(f"{indent}# {key}: {value}")
    return lines

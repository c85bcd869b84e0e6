"""Write the tables of docs/parameters.md, and a new study's commented file, from the descriptions in the code."""

import json
import textwrap
from pathlib import Path

from pydantic import BaseModel

from stratalyst.checking import section_of
from stratalyst.workflow.parameters import STUDIES, Parameters

ROOT = Path(__file__).parents[1]
SECTIONS = {
    key: model
    for key in Parameters.model_fields
    if key not in STUDIES[1:] and (model := section_of(Parameters, key))
}


def described(model: type[BaseModel]) -> list[tuple[str, str, str]]:
    """Each key that is no section, with its default as YAML and its description."""
    return [
        (key, json.dumps(field.default, default=str).replace('"', ""), field.description or "")
        for key, field in model.model_fields.items()
        if model is not Parameters or key not in SECTIONS
    ]


def tables() -> str:
    parts = []
    for title, model in {
        "Top level": Parameters,
        **{f"`{key}`": own for key, own in SECTIONS.items()},
    }.items():
        parts += [f"### {title}", "", "| Key | Default | Meaning |", "|---|---|---|"]
        for key, value, text in described(model):
            parts.append(f"| `{key}` | {'' if value == 'null' else f'`{value}`'} | {text} |")
        parts.append("")
    return "\n".join(parts)


def commented(model: type[BaseModel], indent: str, given: tuple[str, ...]) -> list[str]:
    lines = []
    for key, value, text in described(model):
        if key not in given:
            lines += textwrap.wrap(text, 100, initial_indent=f"{indent}## ", subsequent_indent=f"{indent}## ")
            lines.append(f"{indent}# {key}: {value}")
    return lines


def commented_file() -> str:
    lines = ["## Paths are relative to this file. A commented key shows its default."]
    lines += ["name: my_study", "out: results", "notebooks: notebooks"]
    lines += commented(Parameters, "", ("name", "out", "notebooks"))
    for key, model in SECTIONS.items():
        lines += ["", f"{key}:"]
        if key == "data":
            hint = "  ## Replace the next line by `mutations` or `expression`, with `survival` or `labels`."
            lines += [hint, "  cohort: demo", ""]
        lines += commented(model, "  ", ("cohort",))
    return "\n".join(lines) + "\n"


def pages() -> dict[Path, str]:
    manual = ROOT / "docs/parameters.md"
    opening, heading, _ = manual.read_text("utf-8").partition("## Every parameter\n\n")
    return {
        manual: opening + heading + tables(),
        ROOT / "lib/stratalyst/workflow/params.yaml": commented_file(),
    }


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, "utf-8")

"""``report.html`` and the workbook, from the results that the notebooks saved."""

import base64
from importlib.resources import files
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd
import yaml

from stratalyst.storage.folder import Folder, Record
from stratalyst.storage.provenance import versions
from stratalyst.storage.tables import read_csv, write_csv, write_workbook


def write_report(
    target: Path, folder: Folder, last: str, records: list[Record], header: Record, asked: Record
) -> None:
    """Write to ``target``. The results of the ``last`` notebook come first, and then what they rest on."""
    records = sorted(records, key=lambda record: record["notebook"])
    items = [dict(record) for record in sorted(records, key=lambda record: record["notebook"] != last)]
    items.sort(
        key=lambda item: (item["kind"], item["name"]) != ("verdict", "independent")
    )  # The strongest test.
    figures = [item for item in items if item["kind"] == "figure"]
    for item in figures:
        item["image"] = base64.b64encode((folder.path / f"figures/{item['name']}.png").read_bytes()).decode()
    index = [(item["name"], item["notebook"], item["text"]) for item in figures]
    write_csv(target / "figures/index.csv", pd.DataFrame(index, columns=["name", "stage", "text"]))

    sheets = {}
    for item in [item for item in items if item["kind"] == "table"]:
        table = sheets[item["name"]] = read_csv(folder.path / f"tables/{item['name']}.csv", item["texts"])
        item["length"] = len(table)
        item["html"] = table.head(item["rows"] * 3).to_html(
            index=False, border=0, na_rep="", float_format=_number
        )
    write_workbook(target / "tables.xlsx", sheets)

    used = {key: value for step in folder.steps().values() for key, value in step.get("used", {}).items()}
    settings = _for_others(used | asked)
    template = jinja2.Template(files(__package__).joinpath("report.html").read_text("utf-8"), autoescape=True)
    page = template.render(
        items=items,
        methods=[record["text"] for record in records if record["kind"] == "methods"],
        settings=settings
        and yaml.safe_dump(settings, sort_keys=False, default_flow_style=None, allow_unicode=True),
        name=header["name"],
        versions=versions(),
    )
    (target / "report.html").write_text(page, "utf-8")


def _for_others(value: Any, key: str = "") -> Any:
    """The report leaves this machine: files go by name alone, and `keep`, which may list patients, by column."""
    if isinstance(value, dict) and key != "keep":
        return {name: _for_others(own, name) for name, own in value.items() if own not in (None, {}, [])}
    if isinstance(value, str) and Path(value).is_absolute():
        return Path(value).name
    return list(value) if key == "keep" else value


def _number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3g}"

"""``report.html`` and the workbook, from the results that the notebooks saved, in the order of ``outline.yaml``."""

import base64
import re
from collections import Counter
from importlib.resources import files
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd
import yaml

from stratalyst.headings import capitalised
from stratalyst.storage.folder import Folder, Record
from stratalyst.storage.provenance import versions
from stratalyst.storage.tables import read_csv, write_csv, write_workbook
from stratalyst.workflow.cells import as_given, readable

Sections = dict[str, list[Record]]

_PARTS = ("opening", "results", "appendix")
_KINDS = ("verdict", "text", "figure", "table")
"""What a section shows, in the order that results of one name take."""
_ONLY_IN_FILES = {
    "markers": ["rank", "mutated", "others_mutated", "patients", "others", "expected"],
    "pathways": ["altered", "patients", "expected"],
}
"""Counts whose shares the report shows."""


def write_report(target: Path, folder: Folder, records: list[Record], header: Record, asked: Record) -> None:
    """Write the report, the workbook and the index of figures to ``target``."""
    items = [dict(record) for record in sorted(records, key=lambda record: record["notebook"])]
    figures, tables = ([item for item in items if item["kind"] == kind] for kind in ("figure", "table"))
    index = [(item["name"], item["notebook"], item["text"]) for item in figures]
    write_csv(target / "figures/index.csv", pd.DataFrame(index, columns=["name", "stage", "text"]))
    sheets = {
        item["name"]: read_csv(folder.path / f"tables/{item['name']}.csv", item["texts"]) for item in tables
    }
    write_workbook(target / "tables.xlsx", sheets)

    for item in figures:
        item["image"] = base64.b64encode((folder.path / f"figures/{item['name']}.png").read_bytes()).decode()
    outline = yaml.safe_load(_resource("outline.yaml"))
    titled = {name for part in _PARTS for titles in outline[part].values() for name in titles}
    ours = titled - {"known_classes"}  # Its columns are the user's classes.
    for item in tables:
        table = sheets[item["name"]].drop(columns=_ONLY_IN_FILES.get(item["name"], []), errors="ignore")
        formatted = readable if item["name"] in ours else as_given
        item |= {"length": len(table), "shown": formatted(table.head(item["rows"]))}
    parts = _arranged([item for item in items if item["kind"] in _KINDS], outline)
    generator_last = sorted(items, key=lambda item: item["name"] == "generator")
    methods = [item["text"] for item in generator_last if item["kind"] == "methods"]

    used = {key: value for step in folder.steps().values() for key, value in step.get("used", {}).items()}
    settings = _for_others(used | asked)
    page = jinja2.Template(_resource("report.html"), autoescape=True).render(
        **parts,
        methods=methods,
        terms=_terms_used(outline["terms"], parts, methods),
        has_network=any(item["kind"] == "network" and item["name"] == "subnetwork" for item in items),
        settings=settings
        and yaml.safe_dump(settings, sort_keys=False, default_flow_style=None, allow_unicode=True),
        name=header["name"],
        versions=versions(),
    )
    (target / "report.html").write_text(page, "utf-8")


def _arranged(items: list[Record], outline: Record) -> dict[str, Sections]:
    """The ``opening``, ``results`` and ``appendix``, each figure and table with its ``title`` and ``number``."""
    left = [item for item in items if item["kind"] != "table" or len(item["shown"])]
    parts: dict[str, Sections] = {part: {} for part in _PARTS}
    for part, sections in parts.items():
        for heading, titles in outline[part].items():
            places = list(titles)
            own = [item | {"title": titles[item["name"]]} for item in left if item["name"] in titles]
            left = [item for item in left if item["name"] not in titles]
            if own:
                own.sort(key=lambda item: (places.index(item["name"]), _KINDS.index(item["kind"])))
                sections[heading] = own
    if left:
        parts["results"][outline["further"]] = left

    counts: Counter[str] = Counter()
    for item in _every_item(parts):
        counts[item["kind"]] += 1
        item |= {
            "number": counts[item["kind"]],
            "title": item.get("title") or capitalised(item["name"].replace("_", " ")),
        }
    return parts


def _every_item(parts: dict[str, Sections]) -> list[Record]:
    return [item for sections in parts.values() for items in sections.values() for item in items]


def _terms_used(terms: dict[str, str], parts: dict[str, Sections], methods: list[str]) -> dict[str, str]:
    """An abbreviation counts only in capitals. A term that another's explanation uses is explained too."""
    items = _every_item(parts)
    cells = [item["shown"].to_csv() for item in items if "shown" in item]
    words = " ".join([*methods, *cells, *(item["text"] for item in items)])

    def within(text: str) -> dict[str, str]:
        patterns = {
            term: re.compile(rf"\b{re.escape(term)}s?\b", 0 if term.isupper() else re.I) for term in terms
        }
        return {term: terms[term] for term, pattern in patterns.items() if pattern.search(text)}

    return within(" ".join([words, *within(words).values()]))


def _resource(name: str) -> str:
    return files(__package__).joinpath(name).read_text("utf-8")


def _for_others(value: Any, key: str = "") -> Any:
    """The report leaves this machine: files go by name alone, and `keep`, which may list patients, by column."""
    if isinstance(value, dict) and key != "keep":
        return {name: _for_others(own, name) for name, own in value.items() if own not in (None, {}, [])}
    if isinstance(value, str) and Path(value).is_absolute():
        return Path(value).name
    return list(value) if key == "keep" else value

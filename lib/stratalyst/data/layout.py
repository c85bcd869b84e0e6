"""Which files a path stands for: the contents of a folder, and the neighbours that a format implies."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from stratalyst.errors import InputError


@dataclass(frozen=True, eq=False)
class InMemory:
    """A frame or a graph that stands where a path could. It has no neighbours."""

    value: Any = field(repr=False)
    name: str

    def __str__(self) -> str:
        return f"<{self.name}>"

    def __deepcopy__(self, memo: Any) -> "InMemory":
        return self


def _first(folder: Path, pattern: str) -> Path | None:
    found = (path for path in folder.glob("*") if re.fullmatch(pattern + r"(\.gz)?", path.name, re.I))
    return min(found, default=None)


def _study_calls(folder: Path) -> Path | None:
    return _first(folder, r"data_mutations(_extended)?\.(txt|tsv|maf)")


def study_table(path: Path | InMemory, level: str) -> Path | None:
    """The "patient" or "sample" table of the cBioPortal study whose folder or mutation file is ``path``."""
    if isinstance(path, InMemory):
        return None
    folder = path.parent if path.name.lower().startswith("data_mutations") else path
    return _first(folder, rf"data_clinical_{level}s?\.(txt|tsv)")


def sequenced_list(path: Path | InMemory) -> Path | None:
    """A cBioPortal study's list of the samples that were sequenced."""
    table = study_table(path, "sample")
    return table and _first(table.parent / "case_lists", r"cases_sequenced\.txt")


def mutation_files(path: Path) -> list[Path]:
    """The file itself, a study's mutation file, or the files of a folder at any depth, as GDC nests them."""
    if not path.is_dir():
        return [path]
    if calls := _study_calls(path):
        return [calls]
    files = sorted(file for file in path.rglob("[!.]*") if file.is_file())
    mafs = [file for file in files if re.search(r"\.maf(\.txt)?(\.gz)?$", file.name, re.I)]
    table = r"(?!manifest|annotations|readme).*\.(txt|tsv|csv)(\.gz)?"
    files = mafs or [file for file in files if re.fullmatch(table, file.name, re.I)]
    if not files:
        raise InputError(f"The folder {path} holds no MAF files and no cBioPortal study.")
    return files


def survival_file(path: Path) -> Path:
    """The file itself, or the patient table of a study's folder."""
    return study_table(path, "patient") or path if path.is_dir() else path


def string_info(links: Path) -> Path | None:
    """The protein info file that STRING publishes beside a links file."""
    name = re.match(r"(\d+)\.protein\..*links", links.name)
    return _first(links.parent, rf"{name[1]}\.protein\.info.*\.txt") if name else None


def class_file(expression: Path | InMemory) -> Path | None:
    """The CLS file that shares its name with a GCT file."""
    if isinstance(expression, InMemory):
        return None
    name = re.fullmatch(r"(.*)\.gct(\.gz)?", expression.name, re.I)
    return _first(expression.parent, re.escape(name[1]) + r"\.cls") if name else None

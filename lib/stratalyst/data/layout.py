"""Which files a path stands for: the contents of a folder, and the neighbours that a format implies."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from stratalyst.data.text import read_lines
from stratalyst.errors import InputError

_STUDY_FILES = {
    "MAF": r"data_mutations(_extended)?",
    "PATIENT_ATTRIBUTES": r"data_clinical_patients?",
    "SAMPLE_ATTRIBUTES": r"data_clinical_samples?",
    "GENE_PANEL_MATRIX": r"data_gene_(panel_)?matrix",
}
"""cBioPortal's kinds of data, and the names that their files have unless a meta file gives another."""


@dataclass(frozen=True, eq=False)
class InMemory:
    """A frame or a graph that stands where a path could. It has no neighbours."""

    value: Any = field(repr=False)
    name: str

    def __str__(self) -> str:
        return f"<{self.name}>"

    def __deepcopy__(self, memo: Any) -> InMemory:
        return self


def _matching(folder: Path, pattern: str, among: str = "*") -> list[Path]:
    name = re.compile(rf"({pattern})(\.gz)?", re.I)
    return sorted(path for path in folder.glob(among) if name.fullmatch(path.name))


def _first(folder: Path, pattern: str) -> Path | None:
    return next(iter(_matching(folder, pattern)), None)


def fields_of(path: Path) -> dict[str, str]:
    """The "name: value" lines of a cBioPortal meta file, case list or gene panel."""
    pairs = (line.partition(":") for line in read_lines(path))
    return {name.strip(): value.strip() for name, colon, value in pairs if colon}


def _study_folder(mutations: Path) -> Path:
    return mutations.parent if mutations.name.lower().startswith("data_mutations") else mutations


def study_file(path: Path | InMemory, kind: str) -> Path | None:
    """One of the `_STUDY_FILES` of the cBioPortal study whose folder or mutation file is ``path``."""
    if isinstance(path, InMemory):
        return None
    for meta in map(fields_of, _matching(_study_folder(path), r"meta_.*\.txt")):
        if meta.get("datatype") == kind and "uncalled" not in meta.get("stable_id", ""):
            if named := _first(_study_folder(path), re.escape(meta.get("data_filename", ""))):
                return named
            break
    return _first(_study_folder(path), rf"{_STUDY_FILES[kind]}\.(txt|tsv|maf)")


def sequenced_list(path: Path | InMemory) -> Path | None:
    """A cBioPortal study's list of the samples that were sequenced, which its ``stable_id`` marks."""
    if isinstance(path, InMemory):
        return None
    folder = _study_folder(path) / "case_lists"
    lists = _matching(folder, r"[^.].*\.txt")
    marked = (file for file in lists if fields_of(file).get("stable_id", "").endswith("_sequenced"))
    return next(marked, None) or _first(folder, r"cases_sequenced\.txt")


def panel_files(path: Path | InMemory) -> list[Path]:
    """The gene panels of a cBioPortal study, in its folder or in one below."""
    if isinstance(path, InMemory):
        return []
    pattern = r"data_gene_panel_(?!matrix).*\.txt"
    return _matching(_study_folder(path), pattern) + _matching(_study_folder(path), pattern, "*panel*/*")


def files_in(path: Path) -> list[Path]:
    """The file itself, or a folder's tables at any depth, as GDC nests them."""
    if not path.is_dir():
        return [path]
    table = r"(?!\.|manifest|annotations|readme|gdc_).*\.(maf|txt|tsv|csv|tab|counts?)"
    if not (files := _matching(path, table, "**/*")):
        raise InputError(f"The folder {path} holds no MAF files, no other tables and no cBioPortal study.")
    return files


def mutation_files(path: Path) -> list[Path]:
    """The file itself, a study's mutation file, or a folder's MAF files, or else all of its tables."""
    if not path.is_dir():
        return [path]
    if calls := study_file(path, "MAF"):
        return [calls]
    mafs = _matching(path, r"[^.].*\.maf(\.txt)?", "**/*")
    return mafs or _matching(path, r".*\.vcf", "**/*") or files_in(path)


def survival_file(path: Path) -> Path:
    """The file itself, or the patient table in the folder of a study or of a GDC export."""
    if not path.is_dir():
        return path
    return study_file(path, "PATIENT_ATTRIBUTES") or _first(path, r"clinical\.tsv") or path


def follow_up_file(clinical: Path) -> Path | None:
    """The visits that GDC exports beside its clinical table."""
    return _first(clinical.parent, r"follow_up\.tsv")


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

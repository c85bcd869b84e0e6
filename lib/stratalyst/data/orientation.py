"""Which side of a table names the genes, and which the samples."""

import re
from collections.abc import Collection

from stratalyst.data.cells import few, key
from stratalyst.data.ids import ID_COLUMNS, loose, patient_of
from stratalyst.data.in_memory import FrameTable
from stratalyst.data.tables import Table
from stratalyst.errors import InputError

_SAMPLE_LIKE = re.compile(r"(TCGA|GSM|SRR|GTEX)[-._\d].*|(p|pt|s|pat|sample|patient|case)[-._ ]?\d+", re.I)
_GENE_LIKE = re.compile(r"(ENS[A-Z]*G|ILMN|g|gene|probe)[-._ ]?\d[.\d]*|.*_at|(ZNF|SLC|C\d+orf)\d.*", re.I)
_WELL_KNOWN = frozenset(
    "TP53 KRAS EGFR PIK3CA PTEN BRAF APC NF1 RB1 BRCA1 BRCA2 IDH1 FLT3 MYC TTN ACTB GAPDH".split()  # noqa: SIM905
)
_GENE_CORNER = re.compile(r"(hugo|entrez|ensembl|gene|probe|feature|symbol|idref|transcript).*")


def is_gene(name: str) -> bool:
    return bool(name.upper() in _WELL_KNOWN or _GENE_LIKE.fullmatch(name))


def is_sample(name: str, known: Collection[str]) -> bool:
    is_known = loose(patient_of(name)) in known and key(name) not in ID_COLUMNS.split()
    return bool(is_known or _SAMPLE_LIKE.fullmatch(name))


def are_genes(first: Collection[str], second: Collection[str], known: Collection[str]) -> bool | None:
    """Whether ``first`` names the genes and ``second`` the samples, the reverse, or None if they don't show.

    ``known`` holds the `loose` ids of samples or patients from another file.
    """

    def matched(names: Collection[str]) -> float:
        names = _thinned(names)
        hits = sum(loose(name) in known or loose(patient_of(name)) in known for name in names)
        return hits / max(len(names), 1)

    def gene_like(names: Collection[str]) -> float:
        signs = [bool(_GENE_LIKE.fullmatch(n)) - bool(_SAMPLE_LIKE.fullmatch(n)) for n in _thinned(names)]
        return sum(signs) / max(len(signs), 1) + 2 * any(name.upper() in _WELL_KNOWN for name in names)

    for lead in (matched(second) - matched(first), gene_like(first) - gene_like(second)):
        if abs(lead) > 0.3:
            return lead > 0
    return None


def _thinned(names: Collection[str]) -> list[str]:
    """At most about a thousand of the names, evenly spaced."""
    return list(names)[:: 1 + len(names) // 1000]


def genes_in_rows(table: Table, rows: list[str], columns: list[str], known: Collection[str]) -> bool:
    if (shown := are_genes(rows, columns, known)) is not None:
        return shown
    corner = key(table.header[0])
    if _GENE_CORNER.fullmatch(corner) or table.gct_sizes:
        return True
    if isinstance(table, FrameTable):  # As everywhere in this library, a frame's rows are its samples.
        return False
    shorter, longer = sorted((len(rows), len(columns)))
    if longer >= max(1000, 5 * shorter) and table.head and not set(table.head[0][1:]) <= {"0", "1"}:
        return len(rows) == longer  # Expression has many genes. Mutations may be a small panel.
    if corner in ID_COLUMNS.split() and corner != "id":
        return False
    raise InputError(
        f"{table.name}: the names do not show whether the genes are the rows ({few(rows, 3)}) or the columns "
        f"({few(columns, 3)}). Set `orientation` to genes_in_rows or genes_in_columns."
    )

"""Read counts as STAR, HTSeq and featureCounts write them: a file for each sample, or one table."""

from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd

from stratalyst.data import layout
from stratalyst.data.cells import clean, few, key
from stratalyst.data.cohort import Account
from stratalyst.data.ids import names_of_files
from stratalyst.data.limits import check_shape
from stratalyst.data.matrix import Matrix
from stratalyst.data.tables import Table
from stratalyst.errors import InputError

_FEATURE_COUNTS = ["geneid", "chr", "start", "end", "strand", "length"]
_GDC_STAR = {"gene": "geneid", "count": "unstranded", "symbol": "genename"}
"""Of its three kinds of count, GDC itself uses the unstranded."""
_TALLIES = r"__|N_(unmapped|multimapping|noFeature|ambiguous)$"


def is_feature_counts(table: Table) -> bool:
    return list(map(key, table.header[:6])) == _FEATURE_COUNTS


def has_tallies(names: pd.Index) -> bool:
    """Whether these rows include those in which STAR and HTSeq count the reads that went to no gene."""
    return bool(names.astype(str).str.match(_TALLIES).any())


def one_sample(table: Table) -> pd.DataFrame | None:
    """By gene, the ``count`` and any ``symbol`` in one sample's file; None if it is no such file."""
    header, headless = list(map(key, table.header)), False
    if set(_GDC_STAR.values()) <= set(header):
        places = {role: header.index(name) for role, name in _GDC_STAR.items()}
    elif is_feature_counts(table) and len(header) == 7:
        places = {"gene": 0, "count": 6}
    elif header[0] == "nunmapped" and len(header) == 4:
        headless, places = True, {"gene": 0, "count": 1}
    elif len(header) in (2, 3) and header[-1].isdigit() and not header[-2].isdigit():
        headless, places = True, {"gene": 0, "count": len(header) - 1}
    else:
        return None
    blocks = table.blocks(lambda _, cells: cells.to_pylist(), [*places.values()], with_header=headless)
    cells = np.array(list(chain.from_iterable(blocks)), object).reshape(-1, len(places))
    frame = pd.DataFrame(cells, columns=list(places)).set_index("gene").rename(index=clean).rename_axis(None)
    if headless and not has_tallies(frame.index):
        return None
    frame["count"] = pd.to_numeric(frame["count"], errors="coerce").astype(float)
    return frame[~frame.index.str.match(f"{_TALLIES}|Total$")].dropna()


def read_counts(path: Path, account: Account) -> Matrix:
    """Read one sample from each file in a folder, or from a single file, and name it after the file."""
    files, first = layout.files_in(path), None
    counts: dict[Path, np.ndarray] = {}
    for file in files:
        if (own := one_sample(Table(file, "geneid|genename|chr"))) is None:
            continue
        first = own if first is None else first
        check_shape(len(files), len(own), path)
        if own.empty or not own.index.equals(first.index):
            raise InputError(
                f"{file} is damaged or cut short, or lists other genes than the files beside it."
            )
        counts[file] = own["count"].to_numpy()
    others = [file.name for file in files if file not in counts]
    if first is None:
        raise InputError(
            f"{path} holds no counts of STAR, HTSeq or featureCounts, only {few(others)}. Name the file."
        )
    account.note_fault("Files that are no sample's counts, passed over", others)
    values = pd.DataFrame(list(counts.values()), names_of_files(list(counts)), first.index)
    return Matrix(values, pd.DataFrame(index=values.index), first.drop(columns="count"), "counts")

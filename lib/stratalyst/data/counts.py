"""Read counts as STAR, HTSeq and featureCounts write them: a file for each sample, or one table."""

from pathlib import Path

import numpy as np
import pandas as pd

from stratalyst.data import layout
from stratalyst.data.cells import few, key
from stratalyst.data.cohort import Account
from stratalyst.data.ids import names_of_files
from stratalyst.data.limits import check_shape
from stratalyst.data.matrix import Matrix
from stratalyst.data.tables import Table
from stratalyst.errors import InputError

_FEATURE_COUNTS = ["geneid", "chr", "start", "end", "strand", "length"]
_TALLIES = r"__|N_(unmapped|multimapping|noFeature|ambiguous)$"


def is_feature_counts(table: Table) -> bool:
    return list(map(key, table.header[:6])) == _FEATURE_COUNTS


def has_tallies(names: pd.Index) -> bool:
    """Whether these rows include those in which STAR and HTSeq count the reads that went to no gene."""
    return bool(names.astype(str).str.match(_TALLIES).any())


def one_sample(table: Table) -> pd.DataFrame | None:
    """By gene, the ``count`` and any ``symbol`` in one sample's file; None if it is no such file."""
    header = table.header
    if table.find("unstranded") and table.find(
        "geneid"
    ):  # GDC's STAR counts. GDC itself uses the unstranded.
        headless, places = False, {"count": header.index("unstranded"), "symbol": 1}
    elif is_feature_counts(table) and len(header) == 7:
        headless, places = False, {"count": 6}
    elif header[0] == "N_unmapped" and len(header) == 4:
        headless, places = True, {"count": 1}
    elif len(header) in (2, 3) and header[-1].isdigit() and not header[-2].isdigit():
        headless, places = True, {"count": len(header) - 1}
    else:
        return None
    genes, *columns = table.coded([0, *places.values()], with_header=headless, limit="rows")
    frame = pd.DataFrame(dict(zip(places, map(list, columns), strict=True)), pd.Index(list(genes)))
    if headless and not has_tallies(frame.index):
        return None
    frame = frame[~frame.index.str.match(_TALLIES)]
    return frame.assign(count=pd.to_numeric(frame["count"], errors="coerce").astype(float))


def read_counts(path: Path, account: Account) -> Matrix:
    """The samples of a folder, or the one of a file, each named after its file."""
    files, first = layout.files_in(path), None
    counts: dict[Path, np.ndarray] = {}
    for file in files:
        if (own := one_sample(Table(file, "geneid|genename|chr"))) is None:
            continue
        first = own if first is None else first
        check_shape(len(files), len(own), path)
        if not own.index.equals(first.index) or own["count"].isna().any():
            raise InputError(
                f"{file} is damaged, or lists other genes than {next(iter(counts), 'it should')}."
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

"""Cohorts published as R objects. Parsing one takes many seconds, so its table is kept in the user's cache."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import pandas as pd
import pooch

from stratalyst.data.downloads import SOURCES, fetch


def glioma_calls() -> pd.DataFrame:
    """The silent and other calls of a maftools object: ``sample``, ``gene`` and ``class``."""
    return _cached("LGG.RDs", _maftools_calls)


def msk_calls() -> pd.DataFrame:
    return _cached("MSK_genomic_data.rda", lambda path: _tibble(path)[["sample", "gene"]])


def msk_patients() -> pd.DataFrame:
    return _cached("MSK_clinical_data.rda", _tibble)


def _cached(file: str, parse: Callable[[Path], pd.DataFrame]) -> pd.DataFrame:
    """The parsed table as text, with "" for a missing value."""
    source = fetch(file)
    kept = Path(pooch.os_cache("stratalyst")) / f"{source.stem}-{SOURCES[file]['sha256'][:12]}-calls.csv.gz"
    with suppress(OSError, EOFError, ValueError):  # gzip's checksum exposes a half-written copy.
        return pd.read_csv(kept, dtype=str, keep_default_na=False)
    parsed = parse(source).reset_index(drop=True).rename(columns=str)
    table = parsed.astype(str).mask(parsed.isna(), "")
    with suppress(OSError):
        kept.parent.mkdir(parents=True, exist_ok=True)
        table.to_csv(kept, index=False)
    return table


def _tibble(path: Path) -> pd.DataFrame:
    import rdata

    frame = rdata.conversion.DEFAULT_CLASS_MAP["data.frame"]
    as_frames = dict.fromkeys(["tbl_df", "rowwise_df"], frame)
    known: dict[Any, Any] = {**rdata.conversion.DEFAULT_CLASS_MAP, **as_frames}
    known["vctrs_list_of"] = lambda value, attributes: value
    return rdata.read_rda(path, constructor_dict=known)[path.stem]


def _maftools_calls(path: Path) -> pd.DataFrame:
    import rdata

    # Converting only three columns of two slots halves the time. The checksum pins their places.
    slot, tables = rdata.parser.parse_file(path, extension=".rds").object.attributes, []
    while slot is not None and slot.tag is not None:
        content, following = slot.value
        if rdata.conversion.convert(slot.tag) in ("data", "maf.silent"):
            columns = {"sample": content.value[8], "gene": content.value[0], "class": content.value[4]}
            tables.append(
                {n: rdata.conversion.convert(c, default_encoding="ascii") for n, c in columns.items()}
            )
        slot = following
    return pd.concat(map(pd.DataFrame, tables))

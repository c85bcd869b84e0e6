"""Cohorts and network set-up as plain files."""

import contextlib
import os
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd
import pooch

from stratalyst.data.cohort import Account, ExpressionCohort, MutationCohort
from stratalyst.workflow.files import read_arrays, read_json, write_arrays, write_json
from stratalyst.workflow.tables import from_plain, to_plain

DAMAGED = (OSError, ValueError, EOFError, KeyError, zipfile.BadZipFile, NotImplementedError)
_CACHE_BYTES = 6e9


def write_frame(path: Path, frame: pd.DataFrame) -> None:
    """A frame of one numeric type, with text names on both axes."""
    arrays = {
        "values": frame.to_numpy(),
        "rows": frame.index.to_numpy(str),
        "columns": frame.columns.to_numpy(str),
    }
    write_arrays(path, arrays, compress=arrays["values"].dtype.kind != "f")


def read_frame(path: Path) -> pd.DataFrame:
    arrays = read_arrays(path)
    return pd.DataFrame(arrays["values"], arrays["rows"].tolist(), arrays["columns"].tolist())


def write_cohort(folder: Path, cohort: MutationCohort | ExpressionCohort) -> None:
    facts: dict[str, Any] = {
        "planted": cohort.planted,
        "credit": cohort.credit,
        "account": vars(cohort.account),
    }
    if isinstance(cohort, MutationCohort):
        write_frame(folder / "values.npz", cohort.mutations)
        series = {"reference": cohort.reference}
        facts |= {
            "endpoint": cohort.endpoint,
            "survival": {
                "ids": list(cohort.survival.index),
                "columns": to_plain(cohort.survival.rename_axis(None)),
            },
            "network": {gene: list(near) for gene, near in cohort.network.adjacency()},
        }
    else:
        write_frame(folder / "values.npz", cohort.expression)
        series = {"labels": cohort.labels, "groups": cohort.groups, "symbols": cohort.symbols}
    facts["series"] = {
        name: to_plain(pd.DataFrame({"id": values.index, "value": values.to_numpy()}))
        for name, values in series.items()
        if values is not None
    }
    write_json(folder / "facts.json", facts, indent=None)


def read_cohort(folder: Path) -> Any:
    facts, values = read_json(folder / "facts.json"), read_frame(folder / "values.npz")
    facts |= {name: pd.Series(own["value"], own["id"]) for name, own in facts.pop("series").items()}
    facts["account"] = Account(**facts["account"])
    if "network" not in facts:
        return ExpressionCohort(values, **facts)
    facts["survival"] = from_plain(facts["survival"]["columns"]).set_axis(facts["survival"]["ids"])
    facts["network"] = nx.Graph(facts["network"])
    return MutationCohort(values.rename_axis("patient"), **facts)


def cached_set_up(key: str, build: Callable[[], dict[str, np.ndarray]]) -> dict[str, np.ndarray]:
    """Network set-up from the user's cache, or from STRATALYST_CACHE. A damaged file is built again."""
    folder = Path(os.environ.get("STRATALYST_CACHE") or pooch.os_cache("stratalyst")) / "networks-1"
    with contextlib.suppress(*DAMAGED):
        return read_arrays(folder / f"{key}.npz")
    arrays = build()
    with contextlib.suppress(OSError):  # A cache that cannot be written costs time, not the run.
        write_arrays(folder / f"{key}.npz", arrays, compress=False)
        held = 0
        for path in sorted(folder.glob("*.npz"), key=lambda path: -path.stat().st_mtime):
            held += path.stat().st_size
            if held > _CACHE_BYTES:
                path.unlink()
    return arrays

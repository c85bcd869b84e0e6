"""Finished runs, read back and set side by side."""

import os
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from stratalyst.errors import InputError
from stratalyst.evaluation.subtypes import mean_agreement
from stratalyst.storage.folder import Folder
from stratalyst.storage.tables import read_csv


def compare_runs(runs: str | Path | Iterable[str | Path]) -> pd.DataFrame:
    """Each finished run's headline figures, and the mean adjusted Rand index of its subtypes with the others'.

    ``runs`` is a list of runs' folders, or the one folder that holds them.
    """
    given = sorted(Path(runs).glob("*/")) if isinstance(runs, str | Path) else map(Path, runs)
    finished = [run for run in given if Folder(run).summary().get("finished")]
    scored = [run for run in finished if (run / "tables/headline.csv").exists()]
    names_repeat = len({run.name for run in scored}) < len(scored)
    shared = os.path.commonpath([run.absolute() for run in scored]) if names_repeat else None
    tables = {os.path.relpath(run, shared) if shared else run.name: run / "tables" for run in scored}
    if not tables:
        raise InputError(f"There is no finished run in {runs}: run a study's notebooks first.")
    table = pd.concat({name: read_csv(home / "headline.csv", []) for name, home in tables.items()})
    subtypes = {
        name: read_csv(home / "subtypes.csv", ["patient"]).set_index("patient")["subtype"]
        for name, home in tables.items()
        if (home / "subtypes.csv").exists()
    }
    table = table.droplevel(1).assign(agreement_with_other_runs=mean_agreement(subtypes))
    return table.dropna(axis=1, how="all").rename_axis("run").reset_index()

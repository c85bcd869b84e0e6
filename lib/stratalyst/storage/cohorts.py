"""Cohorts and frames as plain files, in which one notebook leaves them for the next."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import fields
from itertools import chain
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from stratalyst.batches import names_a_batch
from stratalyst.data.cohort import Account, ExpressionCohort, MutationCohort
from stratalyst.data.load import load_cohort
from stratalyst.errors import InputError
from stratalyst.evaluation.covariates import columns_named
from stratalyst.storage.files import read_arrays, read_json, write_arrays, write_json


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


def _write_categories(path: Path, table: pd.DataFrame) -> None:
    columns = {name: values.astype("category").cat for name, values in table.items()}
    arrays = {name: own.codes.to_numpy() for name, own in columns.items()}
    levels = {f"{name}.levels": own.categories.to_numpy(str) for name, own in columns.items()}
    write_arrays(path, arrays | levels)


def _read_categories(path: Path) -> pd.DataFrame:
    arrays = read_arrays(path)
    names = [name for name in arrays if not name.endswith(".levels")]
    return pd.DataFrame(
        {name: pd.Categorical.from_codes(arrays[name], arrays[f"{name}.levels"].tolist()) for name in names}
    )


def write_graph(path: Path, graph: nx.Graph) -> None:
    places = {gene: place for place, gene in enumerate(graph)}
    edges = np.fromiter(map(places.__getitem__, chain.from_iterable(graph.edges())), np.int32).reshape(-1, 2)
    write_arrays(path, {"genes": np.array(list(map(str, graph))), "edges": edges}, compress=False)


def read_graph(path: Path) -> nx.Graph:
    arrays, graph = read_arrays(path), nx.Graph()
    genes = arrays["genes"].astype(object)
    graph.add_nodes_from(genes)
    graph.add_edges_from(zip(*genes[arrays["edges"].T], strict=True))
    return graph


def write_cohort(
    folder: Path, cohort: MutationCohort | ExpressionCohort, covariates: Sequence[str] | None = None
) -> None:
    """Of the clinical columns, only the outcome, batches and ``covariates`` in use are written."""
    facts = {field.name: getattr(cohort, field.name) for field in fields(cohort)}
    facts["account"] = vars(cohort.account)
    if isinstance(cohort, MutationCohort):
        values, clinical = facts.pop("mutations"), facts.pop("survival")
        write_graph(folder / "network.npz", facts.pop("network"))
        if (variants := facts.pop("variants")) is not None:
            _write_categories(folder / "variants.npz", variants)
    else:
        values, clinical = facts.pop("expression"), facts.pop("sample_info")
    facts |= {
        "kind": type(cohort).__name__,
        "attrs": values.attrs,
        "columns": list(map(str, clinical.columns)),
    }
    write_frame(folder / "values.npz", values)
    used = _columns_in_use(facts, covariates)
    write_json(folder / "clinical.json", {name: _plain(clinical[name]) for name in used})
    series = [name for name, value in facts.items() if isinstance(value, pd.Series)]
    facts["series"] = {name: _plain(facts.pop(name)) for name in series}
    write_json(folder / "facts.json", facts)


def read_cohort(folder: Path, covariates: Sequence[str] | None = None) -> Any:
    """The written cohort. ``covariates`` that were not written with it are read from the same files again."""
    facts, values = read_json(folder / "facts.json"), read_frame(folder / "values.npz")
    facts |= {name: _series(plain) for name, plain in facts.pop("series").items()}
    facts["account"] = Account(**facts["account"])
    written = read_json(folder / "clinical.json")
    clinical = pd.DataFrame({name: _series(plain) for name, plain in written.items()})
    if missing := [name for name in _columns_in_use(facts, covariates) if name not in clinical]:
        clinical = pd.concat([clinical, _read_again(missing, facts["options"], facts["inputs"])], axis=1)
    values.attrs, kind, _ = facts.pop("attrs"), facts.pop("kind"), facts.pop("columns")
    if kind == "ExpressionCohort":
        return ExpressionCohort(values, sample_info=clinical.reindex(values.index), **facts)
    if (folder / "variants.npz").exists():
        facts["variants"] = _read_categories(folder / "variants.npz")
    network = read_graph(folder / "network.npz")
    return MutationCohort(values.rename_axis("patient"), clinical, network, **facts)


def _columns_in_use(facts: dict[str, Any], covariates: Sequence[str] | None) -> list[str]:
    columns = facts["columns"]
    if facts["kind"] == "MutationCohort":
        return ["time", "event", *columns_named(columns, covariates)]
    if facts["options"].get("analysis") == "subtypes":
        used = ["time", "event", *columns_named(columns, covariates), *filter(names_a_batch, columns)]
        return list(dict.fromkeys(used))
    return [
        name for name in columns if names_a_batch(name) or name in columns_named(columns, covariates or [])
    ]


def _read_again(columns: list[str], options: dict[str, Any], inputs: dict[str, str]) -> pd.DataFrame:
    with suppress(InputError):
        again = load_cohort(**options)
        clinical = again.survival if isinstance(again, MutationCohort) else again.sample_info
        if again.inputs == inputs and set(columns) <= set(clinical):
            return clinical[columns]
    raise InputError(
        "The saved cohort lacks these covariates, and its files cannot supply them: set `evaluation` in the "
        "first cell of 01_data_prep.ipynb (for expression, `selection`), and run that."
    )


def read_ids(folder: Path) -> frozenset[str]:
    """Everyone whom a written cohort names, those left out included."""
    with np.load(folder / "values.npz", allow_pickle=False) as archive:
        analysed = archive["rows"].tolist()
    left_out = read_json(folder / "facts.json")["account"]["left_out"]
    return frozenset([*analysed, *(name for name, _ in left_out)])


def _plain(series: pd.Series) -> dict[str, list[Any]]:
    """A series as JSON lists, which keep `007` as text and every digit of a number, as CSV would not."""
    return {"index": series.index.astype(str).tolist(), "data": series.tolist()}


def _series(plain: dict[str, list[Any]]) -> pd.Series:
    return pd.Series(plain["data"], plain["index"])

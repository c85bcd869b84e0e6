"""An estimator's settings as plain files, from which a later notebook builds the same estimator, unfitted."""

import sys
from importlib import import_module
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from stratalyst.errors import InputError
from stratalyst.storage.cohorts import read_frame, read_graph, write_frame, write_graph
from stratalyst.storage.files import read_json, write_json
from stratalyst.subtyping.reference import Reference

_IMPORTED = ("stratalyst", "sklearn")
"""The packages whose estimators are imported by name. A file makes us import, and so run, nothing else."""


def write_estimator(folder: Path, estimator: BaseEstimator) -> None:
    """A class or function of the user's own is written by its name alone."""

    def plain(value: Any, place: str) -> Any:
        if isinstance(value, BaseEstimator):
            settings = value.get_params(deep=False)
            settings.pop("n_jobs", None)  # It changes no result.
            own = {name: plain(setting, f"{place}.{name}") for name, setting in settings.items()}
            return {"estimator": _full_name(type(value)), "settings": own}
        if isinstance(value, nx.Graph):
            write_graph(folder / f"{place}.npz", value)
            return {"graph": f"{place}.npz"}
        if isinstance(value, Reference):
            _write_reference(folder / place, value)
            return {"reference": place}
        if isinstance(value, list | tuple):
            return [plain(part, f"{place}.{number}") for number, part in enumerate(value)]
        if isinstance(value, np.ndarray | np.generic):
            return {"array": value.tolist()} if value.ndim else value.item()
        if value is None or isinstance(value, bool | int | float | str):
            return value
        if hasattr(value, "__qualname__"):
            return {"function": _full_name(value)}
        return {"object": type(value).__name__}

    write_json(folder / "estimator.json", plain(estimator, "estimator"))


def read_estimator(folder: Path) -> Any:
    def built(value: Any) -> Any:
        match value:
            case {"estimator": name, "settings": settings}:
                kind = _look_up(*name)
                if not (isinstance(kind, type) and issubclass(kind, BaseEstimator)):
                    raise InputError(f"{folder} names {name[1]}, which is no estimator.")
                return kind(**{key: built(setting) for key, setting in settings.items()})
            case {"function": name}:
                return _look_up(*name)
            case {"graph": file}:
                return read_graph(folder / Path(file).name)
            case {"reference": place}:
                return _read_reference(folder / Path(place).name)
            case {"array": numbers}:
                return np.array(numbers)
            case {"object": kind}:
                raise InputError(
                    f"The saved estimator has a {kind} among its settings, which cannot be passed on: fit it "
                    "again with plain values, named functions and scikit-learn estimators only."
                )
        return list(map(built, value)) if isinstance(value, list) else value

    return built(read_json(folder / "estimator.json"))


def _write_reference(folder: Path, reference: Reference) -> None:
    write_frame(folder / "mutations.npz", reference.mutations)
    write_frame(folder / "survival.npz", reference.survival)
    write_json(folder / "names.json", [reference.genes.tolist(), reference.lacks.tolist()])


def _read_reference(folder: Path) -> Reference:
    genes, lacks = map(pd.Index, read_json(folder / "names.json"))
    return Reference(read_frame(folder / "mutations.npz"), read_frame(folder / "survival.npz"), genes, lacks)


def _full_name(thing: Any) -> list[str]:
    return [thing.__module__, thing.__qualname__]


def _look_up(module: str, name: str) -> Any:
    home = import_module(module) if module.partition(".")[0] in _IMPORTED else sys.modules.get(module)
    if not hasattr(home, name):
        raise InputError(
            f"The saved estimator uses your own `{name}`, which this notebook does not know: define it with "
            "`def` or `class`, or import it, above this cell and in the notebook that fits it."
        )
    return getattr(home, name)

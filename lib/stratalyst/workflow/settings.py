"""From a parameter file to checked parameters: one set, or several where the file lists values to sweep."""

import copy
import re
from collections.abc import Mapping
from difflib import get_close_matches
from itertools import product
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from stratalyst.checking import checked, parse_yaml, section_of
from stratalyst.errors import InputError
from stratalyst.storage.files import safe_name
from stratalyst.workflow.parameters import Parameters

MAX_SWEEP = 1000
_PACKAGE = Path(__file__).resolve().parents[1]

Settings = dict[str, Any]


def shipped(folder: str) -> Path:
    """The ``notebooks`` or ``params`` that come with the package: inside it once installed, else beside it."""
    return _PACKAGE / folder if (_PACKAGE / folder).is_dir() else _PACKAGE.parents[1] / folder


def read_study(study: str | Path) -> tuple[Settings, str | Path]:
    """The settings of a named set or a YAML file, and their source: the set's name, or the file's full path."""
    named = {path.stem: path for path in sorted(shipped("params").glob("*.yaml"))}
    path = named.get(str(study), Path(study).expanduser())
    if not path.is_file():
        near = get_close_matches(str(study).lower(), named, n=1)
        hint = f"Did you mean {near[0]!r}?" if near else f"The sets are {', '.join(named)}."
        raise InputError(f"'{study}' is neither a file nor a named set. {hint}")
    settings = parse_yaml(path.read_bytes(), str(path))
    if not isinstance(settings, dict):
        raise InputError(f"{path} must hold `key: value` pairs, with at least `data:`.")
    source = path.parent.resolve() / path.name
    if isinstance(settings.get("out"), str):
        settings["out"] = str(source.parent / Path(settings["out"]).expanduser())
    return merge({"name": path.stem}, settings), path.stem if source in named.values() else source


def merge(settings: Settings, changes: Mapping[str, Any]) -> Settings:
    """Settings with ``changes`` laid over them, section by section. An empty section changes nothing."""
    merged = copy.deepcopy(settings)
    for key, value in changes.items():
        if isinstance(value, Mapping) and isinstance(merged.get(key), dict):
            merged[key] = merge(merged[key], value)
        elif value is not None or not section_of(Parameters, key):
            merged[key] = value
    return merged


def nested(dotted: str, value: Any) -> Settings:
    head, _, rest = dotted.partition(".")
    return {head: nested(rest, value) if rest else value}


def check(settings: Settings, source: str | Path | None) -> Parameters:
    """Parameters with defaults filled in and paths made absolute, or an error that names each mistake."""
    parameters = checked(Parameters, settings)
    base = source.parent if isinstance(source, Path) else Path.cwd()
    for name, study in parameters.studies.items():
        setattr(parameters, name, study.resolve(base))
    parameters.out = parameters.out.expanduser().absolute()
    if parameters.notebooks:
        parameters.notebooks = base / parameters.notebooks.expanduser()
    return parameters


def sweep_axes(settings: Settings) -> dict[str, list[Any]]:
    """The parameters that take one value but were given a list."""
    try:
        Parameters.model_validate(settings)
    except ValidationError as failure:
        axes: dict[str, list[Any]] = {}
        for error in failure.errors():
            value: Any = settings
            path: list[str] = []
            for key in error["loc"]:
                if isinstance(value, dict) and key in value:
                    value, path = value[str(key)], [*path, str(key)]
            is_refused_list = isinstance(value, list) and error["input"] is value
            if is_refused_list and value and error["type"] != "extra_forbidden":
                axes[".".join(path)] = value
        return axes
    return {}


def expand(settings: Settings, source: str | Path | None) -> list[Parameters]:
    """One run; or, in a sweep, a run for each combination, each in its own folder inside the study's."""
    axes = sweep_axes(settings)
    runs: list[Parameters] = []
    if not axes:
        return [check(settings, source)]
    for values in product(*axes.values()):
        if len(runs) == MAX_SWEEP:
            raise InputError(f"The sweep has more than {MAX_SWEEP:,} runs.")
        chosen, parts = settings, []
        for key, value in zip(axes, values, strict=True):
            chosen = merge(chosen, nested(key, value))
            parts.append(f"{key.rpartition('.')[2]}={re.sub(r'.*/', '', str(value))}")
        run = check(chosen, source)
        run.out, run.name = run.folder, ",".join(parts)
        if any(safe_name(other.title).lower() == safe_name(run.title).lower() for other in runs):
            run.name = f"{len(runs) + 1},{run.name}"
        runs.append(run)
    return runs

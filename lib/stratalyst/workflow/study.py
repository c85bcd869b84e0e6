"""From a parameter file to checked parameters: one set, or several where the file lists values to sweep."""

import copy
import re
from collections.abc import Mapping
from difflib import get_close_matches
from itertools import product
from pathlib import Path
from typing import Any, get_args

import yaml
from pydantic import BaseModel, ValidationError

from stratalyst.errors import InputError
from stratalyst.workflow.parameters import Parameters

MAX_SWEEP = 1000
_PACKAGE = Path(__file__).parents[1]

Settings = dict[str, Any]


def shipped(folder: str) -> Path:
    """The ``notebooks`` or ``params`` that come with the package: inside it once installed, else beside it."""
    return _PACKAGE / folder if (_PACKAGE / folder).is_dir() else _PACKAGE.parents[1] / folder


def safe_name(name: str) -> str:
    """A name as one harmless part of a path."""
    return re.sub(r"[^\w.=,+-]+", "_", name).strip("._-=+")[:120] or "run"


class _UniqueKeys(yaml.SafeLoader):
    """YAML's own rule is that a repeated key silently replaces the first."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> Any:
        keys = [key.value for key, _ in node.value]
        for key, _ in node.value:
            if keys.count(key.value) > 1:
                raise yaml.MarkedYAMLError(
                    problem=f"`{key.value}` is given twice", problem_mark=key.start_mark
                )
        return super().construct_mapping(node, deep)


def parse_yaml(text: str | bytes, source: str) -> Any:
    try:
        return yaml.load(text, _UniqueKeys)
    except yaml.YAMLError as error:
        raise InputError(f"{source} is not valid YAML: {error}") from error


def read_study(study: str) -> tuple[Settings, Path]:
    """The settings of a YAML file or named set, and the folder that its paths are relative to."""
    named = {path.stem: path for path in sorted(shipped("params").glob("*.yaml"))}
    path = named.get(study, Path(study).expanduser())
    if not path.is_file():
        hint = "".join(f" Did you mean {near!r}?" for near in get_close_matches(study.lower(), named, n=1))
        raise InputError(
            f"{study!r} is neither a file nor a named set.{hint} The sets are {', '.join(named)}."
        )
    settings = parse_yaml(path.read_bytes(), str(path))
    if not isinstance(settings, dict):
        raise InputError(f"{path} must hold `key: value` pairs, with at least `data:`.")
    base = path.absolute().parent
    if isinstance(settings.get("out"), str):
        settings["out"] = str(base / Path(settings["out"]).expanduser())
    return merge({"name": path.stem}, settings), base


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


def check(settings: Settings, base: Path) -> Parameters:
    """Parameters with defaults filled in and paths made absolute, or an error that names each mistake."""
    try:
        parameters = Parameters.model_validate(settings)
    except ValidationError as error:
        raise InputError("\n".join(dict.fromkeys(map(_explain, error.errors())))) from None
    parameters.data = parameters.data.resolve(base)
    parameters.out = parameters.out.expanduser().absolute()
    if parameters.independent:
        parameters.independent = parameters.independent.resolve(base)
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
            if (
                isinstance(value, list)
                and value
                and error["input"] is value
                and error["type"] != "extra_forbidden"
            ):
                axes[".".join(path)] = value
        return axes
    return {}


def expand(settings: Settings, base: Path) -> list[Parameters]:
    """One run; or, in a sweep, a run for each combination, each in its own folder inside the study's."""
    axes = sweep_axes(settings)
    runs: list[Parameters] = []
    if not axes:
        return [check(settings, base)]
    for values in product(*axes.values()):
        if len(runs) == MAX_SWEEP:
            raise InputError(f"The sweep has more than {MAX_SWEEP:,} runs.")
        chosen, parts = settings, []
        for key, value in zip(axes, values, strict=True):
            chosen = merge(chosen, nested(key, value))
            parts.append(f"{key.rpartition('.')[2]}={re.sub(r'.*/', '', str(value))}")
        run = check(chosen, base)
        run.out, run.name = run.out / safe_name(run.title), ",".join(parts)
        if any(safe_name(other.title).lower() == safe_name(run.title).lower() for other in runs):
            run.name = f"{len(runs) + 1},{run.name}"
        runs.append(run)
    return runs


def section_of(model: type[BaseModel], key: Any) -> type[BaseModel] | None:
    annotation = model.model_fields[key].annotation if key in model.model_fields else None
    kinds = (annotation, *get_args(annotation))
    return next((kind for kind in kinds if type(kind) is type(BaseModel)), None)


def _keys(model: type[BaseModel], prefix: str = "") -> list[str]:
    keys = [prefix + key for key in model.model_fields]
    for key in model.model_fields:
        keys += _keys(section, f"{prefix}{key}.") if (section := section_of(model, key)) else []
    return keys


def _explain(error: Any) -> str:
    where, message = ".".join(map(str, error["loc"])), error["msg"].removeprefix("Value error, ")
    if error["type"] == "missing":
        return f"`{where}` is missing."
    if error["type"] != "extra_forbidden":
        given = "" if isinstance(error["input"], dict) else f" (got {error['input']!r})"
        return f"{where}: {message}{given}" if where else message
    section, _, word = where.rpartition(".")
    keys = _keys(Parameters)
    siblings = [key.rpartition(".")[2] for key in keys if key.rpartition(".")[0] == section]
    misplaced = [key for key in keys if key.rpartition(".")[2] == word]
    near = [
        f"{section}.{key}".lstrip(".") for key in get_close_matches(word.lower(), siblings, n=1, cutoff=0.5)
    ]
    if guesses := misplaced or near:
        return f"There is no parameter `{where}`. Did you mean `{guesses[0]}`?"
    return f"There is no parameter `{where}`. The keys there are {', '.join(siblings)}."

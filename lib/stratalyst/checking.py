"""Settings as people type them, parsed and checked, with each mistake in a sentence. Nothing slow is imported."""

from collections.abc import Mapping
from difflib import get_close_matches
from typing import Any, get_args

import yaml
from pydantic import BaseModel, ValidationError

from stratalyst.errors import InputError


def checked[Model: BaseModel](model: type[Model], settings: Mapping[str, Any]) -> Model:
    """The settings with defaults filled in, or an error that names each mistake."""
    try:
        return model.model_validate(settings)
    except ValidationError as failure:
        mistakes = [_explain(model, error) for error in failure.errors()]
        raise InputError("\n".join(dict.fromkeys(mistakes))) from None


def section_of(model: type[BaseModel], key: Any) -> type[BaseModel] | None:
    """The model of the section under ``key``, if that key holds a section."""
    annotation = model.model_fields[key].annotation if key in model.model_fields else None
    kinds = (annotation, *get_args(annotation))
    return next((kind for kind in kinds if type(kind) is type(BaseModel)), None)


def dotted_keys(model: type[BaseModel], prefix: str = "") -> list[str]:
    keys = [prefix + key for key in model.model_fields]
    for key in model.model_fields:
        if section := section_of(model, key):
            keys += dotted_keys(section, f"{prefix}{key}.")
    return keys


def unknown_key(where: str, keys: list[str]) -> str:
    """The message for a dotted key that is not among ``keys``, with the one that was probably meant."""
    section, _, word = where.rpartition(".")
    siblings = [key.rpartition(".")[2] for key in keys if key.rpartition(".")[0] == section]
    misplaced = [key for key in keys if key.rpartition(".")[2] == word]
    near = get_close_matches(word.lower(), siblings, n=1, cutoff=0.5)
    if guesses := misplaced or [f"{section}.{key}".lstrip(".") for key in near]:
        return f"There is no parameter `{where}`. Did you mean `{guesses[0]}`?"
    return f"There is no parameter `{where}`. The keys there are {', '.join(siblings)}."


def _explain(model: type[BaseModel], error: Any) -> str:
    where, message = ".".join(map(str, error["loc"])), error["msg"].removeprefix("Value error, ")
    if error["type"] == "missing":
        return f"`{where}` is missing."
    if error["type"] == "extra_forbidden":
        return unknown_key(where, dotted_keys(model))
    given = "" if isinstance(error["input"], dict) else f" (got {repr(error['input'])[:80]})"
    return f"{where}: {message}{given}" if where else message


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

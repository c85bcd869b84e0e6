"""What a notebook's first cell asks for, and the study that notebook 01 chose for those that follow."""

from collections.abc import Collection, MutableMapping
from contextlib import suppress
from difflib import get_close_matches
from itertools import takewhile
from pathlib import Path, PurePath
from typing import Any

from IPython import get_ipython
from IPython.display import display

from stratalyst.checking import dotted_keys, unknown_key
from stratalyst.data.spec import SOURCES, absolute_paths, in_memory
from stratalyst.errors import InputError, explain_undefined_name
from stratalyst.storage.files import read_json, write_json
from stratalyst.workflow.parameters import CHOICE, NOTEBOOKS, STUDIES, Parameters
from stratalyst.workflow.results import Text
from stratalyst.workflow.settings import Settings, check, merge, read_study, sweep_axes

USES = {name: keys for notebooks in NOTEBOOKS.values() for name, keys in notebooks.items()}
_NAMES = ("study", *Parameters.model_fields)


def given_settings(notebook: str, namespace: MutableMapping[str, Any]) -> Settings:
    """The parameters that are set, with paths taken from the working folder. A frame is wrapped, never stored."""
    if (shell := get_ipython()) and "draft_folder" not in namespace:
        shell.set_custom_exc((NameError,), explain_undefined_name)
        _refuse_stray_names(namespace, USES.get(notebook, ()), shell.user_ns_hidden)
    given = {name: namespace[name] for name in _NAMES if namespace.get(name) is not None}
    for name in STUDIES:
        if isinstance(given.get(name), dict):
            wrapped = {key: in_memory(value, key) for key, value in given[name].items()}
            given[name] = wrapped | absolute_paths(wrapped, Path.cwd())
    return given


def remember_choice(given: Settings) -> None:
    with suppress(OSError):  # In a read-only folder, each notebook has to name its study.
        write_json(Path(CHOICE), given)


def chosen_earlier(notebook: str, given: Settings, example: str | None) -> Settings:
    """What notebook 01's first cell set, unless this notebook names a study of its own."""
    if "study" in given or _names_data(given):
        return {}
    choice = read_json(Path(CHOICE)) if Path(CHOICE).exists() else {}
    if example and not (choice and notebook in NOTEBOOKS[resolved(choice)[0].data.kind]):
        display(Text(f"Notebook 01 has chosen no study of this kind, so this is the example, {example}."))
        return {"study": example}
    if not choice:
        raise InputError("No study is chosen in this folder: run 01_data_prep.ipynb first, or set `study`.")
    return choice


def resolved(*layers: Settings) -> tuple[Parameters, str | Path | None]:
    """One run and its source. Each layer is laid over the last, and all over the file that ``study`` names.

    Other data replaces a file's ``data``, and a named set altogether, whose settings are for its own cohort.
    Such a run is not that file's, and has no source.
    """
    study = next((layer["study"] for layer in reversed(layers) if "study" in layer), None)
    settings, source = read_study(study) if study else ({}, None)
    if isinstance(source, str) and any(map(_names_data, layers)):
        settings, source = {}, None
    for layer in layers:
        settings = merge(settings | {"data": {}} if _names_data(layer) else settings, layer)
    settings.pop("study", None)
    if axes := sweep_axes(settings):
        raise InputError(f"A notebook takes one value for {', '.join(axes)}. Sweep with `stratalyst run`.")
    return check(settings, source), None if any(map(_names_data, layers)) else source


def _names_data(settings: Settings) -> bool:
    return isinstance(settings.get("data"), dict) and any(map(settings["data"].get, SOURCES))


def _refuse_stray_names(namespace: MutableMapping[str, Any], used: Collection[str], hidden: Any) -> None:
    """Stop at a plain value under a name that is no parameter, which would be ignored in silence.

    In a fresh kernel, all that came before ``import stratalyst as st`` is the first cell's or papermill's. Later,
    only the newest names count, if they look like parameters or are keys of a section that the notebook has ``used``.
    """
    keys = ["study", *dotted_keys(Parameters)]
    inner = {key.partition(".")[2] for key in keys if key.partition(".")[0] in used}
    names = [
        name
        for name in namespace
        if name not in (*_NAMES, *hidden) and not name.startswith(("_", "PAPERMILL_"))
    ]
    plain = {name for name in names if isinstance(namespace[name], str | PurePath | int | float | dict)}
    newest = takewhile(plain.__contains__, reversed(names))
    alike = [name for name in newest if name in inner or get_close_matches(name.lower(), _NAMES, cutoff=0.75)]
    for name in filter(plain.__contains__, [*takewhile("st".__ne__, names), *alike]):
        namespace[f"_{name}"] = namespace.pop(name)  # Or it would outlive the correction of its cell.
        raise InputError(f"{unknown_key(name, keys)} (Start a name of your own with `_`.)")

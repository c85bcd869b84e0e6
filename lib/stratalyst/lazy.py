"""Public names load on first use, so that the command line answers at once and torch loads only to train."""

from collections.abc import Callable, Sequence
from importlib import import_module
from typing import Any


def public_names(
    modules: dict[str, list[str]], packages: Sequence[str] = ()
) -> tuple[list[str], Callable[[str], Any], Callable[[], list[str]]]:
    """A package's ``__all__``, ``__getattr__`` and ``__dir__``, from the names that each module gives it."""
    homes = {name: module for module, names in modules.items() for name in names}
    public = [*homes, *packages]

    def load(name: str) -> Any:
        if name in packages:
            return import_module(f"stratalyst.{name}")
        if name not in homes:
            raise AttributeError(f"stratalyst has no {name!r} here. The names are {', '.join(public)}.")
        return getattr(import_module(f"stratalyst.{homes[name]}"), name)

    return public, load, lambda: public

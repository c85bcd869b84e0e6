"""The error that a user can put right."""

from collections.abc import Callable
from typing import Any

UPGRADE = (
    "This notebook comes from stratalyst 0.1. Run `stratalyst init` on the study's folder: it renews the "
    "notebooks, and keeps your copies and your parameters."
)


class InputError(ValueError):
    """Data or parameters that cannot be used. The message names the cause, and the remedy if there is one."""

    def _render_traceback_(self) -> list[str]:
        """IPython shows this in place of the traceback, which would only bury the message."""
        return [str(self)]


def only_in_old_notebooks(removed: str) -> Callable[[str], Any]:
    """A module's ``__getattr__`` that names the upgrade step to a notebook that imports ``removed``."""

    def refuse(name: str) -> Any:
        raise InputError(UPGRADE) if name == removed else AttributeError(name)

    return refuse


def explain_undefined_name(
    shell: Any, kind: type, error: NameError, traceback: Any, tb_offset: Any = None
) -> None:
    """IPython's handler for a `NameError`. In a cell's own lines, it mostly means that a cell was skipped."""
    frame = traceback.tb_next
    if frame and not frame.tb_next:
        advice = InputError(f"`{error.name}` is not defined yet: run the cells above this one first.")
        shell.showtraceback((InputError, advice, None))
    else:
        shell.showtraceback((kind, error, traceback))

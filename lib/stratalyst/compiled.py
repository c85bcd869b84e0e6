"""How hot loops are compiled: without the GIL, so that threads share them, and cached between runs."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numba


def compiled(function: Callable[..., Any] | None = None, **options: Any) -> Any:
    """``numba.njit`` with the project's settings, as a decorator with or without further options."""
    if function is None:
        return partial(compiled, **options)
    options = {"nogil": True, "error_model": "numpy", **options}
    try:
        kernel = numba.njit(function, cache=True, **options)
    except RuntimeError:  # No folder can be written, so each process compiles for itself.
        return numba.njit(function, **options)
    compile_or_load = kernel.compile

    def mending(signature: Any) -> Any:
        """A damaged cache is emptied, where it would otherwise fail every run."""
        try:
            return compile_or_load(signature)
        except Exception:
            kernel.recompile()
            return compile_or_load(signature)

    kernel.compile = mending
    return kernel

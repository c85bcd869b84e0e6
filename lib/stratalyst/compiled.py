"""How hot loops are compiled: without the GIL, so that threads share them, and cached between runs."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numba
from numba.core.caching import FunctionCache


class _MendingCache(FunctionCache):
    """numba's disk cache, except that a damaged entry is compiled again instead of failing every run."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except Exception:
            self.flush()
            return None


def compiled(function: Callable[..., Any] | None = None, **options: Any) -> Any:
    """``numba.njit`` with the project's settings, as a decorator with or without further options."""
    if function is None:
        return partial(compiled, **options)
    kernel = numba.njit(function, **{"nogil": True, "error_model": "numpy", **options})
    kernel._cache = _MendingCache(function)
    return kernel

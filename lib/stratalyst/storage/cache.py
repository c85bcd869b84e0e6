"""Network set-up, kept in the user's cache between runs."""

import contextlib
import os
from collections.abc import Callable
from pathlib import Path

import pooch

from stratalyst.storage.files import DAMAGED, read_arrays, write_arrays
from stratalyst.subtyping.network import Arrays, set_up_cache

_CACHE_BYTES = 6e9


def keep_set_up_on_disk() -> None:
    """From here on, set up each network once for all processes."""
    set_up_cache.store = cached_set_up


def cached_set_up(key: str, build: Callable[[], Arrays]) -> Arrays:
    """Network set-up from the user's cache, or from STRATALYST_CACHE. A damaged file is built again."""
    folder = Path(os.environ.get("STRATALYST_CACHE") or pooch.os_cache("stratalyst")) / "networks-1"
    with contextlib.suppress(*DAMAGED):
        return read_arrays(folder / f"{key}.npz")
    arrays = build()
    with contextlib.suppress(OSError):  # A cache that cannot be written costs time, not the run.
        write_arrays(folder / f"{key}.npz", arrays, compress=False)
        held = 0
        for path in sorted(folder.glob("*.npz"), key=lambda path: -path.stat().st_mtime):
            held += path.stat().st_size
            if held > _CACHE_BYTES:
                path.unlink()
    return arrays

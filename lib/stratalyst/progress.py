"""Progress bars. The library draws none until a notebook asks for them."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextvars import ContextVar
from functools import partial
from threading import RLock
from typing import Any

import tqdm

_bar: ContextVar[Callable[..., Any] | None] = ContextVar("bar", default=None)


def show_progress(*, widgets: bool) -> None:
    """Draw bars from here on: as a notebook's widgets, which leave nothing behind, or as text on the terminal."""
    if widgets:
        from tqdm.auto import tqdm as widget

        # Unlike its text bars, tqdm's widgets ignore its own switch.
        _bar.set(partial(widget, leave=False, disable=bool(os.environ.get("TQDM_DISABLE"))))
    else:
        tqdm.tqdm.set_lock(RLock())  # Its own is shared between processes, and would outlive the kernel.
        _bar.set(partial(tqdm.tqdm, ncols=90, file=sys.__stderr__))


def progress[T](items: Iterable[T], label: str | None, total: int | None = None) -> Iterator[T]:
    """Iterate under a bar, if bars are switched on. Loops inside this one draw none."""
    bar = _bar.get()
    if label is None or bar is None:
        yield from items
        return
    _bar.set(None)
    try:
        yield from bar(items, desc=label, total=total, mininterval=0.5, delay=0.5)
    finally:
        _bar.set(bar)

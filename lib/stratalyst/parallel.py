"""The one route for parallel work: joblib, on threads unless the caller has chosen another back end."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache
from itertools import takewhile
from typing import Any, TypeVar

from joblib import Parallel, delayed
from threadpoolctl import ThreadpoolController
from tqdm import tqdm

from stratalyst.errors import InputError

T = TypeVar("T")
_ATTEMPTS = 5

show_progress: ContextVar[bool] = ContextVar("show_progress", default=False)


def progress(items: Iterable[T], label: str | None, total: int | None = None) -> Iterator[T]:
    """Iterate under a progress bar where bars are switched on, as in a notebook. Nested loops draw none."""
    if label is None or not show_progress.get():
        return iter(items)
    return _under_bar(items, label, total)


def _under_bar(items: Iterable[T], label: str, total: int | None) -> Iterator[T]:
    show_progress.set(False)
    try:
        yield from tqdm(items, desc=label, total=total, mininterval=0.5, delay=0.5, ncols=90)
    finally:
        show_progress.set(True)


@cache
def _thread_pools() -> ThreadpoolController:
    import scipy.linalg  # noqa: F401  (the controller sees only the BLAS libraries that are loaded)

    return ThreadpoolController()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Keep BLAS on one thread, since the order of its sums, and so the result, follows the thread count."""
    with _thread_pools().limit(limits=1, user_api="blas"):
        yield


@dataclass
class _Shared:
    """joblib sends a Dask worker an argument once only if it looks large, which no list or model does."""

    arguments: tuple[Any, ...]

    def __sizeof__(self) -> int:
        return 10_000


def _call(function: Callable[..., T], task: Any, shared: _Shared) -> T:
    with one_blas_thread():
        return function(task, *shared.arguments)


def parallel_map(
    function: Callable[..., T],
    tasks: Sequence[Any],
    *shared: Any,
    n_jobs: int | None,
    label: str | None = None,
    go_on: Callable[[], bool] = lambda: True,
) -> Iterator[T]:
    """Yield ``function(task, *shared)`` for each task, in order. A cluster is sent ``shared`` once.

    No task starts once ``go_on()`` is false; those under way are still yielded.
    """

    def results() -> Iterator[T]:
        n_done, held = 0, _Shared(shared)
        for _ in range(_ATTEMPTS):
            left = takewhile(lambda _: go_on(), tasks[n_done:])
            pool = Parallel(n_jobs=n_jobs, prefer="threads", return_as="generator")
            with suppress(
                CancelledError
            ):  # Dask reruns a dead worker's tasks, unless it alone had their inputs.
                for result in pool(delayed(_call)(function, task, held) for task in left):
                    n_done += 1
                    yield result
                return
        raise InputError(
            f"Workers of the cluster died {_ATTEMPTS} times in one step, most often for want of memory."
        )

    with one_blas_thread():
        yield from progress(results(), label, len(tasks))

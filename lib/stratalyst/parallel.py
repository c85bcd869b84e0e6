"""The one route for parallel work: joblib, on threads unless the caller has chosen another back end."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Any, TypeVar

from joblib import Parallel, delayed
from threadpoolctl import ThreadpoolController
from tqdm import tqdm

T = TypeVar("T")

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


def _call(function: Callable[..., T], task: Any, *shared: Any) -> T:
    with one_blas_thread():
        return function(task, *shared)


def parallel_map(
    function: Callable[..., T],
    tasks: Sequence[Any],
    *shared: Any,
    n_jobs: int | None,
    label: str | None = None,
) -> Iterator[T]:
    """Yield ``function(task, *shared)`` for each task, in order.

    Pass large inputs as ``shared``: joblib's Dask back end then sends each to the workers once.
    """
    with one_blas_thread():
        pool = Parallel(n_jobs=n_jobs, prefer="threads", return_as="generator")
        yield from progress(
            pool(delayed(_call)(function, task, *shared) for task in tasks), label, len(tasks)
        )

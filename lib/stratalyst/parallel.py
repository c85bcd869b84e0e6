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
from joblib.parallel import get_active_backend
from threadpoolctl import ThreadpoolController
from tqdm import tqdm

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
    """To Dask this is one small thing, so tasks spread over the workers and do not queue where it lies."""

    arguments: tuple[Any, ...]


def _backend(shared: _Shared, n_jobs: int | None) -> Any:
    """On a cluster, a back end that has sent ``shared``, which joblib would otherwise resend with each task."""
    active = get_active_backend()[0]
    if not hasattr(active, "client"):
        return None
    if n_jobs == 1:
        return "sequential"
    backend = type(active)(client=active.client)  # Its own `scatter` would hash the data, and copy it to all.
    backend.data_futures = {id(shared): active.client.scatter(shared, hash=False)}
    return backend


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
            try:
                backend = _backend(held, n_jobs)
            except OSError:  # A worker died while it was being sent the inputs, or none has started yet.
                continue
            pool = Parallel(n_jobs, backend, prefer="threads", return_as="generator")
            left = takewhile(lambda _: go_on(), tasks[n_done:])
            # Dask reruns a dead worker's tasks, unless no other worker has their inputs.
            with suppress(CancelledError):
                for result in pool(delayed(_call)(function, task, held) for task in left):
                    n_done += 1
                    yield result
                return
        raise ConnectionError(
            "The cluster has no workers, or they keep dying, most often for want of memory."
        )

    with one_blas_thread():
        yield from progress(results(), label, len(tasks))

"""The one route for parallel work: joblib, on this machine's threads or on a Dask cluster."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from itertools import takewhile
from typing import Any

from joblib import Parallel, delayed, parallel_config
from joblib.parallel import get_active_backend
from threadpoolctl import ThreadpoolController

from stratalyst.errors import InputError
from stratalyst.progress import progress

_ATTEMPTS = 5

_connection = ExitStack()


def use_cluster(address: str | None) -> None:
    """Send all parallel work from here on to a Dask scheduler, or with no address to this machine's cores."""
    _connection.close()
    if not address:
        return
    try:
        from distributed import Client

        _connection.enter_context(Client(address, timeout=20))
    except ImportError:
        raise InputError("`scheduler` needs Dask: install stratalyst with its `dask` extra.") from None
    except OSError as error:
        raise InputError(f"No Dask scheduler answers at {address}.") from error
    _connection.enter_context(parallel_config(backend="dask"))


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
class _Inputs:
    """The arguments that all tasks share.

    Dask does not look inside this class, so it takes it for small, and spreads the tasks over all workers.
    Told the true size, it would queue them on the worker that holds the data.
    """

    arguments: tuple[Any, ...]


def _call[T](function: Callable[..., T], task: Any, inputs: _Inputs) -> T:
    with one_blas_thread():
        return function(task, *inputs.arguments)


def parallel_map[T](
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
    backend = "sequential" if n_jobs == 1 else None
    cluster = None if backend else getattr(get_active_backend()[0], "client", None)

    def results() -> Iterator[T]:
        n_done = 0
        for _ in range(_ATTEMPTS):
            try:
                inputs = cluster.scatter(_Inputs(shared), hash=False) if cluster else _Inputs(shared)
            except OSError:  # A worker died while it was being sent the inputs, or none has started yet.
                continue
            pool = Parallel(n_jobs, backend, prefer="threads", return_as="generator")
            left = takewhile(lambda _: go_on(), tasks[n_done:])
            # Dask reruns a dead worker's tasks, unless no other worker has their inputs.
            with suppress(CancelledError):
                for result in pool(delayed(_call)(function, task, inputs) for task in left):
                    n_done += 1
                    yield result
                return
        raise ConnectionError(
            "The cluster has no workers, or they keep dying, most often for want of memory."
        )

    with one_blas_thread():
        yield from progress(results(), label, len(tasks))

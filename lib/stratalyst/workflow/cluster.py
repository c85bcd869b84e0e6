"""Where a kernel's parallel work goes."""

from contextlib import ExitStack

from joblib import parallel_config

from stratalyst.errors import InputError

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

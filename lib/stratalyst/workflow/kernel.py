"""Executes notebooks through papermill, one after another in one kernel."""

import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from stratalyst.errors import InputError
from stratalyst.workflow.files import read_json, write_json

MANAGED = "STRATALYST_MANAGED_FOLDER"
"""Tells a kernel that the runner holds this folder."""

_OPTIONS = ["--IPKernelApp.log_level=CRITICAL", "--HistoryManager.hist_file=:memory:"]
# Freezing what survives, the libraries, spares each later collection a second's search through them.
_AFRESH = """\
__import__("os").environ[{name!r}] = {folder!r}
get_ipython().reset()
__import__("gc").collect()
__import__("gc").freeze()"""


class StageError(InputError):
    """A notebook failed. The message names the stage and the cause."""


def kernel_manager() -> Any:
    """A manager that starts this interpreter, whatever a `python3` kernel of the user's points to."""
    from jupyter_client import AsyncKernelManager
    from jupyter_client.kernelspec import KernelSpecManager

    class OwnKernel(AsyncKernelManager):
        def client(self, **options: Any) -> Any:
            """nbclient leaves its client open on a kernel that it is lent, so we must find and close it."""
            self.latest_client = super().client(**options)
            return self.latest_client

    return OwnKernel(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]), transport_encryption="auto")


class Kernel:
    """Each notebook starts with no variables, but finds the libraries imported and the network set up."""

    def __init__(self) -> None:
        self._manager: Any = None

    @contextmanager
    def ready(self, *, alone: bool) -> Iterator[None]:
        """A block in which to execute one notebook. A kernel in which that fails is not used again.

        One that runs ``alone`` gets a bare kernel, so that it may set or patch what it likes.
        """
        from jupyter_core.utils import run_sync

        if alone:
            self.stop()
        try:
            if self._manager is None:  # It can import the library while this process imports papermill.
                self._manager = kernel_manager()
                ahead = [] if alone else ["--IPKernelApp.exec_lines=import stratalyst.workflow.run"]
                run_sync(self._manager.start_kernel)(extra_arguments=[*_OPTIONS, *ahead])
            yield
        except BaseException:
            self.stop(now=True)
            raise
        if alone:
            self.stop()

    def execute(
        self,
        notebook: Path,
        executed: Path,
        given: dict[str, Any],
        folder: Path,
        after_cell: Callable[[], None],
    ) -> None:
        import papermill
        from nbclient.exceptions import DeadKernelError

        for talkative in ("papermill", "traitlets", "asyncio"):  # They log tracebacks of their own on Ctrl-C.
            logging.getLogger(talkative).setLevel(logging.CRITICAL)
        manager = self._manager
        afresh, failure = _AFRESH.format(name=MANAGED, folder=str(folder)), f"stage {notebook.stem} failed"
        executed.parent.mkdir()
        try:
            papermill.execute_notebook(
                *(str(path).replace("{", "{{").replace("}", "}}") for path in (notebook, executed)),
                parameters=given,
                kernel_name="python3",
                km=manager,
                on_notebook_start=lambda **_: manager.latest_client.execute(afresh, silent=True),
                on_cell_executed=lambda **_: after_cell(),
                progress_bar=False,
                request_save_on_cell_execute=False,
                stderr_file=sys.stderr,
                start_timeout=600,  # Imports can take minutes on a cluster's shared disk.
            )
        except papermill.PapermillExecutionError as error:
            if error.ename == "KeyboardInterrupt":
                raise KeyboardInterrupt from None
            expected = error.ename in ("InputError", "DownloadError", "ConnectionError")
            cause = (
                error.evalue if expected else f"{error.ename}: {error.evalue}\nThe traceback is in {executed}"
            )
            raise StageError(f"{failure}: {cause}") from None
        except DeadKernelError:
            raise StageError(f"{failure}: its kernel died, most often for want of memory.") from None
        finally:
            if client := vars(manager).pop("latest_client", None):
                client.stop_channels()
        if not (executed.parents[1] / "page.json").exists():  # After Ctrl-C, papermill reports success.
            raise KeyboardInterrupt
        write_json(executed, without_progress(read_json(executed)))

    def stop(self, *, now: bool = False) -> None:
        """End the kernel, if one is running. The next notebook starts another."""
        manager, self._manager = self._manager, None
        if manager and manager.has_kernel:
            from jupyter_core.utils import run_sync

            run_sync(manager.shutdown_kernel)(now=now)


def without_progress(notebook: dict[str, Any]) -> dict[str, Any]:
    """Progress bars are for the terminal; in a saved notebook they are noise."""
    for cell in notebook["cells"]:
        if "outputs" in cell:
            cell["outputs"] = [output for output in cell["outputs"] if not _is_bar(output)]
    return notebook


def _is_bar(output: dict[str, Any]) -> bool:
    return output.get("name") == "stderr" and "".join(output["text"]).lstrip("\n")[:1] in ("\r", "")

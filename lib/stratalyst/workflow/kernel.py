"""Executes notebooks through papermill, one after another in one kernel."""

import logging
import sys
from pathlib import Path
from typing import Any

from stratalyst.errors import InputError

_OPTIONS = [
    "--IPKernelApp.log_level=CRITICAL",
    "--IPKernelApp.capture_fd_output=False",  # Progress bars go to the terminal, and not into the notebook.
    "--HistoryManager.hist_file=:memory:",
]
# At its own pace, Python searches the networks and figures for garbage again and again.
_AHEAD = "import gc; gc.set_threshold(200_000); import stratalyst.workflow.study"
# Freezing what survives, the libraries, spares each later collection a second's search through them.
_AFRESH = "get_ipython().reset(); __import__('gc').collect(); __import__('gc').freeze()"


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

    def execute(self, notebook: Path, executed: Path, given: dict[str, Any], *, alone: bool) -> None:
        """One that runs ``alone`` gets a bare kernel, which it may patch as it likes."""
        from jupyter_core.utils import run_sync

        if alone:
            self.close()
        try:
            if self._manager is None:  # It can import the library while this process imports papermill.
                self._manager = kernel_manager()
                ahead = [] if alone else [f"--IPKernelApp.exec_lines={_AHEAD}"]
                run_sync(self._manager.start_kernel)(extra_arguments=[*_OPTIONS, *ahead])
            self._papermill(notebook, executed, given)
        except BaseException:
            self.close()
            raise
        if alone:
            self.close(gently=True)

    def _papermill(self, notebook: Path, executed: Path, given: dict[str, Any]) -> None:
        import papermill
        from nbclient.exceptions import DeadKernelError

        for talkative in ("papermill", "traitlets", "asyncio"):  # They log tracebacks of their own on Ctrl-C.
            logging.getLogger(talkative).setLevel(logging.CRITICAL)
        manager, failure = self._manager, f"stage {notebook.stem} failed"
        try:
            papermill.execute_notebook(
                *(str(path).replace("{", "{{").replace("}", "}}") for path in (notebook, executed)),
                parameters=given,
                kernel_name="python3",
                km=manager,
                on_notebook_start=lambda **_: manager.latest_client.execute(_AFRESH, silent=True),
                progress_bar=False,
                request_save_on_cell_execute=False,
                stderr_file=sys.stderr,
                start_timeout=600,  # Imports can take minutes on a cluster's shared disk.
            )
        except papermill.PapermillExecutionError as error:
            if error.ename == "KeyboardInterrupt":
                raise KeyboardInterrupt from None
            cause = f"{error.ename}: {error.evalue}\nThe traceback is in {executed}"
            is_ours = error.traceback == [error.evalue] or error.ename == "ConnectionError"
            raise InputError(f"{failure}: {error.evalue if is_ours else cause}") from None
        except DeadKernelError:
            raise InputError(f"{failure}: its kernel died, most often for want of memory.") from None
        except RuntimeError as error:  # A kernel that never starts, say. The other runs of a sweep go on.
            raise InputError(f"{failure}: {error}") from error
        finally:
            if client := vars(manager).pop("latest_client", None):
                client.stop_channels()

    def close(self, *, gently: bool = False) -> None:
        """End the kernel, if one is running. The next notebook starts another.

        Ending it ``gently`` takes seconds, and lets a user's own code close its files.
        """
        manager, self._manager = self._manager, None
        if manager and manager.has_kernel:
            from jupyter_core.utils import run_sync

            run_sync(manager.shutdown_kernel)(now=not gently)

"""Runs the stages that are not done yet, each notebook in a fresh kernel through papermill."""

import logging
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from stratalyst.errors import InputError
from stratalyst.workflow.files import read_json, write_json
from stratalyst.workflow.folder import Folder, read_record
from stratalyst.workflow.parameters import Parameters
from stratalyst.workflow.plan import REPORT, notebook_path, plan_run, plan_summary

MANAGED = "STRATALYST_MANAGED_FOLDER"
"""Tells a kernel that the runner holds this folder."""


class StageError(InputError):
    """A notebook failed. The message names the stage and the cause."""


def run_study(parameters: Parameters, say: Callable[[str], None]) -> Path:
    given = parameters.model_dump(mode="json")  # All of them, so none left in a notebook's own cell counts.
    return _run(plan_run(parameters), given, parameters.notebooks, say)


def run_summary(runs: list[Path], path: Path, say: Callable[[str], None]) -> Path:
    return _run(plan_summary(runs, path), {"runs": list(map(str, runs)), "folder": str(path)}, None, say)


def _run(folder: Folder, given: dict[str, Any], notebooks: Path | None, say: Callable[[str], None]) -> Path:
    read_record(folder.path)  # A newer format is refused before anything is touched.
    folder.lock()
    try:
        for stage in folder.plan:
            label, executed = (
                f"{folder.header['name']}: {stage}",
                folder.work / stage / "notebooks" / f"{stage}.ipynb",
            )
            # A stage that was run by hand left no notebook, and its cells may have been edited.
            if folder.is_done(stage) and (stage == REPORT or executed.exists()):
                say(f"{label} is up to date")
                continue
            say(f"{label} ...")
            started = time.monotonic()
            folder.begin(stage)
            if stage == REPORT:
                from stratalyst.workflow.report import write_report

                write_report(folder)
            else:
                _execute(notebook_path(stage, notebooks), executed, given, folder)
            folder.complete(stage)
            folder.publish()
            say(f"{label} took {time.monotonic() - started:.0f} s")
        folder.publish()
    except (InputError, OSError):
        raise
    except Exception as error:  # A kernel that never starts, say. The other runs of a sweep go on.
        raise StageError(f"stage {stage} failed: {type(error).__name__}: {error}") from error
    finally:
        folder.unlock()
    return folder.path


def own_kernel() -> type:
    """A kernel manager that starts this interpreter, whatever a `python3` kernel of the user's points to."""
    from jupyter_client import AsyncKernelManager
    from jupyter_client.kernelspec import KernelSpecManager

    class OwnKernel(AsyncKernelManager):
        def __init__(self, **options: Any) -> None:
            specs = KernelSpecManager(kernel_dirs=[])
            super().__init__(**options, kernel_spec_manager=specs, transport_encryption="auto")

    return OwnKernel


def _execute(notebook: Path, executed: Path, given: dict[str, Any], folder: Folder) -> None:
    import papermill
    from nbclient.exceptions import DeadKernelError

    for talkative in ("papermill", "traitlets", "asyncio"):  # They log tracebacks of their own on Ctrl-C.
        logging.getLogger(talkative).setLevel(logging.CRITICAL)
    executed.parent.mkdir()
    os.environ[MANAGED] = str(folder.path)
    failure = f"stage {notebook.stem} failed"
    try:
        papermill.execute_notebook(
            *(str(path).replace("{", "{{").replace("}", "}}") for path in (notebook, executed)),
            parameters=given,
            kernel_name="python3",
            kernel_manager_class=own_kernel(),
            progress_bar=False,
            request_save_on_cell_execute=False,
            stderr_file=sys.stderr,
            extra_arguments=["--IPKernelApp.log_level=CRITICAL"],
        )
    except papermill.PapermillExecutionError as error:
        if error.ename == "KeyboardInterrupt":
            raise KeyboardInterrupt from None
        expected = error.ename in ("InputError", "DownloadError")
        cause = error.evalue if expected else f"{error.ename}: {error.evalue}\nThe traceback is in {executed}"
        raise StageError(f"{failure}: {cause}") from None
    except DeadKernelError:
        raise StageError(f"{failure}: its kernel died, most often for want of memory.") from None
    finally:
        del os.environ[MANAGED]
    if not (executed.parents[1] / "page.json").exists():  # After Ctrl-C, papermill reports success.
        raise KeyboardInterrupt
    write_json(executed, without_progress(read_json(executed)))


def without_progress(notebook: dict[str, Any]) -> dict[str, Any]:
    """Progress bars are for the terminal; in a saved notebook they are noise."""
    for cell in notebook["cells"]:
        if "outputs" in cell:
            cell["outputs"] = [output for output in cell["outputs"] if not _is_bar(output)]
    return notebook


def _is_bar(output: dict[str, Any]) -> bool:
    return output.get("name") == "stderr" and "".join(output["text"]).lstrip("\n")[:1] in ("\r", "")

"""Runs the stages that are not done yet."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any, Self

from stratalyst.errors import InputError
from stratalyst.workflow.folder import KEPT, Folder, read_record
from stratalyst.workflow.kernel import Kernel, StageError
from stratalyst.workflow.parameters import Parameters
from stratalyst.workflow.plan import REPORT, Code, is_edited, notebook_path, plan_run, plan_summary


class Runner:
    """The runs of one command. They share a kernel, as starting one takes longer than a small study does."""

    def __init__(self, say: Callable[[str], None]) -> None:
        self._say, self._kernel = say, Kernel()
        # An edit during a sweep does not reach the kernel, so it must not reach the record either.
        self._code = Code.installed()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: Any) -> None:
        self._kernel.stop()

    def study(self, parameters: Parameters) -> Path:
        # All of them, so none left in a notebook's own cell counts.
        given = parameters.model_dump(mode="json")
        return self._run(plan_run(parameters, self._code), given, parameters.notebooks)

    def summary(self, runs: list[Path], path: Path) -> Path:
        return self._run(
            plan_summary(runs, path, self._code), {"runs": list(map(str, runs)), "folder": str(path)}, None
        )

    def _run(self, folder: Folder, given: dict[str, Any], notebooks: Path | None) -> Path:
        read_record(folder.path)  # A newer format is refused before anything is touched.
        folder.lock()
        press = _Press(folder)
        try:
            for stage in folder.plan:
                label = f"{folder.header['name']}: {stage}"
                executed = folder.work / stage / "notebooks" / f"{stage}.ipynb"
                # A stage that was run by hand left no notebook, and its cells may have been edited.
                if folder.is_done(stage) and (stage == REPORT or executed.exists()):
                    self._say(f"{label} is up to date")
                    continue
                self._say(f"{label} ...")
                started = time.monotonic()
                folder.begin(stage)
                if stage == REPORT:
                    press.write_report()
                else:
                    notebook = notebook_path(stage, notebooks)
                    with self._kernel.ready(alone=is_edited(notebook)):
                        self._kernel.execute(notebook, executed, given, folder.path, press.draw_ahead)
                folder.complete(stage)
                if stage != REPORT:
                    folder.publish()
                self._say(f"{label} took {time.monotonic() - started:.0f} s")
            folder.publish()
        except (InputError, OSError):
            raise
        except Exception as error:  # A kernel that never starts, say. The other runs of a sweep go on.
            raise StageError(f"stage {stage} failed: {type(error).__name__}: {error}") from error
        finally:
            press.stop()
            folder.unlock()
        return folder.path


class _Press:
    """Draws figures for print while the kernel goes on, so that the report finds most of them done."""

    def __init__(self, folder: Folder) -> None:
        self._folder, self._thread, self._draw = folder, ThreadPoolExecutor(1), cache(_for_print)
        self._seen: set[Path] = set()

    def draw_ahead(self) -> None:
        """A figure that fails here is tried again for the report, which then says why."""
        for path in sorted(set(self._folder.work.glob(f"*/{KEPT}/[!.]*")) - self._seen):
            self._seen.add(path)
            self._thread.submit(self._draw, path.read_text("utf-8"))

    def write_report(self) -> None:
        self._thread.shutdown()
        from stratalyst.workflow.report import write_report

        write_report(self._folder, self._draw)

    def stop(self) -> None:
        self._thread.shutdown(cancel_futures=True)


def _for_print(kept: str) -> dict[str, bytes]:
    from stratalyst.workflow.report import for_print

    return for_print(kept)

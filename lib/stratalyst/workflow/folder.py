"""A run's folder. Stages work out of sight, and their files are published together when all are done."""

import shutil
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from stratalyst.errors import InputError
from stratalyst.workflow.files import checksum, read_json, write_json

FORMAT = 1
KEPT = "kept"
"""Where a stage keeps the tables and layout of each figure."""
_PUBLISHED = ("notebooks", "tables", "figures", "model", "report.html", "tables.xlsx")


class Folder:
    """``plan`` holds, in order, each stage's fingerprint; ``header`` opens the folder's ``run.json``."""

    def __init__(self, path: Path, plan: dict[str, str], header: dict[str, Any]) -> None:
        self.path, self.plan, self.header = path, plan, header
        self.work = path / ".stages"
        self._lock = FileLock(self.work / "lock", thread_local=False)

    def lock(self) -> None:
        """The system frees the lock when its holder dies, so none is ever stale."""
        self.work.mkdir(parents=True, exist_ok=True)
        try:
            self._lock.acquire(blocking=False)
        except Timeout:
            raise InputError(
                f"{self.path} is in use by another run, or by a notebook that has not reached its last cell. "
                "Wait for it, stop it, or choose another folder with --out."
            ) from None

    def unlock(self) -> None:
        self._lock.release(force=True)

    def is_done(self, stage: str) -> bool:
        """Whether the stage finished under this plan, and its files are still as it left them."""
        try:
            done = read_json(self.work / f"{stage}.json")
            intact = all(checksum(self.work / stage / name) == known for name, known in done["files"].items())
            return bool(intact and done["fingerprint"] == self.plan[stage])
        except (OSError, ValueError, KeyError):
            return False

    def begin(self, stage: str) -> None:
        """Forget this stage and all that follow. What is published stays."""
        stages = list(self.plan)
        for name in reversed(stages[stages.index(stage) :]):
            (self.work / f"{name}.json").unlink(missing_ok=True)
            shutil.rmtree(self.work / name, ignore_errors=True)
        (self.work / stage).mkdir(parents=True)

    def complete(self, stage: str) -> None:
        home = self.work / stage
        files = {p.relative_to(home).as_posix(): checksum(p) for p in sorted(home.rglob("*")) if p.is_file()}
        write_json(self.work / f"{stage}.json", {"fingerprint": self.plan[stage], "files": files})

    def publish(self) -> bool:
        """Bring the visible files in line with the finished stages, unless that would spoil a finished run.

        A file that this folder did not write, or that was edited since, is set aside and never deleted.
        """
        done, before = [stage for stage in self.plan if self.is_done(stage)], read_record(self.path)
        finished = len(done) == len(self.plan)
        if before.get("finished") and not finished:
            return False
        sources, files = {}, {}
        for stage in done:
            for name, known in read_json(self.work / f"{stage}.json")["files"].items():
                if name.partition("/")[0] in _PUBLISHED:
                    sources[name], files[name] = self.work / stage / name, known
        ours = {*before.get("files", {}).items(), *map(tuple, before.get("replacing", [])), *files.items()}
        ours = {
            (name, known) for name, known in ours if name.partition("/")[0] in _PUBLISHED and ".." not in name
        }
        present = {name: checksum(self.path / name) for name, _ in ours if (self.path / name).is_file()}
        changed = [name for name in files if present.get(name) != files[name]]
        record = {"format": FORMAT, **self.header, "finished": finished, "stages": done, "files": files}

        ready = self.work / "publishing"
        ready.mkdir(exist_ok=True)
        for number, name in enumerate(changed):  # Copying is slow, so it all comes before the first rename.
            shutil.copyfile(sources[name], ready / str(number))
            (self.path / name).parent.mkdir(exist_ok=True)
        if not before and (self.path / "run.json").exists():
            _set_aside(self.path / "run.json")
        if changed:
            write_json(self.path / "run.json", record | {"finished": False, "replacing": sorted(ours)})
        for name, found in present.items():
            if (name, found) in ours and name not in files:
                (self.path / name).unlink()
            elif (name, found) not in ours and name in files:
                _set_aside(self.path / name)
        for number, name in enumerate(changed):
            (ready / str(number)).replace(self.path / name)
        write_json(self.path / "run.json", record)
        return True


def read_record(path: Path) -> dict[str, Any]:
    """A run's ``run.json``; empty if the folder has none of ours."""
    try:
        record = read_json(path / "run.json")
    except (OSError, ValueError):
        return {}
    if not isinstance(record, dict) or not isinstance(record.get("format"), int) or "stages" not in record:
        return {}
    if record["format"] > FORMAT:
        raise InputError(
            f"{path} was written by a newer stratalyst (format {record['format']}). Upgrade to use it."
        )
    return record


def _set_aside(path: Path) -> None:
    number = 1
    while (aside := path.with_stem(f"{path.stem}.yours-{number}")).exists():
        number += 1
    path.rename(aside)

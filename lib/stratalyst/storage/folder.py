"""A results folder. It keeps what it is given, with a record of each thing that says what it was computed from.

Some records are *steps*: the cohort, the candidates, the fit. Every record lists the steps that it rests on, by
their ids, and is *current* for as long as those are the steps in the folder. Nothing here locks or skips.
"""

import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from stratalyst.errors import InputError
from stratalyst.storage.files import checksum, digest, read_json, set_aside, write_json
from stratalyst.storage.provenance import versions

FORMAT = 2

Record = dict[str, Any]


class Folder:
    def __init__(self, path: Path) -> None:
        self.path, self.work = path, path / ".stages"

    def records(self) -> list[Record]:
        """In the order in which they were first saved. A damaged one counts as never saved."""
        found = []
        for path in self.work.glob("records/[!.]*.json"):
            with suppress(OSError, ValueError):
                found.append(read_json(path))
        return sorted(found, key=lambda record: record["order"])

    def current(self) -> list[Record]:
        records = self.records()
        steps = {record["name"]: record["id"] for record in records if record["kind"] == "step"}
        return [record for record in records if record["of"].items() <= steps.items()]

    def steps(self) -> dict[str, Record]:
        return {record["name"]: record for record in self.current() if record["kind"] == "step"}

    def holds(self, name: str, known: str) -> bool:
        """Whether a file is there, and is as it was written."""
        return (self.path / name).is_file() and checksum(self.path / name) == known

    def is_intact(self, record: Record) -> bool:
        return all(self.holds(name, known) for name, known in record["files"].items())

    @contextmanager
    def saving(self, record: Record) -> Iterator[Path]:
        """A scratch folder. What the block writes there then moves to the same place here, under ``record``.

        A file in the way that this folder did not write, or that was edited since, is set aside.
        """
        self.work.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix="scratch-", dir=self.work) as scratch:
            yield Path(scratch)
            made = {path.relative_to(scratch).as_posix(): path for path in sorted(Path(scratch).rglob("*"))}
            record["files"] = {name: checksum(path) for name, path in made.items() if path.is_file()}
            record["id"] = digest(record["of"], record["files"], record.get("identity"))
            place = self._record_path(record)
            earlier = [old["order"] for old in self.records() if self._record_path(old) == place]
            record.setdefault("order", min(earlier, default=time.time()))
            ours = self._update_ledger(record["files"])
            write_json(place, record)
            for name in record["files"]:
                target = self.path / name
                if target.is_file() and (name, checksum(target)) not in ours:
                    set_aside(target)
                target.parent.mkdir(parents=True, exist_ok=True)
                made[name].replace(target)

    def forget(self, record: Record) -> None:
        self._record_path(record).unlink(missing_ok=True)

    def keep_only(self, kept: list[Record], *, spare_by_hand: bool = False) -> None:
        """Remove all other results. A file that the user has edited, or put here, stays.

        With ``spare_by_hand``, tables and figures that were saved by hand are set aside instead.
        """
        places = set(map(self._record_path, kept))
        names = {name for record in kept for name in record["files"]}
        for record in self.records():
            if self._record_path(record) not in places:
                spared = record["files"].keys() - names if spare_by_hand and record.get("by_hand") else ()
                for name in spared:
                    if name.startswith(("tables/", "figures/")) and (self.path / name).exists():
                        set_aside(self.path / name)
                self.forget(record)
        for name, known in self._update_ledger({}):
            is_inside = (self.path / name).resolve().is_relative_to(self.path.resolve())
            if name not in names and is_inside and self.holds(name, known):
                (self.path / name).unlink()
        # Format 1 kept its stages here, and every clinical column with them.
        for stage in [*self.work.glob("0*"), *self.work.glob("report*"), *self.work.glob("publishing")]:
            shutil.rmtree(stage) if stage.is_dir() else stage.unlink()

    def summary(self) -> Record:
        """``run.json``; empty if the folder has none of ours."""
        try:
            found = read_json(self.path / "run.json")
        except OSError, ValueError:
            return {}
        if not isinstance(found, dict) or not isinstance(found.get("format"), int) or "stages" not in found:
            return {}
        if found["format"] > FORMAT:
            raise InputError(f"{self.path} has format {found['format']}. Upgrade stratalyst to use it.")
        return found

    def summarise(self, header: Record) -> Record:
        """Write ``run.json``: the ``header``, with the settings that the saved steps used, and what is here."""
        current, parameters = self.current(), dict(header.get("parameters", {}))
        inputs: Record = {}
        files: dict[str, str] = {}
        for record in current:
            parameters |= record.get("used", {})
            inputs |= record.get("inputs", {})
            files |= {name: known for name, known in record["files"].items() if not name.startswith(".")}
        summary = {
            "format": FORMAT,
            "finished": any(record["kind"] == "report" for record in current),
            **header,
            "parameters": parameters,
            "inputs": inputs,
            "versions": versions(),
            "stages": sorted({record["notebook"] for record in current}),
            "files": files,
        }
        self._update_ledger({})  # The old run.json lists files of ours, and is about to be replaced.
        if (self.path / "run.json").exists() and not self.summary():
            set_aside(self.path / "run.json")
        write_json(self.path / "run.json", summary)
        return summary

    def _record_path(self, record: Record) -> Path:
        return self.work / "records" / f"{record['kind']}-{record['name']}.json"

    def _update_ledger(self, files: dict[str, str]) -> set[tuple[str, str]]:
        """Add these files to the ledger of those that we wrote, and return every (name, checksum) in it."""
        self.work.mkdir(parents=True, exist_ok=True)
        with (self.work / "written").open("a+", encoding="utf-8") as ledger:
            ledger.seek(0)
            known = {(line[65:].rstrip("\n"), line[:64]) for line in ledger}
            new = {*files.items(), *self.summary().get("files", {}).items()} - known
            ledger.write("".join(f"{content} {name}\n" for name, content in new))
        return known | new

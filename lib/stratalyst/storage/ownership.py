"""Which study a results folder belongs to, so that one study's run never replaces another's."""

import os
from pathlib import Path

from stratalyst.data.spec import SOURCES, DataSpec
from stratalyst.errors import InputError
from stratalyst.storage.files import checksum
from stratalyst.storage.folder import Folder


def claim(folder: Folder, source: str | Path | None, data: DataSpec | None) -> dict[str, str]:
    """The ``source`` (a named set or a parameter file) as ``run.json`` records it, if the folder is free for it.

    The folder is the study's own if it records this file, by its full path or as seen from the folder. Where the
    recorded file is gone, as after a move, or either side has none, the data decide.
    """
    ours = {"set": source} if isinstance(source, str) else {}
    if isinstance(source, Path):
        ours = {"file": str(source), "from_here": os.path.relpath(source, folder.path.resolve())}
    earlier = folder.summary()
    theirs = earlier.get("source", {})
    if not earlier or not (folder.path / "report.html").exists() or ours.items() & theirs.items():
        return ours
    both_known = ours and ("set" in theirs or Path(theirs.get("file", "")).is_file())
    if not both_known and (data is None or _has_data(earlier, data)):
        return ours or theirs
    other = theirs.get("set") or theirs.get("file") or "other data"
    raise InputError(
        f"{folder.path} holds the finished run of another study ({other}), and is left as it is: "
        "give this study a `name` or an `out` folder of its own."
    )


def checksums(data: DataSpec) -> dict[str, str]:
    return {str(path): checksum(path) for path in data.files()}


def _has_data(earlier: dict, data: DataSpec) -> bool:
    before, now = earlier.get("parameters", {}).get("data", {}), data.model_dump(mode="json")
    if all(before.get(key) == now[key] for key in SOURCES):
        return True
    contents = set(earlier.get("inputs", {}).get("data", {}).values())
    return not now["cohort"] and bool(contents) and contents == set(checksums(data).values())

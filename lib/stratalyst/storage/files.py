"""Files that appear whole or not at all, and that hold data, never code."""

import hashlib
import json
import os
import re
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

DAMAGED = (OSError, ValueError, EOFError, KeyError, zipfile.BadZipFile, NotImplementedError)
"""What reading a missing, truncated or altered file can raise."""


@contextmanager
def atomic_write(path: Path) -> Iterator[Path]:
    """A temporary path that takes the place of ``path`` when the block ends well."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".partial-{os.getpid()}-{path.name}")
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_json(path: Path, content: Any) -> None:
    with atomic_write(path) as partial:
        partial.write_text(json.dumps(content, indent=1, ensure_ascii=False, default=_as_text), "utf-8")


def _as_text(value: Any) -> Any:
    """A NumPy number as a plain one, a function by its name, and anything else as it prints."""
    return value.item() if hasattr(value, "item") else getattr(value, "__name__", str(value))


def read_json(path: Path) -> Any:
    return json.loads(path.read_text("utf-8"))


def write_arrays(path: Path, arrays: Mapping[str, Any], *, compress: bool = True) -> None:
    import numpy as np

    with atomic_write(path) as partial, partial.open("wb") as file:
        (np.savez_compressed if compress else np.savez)(file, allow_pickle=False, **arrays)


def read_arrays(path: Path) -> dict[str, Any]:
    """The archive's checksums are verified as it is read."""
    import numpy as np

    with path.open("rb") as file, np.load(file, allow_pickle=False) as archive:
        return dict(archive)


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def digest(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()[:20]


def set_aside(path: Path) -> Path:
    """Rename a file of the user's that stands in the way, and give its new path."""
    number = 1
    while (aside := path.with_stem(f"{path.stem}.yours-{number}")).exists():
        number += 1
    return path.rename(aside)


def safe_name(name: str) -> str:
    """A name as one harmless part of a path."""
    return re.sub(r"[^\w.=,+-]+", "_", name).strip("._-=+")[:120] or "run"

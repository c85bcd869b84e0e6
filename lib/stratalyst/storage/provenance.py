"""Which code made a result."""

import platform
from functools import cache
from importlib.metadata import version
from pathlib import Path

from stratalyst.storage.files import checksum, digest

_LIBRARIES = "stratalyst numpy scipy pandas scikit-learn numba torch lifelines networkx matplotlib"


@cache
def versions() -> dict[str, str]:
    return {"python": platform.python_version()} | {name: version(name) for name in _LIBRARIES.split()}


@cache
def code_digest() -> str:
    """A digest of our source and the libraries' versions. It is cached, as a later edit has not been imported."""
    package = Path(__file__).parents[1]
    files = sorted(path for path in package.rglob("*") if path.suffix in (".py", ".tsv", ".html"))
    return digest(versions(), list(map(checksum, files)))

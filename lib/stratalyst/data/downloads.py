"""Public files, fetched once from the pinned addresses in ``sources.tsv`` and checked by their SHA-256."""

import csv
import os
from importlib.resources import files
from pathlib import Path

import pooch

from stratalyst.errors import InputError

_LINES = files("stratalyst.data").joinpath("sources.tsv").read_text("utf-8").splitlines()
SOURCES = {row["file"]: row for row in csv.DictReader(_LINES, delimiter="\t")}


class DownloadError(InputError):
    """A public file is not in the data folder and could not be put there."""


def data_folder() -> Path:
    """The folder that STRATALYST_DATA names, else the user's cache."""
    return Path(os.environ.get("STRATALYST_DATA") or pooch.os_cache("stratalyst")).expanduser()


def fetch(name: str) -> Path:
    """The path of a public file. Nothing is written if it is there, so the folder may be read-only."""
    source, folder = SOURCES[name], data_folder()
    downloader = pooch.HTTPDownloader(timeout=15)
    try:
        return Path(pooch.retrieve(source["url"], source["sha256"], name, folder, downloader=downloader))
    except (OSError, ValueError) as error:
        cause = "what arrived has the wrong checksum" if type(error) is ValueError else type(error).__name__
        raise DownloadError(
            f"{name} is missing from {folder} or damaged, and could not be downloaded from {source['url']} "
            f"({cause}). Put a copy in that folder, or set STRATALYST_DATA to a folder that has one."
        ) from error

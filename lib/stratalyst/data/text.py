"""From a file to lines of text."""

import gzip
import io
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bs4.dammit import UnicodeDammit

from stratalyst.data.limits import LIMITS, check_limit
from stratalyst.errors import InputError

_BLOCK = 1 << 22


@contextmanager
def opened(path: Path) -> Iterator[io.BufferedIOBase]:
    try:
        with path.open("rb") as file:
            yield gzip.GzipFile(fileobj=file) if file.peek(2).startswith(b"\x1f\x8b") else file
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{path} cannot be read: {getattr(error, 'strerror', None) or error}.") from error


def most_lines(path: Path, most: int) -> int | None:
    """A quick upper bound on the number of lines, or None if that is over ``most``."""
    bound = 1
    with opened(path) as file:
        while bound <= most and (block := file.read(_BLOCK)):
            bound += block.count(b"\n") + (block.count(b"\r") if b"\r" in block else 0)
    return bound if bound <= most else None


def read_lines(path: Path) -> Iterator[str]:
    """The lines of a text file, gzipped or not, with any line ending."""
    unfinished = ""
    with opened(path) as file:
        while block := file.read(_BLOCK) + file.readline(LIMITS["characters in a line"]):
            text = UnicodeDammit(block, user_encodings=["utf-8", "cp1252"]).unicode_markup or ""
            if len(re.findall("[\x01-\x08\x0e-\x1f\ufffd]", text[:200])) > 5:
                raise InputError(f"{path} is not a text file. Save it as CSV, TSV or xlsx.")
            if "\0" in text or "\ufeff" in text:
                text = text.replace("\0", "").replace("\ufeff", "")
            if "\r" in text:
                text = text.replace("\r\n", "\n").replace("\r", "\n")
            lines = (unfinished + text).split("\n")
            check_limit("characters in a line", max(map(len, lines)), path)
            unfinished = lines.pop()
            yield from lines
    yield unfinished

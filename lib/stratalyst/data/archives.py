"""The tar and zip files that GDC, cBioPortal and BioGRID hand out."""

import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from stratalyst.data.limits import check_limit
from stratalyst.data.spec import Options, absolute_paths
from stratalyst.errors import InputError

_SKIPPED = re.compile(r"(.*/)?(\.[^/]*|data_(cna|methylation|rppa|linear|log2|mrna|rna_seq)[^/]*\.txt)", re.I)
"""Hidden files, and the large tables of a cBioPortal study that nothing here reads."""


@contextmanager
def unpacked[Given: Options](options: Given) -> Iterator[Given]:
    """The same options, with each archive replaced by its contents in a scratch folder."""
    paths = {key: Path(path) for key, path in absolute_paths(dict(options), Path()).items()}
    archives = {key: path for key, path in paths.items() if _is_archive(path)}
    if not archives:
        yield options
        return
    with TemporaryDirectory(prefix="stratalyst-") as scratch:
        targets = {path: Path(scratch, key, path.name) for key, path in archives.items()}
        contents = {path: _unpack(path, target) for path, target in targets.items()}
        try:
            yield options.model_copy(update={key: contents[path] for key, path in archives.items()})
        except InputError as error:  # The scratch folder is about to go, so the message names the archive.
            message = str(error)
            for path, target in targets.items():
                message = message.replace(str(target), str(path))
            raise InputError(message) from None


def _is_archive(path: Path) -> bool:
    return path.is_file() and bool(re.search(r"\.(zip|tgz|tar([ (\d)]*\.(gz|bz2|xz))?)$", path.name, re.I))


def _members(path: Path, folder: Path) -> Iterator[tuple[str, int, Callable[[], object]]]:
    """Each plain file's name and size, and the call that extracts it. Neither library writes outside ``folder``."""
    if path.suffix.lower() == ".zip":
        with zipfile.ZipFile(path) as zipped:
            for entry in zipped.infolist():
                if not entry.is_dir():
                    yield entry.filename, entry.file_size, partial(zipped.extract, entry, folder)
        return
    with tarfile.open(path) as tar:
        for member in tar:
            extract = partial(tar.extract, member, folder, set_attrs=False, filter="data")
            name = member.name if member.isfile() else "."  # "." is skipped, as a hidden file is.
            yield name, member.size, extract


def _unpack(path: Path, folder: Path) -> Path:
    """The archive's one file, or the folder that holds all of them."""
    total = 0
    try:
        for count, (name, size, extract) in enumerate(_members(path, folder), 1):
            total += size
            check_limit("bytes in an archive", total, path, "Unpack it, and give the folder.")
            check_limit("files in an archive", count, path)
            if not _SKIPPED.fullmatch(name):
                extract()
    except (OSError, EOFError, RuntimeError, zlib.error, tarfile.TarError, zipfile.BadZipFile) as error:
        raise InputError(f"The archive {path} cannot be unpacked: {error}") from error
    if not folder.exists():
        raise InputError(f"The archive {path} holds no table that can be read. Unpack it, and name the file.")
    while folder.is_dir() and len(inside := list(folder.iterdir())) == 1:
        folder = inside[0]
    return folder

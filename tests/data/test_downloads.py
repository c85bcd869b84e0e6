"""Downloads, against a server on this machine."""

import hashlib
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from stratalyst.data.downloads import SOURCES, DownloadError, fetch


@pytest.fixture
def served(write, tmp_path, monkeypatch):
    """The server's copy of a public file named a.txt."""
    copy = write("server/a.txt", "right")
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=copy.parent)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        source = {
            "url": f"http://127.0.0.1:{server.server_port}/a.txt",
            "sha256": hashlib.sha256(b"right").hexdigest(),
        }
        monkeypatch.setitem(SOURCES, "a.txt", source)
        monkeypatch.setenv("STRATALYST_DATA", str(tmp_path / "data"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield copy
        server.shutdown()


def test_a_file_is_fetched_once_and_then_nothing_is_written(served):
    path = fetch("a.txt")
    served.unlink()
    changed = path.parent.stat().st_mtime_ns
    assert fetch("a.txt").read_text() == "right"
    assert path.parent.stat().st_mtime_ns == changed


def test_a_damaged_copy_is_replaced(served, write):
    write("data/a.txt", "rig")
    assert fetch("a.txt").read_text() == "right"


@pytest.mark.parametrize("fault", ["HTTPError", "wrong checksum"])
def test_a_failure_names_file_folder_and_address(served, tmp_path, fault):
    served.unlink() if fault == "HTTPError" else served.write_text("wrong")
    with pytest.raises(DownloadError, match=rf"a\.txt is missing from .*data.*http://127\.0\.0\.1.*{fault}"):
        fetch("a.txt")
    assert not list((tmp_path / "data").iterdir())

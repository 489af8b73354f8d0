"""Downloads, against a server that each test runs on the loopback address."""

import gzip
import hashlib
import socket
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from sumsep_cli.datasets.catalogue import downloads
from sumsep_cli.datasets.catalogue.entries import SourceFile
from sumsep_cli.errors import UnavailableError

CONTENT = b"1,2,a\n3,4,b\n" * 100
SHA256 = hashlib.sha256(CONTENT).hexdigest()
FAULTS = {
    "short": "cut short",
    "404": "HTTP 404",
    "503": "HTTP 503",
    "silent": "timed out",
    "stalled": "stalled",
    "trickle": "timed out",
    "endless": "wrong SHA-256",
    "wrong": "wrong SHA-256",
}


class Handler(BaseHTTPRequestHandler):
    """The first part of the path says how to behave."""

    def do_GET(self):
        kind = self.path.split("/")[1]
        self.server.seen.append(self.path)
        if kind == "flaky":
            kind = "503" if len(self.server.seen) == 1 else "good"
        with suppress(OSError):
            self.answer(kind)

    def answer(self, kind):
        wait = self.server.closing.wait
        if kind.isdecimal():
            return self.send_error(int(kind))
        if kind == "silent":
            return wait()
        body = {"wrong": CONTENT[::-1], "gzip": gzip.compress(CONTENT)}.get(kind, CONTENT)
        self.send_response(200)
        if kind != "endless":
            self.send_header("Content-Length", str(len(body)))
        if kind == "gzip":
            self.send_header("Content-Encoding", "gzip")
        self.end_headers()
        while kind in ("trickle", "endless") and not wait(0.02):
            self.wfile.write(b"x" * (1 if kind == "trickle" else 10_000))
        self.wfile.write(body[:100] if kind in ("short", "stalled") else body)
        return kind == "stalled" and wait()

    def log_message(self, *args):
        pass


@pytest.fixture
def server(monkeypatch, tmp_path):
    monkeypatch.delenv("SUMSEP_MIRROR")
    monkeypatch.setenv("SUMSEP_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(downloads, "PAUSE_SECONDS", 0)
    monkeypatch.setattr(downloads, "MAX_BYTES", 5000)
    monkeypatch.setattr(downloads, "SILENCE_SECONDS", 0.7)
    monkeypatch.setattr(downloads, "ATTEMPT_SECONDS", 1.0)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.seen, server.closing = [], threading.Event()
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.closing.set()
        server.shutdown()


def source(server, *kinds):
    return SourceFile("sets/table.data", SHA256, [f"{server.url}/{kind}" for kind in kinds])


def cached(tmp_path):
    return [path for path in (tmp_path / "cache").rglob("*") if path.is_file()]


@pytest.mark.parametrize("kind", ["good", "gzip"])
def test_a_file_is_downloaded_once(server, kind):
    assert downloads.fetch(source(server, kind)) == CONTENT
    assert downloads.fetch(source(server, kind)) == CONTENT
    assert len(server.seen) == 1


@pytest.mark.parametrize("fault", FAULTS)
def test_the_next_address_is_tried(server, fault):
    assert downloads.fetch(source(server, fault, "good")) == CONTENT
    assert server.seen[:2] == [f"/{fault}", "/good"]


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_named_and_nothing_is_cached(server, fault, tmp_path, monkeypatch):
    monkeypatch.setattr(downloads, "ROUNDS", 1)
    with pytest.raises(UnavailableError, match=f"/{fault} .*{FAULTS[fault]}"):
        downloads.fetch(source(server, fault))
    assert cached(tmp_path) == []


def test_an_address_is_retried(server):
    assert downloads.fetch(source(server, "flaky")) == CONTENT


def test_retries_end_at_the_time_limit(server, monkeypatch):
    monkeypatch.setattr(downloads, "FILE_SECONDS", 0.5)
    with pytest.raises(UnavailableError):
        downloads.fetch(source(server, "trickle", "good"))
    assert server.seen == ["/trickle"]


def test_a_damaged_cache_is_replaced(server, tmp_path):
    downloads.fetch(source(server, "good"))
    (path,) = cached(tmp_path)
    path.write_bytes(CONTENT[:10])
    assert downloads.fetch(source(server, "good")) == CONTENT == path.read_bytes()


def test_a_cache_that_cannot_be_written_is_done_without(server, tmp_path):
    (tmp_path / "cache").write_text("a file in the folder's place")
    assert downloads.fetch(source(server, "good")) == CONTENT


def test_without_a_network_the_message_says_how_to_supply_the_file(server):
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unanswered.getsockname()[1]}/table.data"
        with pytest.raises(UnavailableError) as error:
            downloads.fetch(SourceFile("sets/table.data", SHA256, [url]))
    for part in ("FOLDER/sets/table.data", url, "SUMSEP_MIRROR", SHA256):
        assert part in str(error.value)


def test_a_mirror_url_replaces_the_addresses(server, monkeypatch):
    monkeypatch.setenv("SUMSEP_MIRROR", f"{server.url}/good/")
    assert downloads.fetch(source(server, "404")) == CONTENT
    assert server.seen == ["/good/sets/table.data"]


def test_a_mirror_folder_replaces_the_addresses_and_is_checked(server, monkeypatch, tmp_path):
    monkeypatch.setenv("SUMSEP_MIRROR", str(tmp_path))
    with pytest.raises(UnavailableError, match=f"(?s)not there.*{server.url}/good"):
        downloads.fetch(source(server, "good"))
    (tmp_path / "sets").mkdir()
    (tmp_path / "sets/table.data").write_bytes(b"other")
    with pytest.raises(UnavailableError, match="wrong SHA-256"):
        downloads.fetch(source(server, "good"))
    (tmp_path / "sets/table.data").write_bytes(CONTENT)
    assert downloads.fetch(source(server, "good")) == CONTENT
    assert server.seen == []

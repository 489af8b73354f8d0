"""Gets a source file from the package, the cache, a mirror or its addresses."""

import hashlib
import os
import time
from contextlib import suppress
from pathlib import Path

import requests
from urllib3.exceptions import HTTPError as TransferError

from sumsep_cli.datasets.catalogue.entries import SourceFile
from sumsep_cli.errors import UnavailableError
from sumsep_cli.files import cache_folder, shipped_folder, write_atomically

ROUNDS = 3
PAUSE_SECONDS = 1.0
SILENCE_SECONDS = 15.0
ATTEMPT_SECONDS = 120.0
FILE_SECONDS = 300.0
MAX_BYTES = 100_000_000


def mirror() -> Path | str | None:
    """The folder or URL that replaces every address, if the user has named one."""
    place = os.environ.get("SUMSEP_MIRROR")
    if not place or place.startswith(("http://", "https://")):
        return place or None
    return Path(place.removeprefix("file://")).expanduser()


def fetch(source: SourceFile) -> bytes:
    """The file's bytes. Unless it is shipped, they are checked against its SHA-256."""
    if not source.urls:
        return (shipped_folder("data") / source.path).read_bytes()
    cache = cache_folder() / "data"
    if (content := _verified(cache / source.path, source)) is not None:
        return content

    place = mirror()
    if isinstance(place, Path):
        copy = place / source.path
        if (content := _verified(copy, source)) is not None:
            return content
        raise _unavailable(source, {str(copy): "wrong SHA-256" if copy.is_file() else "not there"})

    urls = [f"{place.rstrip('/')}/{source.path}"] if place else list(source.urls)
    content = _download(source, urls)
    with suppress(OSError):  # without a writable cache, the next call downloads it again
        write_atomically(cache / source.path, content)
    return content


def _verified(path: Path, source: SourceFile) -> bytes | None:
    try:
        content = path.read_bytes()
    except OSError:
        return None
    return content if _is_intact(content, source) else None


def _is_intact(content: bytes, source: SourceFile) -> bool:
    return hashlib.sha256(content).hexdigest() == source.sha256


def _download(source: SourceFile, urls: list[str]) -> bytes:
    """Try the addresses in turn, a few times over."""
    deadline = time.monotonic() + FILE_SECONDS
    failures: dict[str, str] = {}
    for attempt, url in enumerate(urls * ROUNDS):
        if time.monotonic() > deadline:
            break
        if attempt and url == urls[0]:
            time.sleep(PAUSE_SECONDS)
        try:
            content = _read_url(url, min(deadline, time.monotonic() + ATTEMPT_SECONDS))
        except (requests.RequestException, TransferError) as error:
            failures[url] = _reason(error)
            continue
        if _is_intact(content, source):
            return content
        failures[url] = "wrong SHA-256"
    raise _unavailable(source, failures)


def _read_url(url: str, deadline: float) -> bytes:
    """The socket's timeout covers only silence, so a server that trickles needs the deadline."""
    content = bytearray()
    with requests.get(url, stream=True, timeout=SILENCE_SECONDS) as response:
        response.raise_for_status()
        while chunk := response.raw.read1(2**16, decode_content=True):
            content += chunk
            if len(content) > MAX_BYTES:
                break  # too large to be the file, so its hash check will fail
            if time.monotonic() > deadline:
                raise requests.Timeout
    return bytes(content)


def _reason(error: Exception) -> str:
    if isinstance(error, requests.HTTPError) and error.response is not None:
        return f"HTTP {error.response.status_code}"
    if isinstance(error, requests.Timeout):
        return "timed out"
    if isinstance(error, requests.RequestException):
        return "no connection"
    return "cut short or stalled"


def _unavailable(source: SourceFile, failures: dict[str, str]) -> UnavailableError:
    lines = [f"Cannot get {source.path}. Tried:"]
    lines += [f"  {place} ({reason})" for place, reason in failures.items()]
    if untried := [url for url in source.urls if url not in failures]:
        lines += ["It is published at:", *(f"  {url}" for url in untried)]
    lines.append(
        f"To supply it, save it as FOLDER/{source.path} and set SUMSEP_MIRROR=FOLDER. "
        f"Its SHA-256 is {source.sha256}."
    )
    return UnavailableError("\n".join(lines))

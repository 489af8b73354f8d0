"""Gets a source file from the package, the cache, a mirror or its addresses."""

import hashlib
import os
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from sumsep_cli.datasets.catalogue.entries import SourceFile
from sumsep_cli.errors import UnavailableError
from sumsep_cli.files import cache_folder, shipped_folder, write_atomically

ROUNDS = 3
PAUSE_SECONDS = 1.0
SILENCE_SECONDS = 15.0
ATTEMPT_SECONDS = 120.0
FILE_SECONDS = 300.0
SLOWEST_BYTES_PER_SECOND = 100_000  # a transfer that keeps this up is not timed out
MAX_BYTES = 100_000_000


class DownloadFailed(Exception):
    def __init__(self, failures: dict[str, str]) -> None:
        super().__init__("; ".join(f"{url}: {reason}" for url, reason in failures.items()))
        self.failures = failures  # by address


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
    try:
        content = download(urls, lambda content: _fault(content, source), MAX_BYTES)
    except DownloadFailed as error:
        raise _unavailable(source, error.failures) from None
    with suppress(OSError):  # without a writable cache, the next call downloads it again
        write_atomically(cache / source.path, content)
    return content


def _verified(path: Path, source: SourceFile) -> bytes | None:
    try:
        content = path.read_bytes()
    except OSError:
        return None
    return None if _fault(content, source) else content


def _fault(content: bytes, source: SourceFile) -> str | None:
    return None if hashlib.sha256(content).hexdigest() == source.sha256 else "wrong SHA-256"


def download(
    urls: list[str],
    fault: Callable[[bytes], str | None],
    max_bytes: int,
    also_accept: int | None = None,
) -> bytes:
    """Try the addresses in turn, a few times over, until `fault` finds none in a reply.

    A reply counts if its HTTP status is a success, or is `also_accept`.
    """
    import requests  # slow to import
    from urllib3.exceptions import HTTPError as TransferError

    deadline = time.monotonic() + FILE_SECONDS
    failures: dict[str, str] = {}
    for attempt, url in enumerate(urls * ROUNDS):
        if time.monotonic() > deadline:
            break
        if attempt and url == urls[0]:
            time.sleep(PAUSE_SECONDS)
        try:
            with requests.get(url, stream=True, timeout=SILENCE_SECONDS) as response:
                if response.status_code != also_accept:
                    response.raise_for_status()
                limit = min(deadline, time.monotonic() + ATTEMPT_SECONDS)
                content = _read(response, limit, max_bytes)
        except requests.HTTPError:
            failures[url] = f"HTTP {response.status_code}"
        except (requests.Timeout, TimeoutError):
            failures[url] = "timed out"
        except requests.RequestException:
            failures[url] = "no connection"
        except TransferError:
            failures[url] = "cut short or stalled"
        else:
            if (found := fault(content)) is None:
                return content
            failures[url] = found
    raise DownloadFailed(failures)


def _read(response: Any, deadline: float, max_bytes: int) -> bytes:
    """The socket's timeout covers only silence, so a server that trickles needs the deadline."""
    content = bytearray()
    while len(content) <= max_bytes and (chunk := response.raw.read1(2**16, decode_content=True)):
        content += chunk
        if time.monotonic() > deadline + len(content) / SLOWEST_BYTES_PER_SECOND:
            raise TimeoutError
    return bytes(content)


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

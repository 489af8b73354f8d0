"""From a path, which may be packed or be standard input, to bytes and then to text."""

import bz2
import gzip
import lzma
import math
import re
import sys
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

from charset_normalizer import from_bytes

from sumsep_cli.errors import InputError

MAX_BYTES = 2_000_000_000
BLOCK_BYTES = 2_000_000

_PACKERS: dict[bytes, Any] = {rb"\x1f\x8b": gzip, rb"BZh\d1AY": bz2, rb"\xfd7zXZ": lzma}
_WORKBOOK_PARTS = {"[Content_Types].xml", "content.xml"}
# Given more to choose from, the library takes Western accents for those of other languages.
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]


def check_bytes(size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(f"it holds more than {MAX_BYTES / 1e9:g} GB, the limit. Use a part of it.")


def file_name(path: Path) -> str:
    return "standard input" if str(path) == "-" else path.name


@contextmanager
def opened(path: Path) -> Iterator[Path]:
    """A plain file with the content, to be read more than once. Errors are given the path."""
    try:
        with ExitStack() as stack:
            try:
                plain = _unpacked(path, stack)
            except OSError as error:
                raise InputError(f"{error.strerror}. Give the path of a readable file.") from None
            yield plain
    except InputError as error:
        raise InputError(f"{file_name(path) if str(path) == '-' else path}: {error}") from None


def _unpacked(path: Path, stack: ExitStack) -> Path:
    if str(path) == "-":
        path = _copied(sys.stdin.buffer, stack)
    elif not path.is_file():  # a pipe
        path = _copied(stack.enter_context(path.open("rb")), stack)
    start = first_bytes(path)
    packer = next((packer for mark, packer in _PACKERS.items() if re.match(mark, start)), None)
    try:
        if packer:
            return _copied(stack.enter_context(packer.open(path)), stack)
        if start.startswith(b"PK\x03\x04"):
            return _unzipped(path, stack)
    except (
        OSError,
        EOFError,
        zlib.error,
        lzma.LZMAError,
        zipfile.BadZipFile,
        RuntimeError,
    ) as error:
        if getattr(error, "errno", None):
            raise
        kind = f"the {packer.__name__} file is damaged or cut short" if packer else None
        cause = kind or "it is a damaged or protected workbook or zip file"
        raise InputError(f"{cause}. Copy it again, or save the table as CSV.") from None
    return path


def _unzipped(path: Path, stack: ExitStack) -> Path:
    archive = stack.enter_context(zipfile.ZipFile(path))
    check_bytes(sum(member.file_size for member in archive.infolist()))
    if _WORKBOOK_PARTS.intersection(archive.namelist()):
        return path
    names = [n for n in archive.namelist() if not re.search(r"/$|__MACOSX|(^|/)\.[^./]", n)]
    names = [n for n in names if not re.search(r"(?i)readme|licen[cs]e|\.names$", n)] or names
    if len(names) != 1:
        raise InputError(f"the zip file holds {len(names)} files. Unpack it, and give one table.")
    return _copied(stack.enter_context(archive.open(names[0])), stack)


def _copied(stream: IO[bytes], stack: ExitStack) -> Path:
    path = Path(stack.enter_context(TemporaryDirectory())) / "table"
    with path.open("wb") as copy:
        while block := stream.read(BLOCK_BYTES):
            copy.write(block)
            check_bytes(copy.tell())
    return path


def first_bytes(path: Path) -> bytes:
    with path.open("rb") as stream:
        return stream.read(16)


@dataclass(frozen=True)
class TextFile:
    path: Path
    encoding: str

    @contextmanager
    def open(self) -> Iterator[IO[str]]:
        """The text, with plain line ends and no byte order mark."""
        try:
            with self.path.open(encoding=self.encoding) as stream:
                if stream.read(1) != "\ufeff":
                    stream.seek(0)
                yield stream
        except UnicodeError:
            raise self.invalid(self.encoding) from None

    def invalid(self, encoding: str) -> InputError:
        with self.path.open(encoding=encoding, errors="replace") as stream:
            try:
                line = next((n for n, text in enumerate(stream, 1) if "\ufffd" in text), 1)
            except UnicodeError:  # UTF-16 without its byte order mark
                line = 1
        return InputError(
            f"line {line} is not valid {encoding}. Save the file as UTF-8, or give --encoding."
        )


def decoded(path: Path, encoding: str | None) -> TextFile:
    """The file in the given encoding, or in the one that charset-normalizer finds."""
    if encoding:
        return TextFile(path, encoding)
    sample = _sample(path)
    matches = from_bytes(sample, cp_isolation=_ENCODINGS, threshold=math.inf)
    # The library ranks by how much the text looks like prose, which a table of prices does not.
    is_utf8 = b"\0" not in sample and any(match.encoding == "utf_8" for match in matches)
    found = matches["utf_8"] if is_utf8 else matches.best()
    if found is None or (found.chaos >= 1 and not is_utf8):
        raise InputError(
            "it holds NUL or other bytes that are no text in Unicode or cp1252. Give its "
            "--encoding, such as cp1251 or gbk, or save the table as CSV in UTF-8."
        )
    text = TextFile(path, found.encoding.replace("_", "-"))
    if text.encoding == "cp1252" and re.search(rb"\xc3[\xa0-\xbf]", sample):
        raise text.invalid("utf-8")  # two encodings in one file would split a category in two
    return text


def _sample(path: Path) -> bytes:
    """The first block that is more than ASCII, or else the last, in whole characters."""
    sample = b""
    with path.open("rb") as stream:
        while sample.isascii() and (block := stream.read(1 << 16)):
            sample = block if len(block) == 1 << 16 else sample + block
        while not sample[-1:].isascii() and (rest := stream.read(4)):
            sample += rest
    return sample

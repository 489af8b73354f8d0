"""From a path, which may be packed or be standard input, to bytes and then to text."""

import bz2
import codecs
import gzip
import lzma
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

import chardet

from sumsep_cli.errors import InputError

MAX_BYTES = 2_000_000_000
BLOCK_BYTES = 2_000_000
DECODED_BYTES = 32_000_000  # that decide the encoding, so that memory does not grow with the file
END_MARKS = "\x1a\0"  # DOS's mark of a file's end, and padding

_PACKERS: dict[bytes, Any] = {rb"\x1f\x8b": gzip, rb"BZh\d1AY": bz2, rb"\xfd7zXZ": lzma}
_PACKINGS = 2  # as of a table.csv.gz in a zip file
_HIDDEN = re.compile(r"/$|__MACOSX|(^|/)(\.[^./]|Thumbs\.db$|desktop\.ini$)")
_DOCUMENT = re.compile(r"(?i)readme|licen[cs]e|\.(names|md|pdf|docx?|html?|png|jpe?g)$")
_WORKBOOK_PARTS = {"[Content_Types].xml", "content.xml"}
_DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, RuntimeError)
# Given the code page of any other script too, chardet takes some Western tables for it.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"),
    *("iso-2022-jp", "iso-2022-kr"),  # these announce themselves, and would pass for ASCII
)
# A letter in UTF-8, or a word without any Latin letter.
_NOT_WESTERN = re.compile(
    rb"[\xc2-\xdb][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xb0-\xff][\x81-\xff]{3}"
    rb"|(?<![A-Za-z\xc0-\xff])[\xc0-\xff](?:[\xc0-\xff]|[\xe0-\xff]{2})(?![A-Za-z\xc0-\xff])"
)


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
    for _ in range(_PACKINGS):
        path = _unpacked_once(path, stack)
    return path


def _unpacked_once(path: Path, stack: ExitStack) -> Path:
    start = first_bytes(path)
    packer = next((packer for mark, packer in _PACKERS.items() if re.match(mark, start)), None)
    try:
        if packer:
            return _copied(stack.enter_context(packer.open(path)), stack)
        if start.startswith(b"PK\x03\x04"):
            return _unzipped(path, stack)
    except _DAMAGE as error:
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
    names = [name for name in archive.namelist() if not _HIDDEN.search(name)]
    names = [name for name in names if not _DOCUMENT.search(name)] or names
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
            raise InputError(
                f"line {self._first_invalid_line()} is not valid {self.encoding}. Save the table "
                "as CSV in UTF-8, or give its --encoding, such as cp1252, cp1251, cp932 or gbk."
            ) from None

    def _first_invalid_line(self) -> int:
        with self.path.open(encoding=self.encoding, errors="replace") as stream:
            try:
                return next((n for n, text in enumerate(stream, 1) if "\ufffd" in text), 1)
            except UnicodeError:  # UTF-16 without its byte order mark
                return 1


def decoded(path: Path, encoding: str | None) -> TextFile:
    """The file in the given encoding, or else in the one that chardet finds."""
    if encoding:
        return TextFile(path, encoding)
    with path.open("rb") as stream:
        content = stream.read(DECODED_BYTES)
    unpadded = len(content.rstrip(END_MARKS.encode())) or 1
    found = chardet.detect(content, max_bytes=unpadded, include_encodings=_ENCODINGS)
    # ASCII may be followed by other letters beyond the part that was read.
    encoding = codecs.lookup(found["encoding"] or "ascii").name.replace("ascii", "utf-8")
    # What is no Western text is refused where it is first not UTF-8.
    is_foreign = encoding == "cp1252" and _NOT_WESTERN.search(content)
    return TextFile(path, "utf-8" if is_foreign else encoding)

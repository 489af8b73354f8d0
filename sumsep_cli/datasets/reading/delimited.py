"""CSV and its relatives: finds the encoding and the separator, and splits the rows."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from itertools import chain, islice

from charset_normalizer import from_bytes

from sumsep_cli.datasets.reading.cells import Cells
from sumsep_cli.datasets.reading.layout import HEAD_ROWS, Row, arrange
from sumsep_cli.datasets.reading.options import ReadOptions
from sumsep_cli.errors import InputError

# In order of preference: where both fit, the commas between semicolons are decimal marks.
SEPARATORS = "\t;|, "
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8",
}
_PROBE_BYTES = 100_000


def decode(content: bytes, encoding: str | None) -> tuple[bytes, list[str]]:
    """The text as UTF-8 with plain line ends, and a note if its encoding had to be guessed."""
    notes = []
    if encoding is None:
        encoding = _evident_encoding(content)
    if encoding is None:
        encoding = _legacy_encoding(content)
        notes.append(f"not UTF-8, so read as {encoding} (--encoding changes that).")
    try:
        content = content.decode(encoding).encode()
    except UnicodeError as error:
        line = content.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise InputError(
            f"line {line} is not valid {encoding}. Save the file as UTF-8, or give --encoding."
        ) from None
    content = content.removeprefix(codecs.BOM_UTF8).rstrip(b"\x1a\0")  # DOS's end-of-file mark
    if b"\0" in content:
        line = content.count(b"\n", 0, content.index(b"\0")) + 1
        raise InputError(
            f"line {line} holds a NUL byte, so the file is damaged or is not text, Excel or "
            "Parquet. Save the table as CSV."
        )
    return content.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n"), notes


def _evident_encoding(content: bytes) -> str | None:
    for mark, encoding in _BYTE_ORDER_MARKS.items():
        if content.startswith(mark):
            return encoding
    even, odd = content[:2000:2].count(0), content[1:2000:2].count(0)
    if max(even, odd) > 10 * min(even, odd) + min(len(content), 2000) / 8:
        return "utf-16-be" if even > odd else "utf-16-le"
    if content.isascii() or b"\0" in content[:_PROBE_BYTES]:
        return "utf-8" if content.isascii() else "latin-1"
    # Text that is mostly valid UTF-8 is damaged UTF-8: any other reading would garble it.
    text = content.decode(errors="replace")
    invalid = text.count("\ufffd")
    valid = len(text) - len(text.encode("ascii", "ignore")) - invalid
    return "utf-8" if valid >= invalid else None


def _legacy_encoding(content: bytes) -> str:
    """Accents amid ASCII are taken as Western; detectors guess poorly from so little."""
    first = re.search(rb"[\x80-\xff]", content)
    start = content.rfind(b"\n", 0, first.start() if first else 0) + 1
    probe = content[start : start + _PROBE_BYTES]
    probe = probe.rpartition(b"\n")[0] or probe
    if re.search(rb"[\x80-\xff]{4}|[\x81\x8d\x8f\x90\x9d]", probe):
        guess = from_bytes(probe).best()
        return guess.encoding if guess else "cp1252"
    return "cp1252"


def read_delimited(text: bytes, options: ReadOptions, expected: Collection[str]) -> Cells:
    stream = io.TextIOWrapper(io.BytesIO(text), encoding="utf-8")
    skipped = options.skip_rows or 0
    head = list(islice(stream, skipped, skipped + HEAD_ROWS))
    separator = options.delimiter
    if head and (hint := re.fullmatch(r'"?sep=(.)"?\s*', head[0])):  # Excel's hint
        separator, head[0] = separator or hint[1], "\n"
    separator = separator or _guess_separator(head)
    cells = arrange(_split(chain(head, stream), separator, skipped), "line", options, expected)
    if separator == ";":
        cells.decimal = None  # where semicolons separate, 1.234 is often over a thousand
    return cells


def _split(lines: Iterable[str], separator: str, offset: int, strict: bool = True) -> Iterator[Row]:
    if separator == " ":
        lines = (line.replace("\t", " ").strip().removeprefix("# ") for line in lines)
    elif separator != "\t":
        lines = (line.rstrip(" \t\n") + "\n" for line in lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    start = offset + 1
    try:
        for cells in reader:
            yield start, cells
            start = offset + reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"line {start} has an unclosed or stray quote, or a very long value ({error}). "
            'Inside a quoted value, write " as "".'
        ) from None


def _guess_separator(head: list[str]) -> str:
    """The one that cuts the most lines into the same number of fields."""
    lines = [line[:_PROBE_BYTES] for line in head if line.strip()]
    lines = [line for line in lines if not line.startswith("#")] or lines

    def agreement(separator: str) -> float:
        try:
            rows = [cells for _, cells in _split(lines, separator, 0, strict=False)]
        except InputError:
            return 0
        widths = Counter(len(cells) for cells in rows if len(cells) > 1)
        share = max(widths.values(), default=0) / max(len(rows), 1)
        if separator != " ":
            return share if share >= 0.5 else 0
        # Spaces also occur inside values and after other separators, so they must fit fully.
        padding = any(re.search(r"[,;|] |\t", line) for line in lines)
        return share - 0.01 if share > 0.9 and not padding else 0

    best = max(SEPARATORS, key=agreement)
    return best if agreement(best) else max(SEPARATORS[:-1], key="".join(lines).count)

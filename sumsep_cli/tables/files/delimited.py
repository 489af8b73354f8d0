"""CSV and its relatives: finds the separator, and has the rows split a block at a time."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, islice
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from sumsep_cli.errors import InputError
from sumsep_cli.tables.files.cells import Cells, FileTable, Row, in_blocks
from sumsep_cli.tables.files.layout import (
    HEAD_ROWS,
    Body,
    TablePosition,
    find_layout,
    is_ordinary,
)
from sumsep_cli.tables.files.opening import BLOCK_BYTES, END_MARKS, TextFile
from sumsep_cli.tables.options import ReadOptions

# In order of preference: where both fit, the commas between semicolons are decimal marks.
SEPARATORS = "\x01\t;|, "
_PROBE_CHARACTERS = 100_000
_BYTES_PER_COLUMN = 8000  # in a block, so that the cost per column stays small in a wide table


class _Dialect(NamedTuple):
    separator: str
    escape: str | None = None  # a backslash, as Spark and MySQL write


def read_delimited(
    text: TextFile, options: ReadOptions, expected: Collection[str], every_row: bool = False
) -> FileTable:
    skipped = options.skip_rows or 0
    with text.open() as stream:
        head = list(islice(stream, skipped, skipped + HEAD_ROWS))
        separator = options.delimiter
        if head and (hint := re.fullmatch(r'"?sep=(.)"?\s*', head[0])):  # Excel's hint
            separator, head[0] = separator or hint[1], "\n"
        separator = separator or _guess_separator(head)
        dialect = _with_escape(_Dialect(separator), "".join(head))
        like_r = separator != "," or all(line.startswith('"') for line in head)
        rows = _rows(chain(head, stream), dialect, skipped + 1)
        layout = find_layout(
            (row for row in rows if row[1]), "line", options, expected, every_row, like_r
        )
    table = layout.table(partial(_blocks, text, dialect, layout))
    table.separator = separator
    return table


def _blocks(text: TextFile, dialect: _Dialect, layout: TablePosition) -> Iterator[Cells]:
    """pyarrow splits a block in which each line is a row. Others are sorted out line by line."""
    body, line = Body(layout), layout.start
    size = max(BLOCK_BYTES, _BYTES_PER_COLUMN * len(layout.names))
    with text.open() as stream:
        next(islice(stream, line - 1, line - 1), None)
        while block := stream.read(size) + stream.readline():
            block = block if block.endswith("\n") else block + "\n"
            n_lines, dialect = block.count("\n"), _with_escape(dialect, block)
            if not body.footnotes and (cells := _regular(block, dialect, layout, line)):
                yield cells
                line += n_lines
                continue
            # A quoted value may run on beyond the block.
            end, rows = line + n_lines, []
            for place, row in _rows(chain(io.StringIO(block), stream), dialect, line):
                rows.append((place, row))
                if (line := place + 1 + "".join(row).count("\n")) >= end:
                    break
            yield from in_blocks(body.data(rows), layout.names)
    body.finish()


def _regular(block: str, dialect: _Dialect, layout: TablePosition, line: int) -> Cells | None:
    if len(layout.names) == 1 and re.search(r"(?m)^ *\n", block):
        return None
    if (separator := dialect.separator) == " ":
        block = "".join(map(_single_spaced, io.StringIO(block)))
    elif '"' in block and f"{separator} " in block and ' "' in block:  # a padded quote
        return None
    last_line = block[block.rfind("\n", 0, -1) + 1 :]
    if last_line.count('"') % 2 or "\0" in block or "\x1a" in last_line:
        return None
    content = _kept_backslashes(block, dialect).encode()
    try:
        table = arrow_csv.read_csv(
            pa.BufferReader(content),
            arrow_csv.ReadOptions(
                use_threads=False, block_size=len(content), column_names=layout.names
            ),
            arrow_csv.ParseOptions(delimiter=separator, escape_char=dialect.escape or False),
            arrow_csv.ConvertOptions(
                check_utf8=False, column_types=dict.fromkeys(layout.names, pa.string())
            ),
        )
    except ValueError:
        return None
    ends = np.flatnonzero(np.frombuffer(content, np.uint8) == ord("\n"))
    places = line + np.flatnonzero(np.diff(ends, prepend=-1) > 1)
    # The first name may follow a byte order mark, where two files were joined.
    named = list(zip(table.columns, layout.first, strict=True))
    repeats_header = layout.has_header and all(
        pc.any(pc.equal(pc.ascii_trim(column, " "), name.strip())).as_py()
        for column, name in named[1:] or named
    )
    if len(places) != len(table) or repeats_header:
        return None
    if len(table) and not is_ordinary([column[-1].as_py() for column in table.columns]):
        return None  # footnotes may be padded to the table's width
    return Cells(dict(zip(layout.names, table.columns, strict=True)), places)


def _single_spaced(line: str) -> str:
    return re.sub("  +", " ", line.replace("\t", " ")).strip(" \n").removeprefix("# ") + "\n"


def _tidy_line(line: str, separator: str) -> str:
    """Without spaces after a closing quote, or the marks of a file's start and DOS's of its end."""
    line = line.removeprefix("\ufeff").removesuffix("\n").rstrip(END_MARKS) + "\n"
    if separator == " " or not line.strip(" \n"):
        return _single_spaced(line)
    if '" ' not in line:
        return line
    return re.sub(rf'("(?:[^"]|"")*+")(?: +(?=[{re.escape(separator)}\n]))?', r"\1", line)


def _kept_backslashes(text: str, dialect: _Dialect) -> str:
    """Doubles each one that escapes nothing, as in \\N, which the parsers would drop."""
    if not dialect.escape:
        return text
    escaped = rf'\\([\\"\n{re.escape(dialect.separator)}])?'
    return re.sub(escaped, lambda found: found[0] if found[1] else r"\\", text)


def _rows(lines: Iterable[str], dialect: _Dialect, line: int, strict: bool = True) -> Iterator[Row]:
    """Each row with its line, counting from `line`."""
    separator, escape = dialect
    tidied = (_kept_backslashes(_tidy_line(text, separator), dialect) for text in lines)
    reader = csv.reader(
        tidied, delimiter=separator, escapechar=escape, skipinitialspace=True, strict=strict
    )
    start = line
    try:
        for cells in reader:
            if "\0" in "".join(cells):
                raise InputError(
                    f"line {start} holds a NUL byte, so the file is damaged or is not text, Excel "
                    "or Parquet. Save the table as CSV or, for UTF-16, give --encoding utf-16-le."
                )
            yield start, cells
            start = line + reader.line_num
    except csv.Error as error:
        raise InputError(
            f"line {start} has an unclosed or stray quote, or a very long value ({error}). "
            'Inside a quoted value, write " as "".'
        ) from None


def _widths(lines: list[str], dialect: _Dialect, strict: bool = False) -> Counter[int]:
    """How many rows have each number of fields, up to the first that cannot be split."""
    widths: Counter[int] = Counter()
    with suppress(InputError):
        widths.update(len(cells) for _, cells in _rows(lines, dialect, 1, strict))
    return widths


def _with_escape(dialect: _Dialect, text: str) -> _Dialect:
    """Backslashes escape if more rows are then as wide as the lines without any."""
    mark = re.compile(rf'\\["\n{re.escape(dialect.separator)}]')
    if dialect.escape or "\\" not in text or not (first := mark.search(text)):
        return dialect
    lines = list(islice(io.StringIO(text), text.count("\n", 0, first.end()) + HEAD_ROWS))
    usual = _widths([line for line in lines if not mark.search(line)][:HEAD_ROWS], dialect)

    def fitting(tried: _Dialect) -> int:
        return sum(n for w, n in _widths(lines, tried, True).items() if w in usual or not usual)

    return max(dialect, dialect._replace(escape="\\"), key=fitting)


def _guess_separator(head: list[str]) -> str:
    """The one that cuts the most lines into the same number of fields."""
    lines = [line[:_PROBE_CHARACTERS] for line in head if line.strip()]
    lines = [line for line in lines if not line.startswith("#")] or lines

    def agreement(separator: str) -> float:
        widths = _widths(lines, _with_escape(_Dialect(separator), "".join(lines)))
        share = max((widths[n] for n in widths if n > 1), default=0) / max(widths.total(), 1)
        if separator != " ":
            return share if share >= 0.5 else 0
        # Spaces also occur inside values and after other separators, so they must fit fully.
        padding = any(re.search(r"[,;|] |\t", line) for line in lines)
        return share - 0.01 if share > 0.9 and not padding else 0

    best = max(SEPARATORS, key=agreement)
    return best if agreement(best) else max(SEPARATORS[1:-1], key="".join(lines).count)

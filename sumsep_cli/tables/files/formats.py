"""Tells a file's format from its content, and has a library split Parquet, Excel and LIBSVM."""

import base64
import io
import re
from collections.abc import Collection, Iterator
from datetime import timedelta
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    MergedCellsNotSupported,
    SheetVisibleEnum,
)

from sumsep_cli.errors import InputError, unknown_name
from sumsep_cli.tables.columns.arrow import as_printed, as_text, is_date, is_text, plain
from sumsep_cli.tables.files.arff import read_arff
from sumsep_cli.tables.files.cells import (
    Cells,
    FileTable,
    block_rows,
    check_size,
    column_names,
    in_blocks,
)
from sumsep_cli.tables.files.delimited import read_delimited
from sumsep_cli.tables.files.layout import Body, find_layout
from sumsep_cli.tables.files.opening import (
    BLOCK_BYTES,
    END_MARKS,
    TextFile,
    decoded,
    first_bytes,
)
from sumsep_cli.tables.options import ReadOptions

_ARFF = re.compile(r"(?:\s|%.*\n)*+@(relation|attribute)\s", re.IGNORECASE)
_NUMBER = r"[-+.\d][-+.\deE]*"
_LIBSVM = re.compile(
    rf"(?:\s|#.*\n|{_NUMBER}[ \t]*(?:qid:\d+[ \t]*)?(?:#.*)?\n)*+"
    rf"{_NUMBER}[ \t]+(?:qid:\d+[ \t]+)?\d+:{_NUMBER}(?:[ \t]+\d+:|[ \t]*[#\n])"
)
_OTHER_FORMAT = re.compile(r'\s*(?:\[\s*)?\{\s*"|\s*<(?:\?xml|!doctype|html)|%PDF', re.IGNORECASE)


def read_table(
    path: Path, options: ReadOptions, expected: Collection[str], every_row: bool = False
) -> FileTable:
    """`expected` holds column names that the caller knows, which help to find the header.

    With `every_row`, as for predicting, a last row that could be data is not taken for a footnote.
    """
    if first_bytes(path).startswith(b"PAR1"):
        return _read_parquet(path)
    if first_bytes(path).startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return _read_workbook(path, options, expected, every_row)
    text = decoded(path, options.encoding)
    with text.open() as stream:
        start = stream.read(100_000) + "\n"
    if _OTHER_FORMAT.match(start):
        raise InputError("it looks like JSON, XML, HTML or PDF. Save the table as CSV.")
    if _ARFF.match(start):
        table = read_arff(text)
    elif _LIBSVM.match(start) and not options.separator:
        table = _read_libsvm(text)
    else:
        table = read_delimited(text, options, expected, every_row)
    if not options.encoding and not text.encoding.startswith("utf"):
        table.notes.insert(0, f"not UTF-8, so read as {text.encoding} (--encoding changes that).")
    return table


def _read_parquet(path: Path) -> FileTable:
    from pyarrow.parquet import ParquetFile, read_metadata

    damaged = InputError("the Parquet file is damaged or cut short. Copy it again.")
    pa.array(pd.array([], "period[D]"))  # has pandas register its types with Arrow
    try:
        metadata = read_metadata(path)
        schema = metadata.schema.to_arrow_schema()
        # Parquet itself forgets that a column of numbers held categories.
        if written := (metadata.metadata or {}).get(b"ARROW:schema"):
            schema = pa.ipc.read_schema(pa.py_buffer(base64.b64decode(written)))
    except (pa.ArrowException, OSError, ValueError):
        raise damaged from None
    fields = [field for field in schema if not field.name.startswith("__index_level_")]  # pandas'
    names = column_names([field.name for field in fields])

    def blocks() -> Iterator[Cells]:
        row = 1
        try:
            # In nanoseconds, Spark's 9999-12-31 would overflow.
            with ParquetFile(
                path, buffer_size=1 << 16, pre_buffer=False, coerce_int96_timestamp_unit="us"
            ) as file:
                for batch in file.iter_batches(block_rows(len(names)), use_threads=False):
                    columns = [_parquet_column(plain(batch[field.name])) for field in fields]
                    yield Cells(dict(zip(names, columns, strict=True)), row + np.arange(len(batch)))
                    row += len(batch)
        except (pa.ArrowException, OSError):
            raise damaged from None

    coded = {
        n: f.type for n, f in zip(names, fields, strict=True) if pa.types.is_dictionary(f.type)
    }
    declared = {name for name, kind in coded.items() if not is_date(kind.value_type)}
    return FileTable(names, blocks, declared=declared)


def _parquet_column(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Text has one type, and a float of single precision is the number that it prints as."""
    kind = column.type
    if is_text(kind) or pa.types.is_dictionary(kind) or pa.types.is_binary(kind):
        return plain(as_text(column))
    return as_printed(column) if pa.types.is_float32(kind) else column


def _read_workbook(
    path: Path, options: ReadOptions, expected: Collection[str], every_row: bool
) -> FileTable:
    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(path.read_bytes()))
        name = _choose_sheet(workbook, options.sheet)
        try:
            sheet = workbook.get_sheet_by_name(name, load_merged_cells=True)
            merged = sheet.merged_cell_ranges or []
        except MergedCellsNotSupported:  # in OpenDocument
            sheet, merged = workbook.get_sheet_by_name(name, load_merged_cells=False), []
        last_row, last_column = sheet.end or (0, 0)
        check_size(last_row + 1, last_column + 1)
        grid = [list(map(_sheet_text, row)) for row in sheet.to_python(skip_empty_area=False)]
    except CalamineError:
        raise InputError(
            "it is a damaged or protected workbook, or another kind of document. Save the table "
            "as CSV."
        ) from None
    for (top, left), (bottom, _) in merged:
        _fill(grid[top : bottom + 1], left, left)
    rows = list(enumerate(grid, 1))
    layout = find_layout(rows[options.skip_rows or 0 :], "row", options, expected, every_row)
    for (top, left), (bottom, right) in merged:
        # A title or a footnote across the table stays a single cell.
        if layout.start <= top + 1 <= len(grid) and sum(map(bool, grid[top])) > 1:
            _fill(grid[top : bottom + 1], left, right)
    # A name that is merged downwards shows that the header has several rows.
    header_ends = [bottom + 1 for (top, _), (bottom, _) in merged if top + 1 < layout.start]
    body = Body(layout)
    blocks = list(in_blocks(body.data(rows[max([layout.start - 1, *header_ends]) :]), layout.names))
    body.finish()
    return layout.table(lambda: iter(blocks))


def _fill(rows: list[list[str]], left: int, right: int) -> None:
    for row in rows:
        for column in range(left, min(right + 1, len(row))):
            row[column] = rows[0][left]


def _choose_sheet(workbook: CalamineWorkbook, wanted: str | None) -> str:
    if wanted is not None:
        if wanted not in workbook.sheet_names:
            raise unknown_name("sheet", wanted, workbook.sheet_names)
        return wanted
    tables = [
        sheet.name
        for sheet in workbook.sheets_metadata
        if sheet.visible == SheetVisibleEnum.Visible
        and workbook.get_sheet_by_name(sheet.name, load_merged_cells=False).width > 1
    ]
    if len(tables) > 1:
        raise InputError(f"it has the sheets {', '.join(map(repr, tables))}. Choose with --sheet.")
    return tables[0] if tables else workbook.sheet_names[0]


def _sheet_text(value: object) -> str:
    if isinstance(value, timedelta):
        value = pd.Timedelta(value)  # which prints its days even if there are none
    if not isinstance(value, float):
        return str(value)
    # A fourth decimal keeps a stored 1.234 from being taken for thousands.
    return re.sub(r"^-?[1-9]\d{0,2}\.\d{3}$", r"\g<0>0", repr(value).removesuffix(".0"))


def _read_libsvm(text: TextFile) -> FileTable:
    # Columns are named by the file's own indices, so files that count from 0 or 1 both work.
    first, width = 1, 1
    for X, _ in _sparse_blocks(text):
        first, width = int(X.indices.min(initial=first)), max(width, X.shape[1])
    check_size(1, width - first)
    names = [*(f"x{index}" for index in range(first, width)), "label"]

    def blocks() -> Iterator[Cells]:
        row, size = 1, block_rows(width)
        for X, labels in _sparse_blocks(text):
            X.resize(len(labels), width)
            for rows in (slice(start, start + size) for start in range(0, len(labels), size)):
                dense = [*X[rows, first:].toarray(order="F").T, labels[rows]]
                columns = {n: pa.chunked_array([c]) for n, c in zip(names, dense, strict=True)}
                yield Cells(columns, row + np.arange(len(labels))[rows])
            row += len(labels)

    return FileTable(names, blocks, "data row", sparse=True, target="label")


def _sparse_blocks(text: TextFile) -> Iterator[tuple[Any, np.ndarray]]:
    from sklearn.datasets import load_svmlight_file

    with text.open() as stream:
        while block := stream.read(BLOCK_BYTES) + stream.readline():
            content = block.rstrip(END_MARKS).encode()
            try:
                yield load_svmlight_file(io.BytesIO(content), zero_based=True)
            except (ValueError, OverflowError) as error:
                raise InputError(
                    f"not valid LIBSVM ({error}). A line is a label, then INDEX:VALUE in rising "
                    "order."
                ) from None

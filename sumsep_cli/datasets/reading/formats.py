"""Opens a user's file, whose format is told from its content and not from its name."""

import gzip
import io
import re
import zipfile
import zlib
from collections.abc import Collection
from pathlib import Path

import arff
import numpy as np
import pandas as pd
import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from sumsep_cli.datasets.dataset import default_names
from sumsep_cli.datasets.reading.cells import MAX_BYTES, TEXT, Cells, check_size, column_names
from sumsep_cli.datasets.reading.delimited import decode, read_delimited
from sumsep_cli.datasets.reading.layout import arrange
from sumsep_cli.datasets.reading.options import ReadOptions
from sumsep_cli.errors import InputError, unknown_name

_ARFF = re.compile(rb"(?:\s|%[^\n]*\n)*+@relation\s", re.IGNORECASE)
_LIBSVM = re.compile(rb"(?:\s|#[^\n]*\n|[-+.\d]+ *\n)*+[-+.\d]+[ \t]+(qid:\d+ )?\d+:[-+.\deE]+\s")
_OTHER_FORMAT = re.compile(rb'\s*(?:\[\s*)?\{\s*"|\s*<(?:\?xml|!doctype|html)|%PDF', re.IGNORECASE)


def read_cells(path: Path, options: ReadOptions, expected: Collection[str]) -> Cells:
    """`expected` holds column names that the caller knows, which help to find the header."""
    content = _content(path)
    if content.startswith(b"PAR1"):
        return _read_parquet(content)
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return _read_workbook(content, options, expected)
    text, notes = decode(content, options.encoding)
    if _OTHER_FORMAT.match(text):
        raise InputError("it looks like JSON, XML, HTML or PDF. Save the table as CSV.")
    if _ARFF.match(text):
        cells = _read_arff(text)
    elif _LIBSVM.match(text[:100_000] + b"\n") and not options.separator:
        cells = _read_libsvm(text)
    else:
        cells = read_delimited(text, options, expected)
    cells.notes[:0] = notes
    return cells


def _check_bytes(size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(
            f"it holds more than {MAX_BYTES / 1e9:g} GB, the limit. Use a sample of it."
        )


def _content(path: Path) -> bytes:
    try:
        _check_bytes(path.stat().st_size)
        with path.open("rb") as stream:
            return _read_within_limit(
                gzip.open(stream) if stream.peek(2)[:2] == b"\x1f\x8b" else stream
            )
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise InputError("the gzip file is damaged or cut short. Copy it again.") from None
    except OSError as error:
        raise InputError(f"{error.strerror}. Give the path of a readable file.") from None


def _read_within_limit(stream: io.BufferedIOBase) -> bytes:
    buffer = io.BytesIO()
    while chunk := stream.read(1 << 24):
        buffer.write(chunk)
        _check_bytes(buffer.tell())
    return buffer.getvalue()


def _read_parquet(content: bytes) -> Cells:
    from pyarrow.parquet import ParquetFile

    try:
        file = ParquetFile(pa.BufferReader(content))
        check_size(file.metadata.num_rows, file.metadata.num_columns)
        table = file.read()
    except (pa.ArrowException, OSError):
        raise InputError("the Parquet file is damaged or cut short. Copy it again.") from None
    columns, categorical = {}, set()
    for name, column in zip(column_names(table.column_names), table.columns, strict=True):
        if name.startswith("__index_level_"):  # pandas' row index
            continue
        if pa.types.is_dictionary(column.type):
            categorical.add(name)
        columns[name] = _parquet_column(name, column)
    frame = pd.DataFrame(columns)
    return Cells(frame.set_axis(frame.index + 1), categorical=categorical)


def _parquet_column(name: str, column: pa.ChunkedArray) -> pd.Series:
    if pa.types.is_float64(column.type):
        return pd.Series(column.to_numpy())
    try:
        text = pd.Series(column.cast(pa.large_string()), dtype=TEXT)
    except pa.ArrowException:
        raise InputError(
            f"column {name!r} holds {column.type}, not numbers or text. Save the file without it."
        ) from None
    return text.str.capitalize() if pa.types.is_boolean(column.type) else text


def _read_workbook(content: bytes, options: ReadOptions, expected: Collection[str]) -> Cells:
    try:
        if content.startswith(b"PK"):
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                _check_bytes(sum(member.file_size for member in archive.infolist()))
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
        name = _choose_sheet(workbook, options.sheet)
        sheet = workbook.get_sheet_by_name(name)
        last_row, last_column = sheet.end or (0, 0)
        check_size(last_row + 1, last_column + 1)
        values = sheet.to_python(skip_empty_area=False)
    except (CalamineError, zipfile.BadZipFile):
        raise InputError(
            "it is a damaged or protected workbook, or another kind of archive. Unpack it, or "
            "save the table as CSV."
        ) from None
    rows = (
        (number, [_sheet_text(value) for value in row])
        for number, row in enumerate(values, 1)
        if number > (options.skip_rows or 0)
    )
    return arrange(rows, "row", options, expected)


def _choose_sheet(workbook: CalamineWorkbook, wanted: str | None) -> str:
    if wanted is not None:
        if wanted not in workbook.sheet_names:
            raise unknown_name("sheet", wanted, workbook.sheet_names)
        return wanted
    tables = [
        sheet.name
        for sheet in workbook.sheets_metadata
        if sheet.visible == SheetVisibleEnum.Visible
        and workbook.get_sheet_by_name(sheet.name).width > 1
    ]
    if len(tables) > 1:
        raise InputError(f"it has the sheets {', '.join(map(repr, tables))}. Choose with --sheet.")
    return tables[0] if tables else workbook.sheet_names[0]


def _sheet_text(value: object) -> str:
    if not isinstance(value, float):
        return str(value)
    # A fourth decimal keeps a stored 1.234 from being taken for thousands.
    return re.sub(r"^-?[1-9]\d{0,2}\.\d{3}$", r"\g<0>0", repr(value).removesuffix(".0"))


def _read_arff(text: bytes) -> Cells:
    source = text.decode()
    check_size(source.count("\n"), len(re.findall(r"(?im)^\s*@attribute\s", source)))
    # The library knows no dates; as text, they are left out like any other dates.
    source = re.sub(r"(?im)^(\s*@attribute\s+(?:'.*?'|\S+)\s+)date\b.*$", r"\1string", source)
    source = re.sub(r"(?im)^([ \t]*@\w+)\t", r"\1 ", source)
    # It would also cut the fraction off a value in a column declared as integer.
    source = re.sub(r"(?im)^(\s*@attribute\s.*\s)integer\s*?$", r"\1numeric", source)
    try:
        relation = arff.loads(source)
    except (arff.ArffException, ValueError, IndexError) as error:
        # The library's own message fails to print if the line holds a percent sign.
        line = getattr(error, "line", -1)
        raise InputError(
            f"{f'line {line}' if line > 0 else 'it'} is not valid ARFF ({type(error).__name__}). "
            "Check the values against the @attribute lines, or save the table as CSV."
        ) from None
    names = column_names([name for name, _ in relation["attributes"]])
    kinds = dict(zip(names, (kind for _, kind in relation["attributes"]), strict=True))
    frame = pd.DataFrame(relation["data"], range(1, len(relation["data"]) + 1), names)
    frame = frame.astype({n: float if k in ("NUMERIC", "REAL") else TEXT for n, k in kinds.items()})
    nominal = {name for name, kind in kinds.items() if isinstance(kind, list)}
    return Cells(frame, "data row", target=names[-1], categorical=nominal)


def _read_libsvm(text: bytes) -> Cells:
    from sklearn.datasets import load_svmlight_file

    try:
        X, labels = load_svmlight_file(io.BytesIO(text), zero_based=True)
    except (ValueError, OverflowError) as error:
        raise InputError(
            f"not valid LIBSVM ({error}). A line is a label, then INDEX:VALUE in rising order."
        ) from None
    # Columns are named by the file's own indices, so files that count from 0 or 1 both work.
    first = 0 if (X.indices == 0).any() else 1
    check_size(X.shape[0], X.shape[1] - first)
    names = ["x0", *default_names(X.shape[1] - 1)][first:]
    frame = pd.DataFrame(X[:, first:].toarray(), np.arange(1, len(labels) + 1), names)
    return Cells(frame.assign(label=labels), "data row", sparse=True, target="label")

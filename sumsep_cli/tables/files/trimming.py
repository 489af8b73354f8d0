"""A copy of a user's file without the values of the columns that are not used."""

import csv
import io
from collections.abc import Collection
from pathlib import Path

import pyarrow as pa
from pyarrow import parquet

from sumsep_cli.tables.files.formats import read_table
from sumsep_cli.tables.files.opening import first_bytes, opened
from sumsep_cli.tables.options import ReadOptions


def emptied(path: Path, options: ReadOptions, target: str, unused: Collection[str]) -> bytes | None:
    """They stay as empty columns, so that flags can still name or count them.

    It is None for a format that we do not write.
    """
    with opened(path) as plain:
        if first_bytes(plain).startswith(b"PAR1"):
            return _emptied_parquet(plain, options, unused)
        table = read_table(plain, options, [target])
        if table.separator is None:
            return None
        cells, text = table.whole(), io.StringIO("\n" * (options.skip_rows or 0), newline="")
    text.seek(0, io.SEEK_END)
    writer = csv.writer(text, delimiter=table.separator, lineterminator="\n")
    writer.writerows([table.names] * (table.has_names * (options.header_rows or 1)))
    empty = [""] * len(cells.places)
    columns = (cells.columns[n].to_pylist() if n not in unused else empty for n in table.names)
    writer.writerows(zip(*columns, strict=True))
    return text.getvalue().encode(options.encoding or "utf-8")


def _emptied_parquet(path: Path, options: ReadOptions, unused: Collection[str]) -> bytes:
    table, stream = read_table(path, options, ()), io.BytesIO()
    cells = table.whole()
    columns = {
        name: column.dictionary_encode() if name in table.declared else column
        for name, column in cells.columns.items()
    }
    columns |= {name: pa.nulls(len(cells.places)) for name in unused}
    parquet.write_table(pa.table(columns), stream)
    return stream.getvalue()

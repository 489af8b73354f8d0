"""A file's cells as the columns that the typer reads."""

from collections.abc import Iterable, Iterator, Sequence

import pandas as pd
import pyarrow as pa

from sumsep_cli.errors import InputError
from sumsep_cli.tables.columns.arrow import as_text
from sumsep_cli.tables.columns.values import Facts, Style, Values
from sumsep_cli.tables.files.cells import Cells, FileTable
from sumsep_cli.tables.files.options import ReadOptions


class FileColumns:
    """The columns of one file, which share a style."""

    def __init__(self, table: FileTable, options: ReadOptions) -> None:
        day_or_month = {True: ("day",), False: ("month",), None: ()}[options.day_first]
        self.table = table
        self.style = Style(
            unit=table.unit,
            decimal=options.decimal,
            usual_decimal=table.decimal,
            orders=("year",) * options.year_first + day_or_month,
            na=options.na,
            not_na=options.not_na,
            keep_case=options.keep_case,
        )

    def values(self, cells: Cells, name: str, trained: Facts | None = None) -> Values:
        declared = name in self.table.declared
        return Values(name, cells.columns[name], self.style, cells.places, declared, trained or {})

    def each(self, cells: Cells, names: Iterable[str]) -> Iterator[Values]:
        return (self.values(cells, name) for name in names)


def text_frame(cells: Cells, names: Sequence[str]) -> pd.DataFrame:
    """These columns as the file spells them, so that 00007 stays so."""
    if nested := [name for name in names if pa.types.is_nested(cells.columns[name].type)]:
        raise InputError(f"column {nested[0]!r} holds lists or other nested values. Name another.")
    columns = {name: as_text(cells.columns[name]).fill_null("").to_pandas() for name in names}
    return pd.DataFrame(columns, pd.RangeIndex(len(cells.places)))

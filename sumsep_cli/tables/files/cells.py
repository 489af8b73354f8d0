"""A user's table after it is split and before it is interpreted, and the limits on its size."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from sumsep_cli.errors import InputError, unknown_name
from sumsep_cli.formulas import unescape_formula
from sumsep_cli.tables.columns.arrow import as_text
from sumsep_cli.tables.columns.categories import folded, tidy
from sumsep_cli.tables.columns.column import Column
from sumsep_cli.tables.columns.reading import Reading
from sumsep_cli.tables.columns.values import Values
from sumsep_cli.tables.options import ReadOptions

MAX_COLUMNS = 10_000
MAX_CELLS = 200_000_000
BLOCK_CELLS = 500_000

Row = tuple[int, list[str]]  # its line or row in the file, and its cells


class Cells(NamedTuple):
    """Some rows. A column holds text, or floats if the format has types."""

    columns: dict[str, pa.ChunkedArray]
    places: np.ndarray  # each row's line or row in the file

    def where(self, kept: np.ndarray) -> "Cells":
        mask = pa.array(kept)
        return Cells({n: c.filter(mask) for n, c in self.columns.items()}, self.places[kept])

    def text_frame(self, names: Sequence[str]) -> pd.DataFrame:
        """These columns as the file spells them, so that 00007 stays so."""
        if nested := [name for name in names if pa.types.is_nested(self.columns[name].type)]:
            raise InputError(
                f"column {nested[0]!r} holds lists or other nested values. Name another."
            )
        columns = {name: as_text(self.columns[name]).fill_null("").to_pandas() for name in names}
        return pd.DataFrame(columns, pd.RangeIndex(len(self.places)))


@dataclass
class FileTable:
    """What a file says of its table, and the way to its rows."""

    names: list[str]
    blocks: Callable[[], Iterator[Cells]]  # each call starts at the first row
    unit: str = "row"  # what `Cells.places` counts
    has_names: bool = True
    sparse: bool = False  # columns that the file never mentions are zero
    target: str | None = None  # where the format has a customary one
    declared: set[str] = field(default_factory=set)  # columns of categories, to be kept as they are
    unnamed: set[str] = field(default_factory=set)  # columns with a gap in the header
    unused: dict[str, str] = field(default_factory=dict)  # columns that are no features, and why
    separator: str | None = None  # of delimited text
    notes: list[str] = field(default_factory=list)

    def whole(self) -> Cells:
        """All rows at once."""
        blocks, n_rows = [], 0
        for block in self.blocks():
            n_rows += len(block.places)
            check_size(n_rows, len(self.names))
            blocks.append(block)
        if not n_rows:
            raise no_rows()
        columns = {
            name: pa.chunked_array([chunk for b in blocks for chunk in b.columns[name].chunks])
            for name in self.names
        }
        return Cells(columns, np.concatenate([block.places for block in blocks]))

    def reading(self, flags: ReadOptions) -> Reading:
        return Reading(flags, self.unit, self.separator)

    def values(
        self, cells: Cells, name: str, reading: Reading, trained: Column | None = None
    ) -> Values:
        declared = name in self.declared
        return Values(name, cells.columns[name], reading, cells.places, declared, trained)

    def match(self, name: str) -> str | None:
        """The column of this name; failing that, the only one that differs by case or spaces."""
        if name in self.names:
            return name
        similar = [column for column in self.names if folded(column) == folded(name)]
        return similar[0] if len(similar) == 1 else None

    def find(self, name: str) -> str:
        """The column that a flag names, by name or by position from 1."""
        if (column := self.match(name)) is not None:
            return column
        if name.isdecimal() and 1 <= int(name) <= len(self.names):
            return self.names[int(name) - 1]
        if self.has_names:
            raise unknown_name("column", name, self.names)
        raise InputError(
            f"no column is named {name!r}, as the first row looks like data. Give a column's "
            f"number (1 to {len(self.names)}), or --header if that row holds names."
        )

    def find_all(self, names: Sequence[str]) -> list[str]:
        """The columns that a repeatable flag names; each value may be a comma list."""
        lists = [[name] if self.match(name) else name.split(",") for name in names]
        return list(dict.fromkeys(self.find(name) for listed in lists for name in listed))


def no_rows() -> InputError:
    return InputError("it has a header but no rows of data.")


def check_size(n_rows: int, n_columns: int) -> None:
    if n_columns > MAX_COLUMNS:
        raise InputError(
            f"it has {n_columns:,} columns, and the limit is {MAX_COLUMNS:,}. Keep fewer features."
        )
    if n_rows * n_columns > MAX_CELLS:
        raise InputError(f"it has more than {MAX_CELLS:,} cells, the limit. Use a sample of it.")


def block_rows(n_columns: int) -> int:
    """Rows to handle at a time: enough that the cost per column stays small in a wide table."""
    return max(BLOCK_CELLS // max(n_columns, 1), 1000)


def column_names(header: Sequence[str]) -> list[str]:
    """A column with no name is called by its position."""
    check_size(1, len(header))
    names = [unescape_formula(tidy(name)) or f"column {n}" for n, name in enumerate(header, 1)]
    for name, count in Counter(names).items():
        if count > 1:
            raise InputError(
                f"{count} columns are named {name!r}. Rename one, or give --no-header if the "
                "first row is data."
            )
    return names


def in_blocks(rows: Iterable[Row], names: list[str]) -> Iterator[Cells]:
    rows = iter(rows)
    while block := list(islice(rows, block_rows(len(names)))):
        places, cells = zip(*block, strict=True)
        columns = (pa.chunked_array([column], pa.string()) for column in zip(*cells, strict=True))
        yield Cells(dict(zip(names, columns, strict=True)), np.array(places))

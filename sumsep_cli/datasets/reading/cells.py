"""A user's table after parsing and before interpretation, and the limits on its size."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from unicodedata import normalize

import pandas as pd

from sumsep_cli.errors import InputError, unknown_name

MAX_BYTES = 2_000_000_000
MAX_COLUMNS = 10_000
MAX_CELLS = 200_000_000
TEXT = pd.StringDtype("pyarrow")


def check_size(n_rows: int, n_columns: int) -> None:
    if n_columns > MAX_COLUMNS:
        raise InputError(
            f"it has {n_columns:,} columns, and the limit is {MAX_COLUMNS:,}. Keep fewer features."
        )
    if n_rows * n_columns > MAX_CELLS:
        raise InputError(f"it has more than {MAX_CELLS:,} cells, the limit. Use a sample of it.")


def tidy(text: str) -> str:
    """Without stray or invisible spaces, and with accents in one form."""
    return " ".join(normalize("NFC", text).replace("\ufeff", "").replace("\u200b", "").split())


def folded(text: str) -> str:
    return tidy(text).casefold()


def column_names(header: Sequence[str]) -> list[str]:
    """A column with no name is called by its position."""
    names = [tidy(name) or f"column {number}" for number, name in enumerate(header, 1)]
    for name, count in Counter(names).items():
        if count > 1:
            raise InputError(
                f"{count} columns are named {name!r}. Rename one, or give --no-header if the "
                "first row is data."
            )
    return names


@dataclass
class Cells:
    """Each column holds text, or floats if the format has types. The index says where a row is."""

    frame: pd.DataFrame
    unit: str = "row"  # what the index counts
    has_names: bool = True
    sparse: bool = False  # columns that the file never mentions are zero
    target: str | None = None  # where the format has a customary one
    categorical: set[str] = field(default_factory=set)  # columns that the file declares so
    decimal: str | None = "."  # how to read 1.234 when no other value decides; None: ask
    notes: list[str] = field(default_factory=list)

    def match(self, name: str) -> str | None:
        """The column of this name; failing that, the only one that differs by case or spaces."""
        if name in self.frame.columns:
            return name
        similar = [column for column in self.frame.columns if folded(column) == folded(name)]
        return similar[0] if len(similar) == 1 else None

    def find(self, name: str) -> str:
        """The column that a flag names, by name or by position from 1."""
        if (column := self.match(name)) is not None:
            return column
        columns = self.frame.columns
        if name.isdecimal() and 1 <= int(name) <= len(columns):
            return columns[int(name) - 1]
        if self.has_names:
            raise unknown_name("column", name, columns)
        raise InputError(
            f"no column is named {name!r}, as the first row looks like data. Give a column's "
            f"number (1 to {len(columns)}), or --header if that row holds names."
        )

    def find_all(self, names: Sequence[str]) -> set[str]:
        """The columns that a repeatable flag names; each value may be a comma list."""
        lists = [[name] if self.match(name) else name.split(",") for name in names]
        return {self.find(name) for listed in lists for name in listed}

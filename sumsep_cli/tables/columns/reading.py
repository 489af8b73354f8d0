"""One table as it is being read: the user's flags, what its columns show, and the notes."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

import numpy as np

from sumsep_cli.tables.columns.messages import listed, unseen_categories
from sumsep_cli.tables.options import ReadOptions


@dataclass
class Evidence:
    """What the columns of one kind show of a convention: the decimal mark, or the date order."""

    shown: dict[str, str] = field(default_factory=dict)  # by column
    as_in_training: bool = False  # whether some column shows the convention that it had then

    def add(self, column: str, convention: str, trained: str | None) -> None:
        self.shown[column] = convention
        self.as_in_training |= convention == trained

    def tie_break(self, trained: str | None = None) -> str | None:
        """For a column that shows nothing: that of training, unless all the others have changed."""
        agreed = set(self.shown.values())
        return (
            agreed.pop() if len(agreed) == 1 and not (trained and self.as_in_training) else trained
        )


@dataclass
class Reading:
    flags: ReadOptions = field(default_factory=ReadOptions)
    unit: str | None = None  # what a file's rows are counted in: "line" or "row"; None in a frame
    separator: str | None = None
    marks: Evidence = field(default_factory=Evidence)
    orders: Evidence = field(default_factory=Evidence)
    unseen: Counter[str] = field(default_factory=Counter)  # rows with a new category, by column
    remarks: dict[str, dict[str, str]] = field(default_factory=lambda: defaultdict(dict))

    @property
    def in_file(self) -> bool:
        return self.unit is not None

    def place(self, row: int, places: np.ndarray | None) -> str:
        return f"Row {row + 1}" if places is None else f"{self.unit} {places[row]}"

    def remark(self, column: str, text: str, example: str = "") -> None:
        """Add the column to a note, which may hold {columns} and {example}."""
        self.remarks[text].setdefault(column, example)

    def notes(self) -> list[str]:
        """One note for each kind of decision, however many columns it concerns."""
        notes = [
            text.format(columns=listed([*map(repr, columns)]), example=next(iter(columns.values())))
            for text, columns in self.remarks.items()
        ]
        return notes + ([unseen_categories(self.unseen)] if self.unseen else [])

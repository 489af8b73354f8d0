"""A column's values before they have a kind, and the style in which their table spells them."""

import re
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sumsep_cli.errors import InputError
from sumsep_cli.tables.columns.arrow import as_text, is_text
from sumsep_cli.tables.columns.messages import listed, unseen_categories
from sumsep_cli.tables.columns.numerals import MISSING, MISSING_NUMBER

Facts = Mapping[str, Any]  # some fields of a `Column`


class Unreadable(InputError):
    """A value does not fit the kind of its column."""


@dataclass
class Style:
    """What flags, training and the table itself say of its spelling, and what to tell the user.

    In a file, text is trimmed, letter case is ignored and words such as NA mean missing. In a
    frame, a category is taken as it is.
    """

    unit: str | None = None  # what a file's rows are counted in: "line" or "row"; None in a frame
    decimal: str | None = None  # by a flag
    usual_decimal: str | None = "."  # how to read 1.234 when nothing else decides; None: ask
    orders: tuple[str, ...] = ()  # of dates, by flags: "year", "day" or "month" first
    na: Collection[str] = ()
    not_na: Collection[str] = ()
    keep_case: bool = False
    votes: Counter[str] = field(default_factory=Counter)  # numbers that need each decimal mark
    doubtful: dict[str, dict[str, str]] = field(default_factory=dict)  # by column and mark
    shown_orders: dict[str, str] = field(default_factory=dict)  # by column
    as_in_training: bool = False  # whether some column shows the order that it had in training
    unseen: Counter[str] = field(default_factory=Counter)  # rows with a new category, by column
    remarks: dict[str, dict[str, str]] = field(default_factory=dict)  # by text and column

    @property
    def in_file(self) -> bool:
        return self.unit is not None

    @property
    def markers(self) -> set[str]:
        """The words that mean missing in a column of any kind."""
        return MISSING - {word.strip().lower() for word in self.not_na}

    @property
    def shown_decimal(self) -> str | None:
        """A table has one decimal mark, shown by the values that can be read in only one way."""
        winner = max(".,", key=self.votes.__getitem__)
        return self.decimal or (winner if self.votes[winner] else None)

    def place(self, row: int, places: np.ndarray | None) -> str:
        return f"Row {row + 1}" if places is None else f"{self.unit} {places[row]}"

    def notes(self) -> list[str]:
        """One note for each kind of decision, however many columns it concerns."""
        notes = [
            text.format(columns=listed([*map(repr, columns)]), example=next(iter(columns.values())))
            for text, columns in self.remarks.items()
        ]
        return notes + ([unseen_categories(self.unseen)] if self.unseen else [])


@dataclass(frozen=True, eq=False)
class Values:
    """One column. Each of its different values is interpreted only once."""

    name: str
    array: pa.ChunkedArray
    style: Style = field(default_factory=Style)
    places: np.ndarray | None = None  # each row's line or row in a file
    declared: bool = False  # as categories, by the format or the column's type
    trained: Facts = field(default_factory=dict)  # what a model knows of the column

    @property
    def is_text(self) -> bool:
        return is_text(self.array.type)

    @cached_property
    def _encoded(self) -> tuple[pa.Array, np.ndarray]:
        array = self.array.cast(pa.large_string()) if self.is_text else self.array
        if pa.types.is_nested(array.type):
            remedy = "Leave it out with --ignore" if self.style.in_file else "Drop it"
            raise InputError(f"column {self.name!r} holds lists or other nested values. {remedy}.")
        encoded = array.dictionary_encode().combine_chunks()
        text = as_text(encoded.dictionary, self.style.in_file)
        rows = encoded.indices.cast(pa.int32()).fill_null(len(text))
        return pa.concat_arrays([text, pa.nulls(1, pa.string())]), np.asarray(rows)

    @property
    def spelt(self) -> pa.Array:
        """The different values, as text."""
        return self._encoded[0]

    @property
    def rows(self) -> np.ndarray:
        """Each row's place among the different values."""
        return self._encoded[1]

    @cached_property
    def text(self) -> pa.Array:
        """The different values as categories, null if missing. One that a file declares, or that
        a model knows, is never missing."""
        if not self.style.in_file:
            return self.spelt
        known = self.trained.get("categories")
        markers = {""} if self.declared and known is None else self.style.markers
        return _without(_without(self._trimmed, markers, known or ()), self.style.na)

    @cached_property
    def bare(self) -> pa.Array:
        """The same as numbers or times, among which a dash or the like is missing too."""
        markers = self.style.markers | MISSING_NUMBER
        text = _without(self._trimmed, markers, self.trained.get("categories") or ())
        if pc.any(pc.starts_with(text, "'")).as_py():  # as a spreadsheet's guard on -5
            text = pc.replace_substring_regex(text, r"^'([-+\d])", r"\1")
        return _without(text, self.style.na)

    @cached_property
    def _trimmed(self) -> pa.Array:
        text = pc.utf8_trim_whitespace(self.spelt)
        if pc.any(pc.starts_with(text, '="')).as_py():  # keeps a spreadsheet from changing a cell
            known = pc.is_in(text, pa.array(self.trained.get("categories") or (), pa.string()))
            text = pc.if_else(known, text, pc.replace_substring_regex(text, '^="(.*)"$', r"\1"))
        return text

    def counts(self, text: pa.Array) -> np.ndarray:
        """The rows that have each value of `text` or `bare`, and 0 for a missing one."""
        return np.bincount(self.rows, minlength=len(text)) * np.asarray(text.is_valid())

    def remark(self, text: str, example: str = "") -> None:
        """Add the column to a note, which may hold {columns} and {example}."""
        self.style.remarks.setdefault(text, {}).setdefault(self.name, example)

    def fault(self, row: int, problem: str) -> str:
        [cell] = as_text(self.array[row : row + 1]).to_pylist()
        place = self.style.place(row, self.places)
        return f"{place}, column {self.name!r}: {(cell or '').strip()[:40]!r} {problem}"

    def refuse(self, faulty: np.ndarray, problem: str) -> None:
        """Raise an error for the first row that has a `faulty` value, if any."""
        if faulty.any() and (rows := faulty[self.rows]).any():
            raise Unreadable(self.fault(int(rows.argmax()), problem))

    def refuse_stray(self, faulty: np.ndarray, problem: str) -> None:
        """The same for a value unlike the others, which at the top may be a unit or a question."""
        if self.style.in_file and not self.trained and faulty[self.rows[0]]:
            problem += " If the row belongs to the header, give --header-rows."
        self.refuse(faulty, problem)

    def refuse_unread(self, numbers: np.ndarray, problem: str) -> None:
        """The same for a value that gave no number, and does not mean missing."""
        if (faulty := np.isnan(numbers) & np.asarray(self.bare.is_valid())).any():
            remedy = "Correct it, or convert the column."
            if self.style.in_file:
                remedy = (
                    "Correct it, or give --na VALUE if it means missing (or --categorical COLUMN "
                    "when fitting or running)."
                )
            faulty &= np.asarray(_without(self.bare, MISSING).is_valid())
            self.refuse_stray(faulty, f"{problem}. {remedy}")


def _without(text: pa.Array, markers: Collection[str], spared: Collection[str] = ()) -> pa.Array:
    """With these markers, in any letter case, as missing. -999 also marks -999.0."""
    if not markers:
        return text
    words, marks = pc.utf8_lower(text), [marker.strip().lower() for marker in markers]
    if any(mark.lstrip("-").isdecimal() for mark in marks):
        words = pc.replace_substring_regex(words, r"(\d)[.,]0+$", r"\1")
        marks = [re.sub(r"(\d)[.,]0+$", r"\1", mark) for mark in marks]
    gone = pc.and_not(
        pc.is_in(words, pa.array(marks, pa.string())),
        pc.is_in(text, pa.array([word.strip() for word in spared], pa.string())),
    )
    return pc.if_else(gone, None, text)

"""A column's values before they have a kind."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sumsep_cli.errors import InputError
from sumsep_cli.tables.columns.arrow import as_text, is_text
from sumsep_cli.tables.columns.numerals import MISSING, MISSING_NUMBER
from sumsep_cli.tables.columns.reading import Reading
from sumsep_cli.tables.columns.rules import Rules

if TYPE_CHECKING:
    from sumsep_cli.tables.columns.column import Column

ColumnFields = Mapping[str, Any]  # some fields of a `Column`


class Unreadable(InputError):
    """A value does not fit the kind of its column."""


@dataclass(frozen=True, eq=False)
class Values:
    """One column. Each of its different values is interpreted only once."""

    name: str
    array: pa.ChunkedArray
    reading: Reading = field(default_factory=Reading)
    places: np.ndarray | None = None  # each row's line or row in a file
    declared: bool = False  # as categories, by the format or the column's type
    trained: "Column | None" = None  # what a model knows of the column

    @property
    def is_text(self) -> bool:
        return is_text(self.array.type)

    @cached_property
    def rules(self) -> Rules:
        known = self.trained.rules if self.trained else Rules()
        return known.with_flags(self.reading.flags, self.reading.in_file)

    @property
    def markers(self) -> set[str]:
        """The words that mean missing in a column of any kind."""
        return MISSING - {word.strip().lower() for word in self.rules.not_na}

    @property
    def known(self) -> tuple[str, ...]:
        """The categories of training."""
        return (self.trained and self.trained.categories) or ()

    @cached_property
    def _encoded(self) -> tuple[pa.Array, np.ndarray]:
        array = self.array.cast(pa.large_string()) if self.is_text else self.array
        if pa.types.is_nested(array.type):
            remedy = self.remedy("Leave it out with --ignore", "Drop it")
            raise InputError(f"column {self.name!r} holds lists or other nested values. {remedy}.")
        encoded = array.combine_chunks().dictionary_encode()
        text = as_text(encoded.dictionary, self.rules.as_in_files)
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
        if not self.rules.as_in_files:
            return self.spelt
        markers = {""} if self.declared and not self.trained else self.markers
        return _replaced(_replaced(self._trimmed, markers, spared=self.known), self.rules.na)

    @cached_property
    def bare(self) -> pa.Array:
        """The same as numbers or times, among which a dash or the like is missing too."""
        text = _replaced(self._trimmed, self.rules.zero, by="0")
        text = _replaced(text, self.markers | MISSING_NUMBER, spared=self.known)
        if pc.any(pc.starts_with(text, "'")).as_py():  # as a spreadsheet's guard on -5
            text = pc.replace_substring_regex(text, r"^'([-+\d])", r"\1")
        return _replaced(text, self.rules.na)

    @cached_property
    def _trimmed(self) -> pa.Array:
        text = pc.utf8_trim_whitespace(self.spelt)
        if pc.any(pc.starts_with(text, '="')).as_py():  # keeps a spreadsheet from changing a cell
            known = pc.is_in(text, pa.array(self.known, pa.string()))
            text = pc.if_else(known, text, pc.replace_substring_regex(text, '^="(.*)"$', r"\1"))
        return text

    def counts(self, text: pa.Array) -> np.ndarray:
        """The rows that have each value of `text` or `bare`, and 0 for a missing one."""
        return np.bincount(self.rows, minlength=len(text)) * np.asarray(text.is_valid())

    def remark(self, text: str, example: str = "") -> None:
        self.reading.remark(self.name, text, example)

    def remedy(self, in_file: str, in_frame: str) -> str:
        return in_file if self.reading.in_file else in_frame

    def fault(self, row: int, problem: str) -> str:
        [cell] = as_text(self.array[row : row + 1]).to_pylist()
        place = self.reading.place(row, self.places)
        return f"{place}, column {self.name!r}: {(cell or '').strip()[:40]!r} {problem}"

    def refuse(self, faulty: np.ndarray, problem: str) -> None:
        """Raise an error for the first row that has a `faulty` value, if any."""
        if faulty.any() and (rows := faulty[self.rows]).any():
            raise Unreadable(self.fault(int(rows.argmax()), problem))

    def refuse_stray(self, faulty: np.ndarray, problem: str) -> None:
        """The same for a value unlike the others, which at the top may be a unit or a question."""
        if self.reading.in_file and not self.trained and faulty[self.rows[0]]:
            problem += " If the row belongs to the header, give --header-rows."
        self.refuse(faulty, problem)

    def strays(self, numbers: np.ndarray) -> np.ndarray:
        """Which values gave no number, and do not mean missing."""
        faulty = np.isnan(numbers) & np.asarray(self.bare.is_valid())
        return (
            faulty & np.asarray(_replaced(self.bare, MISSING).is_valid())
            if faulty.any()
            else faulty
        )

    def refuse_unread(self, numbers: np.ndarray, problem: str) -> None:
        """One error for all the `strays`, unless they are to be missing."""
        if not (faulty := self.strays(numbers)).any():
            return
        if self.rules.na_strays and not np.isnan(numbers).all():
            example = repr(self.bare[int(faulty.argmax())].as_py()[:40])
            self.remark(
                "stray values, such as {example}, are read as missing in {columns}.", example
            )
            return
        count = int(faulty[self.rows].sum())
        more = f", and nor are {count - 1:,} more ({count:,} in all)" if count > 1 else ""
        remedy = self.remedy(
            "Correct such values, or give --na-strays to read them all as missing (or "
            "--categorical COLUMN when fitting or running).",
            "Correct such values, or convert the column.",
        )
        self.refuse_stray(faulty, f"{problem}{more}. {remedy}")


def _replaced(
    text: pa.Array, markers: Collection[str], by: str | None = None, spared: Collection[str] = ()
) -> pa.Array:
    """With these markers, in any letter case, as missing or `by` this. -999 also marks -999.0."""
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
    return pc.if_else(gone, pa.scalar(by, text.type), text)

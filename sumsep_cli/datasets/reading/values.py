"""Reads one column of a user's table as numbers, dates or categories."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from sumsep_cli.columns import dates, ids
from sumsep_cli.columns.categories import category_text, folded, tidy
from sumsep_cli.columns.messages import listed
from sumsep_cli.datasets.reading import numerals
from sumsep_cli.datasets.reading.cells import Cells, FileTable
from sumsep_cli.datasets.reading.numerals import MISSING, MISSING_NUMBER, DecimalVote
from sumsep_cli.datasets.reading.options import ReadOptions
from sumsep_cli.errors import InputError
from sumsep_cli.formulas import unescape_formula

MAX_CATEGORIES = 1000

_SERIAL_OF_1970 = 25_569
_SERIAL_SHOWN_FROM = 30_000  # 1982; smaller numbers could be the days of R, SAS or Stata
_RECENT_SERIALS = 36_526, 51_135  # the years 2000 to 2039
_REMEDY = (
    "Correct it, or give --na VALUE if it means missing (or --categorical COLUMN when fitting or "
    "running)."
)


class LeftOut(Exception):
    """The column is of no use as a feature; the message says why."""


class Distinct(NamedTuple):
    """A column as its different values, each of which is then interpreted only once."""

    name: str
    text: pa.Array  # null where the value means missing
    rows: np.ndarray  # each row's place in `text`

    @property
    def present(self) -> np.ndarray:
        return np.asarray(self.text.is_valid())

    @property
    def counts(self) -> np.ndarray:
        """The rows that have each value, and 0 for a missing one."""
        return np.bincount(self.rows, minlength=len(self.text)) * self.present

    def without(self, markers: Collection[str], spared: Collection[str] = ()) -> "Distinct":
        """With these markers, in any letter case, as missing. -999 also marks -999.0."""
        words, marks = pc.utf8_lower(self.text), [marker.strip().lower() for marker in markers]
        if any(mark.lstrip("-").isdecimal() for mark in marks):
            words = pc.replace_substring_regex(words, r"(\d)[.,]0+$", r"\1")
            marks = [re.sub(r"(\d)[.,]0+$", r"\1", mark) for mark in marks]
        gone = pc.and_not(
            pc.is_in(words, pa.array(marks, pa.string())),
            pc.is_in(self.text, pa.array([text.strip() for text in spared], pa.string())),
        )
        return self._replace(text=pc.if_else(gone, None, self.text))


def original_text(cells: Cells, name: str) -> pa.ChunkedArray:
    """The column as the file spells it."""
    column = cells.columns[name]
    if column.type == pa.float64():
        text = [None if np.isnan(x) else category_text(x) for x in column.to_numpy().tolist()]
        return pa.chunked_array([text], pa.string())
    if column.type != pa.string():
        raise InputError(
            f"column {name!r} holds {column.type}, not numbers or text. Leave it out with --ignore."
        )
    return column


class ColumnReader:
    """Interprets the columns of one table, and gathers what the user should know of that."""

    def __init__(self, table: FileTable, options: ReadOptions) -> None:
        self.table, self.options = table, options
        self.decimal = options.decimal  # None as long as nothing depends on it
        self.day_first: dict[str, bool] = {}  # by column
        self.repeated_ids: list[str] = []  # of the text that was left out
        self._markers = MISSING - {word.strip().lower() for word in options.not_na}
        self._as_missing: dict[str, str] = {}  # by column, a marker that could be a category
        self._merged: dict[str, str] = {}  # by column, an example of merged spellings
        self._like_serials: list[str] = []  # number columns that could be Excel's dates

    def settle_decimal(self, vote: DecimalVote, usual: str | None = None) -> None:
        """By the flag, the vote, the `usual` mark or the format's, in that order."""
        self.decimal = self.decimal or vote.winner or usual
        if self.decimal is None and vote.doubtful:
            if "," in vote.doubtful or self.table.decimal is None:
                raise self._error(
                    *vote.doubtful.get(",") or vote.doubtful["."],
                    "could be a fraction or thousands. Name the decimal mark with --decimal . or "
                    "--decimal ,",
                )
            self.decimal = self.table.decimal

    def distinct(self, cells: Cells, name: str, known: Sequence[str] | None = None) -> Distinct:
        """A category that the file declares, or that is `known` to a model, is never missing."""
        text = pc.utf8_trim_whitespace(original_text(cells, name).fill_null(""))
        encoded = text.cast(pa.large_string()).dictionary_encode().combine_chunks()
        values = Distinct(name, encoded.dictionary.cast(pa.string()), np.asarray(encoded.indices))
        usual = {""} if name in self.table.declared and known is None else self._markers
        values = values.without(usual, known or ())
        return values.without(self.options.na) if self.options.na else values

    def feature(self, cells: Cells, name: str, categorical: bool) -> Any:
        """Numbers, dates or categories, whichever the column holds."""
        numbers = None if categorical else self._plain_numbers(cells, name)
        if numbers is None:
            values = self.distinct(cells, name)
            if not values.present.any():
                raise LeftOut("it is empty")
            if categorical:
                return self.categories(cells, values)
            if self.holds_dates(values):
                return self.dates(cells, values)
            if not _holds_numbers(values.without(MISSING_NUMBER)):
                return self._free_text(cells, values)
            numbers = self._spelled_numbers(cells, values)
        if np.isnan(numbers).all():
            raise LeftOut("it is empty")
        if ids.numbers_the_rows(name, numbers):
            raise LeftOut(ids.ROW_NUMBER)
        if _could_be_serial_dates(numbers):
            self._like_serials.append(name)
        return numbers

    def numbers(self, cells: Cells, name: str) -> np.ndarray:
        numbers = self._plain_numbers(cells, name)
        return (
            self._spelled_numbers(cells, self.distinct(cells, name)) if numbers is None else numbers
        )

    def _plain_numbers(self, cells: Cells, name: str) -> np.ndarray | None:
        column, numbers = cells.columns[name], None
        if column.type == pa.float64():
            numbers = column.to_numpy()
        elif column.type == pa.string():
            gaps = ["", *(word for word in ("NA", "?") if word.lower() in self._markers)]
            numbers = numerals.plain_numbers(column, self.decimal or ".", gaps)
        if numbers is None or np.isinf(numbers).any():
            return None
        numbers = numbers + 0.0  # no negative zero
        if self.options.na:
            codes = numerals.to_numbers(pa.array(self.options.na), self.decimal or ".")
            numbers[np.isin(numbers, codes)] = np.nan
        return numbers

    def _spelled_numbers(self, cells: Cells, values: Distinct) -> np.ndarray:
        is_typed = cells.columns[values.name].type == pa.float64()
        values, decimal = values.without(MISSING | MISSING_NUMBER), self.decimal or "."
        numbers = numerals.to_numbers(values.text, "." if is_typed else decimal)
        faulty = values.present & np.isnan(numbers)
        problem = f"is not a number with the decimal mark {decimal!r}. {_REMEDY}"
        self.refuse(cells, values, faulty, problem)
        problem = "is infinite. Correct it, or leave the cell empty."
        self.refuse(cells, values, np.isinf(numbers), problem)
        return numbers[values.rows] + 0.0

    def holds_dates(self, values: Distinct) -> bool:
        """True also if a few other values have strayed among the dates, to be refused."""
        first = values.without(MISSING_NUMBER)
        sample = first.text.take(first.rows[first.present[first.rows]][:1000])
        if not any(map(dates.looks_like_date, sample[:10].to_pylist())):
            return False
        return np.isnan(dates.read_dates(sample).seconds).mean() <= 0.2

    def dates(self, cells: Cells, values: Distinct) -> np.ndarray:
        values = self._numbered_days(cells, values.without(MISSING | MISSING_NUMBER))
        order = self.options.day_first
        order = self.day_first.get(values.name) if order is None else order
        found = dates.read_dates(values.text, order, insist=order is not None)
        if found.unclear is not None and len(orders := set(self.day_first.values())) == 1:
            found = dates.read_dates(values.text, orders.pop())  # as the file's other dates
        problem = "could have the day or the month first. Give --day-first or --month-first."
        self.refuse(cells, values, np.arange(len(values.text)) == found.unclear, problem)
        written = {None: "", True: " with the day first", False: " with the month first"}
        problem = f"is not a date{written[found.day_first]}. {_REMEDY}"
        self.refuse(cells, values, values.present & np.isnan(found.seconds), problem)
        if found.day_first is not None:
            self.day_first[values.name] = found.day_first
        return dates.to_datetimes(found.seconds)[values.rows]

    def _numbered_days(self, cells: Cells, values: Distinct) -> Distinct:
        """In a column that is known to hold dates, 20240315 and Excel's 45366 become 2024-03-15."""
        text = pc.replace_substring_regex(values.text, r"^(\d{4})(\d\d)(\d\d)$", r"\1-\2-\3")
        days = numerals.to_numbers(pc.replace_substring(text, ",", "."), ".")
        is_number = ~np.isnan(days)
        if not is_number.any():
            return values._replace(text=text)
        are_serial = days[is_number].max() >= _SERIAL_SHOWN_FROM
        problem = f"is a number, not a date. In a spreadsheet, format it as a date. {_REMEDY}"
        self.refuse(cells, values, is_number & ~(are_serial & (days > 60) & (days < 1e5)), problem)
        note = f"the numbers in column {values.name!r} are read as Excel's serial dates."
        self.table.notes.append(note)
        instants = dates.to_datetimes(np.round((days - _SERIAL_OF_1970) * 86_400))
        return values._replace(text=pc.coalesce(pa.array(instants).cast(pa.string()), text))

    def find_date_order(self, cells: Cells, name: str) -> None:
        """Note the order of day and month, if these rows show it."""
        if cells.columns[name].type == pa.string() and name not in self.day_first:
            found = dates.read_dates(cells.columns[name].unique())
            if found.shows_order:
                self.day_first[name] = bool(found.day_first)

    def _free_text(self, cells: Cells, values: Distinct) -> pd.Categorical:
        n_distinct = int(values.present.sum())
        n_present = int(values.counts.sum())
        is_id = ids.is_text_id(n_distinct, n_present)
        if not is_id and n_distinct <= MAX_CATEGORIES:
            return self.categories(cells, values)
        if n_distinct < n_present:
            self.repeated_ids.append(values.name)
        too_many = f"over {MAX_CATEGORIES:,} categories are used only with --categorical"
        raise LeftOut(ids.TEXT_ID if is_id else too_many)

    def categories(self, cells: Cells, values: Distinct) -> pd.Categorical:
        """Spellings that differ by spaces or case become the commonest of them."""
        name, texts, counts = values.name, values.text.to_pylist(), values.counts
        key = tidy if self.options.keep_case or name in self.table.declared else folded
        groups = defaultdict(list)
        for text, count in zip(texts, counts.tolist(), strict=True):
            if count:
                groups[key(unescape_formula(text))].append((-count, text))
        merged = {}
        for spellings in groups.values():
            category = tidy(unescape_formula(min(spellings)[1]))
            for _, text in spellings:
                merged[text] = category
                if tidy(unescape_formula(text)) != category:
                    self._merged.setdefault(name, f"{text!r} is {category!r}")
        self.note_markers(cells, values)
        categories = sorted(set(merged.values()), key=lambda text: (text.casefold(), text))
        places = {category: place for place, category in enumerate(categories)}
        codes = np.array([places[merged[text]] if text in merged else -1 for text in texts])
        return pd.Categorical.from_codes(codes[values.rows], categories)

    def note_markers(self, cells: Cells, values: Distinct) -> None:
        """Remember a word that was taken for a missing value, in case it is a category."""
        gaps = ~values.present[values.rows]
        if gaps.any() and cells.columns[values.name].type == pa.string():
            for word in cells.columns[values.name].filter(gaps).unique().drop_null().to_pylist():
                if word.strip().lower() in self._markers - {"", *map(folded, self.options.na)}:
                    self._as_missing.setdefault(values.name, word.strip())

    def notes(self) -> list[str]:
        """One note for each kind of decision, however many columns it concerns."""
        notes = []
        if self._merged:
            notes.append(
                f"letter case is ignored in {listed([*map(repr, self._merged)])}, so "
                f"{next(iter(self._merged.values()))} (--keep-case tells them apart)."
            )
        if words := list(dict.fromkeys(self._as_missing.values())):
            notes.append(
                f"{' or '.join(map(repr, words))} is read as missing in "
                f"{listed([*map(repr, self._as_missing)])} (--not-na {words[0]!r} keeps it)."
            )
        if self._like_serials:
            notes.append(
                f"the values of {listed([*map(repr, self._like_serials)])} are read as numbers. "
                "If they are Excel's serial dates, format them as dates to use weekday and month."
            )
        return notes

    def refuse(self, cells: Cells, values: Distinct, faulty: np.ndarray, problem: str) -> None:
        """Raise an error for the first row that has a `faulty` value, if any."""
        if faulty.any():
            row = faulty[values.rows].argmax()
            text = values.text[values.rows[row]].as_py()
            raise self._error(cells.places[row], values.name, text, problem)

    def _error(self, place: int, name: str, text: str, problem: str) -> InputError:
        return InputError(f"{self.table.unit} {place}, column {name!r}: {text[:40]!r} {problem}")


def _could_be_serial_dates(numbers: np.ndarray) -> bool:
    first, last = _RECENT_SERIALS
    return not (numbers < first).any() and not (numbers > last).any()


def _holds_numbers(values: Distinct) -> bool:
    """True also if a few words have strayed among the numbers, so that they are refused."""
    is_number, counts = numerals.look_numeric(values.text), values.counts
    numbers, words = counts[is_number], counts[~is_number & values.present]
    few_words = words.sum() < min(numbers.sum(), max(3, counts.sum() / 10))
    return few_words or (len(numbers) > 10 and len(words) <= 5)

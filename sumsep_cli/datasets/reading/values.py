"""Reads one column of a user's table as numbers, categories or class labels."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from sumsep_cli.datasets.reading import numerals
from sumsep_cli.datasets.reading.cells import TEXT, Cells, folded, tidy
from sumsep_cli.datasets.reading.options import ReadOptions
from sumsep_cli.errors import InputError

MAX_CATEGORIES = 1000
MAX_CLASSES = 100
# More distinct numbers than this are a quantity, not classes: fractions, and whole numbers.
MAX_FRACTIONAL_CLASSES = 5
MAX_NUMBERED_CLASSES = 30

_DATE = r"(?:\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](?:\d\d){1,2})(?:[ T].*)?"
_ID_NAME = re.compile(r"(?i:(.*[ _.-])?id|index|row|no\.?|#|column 1|unnamed: 0)|.*[a-z]I[dD]")
_WHOLE = re.compile(r"[+-]?(0|[1-9]\d{0,14})([.,]0{1,2})?|[+-]?\d\.\d*[eE]\+\d\d?|\d+\.0*")


class LeftOut(Exception):
    """The column is of no use as a feature; the message says why."""


class ColumnReader:
    """Interprets columns of one table. Those named in `numeric` vote on the decimal mark."""

    def __init__(self, cells: Cells, options: ReadOptions, numeric: Sequence[str]) -> None:
        self.cells = cells
        self.options = options
        self.decimal = options.decimal or numerals.decimal_mark(cells, numeric)

    def feature(self, name: str, categorical: bool) -> pd.Series:
        """Numbers or categories, whichever the column holds."""
        numbers = None if categorical else self._plain_numbers(name)
        column = present(self.cells, name, self.options) if numbers is None else numbers
        if not categorical and numbers is None and _holds_numbers(column):
            numbers = column = self.numbers(name)
        if column.isna().all():
            raise LeftOut("it is empty")
        if numbers is not None:
            if _ID_NAME.fullmatch(name) and numbers.is_unique and (numbers % 1 == 0).all():
                raise LeftOut("it numbers the rows (an id)")
            return numbers
        text = _as_text(column).dropna()
        distinct = text.nunique()
        if not categorical and text.str.fullmatch(_DATE).all():
            raise LeftOut("it holds dates; turn them into numbers to use them")
        if not categorical and distinct > max(0.8 * len(text), 5):
            raise LeftOut(
                f"it is text that is new in nearly every row, like an id: {text.iloc[0][:30]!r}"
            )
        if distinct > MAX_CATEGORIES:
            raise LeftOut(f"it has {distinct:,} categories, and the limit is {MAX_CATEGORIES:,}")
        return self._categories(column)

    def _plain_numbers(self, name: str) -> pd.Series | None:
        column = (
            present(self.cells, name, self.options) if self.options.na else self.cells.frame[name]
        )
        numbers = numerals.plain_numbers(column, self.decimal)
        return None if numbers is None or np.isinf(numbers).any() else numbers + 0.0

    def numbers(self, name: str) -> pd.Series:
        if (numbers := self._plain_numbers(name)) is not None:
            return numbers
        column = numerals.without_markers(
            present(self.cells, name, self.options), numerals.MISSING_NUMBER
        )
        numbers = numerals.plain_numbers(column, self.decimal)
        if numbers is None:
            numbers = numerals.to_numbers(column, self.decimal)
        self._refuse(
            column[column.notna() & numbers.isna()],
            f"is not a number with the decimal mark {self.decimal!r}. Correct it, or give --na "
            "VALUE if it means missing (or --categorical COLUMN when fitting or running).",
        )
        self._refuse(column[np.isinf(numbers)], "is infinite. Correct it, or leave the cell empty.")
        return numbers + 0.0  # no negative zero

    def _refuse(self, faulty: pd.Series, problem: str) -> None:
        if len(faulty):
            raise InputError(
                f"{self.cells.unit} {faulty.index[0]}, column {faulty.name!r}: "
                f"{str(faulty.iloc[0])[:40]!r} {problem}"
            )

    def _categories(self, column: pd.Series) -> pd.Series:
        """Spellings that differ by spaces or case become the commonest of them."""
        text = _as_text(column)
        spellings = defaultdict(list)
        counts = text.value_counts().sort_index().sort_values(ascending=False, kind="stable")
        for spelling in counts.index:
            spellings[tidy(spelling) if self.options.keep_case else folded(spelling)].append(
                spelling
            )
        merged = {spelling: tidy(same[0]) for same in spellings.values() for spelling in same}
        for spelling, category in merged.items():
            if tidy(spelling) != category:
                self.cells.notes.append(
                    f"column {column.name!r}: letter case is ignored, so {spelling!r} is "
                    f"{category!r} (--keep-case tells them apart)."
                )
                break
        categories = sorted(set(merged.values()), key=lambda name: (name.casefold(), name))
        return text.map(merged).astype(object).astype(pd.CategoricalDtype(categories))

    def known_categories(self, name: str, known: Sequence[str]) -> pd.Series:
        """The column in a model's spellings. Values that the model has not seen are kept."""
        text = _as_text(present(self.cells, name, self.options))
        exact = set(known)
        loose = defaultdict(list)
        for category in known:
            loose[_loose_key(category)].append(category)

        def spelling(value: str) -> str:
            similar = [] if self.options.keep_case else loose.get(_loose_key(value), [])
            return similar[0] if tidy(value) not in exact and len(similar) == 1 else tidy(value)

        spellings = {value: spelling(value) for value in text.dropna().unique()}
        return text.map(spellings).astype(object).astype("category")

    def labels(self, name: str, categorical: bool) -> tuple[np.ndarray, tuple[Any, ...]]:
        """Each row's class, as an index into the classes. Whole numbers stay numbers."""
        column = self._categories(present(self.cells, name, self.options))
        spellings = column.cat.categories.tolist()
        codes = column.cat.codes.to_numpy().astype(np.int64)
        classes = spellings
        if all(map(numerals.is_number, spellings)):
            whole = [_whole_number(spelling) for spelling in spellings]
            limit = MAX_FRACTIONAL_CLASSES if None in whole else MAX_NUMBERED_CLASSES
            is_padded = all(spelling.isdecimal() for spelling in spellings)
            if len(spellings) > (MAX_NUMBERED_CLASSES if is_padded else limit) and not categorical:
                raise InputError(
                    f"the target {name!r} has {len(spellings):,} different numbers, so it is "
                    "continuous and not a class. Choose another --target or group its values; "
                    "if they are classes, name it in --categorical."
                )
            if None not in whole:
                numbers, merged = np.unique(np.array(whole), return_inverse=True)
                codes, classes = merged[codes], numbers.tolist()
        elif sum(map(numerals.is_number, spellings)) > 1:
            is_word = ~numerals.looks_numeric(column.astype(TEXT))
            if is_word.sum() == 1:
                self._refuse(column[is_word], "is the only label that is not a number. Correct it.")
        if len(classes) < 2:
            raise InputError(
                f"the target {name!r} has only one class, {classes[0]!r}. At least two are needed."
            )
        if len(classes) > MAX_CLASSES:
            raise InputError(
                f"the target {name!r} has {len(classes):,} classes, and the limit is "
                f"{MAX_CLASSES}. Choose another --target or merge classes."
            )
        return codes, tuple(classes)


def present(cells: Cells, name: str, options: ReadOptions) -> pd.Series:
    """The column with its missing values made missing."""
    return numerals.without_markers(cells.frame[name], [*numerals.MISSING, *options.na])


def _holds_numbers(column: pd.Series) -> bool:
    """True also if a few words have strayed among the numbers, so that they are refused."""
    if numerals.plain_numbers(column, ".") is not None:
        return True
    text = numerals.without_markers(column, numerals.MISSING_NUMBER).dropna()
    is_numeric = numerals.looks_numeric(text)
    numbers, words = text[is_numeric], text[~is_numeric]
    few_words = len(words) < min(len(numbers), max(3, len(text) / 10))
    return few_words or (numbers.nunique() > 10 and words.nunique() <= 5)


def _as_text(column: pd.Series) -> pd.Series:
    if column.dtype == TEXT:
        return column
    return column.map(lambda x: repr(x).removesuffix(".0"), na_action="ignore").astype(TEXT)


def _whole_number(text: str) -> int | None:
    if not _WHOLE.fullmatch(text):
        return None
    number = float(text.replace(",", "."))
    return int(number) if number.is_integer() and abs(number) < 1e15 else None


def _loose_key(category: str) -> str:
    """Equal for 01, 1 and 1.0, which spreadsheets turn into each other, and whatever the case."""
    whole = re.fullmatch(r"0*(\d+)([.,]0*)?", category.strip())
    return whole[1] if whole else folded(category)

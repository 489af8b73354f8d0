"""Columns of numbers."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sumsep_cli.tables.columns import decimal_marks, ids, numerals
from sumsep_cli.tables.columns.arrow import as_printed, is_date, is_time, typed_seconds
from sumsep_cli.tables.columns.categories import NO_AND_YES, TRUTH
from sumsep_cli.tables.columns.kinds.base import Kind
from sumsep_cli.tables.columns.values import ColumnFields, Values

_RECENT_SERIALS = 36_526, 51_135  # Excel's numbers for the years 2000 to 2039
_MOST_KEPT_STRAYS = 1000


class Number(Kind):
    name, unit = "number", "a number"

    def owns(self, arrow_type: pa.DataType) -> bool:
        tests = pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal, pa.types.is_null
        return any(test(arrow_type) for test in tests)

    def recognises(self, text: pa.Array, counts: np.ndarray) -> bool:
        if not any(
            cell[:1].isdigit() or numerals.is_number(cell) for cell in text[:30].to_pylist()
        ):
            return False
        bare, units = numerals.split_units(text)
        is_number = numerals.look_numeric(text)
        if (has_unit := ~is_number & numerals.look_numeric(bare)).sum() > is_number.sum():
            if len(text) < ids.FEWEST_IDS:  # 36 months is an amount, and 4WD a category
                return len(set(units)) == 1 and bool(numerals.matches(text, r".*\d\s.*").all())
            is_number |= has_unit & (len(set(units[has_unit])) == 1)
        numbers, words = counts[is_number], counts[~is_number]
        few_words = words.sum() < min(numbers.sum(), max(3, counts.sum() / 10))
        return bool(few_words or (len(numbers) > 10 and len(words) <= 5))

    def survey(self, values: Values) -> bool:
        return decimal_marks.survey(values)

    def read(self, values: Values) -> np.ndarray:
        return self.learn(values)[0]

    def learn(self, values: Values) -> tuple[np.ndarray, ColumnFields]:
        return self.learn_plainly(values) or self._learn_from_text(values)

    def learn_plainly(self, values: Values) -> tuple[np.ndarray, ColumnFields] | None:
        """The quick way, which works if the column is typed or holds only bare numerals."""
        array, numbers, mark = values.array, None, None
        if pa.types.is_decimal(array.type):
            array = as_printed(array)
        if self.owns(array.type) or pa.types.is_boolean(array.type):
            numbers = array.cast(pa.float64(), safe=False).to_numpy()
        elif values.is_text and not values.rules.zero:
            mark = values.reading.flags.decimal or values.reading.marks.shown.get(values.name)
            gaps = ["", *(word for word in ("NA", "?") if word.lower() in values.markers)]
            numbers = numerals.plain_numbers(array, mark or ".", gaps)
            if numbers is not None and not mark and (mark := decimal_marks.mark_of(values)) == ",":
                numbers = numerals.plain_numbers(array, mark, gaps)
        if numbers is None or np.isinf(numbers).any():
            return None
        return _without_markers(numbers, values, mark), {"decimal": mark}

    def _learn_from_text(self, values: Values) -> tuple[np.ndarray, ColumnFields]:
        if is_time(values.array.type) and values.rules.may_be_seconds:
            return typed_seconds(values.array), {}
        if is_date(values.array.type) or is_time(values.array.type):
            values.refuse(np.asarray(values.bare.is_valid()), "is a date or time, not a number.")
        mark = decimal_marks.mark_of(values) if values.is_text else None
        text, unit = _without_unit(values)
        numbers = numerals.to_numbers(text, mark or ".")
        if values.trained and np.isnan(numbers[:-1]).any():
            is_flag = (values.trained.low, values.trained.high) == (0, 1)
            words = pa.array(NO_AND_YES if is_flag else TRUTH)
            truths = np.asarray(pc.index_in(pc.utf8_lower(text), words)) % 2
            numbers = np.where(np.isnan(numbers), truths, numbers)
        values.refuse_unread(numbers, f"is not a number with the decimal mark {mark or '.'!r}")
        values.refuse(np.isinf(numbers), "is infinite. Correct it, or leave the cell empty.")
        strays = values.bare.filter(values.strays(numbers))[:_MOST_KEPT_STRAYS].to_pylist()
        rules = values.rules._replace(unit=unit, spellings=tuple(strays))
        return _without_markers(numbers[values.rows], values, mark), {
            "decimal": mark,
            "rules": rules,
        }

    def why_useless(self, values: Values, numbers: np.ndarray) -> str | None:
        if ids.numbers_the_rows(values.name, numbers):
            return ids.ROW_NUMBER
        first, last = _RECENT_SERIALS
        low, high = np.fmin.reduce(numbers), np.fmax.reduce(numbers)
        if values.reading.in_file and first <= low <= high <= last:
            values.remark(
                "the values of {columns} are read as numbers. If they are Excel's serial dates, "
                "format them as dates to use weekday and month."
            )
        return None

    def label(self, number: float) -> str:
        return f"{number:.0f}" if 1e6 <= abs(number) < 1e15 else f"{number:.6g}"


def _without_markers(numbers: np.ndarray, values: Values, mark: str | None) -> np.ndarray:
    numbers = numbers + 0.0  # no negative zero
    if values.rules.na:
        numbers[np.isin(numbers, numerals.marked_numbers(values.rules.na, mark))] = np.nan
    return numbers


def _without_unit(values: Values) -> tuple[pa.Array, str | None]:
    """The numerals, and the column's one unit. Only 0 and money may leave it out."""
    text, units = numerals.split_units(values.bare)
    is_number, counts = numerals.look_numeric(text), values.counts(values.bare)
    is_word = is_number & ~numerals.look_numeric(values.bare)
    unit = values.rules.unit
    if unit is None and (values.trained or counts[is_word].sum() < counts[~is_word].sum()):
        text, is_number = values.bare, is_number & ~is_word  # such as "3 or more", among numbers
    is_amount = is_number & (counts > 0) & numerals.matches(text, ".*[1-9].*")
    if not (named := is_amount & (units != "")).any():
        return text, unit
    unit = unit or max(dict.fromkeys(units[named]), key=lambda one: counts[units == one].sum())
    differs = (named if numerals.is_currency(unit) else is_amount) & (units != unit)
    remedy = values.remedy(" or give --categorical COLUMN", "")
    values.refuse(differs, f"is not in {unit!r}, the column's unit. Convert it{remedy}.")
    return text, unit


NUMBER = Number()

"""Columns of numbers."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sumsep_cli.tables.columns import clocks, ids, numerals
from sumsep_cli.tables.columns.arrow import as_printed, is_date, is_time, typed_seconds
from sumsep_cli.tables.columns.categories import NO_AND_YES, TRUTH
from sumsep_cli.tables.columns.kinds.base import Kind
from sumsep_cli.tables.columns.values import Facts, Unreadable, Values

_SAMPLE_ROWS = 2000
_DECISIVE_VOTES = 200
_RECENT_SERIALS = 36_526, 51_135  # Excel's numbers for the years 2000 to 2039
_AS_SECONDS = (
    "the times in {columns} are read as seconds, but training had plain numbers there. If those "
    "were in another unit, convert to it."
)


class Number(Kind):
    name, unit = "number", "a number"

    def owns(self, arrow_type: pa.DataType) -> bool:
        tests = pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal, pa.types.is_null
        return any(test(arrow_type) for test in tests)

    def recognises(self, text: pa.Array, counts: np.ndarray) -> bool:
        if not any(map(numerals.is_number, text[:30].to_pylist())):
            return False
        is_number = numerals.look_numeric(text)
        numbers, words = counts[is_number], counts[~is_number]
        few_words = words.sum() < min(numbers.sum(), max(3, counts.sum() / 10))
        return bool(few_words or (len(numbers) > 10 and len(words) <= 5))

    def survey(self, values: Values) -> None:
        """Count the values that show the table's decimal mark, and find any that depend on it."""
        array, votes = values.array, values.style.votes
        if not values.is_text or abs(votes["."] - votes[","]) >= _DECISIVE_VOTES:
            return
        has_mark = pc.or_(pc.match_substring(array, "."), pc.match_substring(array, ","))
        rows = np.flatnonzero(has_mark.fill_null(False))[:_SAMPLE_ROWS]
        if not len(rows):
            return
        marked = array[: rows[-1] + 1].take(rows).combine_chunks()
        point, comma = numerals.possible_marks(marked)
        votes.update({".": int((point & ~comma).sum()), ",": int((comma & ~point).sum())})
        flags = "Name the decimal mark with --decimal . or --decimal ,"
        remedy = flags if values.style.in_file else "Convert the column to numbers."
        problem = f"could be a fraction or thousands. {remedy}"
        for mark in ".,":
            if len(either := rows[point & comma & np.asarray(pc.match_substring(marked, mark))]):
                faults = values.style.doubtful.setdefault(values.name, {})
                faults.setdefault(mark, values.fault(either[0], problem))

    def read_plainly(self, values: Values) -> np.ndarray | None:
        """The quick way, which works if the column is typed or holds only bare numerals."""
        array, style, numbers = values.array, values.style, None
        if pa.types.is_decimal(array.type):
            array = as_printed(array)
        if self.owns(array.type) or pa.types.is_boolean(array.type):
            numbers = array.cast(pa.float64(), safe=False).to_numpy()
        elif values.is_text:
            gaps = ["", *(word for word in ("NA", "?") if word.lower() in style.markers)]
            numbers = numerals.plain_numbers(array, self._mark(values), gaps)
        if numbers is None or np.isinf(numbers).any():
            return None
        numbers = numbers + 0.0  # no negative zero
        if style.na:
            codes = numerals.to_numbers(pa.array(style.na), self._mark(values))
            numbers[np.isin(numbers, codes)] = np.nan
        self._refuse_doubt(values)
        return numbers

    def read(self, values: Values) -> np.ndarray:
        if (numbers := self.read_plainly(values)) is not None:
            return numbers
        if is_time(values.array.type):
            values.remark(_AS_SECONDS)
            return typed_seconds(values.array)
        self._refuse_doubt(values)
        mark = self._mark(values) if values.is_text else "."
        numbers = numerals.to_numbers(values.bare, mark)
        if values.trained and np.isnan(numbers[:-1]).any():
            is_flag = (values.trained.get("low"), values.trained.get("high")) == (0, 1)
            words = pa.array(NO_AND_YES if is_flag else TRUTH)
            truths = np.asarray(pc.index_in(pc.utf8_lower(values.bare), words)) % 2
            numbers = np.where(np.isnan(numbers), truths, numbers)
            if (
                np.isnan(numbers).all()
                and np.isfinite(times := clocks.read_times(values.bare)).any()
            ):
                values.remark(_AS_SECONDS)
                numbers = times
        if is_date(values.array.type):
            values.refuse_unread(numbers, "is a date, not a number")
        values.refuse_unread(numbers, f"is not a number with the decimal mark {mark!r}")
        values.refuse(np.isinf(numbers), "is infinite. Correct it, or leave the cell empty.")
        return numbers[values.rows] + 0.0

    def _mark(self, values: Values) -> str:
        return values.style.shown_decimal or values.trained.get("decimal") or "."

    def _refuse_doubt(self, values: Values) -> None:
        style, faults = values.style, values.style.doubtful.get(values.name)
        is_settled = style.shown_decimal or values.trained.get("decimal")
        if faults and not is_settled and ("," in faults or style.usual_decimal is None):
            raise Unreadable(faults.get(",") or faults["."])

    def learn(self, values: Values) -> tuple[np.ndarray, Facts]:
        return self.read(values), self.facts(values)

    def facts(self, values: Values) -> Facts:
        return {"decimal": ","} if values.is_text and self._mark(values) == "," else {}

    def why_useless(self, values: Values, numbers: np.ndarray) -> str | None:
        if ids.numbers_the_rows(values.name, numbers):
            return ids.ROW_NUMBER
        first, last = _RECENT_SERIALS
        if (
            values.style.in_file
            and first <= np.fmin.reduce(numbers) <= np.fmax.reduce(numbers) <= last
        ):
            values.remark(
                "the values of {columns} are read as numbers. If they are Excel's serial dates, "
                "format them as dates to use weekday and month."
            )
        return None

    def label(self, number: float) -> str:
        return f"{number:.0f}" if 1e6 <= abs(number) < 1e15 else f"{number:.6g}"


NUMBER = Number()

"""Whether 1.234 is a little over one, or over a thousand."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sumsep_cli.tables.columns import numerals
from sumsep_cli.tables.columns.values import Values

_HEAD_ROWS, _SAMPLE_ROWS = 50, 2000
_PLAIN_FRACTION = re.compile(r"-?(0\.\d+|\d+\.(\d\d?|\d{4,}))")


def survey(values: Values) -> bool:
    """Record the mark that a column of numbers shows. False if it needs one and shows none."""
    array, marks = values.array, values.reading.marks
    if not values.is_text or values.name in marks.shown:
        return True
    trained, head = values.trained and values.trained.decimal, array[:_HEAD_ROWS].to_pylist()
    if 2 * sum(bool(cell and _PLAIN_FRACTION.fullmatch(cell)) for cell in head) > len(head):
        marks.add(values.name, ".", trained)
        return True
    rows = np.flatnonzero(_has_mark(array))[:_SAMPLE_ROWS]
    if not len(rows):
        return True
    start = array[: rows[-1] + 1]
    point, comma = numerals.possible_marks(_numbers_in(start.take(rows).combine_chunks()))
    if not (point != comma).any():
        return not point.any()
    cells = [cell for cell in start[:: len(start) // _HEAD_ROWS + 1].to_pylist() if cell]
    words = sum(not (numerals.is_missing(cell) or re.search(r"\d", cell)) for cell in cells)
    if values.trained or ((point | comma).mean() > 0.9 and 5 * words <= len(cells)):
        marks.add(values.name, "." if point.sum() >= comma.sum() else ",", trained)
    return True


def mark_of(values: Values) -> str | None:
    """By the flag, the column itself, and then training or the other columns of numbers."""
    reading, trained = values.reading, values.trained and values.trained.decimal
    if own := reading.flags.decimal or reading.marks.shown.get(values.name):
        return own
    mark = reading.marks.tie_break(trained)
    if trained or not values.is_text or not _has_mark(values.array).any():
        return mark
    text = _numbers_in(values.bare)
    point, comma = numerals.possible_marks(text)
    if (point != comma).any():
        return "." if point.sum() >= comma.sum() else ","
    for written in ".,":
        either = point & np.asarray(pc.match_substring(text, written).fill_null(False))
        if either.any() and _is_doubtful(values, text, written, mark):
            remedy = "Name the decimal mark with --decimal . or --decimal ,"
            remedy = values.remedy(remedy, "Convert the column to numbers.")
            values.refuse(either, f"could be a fraction or thousands. {remedy}")
    return mark or "."


def _is_doubtful(values: Values, text: pa.Array, written: str, mark: str | None) -> bool:
    """Of a column in which three digits follow each mark, as `written`."""
    separator, is_new = values.reading.separator, values.trained is not None
    if mark is None and (written == "," or separator == ";" or values.reading.marks.shown):
        return not is_new or values.reading.in_file
    if (mark or ".") != written:
        return mark == separator  # between commas, 1,2 may be a list and show nothing
    hundreds, thousands = (numerals.matches(text, rf"-?[1-9]\d{{{n}}}") for n in ("2", "3,"))
    return bool(hundreds.any() and not thousands.any()) and not is_new


def _has_mark(array: pa.ChunkedArray) -> np.ndarray:
    # A search of the bytes is many times quicker, and settles most columns of whole numbers.
    contents = (bytes(chunk.buffers()[-1] or b"") for chunk in array.chunks)
    if not any(b"." in content or b"," in content for content in contents):
        return np.zeros(len(array), bool)
    either = pc.or_(pc.match_substring(array, "."), pc.match_substring(array, ","))
    return np.asarray(either.fill_null(False))


def _numbers_in(text: pa.Array) -> pa.Array:
    has_letters = pc.any(pc.match_substring_regex(text, r"\pL")).as_py()
    return numerals.split_units(pc.utf8_trim_whitespace(text))[0] if has_letters else text

"""Decides what each column of a table to learn from is, and whether it is of use."""

import json
import re
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from sumsep_cli.tables.columns import ids, numerals
from sumsep_cli.tables.columns.kinds import CATEGORY, CLOCK, DATE, KINDS, NUMBER, Kind
from sumsep_cli.tables.columns.rules import Rules
from sumsep_cli.tables.columns.values import ColumnFields, Unreadable, Values

_SAMPLE_ROWS = 2000
_RECORD = "sumsep"
_VERSION = r"\d+\.[1-3]?\d"
_SPELLING = ("day_first", "year_first", "decimal", "rules")


class Typed(NamedTuple):
    kind: Kind
    numbers: np.ndarray
    fields: ColumnFields
    why_useless: str | None


def survey(columns: Iterable[Values]) -> bool:
    """Gather what the columns in use show of their decimal marks and their orders of dates.

    It is False if further rows could settle one.
    """
    settled = [
        kind.survey(values)
        for values in columns
        for kind in ([values.trained.kind] if values.trained else [NUMBER, DATE])
    ]
    return all(settled)


def kind_of(values: Values) -> Kind:
    """By the column's type or, for text, by a sample of its rows."""
    if values.declared:
        return CATEGORY
    if not values.is_text:
        return next(kind for kind in KINDS if kind.owns(values.array.type))
    if not pc.any(pc.match_substring_regex(values.spelt, r"\pN")).as_py():
        return CATEGORY
    rows = values.rows[np.asarray(values.bare.is_valid())[values.rows]]
    places, counts = np.unique(rows[:: len(rows) // _SAMPLE_ROWS + 1], return_counts=True)
    text = values.bare.take(places)
    return next(
        kind for kind in KINDS if kind is CATEGORY or (len(text) and kind.recognises(text, counts))
    )


def type_column(values: Values) -> Typed:
    """A file with a stray value among its numbers or times is refused. A frame's text, which
    other libraries would take for categories, then stays so, with a note."""
    is_frame_text = values.is_text and not values.reading.in_file
    is_file_text = values.is_text and values.reading.in_file and not values.declared
    try:
        learned = NUMBER.learn_plainly(values) if is_file_text else None
        kind = NUMBER if learned else kind_of(values)
        if (kind is CLOCK and _are_shifts(values)) or (
            kind is NUMBER and is_frame_text and _are_few_or_padded(values)
        ):
            kind = CATEGORY
        numbers, fields = learned or kind.learn(values)
        if kind is NUMBER and (_are_long_codes(values, numbers) or _are_versions(values)):
            kind, (numbers, fields) = CATEGORY, CATEGORY.learn(values)
    except Unreadable as fault:
        if not is_frame_text:
            raise
        numbers, fields = CATEGORY.learn(values)
        if CATEGORY.why_useless(values, numbers):
            return Typed(CATEGORY, numbers, fields, str(fault).rstrip("."))
        values.remark("the values of {columns} are read as categories. {example}", str(fault))
        return Typed(CATEGORY, numbers, fields, None)
    return Typed(
        kind, numbers, {"rules": values.rules, **fields}, kind.why_useless(values, numbers)
    )


def _are_shifts(values: Values) -> bool:
    """A few times of day that recur are names, as of shifts."""
    counts = values.counts(values.bare)
    return bool(np.count_nonzero(counts) < min(ids.FEWEST_IDS, counts.sum() / 2))


def _are_few_or_padded(values: Values) -> bool:
    """Whole numbers that a frame holds as text are then codes."""
    counts = values.counts(values.bare)
    text = values.bare.filter((counts > 0) & numerals.look_numeric(values.bare))
    if not len(text) or not numerals.matches(text, r"-?\d+").all():
        return False
    if len(text) < ids.FEWEST_IDS or numerals.matches(text, r"\d{16,}").any():
        return True
    if ids.is_text_id(len(text), counts.sum()):
        return False
    return bool(numerals.matches(text, r"0\d+").any())


def _are_long_codes(values: Values, numbers: np.ndarray) -> bool:
    """Whole numbers that recur, and have more digits than a float tells apart."""
    if not np.fmax.reduce(numbers, initial=0) >= 1e15:
        return False
    text = values.bare.drop_null()
    are_exact = numerals.matches(text, r"\d+").all() and not numerals.matches(text, ".*0{4}").all()
    return bool(are_exact) and not ids.is_text_id(len(text), len(numbers))


def _are_versions(values: Values) -> bool:
    """Both 3.1 and 3.10, among numbers that count no further than .39."""
    head = values.array[:30].to_pylist() if values.is_text else ["0"]
    if not all(
        not cell or numerals.is_missing(cell) or re.fullmatch(_VERSION, cell) for cell in head
    ):
        return False
    if not any(pc.any(pc.ends_with(values.array, f".{n}0")).as_py() for n in (1, 2, 3)):
        return False
    text = values.bare.drop_null()
    clashes = pc.is_in(pc.binary_join_element_wise(text, "0", ""), text)
    return bool(numerals.matches(text, _VERSION).all() and pc.any(clashes).as_py())


def record(frame: pd.DataFrame, fields: dict[str, ColumnFields]) -> None:
    """Have a frame that was read from a file carry, by column, what its types cannot say."""
    kept = {name: {k: own[k] for k in _SPELLING if k in own} for name, own in fields.items()}
    frame.attrs[_RECORD] = json.dumps(kept)  # as text, since pandas copies it at every step


def recorded(frame: pd.DataFrame) -> dict[str, dict[str, Any]]:
    found = json.loads(frame.attrs.get(_RECORD, "{}"))
    for fields in found.values():
        fields["rules"] = Rules._make(tuple(v) if type(v) is list else v for v in fields["rules"])
    return dict(found)

"""Decides what each column of a table to learn from is, and whether it is of use."""

import json
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from sumsep_cli.tables.columns import ids, numerals
from sumsep_cli.tables.columns.column import Column
from sumsep_cli.tables.columns.kinds import CATEGORY, CLOCK, DATE, KINDS, NUMBER, Kind
from sumsep_cli.tables.columns.values import Facts, Unreadable, Values

_SAMPLE_ROWS = 2000
_RECORD = "sumsep"


class Typed(NamedTuple):
    kind: Kind
    numbers: np.ndarray
    facts: Facts
    why_useless: str | None

    @property
    def spelling(self) -> dict[str, Any]:
        """The facts that are lost once text has become numbers or dates."""
        usual = Column._field_defaults
        names = ("day_first", "year_first", "decimal")
        return {n: self.facts[n] for n in names if self.facts.get(n, usual[n]) != usual[n]}


def survey(columns: Iterable[Values], others: Iterable[Values] = ()) -> None:
    """Gather what a table shows of its decimal mark and its order of dates, before reading it.

    The `others`, which are no features, have a say on the mark if no feature shows it.
    """
    for values in columns:
        NUMBER.survey(values)
        DATE.survey(values)
    for values in others:
        if not values.style.shown_decimal:
            NUMBER.survey(values)
        DATE.survey(values)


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
    is_file_text = values.is_text and values.style.in_file and not values.declared
    if is_file_text and (numbers := NUMBER.read_plainly(values)) is not None:
        return Typed(NUMBER, numbers, NUMBER.facts(values), NUMBER.why_useless(values, numbers))
    kind = kind_of(values)
    is_frame_text = values.is_text and not values.style.in_file
    if (is_frame_text and kind is NUMBER and _are_codes(values)) or (
        kind is CLOCK and _are_shifts(values)
    ):
        kind = CATEGORY
    try:
        numbers, facts = kind.learn(values)
    except Unreadable as fault:
        if not is_frame_text:
            raise
        numbers, facts = CATEGORY.learn(values)
        if CATEGORY.why_useless(values, numbers):
            return Typed(CATEGORY, numbers, facts, str(fault).rstrip("."))
        values.remark("the values of {columns} are read as categories. {example}", str(fault))
        return Typed(CATEGORY, numbers, facts, None)
    return Typed(kind, numbers, facts, kind.why_useless(values, numbers))


def _are_shifts(values: Values) -> bool:
    """A few times of day that recur are names, as of shifts."""
    counts = values.counts(values.bare)
    return bool(np.count_nonzero(counts) < min(ids.FEWEST_IDS, counts.sum() / 2))


def _are_codes(values: Values) -> bool:
    """Whole numbers that a frame holds as text are codes if they are few, padded or very long."""
    counts = values.counts(values.bare)
    text = values.bare.filter((counts > 0) & numerals.look_numeric(values.bare))
    if not numerals.matches(text, r"-?\d+").all():
        return False
    if len(text) < ids.FEWEST_IDS or numerals.matches(text, r"\d{16,}").any():
        return True
    if ids.is_text_id(len(text), counts.sum()):
        return False
    return bool(numerals.matches(text, r"0\d+").any())


def record(frame: pd.DataFrame, facts: dict[str, dict[str, Any]]) -> None:
    """Have a frame that was read from a file carry, by column, what its types cannot say."""
    if facts := {name: known for name, known in facts.items() if known}:
        frame.attrs[_RECORD] = json.dumps(facts)  # as text, since pandas copies it at every step


def recorded(frame: pd.DataFrame) -> dict[str, dict[str, Any]]:
    return dict(json.loads(frame.attrs.get(_RECORD, "{}")))

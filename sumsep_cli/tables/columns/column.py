"""What a model knows about each column of its input."""

import calendar
from collections.abc import Collection, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np

from sumsep_cli.tables.columns.categories import UNSEEN, have_an_order
from sumsep_cli.tables.columns.kinds import CATEGORY, CLOCK, DATE, DURATION, NUMBER, TEXT, Kind
from sumsep_cli.tables.columns.rules import Rules
from sumsep_cli.tables.columns.words import Words


class Column(NamedTuple):
    """A column with its range, or with its categories as text.

    A model lists its input columns first, and then those derived from them: the calendar parts of
    dates, and the scores of texts.
    Pickles hold the fields by position, so new ones go last.
    """

    name: str
    low: float = 0.0
    high: float = 0.0
    categories: tuple[str, ...] | None = None
    has_missing: bool = False
    date_part: str | None = None  # "time" (seconds since 1970), or one of its `DATE_PARTS`
    source: int | None = None  # for a derived column: the place of its input
    day_first: bool | None = None  # for dates given as text such as 03/04/2024
    year_first: bool = False  # for such as 24/04/03
    zoned: bool | None = None  # whether the dates had a time zone; None in older models
    time_type: Literal["duration", "clock"] | None = None
    decimal: Literal[".", ","] | None = None  # for numbers given as text
    missing_share: float = 0.0  # of the training rows; 0 in older models
    median: float = 0.0  # of a sample of them; 0 if it is not known
    ordered: bool = False  # whether the categories were declared to have their order
    rules: Rules = Rules()
    words: Words | None = None  # of a column of text
    word_score: int | None = None  # for a column that is derived from text: which of its scores

    @property
    def kind(self) -> Kind:
        if self.words is not None:
            return TEXT
        if self.categories is not None:
            return CATEGORY
        if self.date_part == "time":
            return DATE
        return {"duration": DURATION, "clock": CLOCK, None: NUMBER}[self.time_type]

    @property
    def varies(self) -> bool:
        """Whether the model uses the column."""
        if self.categories is not None:
            return len(self.categories) + self.has_missing > 1
        return self.high > self.low or self.has_missing

    @property
    def is_ordered(self) -> bool:
        """Whether its categories rise from first to last, as No and Yes do."""
        return self.ordered or have_an_order(self.categories or ())

    def input_place(self, own_place: int) -> int:
        """The place of its input column. A calendar part belongs to its date."""
        return own_place if self.source is None else self.source

    def unused(self) -> "Column":
        """The same column, marked so that it no longer varies."""
        categories = None if self.categories is None else ()
        return self._replace(
            high=self.low, categories=categories, has_missing=False, missing_share=0.0, median=0.0
        )

    def entry(self) -> dict[str, Any]:
        """Its fields without those at their defaults, as model files hold them."""
        entry = _changed(self) | ({"words": self.words._asdict()} if self.words else {})
        return entry | {"rules": _changed(self.rules)} if "rules" in entry else entry

    def label(self, value: float) -> str:
        """A value of the model's matrix, as people write it."""
        if np.isnan(value):
            return "missing"
        if self.categories is not None:
            return "unseen" if value == UNSEEN else self.categories[int(value)]
        if self.date_part == "weekday":
            return calendar.day_abbr[round(value)]
        if self.date_part == "month":
            return calendar.month_abbr[round(value)]
        return self.kind.label(float(value))


def _changed(record: Column | Rules) -> dict[str, Any]:
    usual = record._field_defaults
    return {k: v for k, v in record._asdict().items() if k not in usual or v != usual[k]}


def input_columns(columns: Sequence[Column]) -> list[Column]:
    """Those that a table supplies: all but the derived ones."""
    return [column for column in columns if column.source is None]


def needed_inputs(columns: Sequence[Column]) -> list[int]:
    """The places of the input columns that are used, be it only through a derived one."""
    return sorted({column.input_place(i) for i, column in enumerate(columns) if column.varies})


def free_name(name: str, taken: Collection[str]) -> str:
    """For something new beside the user's columns or categories."""
    while name in taken:
        name += "_"
    return name

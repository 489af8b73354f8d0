"""Columns of dates, with or without a time of day."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from sumsep_cli.tables.columns import numerals
from sumsep_cli.tables.columns.arrow import is_date, typed_seconds
from sumsep_cli.tables.columns.clocks import DAY
from sumsep_cli.tables.columns.dates import (
    FIRST_DAY,
    LAST_DAY,
    USUAL_LAST_YEAR,
    YEAR,
    Dates,
    looks_like_date,
    read_dates,
    to_datetimes,
)
from sumsep_cli.tables.columns.kinds.base import Kind
from sumsep_cli.tables.columns.values import Facts, Values

_CALENDAR = FIRST_DAY, LAST_DAY + DAY - 1  # so that 23:59:59.9999999 does not end in the year 10000
_SERIAL_OF_1970 = 25_569
_SERIAL_SHOWN_FROM = 30_000  # 1982; smaller numbers could be the days of R, SAS or Stata


class Date(Kind):
    name, unit = "date", "seconds since 1970-01-01 00:00"

    def owns(self, arrow_type: pa.DataType) -> bool:
        return is_date(arrow_type)

    def recognises(self, text: pa.Array, counts: np.ndarray) -> bool:
        if not any(map(looks_like_date, text[:10].to_pylist())):
            return False
        return bool(counts[np.isnan(read_dates(text).seconds)].sum() <= 0.2 * counts.sum())

    def survey(self, values: Values) -> None:
        """Note the order of day, month and year if these rows show it, for all of the table."""
        style, trained = values.style, _trained_order(values.trained)
        if not values.is_text or values.name in style.shown_orders:
            return
        start = filter(None, values.array[:10].to_pylist())
        if values.trained.get("date_part") or any(map(looks_like_date, start)):
            days = pc.replace_substring_regex(values.bare, r"[ T]+\d\d?:.*", "").unique()
            found = read_dates(days, trained)
            if found.order and found.shows_order:
                style.shown_orders[values.name] = found.order
                style.as_in_training |= found.order in trained

    def read(self, values: Values) -> np.ndarray:
        found, zoned = self._dates(values), values.trained.get("zoned")
        if zoned not in (None, found.zoned) and (np.abs(found.seconds) < -FIRST_DAY).any():
            here, there = ("no time zone", "one") if zoned else ("a time zone", "none")
            values.remark(
                f"the dates in {{columns}} have {here}, and those of training had {there}. Times "
                "without a zone count as UTC; if they are not, write them as in training."
            )
        return found.seconds

    def learn(self, values: Values) -> tuple[np.ndarray, Facts]:
        found = self._dates(values)
        day_first = {"day": True, "month": False}.get(found.order or "")
        order = {"day_first": day_first, "year_first": found.order == "year"}
        return found.seconds, {"date_part": "time", "zoned": found.zoned} | order

    def _dates(self, values: Values) -> Dates:
        if is_date(kind := values.array.type):
            seconds = typed_seconds(values.array).clip(*_CALENDAR)
            return Dates(seconds, zoned=bool(getattr(kind, "tz", None)))
        # A model from before zones were recorded ignored their names, and had one century.
        is_old = bool(values.trained) and values.trained.get("zoned") is None
        last_year = USUAL_LAST_YEAR if is_old else _last_year(values.trained)
        insist = bool(values.style.orders) or values.name in values.style.shown_orders
        text = self._numbered_days(values)
        found = read_dates(text, _expected_orders(values), insist, last_year, not is_old)
        self._report(values, found)
        if found.order in ("day", "month") and values.trained and not values.style.orders:
            _note_leading_year(values, text, found.seconds)
        return found._replace(seconds=found.seconds.clip(*_CALENDAR)[values.rows])

    def _report(self, values: Values, found: Dates) -> None:
        if found.unclear is not None:
            choices, flags = "the day or the month", "--day-first or --month-first"
            if found.order == "year":
                choices, flags = f"the year, {choices}", f"--year-first, {flags}"
            remedy = f"Give {flags}" if values.style.in_file else "Use pandas.to_datetime"
            unclear = np.arange(len(found.seconds)) == found.unclear
            values.refuse(unclear, f"could have {choices} first. {remedy}.")
        written = f" with the {found.order} first" if found.order else ""
        values.refuse_unread(found.seconds, f"is not a date{written}")
        if found.unclear_zone is not None:
            values.remark(
                "the time zone of {example} in {columns} is not clear, so it counts as UTC. Write "
                "it as an offset, such as +05:30.",
                repr(values.bare[found.unclear_zone].as_py()),
            )
        if found.unclear_century:
            ends = np.array([np.nanmin(found.seconds), np.nanmax(found.seconds)])
            values.remark(
                "the years in {columns} have two digits, and are read as {example}. If that is "
                "wrong, write all four.",
                " to ".join(to_datetimes(ends).astype("M8[Y]").astype(str)),
            )

    def _numbered_days(self, values: Values) -> pa.Array:
        """In a column that is known to hold dates, 20240315 and Excel's 45366 become 2024-03-15."""
        text = pc.replace_substring_regex(values.bare, r"^(\d{4})(\d\d)(\d\d)$", r"\1-\2-\3")
        is_number = numerals.matches(text, r"-?\d+(?:[.,]\d*)?")
        if not is_number.any():
            return text
        days = numerals.to_numbers(pc.replace_substring(text, ",", "."), ".")
        are_serial = days[is_number].max() >= _SERIAL_SHOWN_FROM
        faulty = is_number & ~(are_serial & (days > 60) & (days < 1e5))
        problem = "is a number, not a date. In a spreadsheet, format it as a date"
        values.refuse_unread(np.where(faulty, np.nan, 0), problem)
        values.remark("the numbers in {columns} are read as Excel's serial dates.")
        seconds = np.where(is_number, np.round((days - _SERIAL_OF_1970) * DAY), np.nan)
        return pc.coalesce(pa.array(to_datetimes(seconds)).cast(pa.string()), text)

    def label(self, number: float) -> str:
        return str(np.datetime64(round(number), "s")).replace("T", " ").removesuffix(" 00:00:00")

    def to_pandas(self, numbers: np.ndarray, facts: Facts) -> Any:
        dates = to_datetimes(numbers)
        return pd.array(dates).tz_localize("UTC") if facts.get("zoned") else dates


def _trained_order(trained: Facts) -> tuple[str, ...]:
    if trained.get("year_first"):
        return ("year",)
    return {True: ("day",), False: ("month",), None: ()}[trained.get("day_first")]


def _expected_orders(values: Values) -> tuple[str, ...]:
    """By flags, the column itself, the table's other dates and training, in that order.

    Training comes before the other dates if some of them are still written as they were then.
    """
    style, trained = values.style, _trained_order(values.trained)
    shown = tuple(set(style.shown_orders.values()))
    if style.orders:
        return style.orders
    if values.name in style.shown_orders:
        return (style.shown_orders[values.name],)
    others = shown if len(shown) == 1 else ()
    return trained + others if style.as_in_training or "year" in trained else others + trained


def _note_leading_year(values: Values, text: pa.Array, seconds: np.ndarray) -> None:
    """New dates such as 23/07/11 may be unlike those of training only as they are read."""
    low, high = values.trained["low"] - YEAR, values.trained["high"] + YEAR
    seconds = np.unique(seconds[~np.isnan(seconds)])
    if np.count_nonzero((seconds < low) | (seconds > high)) > max(len(seconds) / 2, 2):
        other = read_dates(text.drop_null(), ("year",), insist=True).seconds
        if ((other >= low) & (other <= high)).all():
            remedy = "give --year-first" if values.style.in_file else "use pandas.to_datetime"
            values.remark(
                "the dates in {columns} are read with the year last, and lie far from those of "
                f"training. If the year comes first, {remedy}."
            )


def _last_year(trained: Facts) -> int | None:
    """A new year of two digits falls in the hundred years around those of training."""
    low, high = trained.get("low", 0), trained.get("high", 0)
    return 1970 + int((low + high) / 2 // YEAR) + 50 if 0 < high - low < 100 * YEAR else None


DATE = Date()

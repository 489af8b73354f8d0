"""Columns of dates, with or without a time of day."""

from typing import TYPE_CHECKING, Any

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
from sumsep_cli.tables.columns.values import ColumnFields, Values

if TYPE_CHECKING:
    from sumsep_cli.tables.columns.column import Column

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

    def survey(self, values: Values) -> bool:
        orders, trained = values.reading.orders, _trained_order(values.trained)
        if not values.is_text or values.name in orders.shown:
            return True
        if not values.trained and not any(
            map(looks_like_date, values.array[:10].drop_null().to_pylist())
        ):
            return True
        days = pc.replace_substring_regex(values.bare, r"[ T]+\d\d?:.*", "").unique()
        found = read_dates(days, (trained,) if trained else ())
        if found.order and found.shows_order:
            orders.add(values.name, found.order, trained)
        return found.shows_order or not numerals.matches(days, r"\D*\d\d?\D.*").any()

    def read(self, values: Values) -> np.ndarray:
        found, zoned = self._dates(values), values.trained and values.trained.zoned
        if zoned not in (None, found.zoned) and (np.abs(found.seconds) < -FIRST_DAY).any():
            here, there = ("no time zone", "one") if zoned else ("a time zone", "none")
            values.remark(
                f"the dates in {{columns}} have {here}, and those of training had {there}. Times "
                "without a zone count as UTC, or as in --zone."
            )
        return found.seconds

    def learn(self, values: Values) -> tuple[np.ndarray, ColumnFields]:
        found = self._dates(values)
        day_first = {"day": True, "month": False}.get(found.order or "")
        order = {"day_first": day_first, "year_first": found.order == "year"}
        return found.seconds, {"date_part": "time", "zoned": found.zoned} | order

    def _dates(self, values: Values) -> Dates:
        if is_date(kind := values.array.type):
            seconds = typed_seconds(values.array).clip(*_CALENDAR)
            return Dates(seconds, zoned=bool(getattr(kind, "tz", None)))
        reading, trained, flagged = values.reading, values.trained, _flagged_orders(values)
        # A model from before zones were recorded ignored their names, and had one century.
        is_old = trained is not None and trained.zoned is None
        last_year = reading.flags.last_year or (USUAL_LAST_YEAR if is_old else _last_year(trained))
        own, text = reading.orders.shown.get(values.name), self._numbered_days(values)
        usual = _trained_order(trained)
        likely = own or (usual if usual == "year" else reading.orders.tie_break(usual))
        expected = flagged or tuple(filter(None, [likely, usual]))
        zones = not is_old, values.rules.zone, bool(trained and trained.zoned)
        found = read_dates(text, expected, bool(flagged or own), last_year, *zones)
        self._refuse_doubts(values, found)
        if found.order in ("day", "month") and trained and not flagged:
            _note_leading_year(values, trained, text, found.seconds)
        return found._replace(seconds=found.seconds.clip(*_CALENDAR)[values.rows])

    def _refuse_doubts(self, values: Values, found: Dates) -> None:
        def refuse(row: int | None, problem: str, flags: str) -> None:
            remedy = values.remedy(f"Give {flags}", "Use pandas.to_datetime")
            values.refuse(np.arange(len(found.seconds)) == row, f"{problem}. {remedy}.")

        choices, flags = "the day or the month", "--day-first or --month-first"
        if found.order == "year":
            choices, flags = f"the year, {choices}", f"--year-first, {flags}"
        refuse(found.unclear, f"could have {choices} first", flags)
        written = f" with the {found.order} first" if found.order else ""
        values.refuse_unread(found.seconds, f"is not a date{written}")
        refuse(found.unclear_zone, "has no clear time zone", "--zone, such as Asia/Kolkata or UTC")
        refuse(found.unclear_century, "could be in either century", "--last-year 1999 or 2099")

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

    def to_pandas(self, numbers: np.ndarray, fields: ColumnFields) -> Any:
        dates = to_datetimes(numbers)
        return pd.array(dates).tz_localize("UTC") if fields.get("zoned") else dates


def _trained_order(trained: "Column | None") -> str | None:
    if trained is None or trained.year_first:
        return trained and "year"
    return {True: "day", False: "month", None: None}[trained.day_first]


def _flagged_orders(values: Values) -> tuple[str, ...]:
    flags = values.reading.flags
    day_or_month = {True: ("day",), False: ("month",), None: ()}[flags.day_first]
    return ("year",) * flags.year_first + day_or_month


def _note_leading_year(
    values: Values, trained: "Column", text: pa.Array, seconds: np.ndarray
) -> None:
    """New dates such as 23/07/11 may be unlike those of training only as they are read."""
    low, high = trained.low - YEAR, trained.high + YEAR
    seconds = np.unique(seconds[~np.isnan(seconds)])
    if np.count_nonzero((seconds < low) | (seconds > high)) > max(len(seconds) / 2, 2):
        other = read_dates(text.drop_null(), ("year",), insist=True).seconds
        if ((other >= low) & (other <= high)).all():
            remedy = values.remedy("give --year-first", "use pandas.to_datetime")
            values.remark(
                "the dates in {columns} are read with the year last, and lie far from those of "
                f"training. If the year comes first, {remedy}."
            )


def _last_year(trained: "Column | None") -> int | None:
    """A new year of two digits falls in the hundred years around those of training."""
    low, high = (trained.low, trained.high) if trained else (0, 0)
    return 1970 + int((low + high) / 2 // YEAR) + 50 if 0 < high - low < 100 * YEAR else None


DATE = Date()

"""Dates as seconds since 1970, and their calendar parts.

A time with a zone is converted to UTC, and one without is taken as it stands.
"""

import re
from contextlib import suppress
from datetime import date, datetime
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from dateutil import parser

from sumsep_cli.tables.columns.arrow import typed_seconds
from sumsep_cli.tables.columns.clocks import AFTER_HOUR, DAY, from_zone, time_of_day, to_utc
from sumsep_cli.tables.columns.numerals import matches, rewritten
from sumsep_cli.tables.options import time_zone

DATE_PARTS = ("weekday", "month", "hour")
DAY_PARTS = ("day of the year", "day of the month")  # for seasons, holidays and pay days
FIRST_DAY, LAST_DAY = -62_135_596_800.0, 253_402_214_400.0  # 0001-01-01 and 9999-12-31
YEAR = 365.25 * DAY
USUAL_LAST_YEAR = 2068  # that two digits stand for, as in POSIX

_DAYS_BEFORE = np.cumsum([0, 31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30])  # each month
_SURELY_PAST = 80  # a column that reaches the year 80 is of the 1900s
_EPOCH = datetime(1970, 1, 1)
_ORDERS = ("day", "month", "year")
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAY_OF_MONTH = r"\d\d?(?:st|nd|rd|th|\.)?"
_YEAR = r"(?:\d{4}|\d\d)"
_DAY_SHAPES = (
    r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d{4}\. \d\d?\. \d\d?\.?",
    r"\d{4}[年년] ?\d\d?[月월](?: ?\d\d?[日일])?",
    rf"\d\d?[-/]\d\d?[-/]{_YEAR}|\d\d/\d\d?/\d",
    r"\d\d?\. ?\d\d?\. ?\d{4}|\d\d\.\d\d\.\d\d",  # but 1.2.10 is a version
    rf"{_DAY_OF_MONTH}(?:[-/ ]| of )?{_MONTH}[-/, ]*{_YEAR}",
    rf"{_MONTH}[-/ ]{_DAY_OF_MONTH}[-/, ]+{_YEAR}",
    rf"\d{{4}}[-/ ]{_MONTH}(?:[-/ ]\d\d?)?",
    rf"(?:19|20)\d\d(?:-\d\d|m\d\d?|[- ]?q[1-4]|-?w\d\d)|(?:{_MONTH}[- ]|\d\d/)\d{{4}}",
)
_DATE = (
    r"(?i)^\s*(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
    rf"(?P<day>{'|'.join(_DAY_SHAPES)})"
    rf"(?:(?:[t:_]|,? +(?:at |- )?)(?P<hour>[01]?\d|2[0-4]){AFTER_HOUR})?\s*$"
)
# Other spellings are rearranged first.
_REWRITES = (
    (r"^(\d{4})(\d\d)(\d\d)[T _](\d\d):?(\d\d):?(\d\d)", r"\1-\2-\3T\4:\5:\6"),
    (r"^(\d\d?:\d\d(?::\d\d)?(?: ?[AaPp][Mm])?),? (\d+[-/.]\d+[-/.]\d+)$", r"\2 \1"),
    (r"^([A-Za-z]{3} [A-Za-z]{3}) +(\d\d?) (\d\d:\d\d.*) (\d{4})$", r"\1 \2 \4 \3"),  # C's
)
_OPEN_ENDS = (  # PostgreSQL's
    (r"(?i)^\+?inf(?:inity)?$", "9999-12-31"),
    (r"(?i)^-inf(?:inity)?$", "0001-01-01"),
)


class Dates(NamedTuple):
    """What `read_dates` found."""

    seconds: np.ndarray  # NaN where the text is missing or no date
    order: str | None = None  # "day", "month" or "year" first; None if nothing depends on it
    shows_order: bool = False  # whether the dates themselves settle that
    unclear: int | None = None  # a row whose date depends on the order, if nothing settles it
    zoned: bool = False
    unclear_zone: int | None = None  # a row with an unknown zone, or none where others have one
    unclear_century: int | None = None  # a row whose year of two digits could be past or future


def looks_like_date(text: str) -> bool:
    for old, new in _REWRITES:
        text = re.sub(old, new, text)
    return re.match(_DATE, text, re.ASCII) is not None


def read_dates(
    text: pa.Array,
    expected: tuple[str, ...] = (),
    insist: bool = False,
    last_year: int | None = None,
    zone_names: bool = True,
    zone: str | None = None,
    is_zoned: bool = False,
) -> Dates:
    """Dates in any common spelling, with or without a time of day.

    The first of the `expected` orders that fits is taken; with `insist`, the first that fits some
    date. A year of two digits is no later than `last_year`. `zone` is that of a time whose own is
    unclear, as is a time without one in a column that `is_zoned`.
    """
    if not (zone and is_zoned):
        with suppress(pa.ArrowInvalid):  # ISO 8601 is quick
            text[:50].cast(pa.timestamp("us"))
            return Dates(typed_seconds(text.cast(pa.timestamp("us"))))
    fields = pc.extract_regex(rewritten(text, _REWRITES + _OPEN_ENDS), _DATE)
    days = pc.dictionary_encode(pc.struct_field(fields, "day"))
    spellings = [*days.dictionary.to_pylist(), ""]
    rows = days.indices.fill_null(len(spellings) - 1).to_numpy()
    readings = dict(zip(_ORDERS, zip(*map(_readings, spellings), strict=True), strict=True))
    midnights = {order: _seconds(readings[order]) for order in _ORDERS}
    order, shown, unclear = _order(midnights, spellings, expected, insist)

    seconds, far_ahead = _with_centuries(readings[order or "day"], spellings, last_year)
    seconds, zoned = seconds[rows] + time_of_day(fields), False
    unclear_zone = np.zeros(len(rows), bool)
    if zone_names:
        seconds, has_zone, unclear_zone = to_utc(seconds, fields, zone)
        zoned, is_timed = bool(has_zone.any()), matches(pc.struct_field(fields, "hour"), ".+")
        lacks_zone = ~has_zone & is_timed & ~np.isnan(seconds)
        if zone and (zoned or is_zoned):
            seconds[lacks_zone] = from_zone(seconds[lacks_zone], time_zone(zone))
        elif zoned:
            unclear_zone |= lacks_zone
    doubts = (
        _first(rows == unclear),
        zoned,
        _first(unclear_zone),
        None if last_year else _first(far_ahead[rows]),
    )
    return Dates(seconds, order, shown, *doubts)


def _first(marked: np.ndarray) -> int | None:
    return int(marked.argmax()) if marked.any() else None


@lru_cache(maxsize=50_000)
def _readings(day: str) -> tuple[Any, ...]:
    """The date, or None, in each of `_ORDERS`."""
    numbers, day = re.findall(r"\d+", day), day.lower()
    plain, is_short = " ".join(numbers), all(len(number) < 4 for number in numbers)
    if re.search("[a-z]{3}", day):
        if not is_short:
            return (_worded(day, None),) * 3
        usual = _worded(day, int(numbers[-1]))
        return usual, usual, _worded(day, int(numbers[0]), year_first=True)
    if len(numbers) == 3 and len(numbers[0]) < 4:
        year = "%y" if is_short else "%Y"
        return tuple(_parsed(plain, f) for f in (f"%d %m {year}", f"%m %d {year}", "%y %m %d"))
    if "q" in day:
        return (_parsed(f"{numbers[0]} {3 * int(numbers[1]) - 2}", "%Y %m"),) * 3
    if "w" in day:
        return (_parsed(f"{plain} 1", "%G %V %u"),) * 3
    return (_parsed(plain, "%Y %m %d") or _parsed(plain, "%Y %m") or _parsed(plain, "%m %Y"),) * 3


def _worded(day: str, short_year: int | None, year_first: bool = False) -> datetime | None:
    """A day with its month in words, if its year comes out as the two digits given."""
    with suppress(ValueError, OverflowError):
        found = parser.parse(re.sub(r"[./]", " ", day), default=_EPOCH, yearfirst=year_first)
        if short_year is None:
            return found
        return _in_century(found, USUAL_LAST_YEAR) if found.year % 100 == short_year else None
    return None


def _parsed(day: str, form: str) -> datetime | None:
    with suppress(ValueError):
        return datetime.strptime(day, form)
    return None


def _seconds(days: Any) -> np.ndarray:
    return np.array([(day - _EPOCH).total_seconds() if day else np.nan for day in days])


def _order(
    midnights: dict[str, np.ndarray], spellings: list[str], expected: tuple[str, ...], insist: bool
) -> tuple[str | None, bool, int | None]:
    """The order of the dates, whether they show it, and a spelling for which it is unclear."""
    day, month, year = (np.nan_to_num(midnights[order], nan=np.inf) for order in _ORDERS)
    differ = (day != month) | ((year != day) & np.isfinite(year))
    if not differ.any():
        return None, False, None
    valid = {order: np.isfinite(midnights[order]).sum() for order in _ORDERS}
    year_can_lead = np.isfinite(year[differ]).any()
    if insist and (given := [order for order in expected if year_can_lead or order != "year"]):
        return given[0], False, None
    most = max(valid["day"], valid["month"])
    fitting = [order for order in ("day", "month") if valid[order] == most]
    if valid["year"] >= most:
        begins_with_no_day = any(re.match(r"00\D|3[2-9]\D|[4-9]\d\D", text) for text in spellings)
        if begins_with_no_day and valid["year"] > most:
            return "year", True, None
        if "year" in expected[:1]:
            return "year", False, None
        if not expected and _could_lead(year[differ], midnights[fitting[0]][differ]):
            return "year", False, int(differ.argmax())
    if len(fitting) == 1:
        return fitting[0], True, None
    if given := [order for order in expected if order in fitting]:
        return given[0], False, None
    unclear = int((day != month).argmax())
    if (day == month).all():  # as in 15-Mar-24, where only the year's place was open
        return ("day" if re.search("[a-zA-Z]", spellings[differ.argmax()]) else None), False, None
    # No country puts the month first between points.
    return "day", False, None if "." in spellings[unclear] else unclear


def _could_lead(year_first: np.ndarray, year_last: np.ndarray) -> bool:
    """Days that are taken for years scatter over three decades, or all fall in one early year."""
    first, last = (days[np.isfinite(days)] for days in (year_first, year_last))
    if not len(last):
        return True
    today = (datetime.now() - _EPOCH).total_seconds()
    is_likelier = np.ptp(first) < 0.9 * np.ptp(last) - YEAR or first.min() > last.min() + 10 * YEAR
    return bool(is_likelier and first.max() <= max(last.max(), today + YEAR))


def _with_centuries(
    days: tuple[Any, ...], spellings: list[str], last_year: int | None
) -> tuple[np.ndarray, np.ndarray]:
    """The days as seconds, and which of them could lie in either century.

    Years of two digits that would lie far ahead are past or future as they continue the others.
    """
    short = [k for k, day in enumerate(days) if day and not re.search(r"\d{4}", spellings[k])]
    years, now = np.array([days[k].year for k in short], int), date.today().year
    far_ahead, unclear = bool(years.max(initial=0) > now + 10), np.zeros(len(days), bool)
    unclear[short] = far_ahead and ((years % 100 > now % 100) & (years % 100 < _SURELY_PAST)).all()
    are_past = far_ahead and np.ptp(np.where(years > now, years - 100, years)) <= np.ptp(years)
    last_year = last_year or (now if are_past else USUAL_LAST_YEAR)
    seconds = _seconds(days)
    seconds[short] = _seconds([_in_century(days[k], last_year) for k in short])
    return seconds, unclear


def _in_century(day: datetime, last_year: int) -> datetime:
    with suppress(ValueError):  # 29 February 2000 has no twin
        return day.replace(year=last_year - (last_year - day.year) % 100)
    return day


def to_datetimes(seconds: np.ndarray) -> np.ndarray:
    """Seconds since 1970 as NumPy's dates."""
    return np.round(seconds * 1e6).astype("m8[us]") + np.datetime64(0, "us")


def date_part(seconds: np.ndarray, part: str) -> np.ndarray:
    """The weekday (Monday is 0), month (1 to 12), hour (0 to 23) or a day; NaN where missing.

    The day of the year is that of a leap year, so that each date always has the same.
    """
    missing = np.isnan(seconds)
    whole = np.floor(np.where(missing, 0, seconds).clip(-1e15, 1e15)).astype(np.int64)
    if part == "weekday":
        values = (whole // DAY + 3) % 7  # 1970 began on a Thursday
    elif part == "month":
        values = whole.astype("M8[s]").astype("M8[M]").astype(np.int64) % 12 + 1
    elif part == "hour":
        values = whole % DAY // 3600
    else:
        days = whole.astype("M8[s]").astype("M8[D]")
        values = (days - days.astype("M8[M]")).astype(np.int64) + 1
        if part == "day of the year":
            values += _DAYS_BEFORE[days.astype("M8[M]").astype(np.int64) % 12]
    return np.where(missing, np.nan, values)


def supported_days(seconds: np.ndarray) -> list[str]:
    """Those of `DAY_PARTS` that recur among these dates, and do not just tell one from another."""
    days = np.unique(seconds[~np.isnan(seconds)] // DAY) * DAY
    counts = (np.unique(date_part(days, part), return_counts=True)[1] for part in DAY_PARTS)
    # Weekly dates seldom fall on one day twice, but neighbouring days tell of each other.
    recurs = len(days) > 100 and np.ptp(days) > 1.9 * YEAR, len(days) > 150
    return [p for p, own, ok in zip(DAY_PARTS, counts, recurs, strict=True) if ok and len(own) > 24]

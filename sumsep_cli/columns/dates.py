"""Dates as seconds since 1970: from text and from pandas' types, and their calendar parts.

A time with a zone is converted to UTC, and one without is taken as it stands.
"""

import re
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

DATE_PARTS = ("weekday", "month", "hour")

_DAY = 86_400
_EPOCH = datetime(1970, 1, 1)
_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\.?"
)
_DAY_OF_MONTH = r"\d\d?(?:st|nd|rd|th|\.)?"
_YEAR = r"(?:\d{4}|\d\d)"
_DAY_SHAPES = (
    r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d{4}\. \d\d?\. \d\d?\.?",
    r"\d{4}[年년] ?\d\d?[月월](?: ?\d\d?[日일])?",
    rf"\d\d?[-/]\d\d?[-/]{_YEAR}",
    r"\d\d?\. ?\d\d?\. ?\d{4}|\d\d\.\d\d\.\d\d",  # but 1.2.10 is a version
    rf"{_DAY_OF_MONTH}[-/ ]?{_MONTH}[-/, ]*{_YEAR}",
    rf"{_MONTH}[-/ ]{_DAY_OF_MONTH}[-/, ]+{_YEAR}",
    rf"\d{{4}}[-/ ]{_MONTH}[-/ ]\d\d?",
    rf"(?:19|20)\d\d(?:-\d\d|m\d\d?|[- ]?q[1-4]|-?w\d\d)|(?:{_MONTH}[- ]|\d\d/)\d{{4}}",
)
_DATE = (
    r"(?i)^\s*(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
    rf"(?P<day>{'|'.join(_DAY_SHAPES)})"
    r"(?:(?:[t:]|,? +)(?P<hour>[01]?\d|2[0-3])(?:[:.](?P<minute>[0-5]\d))?"
    r"(?:[:.](?P<second>[0-5]\d(?:[.,]\d+)?))? ?(?P<half>[ap]m)?"
    r" ?(?:z|utc|[a-z]{2,3}t)?(?:(?P<sign>[+-])(?P<zone_hour>\d\d):?(?P<zone_minute>\d\d)?)?)?\s*$"
)
# Spellings that are rearranged first: ISO 8601 without separators, and C's, with the year last.
_REWRITES = (
    (r"^(\d{4})(\d\d)(\d\d)T(\d\d)(\d\d)(\d\d)", r"\1-\2-\3T\4:\5:\6"),
    (r"^([A-Za-z]{3} [A-Za-z]{3}) +(\d\d?) (\d\d:\d\d.*) (\d{4})$", r"\1 \2 \4 \3"),
)
_FORMATS = (
    "%Y %m %d", "%d %b %Y", "%d %b %y", "%b %d %Y", "%b %Y", "%b %d %y", "%Y %b %d", "%Y %m",
    "%m %Y",
)  # fmt: skip


class Dates(NamedTuple):
    """What `read_dates` found."""

    seconds: np.ndarray  # NaN where the text is missing or no date
    day_first: bool | None  # the order of dates such as 03/04/2024; None if there are none
    unclear: int | None  # a row whose date depends on that order, if nothing shows the order
    shows_order: bool = False  # whether some date is valid in only one order


def looks_like_date(text: str) -> bool:
    for old, new in _REWRITES:
        text = re.sub(old, new, text)
    return re.match(_DATE, text, re.ASCII) is not None


def read_dates(text: pa.Array, day_first: bool | None = None, insist: bool = False) -> Dates:
    """Dates in any common spelling, with or without a time of day.

    `day_first` settles the order of day and month where the dates do not, or always if `insist`.
    """
    with suppress(pa.ArrowInvalid):  # ISO 8601 is quick
        text[:50].cast(pa.timestamp("us"))
        return Dates(np.asarray(text.cast(pa.timestamp("us")).cast(pa.int64())) / 1e6, None, None)
    for old, new in _REWRITES:
        text = pc.replace_substring_regex(text, old, new)
    fields = pc.extract_regex(text, _DATE)
    days = pc.dictionary_encode(pc.struct_field(fields, "day"))
    spellings = days.dictionary.to_pylist()
    rows = days.indices.fill_null(len(spellings)).to_numpy()
    by_day, by_month = np.array([*map(_midnights, spellings), (np.nan, np.nan)]).T
    differ = (by_day != by_month) & ~(np.isnan(by_day) & np.isnan(by_month))
    lead = int(np.isnan(by_month)[rows].sum() - np.isnan(by_day)[rows].sum())
    unclear = None
    if not differ.any():
        day_first = None
    elif lead and not insist:
        day_first = lead > 0
    elif day_first is None and "." in spellings[differ.argmax()]:
        day_first = True  # no country puts the month first between points
    elif day_first is None:
        unclear = int(differ[rows].argmax())
    midnights = (by_day if day_first else by_month)[rows]
    return Dates(midnights + _time_of_day(fields), day_first, unclear, lead != 0)


def _midnights(day: str) -> tuple[float, float]:
    """The start of the day if the day is written first, and if the month is."""
    words = re.findall(r"\d+|[a-z]{3,}", day.lower())
    plain = " ".join(word if word.isdecimal() else word[:3] for word in words)
    if re.fullmatch(r"\d\d? \d+ \d+", plain):
        year = "%Y" if len(words[2]) == 4 else "%y"
        return _parsed(plain, f"%d %m {year}"), _parsed(plain, f"%m %d {year}")
    if "q" in day.lower():
        seconds = _parsed(f"{words[0]} {3 * int(words[1]) - 2}", "%Y %m")
    elif "w" in day.lower():
        seconds = _parsed(f"{plain} 1", "%G %V %u")
    else:
        seconds = _parsed(plain, *_FORMATS)
    return seconds, seconds


def _parsed(day: str, *formats: str) -> float:
    for form in formats:
        with suppress(ValueError):
            return (datetime.strptime(day, form) - _EPOCH).total_seconds()
    return np.nan


def _time_of_day(fields: pa.StructArray) -> np.ndarray:
    def number(name: str) -> np.ndarray:
        digits = pc.utf8_lpad(pc.struct_field(fields, name).fill_null(""), 1, "0")
        return pc.replace_substring(digits, ",", ".").cast(pa.float64()).to_numpy()

    def says(name: str, word: str) -> np.ndarray:
        found = pc.match_substring(pc.struct_field(fields, name), word, ignore_case=True)
        return found.fill_null(False).to_numpy(zero_copy_only=False)

    hour = number("hour")
    hour = np.where(says("half", "m"), hour % 12 + 12 * says("half", "p"), hour)
    zone = (60 * number("zone_hour") + number("zone_minute")) * np.where(says("sign", "-"), -1, 1)
    return 60 * (60 * hour + number("minute") - zone) + number("second")


def holds_dates(values: pd.Series) -> bool:
    """Whether the column has a type for dates, or holds Python's dates."""
    if isinstance(values.dtype, pd.CategoricalDtype):
        return holds_dates(values.cat.categories.to_series())
    if values.dtype == object:
        return pd.api.types.infer_dtype(values) in ("date", "datetime", "datetime64", "period")
    return values.dtype.kind == "M" or isinstance(values.dtype, pd.PeriodDtype)


def to_seconds(values: pd.Series) -> np.ndarray:
    """A column that `holds_dates` as seconds, with NaN where missing. A period is its start."""
    if isinstance(values.dtype, pd.CategoricalDtype):
        return np.append(to_seconds(values.cat.categories.to_series()), np.nan)[values.cat.codes]
    if values.dtype == object and pd.api.types.infer_dtype(values) == "period":
        values = pd.Series(pd.PeriodIndex(values))
    if isinstance(values.dtype, pd.PeriodDtype):
        values = values.dt.to_timestamp()
    elif isinstance(values.dtype, pd.ArrowDtype):
        values = pa.array(values).to_pandas(date_as_object=False)
    instants = pd.to_datetime(values, utc=True, cache=False).dt.tz_localize(None).to_numpy()
    return (instants.astype("M8[us]") - np.datetime64(0, "us")) / np.timedelta64(1, "s")


def to_datetimes(seconds: np.ndarray) -> np.ndarray:
    """The inverse of `to_seconds`."""
    return np.round(seconds * 1e6).astype("m8[us]") + np.datetime64(0, "us")


def date_part(seconds: np.ndarray, part: str) -> np.ndarray:
    """The weekday (Monday is 0), month (1 to 12) or hour (0 to 23); NaN where missing."""
    missing = np.isnan(seconds)
    whole = np.floor(np.where(missing, 0, seconds).clip(-1e15, 1e15)).astype(np.int64)
    if part == "weekday":
        values = (whole // _DAY + 3) % 7  # 1970 began on a Thursday
    elif part == "month":
        values = whole.astype("M8[s]").astype("M8[M]").astype(np.int64) % 12 + 1
    else:
        values = whole % _DAY // 3600
    return np.where(missing, np.nan, values)

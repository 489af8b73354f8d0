"""Times of day, time zones and durations, from text to seconds."""

import re
from collections import defaultdict
from contextlib import suppress
from datetime import datetime, timedelta, timezone, tzinfo
from functools import cache
from itertools import product
from typing import Any, cast
from zoneinfo import ZoneInfo, available_timezones

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from sumsep_cli.tables.columns.numerals import matches, rewritten
from sumsep_cli.tables.options import time_zone

DAY = 86_400
# What may follow the hour, in dates too.
AFTER_HOUR = (
    r"(?:[:.h](?P<minute>[0-5]\d))?(?:[:.](?P<second>[0-5]\d(?:[.,]\d+)?))?"
    "[ \u00a0\u202f]?"
    r"(?:(?P<half>[ap])\.? ?m\b\.?)?"
    r" ?\(?(?P<zone>[a-z]+/[a-z_/-]*[a-z]|[a-z]{2,5}|z)?(?:\)|\[UTC\])?"
    r" ?(?:(?P<sign>[+-])(?P<zone_hour>\d\d??):?(?P<zone_minute>\d\d)?"
    r"(?: ?[\[(][^\])]*[\])]| [a-z]{3,5})?)?\s*$"  # a name after the offset adds nothing
)
_CLOCK = rf"(?i)^(?P<hour>\d+){AFTER_HOUR}"
_UNIT = r"(?:d|h|m|s|ms|us|ns|days?|hours?|hrs?|minutes?|mins?|seconds?|secs?)"
_AMOUNT = rf"-?\d+(?:\.\d+)? ?{_UNIT}"
_DURATION = (
    rf"(?i:(?:{_AMOUNT},? ?)+(?:[+-]?\d+:\d\d:\d\d(?:\.\d+)?)?|-\d+:\d\d:\d\d(?:\.\d+)?)"
    r"|-?P(?:\d+[WD])*(?:T(?:[\d.]+[HMS])+)?"
)
# Spellings that pandas lacks.
_REWRITES = (
    (r"^(\d+):(\d\d\.\d+)$", r"\1m \2s"),  # a lap of 1:23.456
    (r"^\+?(\d+)[.: ](\d\d:\d\d:\d\d(?:\.\d+)?)$", r"\1 days \2"),  # .NET, Django and Oracle
    (r"^(-\d+:\d\d)$", r"\1:00"),
    (r"(?i)(sec|min|hr)s\b", r"\1"),
    (" and ", " "),
)
_MINUTES_FIRST = ((r"^(\d+):(\d\d)$", r"\1m \2s"),)
# The usual meanings of common abbreviations. Others are looked up in the time zone database.
_ZONES = {
    -10: "HST", -9: "AKST", -8: "PST AKDT", -7: "MST PDT", -6: "CST MDT", -5: "EST CDT",
    -4: "EDT", 0: "Z UTC GMT WET", 1: "CET BST WEST", 2: "CEST EET SAST", 3: "EEST MSK",
    8: "SGT HKT AWST", 9: "JST KST", 10: "AEST", 11: "AEDT", 12: "NZST", 13: "NZDT",
}  # fmt: skip
_HOURS_AHEAD = {name: hours for hours, names in _ZONES.items() for name in names.split()}


def read_times(text: pa.Array, minutes_first: bool = False, zone: str | None = None) -> np.ndarray:
    """Times of day and durations as seconds, with NaN for a cell that is neither."""
    text = rewritten(text, _REWRITES + _MINUTES_FIRST * minutes_first)
    fields = pc.extract_regex(text, _CLOCK)
    seconds = np.where(
        like_clock(text) & np.asarray(fields.is_valid()), time_of_day(fields), np.nan
    )
    seconds, zoned, unknown = to_utc(seconds, fields, zone)
    seconds = np.where(unknown, np.nan, np.where(zoned, seconds % DAY, seconds))
    if (spelt := matches(text, _DURATION) & matches(text, r".*\d.*")).any():
        words = [cell if "P" in cell else cell.lower() for cell in text.filter(spelt).to_pylist()]
        durations = pd.to_timedelta(
            [re.sub("(?<![a-z])d(?![a-z])", "D", w) for w in words], errors="coerce"
        )
        seconds[spelt] = durations.total_seconds()
    return seconds


def like_clock(text: pa.Array) -> np.ndarray:
    return matches(text, r"(?i)\d+(?::\d\d.*|(?-i:h)[0-5]\d|[\d.]*\W?[ap]\.? ?m\.?)")


def says_duration(text: pa.Array) -> np.ndarray:
    """Which cells can only be durations: 5m may be metres, and P3D a code."""
    return matches(rewritten(text, _REWRITES), _DURATION) & ~matches(
        text, r"[-\d.]+ ?[A-Za-z]{1,2}|P\d+[WD]"
    )


def time_of_day(fields: pa.StructArray) -> np.ndarray:
    """Seconds from the fields of `AFTER_HOUR` and the hour, less an offset such as +01:00."""

    def number(name: str) -> np.ndarray:
        digits = pc.utf8_lpad(_field(fields, name), 1, "0")
        return pc.replace_substring(digits, ",", ".").cast(pa.float64()).to_numpy()

    hour = number("hour")
    hour = np.where(_has(fields, "half"), hour % 12 + 12 * _has(fields, "half", "[pP]"), hour)
    ahead = 60 * number("zone_hour") + number("zone_minute")
    is_behind = _has(fields, "sign", "-") != _has(fields, "zone", "Etc/GMT")  # Etc/GMT+5 is -05:00
    ahead = np.where(is_behind, -ahead, ahead)
    return 60 * (60 * hour + number("minute") - ahead) + number("second")


def to_utc(seconds: np.ndarray, fields: pa.StructArray, zone: str | None) -> tuple[np.ndarray, ...]:
    """Apply the zones that are given by name, and `zone` in place of an unclear abbreviation.

    Also which times have a zone, and which an unclear one.
    """
    names, has_offset = _field(fields, "zone"), _has(fields, "sign")
    is_named = _has(fields, "zone") & ~has_offset & ~np.isnan(seconds)
    unknown = np.zeros(len(seconds), bool)
    for name in names.filter(is_named).unique().to_pylist():
        rows = np.asarray(pc.equal(names, name)) & is_named
        if (meant := _zone_called(name, zone)) is None:
            unknown |= rows
        else:
            seconds[rows] = from_zone(seconds[rows], meant)
    return seconds, has_offset | (is_named & ~unknown), unknown


def from_zone(seconds: np.ndarray, zone: tzinfo) -> np.ndarray:
    local = pd.DatetimeIndex(seconds.astype(np.int64).astype("M8[s]"))
    zoned = local.tz_localize(zone, np.ones(len(local), bool), "shift_forward")
    return seconds - np.asarray((local - zoned.tz_convert(None)).total_seconds())


def _zone_called(name: str, given: str | None) -> tzinfo | None:
    if name.upper() in _HOURS_AHEAD:
        return timezone(timedelta(hours=_HOURS_AHEAD[name.upper()]))
    with suppress(KeyError, ValueError, OSError):
        return ZoneInfo(name)
    if given:
        return time_zone(given)
    offsets = _offsets_by_abbreviation().get(name.upper(), ())
    return timezone(*offsets) if len(offsets) == 1 else None


@cache
def _offsets_by_abbreviation() -> dict[str, set[Any]]:
    offsets = defaultdict(set, AST={timedelta(hours=3)})  # the database leaves out Arabia's name
    for zone, month in product(available_timezones(), (1, 7)):
        moment = datetime(2024, month, 15, tzinfo=ZoneInfo(zone))
        offsets[str(moment.tzname())].add(cast(timedelta, moment.utcoffset()))
    return offsets


def _field(fields: pa.StructArray, name: str) -> pa.Array:
    return pc.struct_field(fields, name).fill_null("")


def _has(fields: pa.StructArray, name: str, pattern: str = ".+") -> np.ndarray:
    return matches(_field(fields, name), pattern)


def hours_text(seconds: float) -> str:
    """A duration such as 27:03:05.5."""
    minutes, rest = divmod(round(abs(seconds), 3), 60)
    text = f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{rest:06.3f}".rstrip("0").rstrip(".")
    return f"-{text}" if seconds < 0 else text

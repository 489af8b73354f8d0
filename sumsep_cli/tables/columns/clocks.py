"""Times of day, time zones and durations, from text to seconds."""

import re
from contextlib import suppress
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from sumsep_cli.tables.columns.numerals import matches, rewritten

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
# Abbreviations are not standard, so no library has them. IST, for one, has three meanings.
_ZONES = {
    -10: "HST", -9: "AKST", -8: "PST AKDT", -7: "MST PDT", -6: "CST MDT", -5: "EST CDT",
    -4: "EDT", 0: "Z UTC GMT WET", 1: "CET BST WEST", 2: "CEST EET SAST", 3: "EEST MSK",
    8: "SGT HKT AWST", 9: "JST KST", 10: "AEST", 11: "AEDT", 12: "NZST", 13: "NZDT",
}  # fmt: skip
_HOURS_AHEAD = {name: hours for hours, names in _ZONES.items() for name in names.split()}


def read_times(text: pa.Array) -> np.ndarray:
    """Times of day and durations as seconds, with NaN for a cell that is neither."""
    text = rewritten(text, _REWRITES)
    fields = pc.extract_regex(text, _CLOCK)
    seconds = np.where(
        like_clock(text) & np.asarray(fields.is_valid()), time_of_day(fields), np.nan
    )
    seconds, zoned, unknown = to_utc(seconds, fields)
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


def to_utc(seconds: np.ndarray, fields: pa.StructArray) -> tuple[np.ndarray, ...]:
    """Apply the zones that are given by name. Also which times have a zone, or an unknown one."""
    names, has_offset = _field(fields, "zone"), _has(fields, "sign")
    is_named = _has(fields, "zone") & ~has_offset & ~np.isnan(seconds)
    unknown = np.zeros(len(seconds), bool)
    for name in names.filter(is_named).unique().to_pylist():
        rows = np.asarray(pc.equal(names, name)) & is_named
        if name.upper() in _HOURS_AHEAD:
            seconds[rows] -= 3600 * _HOURS_AHEAD[name.upper()]
        elif (ahead := _seconds_ahead(seconds[rows], name)) is not None:
            seconds[rows] -= ahead
        else:
            unknown |= rows
    return seconds, has_offset | (is_named & ~unknown), unknown


def _seconds_ahead(seconds: np.ndarray, zone: str) -> np.ndarray | None:
    """For a zone such as Europe/Paris."""
    local = pd.DatetimeIndex(seconds.astype(np.int64).astype("M8[s]"))
    with suppress(KeyError, ValueError, OSError):
        zoned = local.tz_localize(ZoneInfo(zone), np.ones(len(local), bool), "shift_forward")
        return np.asarray((local - zoned.tz_convert(None)).total_seconds())
    return None


def _field(fields: pa.StructArray, name: str) -> pa.Array:
    return pc.struct_field(fields, name).fill_null("")


def _has(fields: pa.StructArray, name: str, pattern: str = ".+") -> np.ndarray:
    return matches(_field(fields, name), pattern)

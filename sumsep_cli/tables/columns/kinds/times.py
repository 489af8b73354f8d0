"""Columns of durations, and of times of day. Either is read from the other's spellings too."""

import re
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from sumsep_cli.tables.columns import clocks, numerals
from sumsep_cli.tables.columns.arrow import is_time, typed_seconds
from sumsep_cli.tables.columns.clocks import DAY
from sumsep_cli.tables.columns.kinds.base import Kind
from sumsep_cli.tables.columns.kinds.number import NUMBER
from sumsep_cli.tables.columns.values import ColumnFields, Values


class Duration(Kind):
    name, unit, time_type = "duration", "seconds", "duration"

    def owns(self, arrow_type: pa.DataType) -> bool:
        return bool(pa.types.is_duration(arrow_type))

    def recognises(self, text: pa.Array, counts: np.ndarray) -> bool:
        if not _spell_times(text, counts):
            return False
        is_long = numerals.matches(text, r"(2[5-9]|[3-9]\d|\d{3,}):.*")  # 36:15:00
        return bool((is_long | clocks.says_duration(text)).any())

    def read(self, values: Values) -> np.ndarray:
        return self.learn(values)[0]

    def learn(self, values: Values) -> tuple[np.ndarray, ColumnFields]:
        fields = {"time_type": self.time_type}
        if is_time(values.array.type):
            return typed_seconds(values.array), fields
        rules = values.rules._replace(minutes_first=_are_minutes_first(values))
        seconds = clocks.read_times(values.bare, rules.minutes_first, rules.zone)
        if np.isnan(seconds).all() and numerals.look_numeric(values.bare).any():
            note = f"the numbers in {{columns}} are read as {self.unit}, since training had times."
            values.remark(note)
            return NUMBER.read(values), fields
        values.refuse_unread(seconds, f"is not a {self.name}")
        return seconds[values.rows], fields | {"rules": rules}

    def label(self, number: float) -> str:
        days, seconds = divmod(abs(round(number, 3)), DAY)
        parts = [f"{days:.0f} {'day' if days == 1 else 'days'}"] if days else []
        if seconds or not days:
            parts.append(_clock_label(seconds))
        return ("-" if number < 0 else "") + " ".join(parts)

    def to_pandas(self, numbers: np.ndarray, fields: ColumnFields) -> Any:
        return np.round(numbers * 1e6).astype("m8[us]")


class Clock(Duration):
    name, unit, time_type = "clock time", "seconds since midnight", "clock"

    def owns(self, arrow_type: pa.DataType) -> bool:
        return bool(pa.types.is_time(arrow_type))

    def recognises(self, text: pa.Array, counts: np.ndarray) -> bool:
        return _spell_times(text, counts) and bool(clocks.like_clock(text).any())

    def label(self, number: float) -> str:
        return _clock_label(number).removesuffix(":00")

    def to_pandas(self, numbers: np.ndarray, fields: ColumnFields) -> Any:
        micros = np.round(np.nan_to_num(numbers) * 1e6).clip(0, DAY * 1e6 - 1).astype(np.int64)
        return pd.arrays.ArrowExtensionArray(pa.array(micros, pa.time64("us"), np.isnan(numbers)))


def _are_minutes_first(values: Values) -> bool:
    """Whether 12:30 is minutes and seconds, as 59:59 is beside 1:00:00, and 1:24 beside 1:23.5."""
    text = values.bare
    is_short, is_full = (numerals.matches(text, rf"\d+:\d\d{end}") for end in ("", r":[\d.]+"))
    if values.rules.minutes_first or numerals.matches(text, r"\d+:\d\d\.\d+").any():
        return values.rules.minutes_first or not values.trained
    if not is_short.any() or not is_full.any():
        return False
    leads = numerals.to_numbers(pc.replace_substring_regex(text, ":.*", ""), ".")
    if leads[is_short].max() <= 2 * leads[is_full].max():
        return False
    if leads[is_short].max() <= 24 or values.trained:
        problem = "could be hours and minutes, or minutes and seconds. Write all times with hours"
        values.refuse(is_short, f"{problem}{values.remedy(', or give --categorical COLUMN', '')}.")
    return True


def _clock_label(seconds: float) -> str:
    minutes, rest = divmod(round(seconds, 3), 60)
    return f"{minutes // 60:02.0f}:{minutes % 60:02.0f}:{rest:06.3f}".removesuffix(".000")


def _spell_times(text: pa.Array, counts: np.ndarray) -> bool:
    """A few values with a stray one, such as "1 day", "2 days" and "longer", are categories."""
    if not any(re.match(r"-?(PT?)?\d", cell) for cell in text[:10].to_pylist()):
        return False
    read = ~np.isnan(clocks.read_times(text))
    return bool(read.all() or (read.sum() > 10 and counts[read].sum() >= 0.8 * counts.sum()))


DURATION, CLOCK = Duration(), Clock()

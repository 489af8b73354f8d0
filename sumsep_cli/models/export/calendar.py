"""The parts of a date by arithmetic alone, for ONNX and SQL.

That gives the same result in every runtime, in every dialect and in every session's time zone.
"""

from collections.abc import Callable
from typing import NamedTuple

_HOUR, _DAY = 3_600.0, 86_400.0
_DAYS_FROM_MARCH_0000_TO_1970 = 719_468.0
_CENTURY, _YEAR, _MONTH = 36_524.25, 365.25, 30.6  # mean lengths in days, from March on


class Arithmetic(NamedTuple):
    """Each operation takes an expression and a constant, and returns an expression."""

    add: Callable[[str, float], str]
    quotient: Callable[[str, float], str]  # rounded down
    remainder: Callable[[str, float], str]  # never negative, which matters before 1970


def calendar_part(seconds: str, part: str, arithmetic: Arithmetic) -> str:
    """The expression for what `columns.dates.date_part` computes."""
    add, quotient, remainder = arithmetic
    if part == "hour":
        return remainder(quotient(seconds, _HOUR), 24.0)
    days = quotient(seconds, _DAY)
    if part == "weekday":
        return remainder(add(days, 3.0), 7.0)  # 1970 began on a Thursday
    # Years are counted from March, so that a leap day is the last of its year. Then centuries,
    # years and months are each a quotient by their mean length.
    day = add(days, _DAYS_FROM_MARCH_0000_TO_1970)
    for mean_length in (_CENTURY, _YEAR):
        day = quotient(remainder(add(day, 0.75), mean_length), 1.0)
    if part == "day of the year":
        return add(remainder(add(day, 60.0), 366.0), 1.0)
    if part == "day of the month":
        return add(quotient(remainder(add(day, 0.5), _MONTH), 1.0), 1.0)
    since_march = quotient(add(day, 0.5), _MONTH)
    return add(remainder(add(since_march, 2.0), 12.0), 1.0)

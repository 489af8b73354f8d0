"""Checks of one parameter, or one column's range, against its stated limits."""

from collections.abc import Callable, Collection
from numbers import Integral, Real
from typing import Any

import numpy as np

from sumsep_cli.errors import InputError, unknown_name


def spreads(
    low: np.ndarray, high: np.ndarray, values_of: Callable[[int], np.ndarray]
) -> np.ndarray:
    """Which columns with these ranges vary by more than rounding, in whatever unit.

    What is left of a difference such as 0.1 + 0.2 - 0.3 lies around zero, in a few steps of the
    size of the last digit of 1. Only a column in that range has its values looked at.
    """
    span = high - low
    varies = span > np.maximum(1e-14 * np.maximum(abs(low), abs(high)), 1e-290)
    for i in np.flatnonzero(varies & (span <= 1e-15) & (low <= 0) & (high >= 0)).tolist():
        varies[i] = np.nanmin(np.diff(np.unique(values_of(i)))) < np.finfo(float).eps / 16
    return varies


def check_count(name: str, value: Any, largest: int, smallest: int = 1) -> None:
    whole = isinstance(value, Integral) and not isinstance(value, bool)
    if not whole or not smallest <= value <= largest:
        raise InputError(
            f"{name} must be a whole number from {smallest} to {largest:,}, not {value!r}."
        )


def check_number(name: str, value: Any, low: float, high: float) -> None:
    if not isinstance(value, Real) or isinstance(value, bool) or not low <= float(value) <= high:
        raise InputError(f"{name} must be a number from {low:g} to {high:g}, not {value!r}.")


def check_choice(name: str, value: Any, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise unknown_name(name, value, choices)

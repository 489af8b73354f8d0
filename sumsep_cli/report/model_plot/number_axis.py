"""The axis of a number, date, duration or clock time, on which its training rows can be seen."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

import numpy as np
from matplotlib import dates
from matplotlib.axis import Axis
from matplotlib.ticker import EngFormatter, MaxNLocator, ScalarFormatter
from scipy.interpolate import make_interp_spline

from sumsep_cli.tables.columns.clocks import DAY
from sumsep_cli.tables.columns.column import Column
from sumsep_cli.tables.columns.kinds import NUMBER

_EPOCH = dates.date2num(np.datetime64("1970-01-01"))
_SAFE_DAYS = dates.date2num([datetime(1000, 1, 1), datetime(8000, 1, 1)])  # for matplotlib's ticks
_CROWDED = 0.08  # an axis is stretched if less of it holds the middle 40% of the rows
_BY_ROWS = 0.75  # the part of a stretched axis that is dealt out by rows; the rest is by cells
_SPIKE = 3  # times the upper quartile of the histogram's heights
_TICK_LEEWAY = 0.05
_TIME_STEPS = (43_200, 21_600, 10_800, 3_600, 900, 300, 60, 15, 5, 1, 0.1, 0.01, 0.001)


class NumberAxis:
    """Three scales meet here: the column's values, matplotlib's data, and places from 0 to 1.

    Data are the values, but days for a date. Places are even in the values unless the rows crowd
    into a small part of the range. Then the cells between knots get widths by their rows.
    """

    def __init__(self, column: Column, knots: np.ndarray, shares: np.ndarray) -> None:
        self.column, self._knots, self._shares = column, knots, shares
        ends = np.unique(knots) if np.ptp(knots) else knots[0] + [0, max(abs(knots[0]), 1)]
        places = (ends - ends[0]) / np.ptp(ends)
        # One much-repeated value needs no room, so a cell counts by its emptier end.
        rows = np.minimum(shares[1:], shares[:-1])[np.diff(knots) > 0]
        self.is_stretched = bool(len(rows) > 2 and rows.any() and _is_crowded(places, rows))
        if self.is_stretched:
            widths = _BY_ROWS * rows / rows.sum() + (1 - _BY_ROWS) / len(rows)
            places = np.append(0, widths.cumsum())
        self.place_of: Any = make_interp_spline(self.data(ends), places, k=1)
        self.data_at: Any = make_interp_spline(places, self.data(ends), k=1)

    @property
    def knots(self) -> np.ndarray:
        return self.data(self._knots)

    def data(self, values: np.ndarray) -> np.ndarray:
        return _EPOCH + values / DAY if self.column.date_part == "time" else values

    def values(self, data: np.ndarray) -> np.ndarray:
        return (data - _EPOCH) * DAY if self.column.date_part == "time" else data

    def histogram(self) -> tuple[np.ndarray, np.ndarray]:
        """The share of the training rows per unit of place around each knot, and the edges."""
        places = self.place_of(self.knots)
        edges = np.concatenate([places[:1], (places[1:] + places[:-1]) / 2, places[-1:]])
        widths = np.diff(edges)
        is_whole = self.column.source is not None or not (self._knots % 1).any()
        if is_whole and np.ptp(self._knots):  # each end then has half a step beyond it
            widths[[0, -1]] += abs(
                self.place_of(self.data(self._knots[[0, -1]] + [-0.5, 0.5])) - [0, 1]
            )
        heights = np.divide(self._shares, widths, out=self._shares.copy(), where=widths > 0)
        return heights, self.data_at(edges)

    def strip(self) -> tuple[np.ndarray, np.ndarray]:
        """The histogram to draw, at most 1 high. A spike is cut, or it would flatten the rest."""
        heights, edges = self.histogram()
        top = min(heights.max(), _SPIKE * np.quantile(heights, 0.75)) or heights.max() or 1
        return np.minimum(heights / top, 1), edges

    def apply(self, axis: Axis, start: float = 0.0, end: float = 1.0) -> None:
        """Set the scale and the ticks, and show the places from `start` to `end`."""
        axes, name = axis.axes, axis.axis_name  # type: ignore[attr-defined]
        if self.is_stretched:
            getattr(axes, f"set_{name}scale")("function", functions=(self.place_of, self.data_at))
        axis.set_view_interval(self.data_at(0).item(), self.data_at(1).item(), ignore=True)
        self._set_ticks(axis)
        if end > 1.1:  # the room beyond the last knot is for a missing value
            ticks = axis.get_majorticklocs()
            axis.set_ticks(ticks[abs(self.place_of(ticks) - 0.5) <= 0.5 + 1e-9])
        getattr(axes, f"set_{name}lim")(*self.data_at([start, end]))

    def _set_ticks(self, axis: Axis) -> None:
        column, (low, high) = self.column, self._knots[[0, -1]]
        if column.date_part == "time":
            is_safe = _SAFE_DAYS[0] < self.data_at(0) and self.data_at(1) < _SAFE_DAYS[1]
            if is_safe and not self.is_stretched:
                axis.set_major_locator(locator := dates.AutoDateLocator(minticks=3, maxticks=7))
                axis.set_major_formatter(dates.ConciseDateFormatter(locator))
            else:
                ticks = dict(_roundest_date(*around) for around in self._tick_ranges(ends=True))
                axis.set_ticks(self.data(np.array(list(ticks))), list(ticks.values()))
        elif column.date_part in ("weekday", "month"):
            named = range(round(low), round(high) + 1, 1 + int(high - low > 6))
            axis.set_ticks(named, map(column.label, named))
        elif self.is_stretched:
            is_time = column.kind is not NUMBER
            rounds = sorted({_roundest(*around, is_time) for around in self._tick_ranges()})
            axis.set_ticks(rounds, map(column.label if is_time else _number_text, rounds))
        elif column.kind is not NUMBER:
            steps = _round_steps(high - low or 1, is_time=True)
            step = min(step for step in steps if step >= (high - low) / 4)
            rounds = list(step * np.arange(np.ceil(low / step), high // step + 1))
            axis.set_ticks(rounds, map(column.label, rounds))
        else:
            size = max(abs(low), abs(high))
            is_large = 1e5 <= size < 1e12 and high - low > size / 100
            is_long = (size >= 1e5 and not is_large) or high - low < 1e-3
            axis.set_major_locator(MaxNLocator(3 if is_long else 5, steps=[1, 2, 5, 10]))
            axis.set_major_formatter(EngFormatter(sep="") if is_large else ScalarFormatter(False))

    def _tick_ranges(self, ends: bool = False) -> Iterator[tuple[float, float]]:
        """For each tick, the values that it may have. With `ends`, the last is the last knot."""
        low, high = self._knots[[0, -1]]
        for place in np.linspace(0, 1, 5 if self.column.kind is NUMBER else 4):
            around = self.values(self.data_at([place - _TICK_LEEWAY, place + _TICK_LEEWAY]))
            start, end = around.clip(low, high)
            yield (high, high) if ends and place == 1 else (start, end)


def _is_crowded(places: np.ndarray, rows: np.ndarray) -> bool:
    low, high = np.interp([0.3, 0.7], np.append(0, rows.cumsum()) / rows.sum(), places)
    return high - low < _CROWDED


def _round_steps(size: float, is_time: bool) -> list[float]:
    """Falling, from more than `size`. Those of a time are in seconds."""
    power = int(np.log10(size / (DAY if is_time else 1))) + 1
    steps = [digit * 10.0**k for k in range(power, power - 16, -1) for digit in (5, 2, 1)]
    return [*(DAY * step for step in steps if step >= 1), *_TIME_STEPS] if is_time else steps


def _roundest(low: float, high: float, is_time: bool) -> float:
    """The multiple, from `low` to `high`, of the largest round step that has one there."""
    if low <= 0 <= high:
        return 0.0
    for step in _round_steps(max(abs(low), abs(high)), is_time):
        if low <= (tick := round((low + high) / 2 / step) * step) <= high:
            return float(f"{tick:.15g}")
    return low


def _roundest_date(low: float, high: float) -> tuple[float, str]:
    """The start of a year, or else of a month, a day or less, with as short a text."""
    for unit in "YMDms":
        moment = np.datetime64(int(high), "s").astype(f"M8[{unit}]")
        if (seconds := float(moment.astype("M8[s]").astype(int))) >= low:
            break
    return seconds, str(moment).replace("T", "\n")


def _number_text(value: float) -> str:
    short = EngFormatter(sep="")(value)
    return (
        short if 1e4 <= abs(value) < 1e12 and len(short) < 7 else f"{value:.15g}".replace("-", "−")
    )

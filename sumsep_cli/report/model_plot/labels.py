"""The classes, names, categories and axes that all pictures of a model share."""

import calendar
from collections.abc import Iterable
from typing import Any, NamedTuple, Self

import numpy as np
from matplotlib import colormaps, dates
from matplotlib.axis import Axis
from matplotlib.ticker import EngFormatter, MaxNLocator, ScalarFormatter

from sumsep_cli.columns.dates import DATE_PARTS
from sumsep_cli.models.explain.effects import Effect
from sumsep_cli.report.render.figures import COLOURS
from sumsep_cli.report.render.text import plain, plot_text

NAME_WIDTH = 32
CATEGORY_WIDTH = 18
ROWS_COLOUR = "0.8"
_SECONDS_A_DAY = 86_400


class ClassView(NamedTuple):
    """The decision values that a picture shows."""

    outputs: np.ndarray  # the model's outputs that are drawn
    sign: int  # -1 turns a two-class model towards its first class
    names: list[str]  # the class that each of `outputs` favours
    target: str
    meaning: str  # of higher values

    @classmethod
    def of(cls, model: Any, code: int | None, target: str) -> Self:
        """`code` is the place in `classes_` of the one class to draw."""
        classes, target = short_names(model.classes_, 20), plot_text(target, 30)
        if len(classes) == 2:
            sign = -1 if code == 0 else 1
            lower, higher = classes[::sign]
            meaning = f"higher values favour “{higher}”, lower “{lower}”"
            return cls(np.zeros(1, int), sign, [higher], target, meaning)
        if code is None:
            meaning = "higher values favour the class named"
            return cls(np.arange(len(classes)), 1, classes, target, meaning)
        meaning = f"higher values favour “{classes[code]}”"
        return cls(np.array([code]), 1, [classes[code]], target, meaning)

    def select(self, values: np.ndarray) -> np.ndarray:
        """From an array whose last axis is the model's outputs."""
        return self.sign * values[..., self.outputs]

    def effect(self, effect: Effect) -> Effect:
        missing = None if effect.missing is None else self.select(effect.missing)
        return effect._replace(values=self.select(effect.values), missing=missing)


def class_colours(count: int) -> list[Any]:
    if count <= len(COLOURS):
        return list(COLOURS[:count])
    return list(colormaps["turbo"](np.linspace(0, 1, count)))


def short_name(name: object, width: int = NAME_WIDTH) -> str:
    """Cut in the middle, since long names often differ only at their ends."""
    name = plain(name)
    if len(name) > width:
        name = f"{name[: width // 2]}…{name[1 - width // 2 :]}"
    return plot_text(name, 2 * width)


def short_names(names: Iterable[object], width: int = NAME_WIDTH) -> list[str]:
    return [short_name(name, width) for name in names]


def missing_share(effect: Effect) -> float:
    return max(1 - float(effect.shares.sum()), 0.0)


def strongest_categories(effect: Effect, count: int, values: np.ndarray) -> np.ndarray:
    """The places, in order, of those that add most to the variance of `values[position, ...]`."""
    weights = effect.shares * (values**2).reshape(len(values), -1).sum(axis=1)
    return np.sort(np.lexsort((-effect.shares, -weights))[:count])


def axis_positions(effect: Effect) -> np.ndarray:
    """A number's knots, in the units that `label_axis` expects."""
    if effect.date_part != "time":
        return effect.positions
    return dates.date2num(np.datetime64("1970-01-01")) + effect.positions / _SECONDS_A_DAY


def density(effect: Effect) -> tuple[np.ndarray, np.ndarray]:
    """The heights, at most 1, and edges of a histogram of a number's training rows."""
    knots = axis_positions(effect)
    edges = np.concatenate([knots[:1], (knots[1:] + knots[:-1]) / 2, knots[-1:]])
    widths = np.diff(edges)
    if effect.date_part in DATE_PARTS or not (effect.date_part or (knots % 1).any()):
        widths[[0, -1]] += 0.5  # a whole number at either end has a whole step to itself
    heights = np.divide(effect.shares, widths, out=np.zeros(len(knots)), where=widths > 0)
    return heights / (heights.max() or 1), edges


def label_axis(axis: Axis, effect: Effect) -> None:
    """Ticks in a number's own units: dates as dates, and weekdays and months by name."""
    low, high = effect.positions[[0, -1]]
    if effect.date_part == "time":
        locator = dates.AutoDateLocator(minticks=3, maxticks=7)
        axis.set_major_locator(locator)
        axis.set_major_formatter(dates.ConciseDateFormatter(locator))
    elif effect.date_part in ("weekday", "month"):
        names = calendar.day_abbr if effect.date_part == "weekday" else calendar.month_abbr
        ticks = range(round(low), round(high) + 1, 1 + int(high - low > 6))
        axis.set_ticks(ticks, [names[tick] for tick in ticks])
    else:
        size = max(abs(low), abs(high))
        is_large = 1e5 <= size < 1e12 and high - low > size / 100
        is_long = (size >= 1e5 and not is_large) or high - low < 1e-3
        axis.set_major_locator(MaxNLocator(3 if is_long else 5, steps=[1, 2, 5, 10]))
        axis.set_major_formatter(EngFormatter(sep="") if is_large else ScalarFormatter(False))

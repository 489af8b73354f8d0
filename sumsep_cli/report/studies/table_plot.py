"""A table of results as a picture: each mean with its confidence interval, a panel per data set.

Methods that differ in a varied parameter or in their training size are joined into curves.
"""

import math
import textwrap
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure

from sumsep_cli.bench.analysis.summary import Summaries, Summary
from sumsep_cli.bench.experiments.result import Result
from sumsep_cli.datasets.catalogue.entries import label
from sumsep_cli.evaluation.methods.method import StudyPoint
from sumsep_cli.report.model_plot.fonts import cover_glyphs
from sumsep_cli.report.names import ShortNames
from sumsep_cli.report.render.cells import failure
from sumsep_cli.report.render.figures import COLOURS, label_inches, line_style, new_figure
from sumsep_cli.report.render.text import plot_text
from sumsep_cli.report.significance import compare_runs, result_ratios
from sumsep_cli.tasks.metrics import METRICS

INTERVALS = "Means with 95% confidence intervals, widened where the runs share rows."
ROWS = "training rows"
_COLUMNS = 4
_PANEL_INCHES = (3.4, 2.8)
_FOOTER_LETTERS_PER_INCH = 14
_GAP = 0.01  # between neighbouring curves, as a share of the axis


@dataclass(frozen=True)
class Plotted:
    """The figures of one table, or of one part of an experiment."""

    summaries: Summaries
    test_to_train: Mapping[str, float]  # by data set
    points: Mapping[str, StudyPoint]  # by method
    metric: str = "error"
    title: str = ""
    names: ShortNames = field(default_factory=ShortNames)

    @classmethod
    def of(cls, result: Result, title: str = "") -> "Plotted":
        figures = result.summaries(result.metric), result_ratios(result), result.points
        return cls(*figures, result.metric, title, ShortNames.of(result))

    @property
    def datasets(self) -> list[str]:
        return list(dict.fromkeys(dataset for dataset, _ in self.summaries))

    @property
    def methods(self) -> list[str]:
        return list(dict.fromkeys(method for _, method in self.summaries))

    def estimate(self, dataset: str, method: str) -> tuple[float, float]:
        """The mean, and half the width of its interval: that of the t-test against zero."""
        if (own := self.summaries.get((dataset, method))) is None:
            return np.nan, np.nan
        zero: Summary = replace(own, values=np.zeros(own.runs))
        test = compare_runs([own], [zero], self.test_to_train[dataset], self.metric)
        return own.mean, test.margin if test else np.nan


# By the name of a curve, its methods with their values on the axis.
Curves = dict[str, list[tuple[Any, str]]]


def plot_tables(tables: Sequence[Plotted]) -> Figure:
    """A block of panels for each table and for each quantity that it varies."""
    blocks = [
        (table, axis, curves)
        for table in tables
        if table.summaries
        for axis, curves in (_curves(table) or {"": {}}).items()
    ]
    heights = [_height(table, curves) for table, _, curves in blocks] or [1.0]
    columns = min(_COLUMNS, max((len(table.datasets) for table, *_ in blocks), default=1))
    width = max([6.4, *(_width(table, curves, columns) for table, _, curves in blocks)])
    captions = dict.fromkeys(table.names.caption("", table.methods) for table in tables)
    # Parts that differ in their settings cannot share one footer.
    caption = f" {next(iter(captions))}." if len(captions) == 1 and all(captions) else ""
    footer = textwrap.wrap(INTERVALS + caption, int(width * _FOOTER_LETTERS_PER_INCH))
    figure = new_figure(width, sum(heights) + 0.15 * (len(footer) + 1))
    areas = figure.subfigures(len(heights), 1, squeeze=False, height_ratios=heights)[:, 0]
    for area, (table, axis, curves) in zip(areas, blocks, strict=False):
        title = table.title if caption else table.names.caption(table.title, table.methods)
        _draw_block(area, replace(table, title=title), axis, curves)
    figure.supxlabel("\n".join(map(plot_text, footer)), fontsize="small", color="0.35")
    cover_glyphs(figure)
    return figure


def plot_result(result: Result) -> Figure:
    several = len(result.parts) > 1
    return plot_tables([Plotted.of(result.part(name), name * several) for name in result.parts])


def _curves(table: Plotted) -> dict[str, Curves]:
    """The axis is the training size, or else the first varied parameter. The rest name curves."""
    points = {method: table.points[method] for method in table.methods if method in table.points}
    by_size = len({point.train_size for point in points.values()} - {None}) > 1
    found: dict[str, Curves] = defaultdict(lambda: defaultdict(list))
    for method, point in points.items():
        settings = list(point.vary.items())
        if point.train_size and by_size:
            settings.insert(0, (ROWS, point.train_size))
        elif point.train_size and settings:
            settings.append(("n", point.train_size))
        if settings:
            (axis, place), *others = settings
            name = ", ".join([table.names(point.of), *(f"{key}={value}" for key, value in others)])
            found[axis][name].append((place, method))
    return found


def _levels(table: Plotted) -> list[str]:
    """The methods on no curve, which are drawn as horizontal lines."""
    on_curves = {
        method for curves in _curves(table).values() for one in curves.values() for _, method in one
    }
    return [method for method in table.methods if method not in on_curves]


def _labels(table: Plotted, curves: Curves) -> list[str]:
    """Of the legend or, without curves, of the rows."""
    methods = _levels(table) if curves else table.methods
    return [plot_text(name) for name in (*curves, *map(table.names, methods))]


def _width(table: Plotted, curves: Curves, columns: int) -> float:
    panels, labels = _PANEL_INCHES[0] * columns, label_inches(_labels(table, curves))
    return max(panels + 1.6, 2 * (labels + 0.8) if curves else panels + labels + 0.3)


def _height(table: Plotted, curves: Curves) -> float:
    rows = math.ceil(len(table.datasets) / _COLUMNS)
    if not curves:
        return rows * (0.24 * len(table.methods) + 1.0) + 0.3
    return rows * _PANEL_INCHES[1] + 0.25 * math.ceil((len(curves) + len(_levels(table))) / 2) + 0.3


def _draw_block(area: SubFigure, table: Plotted, axis: str, curves: Curves) -> None:
    count = len(table.datasets)
    grid = area.subplots(
        math.ceil(count / _COLUMNS), min(count, _COLUMNS), squeeze=False, sharey=not curves
    )
    for axes in grid.flat[count:]:
        axes.remove()
    handles: list[Any] = []
    for axes, dataset in zip(grid.flat, table.datasets, strict=False):
        if curves:
            handles = _draw_curves(axes, table, dataset, axis, curves)
        else:
            _draw_means(axes, table, dataset)
        title = "\n".join(map(plot_text, textwrap.wrap(label(dataset), 36)))
        axes.set_title(title, fontsize="medium")
        axes.spines[["top", "right"]].set_visible(False)
    if table.title:
        area.suptitle(plot_text(table.title), x=0.01, ha="left", fontweight="bold", wrap=True)
    if curves:
        for axes in grid[:, 0]:
            axes.set_ylabel(METRICS[table.metric].title)
        names = _labels(table, curves)
        area.legend(handles, names, loc="outside lower center", ncols=2, frameon=False)


def _draw_means(axes: Axes, table: Plotted, dataset: str) -> None:
    methods = table.methods
    means, margins = np.array([table.estimate(dataset, method) for method in methods]).T
    axes.errorbar(
        means, range(len(methods)), xerr=_arms(means, margins), fmt="o", color=COLOURS[0], capsize=2
    )
    axes.set_yticks(range(len(methods)), _labels(table, {}))
    axes.set(ylim=(len(methods) - 0.5, -0.5), xlabel=METRICS[table.metric].title)
    axes.grid(axis="x", color="0.9")
    for row in np.flatnonzero(np.isnan(means)).tolist():
        own = table.summaries.get((dataset, methods[row]))
        why = (own and failure(own)) or "no figure"
        axes.text(0.02, row, why, va="center", color="0.35", transform=axes.get_yaxis_transform())


def _draw_curves(axes: Axes, table: Plotted, dataset: str, axis: str, curves: Curves) -> list:
    """Returns what the legend shows: the curves, then the levels."""
    handles: list[Any] = []
    position = _set_axis(axes, [place for curve in curves.values() for place, _ in curve])
    for number, curve in enumerate(curves.values()):
        ordered = sorted((position[str(place)], method) for place, method in curve)
        means, margins = np.array([table.estimate(dataset, method) for _, method in ordered]).T
        aside = _GAP * (number - (len(curves) - 1) / 2)
        places = _shifted(axes, [place for place, _ in ordered], aside, position.values())
        style: dict[str, Any] = line_style(number) | {"elinewidth": 0.8}
        handles.append(axes.errorbar(places, means, _arms(means, margins), capsize=2, **style))
    for number, method in enumerate(_levels(table), start=len(curves)):
        mean, margin = table.estimate(dataset, method)
        colour = line_style(number)["color"]
        handles.append(axes.axhline(mean, color=colour, linestyle="--", linewidth=1))
        if np.isfinite(margin):
            axes.axhspan(
                mean - _arms(mean, margin)[0], mean + margin, color=colour, alpha=0.1, linewidth=0
            )
    axes.set_xlabel(plot_text(axis))
    return handles


def _arms(means: Any, margins: Any) -> np.ndarray:
    """The bars of a figure above zero stop there."""
    return np.array([np.where(means < 0, margins, np.minimum(means, margins)), margins])


def _shifted(axes: Axes, places: list[float], share: float, every: Iterable[float]) -> np.ndarray:
    """Moved by a share of the axis, so that the bars of several curves do not hide each other."""
    scale = axes.xaxis.get_transform()
    span = np.ptp(scale.transform(np.fromiter(every, float)))
    return scale.inverted().transform(scale.transform(np.array(places, float)) + share * span)


def _set_axis(axes: Axes, values: list[Any]) -> dict[str, float]:
    """Each value's position: numbers to scale, a logarithmic one if they span a factor of 5."""
    by_text = {str(value): value for value in values}
    if all(type(value) in (int, float) and math.isfinite(value) for value in values):
        position = by_text
        labels = [f"{value:g}" for value in by_text.values()]
        if 0 < 5 * min(values) <= max(values):
            axes.set_xscale("log")
    else:
        position = {text: place for place, text in enumerate(by_text)}
        labels = ["\n".join(map(plot_text, textwrap.wrap(text, 16))) for text in by_text]
    if len(labels) <= 12 or position is not by_text:
        axes.set_xticks(list(position.values()), labels)
        axes.minorticks_off()
        if sum(map(len, labels)) > 26:
            axes.tick_params("x", labelrotation=45)
    return position

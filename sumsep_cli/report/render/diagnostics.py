"""The page's diagnostics: spread, cost, chosen parameters, failures and provenance."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import cycle

import numpy as np
from matplotlib.ticker import LogLocator, NullFormatter

from sumsep_cli.bench.analysis.summary import chosen_counts
from sumsep_cli.bench.experiments.result import Result
from sumsep_cli.datasets.catalogue.entries import label
from sumsep_cli.report.comparison import with_all_runs
from sumsep_cli.report.names import ShortNames
from sumsep_cli.report.render.cells import figure_cell
from sumsep_cli.report.render.exhibits import Picture
from sumsep_cli.report.render.figures import COLOURS, label_inches, new_figure
from sumsep_cli.report.render.table import Strong, Table
from sumsep_cli.report.render.text import number, plot_text
from sumsep_cli.report.significance import average, average_name, rankable_losses
from sumsep_cli.tasks.metrics import METRICS

EDGE_SHARE, FEWEST_RUNS_TO_FLAG = 0.5, 5


@dataclass(frozen=True)
class Distribution:
    """The metric on one set: each method's minimum, quartiles and maximum."""

    dataset: str
    low: float
    high: float
    boxes: dict[str, np.ndarray]
    metric: str

    def text(self, value: float) -> str:
        return figure_cell(value, self.metric, self.high)

    def position(self, error: float) -> str:
        """In percent of the axis."""
        return number(100 * (error - self.low) / (self.high - self.low or 1), 1)


def distributions(result: Result) -> list[Distribution]:
    boxes: dict[str, dict[str, np.ndarray]] = defaultdict(dict)
    names = ShortNames.of(result)
    for (dataset, method), own in result.summaries(result.metric).items():
        if own.runs > 1 and not np.isnan(own.mean):
            boxes[dataset][names(method)] = np.percentile(own.values, [0, 25, 50, 75, 100])
    return [
        Distribution(
            label(dataset),
            np.min([*found.values()]),
            np.max([*found.values()]),
            found,
            result.metric,
        )
        for dataset, found in boxes.items()
    ]


def error_against_time(result: Result) -> Picture | None:
    """A point per method, over the sets that all of them have."""
    names, result = ShortNames.of(result), with_all_runs(result)
    losses, summaries = rankable_losses(result), result.summaries()
    points = {}
    for method in losses:
        seconds = np.array([summaries[dataset, method].seconds for dataset in losses.index])
        if len(seconds) and (seconds > 0).all() and np.isfinite(losses[method]).all():
            points[method] = (
                np.exp(np.log(seconds).mean()),
                average(losses[method], result.metric),
            )
    if len(points) < 2:
        return None
    labels = [f" {plot_text(names(method))}" for method in points]
    figure = new_figure(max(7.5, 5.5 + label_inches(labels)), max(3.4, 0.23 * len(points)))
    axes = figure.subplots()
    styles = cycle((colour, marker) for marker in "os^DvP" for colour in COLOURS)
    marks = [
        axes.scatter(*point, s=55, color=colour, marker=marker)
        for point, (colour, marker) in zip(points.values(), styles, strict=False)
    ]
    axes.set(
        xscale="log",
        xlabel="seconds per run, geometric mean",
        ylabel=f"{METRICS[result.metric].title}, {average_name(result.metric)}",
    )
    axes.xaxis.set(
        major_locator=LogLocator(subs=(1, 3)),
        major_formatter="{x:g}",
        minor_formatter=NullFormatter(),
    )
    left, right = axes.get_xlim()
    axes.set_xlim(left / 2, right * 2)  # wide enough for a tick on either side
    axes.grid(color="0.92")
    axes.set_axisbelow(True)
    figure.legend(
        marks,
        labels,
        loc="outside right upper",
        frameon=False,
        fontsize=9,
    )
    sets = ", ".join(map(label, losses.index))
    title = f"{METRICS[result.metric].heading} against time, selection included, on: {sets}."
    return Picture("time", names.caption(title, points), figure)


def chosen_parameters(result: Result) -> Table:
    """Cells whose choices pile up at an end of the grid come first."""
    runs = result.runs[(result.runs["failure"] == "") & ~result.runs["params"].isin(["", "{}"])]
    runs = runs.drop_duplicates(["dataset", "method", "split"])
    header = ["data set", "method", "most often chosen", "at the edge of the grid"]
    table = Table("parameters", "Chosen parameters", header, labels=4, appendix=True)
    for (dataset, method), rows in runs.groupby(["dataset", "method"], sort=False):
        commonest = {n: next(iter(c.items())) for n, c in chosen_counts(rows["params"]).items()}
        common = [f"{n} = {_short(v)} ({c / len(rows):.0%})" for n, (v, c) in commonest.items()]
        edges = Counter(" ".join(rows["edge"].tolist()).split())
        piles = [
            f"{edge} ({count / len(rows):.0%})"
            for edge, count in edges.items()
            if len(rows) >= FEWEST_RUNS_TO_FLAG and count > EDGE_SHARE * len(rows)
        ]
        table.add(label(dataset), method, ", ".join(common), Strong(", ".join(piles)))
    table.rows.sort(key=lambda row: not row[-1])
    if flagged := sum(bool(row[-1]) for row in table.rows):
        table.title += f": {flagged} of {len(table.rows)} pile up at an edge of their grid"
        table.notes.append(
            "Flagged where over half of the runs chose an end: a wider grid may do better."
        )
    return ShortNames.of(result).in_table(table)


def _short(value: str) -> str:
    return f"{float(value):.3g}" if re.fullmatch(r"-?\d+\.\d+(e.*)?", value) else value


def troubled_runs(result: Result) -> Table:
    header = ["data set", "method", "first failure", "runs", "failed", "unconverged"]
    table = Table("troubles", "Failed and unconverged runs", header, labels=3)
    failed = result.runs[result.runs["failure"] != ""]
    reasons = failed.groupby(["dataset", "method"])["failure"].first().to_dict()
    for dataset, reason in result.unavailable.items():
        table.add(label(dataset), "all", reason)
    for key, own in sorted(result.summaries().items(), key=lambda item: not item[1].failed):
        if own.failed or own.unconverged:
            counts = map(str, (own.runs, own.failed, own.unconverged))
            table.add(label(own.dataset), own.method, reasons.get(key, ""), *counts)
    table.appendix = not reasons and not result.unavailable
    unconverged = sum(own.unconverged for own in result.summaries().values())
    table.title += f": {len(failed)} failed, {unconverged} unconverged"
    return ShortNames.of(result).in_table(table)


def origin(result: Result) -> Table:
    table = Table("provenance", "Provenance", ["item", "value"], labels=2, appendix=True)
    for name, value in result.provenance.items():
        if isinstance(value, dict):
            value = [f"{package} {version}" for package, version in value.items()]
        table.add(
            name.replace("_", " "),
            ", ".join(map(str, value)) if isinstance(value, list) else str(value),
        )
    table.add("processor seconds of all runs", number(result.runs["seconds"].sum(), 0))
    table.rule()
    for block in result.blocks:
        digest = f"; data digest {block.digest[:16]}" if block.digest else ""
        table.add(label(block.dataset), block.unavailable or block.protocol + digest)
    return table

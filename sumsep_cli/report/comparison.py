"""The general layout: any methods on any data sets, with ranks and tests."""

from dataclasses import replace

import numpy as np

from sumsep_cli.bench.analysis.statistics import mean_ranks
from sumsep_cli.bench.analysis.summary import rank, rivals
from sumsep_cli.bench.experiments.result import Result
from sumsep_cli.datasets.catalogue.entries import label
from sumsep_cli.report.names import ShortNames
from sumsep_cli.report.paper_table import paper_version
from sumsep_cli.report.render.cells import (
    UNAVAILABLE,
    blocks_of,
    figure_cell,
    mean_cell,
    mean_heading,
    median_cell,
    metric_name,
    rank_cell,
    spread_notes,
)
from sumsep_cli.report.render.exhibits import Exhibit, Picture
from sumsep_cli.report.render.table import Strong, Table
from sumsep_cli.report.render.text import ABSENT, number, significant
from sumsep_cli.report.significance import (
    across_sets,
    average,
    average_name,
    measured_methods,
    per_set_tests,
    rankable_losses,
    result_ratios,
)
from sumsep_cli.report.studies.learning_curve import by_size, curve_table
from sumsep_cli.report.studies.table_plot import INTERVALS, Plotted, plot_tables
from sumsep_cli.tasks.metrics import METRICS, ranking_metrics


def comparison(result: Result) -> list[Exhibit]:
    """Each part is compared on its own."""
    if len(result.parts) == 1:
        return _one_part(result)
    return [
        exhibit
        for part in result.parts
        for exhibit in _one_part(renamed(result.part(part), part, part))
    ]


def _one_part(result: Result) -> list[Exhibit]:
    """An ablation or a learning curve gets a picture of its curves, and no ranks across sets."""
    if len(result.tasks) > 1:
        kinds = {"classify": "classes", "regress": "numbers"}
        parts = (renamed(result.of_task(task), word, word) for task, word in kinds.items())
        return [exhibit for part in parts for exhibit in _one_part(part)]
    if not result.points or not len(result.runs):
        return compare(result)
    figure = plot_tables([Plotted.of(result)])
    name, summary = metric_name(result, result.metric), summary_table(result)
    caption = ShortNames.of(result).caption(f"{result.title}. {INTERVALS}", result.methods)
    picture = Picture(f"{name}-curves", caption, figure)
    sizes = by_size(result.methods, result.points)
    tests = per_set_tests(result, sizes.values())
    if len(sizes) == 1:
        return [picture, summary, *tests]
    figures = result.summaries(result.metric), result_ratios(result), result.points
    curve = replace(curve_table(name, result.title, *figures, result.metric), for_csv=summary)
    return [picture, curve, replace(summary, appendix=True, for_paper=None), *tests]


def renamed(result: Result, suffix: str, subtitle: str) -> Result:
    return replace(result, name=f"{result.name}-{suffix}", title=f"{result.title}, {subtitle}")


def compare(result: Result) -> list[Exhibit]:
    """Methods are only ever set side by side on the same runs: those with fewer runs than the
    others appear in a second table, in which every method is cut to the runs that all have."""
    complete = with_all_runs(result)
    if complete.methods == result.methods:
        exhibits = _side_by_side(result)
    elif len(complete.methods) < 2:
        exhibits = _side_by_side(_on_shared_runs(result))
    else:
        shared = renamed(_on_shared_runs(result), "shared", "on the runs that all methods have")
        exhibits = [*_side_by_side(complete), *_side_by_side(shared)]
    return [*exhibits, replace(summary_table(result), appendix=True), *per_set_tests(result)]


def _side_by_side(result: Result) -> list[Exhibit]:
    others = [
        m
        for m in ranking_metrics(METRICS[result.metric].task)
        if m != result.metric and result.runs[m].notna().any()
    ]
    tables = [metric_table(result, metric) for metric in others]
    appendix = [replace(table, appendix=True) for table in [*tables, _time_table(result)]]
    return [metric_table(result), *across_sets(result), *appendix]


def with_all_runs(result: Result) -> Result:
    """Without the methods that have fewer runs than others on some set."""
    short = {
        method
        for block in result.blocks
        for method, runs in block.methods.items()
        if runs < max(block.methods.values())
    }
    return result.only([method for method in result.methods if method not in short])


def _on_shared_runs(result: Result) -> Result:
    runs = result.runs
    having = runs.groupby(["dataset", "split"])["method"].transform("size")
    shared = runs[having == runs.groupby("dataset")["method"].transform("nunique")]
    return replace(result, runs=shared)


def summary_table(result: Result) -> Table:
    """A line per set and method. Ranks are against the baselines, or else the other methods."""
    header = [
        "data set",
        "method",
        "runs",
        mean_heading(result.summaries(result.metric).values()),
        "median (IQR)",
        "rank",
        "s/run",
    ]
    metric, points = result.metric, result.points
    subject = METRICS[metric].title
    subject = subject if subject.isupper() else subject.lower()
    name = f"{metric_name(result, metric)}-summary"
    table = Table(name, f"{result.title}: {subject}", header, labels=2)
    table.for_paper = paper_version(result, metric)
    summaries, sizes = result.summaries(metric), by_size(result.methods, points)
    same_size = {method: group for group in sizes.values() for method in group}
    baselines = {
        m for m in result.methods if (points[m].curve(m) if m in points else m) in result.baselines
    }
    for dataset in blocks_of(table, result):
        for own in filter(None, (summaries.get((dataset, method)) for method in result.methods)):
            peers = [m for m in same_size[own.method] if m in baselines or not baselines]
            others = rivals(summaries, own, peers)
            place = rank_cell(rank(own.mean, (other.mean for other in others), metric))
            figures = [mean_cell(own, metric), median_cell(own, metric), place]
            table.add(label(dataset), own.method, str(own.runs), *figures, significant(own.seconds))
    against = ("baselines" if baselines else "methods") + " of that size" * (len(sizes) > 1)
    table.notes += spread_notes(summaries.values())
    table.notes.append(
        f"Rank: 1 plus the number of {against} with a {METRICS[metric].better} mean on the same "
        "runs."
    )
    return table


def metric_table(result: Result, metric: str | None = None) -> Table:
    """Means with a row per set and a column per method; the best of each row is bold."""
    metric = metric or result.metric
    summaries, measured = result.summaries(metric), measured_methods(result, metric)
    methods = measured or result.methods
    name = metric_name(result, metric)
    table = Table(
        name, f"{result.title}. {METRICS[metric].title}, mean", ["data set", "runs", *methods]
    )
    table.for_paper = paper_version(result, metric)
    for dataset in result.datasets:
        row = [summaries.get((dataset, method)) for method in methods]
        if dataset in result.unavailable or not any(row):
            table.add(label(dataset), UNAVAILABLE if dataset in result.unavailable else "0")
            continue
        means = METRICS[metric].as_loss(np.array([own.mean if own else np.nan for own in row]))
        cells = [mean_cell(own, metric, spread=False) for own in row]
        table.add(label(dataset), str(max(own.runs for own in row if own)), *_bold(cells, means))
    losses = rankable_losses(result, metric)
    if len(losses) > 1:
        table.rule()
        averages = np.array(
            [average(losses[m], metric) if m in losses else np.nan for m in methods]
        )
        ranks = mean_ranks(losses).reindex(methods).to_numpy()
        cells = [figure_cell(value, metric) for value in averages]
        table.add(average_name(metric), "", *_bold(cells, METRICS[metric].as_loss(averages)))
        table.add("mean rank", "", *_bold([number(place) for place in ranks], ranks))
        table.totals = 2
        if left_out := [label(name) for name in result.datasets if name not in losses.index]:
            table.notes.append(f"Left out of the average and the ranks: {', '.join(left_out)}.")
        if np.isinf(losses.to_numpy()).any():
            table.notes.append("A method with a failed run ranks last on that set.")
    ran = set(result.runs["method"])
    if lacking := [method for method in result.methods if method in ran - set(measured)]:
        listed = ", ".join(map(ShortNames.of(result), lacking))
        table.notes.append(
            f"No {METRICS[metric].word} for {listed}: it needs "
            + ("scores" if METRICS[metric].needs else "a target that varies")
            + (", and two classes in every test part." if metric == "auc" else ".")
        )
    return table


def _time_table(result: Result) -> Table:
    title = f"{result.title}. Seconds per run on one core, selection included"
    table = Table(f"{result.name}-seconds", title, ["data set", *result.methods])
    summaries = result.summaries()
    for dataset in result.datasets:
        row = [summaries.get((dataset, method)) for method in result.methods]
        cells = [significant(own.seconds) if own else ABSENT for own in row]
        table.add(label(dataset), *([UNAVAILABLE] if dataset in result.unavailable else cells))
    return table


def _bold(cells: list[str], losses: np.ndarray) -> list[str]:
    best = np.fmin.reduce(losses) if len(cells) > 1 else np.nan
    return [
        Strong(cell) if loss == best else cell for cell, loss in zip(cells, losses, strict=True)
    ]

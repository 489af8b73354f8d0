"""A comparison as papers print it: mean ± sd, the best in bold, and its ties marked."""

from collections.abc import Callable, Mapping

import numpy as np

from sumsep_cli.bench.analysis.statistics import ALPHA, holm
from sumsep_cli.bench.analysis.summary import Summaries, Summary
from sumsep_cli.bench.experiments.result import Result
from sumsep_cli.datasets.catalogue.entries import label
from sumsep_cli.report.render.cells import failure, figure_cell, metric_name
from sumsep_cli.report.render.table import Best, Table, Tied
from sumsep_cli.report.render.text import ABSENT
from sumsep_cli.report.significance import compare_runs, result_ratios
from sumsep_cli.tasks.metrics import METRICS


def paper_version(result: Result, metric: str = "error") -> Callable[[], Table]:
    """For `Table.for_paper`, which defers the tests until that form is asked for."""

    def build() -> Table:
        name = metric_name(result, metric)
        title = f"{result.title}. {METRICS[metric].title}"
        table = paper_table(name, title, result.summaries(metric), result_ratios(result), metric)
        if result.unavailable:
            table.notes.append(f"Unavailable: {', '.join(map(label, result.unavailable))}.")
        return table

    return build


def paper_table(
    name: str, title: str, summaries: Summaries, test_to_train: Mapping[str, float], metric: str
) -> Table:
    """Data sets against methods. The more numerous of the two go down the page."""
    datasets = list(dict.fromkeys(dataset for dataset, _ in summaries))
    methods = list(dict.fromkeys(method for _, method in summaries))
    lines = [["data set" if len(datasets) >= len(methods) else "method", *methods]]
    for dataset in datasets:
        found = [own for (name_, _), own in summaries.items() if name_ == dataset]
        cells = marked_cells(found, test_to_train[dataset], metric)
        lines.append([label(dataset), *(cells.get(method, ABSENT) for method in methods)])
    if len(datasets) < len(methods):
        lines = [list(line) for line in zip(*lines, strict=True)]
    table = Table(name, f"{title}, mean ± sd", lines[0], lines[1:])
    if len(methods) > 1:
        table.notes.append(
            "Bold: the best mean on a data set. Dagger: not significantly different from it, in "
            f"the t-test on the same runs at {ALPHA} with Holm's correction for that set."
        )
    table.notes += sd_notes(summaries)
    return table


def sd_notes(summaries: Summaries) -> list[str]:
    repeated = {1 < own.groups < own.runs for own in summaries.values() if own.runs > 1}
    over = ["the repeats' means"] * (True in repeated) + ["the runs"] * (False in repeated)
    return [f"The sd is that of {' or, without repeats, of '.join(over)}."] if over else []


def marked_cells(found: list[Summary], test_to_train: float, metric: str) -> dict[str, str]:
    """The cells of one data set, by method."""
    cells = {own.method: _mean_and_sd(own, metric) for own in found}
    finished = [own for own in found if not np.isnan(own.mean)]
    if len(found) < 2 or not finished:
        return cells
    losses = METRICS[metric].as_loss(np.array([own.mean for own in finished]))
    best = finished[losses.argmin()]
    others = [own for own, loss in zip(finished, losses, strict=True) if loss > losses.min()]
    tests = [compare_runs([best], [own], test_to_train, metric) for own in others]
    # Where there are too few runs for a test, nothing separates the two.
    p = holm(np.nan_to_num([test.p if test else 1.0 for test in tests], nan=1.0))
    adjusted = {own.method: value for own, value in zip(others, p, strict=True)}
    for method in (own.method for own in finished):
        if method not in adjusted:
            cells[method] = Best(cells[method])
        elif adjusted[method] >= ALPHA:
            cells[method] = Tied(cells[method])
    return cells


def _mean_and_sd(own: Summary, metric: str) -> str:
    shown = [own.mean] if np.isnan(own.sd) else [own.mean, own.sd]
    return failure(own) or " ± ".join(figure_cell(value, metric, own.mean) for value in shown)

"""Wording that every table of results shares."""

from collections.abc import Iterable, Iterator

from sumsep_cli.bench.analysis.summary import Summary
from sumsep_cli.bench.experiments.result import Result
from sumsep_cli.datasets.catalogue.entries import label
from sumsep_cli.report.render.table import Table
from sumsep_cli.report.render.text import ABSENT, number, with_spread
from sumsep_cli.tasks.metrics import METRICS, metric_for

UNAVAILABLE = "unavailable"


def blocks_of(table: Table, result: Result) -> Iterator[str]:
    """Yields each available set after a rule. An unavailable one gets a row that says so."""
    for dataset in result.datasets:
        table.rule()
        if dataset in result.unavailable:
            table.add(label(dataset), UNAVAILABLE)
        else:
            yield dataset


def figure_cell(value: float, metric: str, size: float | None = None, signed: bool = False) -> str:
    """A figure in the target's unit gets four digits of `size`, by default of itself."""
    return number(value, METRICS[metric].digits(value if size is None else size), signed)


def metric_name(result: Result, metric: str) -> str:
    """The name of a result's table of this metric."""
    return result.name if metric == metric_for(METRICS[metric].task) else f"{result.name}-{metric}"


def failure(summary: Summary) -> str:
    """What stands in place of a mean when runs failed; empty when none did."""
    return f"{summary.failed} of {summary.runs} failed" if summary.failed else ""


def mean_cell(summary: Summary | None, metric: str = "error", spread: bool = True) -> str:
    if summary is None:
        return ABSENT
    sd = summary.sd if spread else None
    return failure(summary) or with_spread(summary.mean, sd, METRICS[metric].digits(summary.mean))


def median_cell(summary: Summary | None, metric: str = "error") -> str:
    if summary is None:
        return ABSENT
    return with_spread(summary.median, summary.iqr, METRICS[metric].digits(summary.mean))


def rank_cell(rank: int | None) -> str:
    return number(rank, 0)


def p_cell(p: float) -> str:
    return "<0.001" if p < 0.001 else number(p, 3)


def mean_heading(summaries: Iterable[Summary]) -> str:
    """An sd of repeats is about a third of that of their folds, so the heading says which it is."""
    kinds = sorted({summary.spread_of for summary in summaries if summary.runs > 1})
    return f"mean (sd of {' or '.join(kinds)})" if kinds else "mean"


def spread_notes(summaries: Iterable[Summary]) -> list[str]:
    """What the figures in brackets are, for the kinds of run that a table holds."""
    repeated = {1 < summary.groups < summary.runs for summary in summaries if summary.runs > 1}
    over_repeats = "In brackets: the sd of the repeats' means and the IQR of their medians"
    if repeated == {True, False}:
        return [f"{over_repeats}; without repeats, those of the runs."]
    if repeated == {True}:
        return [f"{over_repeats}."]
    return ["In brackets: the sd and the IQR of the runs."] if repeated else []

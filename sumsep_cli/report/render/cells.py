"""Wording that every table of results shares."""

from collections.abc import Iterable, Iterator

from sumsep_cli.bench.analysis.summary import Summary
from sumsep_cli.bench.experiments.result import Result
from sumsep_cli.datasets.catalogue.entries import label
from sumsep_cli.report.render.table import Table
from sumsep_cli.report.render.text import ABSENT, number, with_spread

UNAVAILABLE = "unavailable"


def blocks_of(table: Table, result: Result) -> Iterator[str]:
    """Yields each available set after a rule. An unavailable one gets a row that says so."""
    for dataset in result.datasets:
        table.rule()
        if dataset in result.unavailable:
            table.add(label(dataset), UNAVAILABLE)
        else:
            yield dataset


def digits(metric: str) -> int:
    return 2 if metric in ("error", "balanced") else 3


def metric_name(result: Result, metric: str) -> str:
    """The name of a result's table of this metric."""
    return result.name if metric == "error" else f"{result.name}-{metric}"


def failure(summary: Summary) -> str:
    """What stands in place of a mean when runs failed; empty when none did."""
    return f"{summary.failed} of {summary.runs} failed" if summary.failed else ""


def mean_cell(summary: Summary | None, metric: str = "error", spread: bool = True) -> str:
    if summary is None:
        return ABSENT
    sd = summary.sd if spread else None
    return failure(summary) or with_spread(summary.mean, sd, digits(metric))


def median_cell(summary: Summary | None, metric: str = "error") -> str:
    return with_spread(summary.median, summary.iqr, digits(metric)) if summary else ABSENT


def rank_cell(rank: int | None) -> str:
    return number(rank, 0)


def p_cell(p: float) -> str:
    return "<0.001" if p < 0.001 else number(p, 3)


def spread_notes(summaries: Iterable[Summary]) -> list[str]:
    """What the figures in brackets are, for the kinds of run that a table holds."""
    repeated = {1 < summary.groups < summary.runs for summary in summaries if summary.runs > 1}
    over_repeats = "In brackets: the sd of the repeats' means and the IQR of their medians"
    if repeated == {True, False}:
        return [f"{over_repeats}; without repeats, those of the runs."]
    if repeated == {True}:
        return [f"{over_repeats}."]
    return ["In brackets: the sd and the IQR of the runs."] if repeated else []

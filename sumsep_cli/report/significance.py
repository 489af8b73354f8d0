"""Tables and the diagram that say whether methods differ."""

from collections.abc import Iterable, Sequence
from functools import reduce

import numpy as np
import pandas as pd

from sumsep_cli.bench.analysis.statistics import ALPHA, PairedTest, duels, friedman, paired_test
from sumsep_cli.bench.analysis.summary import Summary
from sumsep_cli.bench.experiments.result import Result
from sumsep_cli.datasets.catalogue.entries import entries, label
from sumsep_cli.report.names import ShortNames
from sumsep_cli.report.render.cells import figure_cell, metric_name, p_cell
from sumsep_cli.report.render.exhibits import Exhibit, Picture
from sumsep_cli.report.render.rank_diagram import rank_diagram
from sumsep_cli.report.render.table import Strong, Table
from sumsep_cli.report.render.text import ABSENT
from sumsep_cli.tasks.metrics import METRICS


def measured_methods(result: Result, metric: str) -> list[str]:
    """Without those that have no figure for the metric, as they give no probabilities."""
    summaries = result.summaries(metric)
    having = {m for (_, m), own in summaries.items() if own.failed or not np.isnan(own.mean)}
    return [method for method in result.methods if method in having]


def rankable_losses(result: Result, metric: str | None = None) -> pd.DataFrame:
    """Mean losses, a row per set and a column per method, with no gap; a failure is infinite.

    If some methods lack some sets, the largest complete block is used. The candidates are, for
    each method, its sets with all the methods that ran on them.
    `metric` defaults to the result's. One in the target's unit counts by its logarithm, so that
    no set outweighs the others by its unit.
    """
    metric = metric or result.metric
    columns: dict[str, dict[str, float]] = {method: {} for method in result.methods}
    for (dataset, method), own in result.summaries(metric).items():
        columns[method][dataset] = (
            np.inf if own.failed else float(METRICS[metric].as_loss(own.mean))
        )
    losses = pd.DataFrame(columns, index=result.datasets, dtype=float)
    if METRICS[metric].decimals is None:
        losses = np.log(losses.clip(lower=np.finfo(float).tiny))
    blocks = [losses[losses[method].notna()].dropna(axis="columns") for method in losses]
    return max(blocks, key=lambda block: (min(block.shape) > 1, block.size), default=losses)


def average(losses: pd.Series, metric: str) -> float:
    """The figure for a column of `rankable_losses`; NaN if it has a failure."""
    mean = losses.replace(np.inf, np.nan).mean(skipna=False)
    if METRICS[metric].decimals is None:
        return float(np.exp(mean))
    return float(-mean if METRICS[metric].better == "higher" else mean)


def average_name(metric: str) -> str:
    return "geometric mean" if METRICS[metric].decimals is None else "average"


def across_sets(result: Result) -> list[Exhibit]:
    """The critical-difference diagram and the pairwise tests; none below two sets and methods."""
    losses = rankable_losses(result)
    if min(losses.shape) < 2:
        return []
    statistic, p = friedman(losses)
    overall = f"Friedman test over {len(losses)} sets: chi-squared {statistic:.2f}, p {p_cell(p)}."
    header = ["method", "against", "wins", "ties", "losses", "Wilcoxon p", "Holm p"]
    header += ["difference", "95% interval"]
    name, word = metric_name(result, result.metric), METRICS[result.metric].word
    title = f"{result.title}. Pairs of methods across sets, by mean {word}"
    table = Table(f"{name}-pairs", title, header, labels=2, appendix=True)
    # Two failures tie, which infinity minus infinity would not.
    for duel in duels(losses.clip(upper=1e6)):
        if table.rows and table.rows[-1][0] != duel.first:
            table.rule()
        counts = map(str, (duel.wins, duel.ties, duel.losses))
        gap = _mean_gap_cells(losses[duel.first], losses[duel.second], result.metric)
        table.add(duel.first, duel.second, *counts, p_cell(duel.p), marked_p(duel.holm), *gap)
    table.notes.append(overall)
    caption = (
        f"{result.title}. Mean ranks by {word}; a bar joins methods that Nemenyi's test does not "
        f"separate at {ALPHA}. {overall}"
    )
    names = ShortNames.of(result)
    diagram = rank_diagram(losses.rename(columns=names))
    return [Picture(f"{name}-ranks", names.caption(caption, losses), diagram), table]


def _mean_gap_cells(first: pd.Series, second: pd.Series, metric: str) -> list[str]:
    """How far the first's average lies above the second's, and the t-interval over the sets."""
    if not np.isfinite([first, second]).all():
        return [ABSENT, ABSENT]
    sign = -1 if METRICS[metric].better == "higher" else 1
    test = paired_test(sign * first.to_numpy(), sign * second.to_numpy())
    difference, low, high = (
        f"{np.expm1(value):+.1%}"
        if METRICS[metric].decimals is None
        else figure_cell(value, metric, signed=True)
        for value in (test.difference, test.low, test.high)
    )
    return [difference, f"[{low}, {high}]"]


def compare_runs(
    first: Sequence[Summary], second: Sequence[Summary], test_to_train: float, metric: str = "error"
) -> PairedTest | None:
    """The t-test on the runs that all have. Several methods on one side are averaged run by run."""
    splits = reduce(np.intersect1d, (own.splits for own in (*first, *second)))
    if not len(splits):
        return None
    one, other = (
        np.mean([own.values[np.searchsorted(own.splits, splits)] for own in side], axis=0)
        for side in (first, second)
    )
    # Only the catalogue's sets can have more test than training rows.
    entry = entries().get(first[0].dataset) if metric == "error" else None
    rows = entry.train_rows * (1 + test_to_train) if entry and entry.train_rows else None
    return paired_test(one, other, test_to_train, rows)


def compare_on_set(
    result: Result, dataset: str, first: Sequence[str], second: Sequence[str], metric: str = "error"
) -> PairedTest | None:
    """`compare_runs` on the named methods; None if one of them has no runs."""
    summaries = result.summaries(metric)
    if any((dataset, method) not in summaries for method in (*first, *second)):
        return None
    one, other = ([summaries[dataset, method] for method in side] for side in (first, second))
    return compare_runs(one, other, result_ratios(result)[dataset], metric)


def result_ratios(result: Result) -> dict[str, float]:
    """Test rows per training row on each set, in the first part that has the set."""
    return {block.dataset: block.test_to_train for block in reversed(result.blocks)}


def difference_cells(test: PairedTest, metric: str = "error") -> list[str]:
    """The runs, the difference, its interval and p."""
    difference, low, high = (
        figure_cell(
            value, metric, max(abs(test.difference), np.nan_to_num(test.margin)) * 10, signed=True
        )
        for value in (test.difference, test.low, test.high)
    )
    interval = ABSENT if np.isnan(test.margin) else f"[{low}, {high}]"
    return [str(test.runs), difference, interval, marked_p(test.p)]


def per_set_tests(result: Result, groups: Iterable[Sequence[str]] = ()) -> list[Table]:
    """The first method against each of the others, set by set; with `groups`, within each."""
    metric, heading = result.metric, METRICS[result.metric].heading
    measured = measured_methods(result, metric)
    found = ([method for method in group if method in measured] for group in groups or [measured])
    pairs = [(group[0], other) for group in found for other in group[1:]]
    if not pairs:
        return []
    several = len({first for first, _ in pairs}) > 1
    subject = "the first method" if several else ShortNames.of(result)(pairs[0][0])
    header = ["data set", *["method"] * several, "against", "test"]
    title = f"{result.title}. {heading} of {subject} minus that of each other method"
    name = f"{metric_name(result, metric)}-tests"
    figures = ["runs", "difference", "95% interval", "p"]
    table = Table(name, title, header + figures, labels=len(header), appendix=True)
    for dataset in result.datasets:
        tests = {(a, b): compare_on_set(result, dataset, [a], [b], metric) for a, b in pairs}
        if any(tests.values()):
            table.rule()
        for (first, other), test in tests.items():
            if test:
                cells = [*[first] * several, other, test.kind, *difference_cells(test, metric)]
                table.add(label(dataset), *cells)
    table.notes.append(
        "Paired: the plain t-test, for independent draws. Corrected: the resampled t-test, for "
        "runs that share rows. Bounded: the same with its correction capped, for splits with more "
        "test than training rows. These p-values are not adjusted for the number of tests."
    )
    return [table] if table.rows else []


def marked_p(p: float) -> str:
    return Strong(p_cell(p)) if p < ALPHA else p_cell(p)

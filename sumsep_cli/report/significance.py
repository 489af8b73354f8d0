"""Tables and the diagram that say whether methods differ."""

from collections.abc import Sequence
from functools import reduce

import numpy as np
import pandas as pd

from sumsep_cli.bench.analysis.statistics import ALPHA, PairedTest, duels, friedman, paired_test
from sumsep_cli.bench.analysis.summary import Summary, as_loss
from sumsep_cli.bench.experiments.result import Result
from sumsep_cli.datasets.catalogue.entries import entries, label
from sumsep_cli.report.render.cells import p_cell
from sumsep_cli.report.render.exhibits import Exhibit, Picture
from sumsep_cli.report.render.rank_diagram import rank_diagram
from sumsep_cli.report.render.table import Strong, Table
from sumsep_cli.report.render.text import ABSENT, number


def rankable_losses(result: Result, metric: str = "error") -> pd.DataFrame:
    """Mean losses, a row per set and a column per method, with no gap; a failure is infinite.

    Where not every method ran on every set, each method's sets give a complete block with the
    methods that ran on all of them, and the largest block is taken.
    """
    columns: dict[str, dict[str, float]] = {method: {} for method in result.methods}
    for (dataset, method), own in result.summaries(metric).items():
        columns[method][dataset] = np.inf if own.failed else float(as_loss(own.mean, metric))
    losses = pd.DataFrame(columns, index=result.datasets, dtype=float)
    blocks = [losses[losses[method].notna()].dropna(axis="columns") for method in losses]
    return max(blocks, key=lambda block: (min(block.shape) > 1, block.size), default=losses)


def across_sets(result: Result) -> list[Exhibit]:
    """The critical-difference diagram and the pairwise tests; none below two sets and methods."""
    losses = rankable_losses(result)
    if min(losses.shape) < 2:
        return []
    statistic, p = friedman(losses)
    overall = f"Friedman test over {len(losses)} sets: chi-squared {statistic:.2f}, p {p_cell(p)}."
    header = ["method", "against", "wins", "ties", "losses", "Wilcoxon p", "Holm p"]
    title = f"{result.title}. Pairs of methods across sets, by mean error"
    table = Table(f"{result.name}-pairs", title, header, labels=2, appendix=True)
    # Two failures tie, which infinity minus infinity would not.
    for duel in duels(losses.clip(upper=1e6)):
        if table.rows and table.rows[-1][0] != duel.first:
            table.rule()
        counts = map(str, (duel.wins, duel.ties, duel.losses))
        table.add(duel.first, duel.second, *counts, p_cell(duel.p), _marked(duel.holm))
    table.notes.append(overall)
    caption = (
        f"{result.title}. Mean ranks by error; a bar joins methods that Nemenyi's test does not "
        f"separate at {ALPHA}. {overall}"
    )
    return [Picture(f"{result.name}-ranks", caption, rank_diagram(losses)), table]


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
    result: Result, dataset: str, first: Sequence[str], second: Sequence[str]
) -> PairedTest | None:
    """`compare_runs` on the errors of the named methods; None if one of them has no runs."""
    summaries = result.summaries()
    if any((dataset, method) not in summaries for method in (*first, *second)):
        return None
    one, other = ([summaries[dataset, method] for method in side] for side in (first, second))
    return compare_runs(one, other, result_ratios(result)[dataset])


def result_ratios(result: Result) -> dict[str, float]:
    """Test rows per training row on each set, in the first part that has the set."""
    return {block.dataset: block.test_to_train for block in reversed(result.blocks)}


def difference_cells(test: PairedTest) -> list[str]:
    """The runs, the difference, its interval and p."""
    low, high = number(test.low, signed=True), number(test.high, signed=True)
    interval = ABSENT if np.isnan(test.margin) else f"[{low}, {high}]"
    return [str(test.runs), number(test.difference, signed=True), interval, _marked(test.p)]


def per_set_tests(result: Result) -> list[Table]:
    """The first method against each of the others, set by set."""
    first, *others = result.methods
    header = ["data set", "against", "test", "runs", "difference", "95% interval", "p"]
    title = f"{result.title}. Error of {first} minus that of each other method"
    table = Table(f"{result.name}-tests", title, header, labels=3, appendix=True)
    for dataset in result.datasets:
        tests = {other: compare_on_set(result, dataset, [first], [other]) for other in others}
        if any(tests.values()):
            table.rule()
        for other, test in tests.items():
            if test:
                table.add(label(dataset), other, test.kind, *difference_cells(test))
    table.notes.append(
        "Paired: the plain t-test, for independent draws. Corrected: the resampled t-test, for "
        "runs that share rows. Bounded: the same with its correction capped, for splits with more "
        "test than training rows. These p-values are not adjusted for the number of tests."
    )
    return [table] if table.rows else []


def _marked(p: float) -> str:
    return Strong(p_cell(p)) if p < ALPHA else p_cell(p)

"""The experiment `remarks`: the rank that suffices, h, the losses' times, selection and sweeps."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from sumsep_cli.bench.analysis import outcomes
from sumsep_cli.bench.analysis.statistics import PairedTest, paired_test
from sumsep_cli.bench.experiments.result import Result
from sumsep_cli.datasets.catalogue.entries import label
from sumsep_cli.report.comparison import metric_table, renamed
from sumsep_cli.report.findings import SIMILAR, Finding, case, decide
from sumsep_cli.report.render.cells import UNAVAILABLE
from sumsep_cli.report.render.exhibits import Exhibit
from sumsep_cli.report.render.table import Table
from sumsep_cli.report.render.text import number, significant

RANKS, HINGE, TIMES, SELECTION, SWEEPS = "main", "hinge", "times", "selection", "sweeps"
REGULARISERS = ("local", "global")
USUAL_H, OTHER_H = "0.05", ("0.01", "0.5")
SOLVERS = {"lbfgs": "L-BFGS", "newton": "our Newton step"}
SIMILAR_TIME = 2  # a factor
NOTE = (
    "Rank 4 suffices in a case if the whole interval of its excess error over rank 7 is below "
    f"{SIMILAR:g} "
    "point, and falls short if all of it is above; often means half the cases. h matters little "
    f"if every interval lies within {SIMILAR:g} point of zero. Times are similar if the interval "
    f"of their ratio's geometric mean over the sets lies within a factor of {SIMILAR_TIME}."
)


def remarks(result: Result) -> list[Exhibit]:
    subtitles = {
        RANKS: "rank 4 against rank 7",
        HINGE: "the hinge's h",
        SELECTION: "selection on four folds, and at a fixed rank and level",
        SWEEPS: "20 sweeps against 200",
    }
    errors = (renamed(result.part(part), part, text) for part, text in subtitles.items())
    return [*(metric_table(part) for part in errors if part.blocks), _times(result.part(TIMES))]


def remark_findings(result: Result) -> Iterator[Finding]:
    ranks = [
        case(result, dataset, [f"ll-{reg}-rank-4"], [f"ll-{reg}-rank-7"], reg)
        for dataset in result.datasets
        for reg in REGULARISERS
    ]
    yield decide("Rank 4 is often enough, with LL", ranks, _often_enough, _cases_within)
    widths = [
        case(result, dataset, [f"h-{h}"], [f"h-{USUAL_H}"], f"h = {h}")
        for dataset in result.datasets
        for h in OTHER_H
    ]
    alike = partial(outcomes.similar, limit=SIMILAR)
    yield decide("The hinge's h matters little", widths, alike, _largest_difference)
    for solver, name in SOLVERS.items():
        claim = f"The two losses take similar times, with {name}"
        yield _similar_times(claim, _seconds(result, solver))


def _often_enough(tests: Sequence[PairedTest]) -> str:
    suffices, falls_short = _against_the_limit(tests)
    return outcomes.outcome(2 * suffices >= len(tests), 2 * falls_short > len(tests))


def _against_the_limit(tests: Sequence[PairedTest]) -> tuple[int, int]:
    return sum(test.high < SIMILAR for test in tests), sum(test.low > SIMILAR for test in tests)


def _cases_within(tests: Sequence[PairedTest]) -> str:
    suffices, falls_short = _against_the_limit(tests)
    return f"suffices in {suffices} of {len(tests)}, falls short in {falls_short}"


def _largest_difference(tests: Sequence[PairedTest]) -> str:
    within = sum(outcomes.similar([test], SIMILAR) == outcomes.HOLDS for test in tests)
    largest = number(max((test.difference for test in tests), key=abs), signed=True)
    return f"within the limit in {within} of {len(tests)}; the largest difference is {largest}"


def _seconds(result: Result, solver: str) -> np.ndarray:
    """[loss, data set]: the mean time of a run with LL and with HH; NaN without runs."""
    summaries = result.summaries()
    found = [
        [summaries.get((dataset, f"{loss}-{solver}")) for dataset in result.datasets]
        for loss in ("ll", "hh")
    ]
    # A coarse clock can read zero.
    return np.array([[getattr(own, "seconds", 0) or np.nan for own in row] for row in found])


def _similar_times(claim: str, seconds: np.ndarray) -> Finding:
    ll, hh = np.log(seconds)
    test = paired_test(hh, ll)
    if np.isnan(test.margin):
        return Finding(claim, outcomes.INCOMPLETE, "too few sets have their runs", [])
    ratio, low, high = map(number, np.exp([test.difference, test.low, test.high]))
    evidence = f"HH takes {ratio} times as long as LL; 95% interval {low} to {high}"
    return Finding(claim, outcomes.similar([test], np.log(SIMILAR_TIME)), evidence, [])


def _times(result: Result) -> Table:
    header = [f"{title}, {name}" for name in SOLVERS.values() for title in ("LL", "HH", "ratio")]
    title = f"{result.title}. Seconds per run on one core, selection included"
    table = Table(f"{result.name}-seconds", title, ["data set", *header])
    by_solver = [_seconds(result, solver).T for solver in SOLVERS]
    for dataset, *pairs in zip(result.datasets, *by_solver, strict=True):
        cells = [significant(value) for ll, hh in pairs for value in (ll, hh, hh / ll)]
        table.add(label(dataset), *([UNAVAILABLE] if dataset in result.unavailable else cells))
    return table

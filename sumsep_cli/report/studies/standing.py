"""How a command's methods stand among stored ones: paired tests, and a table that counts them."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from sumsep_cli.bench.analysis.statistics import ALPHA, PairedTest, holm
from sumsep_cli.bench.analysis.summary import Summaries, Summary, rank, rivals
from sumsep_cli.datasets.catalogue.entries import label
from sumsep_cli.report.render.cells import failure, figure_cell, mean_cell, mean_heading
from sumsep_cli.report.render.table import Table
from sumsep_cli.report.render.text import ABSENT, number
from sumsep_cli.report.significance import compare_runs, difference_cells, marked_p
from sumsep_cli.tasks.metrics import METRICS


@dataclass(frozen=True)
class Match:
    """One of our methods against one stored method on one set."""

    other: Summary
    test: PairedTest  # ours minus the other
    holm: float  # p, corrected for all stored methods on the set
    outcome: str  # ours is significantly "better" or "worse", or the test is "undecided"


# By data set and method of ours, the best of the others first.
Matches = dict[tuple[str, str], list[Match]]


def matches_of(
    summaries: Summaries,
    opponents: Mapping[str, Collection[str]],
    test_to_train: Mapping[str, float],
    metric: str,
) -> Matches:
    """`opponents` holds, for each of our methods, the stored ones with as many training rows."""
    found: Matches = {}
    for (dataset, method), own in summaries.items():
        if method not in opponents:
            continue
        others = [] if np.isnan(own.mean) else rivals(summaries, own, opponents[method])
        others.sort(key=lambda other: float(METRICS[metric].as_loss(other.mean)))
        tested = (compare_runs([own], [one], test_to_train[dataset], metric) for one in others)
        tests = list(filter(None, tested))
        adjusted = holm(np.array([np.nan_to_num(test.p, nan=1.0) for test in tests]))
        found[dataset, method] = [
            Match(other, test, np.nan if np.isnan(test.p) else p, _outcome(test, p, metric))
            for other, test, p in zip(others, tests, adjusted, strict=True)
        ]
    return found


def _outcome(test: PairedTest, p: float, metric: str) -> str:
    if p >= ALPHA:
        return "undecided"
    return "better" if METRICS[metric].as_loss(test.difference) < 0 else "worse"


def tests_table(title: str, matches: Matches, metric: str) -> Table:
    header = [
        "data set",
        "method",
        "against",
        f"its {mean_heading(one.other for found in matches.values() for one in found)}",
        "difference",
        "95% interval",
    ]
    table = Table("runs-tests", title, [*header, "p", "Holm p"], labels=3)
    for (dataset, method), found in matches.items():
        table.rule()
        for match in found:
            _, *figures = difference_cells(match.test, metric)
            adjusted = marked_p(match.holm)
            cells = [match.other.method, mean_cell(match.other, metric), *figures, adjusted]
            table.add(label(dataset), method, *cells)
    table.notes.append(
        "Difference: the method's mean minus the other's, with the t-test on the same runs, "
        "corrected where they share rows. Holm's correction is for that method on that set."
    )
    return table


def standing_table(title: str, summaries: Summaries, matches: Matches, metric: str) -> Table:
    header = ["data set", "method", "best other", "its mean", "our mean", "ranks", "by mean"]
    table = Table("runs-standing", title, [*header, "better", "undecided", "worse"], labels=3)
    places: dict[str, list[float]] = {}
    for (dataset, method), found in matches.items():
        own = summaries[dataset, method]
        place = rank(own.mean, (match.other.mean for match in found), metric)
        places.setdefault(method, []).append(place or np.nan)
        if not found:
            table.add(label(dataset), method, ABSENT, ABSENT, failure(own) or ABSENT, ABSENT)
            continue
        best = found[0].other
        means = [figure_cell(one.mean, metric) for one in (best, own)]
        position = f"{place} of {len(found) + 1}"
        table.add(
            label(dataset), method, best.method, *means, _ranks(found), position, *_counts(found)
        )
    if len(matches) > len(places):
        table.rule()
        for method, ranks in places.items():
            every = [match for (_, m), found in matches.items() if m == method for match in found]
            table.add(
                "all", method, "", "", "", "", f"mean {number(fmean(ranks), 1)}", *_counts(every)
            )
        table.totals = len(places)
    table.notes += [
        "Ranks: all that the tests leave possible. By mean: 1 plus the number of stored methods "
        "with a better mean, which within those ranks may be chance.",
        f"Better, worse: how many of them it beats, and loses to, with Holm's p below {ALPHA}.",
    ]
    return table


def _ranks(found: Sequence[Match]) -> str:
    outcomes = [match.outcome for match in found]
    first, last = 1 + outcomes.count("worse"), 1 + len(found) - outcomes.count("better")
    return f"{first} to {last}" if first < last else str(first)


def _counts(found: Sequence[Match]) -> list[str]:
    outcomes = [match.outcome for match in found]
    return [str(outcomes.count(word)) for word in ("better", "undecided", "worse")]

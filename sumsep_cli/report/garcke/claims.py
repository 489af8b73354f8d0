"""Garcke's claims, each tested on our runs and, for comparison, on his own tables."""

from collections.abc import Iterator

import numpy as np

from sumsep_cli.bench.analysis.published import published
from sumsep_cli.bench.analysis.statistics import ALPHA
from sumsep_cli.bench.analysis.summary import rank, rivals
from sumsep_cli.bench.experiments.result import QUICK_LABEL, Result
from sumsep_cli.datasets.catalogue.entries import label
from sumsep_cli.report.garcke.tables import VARIANTS
from sumsep_cli.report.render.table import Table
from sumsep_cli.report.render.text import ABSENT, number
from sumsep_cli.report.significance import compare_on_set

SOLVERS = ("bfgs", "lbfgs", "cg", "trust")
# A claim, the experiments that test it, and the pairs of methods of which the first should win.
CONTESTS = [
    (
        "AMP beats GMP (Table 1)",
        ["table1"],
        [(f"sumsep-{loss}-global", f"sumsep-{loss}-global-gmp") for loss in ("ll", "hh")],
    ),
    (
        "AMP beats GMP (same solver and grid)",
        ["solvers"],
        [(f"amp-{solver}", f"gmp-{solver}") for solver in SOLVERS],
    ),
    (
        "LL beats HH",
        ["table2", "table3"],
        [(f"sumsep-ll-{reg}", f"sumsep-hh-{reg}") for reg in ("local", "global")],
    ),
    (
        "local beats global",
        ["table2", "table3"],
        [(f"sumsep-{loss}-local", f"sumsep-{loss}-global") for loss in ("ll", "hh")],
    ),
]
PAPER_SETS = 10


def claims(results: list[Result]) -> list[Table]:
    """The tables that these results can fill."""
    by_name = {result.name: result.part("main") for result in results}
    tables = [
        _contests(by_name),
        *_standing([by_name[n] for n in ("table2", "table3") if n in by_name]),
    ]
    for table in tables if any(result.quick for result in results) else []:
        table.title = QUICK_LABEL + table.title
    return [table for table in tables if table.rows]


def _contests(results: dict[str, Result]) -> Table:
    header = ["claim", "outcome", "wins", "mean difference", "clear wins", "clear losses"]
    header += ["published wins", "published difference"]
    table = Table("claims", "Garcke's claims about his variants", header, labels=2)
    for claim, names, pairs in CONTESTS:
        cells = [
            (results[name], dataset, pair)
            for name in names
            if name in results
            for dataset in results[name].datasets
            for pair in pairs
        ]
        tests = [
            test
            for result, dataset, pair in cells
            if (test := compare_on_set(result, dataset, *pair))
        ]
        if not tests:
            continue
        ours = np.array([test.difference for test in tests])
        clear = np.array([test.p < ALPHA for test in tests])
        papers = ([published(dataset, method) for method in pair] for _, dataset, pair in cells)
        theirs = np.array(
            [first.mean - second.mean for first, second in papers if first and second]
        )
        complete = len(tests) == len(cells) and {*names} <= {*results} and not np.isnan(ours).any()
        signs = {bool((ours < 0).mean() > 0.5), bool(ours.mean() < 0)}
        outcome = "mixed" if len(signs) > 1 else _outcome(signs.pop())
        table.add(
            *(claim, outcome if complete else "incomplete", *_tally(ours)),
            *(str((clear & (ours < 0)).sum()), str((clear & (ours > 0)).sum()), *_tally(theirs)),
        )
    table.notes.append(
        "Each contest is two variants on one set; the difference is in points of mean error, first "
        "minus second. A claim holds if the first wins most contests and the mean difference is "
        f"negative, and is mixed if only one of these is so. Clear: p below {ALPHA} in the t-test."
    )
    return table


def _tally(differences: np.ndarray) -> list[str]:
    if not len(differences):
        return [ABSENT, ABSENT]
    wins = f"{(differences < 0).sum()} of {len(differences)}"
    return [wins, number(differences.mean(), signed=True)]


def _outcome(holds: bool) -> str:
    return "holds" if holds else "fails"


def _standing(results: list[Result]) -> list[Table]:
    header = [
        "data set",
        "best variant",
        "median",
        "rank",
        "svm median",
        "below svm",
        "published rank",
    ]
    title = "The best variant on each set, by median error (%)"
    detail = Table("claims-best-variant", title, header, labels=2)
    ranks, below_svm = [], []
    for dataset, variant, median, place, svm in _best_variants(results):
        ranks.append(place)
        below_svm.append(rank(svm, [median]) == 2)
        papers = filter(None, (published(dataset, name) for name in VARIANTS))
        theirs = min(paper.median_rank or 0 for paper in papers)
        figures = [number(median), str(place), number(svm), "yes" if below_svm[-1] else "no"]
        detail.add(label(dataset), variant, *figures, str(theirs))
    detail.notes.append(
        "As in the paper, the variant is picked by its test median, which flatters it. Our ranks "
        "are among our own baselines on the same splits; the paper's among Meyer's 17 methods."
    )
    header = ["claim", "outcome", "sets in our runs", "sets claimed"]
    title = "Garcke's claims about the best variant's median"
    summary = Table("claims-standing", title, header, labels=2)
    for claim, count, claimed in [
        ("in the top five", sum(place <= 5 for place in ranks), PAPER_SETS),
        ("in the top three", sum(place <= 3 for place in ranks), 8),
        ("better than the SVM", sum(below_svm), 6),
    ]:
        outcome = _outcome(count >= claimed) if len(ranks) == PAPER_SETS else "incomplete"
        summary.add(claim, outcome, f"{count} of {len(ranks)}", f"{claimed} of {PAPER_SETS}")
    return [summary, detail] if ranks else []


def _best_variants(results: list[Result]) -> Iterator[tuple[str, str, float, int, float]]:
    """Per set: its best variant, that one's median and rank, and the SVM's median."""
    for result in results:
        summaries = result.summaries()
        for dataset in result.datasets:
            found = filter(None, (summaries.get((dataset, variant)) for variant in VARIANTS))
            best = min(
                (one for one in found if not one.failed), key=lambda one: one.median, default=None
            )
            svm = summaries.get((dataset, "svm"))
            if best and svm:
                others = rivals(summaries, best, result.baselines)
                if place := rank(best.median, (other.median for other in others)):
                    yield dataset, best.method, best.median, place, svm.median

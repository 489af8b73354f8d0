"""How our means agree with the published ones: the cells of a table, and the totals."""

from collections import Counter
from collections.abc import Collection

from sumsep_cli.bench.analysis.published import PROTOCOLS, VERDICTS, JudgedCell, figures
from sumsep_cli.bench.experiments.result import Result
from sumsep_cli.bench.experiments.verdicts import judged_cells
from sumsep_cli.datasets.catalogue.entries import label
from sumsep_cli.report.render.cells import mean_cell
from sumsep_cli.report.render.table import Table
from sumsep_cli.report.render.text import ABSENT, number

VERDICT_HEADER = ["diff.", "margin", "verdict"]
OTHER_PROTOCOL = "There is no verdict where the protocol or the number of runs is not the paper's."
THE_TEST = (
    "A mean is worse or better if Welch's t-test at 5% says so, beyond the paper's rounding; the "
    "margin is the largest difference that it allows. The units are the repeats or the splits, and "
    "our sd stands in where the paper prints none. The tests are not adjusted for their number. "
    "Matches means that no difference was shown, not that there is none."
)


def verdict_cells(cell: JudgedCell | None) -> list[str]:
    """The columns of VERDICT_HEADER."""
    if cell is None:
        return [ABSENT] * len(VERDICT_HEADER)
    return [number(cell.difference, signed=True), number(cell.by_chance), cell.verdict]


def verdict_notes(table: Table) -> list[str]:
    column = table.header.index("verdict")
    unjudged = {row[0] for row in table.rows if row[column] == ABSENT}
    doubts = _doubts(unjudged)
    return [THE_TEST, *doubts, *[OTHER_PROTOCOL] * (len(unjudged) > len(doubts))]


def _doubts(labels: Collection[str]) -> list[str]:
    reasons = {label(name): reason for name, reason in figures()["doubtful_data"].items()}
    return [
        f"There is no verdict on {name}: {reasons[name]}." for name in reasons if name in labels
    ]


def agreement(results: list[Result]) -> list[Table]:
    """The totals for each source, then the cells that are worse.

    A published cell counts once, though experiments share some.
    """
    cells = {key: cell for result in results[::-1] for key, cell in judged_cells(result).items()}
    order = VERDICTS[::-1]
    header = ["source", "cells", *order, "margins", "ours higher", "largest miss", "in"]
    totals = Table("verdicts", "Our mean errors against the published ones", header)
    header = ["data set", "method", "our mean", "published mean", *VERDICT_HEADER]
    worse = Table("worse", "The cells that are significantly worse", header, labels=2)
    for source in PROTOCOLS:
        found = [cell for cell in cells.values() if cell.paper.source == source]
        if not found:
            continue
        tally = Counter(cell.verdict for cell in found)
        counts = [str(len(found)), *(str(tally[verdict]) for verdict in order)]
        totals.add(source, *counts, _margins(found), *_misses(found))
        for cell in (cell for cell in found if cell.verdict == "worse"):
            means = [mean_cell(cell.own), number(cell.paper.mean)]
            worse.add(label(cell.own.dataset), cell.own.method, *means, *verdict_cells(cell))
    totals.notes += [
        "Each published cell counts once. Ours higher: the cells in which our error is above the "
        "published one at all. The largest miss is in points of error.",
        THE_TEST,
        *_doubts({label(name) for result in results if result.judged for name in result.datasets}),
    ]
    if missing := sorted({label(name) for result in results for name in result.unavailable}):
        totals.notes.append(f"Unavailable, and so not counted: {', '.join(missing)}.")
    return [table for table in (totals, worse) if table.rows]


def _margins(cells: list[JudgedCell]) -> str:
    margins = [cell.by_chance for cell in cells if not cell.own.failed] or [float("nan")]
    return " to ".join(dict.fromkeys([number(min(margins)), number(max(margins))]))


def _misses(cells: list[JudgedCell]) -> list[str]:
    """How many of our means are higher, the largest excess, and its cell."""
    higher = [cell for cell in cells if cell.difference > 0]
    if not higher:
        return ["0", ABSENT, ABSENT]
    largest = max(higher, key=lambda cell: cell.difference)
    place = f"{largest.own.method} on {label(largest.own.dataset)}"
    return [str(len(higher)), number(largest.difference, signed=True), place]

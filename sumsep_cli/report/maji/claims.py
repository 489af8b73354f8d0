"""Maji's claims, each tested on our runs."""

from collections.abc import Sequence

import numpy as np

from sumsep_cli.bench.analysis.statistics import ALPHA
from sumsep_cli.bench.experiments.result import Result
from sumsep_cli.datasets.catalogue.entries import label
from sumsep_cli.report.cells import UNAVAILABLE, mean_cell, p_cell
from sumsep_cli.report.maji.methods import (
    ADDITIVE,
    CAPTIONS,
    LINEAR,
    RAND1,
    RAND2,
    mean_error,
    rbf_lead,
    widest_gaps,
)
from sumsep_cli.report.render.table import Table
from sumsep_cli.report.render.text import number
from sumsep_cli.report.significance import compare_on_set

CLOSED_SHARE = 0.75
SCHEME_RULE = (
    "Rand 2 beats Rand 1 if it has the lower mean error in most contests and on average; if only "
    "one of these is so, the outcome is mixed. Ties are left out: with two features the schemes "
    "draw the same directions."
)


def claims(result: Result) -> Table:
    """For the splits of Figure 2."""
    table = Table(
        f"{result.name}-claims",
        f"{result.title}. Claims",
        ["claim", "outcome", "evidence"],
        labels=3,
    )
    known = not any(np.isnan(rbf_lead(result, dataset)) for dataset in result.datasets)
    standings = {dataset: standing_against_linear(result, dataset) for dataset in result.datasets}
    worse = [label(dataset) for dataset, found in standings.items() if found == "clearly worse"]
    better = sum(found == "clearly better" for found in standings.values())
    table.add(
        "Piecewise linear is never clearly worse than linear",
        "fails" if worse else "holds" if all(standings.values()) else "incomplete",
        f"clearly better on {better} of {len(standings)} sets, "
        f"clearly worse on {', '.join(worse) or 'none'}",
    )
    widest = widest_gaps(result)
    for method in (RAND1, RAND2):
        shares = np.array([share_closed(result, dataset, method) for dataset in widest])
        closed = shares >= CLOSED_SHARE
        outcome = "holds" if closed.all() else "mixed" if closed.any() else "fails"
        table.add(
            f"{CAPTIONS[method]} closes the gap to the RBF SVM",
            outcome if known and widest and not np.isnan(shares).any() else "incomplete",
            f"closed on {closed.sum()} of {len(widest)} sets, narrowed on {(shares > 0).sum()}",
        )
    for scope, datasets in (("the widest gaps", widest), ("all sets", result.datasets)):
        outcome, evidence = scheme_contest(result, datasets, [(RAND1, RAND2)])
        table.add(f"Rand 2 beats Rand 1, on {scope}", outcome if known else "incomplete", evidence)
    table.notes += [
        f"A gap counts as closed when {CLOSED_SHARE:.0%} of it is gone. The gaps are the widest in "
        "these same runs, which flatters the projections a little.",
        SCHEME_RULE,
    ]
    return table


def share_closed(result: Result, dataset: str, method: str) -> float:
    """The part of the RBF SVM's lead over the additive model that `method` takes back."""
    return 1 - rbf_lead(result, dataset, method) / rbf_lead(result, dataset)


def scheme_contest(
    result: Result, datasets: Sequence[str], pairs: Sequence[tuple[str, str]]
) -> tuple[str, str]:
    """The outcome and evidence of "Rand 2 beats Rand 1", over pairs of (Rand 1, Rand 2) methods."""
    differences = np.array(
        [
            mean_error(result, dataset, rand2) - mean_error(result, dataset, rand1)
            for dataset in datasets
            for rand1, rand2 in pairs
        ]
    )
    decided = differences[abs(differences) > 1e-9]
    if not len(decided):
        return "incomplete", "no contest"
    wins = int((decided < 0).sum())
    signs = int(2 * wins > len(decided)) + int(decided.mean() < 0)
    return (
        "incomplete" if np.isnan(differences).any() else ("fails", "mixed", "holds")[signs],
        f"wins {wins} of {len(decided)}, mean difference {number(decided.mean(), signed=True)}",
    )


def standing_against_linear(result: Result, dataset: str) -> str:
    """Empty where it cannot be told.

    The corrected t-test has little power when test parts are large, and alone would make "never
    clearly worse" hard to refute. So a difference beyond the linear SVM's spread counts too.
    """
    test = compare_on_set(result, dataset, ADDITIVE, LINEAR)
    if test is None or np.isnan(test.p):
        return ""
    if test.p >= ALPHA and abs(test.difference) <= result.summaries()[dataset, LINEAR].sd:
        return "level"
    return "clearly worse" if test.difference > 0 else "clearly better"


def against_linear(result: Result) -> Table:
    header = ["data set", CAPTIONS[LINEAR], CAPTIONS[ADDITIVE], "difference", "p", "standing"]
    title = f"{result.title}. Piecewise linear against linear: mean test error (%) and sd"
    table = Table(f"{result.name}-against-linear", title, header, appendix=True)
    for dataset in result.datasets:
        if (test := compare_on_set(result, dataset, ADDITIVE, LINEAR)) is None:
            table.add(label(dataset), UNAVAILABLE)
            continue
        table.add(
            label(dataset),
            *(mean_cell(result.summaries()[dataset, method]) for method in (LINEAR, ADDITIVE)),
            number(test.difference, signed=True),
            p_cell(test.p),
            standing_against_linear(result, dataset),
        )
    table.notes.append(
        f"Clearly: the difference exceeds the linear SVM's sd, or p is below {ALPHA} in the "
        "corrected resampled t-test."
    )
    return table

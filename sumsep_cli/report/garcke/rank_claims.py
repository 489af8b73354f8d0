"""Garcke's claims about the rank of his best variant, by median, among a panel of methods."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from sumsep_cli.bench.analysis.outcomes import INCOMPLETE, outcome
from sumsep_cli.bench.analysis.published import published
from sumsep_cli.bench.analysis.statistics import resampled_medians
from sumsep_cli.bench.analysis.summary import Summary, rivals
from sumsep_cli.bench.experiments.result import Result
from sumsep_cli.datasets.catalogue.entries import label
from sumsep_cli.report.garcke.panels import Panel, unfitted_notes
from sumsep_cli.report.garcke.tables import VARIANTS
from sumsep_cli.report.render.table import Table
from sumsep_cli.report.render.text import number
from sumsep_cli.tasks.metrics import METRICS

PAPER_SETS, DRAWS = 10, 1000


@dataclass(frozen=True)
class Standing:
    """The best variant on one set. Each array holds the observed value, then the resampled ones."""

    best: Summary
    svm: Summary
    rivals: int
    rank: np.ndarray  # tied methods share the best rank, as in the paper
    ties: np.ndarray
    against_svm: np.ndarray  # the sign of its median minus the SVM's


def rank_claims(results: list[Result], panel: Panel) -> list[Table]:
    """The three claims, and the standing on each set; none if the panel has no runs."""
    standings = list(_standings(results, panel))
    if not standings:
        return []
    complete = len(standings) == PAPER_SETS and not any(result.quick for result in results)
    by_set = _by_set(standings, panel)
    by_set.notes += unfitted_notes(results, panel.methods)
    return [_summary(standings, panel, complete), by_set]


def _standings(results: list[Result], panel: Panel) -> Iterator[Standing]:
    # NumPy keeps this generator's stream fixed, so the committed page does not move.
    random = np.random.RandomState(0)
    for result in results:
        summaries = result.summaries()
        for dataset in result.datasets:
            if (svm := summaries.get((dataset, panel.svm))) is None or svm.failed:
                continue
            variants = rivals(summaries, svm, VARIANTS)
            if len(variants) < len(VARIANTS):
                continue
            others = [svm, *rivals(summaries, svm, panel.methods)]
            values = np.array([own.values for own in (*variants, *others)])
            resampled = resampled_medians(values, svm.groups, DRAWS, random)
            medians = METRICS["error"].as_loss(np.vstack([np.median(values, axis=1), resampled]))
            ours, theirs = np.hsplit(medians, [len(variants)])
            signs = np.sign(ours.min(axis=1, keepdims=True) - theirs)
            rank, ties = 1 + (signs > 0).sum(axis=1), (signs == 0).sum(axis=1)
            yield Standing(variants[ours[0].argmin()], svm, len(others), rank, ties, signs[:, 0])


def _interval(values: np.ndarray) -> tuple[int, int]:
    """The middle 95% of the resampled values, widened if need be to hold the observed one."""
    low, high = np.quantile(values[1:], [0.025, 0.975], method="inverted_cdf")
    return int(min(low, values[0])), int(max(high, values[0]))


def _summary(standings: list[Standing], panel: Panel, complete: bool) -> Table:
    header = ["claim", "outcome", "sets claimed", "sets in our runs", "95% interval"]
    header += ["sets if ties count against"]
    title = f"Garcke's claims about the best variant's median, among {panel.description}"
    table = Table(f"claims-ranks-{panel.name}", title, header, labels=2)
    rank = np.array([one.rank for one in standings])
    last = rank + np.array([one.ties for one in standings])
    signs = np.array([one.against_svm for one in standings])
    # Per set and draw: whether the claim is met, met or undecided, and met with no tie's help.
    for claim, claimed, met, possible, untied in [
        ("In the top five", PAPER_SETS, rank <= 5, rank <= 5, last <= 5),
        ("In the top three", 8, rank <= 3, rank <= 3, last <= 3),
        ("Better than the SVM", 6, signs < 0, signs <= 0, signs < 0),
    ]:
        low, high = _interval(met.sum(axis=0))[0], _interval(possible.sum(axis=0))[1]
        table.add(
            claim,
            outcome(low >= claimed, high < claimed) if complete else INCOMPLETE,
            f"{claimed} of {PAPER_SETS}",
            f"{met[:, 0].sum()} of {len(standings)}",
            f"{low} to {high}",
            str(untied[:, 0].sum()),
        )
    table.notes.append(
        f"The interval is from {DRAWS:,} bootstrap samples of the repeats. A claim holds if all of "
        "it reaches the claimed number, and fails if none of it does. Tied methods share the best "
        "rank, as in the paper. A tie with the SVM is no win, and no evidence against one: it "
        "counts only towards the interval's upper end."
    )
    return table


def _by_set(standings: list[Standing], panel: Panel) -> Table:
    header = ["data set", "best variant", "median", "svm median", "rank", "95% interval"]
    header += ["tied with", "methods in the panel", "published rank"]
    title = f"The best variant on each set by median error (%), among {panel.description}"
    table = Table(f"claims-best-variant-{panel.name}", title, header, labels=2)
    for one in standings:
        papers = (published(one.best.dataset, name) for name in VARIANTS)
        theirs = min((paper.median_rank or 0 for paper in papers if paper), default=None)
        table.add(
            *(label(one.best.dataset), one.best.method),
            *(number(one.best.median), number(one.svm.median)),
            *(str(one.rank[0]), "{} to {}".format(*_interval(one.rank)), str(one.ties[0])),
            *(str(one.rivals), number(theirs, 0)),
        )
    table.notes.append(
        "As in the paper, the variant is picked by its test median, which flatters it. The "
        "published rank is among Meyer's own runs, on his splits."
    )
    return table

"""Tables and the diagram that say whether methods differ."""

import numpy as np
import pandas as pd

from sumsep_cli.bench.analysis.statistics import ALPHA, PairedTest, duels, friedman, paired_test
from sumsep_cli.bench.analysis.summary import as_loss
from sumsep_cli.bench.experiments.result import Result
from sumsep_cli.datasets.catalogue.entries import label
from sumsep_cli.report.cells import p_cell
from sumsep_cli.report.exhibits import Exhibit, Picture
from sumsep_cli.report.render.rank_diagram import rank_diagram
from sumsep_cli.report.render.table import Strong, Table
from sumsep_cli.report.render.text import number


def rankable_losses(result: Result, metric: str = "error") -> pd.DataFrame:
    """Mean losses, a row per set and a column per method, with no gap; a failure is infinite.

    Where not every method ran on every set, this is the largest block of some method's sets.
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


def compare_on_set(result: Result, dataset: str, first: str, second: str) -> PairedTest | None:
    """The t-test on the runs that both methods have."""
    one, other = (result.summaries().get((dataset, method)) for method in (first, second))
    if one is None or other is None:
        return None
    _, own, theirs = np.intersect1d(one.splits, other.splits, return_indices=True)
    ratio = next(block.test_to_train for block in result.blocks if block.dataset == dataset)
    return paired_test(one.values[own], other.values[theirs], ratio) if len(own) else None


def per_set_tests(result: Result) -> list[Table]:
    """The first method against each of the others, set by set."""
    first, *others = result.methods
    header = ["data set", "against", "test", "runs", "difference", "95% interval", "p"]
    title = f"{result.title}. Error of {first} minus that of each other method"
    table = Table(f"{result.name}-tests", title, header, labels=3, appendix=True)
    for block in result.blocks:
        tests = {other: compare_on_set(result, block.dataset, first, other) for other in others}
        if any(tests.values()):
            table.rule()
        for other, test in tests.items():
            if test is None:
                continue
            low, high = (number(test.difference + s * test.margin, signed=True) for s in (-1, 1))
            table.add(
                *(label(block.dataset), other, "corrected" if block.test_to_train else "paired"),
                *(str(test.runs), number(test.difference, signed=True)),
                *(low if np.isnan(test.margin) else f"[{low}, {high}]", _marked(test.p)),
            )
    table.notes.append(
        "Corrected: the resampled t-test, for runs that share rows. Paired: the plain t-test, "
        "for independent draws. These p-values are not adjusted for the number of tests."
    )
    return [table] if table.rows else []


def _marked(p: float) -> str:
    return Strong(p_cell(p)) if p < ALPHA else p_cell(p)

"""The layout of the experiment `modern`: all sets together, the held-out ones, and the ten."""

import numpy as np

from sumsep_cli.bench.analysis.published import figures, published
from sumsep_cli.bench.experiments.result import Result
from sumsep_cli.datasets.catalogue.entries import label
from sumsep_cli.report.comparison import compare, metric_table, renamed, with_all_runs
from sumsep_cli.report.garcke.tables import VARIANTS
from sumsep_cli.report.render.cells import UNAVAILABLE, mean_cell, spread_notes
from sumsep_cli.report.render.exhibits import Exhibit
from sumsep_cli.report.render.table import Table
from sumsep_cli.report.render.text import number
from sumsep_cli.report.significance import across_sets, per_set_tests

HELD_OUT, TEN = "held-out", "ten"


def modern(result: Result) -> list[Exhibit]:
    exhibits = compare(result.part(*(part for part in result.parts if part != TEN)))
    apart: list[Exhibit] = []
    if TEN in result.parts:
        ten = renamed(result.part(TEN), TEN, "on the paper's ten sets")
        apart += [_beside_the_best_published(ten), *per_set_tests(ten)]
    if HELD_OUT in result.parts:
        subtitle = "on the sets held out from the design of auto"
        held_out = with_all_runs(renamed(result.part(HELD_OUT), HELD_OUT, subtitle))
        apart += [metric_table(held_out), *across_sets(held_out)]
    return [*exhibits[:3], *apart, *exhibits[3:]]


def _beside_the_best_published(result: Result) -> Table:
    header = ["data set", "runs", *result.methods]
    header += ["published: LL local", "published: Garcke's best", "published: Meyer's best"]
    table = Table(result.name, f"{result.title}. Test error (%), mean", header)
    summaries, means = result.summaries(), []
    for dataset in result.datasets:
        if dataset in result.unavailable:
            table.add(label(dataset), UNAVAILABLE)
            continue
        row = [summaries[dataset, method] for method in result.methods]
        variants = [getattr(published(dataset, name), "mean", np.nan) for name in VARIANTS]
        meyer = figures()["best_other"].get(dataset, {}).get("mean", np.nan)
        papers = [variants[0], min(variants), meyer]
        means.append([*(own.mean for own in row), *papers])
        table.add(label(dataset), str(row[0].runs), *map(mean_cell, row), *map(number, papers))
    if means:
        table.rule()
        table.add("average", "", *map(number, np.mean(means, axis=0)))
        table.totals = 1
    table.notes += spread_notes(summaries.values())
    table.notes.append(
        "The published figures are from other splits, so they are context and not opponents. The "
        "last two columns take the best of Garcke's 4 variants and of Meyer's 17 methods on each "
        "set, by test error."
    )
    return table

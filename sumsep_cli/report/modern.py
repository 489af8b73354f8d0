"""The layout of the experiment `modern`: real, generated and held-out sets apart, and then all."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from sumsep_cli.bench.analysis import meyer_panel
from sumsep_cli.bench.analysis.published import figures, published
from sumsep_cli.bench.analysis.summary import Summary, rank, rivals, summarise
from sumsep_cli.bench.experiments.result import DatasetBlock, Result
from sumsep_cli.datasets.catalogue.entries import entries, label
from sumsep_cli.report.comparison import compare, metric_table, renamed, with_all_runs
from sumsep_cli.report.garcke.tables import VARIANTS
from sumsep_cli.report.render.cells import UNAVAILABLE, mean_cell, rank_cell, spread_notes
from sumsep_cli.report.render.exhibits import Exhibit
from sumsep_cli.report.render.table import Table
from sumsep_cli.report.render.text import ABSENT, number
from sumsep_cli.report.significance import across_sets, per_set_tests

HELD_OUT, BASELINES, TEN = "held-out", "baselines", "ten"
# Random draws from a known distribution, as are the sets that the catalogue generates.
DRAWN = ("raetsch/banana", "raetsch/ringnorm", "raetsch/twonorm", "raetsch/waveform")
# Rätsch's versions of problems that Meyer has too.
REPEATS = {
    "raetsch/diabetis": "meyer/diabetis",
    "raetsch/german": "meyer/credit",
    "raetsch/heart": "meyer/heart1",
    "raetsch/ringnorm": "meyer/ringnorm",
    "raetsch/titanic": "meyer/titanic",
    "raetsch/twonorm": "meyer/twonorm",
}
UNLIKE = "auto is a blend of its folds' fits. Every other method is one refit at its best setting."


def modern(result: Result) -> list[Exhibit]:
    together = result.part(*(part for part in result.parts if part not in (BASELINES, TEN)))
    together = replace(together, baselines=[])
    apart = [*_of_one_kind(together, generated=False), *_of_one_kind(together, generated=True)]
    if HELD_OUT in result.parts:
        subtitle = "on the sets held out from the design of auto"
        held_out = with_all_runs(renamed(result.part(HELD_OUT), HELD_OUT, subtitle))
        apart += [metric_table(held_out), *across_sets(held_out)]
    if BASELINES in result.parts:
        panel = renamed(result.part(BASELINES), BASELINES, "against the Python baselines")
        every = replace(metric_table(renamed(panel, "all", "one by one")), appendix=True)
        apart += [_beside_the_best_baseline(panel), every]
    if TEN in result.parts:
        ten = renamed(result.part(TEN), TEN, "on the paper's ten sets")
        apart += [_beside_meyer_and_garcke(ten), *per_set_tests(ten)]
    return [*apart, *compare(together)]


def _is_generated(dataset: str) -> bool:
    return dataset in DRAWN or bool(getattr(entries().get(dataset), "generator", None))


def _of_one_kind(result: Result, generated: bool) -> list[Exhibit]:
    """The real or the generated sets, with each problem once."""
    names = [name for name in result.datasets if _is_generated(name) == generated]
    repeats = [name for name in names if REPEATS.get(name) in names]
    blocks = [block for block in result.blocks if block.dataset in {*names} - {*repeats}]
    if not blocks:
        return []
    runs = result.runs[result.runs["dataset"].isin([block.dataset for block in blocks])]
    kind = "generated" if generated else "real"
    own = renamed(replace(result, blocks=blocks, runs=runs), kind, f"on the {kind} sets")
    own = with_all_runs(own)
    table = metric_table(own)
    if repeats:
        listed = ", ".join(map(label, repeats))
        table.notes.append(f"Left out, as versions of problems that are here already: {listed}.")
    table.notes.append(UNLIKE)
    log_loss = [replace(metric_table(own, "logloss"), appendix=True)]
    return [table, *across_sets(own), *(one for one in log_loss if one.name != table.name)]


def _beside_the_best_baseline(result: Result) -> Table:
    """The first method against whichever baseline has the least test error on each set."""
    first = result.methods[0]
    header = ["data set", "runs", first, "best baseline", "its name", f"rank of {first}"]
    table = Table(result.name, f"{result.title}. Test error (%), mean", header)
    summaries, means = result.summaries(), []
    for dataset in result.datasets:
        if dataset in result.unavailable:
            table.add(label(dataset), UNAVAILABLE)
            continue
        own = summaries[dataset, first]
        others = rivals(summaries, own, result.baselines)
        least = _least_mean(others)
        names = ", ".join(other.method for other in others if other.mean == least) or ABSENT
        place = rank_cell(rank(own.mean, (other.mean for other in others)))
        means.append([own.mean, least])
        table.add(
            label(dataset), str(own.runs), mean_cell(own, spread=False), number(least), names, place
        )
    _add_average(table, means)
    table.notes.append(
        f"The best of {len(result.baselines)} baselines is chosen on each set by its test error, "
        "which flatters it. Rank: 1 plus the number of baselines with a lower mean."
    )
    return table


def _beside_meyer_and_garcke(result: Result) -> Table:
    header = ["data set", "runs", *result.methods, "best of 17 in R"]
    header += ["published: LL local", "published: Garcke's best", "published: Meyer's best"]
    table = Table(result.name, f"{result.title}. Test error (%), mean", header)
    summaries, means = result.summaries(), []
    for block in result.blocks:
        dataset = block.dataset
        if block.unavailable:
            table.add(label(dataset), UNAVAILABLE)
            continue
        row = [summaries[dataset, method] for method in result.methods]
        variants = [getattr(published(dataset, name), "mean", np.nan) for name in VARIANTS]
        meyer = figures()["best_other"].get(dataset, {}).get("mean", np.nan)
        context = [_best_in_r(block), variants[0], min(variants), meyer]
        means.append([*(own.mean for own in row), *context])
        table.add(label(dataset), str(row[0].runs), *map(mean_cell, row), *map(number, context))
    _add_average(table, means)
    table.notes += spread_notes(summaries.values())
    table.notes.append(
        "Meyer's 17 methods in R ran on these splits, tuned on one holdout by error. The published "
        "figures are from other splits, so they are context and not opponents. Each best is "
        "chosen on each set by test error, Garcke's among his 4 variants."
    )
    return table


def _best_in_r(block: DatasetBlock) -> float:
    """NaN unless R's recorded runs are on the block's splits."""
    splits = block.dataset, block.digest, block.settings
    if meyer_panel.mismatch(*splits):
        return np.nan
    runs = meyer_panel.r_runs(*splits).assign(seconds=np.nan, converged=True)
    return _least_mean(summarise(runs).values())


def _least_mean(summaries: Iterable[Summary]) -> float:
    return min((own.mean for own in summaries if not own.failed), default=np.nan)


def _add_average(table: Table, means: list[list[float]]) -> None:
    if means:
        table.rule()
        table.add("average", "", *map(number, np.mean(means, axis=0)))
        table.totals = 1

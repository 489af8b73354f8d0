"""Maji's Figure 1: the error and training time of the exact solver and of Pegasos."""

import numpy as np

from sumsep_cli.bench.analysis.published import figures, published
from sumsep_cli.bench.experiments.result import Result
from sumsep_cli.bench.experiments.verdicts import judged_cells
from sumsep_cli.datasets.catalogue.entries import label
from sumsep_cli.report.agreement import VERDICT_HEADER, verdict_cells, verdict_notes
from sumsep_cli.report.render.cells import UNAVAILABLE, mean_cell, spread_notes
from sumsep_cli.report.render.exhibits import Exhibit
from sumsep_cli.report.render.table import Table
from sumsep_cli.report.render.text import number, significant

SOLVERS = {"exact": "additive-exact", "pegasos": "additive-pegasos"}


def pegasos_and_exact(result: Result) -> list[Exhibit]:
    return [_errors(result), _times(result.part("main"))]


def _errors(result: Result) -> Table:
    header = ["data set", "solver", "runs", "our mean (sd)", "published", *VERDICT_HEADER]
    header += ["more runs", "their mean (sd)"]
    table = Table(result.name, f"{result.title}. Test error (%)", header, labels=2)
    main, longer = result.part("main").summaries(), result.part("longer").summaries()
    judged = judged_cells(result)
    for dataset in result.datasets:
        table.rule()
        if dataset in result.unavailable:
            table.add(label(dataset), UNAVAILABLE)
        for solver, method in SOLVERS.items():
            if (own := main.get((dataset, method))) is None:
                continue
            paper = getattr(published(dataset, method), "mean", None)
            compared = [number(paper, 0), *verdict_cells(judged.get((dataset, method)))]
            more = longer.get((dataset, method))
            beside = [str(more.runs), mean_cell(more)] if more else []
            table.add(label(dataset), solver, str(own.runs), mean_cell(own), *compared, *beside)
    table.notes += [*spread_notes(main.values()), *verdict_notes(table)]
    table.notes.append(
        "The paper prints whole percents. The last two columns add further splits, to show the "
        "noise in a mean of five, and decide no verdict."
    )
    return table


def _times(result: Result) -> Table:
    header = ["data set", "exact", "Pegasos", "ratio"]
    header += ["published CVX", "published Pegasos", "published ratio"]
    title = f"{result.title}. Training time in seconds, summed over the splits"
    table = Table(f"{result.name}-seconds", title, header)
    timed = []
    for dataset in result.datasets:
        if dataset in result.unavailable:
            table.add(label(dataset), UNAVAILABLE)
            continue
        ours, paper = result.details.get(dataset, {}), figures()["maji_figure1"].get(dataset, {})
        seconds = [ours.get(method, np.nan) for method in SOLVERS.values()]
        timed.append(seconds + [paper.get(f"{solver}_seconds", np.nan) for solver in SOLVERS])
        table.add(label(dataset), *_time_cells(*timed[-1]))
    if timed:
        table.rule()
        table.add(f"total of {len(timed)}", *_time_cells(*np.sum(timed, axis=0)))
        table.totals = 1
    table.notes.append(
        "Ours are single fits at the selected lambda, on one core. The published times are from "
        "MATLAB in 2008. Their exact solver is a general one; ours is made for this problem."
    )
    return table


def _time_cells(
    exact: float, pegasos: float, their_exact: float, their_pegasos: float
) -> list[str]:
    # A coarse clock can read zero for a fit of a millisecond.
    ours = [significant(value) for value in (exact, pegasos, exact / (pegasos or np.nan))]
    return [
        *ours,
        number(their_exact),
        number(their_pegasos),
        significant(their_exact / their_pegasos),
    ]

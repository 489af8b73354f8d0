"""The layout of the experiment `solvers`: error beside time."""

from sumsep_cli.bench.experiments.result import Result
from sumsep_cli.datasets.catalogue.entries import label
from sumsep_cli.report.render.cells import (
    blocks_of,
    mean_cell,
    mean_heading,
    median_cell,
    spread_notes,
)
from sumsep_cli.report.render.exhibits import Exhibit
from sumsep_cli.report.render.table import Table
from sumsep_cli.report.render.text import significant
from sumsep_cli.report.significance import per_set_tests


def solvers(result: Result) -> list[Exhibit]:
    header = [
        "data set",
        "method",
        "runs",
        mean_heading(result.summaries().values()),
        "median (IQR)",
        "s/run",
    ]
    header += ["relative time", "unconverged"]
    table = Table(result.name, f"{result.title}. Test error (%) and time", header, labels=2)
    summaries = result.summaries()
    for dataset in blocks_of(table, result):
        row = [own for (name, _), own in summaries.items() if name == dataset]
        for own in row:
            relative = significant(own.seconds / row[0].seconds) if row[0].seconds else ""
            errors = [mean_cell(own), median_cell(own)]
            cost = [significant(own.seconds), relative, str(own.unconverged)]
            table.add(label(dataset), own.method, str(own.runs), *errors, *cost)
    table.notes += spread_notes(summaries.values())
    table.notes.append(
        f"Time is on one core, includes selection, and is relative to {result.methods[0]}. "
        "Unconverged: final fits that stopped at their limit on steps."
    )
    return [table, *per_set_tests(result)]

"""The layouts that an experiment may name: each turns its runs into tables and pictures."""

from collections.abc import Callable
from dataclasses import dataclass

from sumsep_cli.bench.experiments.result import Result
from sumsep_cli.errors import unknown_name
from sumsep_cli.report.comparison import comparison
from sumsep_cli.report.garcke.figure1 import factors
from sumsep_cli.report.garcke.remarks import remarks
from sumsep_cli.report.garcke.solvers import solvers
from sumsep_cli.report.garcke.tables import procedures, variants
from sumsep_cli.report.grid_edges import edges_table, unconverged_table
from sumsep_cli.report.maji.figure1 import pegasos_and_exact
from sumsep_cli.report.maji.figure2 import classifiers
from sumsep_cli.report.maji.figure3 import directions
from sumsep_cli.report.maji.figure4 import curves
from sumsep_cli.report.modern import modern
from sumsep_cli.report.render.exhibits import Exhibit
from sumsep_cli.report.studies.descent import descent
from sumsep_cli.report.tabarena import tabarena


@dataclass(frozen=True)
class Layout:
    render: Callable[[Result], list[Exhibit]]
    judged: bool = True  # False where the experiment is no reproduction, and gets no verdicts


def _with_edges(render: Callable[[Result], list[Exhibit]], judged: bool = True) -> Layout:
    return Layout(lambda result: [*render(result), edges_table(result)], judged)


LAYOUTS = {
    "comparison": Layout(comparison),
    "procedures": _with_edges(lambda result: [*procedures(result), unconverged_table(result)]),
    "variants": _with_edges(lambda result: [*variants(result), unconverged_table(result)]),
    "tabarena": Layout(tabarena, judged=False),
    "factors": Layout(factors),
    "solvers": _with_edges(solvers),
    "remarks": _with_edges(remarks, judged=False),
    "descent": Layout(descent, judged=False),
    "modern": _with_edges(modern, judged=False),
    "maji-solvers": _with_edges(pegasos_and_exact),
    "maji-comparison": _with_edges(classifiers),
    "maji-directions": _with_edges(directions),
    "maji-curves": _with_edges(curves),
}


def find_layout(name: str) -> Layout:
    if name not in LAYOUTS:
        raise unknown_name("layout", name, LAYOUTS)
    return LAYOUTS[name]

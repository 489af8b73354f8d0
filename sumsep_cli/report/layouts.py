"""The layouts that an experiment may name."""

from sumsep_cli.errors import unknown_name
from sumsep_cli.report.comparison import comparison
from sumsep_cli.report.exhibits import Layout
from sumsep_cli.report.garcke.figure1 import factors, model_details
from sumsep_cli.report.garcke.solvers import solvers
from sumsep_cli.report.garcke.tables import procedures, variants
from sumsep_cli.report.maji import exhibits as maji
from sumsep_cli.report.modern import modern

LAYOUTS = {
    "comparison": Layout(comparison),
    "procedures": Layout(procedures),
    "variants": Layout(variants),
    "factors": Layout(factors, model_details),
    "solvers": Layout(solvers),
    "modern": Layout(modern, judged=False),
    **maji.LAYOUTS,
}


def find_layout(name: str) -> Layout:
    if name not in LAYOUTS:
        raise unknown_name("layout", name, LAYOUTS)
    return LAYOUTS[name]

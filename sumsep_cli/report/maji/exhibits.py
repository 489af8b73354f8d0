"""The layouts of Maji's four figures."""

from sumsep_cli.report.exhibits import Layout
from sumsep_cli.report.maji.figure1 import solvers, training_times
from sumsep_cli.report.maji.figure2 import comparison
from sumsep_cli.report.maji.figure3 import direction_details, directions
from sumsep_cli.report.maji.figure4 import curves

LAYOUTS = {
    "maji-solvers": Layout(solvers, training_times),
    "maji-comparison": Layout(comparison),
    "maji-directions": Layout(directions, direction_details),
    "maji-curves": Layout(curves),
}

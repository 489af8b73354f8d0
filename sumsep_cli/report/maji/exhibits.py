"""The layouts of Maji's four figures."""

from sumsep_cli.report.exhibits import Layout
from sumsep_cli.report.maji.figure1 import pegasos_and_exact, training_times
from sumsep_cli.report.maji.figure2 import classifiers
from sumsep_cli.report.maji.figure3 import direction_details, directions
from sumsep_cli.report.maji.figure4 import curves

LAYOUTS = {
    "maji-solvers": Layout(pegasos_and_exact, training_times),
    "maji-comparison": Layout(classifiers),
    "maji-directions": Layout(directions, direction_details),
    "maji-curves": Layout(curves),
}

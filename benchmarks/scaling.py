"""Time and error against the rows of threenorm, for one fit of each method."""

from functools import partial
from typing import NamedTuple

from matplotlib.figure import Figure
from sklearn.svm import SVC

from benchmarks.large_fits import lightgbm_model, our_model, threenorm
from benchmarks.measure import best_time
from sumsep_cli.report.render.figures import COLOURS, new_figure
from sumsep_cli.report.render.table import Table
from sumsep_cli.report.render.text import significant

SIZES = (1_000, 3_000, 10_000, 30_000, 100_000, 300_000, 1_000_000, 3_000_000, 10_000_000)
TEST_ROWS = 20_000
LONGEST = 30  # seconds; a method that took longer goes no further
REPEATED_BELOW = 3  # seconds
METHODS = {
    "sumsep": our_model,
    "LightGBM": lightgbm_model,
    "RBF SVM": partial(SVC, cache_size=2000),
}


class Point(NamedTuple):
    method: str
    rows: int
    seconds: float
    error: float


def measure() -> list[Point]:
    (X, y), (X_test, y_test) = threenorm(SIZES[-1], 0), threenorm(TEST_ROWS, 1)
    points = []
    for method, make in METHODS.items():
        for rows in SIZES:
            model = make()
            fit = partial(model.fit, X[:rows], y[:rows])
            seconds = best_time(fit, 1)
            if seconds < REPEATED_BELOW:
                seconds = min(seconds, best_time(fit, 2))
            points.append(Point(method, rows, seconds, 100 * (1 - model.score(X_test, y_test))))
            if seconds > LONGEST:
                break
    return points


def table(points: list[Point]) -> Table:
    table = Table("scaling", "One fit on threenorm", ["Method", "Rows", "Seconds", "Error (%)"])
    for point in points:
        table.add(point.method, f"{point.rows:,}", significant(point.seconds), f"{point.error:.2f}")
    table.notes.append(
        "The line on 1,000,000 rows above times the same fit separately, and tests on 100,000 "
        f"rows in place of {TEST_ROWS:,}. Any gap between the two times comes from the machine."
    )
    return table


def draw(points: list[Point]) -> Figure:
    figure = new_figure(9, 3.6)
    times, errors = figure.subplots(1, 2, sharex=True)
    for method, colour in zip(METHODS, COLOURS, strict=False):
        _, rows, seconds, error = zip(*(p for p in points if p.method == method), strict=True)
        times.loglog(rows, seconds, "o-", color=colour, label=method)
        errors.plot(rows, error, "o-", color=colour)
    times.set(xlabel="training rows (threenorm, 20 features)", ylabel="seconds for one fit")
    errors.set(xlabel="training rows", ylabel="test error (%)")
    times.legend()
    for axes in (times, errors):
        axes.grid(alpha=0.3)
    return figure

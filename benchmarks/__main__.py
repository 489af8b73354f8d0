"""`make bench`: every benchmark but `auto`'s suite, written to benchmarks/results/README.md."""

from benchmarks import (
    additive_prediction,
    commands,
    explaining,
    large_fits,
    onnx_latency,
    pegasos,
    reading,
    scaling,
    small_fits,
    sweeps,
)
from benchmarks.pages import RESULTS, measurements, run_parts, speed_table, write_page
from sumsep_cli.files import write_atomically
from sumsep_cli.report.render.figures import figure_bytes

PARTS = (
    *(small_fits, pegasos, additive_prediction, large_fits, sweeps),
    *(reading, explaining, onnx_latency, commands, scaling),
)


def main() -> None:
    parts = {part.__name__.rpartition(".")[2]: part.measure for part in PARTS}
    found = run_parts(RESULTS / "bench.json", parts)
    tables, end = [speed_table(measurements(found, but="scaling"))], ""
    if "scaling" in found:
        points = [scaling.Point(**row) for row in found["scaling"]["rows"]]
        write_atomically(RESULTS / "scaling.png", figure_bytes(scaling.draw(points)))
        tables, end = [*tables, scaling.table(points)], "![Time and error](scaling.png)"
    write_page(RESULTS / "README.md", "Benchmarks", "make bench", found, tables, end)


if __name__ == "__main__":
    main()

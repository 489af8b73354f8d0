"""`make bench`: run every benchmark, and write the table and the plot to benchmarks/results/."""

import sys
import time
from pathlib import Path

from benchmarks import commands, large_fits, pegasos, scaling, small_fits, sweeps
from benchmarks.measure import Measurement
from sumsep_cli.bench.experiments.provenance import provenance
from sumsep_cli.errors import UnavailableError
from sumsep_cli.files import write_atomically
from sumsep_cli.report.render.figures import figure_bytes
from sumsep_cli.report.render.table import Table, to_markdown, to_terminal
from sumsep_cli.report.render.text import significant

RESULTS = Path(__file__).with_name("results")


def speed_table(measurements: list[Measurement]) -> Table:
    header = ["Work", "Peer", "Note", "Ours", "Peer's", "Ratio", "Target", "Met"]
    table = Table("speed", "Speed and memory beside a peer", header, labels=3)
    for m in measurements:
        sizes = (f"{significant(value)} {m.unit}" for value in (m.ours, m.peer))
        verdict = f"{m.ratio:#.3g}".rstrip("."), f"{m.target:g}", "yes" if m.met else "NO"
        table.add(m.work.replace("`", ""), m.peer_name, m.note, *sizes, *verdict)
    table.notes.append("The ratio is the peer's figure over ours; the target is its least value.")
    return table


def scaling_table(points: list[scaling.Point]) -> Table:
    table = Table("scaling", "One fit on threenorm", ["Method", "Rows", "Seconds", "Error (%)"])
    for point in points:
        table.add(point.method, f"{point.rows:,}", significant(point.seconds), f"{point.error:.2f}")
    return table


def main() -> None:
    started, measurements = time.perf_counter(), []
    for benchmark in (small_fits, pegasos, large_fits, sweeps, commands):
        print(benchmark.__doc__, file=sys.stderr)
        measurements += benchmark.measure()
    print(scaling.__doc__, file=sys.stderr)
    points = scaling.measure()

    tables = speed_table(measurements), scaling_table(points)
    origin = provenance("make bench", [0], time.perf_counter() - started, 0)
    versions = ", ".join(f"{name} {version}" for name, version in origin["versions"].items())
    intro = (
        f"# Benchmarks\n\nWritten by `make bench` in {origin['wall_seconds']:.0f} s on "
        f"{origin['hardware']}, with {versions}.\n"
    )
    page = "\n".join([intro, *map(to_markdown, tables), "![Time and error](scaling.png)\n"])
    write_atomically(RESULTS / "README.md", page)
    write_atomically(RESULTS / "scaling.png", figure_bytes(scaling.draw(points)))
    print(*map(to_terminal, tables), sep="\n")


if __name__ == "__main__":
    try:
        main()
    except UnavailableError as error:
        sys.exit(f"Error: {error}")

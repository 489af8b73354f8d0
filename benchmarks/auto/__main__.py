"""`make bench-auto`: `auto` against boosted trees, written to benchmarks/results/auto.md."""

from benchmarks.auto import comparison, growth, large_fits
from benchmarks.pages import RESULTS, measurements, run_parts, speed_table, write_page

PARTS = {"tables": comparison.measure, "large": large_fits.measure, "growth": growth.measure}


def main() -> None:
    found = run_parts(RESULTS / "auto.json", PARTS)
    tables, lines = [], measurements(found, but="tables")
    if "tables" in found:
        scores = [comparison.Score(**row) for row in found["tables"]["rows"]]
        tables = [comparison.summary(scores), comparison.by_table(scores)]
        lines = comparison.times(scores) + lines
    title = "`auto` against CatBoost and LightGBM"
    write_page(RESULTS / "auto.md", title, "make bench-auto", found, [*tables, speed_table(lines)])


if __name__ == "__main__":
    main()

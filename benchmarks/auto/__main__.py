"""`make bench-auto`: `auto` against boosted trees, written to benchmarks/results/auto.md."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

from threadpoolctl import threadpool_limits

from benchmarks import sql
from benchmarks.auto import (
    ablation,
    arena,
    comparison,
    constrained,
    growth,
    growth_of_options,
    insurance,
    intervals,
    large_fits,
    release,
    text,
    time_series,
)
from benchmarks.auto.contest import Score, by_table, median_speed, speed_line, total_time
from benchmarks.measure import Measurement
from benchmarks.pages import RESULTS, run_parts, speed_table, write_page
from benchmarks.real_tables import CLASSES, NUMBERS, UNSEEN_CLASSES, UNSEEN_NUMBERS
from sumsep_cli.report.render.table import Table

_TERMS, _SHARES = {"terms": ",.0f"}, {"share_below": ".3f", "tied": ".3f"}
_BOOSTERS, _DEVIANCES = comparison.against_boosters, comparison.deviances


class Contest(NamedTuple):
    title: str
    measure: Callable[[], list[Score]]
    notes: dict[str, str]  # the format of each that gets a column


CONTESTS = {
    "unseen-classes": Contest(
        "Unseen small tables of classes: log loss", partial(_BOOSTERS, UNSEEN_CLASSES), _TERMS
    ),
    "unseen-numbers": Contest(
        "Unseen tables of numbers: RMSE", partial(_BOOSTERS, UNSEEN_NUMBERS), _TERMS
    ),
    "unseen-counts": Contest("Unseen counts: deviance", partial(_DEVIANCES, UNSEEN_NUMBERS), {}),
    "tables": Contest("Design tables of classes: log loss", partial(_BOOSTERS, CLASSES), _TERMS),
    "numbers": Contest("Design tables of numbers: RMSE", partial(_BOOSTERS, NUMBERS), _TERMS),
    "counts": Contest(
        "Design tables of counts and amounts: deviance", partial(_DEVIANCES, NUMBERS), {}
    ),
    **{
        f"quantile-{q}": Contest(
            f"Design tables, the quantile {q}: pinball loss",
            partial(comparison.quantiles, NUMBERS, q),
            _SHARES,
        )
        for q in comparison.QUANTILES
    },
    "monotone": Contest(
        "Design tables with monotone constraints: log loss or RMSE",
        constrained.monotone,
        {"violations": ".0f"},
    ),
    "additive": Contest(
        "Design tables, additive models: log loss or RMSE",
        partial(constrained.against_ebm, "no_interactions"),
        {},
    ),
    "pairwise": Contest(
        "Design tables, pairwise models: log loss or RMSE",
        partial(constrained.against_ebm, "pairwise"),
        {},
    ),
}
MEASUREMENTS = {"large": large_fits.measure, "growth": growth.measure, "release": release.measure}
MEASUREMENTS |= {"sql": sql.measure, "growth-of-options": growth_of_options.measure}
PARTS = {name: contest.measure for name, contest in CONTESTS.items()} | MEASUREMENTS
# Each of these has `measure` and `table`.
STUDIES = {
    "tabarena": arena,
    "insurance": insurance,
    "text": text,
    "time": time_series,
    "intervals": intervals,
    "ablation": ablation,
}
PARTS |= {name: study.measure for name, study in STUDIES.items()}


def speeds(part: str, scores: list[Score]) -> Iterator[Measurement]:
    """The times of a contest that have a target."""
    if part == "tables":
        binary, work = [s for s in scores if s.size[2] == 2], f"the {len(scores)} tables of classes"
        yield median_speed(f"{len(binary)} two-class tables", binary, 2)
        yield speed_line("Fitting the worst of those", min(binary, key=lambda s: s.speed), 1)
        yield from (total_time(work, scores, *step) for step in (("fitting", 8), ("predicting", 1)))
    elif part == "numbers":
        yield median_speed(f"{len(scores)} tables of numbers", scores, 2)
    elif part in ("monotone", "additive", "pairwise"):
        yield total_time(f"the {part} models", scores, "fitting", 1 if part == "monotone" else 5)


def page(rows: dict[str, list[dict[str, Any]]]) -> list[Table]:
    tables, lines = [], []
    for part in (part for part in CONTESTS if part in rows):
        (title, _, notes), scores = CONTESTS[part], [Score(**row) for row in rows[part]]
        tables.append(by_table(part, title, scores, **notes))
        lines += speeds(part, scores)
    lines += [Measurement(**row) for part in MEASUREMENTS for row in rows.get(part, [])]
    tables.append(speed_table(lines))
    return tables + [study.table(rows[name]) for name, study in STUDIES.items() if name in rows]


def main() -> None:
    with threadpool_limits(1):
        found = run_parts(RESULTS / "auto.json", PARTS)
    tables = page({name: part["rows"] for name, part in found.items()})
    write_page(RESULTS / "auto.md", "`auto` against its peers", "make bench-auto", found, tables)


if __name__ == "__main__":
    main()

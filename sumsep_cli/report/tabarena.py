"""Our runs among TabArena's published entries, for `run --against tabarena` and the exhibit."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from sumsep_cli.bench.analysis.tabarena import mean_and_interval, published, standings
from sumsep_cli.bench.experiments.result import Result
from sumsep_cli.datasets.catalogue.entries import TABARENA, tabarena_entries
from sumsep_cli.datasets.catalogue.tabarena import MIRROR
from sumsep_cli.evaluation.methods.method import Method
from sumsep_cli.report.names import names_of
from sumsep_cli.report.output import RunOutput
from sumsep_cli.report.render.exhibits import Exhibit, Picture
from sumsep_cli.report.render.figures import COLOURS, new_figure
from sumsep_cli.report.render.table import Strong, Table
from sumsep_cli.report.render.text import ABSENT, number, plot_text, significant
from sumsep_cli.tasks.metrics import METRICS

YARDSTICK = "CatBoost (default)"
LEADERS = 2
# Shown beside ours, with the leaders.
FAMILIAR = (
    *(f"{name} (tuned and ensembled)" for name in ("CatBoost", "LightGBM", "EBM")),
    *(f"{name} (default)" for name in ("CatBoost", "LightGBM", "EBM", "RandomForest")),
)
LIMITS = (
    "There is one split of each table. The published entries were bagged over eight folds, and "
    "their seconds come from other machines; ours are CPU seconds on one core."
)


@dataclass(frozen=True)
class ArenaOutput:
    """What `run --against tabarena` prints."""

    runs: pd.DataFrame
    methods: Sequence[Method]

    def records(self) -> list[dict[str, Any]]:
        records = []
        for row, own in enumerate(standings(self.runs).itertuples()):
            [record] = RunOutput(self.runs.iloc[[row]], own.metric, methods=self.methods).records()
            record |= {
                "rank": int(own.rank) if own.rank.is_integer() else own.rank,
                "rank_of": published().shape[1] + 1,
                "tabarena_error": None if np.isnan(own.error) else own.error,
                "source": self.runs["source"].iloc[row],
            }
            records.append(record)
        return records

    def tables(self, fmt: str) -> list[Table]:
        found, sources = standings(self.runs), self.runs.groupby("dataset")["source"].first()
        tables = [by_table("runs", "TabArena", found, sources.to_dict())]
        if found["dataset"].nunique() > 1:
            tables.append(mean_ranks("runs-ranks", "TabArena", found, sources.to_dict()))
        return [*map(names_of(self.methods).in_table, tables)]

    def figure(self) -> Figure:
        return error_against_time(standings(self.runs))


def tabarena(result: Result) -> list[Exhibit]:
    """The half that no design has seen comes first."""
    if not len(result.runs):
        return []
    found, exhibits = standings(result.runs), []
    sources = {block.dataset: block.source for block in result.blocks if not block.unavailable}
    halves = found["dataset"].map(lambda name: tabarena_entries()[name].half)
    parts = {f"the {half} half": found[halves == half] for half in ("report", "design")}
    parts = {title: part for title, part in parts.items() if len(part)}
    for title, part in (parts | ({"all tables": found} if len(parts) > 1 else {})).items():
        name = f"{result.name}-{title.removeprefix('the ').split()[0]}"
        exhibits.append(mean_ranks(name, f"{result.title}, {title}", part, sources))
    [(title, first), *_] = parts.items()
    caption = f"{result.title}, {title}. Error against time. {LIMITS}"
    picture = Picture(f"{result.name}-time", caption, error_against_time(first))
    return [*exhibits, picture, by_table(result.name, result.title, found, sources)]


def mean_ranks(name: str, title: str, found: pd.DataFrame, sources: Mapping[str, str]) -> Table:
    """Each method of ours joins the field alone. The published are ranked with the first."""
    errors = _all_errors(found)
    ours, field = list(found["method"].unique()), published().loc[errors.index]
    ranks = errors[[*field, ours[0]]].rank(axis=1, na_option="bottom")
    ranks[ours] = found.pivot(index="dataset", columns="method", values="rank")[ours]
    leaders = ranks[field.columns].mean().nsmallest(LEADERS).index
    shown = ranks[list(dict.fromkeys([*leaders, *FAMILIAR, *ours]))].mean().sort_values().index
    header = ["entry", "worst table", "its rank", "mean rank", "95% interval"]
    header += [f"error above {YARDSTICK}", "median seconds"]
    title = f"{title}. Mean rank among {field.shape[1] + 1} entries, on {len(errors)} tables"
    table, above, seconds = Table(name, title, header, labels=2), _above(errors), _seconds(found)
    for entry in shown:
        mean, low, high = mean_and_interval(ranks[entry])
        table.add(
            Strong(entry) if entry in ours else f"{entry}, published",
            ranks[entry].idxmax().removeprefix(TABARENA),
            f"{ranks[entry].max():g}",
            number(mean, 1),
            ABSENT if np.isnan(low) else f"{low:.1f} to {high:.1f}",
            f"{number(above[entry], 1, signed=True)}%",
            significant(seconds[entry]),
        )
    table.notes.append("The interval is over the tables. The excess in error is a geometric mean.")
    table.notes += [LIMITS, _source_note(sources)]
    return table


def by_table(name: str, title: str, found: pd.DataFrame, sources: Mapping[str, str]) -> Table:
    header = ["table", "method", "measure", "best published", "error", "rank", "seconds"]
    header += ["the best's error", f"{YARDSTICK}, published"]
    table = Table(name, f"{title}. Error and rank on each table", header, labels=4)
    for own in found.itertuples():
        field, metric = published().loc[own.dataset], METRICS[own.metric]
        digits = METRICS["rmse"].digits(field.min())
        table.add(
            *(own.dataset.removeprefix(TABARENA), own.method),
            *("1 - " * (metric.better == "higher") + metric.word, field.idxmin()),
            "failed" if np.isnan(own.error) else number(own.error, digits),
            *(f"{own.rank:g} of {len(field) + 1}", significant(own.seconds)),
            *(number(field.min(), digits), number(field[YARDSTICK], digits)),
        )
    table.notes += [LIMITS, _source_note(sources)]
    return table


def error_against_time(found: pd.DataFrame) -> Figure:
    above, seconds = _above(_all_errors(found)), _seconds(found)
    figure = new_figure(9, 5)
    axes, field = figure.subplots(), list(published())
    axes.scatter(seconds[field], above[field], 14, "0.7", label="other published entries")
    families = list(dict.fromkeys(entry.split()[0] for entry in FAMILIAR))
    for entry in FAMILIAR:
        colour, marker = (
            COLOURS[families.index(entry.split()[0])],
            "o" if "default" in entry else "s",
        )
        axes.scatter(seconds[entry], above[entry], 45, colour, marker=marker, label=entry)
    for place, entry in enumerate(found["method"].unique(), len(families)):
        style: dict[str, Any] = {
            "color": COLOURS[place % len(COLOURS)],
            "marker": "*",
            "label": plot_text(entry, 50),
        }
        axes.scatter(seconds[entry], above[entry], 190, **style)
    axes.axhline(0, color="0.5", linestyle=":", linewidth=1)
    top = max(np.nanmax(above[[*FAMILIAR, *found["method"]]]), 1)
    axes.set(xscale="log", ylim=(1.2 * min(above.min(), -1), 1.2 * top))
    axes.set(xlabel="median seconds to train", ylabel=f"error above {YARDSTICK} (%)")
    axes.grid(color="0.93")
    axes.set_axisbelow(True)
    figure.legend(loc="outside right upper", frameon=False, fontsize=9)
    return figure


def _all_errors(found: pd.DataFrame) -> pd.DataFrame:
    """[table, entry], with ours last."""
    ours = found.pivot(index="dataset", columns="method", values="error")
    return published().loc[ours.index].join(ours)


def _above(errors: pd.DataFrame) -> pd.Series:
    """In percent."""
    return 100 * np.expm1(np.log(errors.div(errors[YARDSTICK], axis=0)).mean(skipna=False))


def _seconds(found: pd.DataFrame) -> pd.Series:
    theirs = published("seconds").loc[found["dataset"].unique()].median()
    return pd.concat([theirs, found.groupby("method")["seconds"].median()])


def _source_note(sources: Mapping[str, str]) -> str:
    names = sorted(set(sources.values()))
    caveat = " A mirror's copies are rebuilt from public sources, and may differ from OpenML's."
    return f"Source of the tables and splits: {' and '.join(names)}." + caveat * (MIRROR in names)

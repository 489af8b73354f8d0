"""What `sumsep run` prints, in each of its formats."""

import json
import math
from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import pandas as pd

from sumsep_cli.bench.analysis.published import judge, published
from sumsep_cli.bench.analysis.summary import (
    Summaries,
    Summary,
    chosen_counts,
    rank,
    rivals,
    summarise,
)
from sumsep_cli.bench.experiments.against import StoredRuns
from sumsep_cli.bench.experiments.result import as_stored
from sumsep_cli.datasets.catalogue.entries import label
from sumsep_cli.evaluation.methods.method import Method, StudyPoint
from sumsep_cli.evaluation.protocol import Protocol
from sumsep_cli.report.agreement import OTHER_PROTOCOL
from sumsep_cli.report.names import ShortNames, shorten
from sumsep_cli.report.paper_table import paper_table
from sumsep_cli.report.render.cells import (
    mean_cell,
    mean_heading,
    median_cell,
    rank_cell,
    spread_notes,
)
from sumsep_cli.report.render.table import FORMS, Table, csv_text
from sumsep_cli.report.render.text import ABSENT, number, significant, with_spread
from sumsep_cli.report.studies.learning_curve import by_size, curve_table
from sumsep_cli.report.studies.standing import (
    Match,
    Matches,
    matches_of,
    standing_table,
    tests_table,
)
from sumsep_cli.tasks.metrics import METRICS, metric_for

if TYPE_CHECKING:
    from sumsep_cli.report.studies.table_plot import Plotted

Record = dict[str, Any]


@dataclass(frozen=True)
class RunOutput:
    """The runs of one command that share a metric, and what they are ranked among."""

    runs: pd.DataFrame
    metric: str = "error"
    baselines: Collection[str] = ()
    methods: Collection[Method] = ()
    against: StoredRuns | None = None

    def tables(self, fmt: str) -> list[Table]:
        tables = [self._grid()] if fmt == "booktabs" else self._tables()
        return [*map(self._names.in_table, tables)]

    @property
    def plotted(self) -> "Plotted":
        from sumsep_cli.report.studies.table_plot import Plotted

        return Plotted(self._summaries, self._ratios, self._points, self.metric, names=self._names)

    def _tables(self) -> list[Table]:
        ours = {key: own for key, own in self._summaries.items() if own.method not in self._stored}
        records = [record for record in self.records() if not record.get("stored")]
        tables = [self._grid()] if len(self._sizes) > 1 else []
        if not tables or self.baselines:
            tables.append(_table(records, list(ours.values()), self.metric, bool(self.baselines)))
        if self.against:
            title = f"{METRICS[self.metric].title} against {self.against.source}"
            tests = tests_table(f"{title}, one by one", self._matches, self.metric)
            standing = standing_table(title, self._summaries, self._matches, self.metric)
            if failed := [
                one for one in self._summaries.values() if one.failed and one.method in self._stored
            ]:
                places = ", ".join(f"{one.method} on {label(one.dataset)}" for one in failed)
                standing.notes.append(f"Left out, as they have failed runs: {places}.")
            tables += [tests] * bool(tests.rows) + [standing]
        return tables

    def _grid(self) -> Table:
        """Means with the best and its ties marked."""
        if len(self._sizes) > 1:
            return curve_table("runs", "", self._summaries, self._ratios, self._points, self.metric)
        title = METRICS[self.metric].title
        return paper_table("runs", title, self._summaries, self._ratios, self.metric)

    def records(self) -> list[Record]:
        """One for each data set and method."""
        usual = metric_for(METRICS[self.metric].task)
        errors = summarise(self._every_run, usual)
        chosen = self._every_run.groupby(["dataset", "method"])["params"]
        protocols = self._every_run.groupby(["dataset", "method"])["protocol"].first().to_dict()
        records = []
        for key, own in self._summaries.items():
            peers = self._of_same_size(own.method, self._stored or self.baselines)
            record = _record(own, errors[key], protocols[key], self._summaries, self.metric, peers)
            record["chosen"] = chosen_counts(chosen.get_group(key))
            if usual != "error":
                record[usual] = _finite(errors[key].mean)
            if own.method in self._points:
                record |= _study_keys(self._points[own.method])
            if self.against:
                record["stored"] = own.method in self._stored
            if key in self._matches:
                record["against"] = [_match_keys(match) for match in self._matches[key]]
            records.append(record)
        return records

    def _of_same_size(self, method: str, others: Collection[str]) -> list[str]:
        group = next(group for group in self._sizes.values() if method in group)
        return [name for name in group if name in others]

    @cached_property
    def _every_run(self) -> pd.DataFrame:
        if not self.against:
            return self.runs
        every = pd.concat([self.runs, self.against.runs], ignore_index=True)
        # As stored runs are, or a method would differ from its own stored copy.
        every = every.assign(**as_stored(every[[self.metric]]))
        return every.iloc[pd.factorize(every["dataset"])[0].argsort(kind="stable")]

    @cached_property
    def _stored(self) -> set[str]:
        return set(self.against.methods if self.against else ())

    @cached_property
    def _points(self) -> dict[str, StudyPoint]:
        ours = {method.name: method.point for method in self.methods if method.point}
        return {**ours, **(self.against.points if self.against else {})}

    @cached_property
    def _summaries(self) -> Summaries:
        return summarise(self._every_run, self.metric)

    @cached_property
    def _sizes(self) -> dict[int | None, list[str]]:
        return by_size(self._every_run["method"].unique(), self._points)

    @cached_property
    def _ratios(self) -> dict[str, float]:
        return self.runs.groupby("dataset")["test_to_train"].first().to_dict()

    @cached_property
    def _names(self) -> ShortNames:
        tunings = {method.name: method.tuning for method in self.methods if method.has_grid}
        self_tuned = {method.name for method in self.methods if method.tunes_itself}
        if self.against:
            tunings, self_tuned = (
                tunings | self.against.tunings,
                self_tuned | self.against.self_tuned,
            )
        return shorten(self._every_run["method"].unique(), tunings, self._points, self_tuned)

    @cached_property
    def _matches(self) -> Matches:
        ours = self.runs["method"].unique() if self.against else ()
        opponents = {method: self._of_same_size(method, self._stored) for method in ours}
        return matches_of(self._summaries, opponents, self._ratios, self.metric)


def outputs_by_task(runs: pd.DataFrame) -> list[RunOutput]:
    return [RunOutput(own, metric_for(task)) for task, own in runs.groupby("task", sort=False)]


def render(outputs: Sequence[Any], fmt: str) -> str:
    """Each of `outputs` has `records` and `tables`."""
    if fmt in ("json", "csv"):
        records = [record for output in outputs for record in output.records()]
        return (
            _csv(records) if fmt == "csv" else json.dumps(records, indent=2, allow_nan=False) + "\n"
        )
    first, *others = (table for output in outputs for table in output.tables(fmt))
    for table in others:
        table.notes = [note for note in table.notes if note not in first.notes]
    return "\n".join(map(FORMS[fmt], [first, *others]))


def _match_keys(match: Match) -> Record:
    figures = {
        name: _finite(getattr(match.test, name)) for name in ("difference", "low", "high", "p")
    }
    verdict = {"holm": _finite(match.holm), "outcome": match.outcome}
    return {"method": match.other.method, "test": match.test.kind, **figures, **verdict}


def _study_keys(point: StudyPoint) -> Record:
    # As text where JSON has no such number, as for C=inf.
    vary = json.loads(json.dumps(point.vary), parse_constant=str)
    return {
        key: value for key, value in {"vary": vary, "train_size": point.train_size}.items() if value
    }


def _finite(value: float) -> float | None:
    if not math.isfinite(value):
        return None
    return round(float(value), 10) if abs(value) > 1e-3 else float(f"{value:.8g}")


def _record(
    own: Summary,
    errors: Summary,
    protocol: Protocol,
    summaries: Summaries,
    metric: str,
    baselines: Collection[str],
) -> Record:
    others = rivals(summaries, own, baselines)
    paper = published(own.dataset, own.method) if metric == "error" else None
    compared = paper if not own.failed else None
    judged = judge(own, protocol) if compared else None
    return {
        "dataset": label(own.dataset),
        "method": own.method,
        "metric": metric,
        "runs": own.runs,
        **{name: _finite(getattr(own, name)) for name in ("mean", "sd", "median", "iqr")},
        "sd_of": own.spread_of,
        "failed": own.failed,
        "unconverged": own.unconverged,
        "seconds": _finite(own.seconds),
        "rank": rank(own.mean, (other.mean for other in others), metric),
        "median_rank": rank(own.median, (other.median for other in others), metric),
        "published": asdict(judged.paper if judged else paper) if paper else None,
        "difference": _finite(compared.difference(own.mean)) if compared else None,
        "verdict": judged.verdict if judged else None,
        "errors": [_finite(value) for value in errors.values],
        **({} if metric == "error" else {"values": [_finite(value) for value in own.values]}),
    }


def _csv(records: list[Record]) -> str:
    own = ["dataset", "method", "metric", "runs", "mean", "sd", "median", "iqr", "failed"]
    own += ["unconverged", "seconds", "rank", "median_rank", "difference", "verdict"]
    papers = ["mean", "sd", "median", "iqr"]
    rows = [
        [record[key] for key in own] + [(record["published"] or {}).get(key) for key in papers]
        for record in records
    ]
    header = own + [f"published_{key}" for key in papers]
    for name in dict.fromkeys(name for record in records for name in record.get("vary", ())):
        header.append(f"vary_{name}")
        for row, record in zip(rows, records, strict=True):
            row.append(record.get("vary", {}).get(name))
    for key in ("train_size", "stored", "rank_of", "source"):
        if any(key in record for record in records):
            header.append(key)
            for row, record in zip(rows, records, strict=True):
                row.append(record.get(key))
    return csv_text([header, *(["" if cell is None else cell for cell in row] for row in rows)])


def _table(records: list[Record], summaries: list[Summary], metric: str, ranked: bool) -> Table:
    ranked &= any(record["rank"] for record in records)
    compared = any(record["published"] for record in records)
    header = ["data set", "method", "runs", mean_heading(summaries), "median (IQR)", "s/run"]
    header += ["rank"] * ranked + ["published mean", "median", "diff.", "verdict"] * compared
    table = Table("runs", METRICS[metric].title, header, labels=2)
    several = len({own.method for own in summaries}) > 1
    for index, (record, own) in enumerate(zip(records, summaries, strict=True)):
        if several and own.dataset != summaries[index - 1].dataset:
            table.rule()
        cells = [record["dataset"], own.method, str(own.runs)]
        cells += [mean_cell(own, metric), median_cell(own, metric), significant(own.seconds)]
        cells += [rank_cell(record["rank"])] * ranked
        if paper := record["published"]:
            cells += [with_spread(paper["mean"], paper["sd"])]
            cells += [with_spread(paper["median"], paper["iqr"])]
            cells += [number(record["difference"], signed=True), record["verdict"] or ABSENT]
        table.add(*cells)
    table.notes += spread_notes(summaries)
    if any(one["difference"] is not None and not one["verdict"] for one in records):
        table.notes.append(OTHER_PROTOCOL)
    if ranked:
        table.notes.append("Rank: 1 plus the number of baselines with a better mean.")
    return table

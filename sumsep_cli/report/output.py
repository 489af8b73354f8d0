"""What `sumsep run` prints, in each of its formats."""

import json
import math
from collections.abc import Collection, Mapping
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import pandas as pd

from sumsep_cli.bench.analysis.published import judge, published
from sumsep_cli.bench.analysis.summary import METRICS, Summaries, Summary, rank, rivals, summarise
from sumsep_cli.bench.methods.method import StudyPoint
from sumsep_cli.datasets.catalogue.entries import label
from sumsep_cli.report.agreement import OTHER_PROTOCOL
from sumsep_cli.report.paper_table import paper_table
from sumsep_cli.report.render.cells import mean_cell, median_cell, rank_cell, spread_notes
from sumsep_cli.report.render.table import FORMS, Table, csv_text
from sumsep_cli.report.render.text import ABSENT, number, significant, with_spread

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Record = dict[str, Any]


def render_runs(
    runs: pd.DataFrame,
    fmt: str,
    metric: str = "error",
    baselines: Collection[str] = (),
    points: Mapping[str, StudyPoint] | None = None,
) -> str:
    """One line, or JSON object, per data set and method, ranked against `baselines`.

    `points` holds the methods that belong to an ablation or a learning curve.
    """
    summaries, errors = summarise(runs, metric), summarise(runs)
    if fmt == "booktabs":
        return FORMS[fmt](paper_table("runs", METRICS[metric], summaries, _ratios(runs), metric))
    protocols = runs.groupby(["dataset", "method"])["protocol"].first().to_dict()
    studied = {method: _study_keys(point) for method, point in (points or {}).items()}
    sizes = {method: keys.get("train_size") for method, keys in studied.items()}
    records = []
    for key, own in summaries.items():
        peers = [name for name in baselines if sizes.get(name) == sizes.get(own.method)]
        record = _record(own, errors[key], protocols[key], summaries, metric, peers)
        records.append(record | studied.get(own.method, {}))
    if fmt == "json":
        return json.dumps(records, indent=2, allow_nan=False) + "\n"
    if fmt == "csv":
        return _csv(records)
    return FORMS[fmt](_table(records, list(summaries.values()), metric))


def plot_runs(runs: pd.DataFrame, metric: str, points: Mapping[str, StudyPoint]) -> "Figure":
    """The picture of the table that `render_runs` gives."""
    from sumsep_cli.report.studies.table_plot import Plotted, plot_tables

    return plot_tables([Plotted(summarise(runs, metric), _ratios(runs), points, metric)])


def _ratios(runs: pd.DataFrame) -> dict[str, float]:
    return runs.groupby("dataset")["test_to_train"].first().to_dict()


def _study_keys(point: StudyPoint) -> Record:
    # As text where JSON has no such number, as for C=inf.
    vary = json.loads(json.dumps(point.vary), parse_constant=str)
    return {
        key: value for key, value in {"vary": vary, "train_size": point.train_size}.items() if value
    }


def _finite(value: float) -> float | None:
    return round(float(value), 10) if math.isfinite(value) else None


def _record(
    own: Summary,
    errors: Summary,
    protocol: str,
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
    if any("train_size" in record for record in records):
        header.append("train_size")
        for row, record in zip(rows, records, strict=True):
            row.append(record.get("train_size"))
    return csv_text([header, *(["" if cell is None else cell for cell in row] for row in rows)])


def _table(records: list[Record], summaries: list[Summary], metric: str) -> Table:
    ranked = any(record["rank"] for record in records)
    compared = any(record["published"] for record in records)
    header = ["data set", "method", "runs", "mean (sd)", "median (IQR)", "s/run"]
    header += ["rank"] * ranked + ["published mean", "median", "diff.", "verdict"] * compared
    table = Table("runs", METRICS[metric], header, labels=2)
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

"""A finished experiment, and its two files: runs.csv and experiment.json.

**runs.csv** has a line for each run: its `part`, `dataset`, `method`, `split` and `group`, and then
the columns of the run store's table `runs`, with the metrics of its tasks.

**experiment.json** describes those runs. Its format is 3; `migrations.py` has the earlier ones.

`format`, `name`, `title`, `layout`, `quick`, `judged`, `baselines`
    The version, and how the runs are reported.
`metric`, `pages`
    The metric by which methods are ranked and tested, and the version of the pages that were
    written with the runs.
`source`
    A shipped experiment's name, or the definition's path from this folder.
`inputs`
    The copies of a study's files, the definition first. It is empty for a shipped experiment.
`blocks`
    For each part and data set: the number of runs of each of its `methods`, the `protocol` in words
    and as `settings`, the `task`, the data's `digest` and `source`, `test_to_train`,
    why it was `unavailable`, and `checksums`, which are weighted
    sums of the first split's training X and y and test X and y.
`cells`
    The settings for each part, data set and method.
`provenance`
    `command`, `date`, `seeds`, `wall_seconds`, `runs_computed`, `hardware`, `system` and
    `versions`. If the definition is in a git repository, it has `git_commit`, and `git_changes`
    says whether any file outside --out was changed or untracked. After --only it has `runs_kept`.
    A command that computes nothing, and finds the same runs in the folder, leaves this as it is.
`earlier`
    The provenance of each command whose runs --only kept. Runs kept from a folder in format 1 get
    the settings of the command that kept them, and their entry says so.
`details`
    What figures need of fitted models.

**A cell** has these keys.

`part`, `dataset`, `method`, `model`, `revision`
    What was run.
`fixed`
    The parameters outside the grid: all those of a class of sumsep's, and of any other class those
    that are not at their default.
`grids`
    The distinct grids that its runs searched. A range is text, such as "0.1..10:log".
`selection`
    `tuning_rows`, if selection uses a subsample, and `inner`, `select_by` and `candidates`, if
    they are not the defaults.
`point`
    Null, or in a study the method that it is a point `of`, its `vary` and its `train_size`.
`tunes_itself`
    Whether the method cross-validates inside its own fit.
`kept_from`
    Null, or the position in `earlier` of the command that made its runs.
"""

import json
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd
from pydantic import Json, TypeAdapter

from sumsep_cli.bench.analysis.summary import Summaries, summarise
from sumsep_cli.bench.experiments.cell_settings import CellSettings
from sumsep_cli.bench.experiments.migrations import migrated
from sumsep_cli.errors import InputError
from sumsep_cli.evaluation.methods.method import MetricName, StudyPoint
from sumsep_cli.evaluation.protocol import Protocol
from sumsep_cli.evaluation.search import Tuning
from sumsep_cli.files import write_atomically
from sumsep_cli.tasks.metrics import METRICS, metric_for, ranking_metrics
from sumsep_cli.tasks.task import TaskName

FORMAT = 3
QUICK_LABEL = "QUICK VERSION: "
RUNS_FILE, DESCRIPTION_FILE = "runs.csv", "experiment.json"
_TEXT = ("part", "dataset", "method", "params", "edge", "failure")
# In runs.csv, a quote goes before text that starts like a spreadsheet formula or with a quote.
_GUARDED = r"^(?=\s*[=+\-@'])"


@dataclass(frozen=True)
class DatasetBlock:
    """One data set in one part of an experiment."""

    part: str
    dataset: str
    methods: dict[str, int]  # the number of runs of each
    protocol: str = ""
    digest: str = ""
    test_to_train: float = 0.0
    unavailable: str = ""  # the reason, if the set could not be had
    checksums: list[float] = field(default_factory=list)  # of the first split; none in format 1
    settings: Protocol = field(default_factory=Protocol)  # what `protocol` says in words
    task: TaskName = "classify"
    source: str = ""


@dataclass(frozen=True)
class Description:
    name: str
    title: str
    blocks: list[DatasetBlock]
    layout: str = "comparison"
    quick: bool = False
    judged: bool = True  # whether its cells get verdicts against the papers
    baselines: list[str] = field(default_factory=list)
    source: str = ""  # a shipped experiment's name, or a file's path from the result's folder
    provenance: dict[str, Any] = field(default_factory=dict)
    details: dict[str, Any] = field(default_factory=dict)
    # The rest is empty in format 1.
    inputs: list[str] = field(default_factory=list)  # copied files, the definition first
    earlier: list[dict[str, Any]] = field(default_factory=list)  # the provenance of kept runs
    cells: list[CellSettings] = field(default_factory=list)
    metric: MetricName = "error"  # by which the methods are ranked and tested
    pages: int = 0  # the version of the pages that were written with it


@dataclass(frozen=True)
class Result(Description):
    runs: pd.DataFrame = field(default_factory=pd.DataFrame)

    @property
    def datasets(self) -> list[str]:
        return list(dict.fromkeys(block.dataset for block in self.blocks))

    @property
    def methods(self) -> list[str]:
        return list(dict.fromkeys(name for block in self.blocks for name in block.methods))

    @property
    def parts(self) -> list[str]:
        return list(dict.fromkeys(block.part for block in self.blocks))

    @property
    def unavailable(self) -> dict[str, str]:
        return {block.dataset: block.unavailable for block in self.blocks if block.unavailable}

    @property
    def points(self) -> dict[str, StudyPoint]:
        """The methods that belong to an ablation or a learning curve."""
        parts = self.parts
        return {one.method: one.point for one in self.cells if one.point and one.part in parts}

    @property
    def tunings(self) -> dict[str, Tuning]:
        """Of the methods that have a grid."""
        return {one.method: one.tuning for one in self.cells if one.tuning}

    def part(self, *names: str) -> "Result":
        return self._with_blocks([block for block in self.blocks if block.part in names])

    @property
    def tasks(self) -> set[TaskName]:
        return {block.task for block in self.blocks if not block.unavailable} or {"classify"}

    @property
    def self_tuned(self) -> set[str]:
        return {one.method for one in self.cells if one.tunes_itself}

    def of_task(self, task: str) -> "Result":
        return self._with_blocks([block for block in self.blocks if block.task == task])

    def by(self, metric: str | None) -> "Result":
        """To be ranked by this metric, if it suits, and else by the default of its task."""
        suits = metric and METRICS[metric].task in self.tasks
        return replace(self, metric=metric if metric and suits else metric_for(min(self.tasks)))

    def _with_blocks(self, blocks: list[DatasetBlock]) -> "Result":
        places = [(block.part, block.dataset) for block in blocks]
        kept = pd.MultiIndex.from_frame(self.runs[["part", "dataset"]]).isin(places)
        return replace(self, blocks=blocks, runs=self.runs[kept]).by(self.metric)

    def only(self, methods: Collection[str]) -> "Result":
        blocks = [
            replace(block, methods={m: n for m, n in block.methods.items() if m in methods})
            for block in self.blocks
        ]
        return replace(self, blocks=blocks, runs=self.runs[self.runs["method"].isin(methods)])

    def summaries(self, metric: str = "error") -> Summaries:
        """Where parts hold the same method on the same set, the first part's runs count."""
        if metric not in self._summaries:
            self._summaries[metric] = {}
            for _, runs in self.runs.groupby("part", sort=False):
                for key, summary in summarise(runs, metric).items():
                    self._summaries[metric].setdefault(key, summary)
        return self._summaries[metric]

    @cached_property
    def _summaries(self) -> dict[str, Summaries]:
        return {}

    def gaps(self) -> list[str]:
        """What keeps the experiment from being complete."""
        return [f"{dataset} is unavailable" for dataset in self.unavailable] + [
            f"{own.method} failed in {own.failed} of {own.runs} runs on {own.dataset}"
            for own in self.summaries().values()
            if own.failed
        ]


def run_columns(tasks: Collection[TaskName] = ("classify", "regress")) -> dict[str, type]:
    """Those of runs.csv, with their types."""
    metrics = [name for name in ranking_metrics() if METRICS[name].task in tasks]
    return {
        **dict.fromkeys(("part", "dataset", "method"), str),
        **dict.fromkeys(("split", "group"), int),
        **dict.fromkeys((*metrics, "seconds"), float),
        "converged": int,
        **dict.fromkeys(("params", "edge", "failure"), str),
    }


def as_stored(runs: pd.DataFrame) -> pd.DataFrame:
    """Rounded as in runs.csv. A figure in the target's unit keeps eight digits."""
    metrics = {name: METRICS[name] for name in ranking_metrics() if name in runs}
    in_units = [name for name, metric in metrics.items() if metric.decimals is None]
    decimals = {name: one.stored_decimals for name, one in metrics.items() if name not in in_units}
    runs = runs.assign(**{name: runs[name].map("{:.8g}".format).astype(float) for name in in_units})
    return runs.round(decimals | {"seconds": 4})


def write_result(result: Result, folder: Path) -> None:
    runs = result.runs.assign(converged=result.runs["converged"].ne(False))
    columns = run_columns(result.tasks)
    runs = as_stored(runs[list(columns)].astype(columns))
    for name in _TEXT:
        runs[name] = runs[name].str.replace(_GUARDED, "'", regex=True)
    runs["params"] = [
        json.dumps(json.loads(p or "{}"), separators=(",", ":")) for p in runs["params"]
    ]
    write_atomically(folder / RUNS_FILE, runs.to_csv(index=False, lineterminator="\n"))
    description = TypeAdapter(Description).dump_python(result, mode="json")
    # A line for each cell, so that a diff shows which cells changed.
    cells = ",".join(f"\n  {json.dumps(cell)}" for cell in description.pop("cells"))
    text = json.dumps({"format": FORMAT, **description}, indent=1).removesuffix("\n}")
    write_atomically(folder / DESCRIPTION_FILE, f'{text},\n "cells": [{cells}\n ]\n}}\n')


def read_result(folder: Path) -> Result:
    try:
        stored = json.loads((folder / DESCRIPTION_FILE).read_text(encoding="utf-8"))
        if stored["format"] > FORMAT:
            raise ValueError(f"it has format {stored['format']}, which needs a newer sumsep")
        description = TypeAdapter(Description).validate_python(
            {**migrated(stored), "name": folder.name}
        )
        result = Result(**vars(description), runs=_read_runs(folder / RUNS_FILE))
        _check_complete(result)
        if any(not 0 <= (one.kept_from or 0) < max(1, len(result.earlier)) for one in result.cells):
            raise ValueError("a cell names an earlier command that is not recorded")
    except (ValueError, KeyError, TypeError, FileNotFoundError) as error:
        raise InputError(
            f"The result in {folder} cannot be read: {str(error).splitlines()[0]}. "
            "Restore its files, or write them again with `sumsep reproduce`."
        ) from error
    return result


def result_folders(out: Path) -> list[Path]:
    return sorted(path.parent for path in out.glob(f"*/{DESCRIPTION_FILE}"))


def _read_runs(path: Path) -> pd.DataFrame:
    columns = run_columns()
    blank_is_nan = {name: [""] for name, kind in columns.items() if kind is float}
    runs = pd.read_csv(path, dtype=columns, keep_default_na=False, na_values=blank_is_nan)
    lacking = [name for name in ranking_metrics() if name not in runs]
    runs = runs.assign(**dict.fromkeys(lacking, float("nan")))[list(columns)]
    for name in _TEXT:
        runs[name] = runs[name].str.removeprefix("'")
    TypeAdapter(list[Json[dict]]).validate_python(list(runs["params"].unique()))
    return runs.astype({"converged": bool})


def _check_complete(result: Result) -> None:
    found = result.runs.groupby(["part", "dataset", "method"]).size().to_dict()
    for block in result.blocks:
        for method, expected in block.methods.items():
            if (count := found.pop((block.part, block.dataset, method), 0)) != expected:
                raise ValueError(f"{method} has {count} runs on {block.dataset}, not {expected}")
    if found:
        raise ValueError(f"it has runs that are no part of it: {' '.join(next(iter(found)))}")

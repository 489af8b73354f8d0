"""The runs that `sumsep run` and `sumsep import` stored, as results to report."""

import json
import re
from dataclasses import replace
from pathlib import Path

import pandas as pd

from sumsep_cli.bench.analysis.frames import stored_frame
from sumsep_cli.bench.experiments.cell_settings import CellSettings
from sumsep_cli.bench.experiments.definition import MAIN_PART
from sumsep_cli.bench.experiments.result import DatasetBlock, Result
from sumsep_cli.bench.running.store import Series, Store
from sumsep_cli.evaluation.methods.method import BASELINES, PANELS, StudyPoint
from sumsep_cli.tasks.metrics import metric_for


def own_results(out: Path) -> list[Result]:
    """One result per protocol and task, since only runs on the same splits can be compared.

    Where a set has several training sizes, the learning curves make a result of their own.
    """
    if not Store.exists(out):
        return []
    with Store(out) as store:
        every = stored_frame(store).assign(part=MAIN_PART)
        settings = {(one.method, one.task): _settings(one) for one in store.series()}
    every["words"] = every["protocol"].map(str)
    sizes = {name: one.point.train_size for (name, _), one in settings.items() if one.point}
    size = every["method"].map(sizes).fillna(0)
    mixed = size.groupby([every["words"], every["dataset"]]).transform("nunique") > 1
    on_curve = (size > 0) & mixed.groupby(every["words"]).transform("any")
    results = []
    for (words, task, is_curve), runs in every.groupby(["words", "task", on_curve], sort=False):
        title = words + ", numbers" * (task == "regress") + ", learning curves" * is_curve
        name = re.sub(r"\W+", "-", title.replace("×", "x").replace("-fold cross-validation", "cv"))
        # Baselines go last, because the first method is the one tested against the others.
        methods = sorted(runs["method"].unique(), key=lambda name: name in BASELINES)
        cells = [settings[method, task] for method in methods]
        results.append(
            Result(
                name,
                title[0].upper() + title[1:],
                _blocks(runs, methods),
                baselines=list(PANELS[task]) if set(PANELS[task]) <= set(methods) else [],
                metric=metric_for(task),
                cells=cells if is_curve else [replace(one, point=None) for one in cells],
                runs=runs,
            )
        )
    return results


def _blocks(runs: pd.DataFrame, methods: list[str]) -> list[DatasetBlock]:
    blocks = []
    for dataset, rows in runs.groupby("dataset", sort=False):
        counts = rows["method"].value_counts()
        having = {method: int(counts[method]) for method in methods if method in counts}
        first = rows.iloc[0]
        known = first[["test_to_train", "task", "source"]].to_dict() | {
            "settings": first["protocol"]
        }
        blocks.append(DatasetBlock(MAIN_PART, dataset, having, first["words"], **known))
    return blocks


def _settings(series: Series) -> CellSettings:
    model, revision, params, grids, *tuning = json.loads(series.identity)
    size = series.train_size
    return CellSettings(
        MAIN_PART,
        series.dataset,
        series.method,
        model,
        revision,
        fixed=params,
        grids=[dict(grid) for grid in grids],
        selection=tuning[0] if tuning else {},
        point=StudyPoint(series.method.removesuffix(f"-n={size}"), train_size=size)
        if size
        else None,
        tunes_itself=series.tunes_itself,
    )

"""From an experiment's definition to the runs that it needs, and from those to its result."""

import json
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from sumsep_cli.bench.analysis.frames import runs_frame
from sumsep_cli.bench.analysis.tabarena import check_comparable
from sumsep_cli.bench.experiments.cell_settings import Cell, settings_of
from sumsep_cli.bench.experiments.definition import Experiment, Part
from sumsep_cli.bench.experiments.result import QUICK_LABEL, DatasetBlock, Result, run_columns
from sumsep_cli.bench.running.jobs import jobs_for
from sumsep_cli.bench.running.store import Store
from sumsep_cli.datasets.catalogue.entries import find_entry, is_openml, lookup, resolve
from sumsep_cli.datasets.dataset import Dataset
from sumsep_cli.errors import InputError, UnavailableError, unknown_name
from sumsep_cli.evaluation.dataset_splits import Split, Splits, open_for
from sumsep_cli.evaluation.methods.method import Method, panel_methods
from sumsep_cli.evaluation.methods.studies import at_sizes, varied_methods, varied_parameters_of
from sumsep_cli.evaluation.protocol import Protocol
from sumsep_cli.tables.options import ReadOptions
from sumsep_cli.tasks.metrics import METRICS, check_metric
from sumsep_cli.tasks.task import TaskName


class DataFile(NamedTuple):
    path: Path
    options: ReadOptions
    target: str
    unused: set[str]  # the columns that no part of the experiment uses


@dataclass
class ExperimentPlan:
    experiment: Experiment
    quick: bool
    blocks: list[DatasetBlock] = field(default_factory=list)
    pairs: dict[Cell, tuple[Splits, Method]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    data_files: dict[str, DataFile] = field(default_factory=dict)  # by the name that the file gives
    left_out: dict[str, str] = field(default_factory=dict)  # methods, each with the reason

    def leaves_out(self, method: str) -> bool:
        # A method that could not be built is recorded under its model's name, without settings.
        return any(method == name or method.startswith(f"{name}-") for name in self.left_out)

    def collect(self, store: Store, without: Collection[Cell] = ()) -> Result:
        """The result, once every run is in the store. The runs of `without` are left out."""
        pairs = {cell: pair for cell, pair in self.pairs.items() if cell not in without}
        definition = self.experiment.definition
        frames = [
            runs_frame([pair for cell, pair in pairs.items() if cell[0] == part], store).assign(
                part=part
            )
            for part in dict.fromkeys(cell[0] for cell in pairs)
        ]
        tunings = [part.tuning for part in definition.all_parts().values() if part.baselines]
        tasks = sorted({block.task for block in self.blocks})
        panels = (panel_methods(one, task) for one in tunings for task in tasks)
        panel = dict.fromkeys(method.name for methods in panels for method in methods)
        planned = {method for block in self.blocks for method in block.methods}
        planned |= {one.point.curve(one.name) for _, one in self.pairs.values() if one.point}
        title = definition.title or self.experiment.name
        return Result(
            name=self.experiment.name,
            title=QUICK_LABEL + title if self.quick else title,
            blocks=self.blocks,
            layout=definition.layout,
            quick=self.quick,
            baselines=[name for name in panel if name in planned],
            cells=[settings_of(cell[0], *pair) for cell, pair in self.pairs.items()],
            runs=pd.concat(frames) if frames else pd.DataFrame(columns=list(run_columns())),
        ).by(definition.metric)


@dataclass(frozen=True)
class Refit:
    """Gives a figure the model of one run, fitted again at the parameters that were selected."""

    plan: ExperimentPlan
    result: Result

    def __call__(
        self, dataset: str, method: str, split: int = 0, part: str = "main"
    ) -> tuple[Any, Split]:
        dataset = lookup(dataset) or dataset
        runs = self.result.runs
        wanted = runs[["part", "dataset", "method", "split"]].eq([part, dataset, method, split])
        params = runs.loc[wanted.all(axis="columns") & (runs["failure"] == ""), "params"]
        if params.empty:
            raise UnavailableError(f"There is no finished run of {method} on {dataset} to draw.")
        job = jobs_for(*self.plan.pairs[part, dataset, method])[split]
        return job.fit(json.loads(params.iloc[0]))


def make_plan(
    experiment: Experiment, quick: bool = False, *, lenient: bool = False, import_code: bool = True
) -> ExperimentPlan:
    """Checks every name and setting before any download. A set that cannot be had is noted.

    With `lenient`, so is an absent data file, and a method whose library is absent is left out.
    Without `import_code`, so is every `module:Class`.
    """
    plan = ExperimentPlan(experiment, quick)
    definition, folder = experiment.definition, experiment.folder
    parts = definition.all_parts()
    sources = {
        name: [_source(entry.name, folder) for entry in part.datasets]
        for name, part in parts.items()
    }
    quick_sets = [_source(name, folder) for name in definition.quick.datasets]
    _check_quick("data set", quick_sets, [source for found in sources.values() for source in found])

    @cache
    def opened(name: str, place: int) -> Dataset | UnavailableError:
        entry, source = parts[name].datasets[place], sources[name][place]
        if lenient and isinstance(source, Path) and not source.exists():
            return UnavailableError(f"There is no file {source}.")
        is_for_numbers = definition.metric and METRICS[definition.metric].task == "regress"
        task = entry.task or (
            "regress" if is_for_numbers or parts[name].protocol.exposure else None
        )
        try:
            return open_for(parts[name].protocol, source, entry.target, entry.read, task)
        except UnavailableError as error:
            return error

    def task_of(name: str, place: int) -> TaskName:
        if isinstance(source := sources[name][place], str) and not is_openml(source):
            return "regress" if find_entry(source).metric == "rmse" else "classify"
        return getattr(
            opened(name, place), "task_name", parts[name].datasets[place].task or "classify"
        )

    methods = {
        (name, task): _methods(part, task, plan, lenient, import_code)
        for name, part in parts.items()
        for task in dict.fromkeys(task_of(name, place) for place in range(len(part.datasets)))
    }
    if definition.metric:
        check_metric(definition.metric, {task for _, task in methods})
    names = [name for found in methods.values() for method, _ in found for name in _names(method)]
    _check_quick("method", [m for m in definition.quick.methods if not plan.leaves_out(m)], names)
    # An empty list keeps everything.
    kept_sets, kept_methods = (quick_sets, definition.quick.methods) if quick else ([], [])
    most_splits = definition.quick.splits if quick else None

    for name, part in parts.items():
        for place, (entry, source) in enumerate(zip(part.datasets, sources[name], strict=True)):
            task, kept = task_of(name, place), {*(kept_methods or names)}
            chosen = [pair for pair in methods[name, task] if {*_names(pair[0])} & kept]
            if not chosen or (kept_sets and source not in kept_sets):
                continue
            if isinstance(dataset := opened(name, place), UnavailableError):
                called = source.name if isinstance(source, Path) else source
                no_runs = {method.name: 0 for method, _ in chosen}
                plan.blocks.append(
                    DatasetBlock(name, called, no_runs, unavailable=str(dataset), task=task)
                )
                plan.notes.append(str(dataset))
                continue
            _add(plan, name, dataset, part.protocol, chosen, [entry.splits, most_splits])
            if isinstance(source, Path):
                file = DataFile(
                    source, entry.read or ReadOptions(), dataset.target, set(dataset.file_columns)
                )
                if file.options.text:
                    raise InputError(f"{experiment.source}: `text` is for `sumsep fit`. Remove it.")
                used = {dataset.target, *dataset.rows().X, *dataset.task().columns.values()}
                plan.data_files.setdefault(entry.name, file).unused.difference_update(used)
        _refuse_repeats("data sets", [block.dataset for block in plan.blocks if block.part == name])
    if not plan.blocks and not plan.left_out:
        raise InputError(f"{experiment.source}: `quick` keeps no method on any set that it keeps.")
    if definition.layout == "tabarena":
        check_comparable(plan.pairs.values())
    return plan


def _add(
    plan: ExperimentPlan,
    part: str,
    dataset: Dataset,
    protocol: Protocol,
    methods: list[tuple[Method, int | None]],
    limits: list[int | None],
) -> None:
    whole = Splits(dataset, protocol)
    counts = {m.name: min(filter(None, [len(whole), limit, *limits])) for m, limit in methods}
    splits = {n: Splits(dataset, replace(protocol, splits=n)) for n in set(counts.values())}
    for method, _ in methods:
        plan.pairs[part, dataset.name, method.name] = splits[counts[method.name]], method
        jobs_for(splits[counts[method.name]], method)  # refuses what this set does not allow
    used = splits[max(splits)].protocol
    about: Any = {"settings": used, "task": dataset.task_name, "source": dataset.source}
    block = DatasetBlock(part, dataset.name, counts, str(used), dataset.digest, whole.test_to_train)
    plan.blocks.append(replace(block, checksums=whole.checksums(), **about))
    plan.notes += whole.all_notes()


def _methods(
    part: Part, task: TaskName, plan: ExperimentPlan, lenient: bool, import_code: bool
) -> list[tuple[Method, int | None]]:
    """Each with its limit on splits. An entry named like a baseline takes that one's place."""
    methods: list[tuple[Method, int | None]] = []
    folder, unused = plan.experiment.folder, list(part.vary)
    for entry in part.methods:
        try:
            if ":" in entry.model and not import_code:
                raise UnavailableError(
                    f"It would run the code of {entry.model}, which came with the results. "
                    "Read that, then add --trust-code."
                )
            shared = varied_parameters_of(part.vary, entry, folder, task)
            varied = varied_methods(entry, _own_or(entry.vary, shared), folder, part.tuning, task)
        except UnavailableError as error:
            if not lenient:
                raise
            plan.left_out[entry.name or entry.model] = str(error)
            unused = []  # the varied parameters may belong to the method that is left out
            continue
        unused = [name for name in unused if name not in shared]
        sized = at_sizes(varied, _own_or(entry.train_size, part.train_size))
        methods += [(method, entry.splits) for method in sized]
    if unused:
        raise InputError(
            f"{plan.experiment.source}: no method has the parameter {unused[0]!r} under `vary`. "
            "Correct it, or give the part `vary: {}` if it is not to inherit that."
        )
    names = [method.name for method, _ in methods]
    _refuse_repeats("methods", names)
    panel = at_sizes(panel_methods(part.tuning, task), part.train_size) if part.baselines else []
    return methods + [(one, None) for one in panel if one.name not in (*names, *plan.left_out)]


def _own_or(own: Any, shared: Any) -> Any:
    return shared if own is None else own


def _names(method: Method) -> list[str]:
    """What `quick` may call it: the name of a study's method stands for all its points."""
    return [method.name, method.point.of] if method.point else [method.name]


def _source(name: str, folder: Path) -> str | Path:
    """A catalogue set's full name, or a file's path."""
    path = folder / name
    return path if not lookup(name) and (path.suffix or path.is_file()) else resolve(name)


def _check_quick(kind: str, kept: Sequence[object], known: Sequence[object]) -> None:
    for name in kept:
        if name not in known:
            raise unknown_name(f"{kind} under `quick`", str(name), known)


def _refuse_repeats(kind: str, names: list[str]) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise InputError(f"{count} {kind} are called {name!r}. Remove or rename all but one.")

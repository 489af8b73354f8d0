"""What `sumsep run` compares: its data sets, its methods, and what they are ranked among."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import pandas as pd

from sumsep_cli.bench.analysis import tabarena
from sumsep_cli.bench.experiments.against import StoredRuns, stored_runs
from sumsep_cli.bench.running.jobs import jobs_for
from sumsep_cli.bench.running.runner import Pair
from sumsep_cli.bench.running.store import imported_methods
from sumsep_cli.datasets.catalogue.entries import (
    expanded,
    find_entry,
    is_openml,
    is_tabarena,
    resolve,
)
from sumsep_cli.datasets.loading import is_file
from sumsep_cli.errors import InputError, UnavailableError
from sumsep_cli.evaluation.dataset_splits import Splits, open_for
from sumsep_cli.evaluation.methods.method import MODELS, Method, panel_methods
from sumsep_cli.evaluation.methods.studies import at_sizes
from sumsep_cli.evaluation.methods.variants import methods_from_flags
from sumsep_cli.evaluation.protocol import Protocol
from sumsep_cli.evaluation.search import Grid, Params, Tuning
from sumsep_cli.report.output import RunOutput
from sumsep_cli.tables.options import ReadOptions
from sumsep_cli.tasks.metrics import METRICS, check_metric, metric_for
from sumsep_cli.tasks.task import TaskName
from sumsep_cli.workflows.task_flags import TaskFlags


def tabarenas_protocol(given: Protocol, typed: Collection[str]) -> Protocol:
    """`typed` names the settings that the user gave. Those that ask for other rows are refused."""
    protocol = replace(tabarena.PROTOCOL, seed=given.seed, raw=given.raw)
    same = vars(protocol) | {"splits": 1, "repeats": 1, "folds": None}
    for name in (name for name in typed if getattr(given, name) != same[name]):
        flag = "protocol" if name == "kind" else name
        raise InputError(f"--against tabarena uses TabArena's one split. Leave out --{flag}.")
    return protocol


@dataclass
class Comparison:
    task_flags: TaskFlags
    models: Sequence[str]
    flags: Grid  # --rank and the like
    params: Params
    grid: Grid
    vary: Grid
    train_sizes: Sequence[int]
    tuning: Tuning
    baselines: bool
    against: str | None
    out: Path
    note: Callable[[str], object]
    # What `open` finds.
    sets: list[Splits] = field(default_factory=list)
    pairs: list[Pair] = field(default_factory=list)
    _methods: dict[TaskName, list[Method]] = field(default_factory=dict)
    _stored: dict[TaskName, StoredRuns] = field(default_factory=dict)

    def open(
        self, given: Sequence[str], target: str | None, options: ReadOptions, protocol: Protocol
    ) -> bool:
        """Refuse all that can be, before anything is written. False if a set cannot be had."""
        if self.against is not None and self.baselines:
            raise InputError("--against and --baselines each give methods to rank among. Keep one.")
        names = self._resolved(given, target)
        complete = [self._open(name, target, options, protocol) for name in names]
        for splits in self.sets:
            self.pairs += [(splits, method) for method in self._for(splits.dataset.task_name)]
        for pair in self.pairs:
            jobs_for(*pair)  # refuses what a set does not allow
        if (metric := self.task_flags.metric) and self.sets:
            check_metric(metric, {splits.dataset.task_name for splits in self.sets})
        if self.against == "tabarena":
            tabarena.check_comparable(self.pairs)
        elif self.against is not None:
            self._open_stored(self.against)
        return all(complete)

    def outputs(self, runs: pd.DataFrame) -> list[Any]:
        if self.against == "tabarena":
            from sumsep_cli.report.tabarena import ArenaOutput

            return [ArenaOutput(runs, [m for methods in self._methods.values() for m in methods])]
        outputs = []
        for task, own in runs.groupby("task", sort=False):
            panel = panel_methods(self.tuning, task) if self.baselines else []
            names = [method.name for method in at_sizes(panel, self.train_sizes)]
            metric = metric_for(task, self.task_flags.metric)
            outputs.append(RunOutput(own, metric, names, self._for(task), self._stored.get(task)))
        return outputs

    def figure(self, runs: pd.DataFrame) -> Any:
        from sumsep_cli.report.studies.table_plot import plot_tables

        outputs = self.outputs(runs)
        if self.against == "tabarena":
            return outputs[0].figure()
        return plot_tables([output.plotted for output in outputs])

    def _resolved(self, given: Sequence[str], target: str | None) -> list[str]:
        """Names and methods are checked first, so that a misspelt one waits for no download."""
        if target is not None and not any(map(is_file, given)):
            raise InputError("--target is for your own files. A catalogue set has its own already.")
        names = [
            name if is_file(name) else resolve(name) for one in given for name in expanded(one)
        ]
        for name in names:
            if self.against == "tabarena":
                self._check_is_tabarenas(name)
            if not is_file(name) and not is_openml(name) and not self.task_flags.wanted:
                self._for(METRICS[find_entry(name).metric].task)
        return list(dict.fromkeys(names))

    def _check_is_tabarenas(self, name: str) -> None:
        if not is_tabarena(name) or is_file(name):
            raise InputError(
                f"TabArena has no results on {name}. Name its tables as tabarena/NAME."
            )
        if self.task_flags.metric not in (None, metric := find_entry(name).metric):
            raise InputError(f"TabArena's metric for {name} is {metric}. Leave out --metric.")

    def _open(
        self, name: str, target: str | None, options: ReadOptions, protocol: Protocol
    ) -> bool:
        try:
            settings = (target, options, self.task_flags.wanted) if is_file(name) else ()
            dataset = open_for(protocol, name, *settings)
        except UnavailableError as error:
            self.note(f"Error: {error}")
            return False
        self.task_flags.check(dataset)
        if twins := [one for one in self.sets if one.dataset.name == dataset.name]:
            if twins[0].dataset.digest != dataset.digest:
                raise InputError(f"Two different files are called {dataset.name}. Rename one.")
            return True
        self.sets.append(Splits(dataset, protocol))
        for text in [*self.sets[-1].all_notes(), *self.task_flags.notes(dataset)]:
            self.note(text)
        return True

    def _for(self, task: TaskName) -> list[Method]:
        if task not in self._methods:
            are_known = all(name in MODELS or ":" in name for name in self.models)
            methods = methods_from_flags(
                self.models,
                self.flags | self.task_flags.settings(),
                self.params,
                self.grid,
                baselines=self.baselines,
                imported=set() if are_known else imported_methods(self.out),
                note=self.note,
                tuning=self.tuning,
                vary=self.vary,
                task=task,
            )
            self._methods[task] = at_sizes(methods, self.train_sizes)
        return self._methods[task]

    def _open_stored(self, source: str) -> None:
        for task, methods in self._methods.items():
            if sets := [splits for splits in self.sets if splits.dataset.task_name == task]:
                metric = metric_for(task, self.task_flags.metric)
                self._stored[task] = stored_runs(source, sets, methods, metric)
                for text in self._stored[task].notes:
                    self.note(text)

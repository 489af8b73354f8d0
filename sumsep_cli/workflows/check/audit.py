"""All of `sumsep check`: the files, the verdicts, the experiments' settings and the runs."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from sumsep_cli.bench.analysis.published import JudgedCell
from sumsep_cli.bench.experiments.changes import changed_cells
from sumsep_cli.bench.experiments.plan import ExperimentPlan
from sumsep_cli.bench.experiments.result import Result
from sumsep_cli.bench.experiments.verdicts import fallen, judged_cells, read_verdicts, verdicts_of
from sumsep_cli.report.render.table import Table
from sumsep_cli.report.render.text import number
from sumsep_cli.workflows.check import drift
from sumsep_cli.workflows.check.committed import Committed, plan_again
from sumsep_cli.workflows.check.repeats import Repeat
from sumsep_cli.workflows.check.sample import Trial, cell_trials, distinct, draw_sample, second_look


@dataclass
class Audit:
    problems: list[str] = field(default_factory=list)
    missing: dict[str, str] = field(default_factory=dict)  # data sets, each with the reason
    skipped: list[str] = field(default_factory=list)  # what could not be checked here, and why
    notes: list[str] = field(default_factory=list)  # what the check leaves out everywhere
    table: Table | None = None  # of the repeated runs


def audit(
    committed: Committed,
    repeat: Callable[[list[Trial]], list[Repeat]],
    effort: float = 1,
    trust_code: bool = False,
) -> Audit:
    found = Audit(problems=list(committed.mismatches))
    if committed.older_pages:
        found.skipped.append(
            "the tables, which an older sumsep wrote (`sumsep report` renews them)"
        )
    cells: list[list[Trial]] = []
    judged: dict[tuple[str, str], JudgedCell] = {}
    changes: list[str] = []
    for folder, result in committed.results.items():
        found.problems += fallen(read_verdicts(folder), verdicts_of(result))
        if result.layout == "tabarena" and not committed.named:  # large, and OpenML's may differ
            found.notes.append(f"Only `sumsep check {result.name}` repeats the runs on TabArena.")
        elif plan := _plan(folder, result, trust_code, found):
            changes += _changes(plan, result)
            cells += [] if changes else cell_trials(plan, result)
            judged = judged_cells(result) | judged
    found.problems += changes
    if changes:
        found.notes.append("No run was repeated, as the settings already differ.")
    elif cells:
        _repeat(distinct(cells), judged, repeat, effort, found)
    for texts in (found.problems, found.skipped, found.notes):
        texts[:] = dict.fromkeys(texts)
    return found


def _plan(folder: Path, result: Result, trust_code: bool, found: Audit) -> ExperimentPlan | None:
    """The experiment as it would be run now. All of it that cannot be checked goes to `found`."""
    name = result.name
    plan = plan_again(folder, result, trust_code)
    if plan is None:
        found.skipped.append(f"the runs of {name}, as there is no file {folder / result.source}")
        return None
    found.missing |= result.unavailable
    found.missing |= {one.dataset: one.unavailable for one in plan.blocks if one.unavailable}
    found.skipped += [f"{method}. {why.rstrip('.')}" for method, why in plan.left_out.items()]
    if not result.cells and len(result.runs):
        found.skipped.append(
            f"the grids, fixed parameters and data checksums of {name}, which its format 1 "
            "does not record (`sumsep reproduce` adds them)"
        )
    finished = result.runs[result.runs["failure"] == ""]
    repeatable = set(finished.groupby(["part", "dataset", "method"]).groups)
    revisions = {one.cell: one.revision for one in result.cells}
    for cell, (_, method) in plan.pairs.items():
        if method.imported:
            found.notes.append(f"Imported, and so not repeated: {method.name}.")
        elif cell not in repeatable and cell in revisions:
            found.skipped.append(f"{method.name} on {cell[1]}, where every committed run failed")
        elif revisions.get(cell, method.revision) != method.revision:
            found.notes.append(
                f"The code of {method.name} has a new revision since {name} was run."
            )
    return plan


def _changes(plan: ExperimentPlan, result: Result) -> list[str]:
    """A line for each difference, naming the cells that share it."""
    cells = defaultdict(list)
    for (_, dataset, method), differences in changed_cells(plan, result).items():
        for difference in differences:
            cells[difference].append((dataset, method))
    return [f"{result.name}, {_listed(found)}: {text}" for text, found in cells.items()]


def _repeat(
    cells: list[list[Trial]],
    judged: drift.Judged,
    repeat: Callable[[list[Trial]], list[Repeat]],
    effort: float,
    found: Audit,
) -> None:
    sample = draw_sample(cells, effort)
    repeats = repeat(sample)
    moved = {one.trial: one.shift for one in repeats if one.has_moved}
    repeats += repeat(second_look(cells, moved, set(sample), effort))
    found.problems += drift.problems(repeats, judged)
    found.table = _table([one for one in repeats if not one.failure])
    if left_out := {trials[0].cell for trials in cells} - {trial.cell for trial in sample}:
        found.notes.append(
            f"Not repeated without a higher --effort: {len(left_out)} slow cells. Their settings "
            "and data were compared, and their methods were repeated on cheaper sets."
        )


def _listed(cells: Iterable[tuple[str, str]]) -> str:
    """As "a, b on x, y; c on z"."""
    datasets, methods = defaultdict(list), defaultdict(list)
    for dataset, method in dict.fromkeys(cells):
        datasets[method].append(dataset)
    for method, names in datasets.items():
        methods[", ".join(names)].append(method)
    return "; ".join(f"{', '.join(names)} on {sets}" for sets, names in methods.items())


def _table(repeats: list[Repeat]) -> Table:
    header = ["method", "sets", "runs", "other choice", "same error", "mean shift", "largest"]
    table = Table("check", "Committed runs made again; shifts are in points of error", header)
    for method, group in sorted(drift.by_method(repeats).items()):
        shifts = np.array([repeat.shift for repeat in group])
        counts = [len({repeat.trial.cell for repeat in group}), len(group)]
        counts += [sum(repeat.refit is not None for repeat in group), (shifts == 0).sum()]
        sizes = number(shifts.mean(), signed=True), number(np.abs(shifts).max())
        table.add(method, *map(str, counts), *sizes)
    return table

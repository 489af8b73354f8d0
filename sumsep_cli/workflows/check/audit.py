"""All of `sumsep check`: the files, the verdicts, the experiments' definitions and the runs."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from sumsep_cli.bench.experiments.definition import load_experiment
from sumsep_cli.bench.experiments.plan import make_plan
from sumsep_cli.bench.experiments.verdicts import fallen, read_verdicts
from sumsep_cli.errors import InputError
from sumsep_cli.report.publish import Report
from sumsep_cli.report.render.table import Table
from sumsep_cli.report.render.text import number
from sumsep_cli.workflows.check import repeats as check
from sumsep_cli.workflows.check.sample import cell_trials, draw_sample, second_look


@dataclass(frozen=True)
class Audit:
    table: Table
    problems: list[str]
    missing: list[str]  # data sets


def committed_report(out: Path) -> Report:
    report = Report.read(out)
    if not report.sections:
        raise InputError(
            f"There are no experiments in {out}. Run `sumsep reproduce`, or give --out."
        )
    return report


def audit(
    report: Report,
    effort: float,
    jobs: int | None,
    progress: Callable[[int, int], object],
    note: Callable[[str], object],
) -> Audit:
    problems = report.mismatches(report.names)
    missing: dict[str, str] = {}
    cells = []
    for result in report.results:
        folder = report.root / result.name
        problems += fallen(read_verdicts(folder), result.verdicts())
        plan = make_plan(load_experiment(result.source, folder), result.quick)
        problems += check.changed_cells(plan, result)
        missing |= result.unavailable | {
            b.dataset: b.unavailable for b in plan.blocks if b.unavailable
        }
        cells += cell_trials(plan, result)
    for reason in dict.fromkeys(missing.values()):
        note(reason)

    sample = draw_sample(cells, effort)
    refits, selections = check.repeat_sample(sample, jobs, progress, note)
    if suspects := check.suspect_cells(refits, report.results):
        more = second_look(cells, suspects, sample, effort)
        refits += check.repeat_sample(more, jobs, progress, note)[0]
    problems += [*check.moved_refits(refits, report.results), *check.moved_selections(selections)]
    table = _table(refits, selections)
    if sample.left_out:
        slow = ", ".join(f"{method} on {dataset}" for dataset, method in sample.left_out)
        table.notes.append(f"Too slow to refit without a higher --effort: {slow}.")
    return Audit(table, list(dict.fromkeys(problems)), list(missing))


def _table(refits: list[check.Repeat], selections: list[check.Repeat]) -> Table:
    header = ["method", "sets", "refits", "identical", "mean shift", "largest"]
    header += ["selections", "same choice", "mean shift"]
    table = Table("check", "Committed runs made again; shifts are in points of error", header)
    selected = check.by_method(selections)
    for method, group in sorted(check.by_method(refits).items()):
        shifts = np.array([repeat.shift for repeat in group])
        cells = [method, str(len({repeat.trial.cell for repeat in group})), str(len(group))]
        cells += [str((shifts == 0).sum()), number(shifts.mean(), signed=True)]
        cells += [number(np.abs(shifts).max())]
        if again := selected.get(method):
            cells += [str(len(again)), str(sum(repeat.chose_alike for repeat in again))]
            cells += [number(float(np.mean([repeat.shift for repeat in again])), signed=True)]
        table.add(*cells)
    return table

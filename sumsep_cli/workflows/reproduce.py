"""Running one planned experiment and keeping its result."""

import time
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from pathlib import Path

from sumsep_cli.bench.experiments.inputs import is_copy, read_inputs, write_inputs
from sumsep_cli.bench.experiments.partial import (
    cells_to_keep,
    has_all_runs_of,
    with_kept_cells,
    with_provenance_of,
)
from sumsep_cli.bench.experiments.plan import ExperimentPlan
from sumsep_cli.bench.experiments.provenance import git_state, provenance
from sumsep_cli.bench.experiments.result import DESCRIPTION_FILE, Result, read_result, write_result
from sumsep_cli.bench.experiments.verdicts import raise_verdicts, verdicts_of
from sumsep_cli.bench.running.runner import Pair
from sumsep_cli.bench.running.store import Store
from sumsep_cli.errors import InputError
from sumsep_cli.files import check_ours
from sumsep_cli.report.layouts import find_layout
from sumsep_cli.report.publish import PAGES, check_folder
from sumsep_cli.workflows.figure_details import with_details


@dataclass(frozen=True)
class ReproduceOptions:
    command: str  # as typed, for the provenance
    only: Collection[str] = ()  # methods and data sets to make again; all if empty
    with_data: bool = True  # whether a user's data files are copied into the results


def reproduce(
    plan: ExperimentPlan,
    store: Store,
    run: Callable[[list[Pair]], int],
    folder: Path,
    options: ReproduceOptions,
    note: Callable[[str], object],
) -> None:
    """Have `run` fill the store, then write the runs and their description to `folder`."""
    started = time.monotonic()
    experiment = plan.experiment
    # Both before the runs, during which the user may edit or commit.
    git = git_state(experiment.path, ignoring=store.path.parent)
    inputs = read_inputs(plan, options.with_data, note)

    before = _earlier_result(folder, needed=bool(options.only))
    kept = cells_to_keep(plan, before, options.only, note) if before and options.only else set()
    computed = run([pair for cell, pair in plan.pairs.items() if cell not in kept])
    result = plan.collect(store, without=kept)
    if before:
        result = with_kept_cells(result, before, kept)

    layout = find_layout(experiment.definition.layout)
    result = replace(result, source=experiment.source_from(folder), judged=layout.judged)
    result = with_details(plan, result)
    seeds = sorted({splits.protocol.seed for splits, _ in plan.pairs.values()})
    if before and not computed and has_all_runs_of(before, result):
        result = with_provenance_of(result, before)
    else:
        origin = provenance(options.command, seeds, time.monotonic() - started, computed)
        result = replace(result, provenance=origin | git | result.provenance)
    copies = before.inputs if before else []
    if not is_copy(experiment.path, folder):
        write_inputs(folder, inputs, copies)
        copies = list(inputs)
    write_result(replace(result, inputs=copies, pages=PAGES), folder)
    if not plan.quick:
        raise_verdicts(folder, verdicts_of(result))


def check_result_folder(folder: Path) -> None:
    check_folder(folder, folder / DESCRIPTION_FILE)
    check_ours(folder / DESCRIPTION_FILE, b'"format":', remedy="Name another folder with --out.")


def _earlier_result(folder: Path, needed: bool) -> Result | None:
    if not (folder / DESCRIPTION_FILE).exists():
        return None
    try:
        return read_result(folder)
    except InputError:
        if needed:
            raise
        return None

"""What `reproduce` keeps of an earlier result: runs that `--only` omits, and their provenance."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import replace

import pandas as pd

from sumsep_cli.bench.experiments.cell_settings import Cell
from sumsep_cli.bench.experiments.changes import changed_cells
from sumsep_cli.bench.experiments.plan import ExperimentPlan
from sumsep_cli.bench.experiments.result import Result, as_stored
from sumsep_cli.datasets.catalogue.entries import label
from sumsep_cli.errors import unknown_name
from sumsep_cli.tasks.metrics import metric_for

CELL_COLUMNS = ["part", "dataset", "method"]


def check_names(only: Iterable[str], plans: Iterable[ExperimentPlan]) -> None:
    known = {name for plan in plans for cell in _cells(plan) for name in _names(cell)}
    for name in only:
        if name not in known:
            raise unknown_name("method or data set under --only", name, sorted(known))


def cells_to_keep(
    plan: ExperimentPlan, before: Result, only: Collection[str], note: Callable[[str], object]
) -> set[Cell]:
    """The cells that `only` does not name, and that `before` has whole and as now defined."""
    others = [cell for cell in _cells(plan) if not _names(cell) & set(only)]
    lacking = {cell: found[0] for cell, found in changed_cells(plan, before).items()}
    failed = before.runs.loc[before.runs["failure"] != "", CELL_COLUMNS]
    lacking |= dict.fromkeys(map(tuple, failed.to_numpy()), "it has failed runs")
    for cell in others:
        if cell in lacking and cell in plan.pairs:
            note(f"Also making {cell[2]} on {cell[1]}: {lacking[cell]}.")
    present = set(map(tuple, before.runs[CELL_COLUMNS].to_numpy()))
    return {cell for cell in others if cell in present and cell not in lacking}


def with_kept_cells(made: Result, before: Result, kept: Collection[Cell]) -> Result:
    """`made`, with runs of `before` added, and a record of the commands that made those."""
    if not kept:
        return made
    old_runs = before.runs[pd.MultiIndex.from_frame(before.runs[CELL_COLUMNS]).isin(kept)]
    old_blocks = {(block.part, block.dataset): block for block in before.blocks}
    blocks = []
    for block in made.blocks:
        place = block.part, block.dataset
        names = [name for name in block.methods if (*place, name) in kept]
        if block.unavailable and names:  # its committed runs need no data
            old = old_blocks[place]
            block = replace(old, methods={name: old.methods[name] for name in names})
        blocks.append(block)
    order = [(block.part, block.dataset, name) for block in blocks for name in block.methods]
    runs = dict(iter(old_runs.groupby(CELL_COLUMNS))) | dict(iter(made.runs.groupby(CELL_COLUMNS)))

    recorded = {one.cell: one for one in before.cells}
    commands = [*before.earlier, {k: v for k, v in before.provenance.items() if k != "runs_kept"}]
    settings = {one.cell: one for one in made.cells}
    earlier: list[dict] = []
    for cell in (cell for cell in order if cell in kept):
        if cell in recorded:
            settings[cell] = recorded[cell]
            position = recorded[cell].kept_from
            command = commands[-1 if position is None else position]
        else:
            command = commands[-1] | {"settings": "not recorded then; filled in by a later command"}
        if command not in earlier:
            earlier.append(command)
        if cell in settings:
            settings[cell] = replace(settings[cell], kept_from=earlier.index(command))

    sources = "; ".join(f"`{one.get('command')}` of {one.get('date')}" for one in earlier)
    return replace(
        made,
        blocks=blocks,
        runs=pd.concat([runs[cell] for cell in order if cell in runs], ignore_index=True),
        cells=[settings[cell] for cell in order if cell in settings],
        earlier=earlier,
        provenance={"runs_kept": f"{len(old_runs):,} in {len(kept)} cells, made by {sources}"},
    )


def has_all_runs_of(before: Result, now: Result) -> bool:
    """The times tell whether they are the very same runs, and not equal ones made elsewhere."""
    columns = [*CELL_COLUMNS, "split", *map(metric_for, now.tasks), "seconds"]
    old, new = (
        set(as_stored(one.runs[columns]).to_csv(index=False).splitlines()) for one in (before, now)
    )
    return new <= old


def with_provenance_of(result: Result, before: Result) -> Result:
    kept_from = {one.cell: one.kept_from for one in before.cells}
    cells = [replace(one, kept_from=kept_from.get(one.cell)) for one in result.cells]
    return replace(result, provenance=before.provenance, earlier=before.earlier, cells=cells)


def _cells(plan: ExperimentPlan) -> list[Cell]:
    return [(block.part, block.dataset, name) for block in plan.blocks for name in block.methods]


def _names(cell: Cell) -> set[str]:
    _, dataset, method = cell
    return {method, dataset, label(dataset)}

"""How an experiment, as it would be run now, differs from its committed result. Fits nothing."""

import json
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from sumsep_cli.bench.experiments.cell_settings import Cell, differences, settings_of
from sumsep_cli.bench.experiments.plan import ExperimentPlan
from sumsep_cli.bench.experiments.result import DatasetBlock, Result

# Large enough to ignore rounding, and small enough to catch one changed value.
CHECKSUM_TOLERANCE = 1e-6


def changed_cells(plan: ExperimentPlan, result: Result) -> dict[Cell, list[str]]:
    """The differences of each cell that has some. Cells that cannot be run here are left out."""
    blocks = {(block.part, block.dataset): block for block in result.blocks}
    planned = {(block.part, block.dataset): block for block in plan.blocks}
    recorded = {settings.cell: settings for settings in result.cells}
    chosen = result.runs[result.runs["failure"] == ""].groupby(["part", "dataset", "method"])
    params = chosen["params"].unique().to_dict()

    changes = {}
    for cell, (splits, method) in plan.pairs.items():
        before = blocks.get(cell[:2])
        count = before.methods.get(cell[2], 0) if before else 0
        if before is None or count != len(splits):
            changes[cell] = [f"it asks for {len(splits)} runs, and {count} are committed"]
            continue
        changes[cell] = list(_data_changes(before, planned[cell[:2]]))
        if cell in recorded:
            changes[cell] += differences(recorded[cell], splits, method)
        else:
            # Format 1 has no grids, but shows what was chosen from them.
            now = settings_of(cell[0], splits, method)
            if gone := [text for text in params.get(cell, []) if not now.allows(json.loads(text))]:
                changes[cell].append(f"the grid no longer has the committed choice {gone[0]}")
    for place, block in blocks.items():
        if place in planned and planned[place].unavailable:
            continue
        for name, count in block.methods.items():
            if count and (*place, name) not in plan.pairs and not plan.leaves_out(name):
                changes[*place, name] = [f"it asks for 0 runs, and {count} are committed"]
    return {cell: found for cell, found in changes.items() if found}


def same_checksums(block: DatasetBlock, now: list[float]) -> bool:
    """True also in format 1, which has none."""
    return not block.checksums or np.allclose(block.checksums, now, rtol=0, atol=CHECKSUM_TOLERANCE)


def _data_changes(before: DatasetBlock, now: DatasetBlock) -> Iterator[str]:
    # The number of runs is compared cell by cell.
    old, new = (str(replace(block.settings, splits=None)) for block in (before, now))
    if old != new:
        yield f"the protocol was '{old}' and is now '{new}'"
    elif before.digest != now.digest:
        yield "the data set has changed"
    elif not same_checksums(before, now.checksums):
        yield "the first split has other values, so its generator, rows or scaling changed"

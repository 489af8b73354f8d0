"""Running one planned experiment and keeping its result."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from sumsep_cli.bench.experiments.plan import Plan, Refit
from sumsep_cli.bench.experiments.provenance import provenance
from sumsep_cli.bench.experiments.result import write_result
from sumsep_cli.bench.experiments.verdicts import raise_verdicts
from sumsep_cli.bench.running.runner import Pair
from sumsep_cli.bench.running.store import Store
from sumsep_cli.errors import UnavailableError
from sumsep_cli.report.layouts import find_layout


def reproduce(
    plan: Plan, store: Store, run: Callable[[list[Pair]], int], folder: Path, command: str
) -> None:
    """Have `run` fill the store, then write the runs and their description to `folder`."""
    started = time.monotonic()
    computed = run(list(plan.pairs.values()))
    layout = find_layout(plan.experiment.definition.layout)
    source = plan.experiment.source_from(folder)
    result = replace(plan.collect(store), source=source, judged=layout.judged)
    if layout.details:
        with suppress(UnavailableError):  # the layout shows the set as unavailable, or as failed
            result = replace(result, details=layout.details(Refit(plan, result)))
    seeds = sorted({splits.protocol.seed for splits, _ in plan.pairs.values()})
    origin = provenance(command, seeds, time.monotonic() - started, computed)
    write_result(replace(result, provenance=origin), folder)
    if not plan.quick:
        raise_verdicts(folder, result.verdicts())

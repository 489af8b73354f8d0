"""What a cell's runs were made with, as experiment.json records it and `check` compares it."""

import inspect
import json
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from sumsep_cli.bench.running.jobs import jobs_for
from sumsep_cli.evaluation.dataset_splits import Splits
from sumsep_cli.evaluation.methods.method import Method, StudyPoint
from sumsep_cli.evaluation.search import Tuning, plain_grid

Cell = tuple[str, str, str]  # part, data set, method


@dataclass(frozen=True)
class CellSettings:
    part: str
    dataset: str
    method: str
    model: str
    revision: str
    # Every parameter of our own classes; of a library's, those that are not at its default.
    fixed: dict[str, Any]
    # The distinct grids of the cell's runs, whose training parts can differ in size.
    grids: list[dict[str, list[Any] | str]]
    # How the grid is searched, where that is not the usual way.
    selection: dict[str, Any] = field(default_factory=dict)
    # For runs that `reproduce --only` kept: their command's position in `Description.earlier`.
    kept_from: int | None = None
    point: StudyPoint | None = None
    tunes_itself: bool = False

    @property
    def cell(self) -> Cell:
        return self.part, self.dataset, self.method

    @property
    def tuning(self) -> Tuning | None:
        """None if the method has nothing to select."""
        if not any(len(values) > 1 for grid in self.grids for values in grid.values()):
            return None
        return Tuning(**{k: v for k, v in self.selection.items() if k in vars(Tuning())})

    def allows(self, chosen: Mapping[str, Any]) -> bool:
        """Whether selection could have chosen these parameters."""
        return any(
            all(
                isinstance(values, str) or _plain(chosen.get(name)) in values
                for name, values in grid.items()
            )
            for grid in self.grids
        )


def settings_of(part: str, splits: Splits, method: Method) -> CellSettings:
    grids = [_plain(plain_grid(job.grid)) for job in jobs_for(splits, method)]
    rows = method.family.tuning_rows
    return CellSettings(
        part,
        splits.dataset.name,
        method.name,
        method.model,
        method.revision,
        fixed={
            name: value
            for name, value, at_default, ours in _parameters(method)
            if name not in grids[0] and (ours or not at_default)
        },
        grids=list({json.dumps(grid): grid for grid in grids}.values()),
        selection=({"tuning_rows": rows} if rows else {}) | method.tuning.changed,
        point=method.point and replace(method.point, vary=_plain(method.point.vary)),
        tunes_itself=method.tunes_itself,
    )


def differences(recorded: CellSettings, splits: Splits, method: Method) -> Iterator[str]:
    """How the cell's settings have changed. A new parameter at its default is no change."""
    now = settings_of(recorded.part, splits, method)
    if recorded.model != now.model:
        yield f"the model was {recorded.model} and is now {now.model}"
        return
    parameters = list(_parameters(method))
    defaults = {name for name, _, at_default, _ in parameters if at_default}
    fixed = {name: value for name, value, *_ in parameters if name in recorded.fixed}
    fixed |= {name: value for name, value in now.fixed.items() if name not in defaults}
    yield from _changes("", recorded.fixed, fixed)
    yield from _changes("", recorded.selection, now.selection)
    if json.dumps(recorded.grids) != json.dumps(now.grids):
        pairs = zip(recorded.grids, now.grids, strict=False)
        found = next(filter(None, (list(_changes("the grid of ", *pair)) for pair in pairs)), None)
        yield from found or ["the grid has another order, or differs for some of the runs"]


def _changes(prefix: str, before: Mapping[str, Any], now: Mapping[str, Any]) -> Iterator[str]:
    for name in {**before, **now}:
        old, new = (json.dumps(side[name]) if name in side else "not set" for side in (before, now))
        if old != new:
            yield f"{prefix}{name} was {old} and is now {new}"


def _parameters(method: Method) -> Iterator[tuple[str, Any, bool, bool]]:
    """Name, value, whether that is the class's default, and whether the class is ours."""
    if method.imported:
        return
    estimator = method.family.make()
    estimator.set_params(**method.params)
    every = estimator.get_params()
    for name, value in every.items():
        path, _, last = name.rpartition("__")
        if last == "random_state" and name not in method.params:
            continue  # set for each run
        owner = type(every.get(path, estimator))
        declared = inspect.signature(owner).parameters.get(last)
        at_default = declared is not None and _plain(declared.default) == _plain(value)
        yield name, _plain(value), at_default, owner.__module__.startswith("sumsep_cli.")


def _plain(value: Any) -> Any:
    """As JSON values. Any other object becomes its name, or the name of its class."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(name): _plain(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)
    if value is None or isinstance(value, str | int | float):
        return value
    return getattr(value, "__name__", type(value).__name__)

"""Ablations and learning curves: one method becomes one for each value and training size."""

import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from sumsep_cli.errors import InputError
from sumsep_cli.evaluation.methods.method import (
    IMPORTED,
    Method,
    MethodSpec,
    StudyPoint,
    build_method,
    find_family,
)
from sumsep_cli.evaluation.search import PAPERS_TUNING, Grid, Tuning, candidates_of
from sumsep_cli.tasks.task import TaskName

MAX_COMBINATIONS = 1000


def varied_methods(
    spec: MethodSpec,
    vary: Grid,
    folder: Path = Path(),
    tuning: Tuning = PAPERS_TUNING,
    task: TaskName = "classify",
) -> list[Method]:
    """A method for each combination of values. With none, just the method that `spec` describes."""
    if (count := math.prod(map(len, vary.values()))) > MAX_COMBINATIONS:
        raise InputError(f"`vary` can compare {MAX_COMBINATIONS:,} combinations, not {count:,}.")
    methods = (build_method(spec, folder, tuning, values, task) for values in candidates_of(vary))
    return list({method.name: method for method in methods}.values())


def varied_parameters_of(vary: Grid, spec: MethodSpec, folder: Path, task: TaskName) -> Grid:
    """The parameters of `vary` that this model has."""
    if not vary or spec.model == IMPORTED:
        return {}
    known = (
        find_family(spec.model, folder, spec.params | first_values(vary), task).make().get_params()
    )
    return {name: values for name, values in vary.items() if name in known}


def first_values(vary: Grid) -> dict:
    """One value for each varied parameter, in case the class's constructor requires it."""
    return {name: values[0] for name, values in vary.items()}


def at_sizes(methods: Sequence[Method], sizes: Sequence[int]) -> list[Method]:
    """Each method at each number of training rows; with no sizes, the methods as they are."""
    if not sizes:
        return list(methods)
    return [_at_size(method, size) for method in methods for size in sorted(set(sizes))]


def _at_size(method: Method, size: int) -> Method:
    if method.imported:
        raise InputError(
            f"{method.name} was imported, so it cannot be trained on fewer rows. Leave it out of "
            "the learning curve."
        )
    point = replace(method.point or StudyPoint(method.name), train_size=size)
    return replace(method, name=f"{method.name}-n={size}", point=point)

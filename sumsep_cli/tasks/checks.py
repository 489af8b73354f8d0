"""Refusing the weights, exposures and targets that no model can take, by their place in a file."""

from collections.abc import Callable

import numpy as np

from sumsep_cli.errors import InputError
from sumsep_cli.tasks.task import Task

Place = Callable[[int], str]  # from a row's position to such words as "train.csv: line 7"


def check_amounts(task: Task, place: Place) -> None:
    for role, values in (("weight", task.weights), ("exposure", task.exposure)):
        if values is not None:
            rule = f"and no {role} may be missing or below 0. Correct it, or remove the row."
            _refuse_first(f"the {role} {task.columns[role]!r}", values, ~(values >= 0), rule, place)
    if task.exposure is not None:
        rule = "although the target is not. Correct it, or remove the row."
        faulty = (task.exposure == 0) & (abs(task.y) > 0)
        _refuse_first(
            f"the exposure {task.columns['exposure']!r}", task.exposure, faulty, rule, place
        )


def check_targets(task: Task, name: str, place: Place) -> None:
    _refuse_first(f"the target {name!r}", task.y, *task.loss.unfit_targets(task.y), place)


def _refuse_first(
    subject: str, values: np.ndarray, faulty: np.ndarray, rule: str, place: Place
) -> None:
    if len(rows := np.flatnonzero(faulty)):
        shown = "missing" if np.isnan(values[rows[0]]) else f"{values[rows[0]]:g}"
        others = f" The same holds for {len(rows) - 1:,} more." if len(rows) > 1 else ""
        raise InputError(f"{place(rows[0])}: {subject} is {shown}, {rule}{others}")

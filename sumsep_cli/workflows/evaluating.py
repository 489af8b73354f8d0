"""A saved model judged on a file whose target is known."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from sumsep_cli.errors import InputError
from sumsep_cli.evaluation.judgement import ClassJudgement, interval_score, judgement_of
from sumsep_cli.models.fitted import fitted_model
from sumsep_cli.tables.columns.categories import category_text
from sumsep_cli.tables.columns.messages import listed
from sumsep_cli.tables.files.new_rows import NewRows
from sumsep_cli.tasks.checks import check_targets
from sumsep_cli.tasks.losses import NumberLoss
from sumsep_cli.tasks.predictions import Predictions
from sumsep_cli.tasks.task import Task
from sumsep_cli.workflows.decision import Decision
from sumsep_cli.workflows.new_task import TaskColumns
from sumsep_cli.workflows.predicting import interval_of, predictions_of


def evaluate(
    model: Any,
    blocks: Iterable[NewRows],
    columns: TaskColumns,
    decision: Decision,
    note: Callable[[str], object],
    coverage: float | None = None,
) -> Any:
    """Rows without a target are left out. Only targets and predictions are held in memory."""
    own, tasks, said, n_rows = fitted_model(model).classes, [], [], 0
    ends = []
    for rows in blocks:
        assert rows.y is not None
        known = np.flatnonzero(~np.isnan(rows.y) if own is None else rows.y >= 0)
        task, n_rows = columns.task(rows, known), n_rows + len(rows.y)
        if own is None:
            task = replace(task, loss=NumberLoss.of(model))
            check_targets(task, columns.target, columns.place_in(rows, known))
        else:
            classes = (*own.tolist(), *rows.new_classes)
            task = replace(task, classes=classes, positive=decision.positive)
        if len(known):
            tasks.append(task)
            said.append(predictions_of(model, rows.X, task, known))
            ends += [interval_of(model, rows.X, coverage)[known]] if coverage else []
    word, values = ("target", "true values") if own is None else ("label", "classes")
    if not tasks:
        raise InputError(f"No row has a {word}. Name the column of the {values} with --target.")

    task = Task.joined(tasks)
    if task.rate_weights is not None and not task.rate_weights.any():
        role = "weight" if task.weights is not None and not task.weights.any() else "exposure"
        raise InputError(f"Every {role} in {task.columns[role]!r} is 0. Give some rows one.")
    judgement = judgement_of(task, Predictions.joined(said), decision.threshold)
    if coverage:
        judgement = replace(judgement, interval=interval_score(task, np.vstack(ends), coverage))
    notes = [] if own is None else _notes_on_classes(judgement, len(own))
    if len(task) < n_rows:
        note(f"Left out {n_rows - len(task):,} of {n_rows:,} rows, which have no {word}.")
    if columns.weight is not None:
        note(
            f"The file has no column {columns.weight!r}, so all rows weigh the same."
            if task.weights is None
            else f"The measures weigh the rows by {columns.weight!r}."
        )
    for text in notes:
        note(text)
    return judgement


def _notes_on_classes(judgement: ClassJudgement, n_own: int) -> list[str]:
    names = [repr(category_text(label)) for label in judgement.task.classes]
    n_new, own, new = np.count_nonzero(~judgement.known), names[:n_own], listed(names[n_own:])
    if 2 * n_new > len(judgement.task):
        raise InputError(
            f"Most labels, such as {new}, are none of the model's classes ({listed(own)}). "
            "Spell them as in training, or name another column with --target."
        )
    notes = []
    if n_new:
        notes.append(
            f"Training had no class {new}. Such rows, {n_new:,} here, count as errors and are not "
            "in the log loss, the AUC or the curves (--na LABEL leaves them out)."
        )
    if absent := [name for name, count in zip(own, judgement.counts, strict=False) if not count]:
        notes.append(
            f"No row has the class {listed(absent)}, so the measures say nothing of its recall."
        )
    return notes

"""`sumsep fit`"""

import math
import os
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from sumsep_cli.cli.console import note, progress_bar
from sumsep_cli.cli.fit_options import fit_options
from sumsep_cli.cli.judging import echo_json
from sumsep_cli.cli.reading import check_output, model_notes, open_noted
from sumsep_cli.errors import InputError
from sumsep_cli.files import STANDARD_STREAM, write_atomically
from sumsep_cli.tables.options import ReadOptions

if TYPE_CHECKING:
    from sumsep_cli.datasets.dataset import Dataset
    from sumsep_cli.evaluation.protocol import Protocol
    from sumsep_cli.report.judging.fit_record import FitRecord
    from sumsep_cli.tasks.task import Task
    from sumsep_cli.workflows.estimating import Estimate, FoldPlan
    from sumsep_cli.workflows.fitting import Learner
    from sumsep_cli.workflows.request import Request

# A log has no progress bar, so work that may take long is announced.
CELLS_WORTH_A_NOTE = 100_000
SECONDS_WORTH_A_NOTE = 5


@click.command("fit")
@click.argument("name", metavar="FILE|DATASET")
@fit_options
def command(
    *,
    name: str,
    target: str | None,
    output: Path,
    request: "Request",
    protocol: "Protocol",
    cv_predictions: Path | None,
    folds: int | None,
    cv: bool,
    fmt: str,
    jobs: int | None,
    read_options: ReadOptions,
) -> None:
    """Fit a model to every row of a table, save it, and estimate how it does on new rows.

    \b
    sumsep fit patients.csv --target outcome -o model.json
    sumsep fit loans.csv --target bad --group customer --time month --decreasing income -o m.json
    sumsep fit policies.csv --target claims --loss poisson --exposure years -o model.json
    sumsep fit liver --model sumsep --loss hh --rank 2,4 -o model.json
    """
    from sumsep_cli.evaluation.leaks import guarded, repeated_id_notes
    from sumsep_cli.models.explain.reasons import near_copy_notes
    from sumsep_cli.report.data_csv import frame_csv
    from sumsep_cli.report.judging.fit_record import FitRecord
    from sumsep_cli.report.judging.fit_summary import columns_text, model_object, model_text
    from sumsep_cli.workflows.estimating import cross_validate, plan_folds
    from sumsep_cli.workflows.fitting import TimeBudget, check_roles, summarised

    # Text for the reader makes way for anything else that goes to standard output.
    to_stderr = _check_outputs(name, output, cv_predictions, cv, fmt)
    echo = partial(click.echo, err=to_stderr) if fmt == "table" else lambda *_, **__: None
    request.check()
    budget = None if request.time_limit is None else TimeBudget(request.time_limit)
    dataset = _open(name, target, read_options, protocol, request)
    learner, task = request.learner(dataset, protocol.seed, jobs, note)
    cases = guarded(dataset)
    plan = plan_folds(cases, protocol, folds, every=bool(cv_predictions)) if cv else None
    check_roles(dataset)
    echo(columns_text(dataset))
    for text in [
        *cases.notes[len(dataset.notes) :],
        *repeated_id_notes(dataset),
        *(plan.splits.notes if plan else []),
    ]:
        note(text)
    if request.local_terms:
        note("With local terms, the model file holds the training rows.")
    if cases.origins is None:
        task = replace(task, groups=cases.task().groups)

    # While it shows its progress, `auto` tells of compiling itself.
    with model_notes(announce=bool(budget) or request.model != "auto"):
        if budget:
            budget.load_kernels()
            learner = replace(learner, time_limit=budget.share(1 + (plan.required if plan else 0)))
        estimator, chosen, seconds = _fit(learner, dataset, task)
        record = FitRecord.of(dataset)
        save = partial(_save, estimator, output, dataset, task, request.threshold)
        # A file is saved before the estimate too, but a pipe takes only one model.
        is_file = str(output) != STANDARD_STREAM and (output.is_file() or not output.exists())
        if is_file:
            save(record)
    summary = model_object(learner.method.name, estimator, chosen, task.positive)
    echo(model_text(summary))
    for text in near_copy_notes(summarised(estimator, dataset.rows())):
        note(text)
    if str(output) != STANDARD_STREAM:
        note(f"Saved {output}.")

    try:
        if plan:
            with model_notes(), progress_bar("Cross-validating") as progress:
                if seconds > SECONDS_WORTH_A_NOTE:
                    note(f"That took {seconds:.0f} s. Cross-validating takes about as long a fold.")
                estimate = cross_validate(
                    plan, learner, task, request.threshold, budget, seconds, progress
                )
            printed, figures = _report(estimate, plan, estimator, echo)
            summary |= figures
            record = record.with_estimate(printed, estimate.judgement(), protocol.seed)
    finally:
        if record.estimate or not is_file:
            save(record)
    if plan and cv_predictions:
        write_atomically(cv_predictions, frame_csv(estimate.predictions(dataset.target)))
    if fmt == "json":
        echo_json(summary)


def _open(
    name: str, target: str | None, options: ReadOptions, protocol: "Protocol", request: "Request"
) -> "Dataset":
    dataset = open_noted(name, target, options, protocol, request.task_flags.wanted)
    # A generator is drawn from once.
    return replace(dataset, table=dataset.rows(seed=protocol.seed), generator=None)


def _save(
    estimator: Any,
    output: Path,
    dataset: "Dataset",
    task: "Task",
    threshold: float | None,
    record: "FitRecord",
) -> None:
    from sumsep_cli.models.saving.model_file import save_model
    from sumsep_cli.workflows.fitting import summarised

    model = summarised(estimator, dataset.rows())
    extra = replace(dataset.training_file, weight=task.columns.get("weight")).entry()
    extra["card"] = record.model_dump(exclude_defaults=True)
    rules = {
        "exposure": task.columns.get("exposure"),
        "positive": task.positive,
        "threshold": threshold,
        "predicts_durations": dataset.training_file.target_column.time_type is not None,
    }
    save_model(estimator, output, extra, summary=model.summary, **rules)


def _report(
    estimate: "Estimate", plan: "FoldPlan", estimator: Any, echo: Callable[..., object]
) -> tuple[str, dict[str, Any]]:
    """Print the estimate, and return it as text and for the JSON."""
    from sumsep_cli.report.judging.measures import as_object, estimate_text

    judgement, errors, n_folds = estimate.judgement(), estimate.fold_errors(), len(plan.splits)
    echo(printed := estimate_text(judgement, errors, n_folds), nl=False)
    if len(errors) < len(plan.wanted):
        note(f"The time limit left room for {len(errors)} of the folds.")
    elif len(errors) < n_folds:
        note(f"{len(judgement.task):,} rows are enough for the estimate (--folds N fits all N).")
    for text in estimate.notes_on_time(estimator):
        note(text)
    finite = [error if math.isfinite(error) else None for error in errors]
    return printed, as_object(judgement) | {
        "rows": len(set(estimate.origins[estimate.rows])),
        "folds": n_folds,
        "errors": finite,
    }


def _check_outputs(name: str, output: Path, cv_file: Path | None, cv: bool, fmt: str) -> bool:
    """Refuse outputs that cannot be written or that clash. True if one is standard output."""
    check_output(output, name, suffix=".json")
    check_output(cv_file, name, suffix=".csv")
    if cv_file and not cv:
        raise InputError("--cv-predictions needs the cross-validation. Leave out --no-cv.")
    on_stdout = [str(path) in (STANDARD_STREAM, "/dev/stdout") for path in (output, cv_file)]
    on_stdout.append(fmt == "json")
    if sum(on_stdout) > 1:
        raise InputError(
            "Standard output can take only one of -o -, --cv-predictions - and --format json. "
            "Name a file."
        )
    is_same = cv_file and os.path.realpath(cv_file) == os.path.realpath(output)
    if is_same and not output.is_char_device():
        raise InputError(f"-o and --cv-predictions both name {output}. Choose two names.")
    return any(on_stdout)


def _fit(learner: "Learner", dataset: "Dataset", task: "Task") -> tuple[Any, dict[str, Any], float]:
    """The estimator, the parameters that it selected, and the seconds that it took."""
    from sumsep_cli.evaluation.fit_and_score import Part

    table, started = Part(dataset.rows().X, task), time.monotonic()
    description = f"Fitting {learner.method.name} to {len(task):,} rows"
    if table.X.size > CELLS_WORTH_A_NOTE:
        note(f"{description}.")
    if learner.method.model == "auto":
        estimator, chosen = learner.fit(table, verbose=True)
    else:
        with progress_bar(description) as progress:
            progress(0, 1)
            estimator, chosen = learner.fit(table)
    seconds = time.monotonic() - started
    if learner.time_limit is not None and seconds > learner.time_limit:
        note("The time limit ended the search for a model. More time may give a better one.")
    return estimator, chosen, seconds

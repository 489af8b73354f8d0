"""`sumsep fit`"""

import time
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from sumsep_cli.cli.console import note, progress_bar
from sumsep_cli.cli.method_options import setting_options
from sumsep_cli.cli.reading import (
    check_output,
    model_notes,
    open_noted,
    reading_options,
    target_option,
)
from sumsep_cli.datasets.reading.options import ReadOptions
from sumsep_cli.errors import InputError, UnavailableError
from sumsep_cli.files import STANDARD_STREAM

if TYPE_CHECKING:
    from sumsep_cli.bench.methods.method import Method
    from sumsep_cli.bench.running.protocols import Splits

# Starting worker processes takes longer than a few fits that are quicker than this.
SECONDS_WORTH_WORKERS = 2


@click.command("fit")
@click.argument("name", metavar="FILE|DATASET")
@target_option
@click.option(
    "-o", "--output", type=click.Path(path_type=Path), required=True, help="The model file (JSON)."
)
@click.option(
    "--model", type=click.Choice(["auto", "sumsep", "additive"]), default="auto", show_default=True
)
@setting_options
@click.option("--folds", type=int, help="Folds of the error estimate.  [default: 5]")
@click.option("--cv/--no-cv", default=True, help="Whether to estimate the error, a fit per fold.")
@click.option("--seed", default=0, show_default=True, help="Seed of the folds and the model.")
@click.option("--jobs", type=click.IntRange(1, 1024), help="Cores to use.  [default: all]")
@reading_options
def command(
    *,
    name: str,
    target: str | None,
    output: Path,
    model: str,
    params: dict[str, Any],
    grid: dict[str, list],
    folds: int | None,
    cv: bool,
    seed: int,
    jobs: int | None,
    read_options: ReadOptions,
    **flags: list | None,
) -> None:
    """Fit a model to every row of a table, save it, and estimate its error.

    \b
    sumsep fit patients.csv --target outcome -o model.json
    sumsep fit liver --model sumsep --loss hh --rank 2,4 -o model.json
    """
    from joblib import cpu_count

    from sumsep_cli.bench.methods.variants import methods_from_flags
    from sumsep_cli.datasets.reading.training_file import TrainingFile
    from sumsep_cli.models.saving.model_file import save_model
    from sumsep_cli.report.data_tables import columns_table
    from sumsep_cli.report.render.table import to_terminal
    from sumsep_cli.workflows.fitting import fit_table, folds_of

    check_output(output, name, suffix=".json")
    given = {flag: values for flag, values in flags.items() if values is not None}
    method, *others = methods_from_flags(
        [model], given, params, grid, baselines=False, imported=(), note=note
    )
    if others:
        raise InputError("fit makes one model. Give one variant; `sumsep run` compares several.")
    splits = folds_of(open_noted(name, target, read_options), folds, seed)
    dataset, jobs = splits.dataset, jobs or cpu_count()
    # With -o -, standard output holds the model alone.
    echo = partial(click.echo, err=str(output) == STANDARD_STREAM)
    echo(to_terminal(columns_table(dataset)))

    started = time.monotonic()
    with model_notes(), progress_bar(f"Fitting {method.name}") as progress:
        progress(0, 1)
        estimator, chosen = fit_table(dataset.rows(), method, seed, jobs)
    is_slow = time.monotonic() - started > SECONDS_WORTH_WORKERS
    save_model(estimator, output, asdict(TrainingFile.of(dataset)))
    settings = ", ".join(f"{key}={_short(value)}" for key, value in chosen.items())
    echo(f"Model: {method.name}" + (f", which selected {settings}" if settings else ""))
    note(f"Saved {output}.")
    if cv:
        echo(_error_estimate(splits, method, jobs if is_slow else 1))


def _short(value: Any) -> str:
    return f"{value:.3g}" if isinstance(value, float) else str(value)


def _error_estimate(splits: "Splits", method: "Method", jobs: int) -> str:
    import numpy as np

    from sumsep_cli.workflows.fitting import cross_validate, pooled_error

    for text in splits.notes:
        note(text)
    with progress_bar("Cross-validating") as progress:
        outcomes = cross_validate(splits, method, jobs, progress)
    if failures := [outcome.failure for outcome in outcomes if outcome.failure]:
        raise UnavailableError(
            f"The model is saved, but {len(failures)} of {len(outcomes)} folds failed, so there "
            f"is no estimate of its error. The first: {failures[0]}"
        )
    errors = [outcome.error for outcome in outcomes]
    y = splits.dataset.rows().y
    return (
        f"Cross-validated error: {pooled_error(splits, errors):.2f}% "
        f"({len(errors)} folds, from {min(errors):.2f}% to {max(errors):.2f}%)\n"
        f"Always guessing the commonest class: {100 * (1 - np.bincount(y).max() / len(y)):.2f}%"
    )

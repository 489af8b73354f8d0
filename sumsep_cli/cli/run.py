"""`sumsep run`"""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from sumsep_cli.cli.console import any_format_option, note, out_option, progress_bar, worker_options
from sumsep_cli.cli.method_options import known_metric, method_options, task_flags
from sumsep_cli.cli.pictures import plot_option, save_picture
from sumsep_cli.cli.protocol_options import protocol_options, splits_option
from sumsep_cli.cli.reading import model_notes, reading_options, target_option

if TYPE_CHECKING:
    from sumsep_cli.evaluation.protocol import Protocol
    from sumsep_cli.evaluation.search import Inner


@click.command("run")
@click.argument("datasets", metavar="DATASET...", nargs=-1, required=True)
@target_option
@method_options
@protocol_options
@splits_option
@click.option(
    "--metric",
    metavar="METRIC",
    callback=known_metric,
    help="What is shown, ranked and tested: for classes error, balanced, logloss or auc, and for a "
    "number rmse, mae or r2.  [default: error or rmse]",
)
@click.option(
    "--against",
    metavar="meyer|tabarena|FOLDER",
    help="Rank and test against stored runs on the same splits: Meyer's 17 methods in R, "
    "TabArena's published entries, or those of an experiment's results folder.",
)
@any_format_option
@plot_option
@worker_options
@out_option
@reading_options
def command(
    *,
    datasets: tuple[str, ...],
    target: str | None,
    read_options: Any,
    protocol: "Protocol",
    models: tuple[str, ...],
    params: dict[str, Any],
    grid: dict[str, list],
    baselines: bool,
    inner: "Inner",
    select_by: str,
    candidates: int | None,
    vary: dict[str, list],
    train_sizes: list[int] | None,
    metric: str | None,
    against: str | None,
    plot: Path | None,
    fmt: str,
    jobs: int | None,
    scheduler: str | None,
    fresh: bool,
    out: Path,
    **flags: Any,
) -> None:
    """Cross-validate methods on catalogue data sets or your own files.

    Parameters are selected within each training part. Runs are stored as they end, so a
    repeated or interrupted command does only what is missing.

    \b
    sumsep run circle --loss ll,hh --reg local,global
    sumsep run liver --model auto --baselines
    sumsep run circle liver --model auto --against meyer
    sumsep run tabarena/churn --model auto --against tabarena
    sumsep run prices.csv --target price --model svm --grid C=0.1..100:log --candidates 9
    sumsep run circle --vary rank=1,2,4 --plot rank.png
    sumsep run table.csv --target outcome --model mine:MyClassifier
    """
    from sumsep_cli.bench.analysis.commonest_class import commonest_class_notes
    from sumsep_cli.bench.analysis.frames import runs_frame, series_of
    from sumsep_cli.bench.running.runner import run_missing
    from sumsep_cli.bench.running.store import Store
    from sumsep_cli.evaluation.search import Tuning
    from sumsep_cli.report.output import render
    from sumsep_cli.workflows.comparing import Comparison, tabarenas_protocol

    if against == "tabarena":
        source = click.get_current_context().get_parameter_source
        typed = [n for n in vars(protocol) if source(n) is click.core.ParameterSource.COMMANDLINE]
        protocol = tabarenas_protocol(protocol, typed)
    comparison = Comparison(
        task_flags(flags, protocol.exposure, metric),
        models,
        {name: values for name, values in flags.items() if values is not None},
        params,
        grid,
        vary,
        train_sizes or (),
        Tuning(inner, select_by, candidates),
        baselines,
        against,
        out,
        note,
    )
    complete = comparison.open(datasets, target, read_options, protocol)
    if not (pairs := comparison.pairs):
        sys.exit(1)

    with Store(out) as store:
        with progress_bar("Running") as progress:
            run_missing(pairs, store, jobs, scheduler, fresh, progress, note)
        # `import` has already registered the imported methods, on the splits that they have.
        store.register(series_of(splits, method) for splits, method in pairs if not method.imported)
        runs = runs_frame(pairs, store)

    click.echo(render(comparison.outputs(runs), fmt), nl=False)
    if plot:
        with model_notes():
            save_picture(comparison.figure(runs), plot)
    for splits in comparison.sets:
        for text in commonest_class_notes(splits, runs) if against != "tabarena" else ():
            note(text)
    failures = runs.failure[runs.failure != ""]
    if len(failures):
        note(f"{len(failures):,} of {len(runs):,} runs have no result; first: {failures.iloc[0]}")
    if len(failures) or not complete:
        sys.exit(1)

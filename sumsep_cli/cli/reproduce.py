"""sumsep reproduce"""

import shlex
import sys
from functools import partial
from pathlib import Path

import click

from sumsep_cli.cli.console import note, out_option, progress_bar, worker_options
from sumsep_cli.cli.pictures import plot_option, save_picture
from sumsep_cli.cli.reading import model_notes
from sumsep_cli.cli.report import format_option, metric_option, print_tables
from sumsep_cli.errors import InputError, UnavailableError


@click.command("reproduce")
@click.argument("experiments", metavar="[NAME|FILE.yaml]...", nargs=-1)
@click.option("--quick", is_flag=True, help="A small version, labelled and kept in OUT/quick.")
@click.option(
    "--only",
    multiple=True,
    metavar="METHOD|DATASET",
    help="Repeatable: make only these cells and those that OUT lacks, and keep its other runs.",
)
@click.option("--without-data", is_flag=True, help="Do not copy your data files into the results.")
@worker_options
@out_option
@metric_option
@format_option
@plot_option
def command(
    experiments: tuple[str, ...],
    quick: bool,
    only: tuple[str, ...],
    without_data: bool,
    jobs: int | None,
    scheduler: str | None,
    fresh: bool,
    out: Path,
    metric: str | None,
    fmt: str,
    plot: Path | None,
) -> None:
    """Run experiments and write their tables and figures.

    \b
    With no name, all of both papers:
      table1 table2 table3 figure1
      maji-figure1 maji-figure2 maji-figure3 maji-figure4
    Also: solvers, remarks, ablations, modern, tabarena, or a YAML file of your own.

    Runs that are already stored are not made again.
    """
    from sumsep_cli.bench.experiments.definition import PAPERS, QUICK_FOLDER, load_experiment
    from sumsep_cli.bench.experiments.partial import check_names
    from sumsep_cli.bench.experiments.plan import make_plan
    from sumsep_cli.bench.running.runner import run_missing
    from sumsep_cli.bench.running.store import Store
    from sumsep_cli.report.layouts import find_layout
    from sumsep_cli.report.publish import Report, check_root
    from sumsep_cli.report.render.text import plain
    from sumsep_cli.report.studies.table_plot import plot_result
    from sumsep_cli.tasks.metrics import check_metric
    from sumsep_cli.workflows.reproduce import ReproduceOptions, check_result_folder, reproduce

    chosen = [load_experiment(name) for name in dict.fromkeys(experiments or PAPERS)]
    names = [experiment.name for experiment in chosen]
    if len(set(names)) < len(names):
        raise InputError("Two experiments have the same file name, and so one folder. Rename one.")
    if plot and len(chosen) > 1:
        raise InputError("--plot draws one experiment. Name one.")
    for experiment in chosen:
        find_layout(experiment.definition.layout)
    plans = [make_plan(experiment, quick) for experiment in chosen]
    check_names(only, plans)
    for plan in plans if metric else ():
        if plan.experiment.definition.layout == "tabarena":
            raise InputError("TabArena has its own metric for each table. Leave out --metric.")
        check_metric(str(metric), {block.task for block in plan.blocks})
    for text in dict.fromkeys(text for plan in plans for text in plan.notes):
        note(text)

    root = out / QUICK_FOLDER if quick else out
    check_root(root)
    for name in names:
        check_result_folder(root / name)
    options = ReproduceOptions(shlex.join(["sumsep", *sys.argv[1:]]), only, not without_data)
    with Store(out) as store:
        for name, plan in zip(names, plans, strict=True):
            note(f"Running {name}.")
            with progress_bar(name) as progress:
                run = partial(run_missing, store=store, jobs=jobs, scheduler=scheduler, fresh=fresh)
                run = partial(run, progress=progress, note=note)
                reproduce(plan, store, run, root / name, options, note)

    usual = Report.read(root)
    report = usual.write(names, metric)
    print_tables(report.printed(names), fmt)
    results = {result.name: result for result in usual.results}
    with model_notes():
        for experiment in chosen:
            if own := experiment.definition.plot:
                save_picture(plot_result(results[experiment.name]), root / experiment.name / own)
        if plot:
            save_picture(plot_result(report.results[report.names.index(names[0])]), plot)
    note(report.locations(names))
    gaps = [gap for name in names for gap in results[name].gaps()]
    if gaps:
        listed = plain("; ".join(dict.fromkeys(gaps)))
        raise UnavailableError(f"Not finished: {listed}. The same command retries these.")

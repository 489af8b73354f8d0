"""`sumsep import`"""

from pathlib import Path

import click

from sumsep_cli.cli.console import note, out_option
from sumsep_cli.errors import InputError


@click.command("import")
@click.argument(
    "files",
    metavar="FILE...",
    nargs=-1,
    required=True,
    type=click.Path(exists=True, path_type=Path),
)
@click.option(
    "--method",
    "name",
    metavar="NAME",
    help="The method's name in tables.  [default: the column `method`]",
)
@click.option(
    "--splits",
    "exported",
    type=click.Path(exists=True, path_type=Path),
    help="The folder that `data export --splits` wrote.  [default: that of FILE, or the one above]",
)
@out_option
def command(files: tuple[Path, ...], name: str | None, exported: Path | None, out: Path) -> None:
    """Store predictions made elsewhere on exported splits.

    FILE is a CSV file, or a folder of them, with the columns split, row (the position in that
    split's test file, from 0 or from 1) and prediction, and optionally method, p_CLASS, score and
    seconds. Afterwards each method can be a --model of `sumsep run` with the flags of the export,
    and `sumsep report` includes it.
    """
    from sumsep_cli.bench.analysis.frames import runs_frame, series_of
    from sumsep_cli.bench.running.export import group_by_manifest, reopen_splits
    from sumsep_cli.bench.running.importing import read_outcomes
    from sumsep_cli.bench.running.jobs import jobs_for
    from sumsep_cli.bench.running.store import Store
    from sumsep_cli.evaluation.methods.method import IMPORTED, MethodSpec, build_method
    from sumsep_cli.report.output import outputs_by_task, render

    # Everything is read and checked first, so that a fault stores nothing.
    imports = []
    for manifest, paths in group_by_manifest(files, exported).items():
        splits = reopen_splits(manifest)
        for found, outcomes in read_outcomes(paths, splits, name and name.strip()).items():
            method = build_method(
                MethodSpec(model=IMPORTED, name=found.strip()), task=splits.dataset.task_name
            )
            imports.append((splits, method, outcomes))
    pairs = [(splits, method) for splits, method, _ in imports]
    with Store(out) as store:
        taken = {series.method for series in store.series() if not series.imported}
        if clashes := sorted(taken & {method.name for _, method in pairs}):
            raise InputError(
                f"{store.path} has runs of another {clashes[0]!r}. Choose another name."
            )
        for splits, method, outcomes in imports:
            jobs = jobs_for(splits, method)
            store.save((jobs[index].key, outcome) for index, outcome in outcomes.items())
        store.register([series_of(*pair) for pair in pairs])
        runs = runs_frame(pairs, store)

    stored = runs[runs.failure == ""]
    if not stored.empty:
        click.echo(render(outputs_by_task(stored), "table"), nl=False)
    for splits, method, outcomes in imports:
        if failed := sum(bool(outcome.failure) for outcome in outcomes.values()):
            note(
                f"{method.name} on {splits.dataset.label}: no predictions for {failed:,} of "
                f"{len(splits):,} splits, which count as failed."
            )
    count = sum(len(outcomes) for *_, outcomes in imports)
    note(f"Imported {count:,} runs; {len(stored):,} of {len(runs):,} now have a result.")

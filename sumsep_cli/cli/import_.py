"""`sumsep import`"""

from pathlib import Path

import click

from sumsep_cli.cli.console import note, out_option
from sumsep_cli.errors import InputError


@click.command("import")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option(
    "--method", "name", required=True, metavar="NAME", help="The method's name in tables."
)
@click.option(
    "--splits",
    "exported",
    type=click.Path(exists=True, path_type=Path),
    help="The folder that `data export --splits` wrote.  [default: the folder of FILE]",
)
@out_option
def command(file: Path, name: str, exported: Path | None, out: Path) -> None:
    """Store predictions made elsewhere on exported splits.

    FILE is a CSV file with the columns split, row (the position in that split's test file, from
    0) and prediction, and optionally p_CLASS, score and seconds. Afterwards NAME can be a --model
    of `sumsep run` with the flags of the export, and `sumsep report` includes it.
    """
    from sumsep_cli.bench.analysis.frames import runs_frame, series_of
    from sumsep_cli.bench.methods.method import IMPORTED, MethodSpec, build_method
    from sumsep_cli.bench.running.export import MANIFEST, reopen_splits
    from sumsep_cli.bench.running.importing import read_outcomes
    from sumsep_cli.bench.running.jobs import Job
    from sumsep_cli.bench.running.store import Store
    from sumsep_cli.report.output import render_runs

    method = build_method(MethodSpec(model=IMPORTED, name=name.strip() or None))
    manifest = exported or file.parent
    if manifest.is_dir():
        manifest /= MANIFEST
    if not manifest.exists():
        raise InputError(
            f"There is no {manifest}. Give --splits the folder that `sumsep data export --splits` "
            "wrote."
        )
    splits = reopen_splits(manifest)
    outcomes = read_outcomes(file, splits)
    with Store(out) as store:
        if any(series.method == method.name and not series.imported for series in store.series()):
            raise InputError(f"{store.path} has runs of another {name!r}. Choose another --method.")
        store.save((Job(splits, method, index).key, outcome) for index, outcome in outcomes.items())
        store.register([series_of(splits, method)])
        runs = runs_frame([(splits, method)], store)

    stored = runs[runs.failure == ""]
    click.echo(render_runs(stored, "table"), nl=False)
    note(f"Imported {len(outcomes):,} splits; {len(stored):,} of {len(splits):,} are now stored.")

"""`sumsep data`"""

import json
import sys
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from sumsep_cli.cli.console import any_format_option, note, progress_bar
from sumsep_cli.cli.method_options import task_option
from sumsep_cli.cli.protocol_options import protocol_options
from sumsep_cli.cli.reading import (
    check_output,
    open_noted,
    reading_options,
    target_option,
    write_csv,
)
from sumsep_cli.errors import InputError, UnavailableError
from sumsep_cli.files import check_ours, write_atomically
from sumsep_cli.tables.options import ReadOptions

if TYPE_CHECKING:
    from sumsep_cli.evaluation.dataset_splits import Splits
    from sumsep_cli.evaluation.protocol import Protocol


@click.group("data")
def command() -> None:
    """List, show, fetch and export data sets."""


@command.command("list")
@any_format_option
def list_sets(fmt: str) -> None:
    """List the catalogue."""
    from sumsep_cli.datasets.catalogue.entries import entries
    from sumsep_cli.report.data_tables import catalogue_table
    from sumsep_cli.report.render.table import FORMS

    if fmt == "json":
        click.echo(json.dumps([asdict(entry) for entry in entries().values()], indent=1))
    else:
        click.echo(FORMS[fmt](catalogue_table()), nl=False)


@command.command()
@click.argument("name", metavar="DATASET")
@target_option
@reading_options
def show(name: str, target: str | None, read_options: ReadOptions) -> None:
    """Show a set's source, recipe, credit and caveats, or how a file's columns are read."""
    from sumsep_cli.datasets.loading import describe, is_file
    from sumsep_cli.report.data_tables import columns_table, entry_text
    from sumsep_cli.report.render.table import to_terminal

    if is_file(name):
        dataset = open_noted(name, target, read_options)
        click.echo(to_terminal(columns_table(dataset)), nl=False)
    else:
        click.echo(entry_text(describe(name)), nl=False)


@command.command()
@click.argument("names", metavar="[DATASET]...", nargs=-1)
@click.option("--official", is_flag=True, help="Also get the file of Rätsch's own splits.")
@click.option(
    "--to",
    "folder",
    type=click.Path(file_okay=False, path_type=Path),
    help="Also copy the files to this folder, which can then be a SUMSEP_MIRROR.",
)
def fetch(names: tuple[str, ...], official: bool, folder: Path | None) -> None:
    """Download sets ahead of time: those named, or all of `sumsep data list`."""
    from sumsep_cli.datasets.catalogue import downloads, openml, tabarena
    from sumsep_cli.datasets.catalogue import entries as catalogue

    named = [
        catalogue.resolve(name)
        for given in names or catalogue.entries()
        for name in catalogue.expanded(given)
    ]
    entries = [catalogue.find_entry(name) for name in named if name in catalogue.entries()]
    paths = [path for entry in entries if entry.availability == "download" for path in entry.files]
    paths += [catalogue.OFFICIAL_FILE] if official else []
    fetchers = {path: partial(downloads.fetch, catalogue.sources()[path]) for path in paths}
    for name in filter(catalogue.is_openml, named):
        fetchers[openml.file_path(name)] = partial(openml.fetch, name)
    for name in filter(catalogue.is_tabarena, named):
        fetchers[tabarena.file_path(name)] = partial(tabarena.fetch, name)
    if not fetchers:
        note("Nothing to download: these sets are generated or shipped.")
    complete = True
    for path, fetcher in fetchers.items():
        try:
            content = fetcher()
        except UnavailableError as error:
            note(f"Error: {error}")
            complete = False
            continue
        if folder:
            write_atomically(folder / path, content)
        click.echo(f"{path}: {len(content):,} bytes" + ", SHA-256 correct" * (path in paths))
    sys.exit(0 if complete else 1)


def _count_or_all(ctx: click.Context, option: click.Parameter, value: str | None) -> int | None:
    if value is None or value == "all":
        return None
    if not value.isdecimal():
        raise click.BadParameter(f"{value!r} is not a count. Name the data set before --splits.")
    return int(value)


@command.command()
@click.argument("name", metavar="DATASET")
@click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path),
    help="A file (default: standard output); with --splits, a folder (default: NAME-splits).",
)
@click.option(
    "--splits",
    is_flag=False,
    flag_value="all",
    callback=_count_or_all,
    metavar="[N]",
    help="Write the training and test files of every run, or of the first N.",
)
@target_option
@task_option
@protocol_options
@reading_options
def export(
    name: str,
    output: Path | None,
    target: str | None,
    task: str | None,
    protocol: "Protocol",
    read_options: ReadOptions,
) -> None:
    """Write a table as CSV, or with --splits the exact rows that `sumsep run` uses.

    The target is the last column. `sumsep import` stores predictions made on the splits.
    """
    from sumsep_cli.datasets.loading import is_file
    from sumsep_cli.evaluation.dataset_splits import Splits, open_for
    from sumsep_cli.evaluation.protocol import Protocol
    from sumsep_cli.report.data_csv import labelled_csv

    source = click.get_current_context().get_parameter_source("splits")
    if source is click.core.ParameterSource.DEFAULT:
        if replace(protocol, seed=0, raw=False) != Protocol():
            raise InputError("Those flags shape the splits. Add --splits, or leave them out.")
        check_output(output, name)
        dataset = open_noted(name, target, read_options, task=task)
        table = dataset.rows(seed=protocol.seed)
        write_csv(labelled_csv(table.X, table.labels, dataset.target), output)
        return

    if not is_file(name) and (target or read_options != ReadOptions()):
        open_noted(name, target, read_options)  # which refuses those flags
    from sumsep_cli.bench.running.export import MANIFEST, manifest

    splits = Splits(open_for(protocol, name, target, read_options, task), protocol)
    folder = output or Path(f"{Path(splits.dataset.name).stem.replace(':', '-')}-splits")
    _write_splits(splits, folder)
    # Written last, so that an interrupted export has no manifest and cannot be imported against.
    write_atomically(folder / MANIFEST, manifest(splits, name, read_options))
    note(f"Wrote {len(splits):,} splits and {MANIFEST} to {folder}.")


def _write_splits(splits: "Splits", folder: Path) -> None:
    from sumsep_cli.bench.running.export import (
        MANIFEST,
        SPLIT_FILES,
        holds_other_splits,
        split_file,
    )
    from sumsep_cli.report.data_csv import labelled_csv

    if folder.is_file():
        raise InputError(f"{folder} is a file. With --splits, -o names a folder.")
    for text in splits.all_notes():
        note(text)
    if holds_other_splits(folder, splits):
        note(f"{folder} held other splits. Delete any predictions that were made on those.")
    # Files of an earlier, longer export would be mistaken for part of this one.
    remedy = "Name another folder with -o."
    check_ours(folder / MANIFEST, b'"read_options":', remedy=remedy)
    if (folder / MANIFEST).exists():
        for stale in [folder / MANIFEST, *folder.glob(SPLIT_FILES)]:
            stale.unlink()
    with progress_bar("Writing") as progress:
        for split in splits:
            for part, (X, task) in {"train": split.train, "test": split.test}.items():
                content = labelled_csv(X, task.labels, splits.dataset.target)
                path = folder / split_file(split.index, part)
                check_ours(path, content[:1000].encode(), remedy=remedy)  # from a cut-short export
                write_atomically(path, content)
            progress(split.index + 1, len(splits))

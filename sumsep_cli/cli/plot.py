"""`sumsep plot`"""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import click

from sumsep_cli.cli.console import note
from sumsep_cli.cli.pictures import check_picture, save_picture
from sumsep_cli.cli.reading import check_output, file_options, model_notes
from sumsep_cli.errors import InputError
from sumsep_cli.files import check_ours
from sumsep_cli.tables.options import ReadOptions


@click.command("plot")
@click.argument("model_file", metavar="MODEL", type=click.Path(path_type=Path))
@click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path),
    help="A .png, .pdf or .svg file.  [default: MODEL with .png]",
)
@click.option(
    "--top",
    type=click.IntRange(1, 200),
    help="Draw this many features at most, the most important first.  "
    "[default: 60, and 12 for --row]",
)
@click.option(
    "--pair", metavar="A,B", help="Draw the joint effect and the interaction of these two columns."
)
@click.option("--label", metavar="CLASS", help="Draw for this class, and not for the positive one.")
@click.option(
    "--row",
    type=click.IntRange(1),
    metavar="N",
    help="Draw the waterfall of this row of --data. The first below the header is 1.",
)
@click.option(
    "--data", type=click.Path(path_type=Path), metavar="FILE", help="The table for --row."
)
@file_options
def command(
    *,
    model_file: Path,
    output: Path | None,
    top: int | None,
    pair: str | None,
    label: str | None,
    row: int | None,
    data: Path | None,
    read_options: ReadOptions,
) -> None:
    """Draw each column's importance and effect, what two columns do together, or one row."""
    from sumsep_cli.models.estimators.loading import read_model
    from sumsep_cli.report.model_plot.figure import plot_model, plot_row
    from sumsep_cli.tables.files.training_file import TrainingFile
    from sumsep_cli.workflows.predicting import rows_for, without_column_warnings

    if (row is None) != (data is None) or (data is None and read_options != ReadOptions()):
        raise InputError("A waterfall needs both --row and --data, as in --row 1 --data new.csv.")
    if row and pair is not None:
        raise InputError("--row and --pair are different pictures. Give one of them.")
    model, extra = read_model(model_file)
    if output is None:
        check_ours(
            output := model_file.with_suffix(".png"), b"\0sumsep", remedy="Name one with -o."
        )
    check_output(output, model_file, *([data] if data else []))
    check_picture(output)
    training = TrainingFile.read(extra, model_file)
    options: dict[str, Any] = {"label": label, "target": training.target}
    options |= {"top": top} if top else {}
    with model_notes():
        if row and data:
            blocks = (rows.X for rows in rows_for(model, training, data, read_options, note))
            chosen = _row_of(blocks, row, data)
            with without_column_warnings():
                figure = plot_row(model, chosen, **options)
        else:
            names = None if pair is None else _two_names(pair, {c.name for c in model.columns_})
            figure = plot_model(model, pair=names, **options)
        save_picture(figure, output)


def _row_of(blocks: Iterable[Any], number: int, path: Path) -> Any:
    passed = 0
    for block in blocks:
        if number <= passed + len(block):
            return block[number - passed - 1 : number - passed]
        passed += len(block)
    raise InputError(f"{path} has {passed:,} rows, so it has no row {number:,}. Lower --row.")


def _two_names(text: str, known: set[str]) -> list[str]:
    """Split at the comma that leaves most known names, since a name may hold commas itself."""
    cuts = [(text[:k], text[k + 1 :]) for k, character in enumerate(text) if character == ","]
    splits = [[name if name in known else name.strip() for name in cut] for cut in cuts]
    best = max(splits, key=lambda names: sum(name in known for name in names), default=None)
    if best is None or any(name not in known and set(name.split(",")) <= known for name in best):
        raise InputError(f"--pair takes two column names, as in --pair age,dose, not {text!r}.")
    return best

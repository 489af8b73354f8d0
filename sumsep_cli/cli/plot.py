"""`sumsep plot`"""

from pathlib import Path

import click

from sumsep_cli.cli.pictures import check_picture, save_picture
from sumsep_cli.cli.reading import check_output, model_notes
from sumsep_cli.errors import InputError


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
    default=60,
    show_default=True,
    help="Draw this many features at most, the most important first.",
)
@click.option(
    "--pair", metavar="A,B", help="Draw the joint effect and the interaction of these two columns."
)
@click.option("--label", metavar="CLASS", help="Draw the decision value of this class alone.")
def command(
    model_file: Path, output: Path | None, top: int, pair: str | None, label: str | None
) -> None:
    """Draw each column's importance and effect, or what two columns do together."""
    from sumsep_cli.datasets.reading.training_file import TrainingFile
    from sumsep_cli.models.saving.model_file import read_model
    from sumsep_cli.report.model_plot.figure import plot_model

    model, extra = read_model(model_file)
    output = output or model_file.with_suffix(".png")
    check_output(output, model_file)
    check_picture(output)
    target = TrainingFile.read(extra, model_file).target
    names = None if pair is None else _two_names(pair, {c.name for c in model.columns_})
    with model_notes():
        figure = plot_model(model, top=top, pair=names, label=label, target=target)
        save_picture(figure, output)


def _two_names(text: str, known: set[str]) -> list[str]:
    """Split at the comma that leaves most known names, since a name may hold commas itself."""
    cuts = [(text[:k], text[k + 1 :]) for k, character in enumerate(text) if character == ","]
    splits = [[name if name in known else name.strip() for name in cut] for cut in cuts]
    best = max(splits, key=lambda names: sum(name in known for name in names), default=None)
    if best is None or any(name not in known and set(name.split(",")) <= known for name in best):
        raise InputError(f"--pair takes two column names, as in --pair age,dose, not {text!r}.")
    return best

"""`sumsep plot`"""

from pathlib import Path

import click

from sumsep_cli.cli.console import note
from sumsep_cli.cli.reading import check_output, model_notes
from sumsep_cli.errors import InputError
from sumsep_cli.files import write_atomically

FORMATS = ("png", "pdf", "svg")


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
def command(model_file: Path, output: Path | None, top: int) -> None:
    """Draw each feature's effect and importance; for two features, the decision surface too."""
    from sumsep_cli.datasets.reading.training_file import TrainingFile
    from sumsep_cli.models.saving.model_file import load_model
    from sumsep_cli.report.model_plot import model_figure
    from sumsep_cli.report.render.figures import figure_bytes

    model, extra = load_model(model_file)
    output = output or model_file.with_suffix(".png")
    file_format = output.suffix.lower().removeprefix(".")
    if file_format not in FORMATS:
        raise InputError(f"Cannot draw {output}: the name must end in .png, .pdf or .svg.")
    check_output(output, model_file)
    with model_notes():
        figure = model_figure(model, TrainingFile.read(extra, model_file).target, top)
        write_atomically(output, figure_bytes(figure, file_format))
    note(f"Saved {output}.")

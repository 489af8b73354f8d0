"""`sumsep export`"""

from pathlib import Path

import click

from sumsep_cli.cli.console import note
from sumsep_cli.cli.reading import check_output


@click.command("export")
@click.argument("model_file", metavar="MODEL", type=click.Path(path_type=Path))
@click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path),
    help="The ONNX file.  [default: MODEL with .onnx]",
)
def command(model_file: Path, output: Path | None) -> None:
    """Write a saved model as an ONNX graph, which runs without sumsep or Python.

    The graph has one input of shape (rows, 1) for each column that the model uses: strings for
    categories, and doubles for numbers and for dates, which are seconds since 1970. Its outputs
    are the label and each class's probability.
    """
    from sumsep_cli.models.saving.mixin import load_model

    model = load_model(model_file)
    output = output or model_file.with_suffix(".onnx")
    check_output(output, model_file)
    model.to_onnx(output)
    if not hasattr(model, "predict_proba"):
        note("This model gives no probabilities, so the graph's second output holds scores.")
    note(f"Saved {output}.")

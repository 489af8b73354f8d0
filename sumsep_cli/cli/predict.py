"""`sumsep predict`"""

from pathlib import Path

import click

from sumsep_cli.cli.console import note
from sumsep_cli.cli.reading import check_output, file_options, model_notes
from sumsep_cli.datasets.reading.options import ReadOptions
from sumsep_cli.errors import InputError
from sumsep_cli.files import STANDARD_STREAM, output_stream


@click.command("predict")
@click.argument("model_file", metavar="MODEL", type=click.Path(path_type=Path))
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--proba", is_flag=True, help="Add a column p_CLASS with each class's probability.")
@click.option(
    "-o", "--output", type=click.Path(path_type=Path), help="A file, in place of standard output."
)
@file_options
def command(
    model_file: Path, file: Path, proba: bool, output: Path | None, read_options: ReadOptions
) -> None:
    """Apply a saved model to a table, and write CSV with one prediction for each row.

    Columns are matched by name, and others are ignored. FILE may be - for standard input.
    """
    from sumsep_cli.datasets.reading.training_file import TrainingFile
    from sumsep_cli.models.saving.model_file import read_model
    from sumsep_cli.report.data_csv import frame_csv
    from sumsep_cli.workflows.predicting import predictions, rows_for

    check_output(output, model_file, file, suffix=".csv")
    model, extra = read_model(model_file)
    if proba and not hasattr(model, "predict_proba"):
        raise InputError(
            "This model's loss gives no probabilities. Leave out --proba, or fit with --model "
            "auto or --loss ll."
        )
    training = TrainingFile.read(extra, model_file)
    with model_notes(), output_stream(output or Path(STANDARD_STREAM)) as stream:
        for block, rows in enumerate(rows_for(model, training, file, read_options, note)):
            result = predictions(model, rows.X, proba)
            header = frame_csv(result[:0]) if block else ""
            stream.write(frame_csv(result).removeprefix(header).encode())

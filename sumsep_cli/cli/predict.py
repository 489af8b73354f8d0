"""`sumsep predict`"""

from pathlib import Path

import click

from sumsep_cli.cli.console import note
from sumsep_cli.cli.reading import check_output, file_options, model_notes, write_csv
from sumsep_cli.datasets.reading.options import ReadOptions
from sumsep_cli.errors import InputError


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

    Columns are matched by name, and others are ignored.
    """
    import pandas as pd

    from sumsep_cli.datasets.reading.training_file import TrainingFile
    from sumsep_cli.datasets.reading.user_files import read_features
    from sumsep_cli.models.saving.model_file import load_model
    from sumsep_cli.report.data_tables import frame_csv

    check_output(output, model_file, file)
    model, extra = load_model(model_file)
    if proba and not hasattr(model, "predict_proba"):
        raise InputError(
            "This model's loss gives no probabilities. Leave out --proba, or fit with --model "
            "auto or --loss ll."
        )
    features = {column.name: column.categories for column in model.columns_}
    training = TrainingFile.read(extra, model_file)
    X, notes = read_features(file, training.apply_to(read_options), features, training.layouts)
    for text in notes:
        note(text)
    with model_notes():
        result = pd.DataFrame({"prediction": model.predict(X)})
        if proba:
            result[[f"p_{label}" for label in model.classes_]] = model.predict_proba(X)
    write_csv(frame_csv(result), output)

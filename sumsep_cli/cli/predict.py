"""`sumsep predict`"""

from pathlib import Path

import click

from sumsep_cli.cli.console import note
from sumsep_cli.cli.judging import decision_options, exposure_option, interval_option
from sumsep_cli.cli.reading import check_output, file_options, model_notes
from sumsep_cli.files import STANDARD_STREAM, output_stream
from sumsep_cli.tables.options import ReadOptions


@click.command("predict")
@click.argument("model_file", metavar="MODEL", type=click.Path(path_type=Path))
@click.argument("file", type=click.Path(path_type=Path))
@click.option(
    "-o", "--output", type=click.Path(path_type=Path), help="A file, in place of standard output."
)
@click.option("--proba", is_flag=True, help="Add a column p_CLASS with each class's probability.")
@click.option(
    "--keep",
    multiple=True,
    metavar="COLUMNS",
    help="Put these columns first, as the file spells them: an id 00007 stays so.",
)
@decision_options
@click.option(
    "--explain",
    type=click.IntRange(1, 10_000),
    metavar="N",
    help="Add each row's N strongest reasons, as the columns reason_1, value_1, "
    "contribution_1 and so on.",
)
@click.option(
    "--toward", metavar="LABEL|high|low", help="Give only the reasons that push that way."
)
@click.option(
    "--combine",
    is_flag=True,
    help="Add up columns that are near copies, as one reason under all their names.",
)
@interval_option("Add the columns low and high, between which this share, such as 0.9, will lie.")
@exposure_option
@file_options
def command(
    *,
    model_file: Path,
    file: Path,
    output: Path | None,
    proba: bool,
    keep: tuple[str, ...],
    threshold: float | None,
    positive: str | None,
    explain: int | None,
    toward: str | None,
    combine: bool,
    interval: float | None,
    exposure: str | None,
    read_options: ReadOptions,
) -> None:
    """Apply a saved model to a table, and write CSV with one prediction for each row.

    \b
    sumsep predict model.json new.csv --keep id --proba --explain 3 -o scored.csv

    Columns are matched by name, and others are ignored. FILE may be - for standard input.
    """
    from sumsep_cli.models.estimators.loading import read_model
    from sumsep_cli.models.fitted import fitted_model
    from sumsep_cli.report.data_csv import frame_csv
    from sumsep_cli.tables.files.training_file import TrainingFile
    from sumsep_cli.workflows.decision import Decision, decision_for, need_probabilities
    from sumsep_cli.workflows.new_task import TaskColumns
    from sumsep_cli.workflows.predicting import Reasons, predictions, rows_for

    check_output(output, model_file, file, suffix=".csv")
    model, extra = read_model(model_file)
    if proba:
        need_probabilities(model, "--proba")
    if interval is not None:
        fitted_model(model).check_intervals(interval)
    training, decision = TrainingFile.read(extra, model_file), Decision()
    if explain or (threshold, positive) != (None, None):
        decision = decision_for(model, positive, threshold, note)
    reasons = Reasons(explain, toward, combine)
    reasons.check(model, decision)
    if explain and fitted_model(model).link == "log" and not fitted_model(model).adds_up_in_units:
        note("The contributions add up on the log scale: 0.1 multiplies the prediction by 1.105.")
    columns = TaskColumns.of(fitted_model(model), training, file, exposure=exposure)
    blocks = rows_for(
        model,
        training,
        file,
        read_options,
        note,
        keep=keep,
        written=bool(explain),
        numbers=columns.names,
    )
    with model_notes(), output_stream(output or Path(STANDARD_STREAM)) as stream:
        for block, rows in enumerate(blocks):
            result = predictions(model, rows, columns, proba, decision, reasons, interval)
            header = frame_csv(result[:0]) if block else ""
            stream.write(frame_csv(result).removeprefix(header).encode())

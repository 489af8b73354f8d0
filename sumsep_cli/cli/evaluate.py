"""`sumsep evaluate`"""

from pathlib import Path

import click

from sumsep_cli.cli.console import note
from sumsep_cli.cli.judging import (
    decision_options,
    echo_json,
    exposure_option,
    format_option,
    interval_option,
)
from sumsep_cli.cli.pictures import check_picture, save_picture
from sumsep_cli.cli.reading import check_output, file_options, model_notes
from sumsep_cli.tables.options import ReadOptions


@click.command("evaluate")
@click.argument("model_file", metavar="MODEL", type=click.Path(path_type=Path))
@click.argument("file", type=click.Path(path_type=Path))
@click.option(
    "--target",
    metavar="COLUMN",
    help="The column of true values.  [default: that of training, or for a model saved "
    "from Python the one column that is no feature]",
)
@decision_options
@click.option(
    "--weight",
    metavar="COLUMN",
    help="How much each row counts in the measures.  [default: that of training]",
)
@exposure_option
@interval_option("The intervals to judge, of a model that has them.  [default: 0.9]")
@click.option(
    "--plot",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Draw ROC and calibration curves, or a number's residuals, as .png, .pdf or .svg.",
)
@format_option
@file_options
def command(
    *,
    model_file: Path,
    file: Path,
    target: str | None,
    threshold: float | None,
    positive: str | None,
    weight: str | None,
    exposure: str | None,
    interval: float | None,
    plot: Path | None,
    fmt: str,
    read_options: ReadOptions,
) -> None:
    """Judge a saved model on a table whose target is known, and that it was not fitted on.

    \b
    sumsep evaluate model.json test.csv --threshold 0.2 --plot curves.png

    Columns are matched by name. FILE may be - for standard input.
    """
    from sumsep_cli.models.estimators.loading import read_model
    from sumsep_cli.models.fitted import fitted_model
    from sumsep_cli.report.judging.measures import as_object, evaluation_text
    from sumsep_cli.tables.files.training_file import TrainingFile
    from sumsep_cli.workflows.decision import decision_for
    from sumsep_cli.workflows.evaluating import evaluate
    from sumsep_cli.workflows.new_task import TaskColumns
    from sumsep_cli.workflows.predicting import rows_for

    if plot:
        check_picture(plot)
        check_output(plot, model_file, file)
    model, extra = read_model(model_file)
    training = TrainingFile.read(extra, model_file)
    decision = decision_for(model, positive, threshold, note)
    fitted = fitted_model(model)
    if interval is not None:
        fitted.check_intervals(interval)
    elif fitted.intervals and not fitted.exposure:
        interval = 0.9
    columns = TaskColumns.of(
        fitted, training, file, target=target, weight=weight, exposure=exposure
    )
    blocks = rows_for(
        model,
        training,
        file,
        read_options,
        note,
        labelled=True,
        target=target,
        numbers=columns.names,
    )
    with model_notes():
        judgement = evaluate(model, blocks, columns, decision, note, interval)
    if fmt == "json":
        echo_json(as_object(judgement))
    else:
        click.echo(evaluation_text(judgement), nl=False)
    if plot:
        from sumsep_cli.report.judging.curves import curves_figure
        from sumsep_cli.report.judging.residuals import residuals_figure

        with model_notes():
            if fitted.classes is None:
                figure = residuals_figure(judgement, columns.file, columns.target)
            else:
                figure = curves_figure(judgement, columns.file)
        save_picture(figure, plot)

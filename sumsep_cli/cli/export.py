"""`sumsep export`"""

from pathlib import Path
from typing import Any

import click

from sumsep_cli.cli.console import note
from sumsep_cli.cli.reading import check_output, model_notes
from sumsep_cli.errors import InputError
from sumsep_cli.files import check_ours, write_atomically

# The flags that only one format takes.
_FLAGS = {"dialect": ".sql", "table": ".sql", "label": ".csv"}


@click.command("export")
@click.argument("model_file", metavar="MODEL", type=click.Path(path_type=Path))
@click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path),
    help="A .onnx, .sql, .csv or .html file.  [default: MODEL with .onnx]",
)
@click.option(
    "--dialect",
    metavar="NAME",
    help="For .sql: duckdb, sqlite, postgres, mysql, or the untried bigquery.  [default: duckdb]",
)
@click.option("--table", metavar="NAME", help="For .sql: the table to score.  [default: data]")
@click.option("--label", metavar="CLASS", help="For .csv: the class that positive effects favour.")
def command(model_file: Path, output: Path | None, **flags: str | None) -> None:
    """Write a saved model in a form that needs neither sumsep nor Python.

    \b
    .onnx   an ONNX graph, with one input for each column that the model uses
    .sql    a query that adds the predictions to a table's columns
    .csv    each column's effect curve, with its band
    .html   the model card, one page for a reviewer
    """
    from sumsep_cli.models.estimators.loading import load_model

    model = load_model(model_file)
    if output is None:
        check_ours(output := model_file.with_suffix(".onnx"), b"sumsep", remedy="Name one with -o.")
    check_output(output, model_file)
    suffix = output.suffix.lower()
    given = {name: value for name, value in flags.items() if value is not None}
    for name in given:
        if _FLAGS[name] != suffix:
            raise InputError(f"--{name} is for a {_FLAGS[name]} file. Name one with -o.")
    writers = {
        ".sql": _write_sql,
        ".csv": _write_effects,
        ".html": _write_card,
        ".htm": _write_card,
    }
    write: Any = writers.get(suffix, _write_onnx)
    with model_notes():
        write(model, output, **given)
    note(f"Saved {output}.")


def _write_onnx(model: Any, output: Path) -> None:
    model.to_onnx(output)
    if output.suffix.lower() != ".onnx":
        note(f"{output} holds ONNX. For the other forms, end the name in .sql, .csv or .html.")
    if hasattr(model, "classes_") and not hasattr(model, "predict_proba"):
        note("This model gives no probabilities, so the graph's second output holds scores.")


def _write_sql(model: Any, output: Path, table: str = "data", dialect: str = "duckdb") -> None:
    write_atomically(output, model.to_sql(table, dialect))
    if hasattr(model, "classes_") and not hasattr(model, "predict_proba"):
        note("This model gives no probabilities, so the query selects score_CLASS for each class.")


def _write_card(model: Any, output: Path) -> None:
    from sumsep_cli.report.card import model_card

    write_atomically(output, model_card(model))


def _write_effects(model: Any, output: Path, label: str | None = None) -> None:
    from sumsep_cli.models.explain.curves import effect_table, table_notes
    from sumsep_cli.models.fitted import fitted_model
    from sumsep_cli.report.data_csv import frame_csv

    fitted = fitted_model(model)
    table = effect_table(fitted, label)
    write_atomically(output, frame_csv(table))
    for text in table_notes(fitted, label, table):
        note(text)

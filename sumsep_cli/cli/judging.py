"""The options that `fit`, `evaluate` and `predict` share."""

import json
from typing import Any

import click

from sumsep_cli.cli.console import stacked


def _check_threshold(ctx: click.Context, option: click.Parameter, value: float | None) -> Any:
    if value is not None and not 0 <= value <= 1:  # click.FloatRange would let nan pass
        raise click.BadParameter(f"give a probability from 0 to 1, such as 0.2, not {value:g}.")
    return value


def threshold_option(text: str) -> Any:
    return click.option(
        "--threshold", type=float, callback=_check_threshold, metavar="T", help=text
    )


decision_options = stacked(
    threshold_option(
        "Predict the positive class from this probability.  [default: as in the model]"
    ),
    click.option("--positive", metavar="LABEL", help="Another positive class than the model's."),
)
exposure_option = click.option(
    "--exposure",
    metavar="COLUMN",
    help="The column by which a predicted rate is multiplied.  [default: that of training]",
)
format_option = click.option(
    "--format", "fmt", type=click.Choice(["table", "json"]), default="table", show_default=True
)


def interval_option(text: str) -> Any:
    return click.option("--interval", type=float, metavar="COVERAGE", help=text)


def echo_json(content: dict[str, Any]) -> None:
    click.echo(json.dumps(content, allow_nan=False, default=str))

"""The options that say how a data set is split and prepared."""

from collections.abc import Callable
from dataclasses import fields
from functools import wraps
from typing import Any

import click

from sumsep_cli.cli.console import stacked

splits_option = click.option(
    "--splits",
    type=int,
    metavar="N",
    help="Make N random splits; otherwise, only the first N runs.",
)

role_options = stacked(
    click.option("--group", metavar="COLUMN", help="Rows with one value here stay in one fold."),
    click.option(
        "--time",
        metavar="COLUMN",
        help="Train on earlier rows, and test on later ones. It is also an input, unless ignored.",
    ),
    click.option("--weight", metavar="COLUMN", help="How much each row counts."),
    click.option(
        "--exposure", metavar="COLUMN", help="Learn the target per unit of this, such as years."
    ),
)

_options = stacked(
    click.option(
        "--protocol",
        "kind",
        type=click.Choice(["cv", "splits", "official"]),
        default="cv",
        show_default=True,
        help="Cross-validation, random train/test splits, or Rätsch's own splits.",
    ),
    click.option("--repeats", default=10, show_default=True, help="Repeats of cross-validation."),
    click.option("--folds", default=10, show_default=True, help="Folds in each repeat."),
    click.option(
        "--seed", default=0, show_default=True, help="Seed of the splits and the methods."
    ),
    click.option(
        "--missing",
        type=click.Choice(["drop", "keep"]),
        default="drop",
        show_default=True,
        help="What to do with rows that have missing values.",
    ),
    click.option(
        "--scale",
        type=click.Choice(["train", "all"]),
        default="train",
        show_default=True,
        help="The rows on which the scaling to [0,1] is fitted.",
    ),
    click.option("--raw", is_flag=True, help="Hand methods the table as read, not as a matrix."),
    role_options,
)


def protocol_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Passes one argument, `protocol`. The command declares `--splits` itself."""

    @wraps(command)
    def with_protocol(**arguments: Any) -> Any:
        from sumsep_cli.evaluation.protocol import Protocol

        protocol = Protocol(**{field.name: arguments.pop(field.name) for field in fields(Protocol)})
        return command(protocol=protocol, **arguments)

    return _options(with_protocol)

"""The options of `sumsep fit`."""

from collections.abc import Callable
from dataclasses import fields
from functools import wraps
from pathlib import Path
from typing import Any

import click

from sumsep_cli.cli.console import stacked
from sumsep_cli.cli.judging import format_option, threshold_option
from sumsep_cli.cli.method_options import setting_options, task_flags
from sumsep_cli.cli.protocol_options import role_options
from sumsep_cli.cli.reading import reading_options, target_option

# Those of `setting_options` that are lists of a parameter's values.
_SETTINGS = (
    "reg",
    "procedure",
    "solver",
    "rank",
    "level",
    "lam",
    "segments",
    "projection",
    "components",
)

_options = stacked(
    target_option,
    click.option(
        "-o",
        "--output",
        type=click.Path(path_type=Path),
        required=True,
        help="The model file (JSON).",
    ),
    click.option(
        "--positive", metavar="LABEL", help="The class of interest.  [default: the rarer of two]"
    ),
    threshold_option(
        "Predict that class from this probability on. The model keeps it.  [default: the "
        "likeliest class]"
    ),
    click.option(
        "--increasing",
        multiple=True,
        metavar="COLUMNS",
        help="As these rise, the number or the positive class's chance never falls.",
    ),
    click.option(
        "--decreasing",
        multiple=True,
        metavar="COLUMNS",
        help="As these rise, the number or that chance never rises.",
    ),
    click.option(
        "--interactions",
        metavar="none|pairwise|A+B,C+D",
        help="Which columns may act together.  [default: any]",
    ),
    role_options,
    click.option(
        "--text", multiple=True, metavar="COLUMNS", help="Learn from the words of these columns."
    ),
    click.option(
        "--effort",
        type=click.Choice(["normal", "high"]),
        help="For auto: high fits more recipes, and uses up any --time-limit.  [default: normal]",
    ),
    click.option(
        "--local-terms",
        is_flag=True,
        help="For auto: add a bump on each training row. The model file then holds the training "
        "rows, so share it only as you would share them.",
    ),
    click.option(
        "--cv-predictions",
        type=click.Path(path_type=Path),
        metavar="FILE",
        help="Write CSV with each labelled row in order: its fold, its target, and the "
        "prediction and probabilities of the model that did not see it.",
    ),
    click.option("--folds", type=int, help="Folds of the error estimate.  [default: 5]"),
    click.option(
        "--cv/--no-cv",
        default=True,
        help="Whether to estimate the error, which takes one fit per fold.",
    ),
    click.option(
        "--time-limit",
        type=float,
        metavar="SECONDS",
        help="For auto: end the whole command after about this long, with the best model so far.",
    ),
    format_option,
    click.option("--seed", default=0, show_default=True, help="Seed of the folds and the model."),
    click.option("--jobs", type=click.IntRange(1, 1024), help="Cores to use.  [default: all]"),
    click.option(
        "--model",
        type=click.Choice(["auto", "sumsep", "additive"]),
        default="auto",
        show_default=True,
        help="auto tunes itself. The others take the flags below, and select what is left open "
        "on a third of the rows.",
    ),
    setting_options,
    reading_options,
)


def fit_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Passes what says which model to fit as `request`, and how to cut folds as `protocol`."""

    @wraps(command)
    def gather(*, seed: int, **given: Any) -> Any:
        from sumsep_cli.evaluation.protocol import Protocol
        from sumsep_cli.workflows.constraints import ConstraintFlags
        from sumsep_cli.workflows.request import Request

        roles = {role: given.pop(role) for role in ("group", "time", "weight", "exposure")}
        protocol = Protocol(repeats=1, seed=seed, missing="keep", raw=True, **roles)
        given["task_flags"] = task_flags(given, protocol.exposure)
        given["constraints"] = ConstraintFlags(*map(given.pop, ConstraintFlags._fields))
        given["text"] = given["read_options"].text
        given["settings"] = {name: values for name in _SETTINGS if (values := given.pop(name))}
        request = Request(**{field.name: given.pop(field.name) for field in fields(Request)})
        return command(request=request, protocol=protocol, **given)

    return _options(gather)

"""The options of `run` and `fit` that say which methods to fit."""

import ast
import json
from typing import Any

import click

from sumsep_cli.cli.console import stacked
from sumsep_cli.errors import unknown_name


class CommaList(click.ParamType):
    name = "list"

    def __init__(self, item: click.ParamType) -> None:
        self.item = item

    def convert(self, value: str, param: Any, ctx: Any) -> list[Any]:
        items = [self.item.convert(item.strip(), param, ctx) for item in value.split(",")]
        return list(dict.fromkeys(items))


class Word(click.ParamType):
    name = "word"

    def __init__(self, words: list[str]) -> None:
        self.words = words

    def convert(self, value: str, param: Any, ctx: Any) -> str:
        if value.lower() not in self.words:
            raise unknown_name(f"value of --{param.name}", value, self.words)
        return value.lower()


def known_metric(ctx: click.Context, option: click.Parameter, name: str | None) -> str | None:
    from sumsep_cli.tasks.metrics import check_metric

    return name and check_metric(name.lower())


def task_flags(given: dict[str, Any], exposure: str | None, metric: str | None = None) -> Any:
    """Takes the flags that bear on the task out of a command's arguments."""
    from sumsep_cli.workflows.task_flags import TaskFlags

    task, losses, quantile, power = map(given.pop, ("task", "loss", "quantile", "power"))
    return TaskFlags(task, losses or (), quantile, power, exposure, metric)


def read_values(text: str) -> list[Any]:
    """Comma-separated Python or JSON literals. Anything else is text."""
    values, pending = [], ""
    for piece in text.split(","):
        pending += piece
        if sum(map(pending.count, "([{")) > sum(map(pending.count, ")]}")):
            pending += ","
        else:
            values.append(_literal(pending.strip()))
            pending = ""
    return [*values, pending[:-1]] if pending else values


def _literal(text: str) -> Any:
    words = {"true": True, "false": False, "null": None, "inf": float("inf")}
    try:
        value = words[text] if text in words else ast.literal_eval(text)
        return json.loads(json.dumps(value))
    except (ValueError, TypeError, SyntaxError, RecursionError):
        return text


def _assignments(ctx: click.Context, option: click.Parameter, texts: tuple[str, ...]) -> dict:
    settings: dict[str, Any] = {}
    for text in texts:
        name, _, right = (part.strip() for part in text.partition("="))
        if not name or not right:
            raise click.BadParameter(f"write NAME=VALUE, not {text!r}.")
        if name in settings:
            raise click.BadParameter(f"{name} is given twice.")
        if option.name == "grid" and (found := _range(right)):
            settings[name] = found
            continue
        values = read_values(right)
        if option.name == "params" and len(values) > 1:
            raise click.BadParameter(f"use --grid {text} to select among several values.")
        settings[name] = values[0] if option.name == "params" else values
    return settings


def _range(text: str) -> Any:
    from sumsep_cli.evaluation.search import Range

    return Range.read(text)


def _words(name: str, choices: str, text: str) -> Any:
    return click.option(name, type=CommaList(Word(choices.split("|"))), metavar=choices, help=text)


def _numbers(name: str, kind: click.ParamType, text: str) -> Any:
    return click.option(name, type=CommaList(kind), metavar="V[,V...]", help=text)


task_option = click.option(
    "--task",
    type=click.Choice(["classify", "regress"]),
    help="Predict a class or a number.  [default: regress, for a target of many numbers]",
)
setting_options = stacked(
    task_option,
    _words(
        "--loss",
        "ll|hh|squared_error|absolute_error|quantile|poisson|gamma|tweedie",
        "The first two are sumsep's for classes: the log likelihood (the default) and the "
        "huberised hinge. For a number the default is squared_error.",
    ),
    click.option("--quantile", type=float, metavar="Q", help="Predict this quantile, such as 0.9."),
    click.option(
        "--power", type=float, metavar="P", help="The power of the Tweedie loss.  [default: 1.5]"
    ),
    _words(
        "--reg",
        "local|global|product|ridge",
        "The regulariser. The default is local, or global with gmp. ridge and --solver "
        "adam imply each other.",
    ),
    _words("--procedure", "amp|gmp|amp+gmp", "Alternating or global minimisation. Default: amp."),
    _words(
        "--solver",
        "newton|bfgs|lbfgs|cg|trust|adam|pegasos|exact",
        "The minimiser. The default is newton, or lbfgs with gmp. The last two are for additive.",
    ),
    _numbers(
        "--rank",
        click.INT,
        "The number of terms. This and the next two take a value, or a list to select "
        "from, in place of the default grid.",
    ),
    _numbers("--level", click.INT, "Each factor has 2^level + 1 knots."),
    _numbers("--lam", click.FLOAT, "The weight of the regulariser."),
    _numbers("--segments", click.INT, "For additive: segments per feature. Default: 10."),
    _words("--projection", "none|rand1|rand2", "For additive: random directions. Default: none."),
    _numbers(
        "--components",
        click.INT,
        "For additive: the number of directions. By default it is selected.",
    ),
    click.option(
        "--param",
        "params",
        multiple=True,
        callback=_assignments,
        metavar="NAME=VALUE",
        help="Repeatable: fix any parameter, for each --model that has it.",
    ),
    click.option(
        "--grid",
        multiple=True,
        callback=_assignments,
        metavar="NAME=V1,V2|NAME=LOW..HIGH[:log]",
        help="Repeatable: select any parameter from these values, or from random ones in this "
        "range, on held-out training rows. Two whole ends give whole numbers.",
    ),
    click.option(
        "--candidates",
        type=click.IntRange(1, 10_000),
        metavar="N",
        help="Every method tries at most N candidates of its grid, drawn at random by --seed.  "
        "[default: all, or 20 with a range]",
    ),
)


method_options = stacked(
    click.option(
        "--model",
        "models",
        multiple=True,
        default=["sumsep"],
        metavar="NAME",
        help="Repeatable: sumsep (default), auto, additive, a baseline such as svm, your own "
        "module:Class, or an imported method.",
    ),
    setting_options,
    click.option(
        "--baselines", is_flag=True, help="Also run the baselines, and rank against them."
    ),
    click.option(
        "--inner",
        type=click.Choice(["holdout", "cv"]),
        default="holdout",
        show_default=True,
        help="Select every grid on a third of the training part, or on four folds of it.",
    ),
    click.option(
        "--select-by",
        metavar="METRIC",
        callback=known_metric,
        default="error",
        show_default=True,
        help="The metric that decides that selection. For a number, error is the method's loss.",
    ),
    click.option(
        "--vary",
        multiple=True,
        callback=_assignments,
        metavar="NAME=V1,V2",
        help="Repeatable: compare these values as methods of their own, where a grid selects one.",
    ),
    click.option(
        "--train-size",
        "train_sizes",
        type=CommaList(click.INT),
        metavar="N1,N2",
        help="Compare these numbers of training rows, for a learning curve.",
    ),
)

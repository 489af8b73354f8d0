"""The whole query: it reads the user's table, and scores each distinct row."""

import warnings
from collections import Counter

from sumsep_cli.errors import InputError
from sumsep_cli.models.export.layers import Layer, model_layers
from sumsep_cli.models.export.sql.dialects import Dialect, chained, double
from sumsep_cli.models.export.sql.inputs import MISSING, date_part, read_column
from sumsep_cli.models.export.sql.layer import layer_outputs
from sumsep_cli.models.export.sql.statement import Statement
from sumsep_cli.models.fitted import FittedModel
from sumsep_cli.tables.columns.column import needed_inputs

MOST_COLUMNS = 500  # a step holds three values for each, and PostgreSQL selects 1,664
MOST_CLASSES = 100
MOST_NUMBERS = 2_000_000
_TOO_LARGE = "Fit a smaller model, with fewer columns or a lower rank or level, or export to ONNX."


def sql_query(model: FittedModel, table: str = "data", dialect: str = "duckdb") -> str:
    """One statement that selects the table's columns and the predictions. See docs/shipping.md."""
    statement, needed = Statement(table, dialect), needed_inputs(model.columns)
    projection, layer = model_layers(model)
    _check_size(model, [layer] if projection is None else [projection, layer])
    _check_names([model.columns[i].name for i in needed], statement.dialect)

    read = {i: read_column(statement, model.columns[i]) for i in needed}
    for i, column in enumerate(model.columns):
        if column.source is not None and column.varies:
            read[i] = date_part(statement, read[column.source], str(column.date_part))
    exposure = model.exposure_column and read_column(statement, model.exposure_column)
    inputs = [read.get(i, "") for i in range(len(model.columns))]
    if projection is not None:
        inputs = layer_outputs(statement, projection, inputs) + inputs
    scores = layer_outputs(statement, layer, inputs)
    if model.classes is None:
        outputs = {"prediction": _number(model, scores[0], exposure)}
    else:
        outputs = _classes(statement, model, scores)
    names = _free_names(list(outputs), model.input_names, statement.dialect.longest_name)
    query = statement.finish(dict(zip(map(statement.name, names), outputs.values(), strict=True)))

    if len(query) > (limit := statement.dialect.longest_query):
        raise InputError(
            f"The query has {len(query):,} characters, and {dialect} takes {limit:,}. {_TOO_LARGE}"
        )
    if not statement.dialect.is_tried:
        warnings.warn(
            f"The query is untried in {dialect}. Compare its results with Python's before use.",
            stacklevel=3,
        )
    return query


def _number(model: FittedModel, score: str, exposure: str | None) -> str:
    value = {"log": _exp(score), "floor": _at_least(score, "0")}.get(model.link, score)
    if not exposure:
        return value
    return f"CASE WHEN {exposure} >= 0 AND {exposure} < {MISSING} THEN {exposure} * {value} END"


def _classes(statement: Statement, model: FittedModel, scores: list[str]) -> dict[str, str]:
    assert model.classes is not None
    classes, let = model.classes.tolist(), statement.let
    if len(classes) == 2:  # the softmax of (0, g) is the logistic function
        scores = [let(f"{0 if model.has_probabilities else -1} * {scores[0]}"), scores[0]]
    labels = [statement.literal(c if isinstance(c, int | float) else str(c)) for c in classes]
    positive = None if model.threshold is None else model.positive
    others = [k for k in range(len(classes)) if k != positive]
    best = let(statement.dialect.greatest([scores[k] for k in others]))
    cases = [f"WHEN {scores[k]} = {best} THEN {labels[k]}" for k in others]
    by_class = {f"score_{label}": score for label, score in zip(classes, scores, strict=True)}
    if model.has_probabilities:
        top = let(statement.dialect.greatest(scores))
        odds = [let(_exp(f"({score} - {top})")) for score in scores]
        total = let(chained("+", odds))
        by_class = {f"p_{c}": f"{own} / {total}" for c, own in zip(classes, odds, strict=True)}
        if positive is not None and model.threshold is not None:
            is_reached = f"{odds[positive]} / {total} >= {double(model.threshold)}"
            cases.insert(0, f"WHEN {is_reached} THEN {labels[positive]}")
    return {"prediction": f"CASE {' '.join(cases)} END"} | by_class


def _exp(value: str) -> str:
    return f"EXP({_at_least(value, '-700')})"  # PostgreSQL fails on an underflow


def _at_least(value: str, least: str) -> str:
    return f"CASE WHEN {value} < {least} THEN {least} ELSE {value} END"


def _free_names(outputs: list[str], inputs: list[str], longest: int) -> list[str]:
    """A name that the database would cut short ends in its output's number."""
    taken, names = {name.lower() for name in inputs}, []
    for place, name in enumerate(outputs):
        if len(name.encode()) > longest:
            name = f"{name.encode()[: longest - 6].decode(errors='ignore')}_{place}"
        while name.lower() in taken:
            name += "_"
        taken.add(name.lower())
        names.append(name)
    return names


def _check_size(model: FittedModel, layers: list[Layer]) -> None:
    sizes = [
        (sum(column.varies for column in model.columns), MOST_COLUMNS, "columns"),
        (0 if model.classes is None else len(model.classes), MOST_CLASSES, "classes"),
        (len(layers[0].intercepts) * model.is_projected, MOST_COLUMNS, "directions"),
        (sum(layer.n_numbers() for layer in layers), MOST_NUMBERS, "coefficients"),
    ]
    for count, limit, what in sizes:
        if count > limit:
            raise InputError(
                f"The model has {count:,} {what}, and a query holds {limit:,} at most. {_TOO_LARGE}"
            )


def _check_names(names: list[str], dialect: Dialect) -> None:
    def as_known(name: str) -> bytes:
        return (name.lower() if dialect.ignores_case else name).encode()[: dialect.longest_name]

    counts = Counter(map(as_known, names))
    if alike := [name for name in names if counts[as_known(name)] > 1]:
        raise InputError(
            f"To {dialect.name}, the columns {' and '.join(map(repr, alike))} have the same name. "
            "Rename one, and fit again."
        )

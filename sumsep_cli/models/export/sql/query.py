"""The whole query: it reads the user's table, scores each distinct row, and joins the scores back.

Rows are joined back by their values. A row number would be simpler, but a database may number the
rows of one table differently each time that it reads them.
"""

import warnings
from collections import Counter

import numpy as np

from sumsep_cli.errors import InputError
from sumsep_cli.models.export.sql.inputs import date_part, read_column
from sumsep_cli.models.export.sql.layers import Curves, Layer, model_layers
from sumsep_cli.models.export.sql.statement import SOURCE, TESTED_DIALECTS, Statement, double
from sumsep_cli.models.export.sql.steps import add_layer, at_least, output_column
from sumsep_cli.models.fitted import FittedModel
from sumsep_cli.tables.columns.column import needed_inputs

# SQLite and DuckDB nest expressions 1,000 deep, and PostgreSQL selects 1,664 columns.
MOST_COLUMNS = 500
MOST_CLASSES = 100
MOST_NUMBERS = 2_000_000
_IGNORE_CASE = ("duckdb", "sqlite")  # even in quoted names
_LEAST_EXPONENT = "-700e0"  # PostgreSQL fails on an underflow
_TOO_LARGE = "Fit a smaller model, with fewer columns or a lower rank or level, or export to ONNX."


def sql_query(model: FittedModel, table: str = "data", dialect: str = "duckdb") -> str:
    """One statement that selects the table's columns and the predictions. See docs/shipping.md."""
    statement, needed = Statement(table, dialect), needed_inputs(model.columns)
    projection, layer = model_layers(model.scorer)
    _check_size(model, needed, [layer] if projection is None else [projection, layer])
    _check_names([model.columns[i].name for i in needed], dialect)
    if dialect not in TESTED_DIALECTS:
        warnings.warn(
            f"The query is untried in {dialect}. Compare its results with Python's before use.",
            stacklevel=3,
        )

    keys = {f"x{i}": read_column(statement, model.columns[i]) for i in needed} or {"x0": "0e0"}
    selected = ", ".join(f"{value} AS {key}" for key, value in keys.items())
    statement.add_step("sumsep_distinct", f"SELECT DISTINCT {selected} FROM {SOURCE}")
    statement.add_step(
        "sumsep_rows",
        f"SELECT ROW_NUMBER() OVER (ORDER BY {', '.join(keys)}) AS id, {', '.join(keys)} "
        "FROM sumsep_distinct",
        once=True,
    )
    rows = "sumsep_rows"
    inputs = [
        f"x{i}" if column.source is None else date_part(f"x{column.source}", str(column.date_part))
        for i, column in enumerate(model.columns)
    ]
    if not layer.curves:  # the steps need one curve to join on
        inputs, layer = ["0e0"], _level_layer(layer)
    elif projection is not None:
        rows, inputs = _add_projection(statement, projection, inputs)
    if model.classes is not None and len(model.classes) == 2:
        # The softmax of (0, g) is the logistic function.
        signs = np.array([0 if model.has_probabilities else -1, 1])
        layer = layer._replace(mixing=layer.mixing * signs, intercepts=layer.intercepts * signs)
    sums = add_layer(statement, "sumsep", layer, rows, inputs)

    add_outputs = _add_number if model.classes is None else _add_classes
    outputs = add_outputs(statement, model, sums)
    statement.add_step(
        "sumsep_scored",
        "SELECT * FROM sumsep_outputs JOIN sumsep_rows USING (id)",
        once=True,
    )
    same_row = " AND ".join(f"s.{key} = {value}" for key, value in keys.items())
    return statement.finish(
        _with_free_names(outputs, model.input_names),
        f"FROM {SOURCE} LEFT JOIN sumsep_scored AS s ON {same_row}",
    )


def _add_projection(
    statement: Statement, projection: Layer, inputs: list[str]
) -> tuple[str, list[str]]:
    """Returns the step and the inputs of the next layer: the directions, and then the columns."""
    sums = add_layer(statement, "sumsep_projection", projection, "sumsep_rows", inputs)
    directions = [f"z{k}" for k in range(len(projection.intercepts))]
    selected = ", ".join(f"{output_column(k)} AS {name}" for k, name in enumerate(directions))
    statement.add_step(
        "sumsep_projected",
        f"""SELECT * FROM (SELECT id, {selected} FROM {sums} GROUP BY id) AS directions
        JOIN sumsep_rows USING (id)""",
        once=True,
    )
    return "sumsep_projected", directions + inputs


def _add_number(statement: Statement, model: FittedModel, sums: str) -> dict[str, str]:
    """Adds `sumsep_outputs`, and returns the last selection's outputs, as does `_add_classes`."""
    value = f"EXP({at_least('score', _LEAST_EXPONENT)})" if model.link == "log" else "score"
    value = at_least(value, "0") if model.link == "floor" else value
    statement.add_step("sumsep_outputs", f"SELECT id, {value} AS predicted FROM {sums}")
    if model.exposure is None:
        return {"prediction": "s.predicted"}
    return {"prediction": f"s.predicted * CAST({statement.column(model.exposure)} AS DOUBLE)"}


def _add_classes(statement: Statement, model: FittedModel, sums: str) -> dict[str, str]:
    assert model.classes is not None
    classes, places = model.classes.tolist(), range(len(model.classes))
    positive = None if model.threshold is None else model.positive
    # The best of the classes that the threshold does not settle.
    best = "score" if positive is None else f"CASE WHEN output_number <> {positive} THEN score END"
    scores = ", ".join(f"{output_column(k)} AS g{k}" for k in places)
    statement.add_step(
        "sumsep_scores",
        f"SELECT id, MAX(score) AS top_score, MAX({best}) AS best, {scores} "
        f"FROM {sums} GROUP BY id",
    )
    odds = [f"EXP({at_least(f'g{k} - top_score', _LEAST_EXPONENT)}) AS e{k}" for k in places]
    statement.add_step("sumsep_outputs", f"SELECT *, {', '.join(odds)} FROM sumsep_scores")

    total = " + ".join(f"s.e{k}" for k in places)
    labels = [statement.literal(c if isinstance(c, int | float) else str(c)) for c in classes]
    cases = [f"WHEN s.g{k} = s.best THEN {labels[k]}" for k in places if k != positive]
    if positive is not None and model.threshold is not None:
        is_reached = f"s.e{positive} / ({total}) >= {double(model.threshold)}"
        cases.insert(0, f"WHEN {is_reached} THEN {labels[positive]}")
    if model.has_probabilities:
        by_class = {f"p_{classes[k]}": f"s.e{k} / ({total})" for k in places}
    else:
        by_class = {f"score_{classes[k]}": f"s.g{k}" for k in places}
    return {"prediction": f"CASE {' '.join(cases)} END"} | by_class


def _level_layer(layer: Layer) -> Layer:
    constant = layer.intercepts + layer.mixing.sum(axis=0)
    curve = Curves(0, np.zeros(1), np.zeros(1, int), np.ones((2, 1)))
    return Layer([curve], np.zeros((1, len(constant))), constant)


def _with_free_names(outputs: dict[str, str], inputs: list[str]) -> dict[str, str]:
    taken, renamed = {name.lower() for name in inputs}, {}
    for name, value in outputs.items():
        while name.lower() in taken:
            name += "_"
        taken.add(name.lower())
        renamed[name] = value
    return renamed


def _check_size(model: FittedModel, needed: list[int], layers: list[Layer]) -> None:
    sizes = [
        (len(needed), MOST_COLUMNS, "columns"),
        (0 if model.classes is None else len(model.classes), MOST_CLASSES, "classes"),
        (len(layers[0].intercepts) * model.is_projected, MOST_COLUMNS, "directions"),
        (sum(layer.n_numbers() for layer in layers), MOST_NUMBERS, "coefficients"),
    ]
    for count, limit, what in sizes:
        if count > limit:
            raise InputError(
                f"The model has {count:,} {what}, and a query holds {limit:,} at most. {_TOO_LARGE}"
            )


def _check_names(names: list[str], dialect: str) -> None:
    counts = Counter(name.lower() for name in names)
    if dialect in _IGNORE_CASE and (alike := [n for n in names if counts[n.lower()] > 1]):
        raise InputError(
            f"To {dialect}, the columns {' and '.join(map(repr, alike))} have the same name. "
            "Rename one, and fit again."
        )

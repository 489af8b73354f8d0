"""The steps of the query that evaluate one layer."""

from collections.abc import Sequence

from sumsep_cli.models.export.sql.layers import Layer
from sumsep_cli.models.export.sql.statement import Statement, double
from sumsep_cli.models.export.sql.tables import layer_tables

# Of a product that is taken through logarithms. PostgreSQL fails on an underflow.
_LEAST_FACTOR, _LEAST_LOGARITHM = "1e-300", "-300e0"


def add_layer(
    statement: Statement, name: str, layer: Layer, rows: str, inputs: Sequence[str]
) -> str:
    """Returns the name of a step with the columns `id`, `output_number` and `score`.

    The step `rows` has an `id`, and `inputs` are the layer's sources as expressions of its columns.
    """
    tables = layer_tables(layer)
    for part, table in tables._asdict().items():
        statement.add_table(f"{name}_{part}", table)
    terms = tables.factors.doubles

    cases = [
        f"WHEN {i} THEN {inputs[curves.source]}"
        + f" - {double(curves.origin)}" * bool(curves.origin)
        for i, curves in enumerate(layer.curves)
    ]
    statement.add_step(
        f"{name}_values",
        f"""SELECT id, feature, CASE feature {" ".join(cases)} END AS x
        FROM {rows} CROSS JOIN (SELECT DISTINCT feature FROM {name}_cells) AS features""",
        once=True,
    )
    statement.add_step(
        f"{name}_located",
        f"""SELECT id, state, next_state, (x - knot) * slope AS fraction
        FROM {name}_values AS v
        JOIN {name}_cells AS c ON c.feature = v.feature AND x > above AND x <= up_to""",
        once=True,
    )
    factors = [f"a.{t} + fraction * (b.{t} - a.{t}) AS {t}" for t in terms]
    statement.add_step(
        f"{name}_interpolated",
        f"""SELECT id, a.block, {", ".join(factors)}
        FROM {name}_located AS l
        JOIN {name}_factors AS a ON a.state = l.state
        JOIN {name}_factors AS b ON b.state = l.next_state AND b.block = a.block""",
    )
    products = [f"{_product(t, statement.dialect)} AS {t}" for t in terms]
    statement.add_step(
        f"{name}_products",
        f"SELECT id, block, {', '.join(products)} FROM {name}_interpolated GROUP BY id, block",
    )
    weighted = " + ".join(f"w.{t} * p.{t}" for t in terms)
    statement.add_step(
        f"{name}_sums",
        f"""SELECT id, output_number, SUM(intercept + {weighted}) AS score
        FROM {name}_products AS p JOIN {name}_weights AS w ON w.block = p.block
        GROUP BY id, output_number""",
    )
    return f"{name}_sums"


def output_column(output: int) -> str:
    """One output's score, in a selection from a layer's sums that is grouped by `id`."""
    return f"MAX(CASE WHEN output_number = {output} THEN score END)"


def _product(factor: str, dialect: str) -> str:
    if dialect == "duckdb":
        return f"PRODUCT({factor})"
    logarithm = f"SUM(LN(ABS({factor}) + {_LEAST_FACTOR}))"
    negatives = f"COUNT(CASE WHEN {factor} < 0 THEN 1 END)"
    return f"EXP({at_least(logarithm, _LEAST_LOGARITHM)}) * (1 - 2 * ({negatives} % 2))"


def at_least(value: str, least: str) -> str:
    return f"CASE WHEN {value} > {least} THEN {value} ELSE {least} END"

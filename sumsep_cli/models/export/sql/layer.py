"""The steps of the query that evaluate one layer."""

from collections.abc import Sequence

import numpy as np

from sumsep_cli.models.export.layers import Curves, Layer
from sumsep_cli.models.export.sql.categories import GAP
from sumsep_cli.models.export.sql.dialects import chained, double
from sumsep_cli.models.export.sql.inputs import MISSING
from sumsep_cli.models.export.sql.statement import Statement, Sums

_DIGITS, _KNOT_DIGITS = 13, 17
_NEGLIGIBLE = 1e-25


def layer_outputs(statement: Statement, layer: Layer, inputs: Sequence[str]) -> list[str]:
    """A name for each output. A row with an input that is NULL gets none.

    A table has a row for each term, with an array of its values for each feature that it uses.
    """
    if not layer.curves:
        return [statement.let(double(value)) for value in layer.intercepts]
    dialect, table = statement.dialect, f"sumsep_terms_{len(statement.tables)}"
    weights = [f"w{k}" for k in range(len(layer.intercepts))]
    arrays = [f"f{k}" for k in range(len(layer.curves))]
    rows = [[*map(double, own), *[dialect.no_array()] * len(arrays)] for own in layer.mixing]
    states, parts = [], []
    for place, (curves, array) in enumerate(zip(layer.curves, arrays, strict=True), len(weights)):
        values = np.where(abs(curves.values) < _NEGLIGIBLE, 0, curves.values)
        for term, own in zip(curves.terms, values.T, strict=True):
            rows[term][place] = dialect.array(own, _DIGITS)
        state, fraction = _locate(statement, curves, inputs[curves.source])
        part = dialect.element(array, state, _DIGITS)
        if fraction:
            following = dialect.element(array, f"{state} + 1", _DIGITS)
            part = f"({part} * (1 - {fraction}) + {following} * {fraction})"
        if len(curves.terms) < len(rows):
            part = f"CASE WHEN {array} IS NULL THEN 1 ELSE {part} END"
        states.append(f"{state} IS NOT NULL")
        parts.append(f"\n  {part}")
    statement.tables.append(dialect.table(table, weights, arrays, rows))
    term = chained("+", parts) if layer.adds else dialect.product(parts)
    sums = statement.let_sums(Sums(table, term, chained("AND", states)), weights)
    return [
        statement.let(f"{total} + {double(intercept)}")
        for total, intercept in zip(sums, layer.intercepts, strict=True)
    ]


def _locate(statement: Statement, curves: Curves, x: str) -> tuple[str, str | None]:
    """The state, from 1, and the fraction of the way to the next, if the curves have slopes."""
    dialect, knots, is_gap = statement.dialect, curves.knots, f"{x} = {MISSING}"
    if knots is None:
        return statement.let(f"{x} + {1 - GAP}"), None
    at = f"({x} - {double(curves.origin)})" if curves.origin else x
    cell = f"2 + {dialect.passed(at, knots[1:-1])}" if len(knots) > 2 else "2"
    state = statement.let(f"CASE WHEN {is_gap} THEN 1 WHEN {x} IS NOT NULL THEN {cell} END")
    if len(knots) == 1:
        return state, None
    start, width = (
        dialect.element(dialect.array(values, _KNOT_DIGITS), f"{state} - 1", _KNOT_DIGITS)
        for values in (knots[:-1], np.diff(knots))
    )
    return state, statement.let(
        f"CASE WHEN {is_gap} OR {at} <= {double(knots[0])} THEN 0 "
        f"WHEN {at} >= {double(knots[-1])} THEN 1 ELSE ({at} - {start}) / {width} END"
    )

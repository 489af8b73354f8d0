"""The steps of the query that evaluate one layer."""

from collections.abc import Sequence

import numpy as np

from sumsep_cli.models.export.layers import Curves, Layer
from sumsep_cli.models.export.sql.categories import GAP
from sumsep_cli.models.export.sql.dialects import Dialect, chained, double
from sumsep_cli.models.export.sql.inputs import MISSING
from sumsep_cli.models.export.sql.statement import Statement, Sums

_DIGITS, _KNOT_DIGITS = 13, 17
_NEGLIGIBLE = 1e-25
# Unnesting is up to three times as quick, but it skips no factor, and holds 40 kB for each.
_FEWEST_USED, _MOST_UNNESTED = 1 / 3, 3000


def layer_outputs(statement: Statement, layer: Layer, inputs: Sequence[str]) -> list[str]:
    """A name for each output. A row with an input that is NULL gets none."""
    if not layer.curves:
        return [statement.let(double(value)) for value in layer.intercepts]
    dialect, table = statement.dialect, f"sumsep_terms_{len(statement.tables)}"
    weights = [f"w{k}" for k in range(len(layer.intercepts))]
    arrays = [f"f{k}" for k in range(len(layer.curves))]
    unnests, states, parts = dialect.unnests and _suits_unnesting(layer), [], []

    def element(array: str, state: str) -> str:
        found = dialect.element(array, state, _DIGITS)
        return f"UNNEST({found})" if unnests else found

    for curves, array in zip(layer.curves, arrays, strict=True):
        state, fraction = _locate(statement, curves, inputs[curves.source])
        part = element(array, state)
        if fraction:
            part = f"({part} * (1 - {fraction}) + {element(array, f'{state} + 1')} * {fraction})"
        if not unnests and len(curves.terms) < len(layer.mixing):
            part = f"CASE WHEN {array} IS NULL THEN 1 ELSE {part} END"
        states.append(f"{state} IS NOT NULL")
        parts.append(f"\n  {part}")
    rows = [_one_row(dialect, layer)] if unnests else _row_for_each_term(dialect, layer)
    statement.tables.append(dialect.table(table, weights, arrays, rows))
    term = chained("+", parts) if layer.adds else dialect.product(parts)
    sums = statement.let_sums(Sums(table, term, chained("AND", states), unnests), weights)
    return [
        statement.let(f"{total} + {double(intercept)}")
        for total, intercept in zip(sums, layer.intercepts, strict=True)
    ]


def _row_for_each_term(dialect: Dialect, layer: Layer) -> list[list[str]]:
    """With the term's weights, and an array of its values for each feature that it uses."""
    rows = [[*map(double, own), *[dialect.no_array()] * len(layer.curves)] for own in layer.mixing]
    for place, curves in enumerate(layer.curves, len(layer.intercepts)):
        for term, own in zip(curves.terms, _values(curves).T, strict=True):
            rows[term][place] = dialect.array(own, _DIGITS)
    return rows


def _one_row(dialect: Dialect, layer: Layer) -> list[str]:
    """With an array [state][term] for each feature, so that one look-up serves all terms."""
    row = [dialect.array(own, _KNOT_DIGITS) for own in layer.mixing.T]
    for curves in layer.curves:
        factors = np.ones((len(curves.values), len(layer.mixing)))
        factors[:, curves.terms] = _values(curves)
        row.append(dialect.array(factors, _DIGITS))
    return row


def _suits_unnesting(layer: Layer) -> bool:
    factors = len(layer.mixing) * len(layer.curves)
    used = sum(len(curves.terms) for curves in layer.curves)
    return factors <= _MOST_UNNESTED and used >= _FEWEST_USED * factors


def _values(curves: Curves) -> np.ndarray:
    return np.where(abs(curves.values) < _NEGLIGIBLE, 0, curves.values)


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

"""From the columns of the user's table to the numbers that `read_columns` makes in Python."""

from collections.abc import Sequence

from sumsep_cli.models.export.calendar import Arithmetic, calendar_part
from sumsep_cli.models.export.sql.statement import Statement, double
from sumsep_cli.models.export.sql.tables import LARGEST, MISSING
from sumsep_cli.tables.columns.categories import UNSEEN, spelled_codes
from sumsep_cli.tables.columns.column import Column
from sumsep_cli.tables.columns.dates import FIRST_DAY, LAST_DAY
from sumsep_cli.tables.columns.kinds import DATE, DURATION, NUMBER, Kind

_ENDS_IN_ZONE = r":\d\d(\.\d+)? ?(Z|UTC|[+-]\d\d(:?\d\d){0,2})$"
_JULIAN_DAY_OF_1970 = 2_440_587.5
_JULIAN_DAY_OF_A_BARE_TIME = 2_451_544.5  # SQLite puts it on 2000-01-01
_ARITHMETIC = Arithmetic(
    add=lambda value, term: f"({value} + {double(term)})",
    quotient=lambda value, divisor: f"FLOOR({value} / {double(divisor)})",
    remainder=lambda value, divisor: (
        f"({value} - {double(divisor)} * FLOOR({value} / {double(divisor)}))"
    ),
)


def read_column(statement: Statement, column: Column) -> str:
    """An expression that is never NULL: a number, a category's code or UNSEEN, or MISSING."""
    cell, kind, dialect = statement.column(column.name), column.kind, statement.dialect
    if column.categories is not None:
        return _code(statement, cell, column.categories)
    if kind is DATE:
        return f"COALESCE({_date(cell, dialect)}, {double(MISSING)})"
    if kind is NUMBER or (kind is DURATION and dialect == "sqlite"):
        return _number(cell, dialect)
    return f"COALESCE({_seconds(cell, kind, dialect)}, {double(MISSING)})"


def date_part(seconds: str, part: str) -> str:
    value = calendar_part(seconds, part, _ARITHMETIC)
    return f"CASE WHEN {seconds} = {double(MISSING)} THEN {seconds} ELSE {value} END"


def _number(cell: str, dialect: str) -> str:
    number, text = f"CAST({cell} AS DOUBLE)", f"LOWER(CAST({cell} AS TEXT))"
    # SQLite would read any text as 0. The others take NaN for the greatest number.
    is_missing = f"{number} <> {cell}" if dialect == "sqlite" else f"{text} = 'nan'"
    largest, missing = double(LARGEST), double(MISSING)
    in_range = f"WHEN {number} BETWEEN -{largest} AND {largest} THEN {number}"
    absent = f"WHEN {cell} IS NULL OR {is_missing} THEN {missing}"
    first = f"{absent} {in_range}" if dialect == "sqlite" else f"{in_range} {absent}"
    return f"CASE {first} WHEN {number} > 0 THEN {largest} ELSE -{largest} END"


def _date(cell: str, dialect: str) -> str:
    """Seconds since 1970. A time with a zone is in UTC, and one without is as it stands."""
    text = f"CAST({cell} AS TEXT)"
    if dialect == "sqlite":
        seconds = _julian_seconds(cell, _JULIAN_DAY_OF_1970)
    elif dialect == "postgres":
        seconds = f"EPOCH({cell})"
    elif dialect == "duckdb":  # through text, so that a column of ISO 8601 text is read too
        seconds = (
            f"CASE WHEN REGEXP_MATCHES({text}, '{_ENDS_IN_ZONE}') "
            f"THEN EPOCH(CAST({text} AS TIMESTAMPTZ)) ELSE EPOCH(CAST({text} AS TIMESTAMP)) END"
        )
    else:
        seconds = f"DATE_DIFF('second', CAST('1970-01-01' AS TIMESTAMP), CAST({cell} AS TIMESTAMP))"
    return (
        f"CASE {text} WHEN 'infinity' THEN {double(LAST_DAY)} "
        f"WHEN '-infinity' THEN {double(FIRST_DAY)} ELSE {seconds} END"
    )


def _seconds(cell: str, kind: Kind, dialect: str) -> str:
    """Of a duration, or of a clock time since midnight."""
    if dialect == "sqlite":
        return _julian_seconds(cell, _JULIAN_DAY_OF_A_BARE_TIME)
    if dialect == "duckdb":
        return f"EPOCH(CAST({cell} AS {'INTERVAL' if kind is DURATION else 'TIME'}))"
    return f"EPOCH({cell})"


def _julian_seconds(cell: str, origin: float) -> str:
    """SQLite keeps milliseconds. Without rounding, 09:00 could fall in the hour before."""
    return f"ROUND((JULIANDAY({cell}) - {origin}) * 86400, 3)"


def _code(statement: Statement, cell: str, categories: Sequence[str]) -> str:
    codes = spelled_codes(categories)
    cases = [f"WHEN {statement.literal(text)} THEN {code}" for text, code in codes.items()]
    text = f"CAST({cell} AS TEXT)"
    if all(category == category.strip() for category in categories):
        text = f"TRIM({text})"
    code = f"CASE {text} {' '.join(cases)} ELSE {UNSEEN} END"
    return f"CASE WHEN {cell} IS NULL THEN {double(MISSING)} ELSE {code} END"

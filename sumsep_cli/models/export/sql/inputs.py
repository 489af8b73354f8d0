"""From the user's columns to the numbers that `read_columns` makes in Python.

Every cell is read from its text, so its type in the database does not matter. The result is a
number or MISSING, or a category's code. It is NULL where Python might read it otherwise.
"""

from collections.abc import Iterable

from sumsep_cli.models.export.calendar import Arithmetic, calendar_part
from sumsep_cli.models.export.spellings import gap_words
from sumsep_cli.models.export.sql.categories import category_code
from sumsep_cli.models.export.sql.dialects import double
from sumsep_cli.models.export.sql.statement import Statement
from sumsep_cli.models.export.sql.times import date_seconds, duration_seconds
from sumsep_cli.tables.columns.column import Column
from sumsep_cli.tables.columns.kinds import DATE, NUMBER
from sumsep_cli.tables.columns.numerals import is_currency, marked_numbers, unit_spellings

MISSING = "1e301"
_ARITHMETIC = Arithmetic(
    add=lambda value, term: f"({value} + {double(term)})",
    quotient=lambda value, divisor: f"FLOOR({value} / {double(divisor)})",
    remainder=lambda value, divisor: (
        f"({value} - {double(divisor)} * FLOOR({value} / {double(divisor)}))"
    ),
)
# A comma here does not group thousands. An x marks the end.
_NO_GROUPING = (
    "*,[^0-9]*", "*,?[^0-9]*", "*,??[^0-9]*", "*,[0-9][0-9][0-9][0-9]*",
    "*[0-9][0-9][0-9][0-9],*", "*[.]*,*", ",*", "0*", "[-+][0,]*",
)  # fmt: skip


def read_column(statement: Statement, column: Column) -> str:
    if column.categories is not None:
        return category_code(statement, column)
    dialect, cell = statement.dialect, statement.cell(column.name)
    spelt = dialect.date_text(cell) if column.kind is DATE else dialect.text(cell)
    text, is_text = statement.let(f"LOWER(TRIM({spelt}))"), statement.let(dialect.is_text(cell))
    if column.kind is NUMBER:
        value = _number(statement, column, text, is_text)
    elif column.kind is DATE:
        value = date_seconds(statement, column, text)
    else:
        value = duration_seconds(statement, column, text)
    gaps = markers = gap_words(column)
    if column.kind is NUMBER:  # only the user's markers can pass for numbers, so the rest can wait
        own = {word.strip().lower() for word in (*column.rules.na, *column.rules.spellings)}
        markers = [word for word in gaps if word in own]
    zeros = [word.strip().lower() for word in column.rules.zero]
    cases = [
        f"WHEN {_among(statement, text, words)} THEN {meaning}"
        for words, meaning in ((zeros, "0"), (markers, MISSING))
        if words
    ]
    if column.kind is NUMBER and len(marks := marked_numbers(column.rules.na, column.decimal)):
        cases.append(f"WHEN {value} IN ({', '.join(map(double, marks))}) THEN {MISSING}")
    cases.append(f"WHEN ABS({value}) <= 1e300 THEN {value}")
    cases.append(f"WHEN {text} IS NULL OR {_among(statement, text, gaps)} THEN {MISSING}")
    return statement.let(f"CASE {' '.join(cases)} END")


def date_part(statement: Statement, seconds: str, part: str) -> str:
    value = calendar_part(seconds, part, _ARITHMETIC)
    return statement.let(f"CASE WHEN {seconds} = {MISSING} THEN {seconds} ELSE {value} END")


def _among(statement: Statement, text: str, words: Iterable[str]) -> str:
    return f"{text} IN ({', '.join(map(statement.literal, dict.fromkeys(words)))})"


def _number(statement: Statement, column: Column, text: str, is_text: str) -> str:
    dialect, unit, bare = statement.dialect, column.rules.unit, text
    if unit:
        for spelling in unit_spellings(unit):
            bare = f"REPLACE({bare}, {statement.literal(spelling)}, ' ')"
        bare = statement.let(f"REPLACE(TRIM({bare}), '- ', '-')")
    has_unit = f"{bare} <> {text}"
    if column.decimal == ",":
        swapped = f"REPLACE(REPLACE(REPLACE({bare}, '.', '#'), ',', '.'), '#', ',')"
        bare = statement.let(f"CASE WHEN {is_text} THEN {swapped} ELSE {bare} END")
    plain, is_misplaced = (
        f"REPLACE({bare}, ',', '')",
        dialect.like(dialect.joined(bare, "'x'"), *_NO_GROUPING),
    )
    number = statement.let(
        f"CASE WHEN {dialect.is_numeral(bare)} THEN {dialect.number(bare)} "
        f"WHEN {dialect.is_numeral(plain)} AND NOT {is_misplaced} THEN {dialect.number(plain)} "
        f"WHEN {text} = 'true' THEN 1 WHEN {text} = 'false' THEN 0 END"
    )
    if not unit or is_currency(unit):
        return number
    amount = f"{number} / 1e2" if unit == "%" else number
    return statement.let(
        f"CASE WHEN {has_unit} THEN {amount} WHEN NOT {is_text} OR {number} = 0 THEN {number} END"
    )

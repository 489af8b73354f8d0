"""Dates, durations and times of day as seconds, from their trimmed text in lower case.

Only the days of a date are left to the database, so no session's time zone has a say.
"""

from sumsep_cli.models.export.sql.statement import Statement
from sumsep_cli.tables.columns.column import Column

_ONE, _TWO, _YEAR, _MARK, _SIXTY = "[0-9]", "[0-9]" * 2, "[0-9]" * 4, "[-/.]", "[0-5][0-9]"


def date_seconds(statement: Statement, column: Column, text: str) -> str:
    """Of a date in digits with a year of four, and then perhaps a time and an offset."""
    sql, let = statement.dialect, statement.let
    text = _year_first(statement, column, text)
    day = f"REPLACE(REPLACE(SUBSTR({text}, 1, 10), '/', '-'), '.', '-')"
    shape = f"{_YEAR}{_MARK}{_TWO}{_MARK}{_TWO}"
    days = let(f"CASE WHEN {sql.like(text, shape, f'{shape}[ t]*')} THEN {sql.days(day)} END")
    rest = let(f"REPLACE(REPLACE(SUBSTR({text}, 12), 'utc', '+00'), 'z', '+00')")
    unsigned = sql.joined(f"REPLACE({rest}, '-', '+')", "'+'")
    sign = let(sql.find(unsigned, "+"))
    time = _clock_seconds(statement, let(f"TRIM(SUBSTR({rest}, 1, {sign} - 1))"))
    offset = let(f"REPLACE(SUBSTR({rest}, {sign}), ':', '')")
    padded = sql.joined(offset, "'0000'")
    hours, minutes, seconds = (sql.number(f"SUBSTR({padded}, {k}, 2)") for k in (2, 4, 6))
    is_offset = sql.like(offset, *(f"[-+]{_TWO * count}" for count in (1, 2, 3)))
    is_local = column.zoned and column.rules.zone not in (None, "UTC")  # which SQL cannot convert
    ahead = (
        f"CASE WHEN {rest if is_local else offset} = '' THEN 0 WHEN {is_offset} THEN "
        f"(3600 * {hours} + 60 * {minutes} + {seconds}) * {_sign(offset)} END"
    )
    return let(f"CASE WHEN {time} <= 86400 THEN 864e2 * {days} + {time} - {ahead} END")


def _year_first(statement: Statement, column: Column, text: str) -> str:
    """With two digits each for the month and then the day."""
    sql, let = statement.dialect, statement.let
    first_day = sql.joined(text, "'-01'")
    text = let(
        f"CASE WHEN {text} = 'infinity' THEN '9999-12-31' WHEN {text} = '-infinity' THEN "
        f"'0001-01-01' WHEN {sql.like(text, f'{_YEAR}-{_TWO}')} THEN {first_day} "
        f"WHEN {sql.like(text, f'{_ONE}{_MARK}*')} THEN {_with_zero(statement, text, 0)} "
        f"WHEN {sql.like(text, f'{_YEAR}{_MARK}{_ONE}{_MARK}*')} THEN "
        f"{_with_zero(statement, text, 5)} ELSE {text} END"
    )
    short_day = f"{_YEAR}{_MARK}{_TWO}{_MARK}{_ONE}"
    text = let(
        f"CASE WHEN {sql.like(text, f'{_TWO}{_MARK}{_ONE}{_MARK}*')} THEN "
        f"{_with_zero(statement, text, 3)} WHEN {sql.like(text, short_day, f'{short_day}[ t]*')} "
        f"THEN {_with_zero(statement, text, 8)} ELSE {text} END"
    )
    if column.day_first is None:
        return text
    month, day = (f"SUBSTR({text}, {k}, 2)" for k in ((4, 1) if column.day_first else (1, 4)))
    turned = sql.joined(f"SUBSTR({text}, 7, 4)", "'-'", month, "'-'", day, f"SUBSTR({text}, 11)")
    is_last = sql.like(text, f"{_TWO}{_MARK}{_TWO}{_MARK}{_YEAR}*")
    return let(f"CASE WHEN {is_last} THEN {turned} ELSE {text} END")


def duration_seconds(statement: Statement, column: Column, text: str) -> str:
    """Of such as 08:30, 36:15:00.5 or 3 days 04:00:00, or of a number of seconds."""
    sql, let = statement.dialect, statement.let
    laps = [f"{minutes}:{_SIXTY}" for minutes in (_ONE, _TWO)]
    laps = [f"{lap}[.]*" for lap in laps] + laps * column.rules.minutes_first
    word = sql.find(text, " day")
    count = let(f"CASE WHEN {word} > 0 THEN SUBSTR({text}, 1, {word} - 1) ELSE '0' END")
    after = f"REPLACE(REPLACE(SUBSTR({text}, {word} + 4), 's', ''), ',', '')"
    rest = let(f"CASE WHEN {word} > 0 THEN TRIM({after}) ELSE {text} END")
    is_lap = sql.like(rest, *laps)
    lap = sql.joined("'0:'", f"SUBSTR('0', {sql.find(rest, ':')} - 1)", rest)
    unsigned = f"CASE WHEN {sql.like(rest, '[-+]*')} THEN SUBSTR({rest}, 2) ELSE {rest} END"
    time = _clock_seconds(statement, let(f"CASE WHEN {is_lap} THEN {lap} ELSE {unsigned} END"))
    return let(
        f"CASE WHEN {sql.is_numeral(text)} THEN {sql.number(text)} WHEN {sql.is_numeral(count)} "
        f"THEN 86400 * {sql.number(count)} + {_sign(rest)} * {time} END"
    )


def _clock_seconds(statement: Statement, text: str) -> str:
    """Of hours and minutes, perhaps with seconds. No text is 0."""
    sql, let = statement.dialect, statement.let
    colon = sql.find(sql.joined(text, "':'"), ":")
    hours, rest = let(f"SUBSTR({text}, 1, {colon} - 1)"), let(f"SUBSTR({text}, {colon} + 1)")
    seconds = sql.joined("'0'", f"SUBSTR({rest}, 4)")
    is_valid = (
        f"{sql.like(rest, _SIXTY, f'{_SIXTY}:{_SIXTY}', f'{_SIXTY}:{_SIXTY}[.]*')} AND NOT "
        f"{sql.like(text, '*[^0-9:.]*', '*[.]*[.:]*', ':*')}"
    )
    return let(
        f"CASE WHEN {text} = '' THEN 0 WHEN {is_valid} THEN 3600 * {sql.number(hours)} + "
        f"60 * {sql.number(f'SUBSTR({rest}, 1, 2)')} + {sql.number(seconds)} END"
    )


def _with_zero(statement: Statement, text: str, after: int) -> str:
    parts = f"SUBSTR({text}, 1, {after})", "'0'", f"SUBSTR({text}, {after + 1})"
    return statement.dialect.joined(*parts)


def _sign(text: str) -> str:
    return f"CASE WHEN SUBSTR({text}, 1, 1) = '-' THEN -1 ELSE 1 END"

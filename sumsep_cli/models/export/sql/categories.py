"""A cell as the code of a category."""

from collections.abc import Iterator
from decimal import Decimal
from math import isnan
from typing import Any

from sumsep_cli.models.export.spellings import category_codes, known_spellings
from sumsep_cli.models.export.sql.statement import Statement
from sumsep_cli.tables.columns.categories import UNSEEN, places_by_meaning
from sumsep_cli.tables.columns.column import Column
from sumsep_cli.tables.columns.numerals import marked_numbers

GAP, _UNCLEAR = UNSEEN - 1, UNSEEN - 2  # the codes of a missing and of an unreadable value
# Python drops or respells these: odd spaces, combining marks, Hangul's letters and wide ASCII.
_RESPELT = (
    "\t-\r\x1c-\x1f\x85\xa0\u0300-\u036f\u1100-\u11ff\u1680\u2000-\u200b\u2028\u2029\u202f\u205f"
    "\u2126-\u212b\u3000\u3099\u309a\ufb00-\ufb06\ufeff\uff01-\uff5e"
)


def category_code(statement: Statement, column: Column) -> str:
    """Its text is looked up as it is, trimmed, in lower case, and as a number."""
    sql, cell = statement.dialect, statement.cell(column.name)
    text, is_text = statement.let(sql.text(cell)), statement.let(sql.is_text(cell))
    trimmed, lowered = f"TRIM({text})", f"LOWER(TRIM({text}))"
    forms = zip((text, trimmed, lowered), _tables(column), strict=True)
    found = [sql.lookup(form, table) for form, table in forms if table]
    is_numeral, meanings = (
        sql.is_numeral(lowered),
        places_by_meaning(column.categories or (), False),
    )
    if numbers := _numbers(column, meanings):
        found.append(f"CASE WHEN {is_numeral} THEN {sql.lookup(sql.number(lowered), numbers)} END")
    is_unclear = sql.like(trimmed, *_respellings(column, meanings))
    found.append(
        f"CASE WHEN {is_unclear} OR NOT ({is_text} OR {is_numeral}) THEN {_UNCLEAR} "
        f"ELSE {UNSEEN} END"
    )
    cases = f"WHEN {text} IS NULL OR (NOT {is_text} AND {lowered} = 'nan') THEN {GAP}"
    known = column.categories or ()
    # A typed cell has lost its spelling, so it cannot tell 3.1 from 3.10.
    if alike := [known[k].lower() for own in meanings.values() if own[1:] for k in own]:
        listed = ", ".join(map(statement.literal, alike))
        cases += f" WHEN NOT {is_text} AND {lowered} IN ({listed}) THEN {_UNCLEAR}"
    code = statement.let(f"CASE {cases} ELSE COALESCE({', '.join(found)}) END")
    return statement.let(f"NULLIF({code}, {_UNCLEAR})")


def _tables(column: Column) -> tuple[dict[str, int], ...]:
    """The codes by exact, by trimmed and by lower-case text. Each spelling is in one of them."""
    known = known_spellings(column)
    bare = [text.strip(" ") for text in known]
    variants = [form for t in bare for form in (f"  {t} ", t.lower(), t.upper(), t.swapcase())]
    read = {text: _whole(code) for text, code in category_codes(column, variants).items()}
    exact, trimmed, lowered = {}, {}, {}
    for text, own, code in zip(known, bare, map(_whole, known.values()), strict=True):
        cases = own.lower(), own.upper(), own.swapcase()
        if read[f"  {own} "] != code:
            exact[text] = code
        elif own.isascii() and all(read[form] == code for form in cases):
            lowered[own.lower()] = code
        else:
            trimmed[own] = code
    return exact, trimmed, lowered


def _whole(code: float) -> int:
    return GAP if isnan(code) else int(code)


def _numbers(column: Column, meanings: dict[Any, list[int]]) -> dict[float, int]:
    numbers = {}
    for meant, places in meanings.items():
        if isinstance(meant, Decimal | int) and abs(float(meant)) < 1e300:
            is_clear = len(places) == 1 and -(2**53) <= meant <= 2**53
            numbers[float(meant)] = places[0] if is_clear else _UNCLEAR
    return numbers | dict.fromkeys(marked_numbers(column.rules.na, None).tolist(), GAP)


def _respellings(column: Column, meanings: dict[Any, list[int]]) -> Iterator[str]:
    """Globs for the unknown texts that Python might yet match to a category."""
    letters = "".join(column.categories or ())
    cased = {c for c in letters + letters.upper() + letters.lower() if c.lower() != c.upper()}
    cased = {c for c in cased | {"ß"} if not c.isascii() and column.rules.ignores_case}
    yield from (f"*[{_RESPELT}{''.join(sorted(cased))}]*", "*  *", "'*", '="*')
    if "ß" in letters and column.rules.ignores_case:
        yield "*[sS][sS]*"
    if any(isinstance(meant, tuple) for meant in meanings):
        yield "*[0-9]:[0-9][0-9]*"
    if any(isinstance(meant, Decimal) for meant in meanings):
        yield from ("*[0-9],0", "*[0-9],00")

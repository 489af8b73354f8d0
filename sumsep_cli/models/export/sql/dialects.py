"""The few constructs in which the databases differ. Everything else in a query is common to all."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from math import isqrt
from typing import Any

import numpy as np

Literal = Callable[[str], str]  # quotes a text
Rows = Sequence[Sequence[str]]

NUMERAL = "^[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)(e[-+]?[0-9]{1,3})?$"
_CHAIN = 6  # operands in one pair of brackets; SQLite and DuckDB nest only 1,000 deep


def double(value: float) -> str:
    """With every digit, and with an exponent, without which databases read it as a decimal."""
    text = repr(float(value)).removesuffix(".0")
    text = text if "e" in text else f"{text}e0"
    return f"({text})" if text[0] == "-" else text


def chained(operator: str, parts: Sequence[str]) -> str:
    while len(parts) > 1:
        groups = (parts[k : k + _CHAIN] for k in range(0, len(parts), _CHAIN))
        parts = [f"({f' {operator} '.join(group)})" for group in groups]
    return parts[0]


def _regex(globs: Sequence[str]) -> str:
    """Outside brackets, the globs have no special character but * and ?."""
    wild = {"*": ".*", "?": "."}
    either = re.sub(r"\[.+?\]|[*?]", lambda m: wild.get(m[0], m[0]), "|".join(globs), flags=re.S)
    return f"(?s)^({either})$"


class Dialect:
    """Standard SQL, where there is one. Arguments and results are expressions."""

    name: str
    is_tried = True  # on the real engine, by the tests
    ignores_case = True  # even in quoted names
    longest_name = 10**6  # in bytes
    longest_query = 10**9  # in characters
    text_type, double_type = "TEXT", "DOUBLE"
    once = "MATERIALIZED "  # keeps a step's result, which would else be computed at each use
    fence = ""  # the same for a subquery, whose rows need not be stored
    numbers_rows = False  # whether it can keep numbered rows, and then select all but the number
    unnests = False  # whether several arrays can be unnested side by side in one expression
    has_lateral = False  # whether a lateral subquery is quicker than a GROUP BY

    def __init__(self, literal: Literal) -> None:
        self.literal = literal

    def text(self, cell: str) -> str:
        return f"CAST({cell} AS {self.text_type})"

    def date_text(self, cell: str) -> str:
        """The same, with a typed date in ISO 8601."""
        return self.text(cell)

    def is_text(self, cell: str) -> str:
        raise NotImplementedError

    def matches(self, text: str, regex: str) -> str:
        raise NotImplementedError

    def like(self, text: str, *globs: str) -> str:
        return self.matches(text, self.literal(_regex(globs)))

    def is_numeral(self, text: str) -> str:
        return self.matches(text, self.literal(NUMERAL))

    def number(self, numeral: str) -> str:
        return f"CAST({numeral} AS {self.double_type})"

    def days(self, date: str) -> str:
        """Since 1970, of text in the form 2024-03-15."""
        raise NotImplementedError

    def joined(self, *texts: str) -> str:
        return chained("||", texts)

    def find(self, text: str, part: str) -> str:
        """Its place, from 1, or 0."""
        return f"INSTR({text}, '{part}')"

    def key(self, texts: Sequence[str]) -> str:
        """One text that is equal where all of these are."""
        sized = (self.joined(self.text(f"LENGTH({text})"), "':'", text) for text in texts)
        return self.joined(*(f"COALESCE({text}, '-')" for text in sized))

    def lookup(self, value: str, codes: Mapping[Any, int]) -> str:
        """The code of a text or number, or NULL."""
        keys = (self.literal(key) if isinstance(key, str) else double(key) for key in codes)
        cases = (f"WHEN {key} THEN {code}" for key, code in zip(keys, codes.values(), strict=True))
        return f"CASE {value} {' '.join(cases)} END"

    def passed(self, value: str, knots: np.ndarray) -> str:
        """How many of the rising knots lie below the value. It first finds their block."""

        def search(first: int, end: int, step: int) -> str:
            """Among the answers from `first` up to `end`."""
            starts = range(first, end, step)
            found = [search(k, min(k + step, end), 1) if step > 1 else str(k) for k in starts]
            cases = (
                f"WHEN {value} <= {double(knots[k - 1])} THEN {before}"
                for k, before in zip(starts[1:], found, strict=False)
            )
            return f"CASE {' '.join(cases)} ELSE {found[-1]} END" if found[1:] else found[0]

        return search(0, len(knots) + 1, isqrt(len(knots)))

    def array(self, values: np.ndarray, digits: int) -> str:
        raise NotImplementedError

    def element(self, array: str, place: str, digits: int) -> str:
        """Counting from 1."""
        return f"({array})[{place}]"

    def product(self, factors: Sequence[str]) -> str:
        return chained("*", factors)

    def greatest(self, values: Sequence[str]) -> str:
        return f"GREATEST({', '.join([*values, values[0]])})"  # some engines need two

    def table(self, name: str, numbers: list[str], arrays: list[str], rows: Rows) -> str:
        values = ",\n".join(f"({', '.join(row)})" for row in rows)
        return f"{name}({', '.join(numbers + arrays)}) AS {self.once}(VALUES\n{values}\n)"

    def no_array(self) -> str:
        return f"CAST(NULL AS {self.double_type}[])"

    def indexed(self, step: str, first_step: str) -> str:
        """The step, for a join."""
        return step


def _listed(values: np.ndarray, digits: int) -> str:
    return ",".join(f"{value:.{digits}g}" for value in values.tolist())


class DuckDB(Dialect):
    name, numbers_rows, unnests = "duckdb", True, True

    def is_text(self, cell: str) -> str:
        return f"(TYPEOF({cell}) = 'VARCHAR' OR TYPEOF({cell}) LIKE 'ENUM%')"

    def matches(self, text: str, regex: str) -> str:
        return f"REGEXP_MATCHES({text}, {regex})"

    def number(self, numeral: str) -> str:
        return f"TRY_CAST({numeral} AS DOUBLE)"

    def days(self, date: str) -> str:
        return f"(TRY_CAST({date} AS DATE) - DATE '1970-01-01')"

    def array(self, values: np.ndarray, digits: int) -> str:
        """As one text, which is quicker than as many literals. A matrix is an array of its rows."""
        rows = ",".join(f"[{_listed(row, digits)}]" for row in np.atleast_2d(values))
        return (
            f"CAST('[{rows}]' AS DOUBLE[][])" if values.ndim == 2 else f"CAST('{rows}' AS DOUBLE[])"
        )


class PostgreSQL(Dialect):
    name, ignores_case, longest_name = "postgres", False, 63
    double_type, fence, has_lateral = "FLOAT8", " OFFSET 0", True

    def date_text(self, cell: str) -> str:
        return f"(TO_JSON({cell}) #>> '{{}}')"  # whatever the session's DateStyle

    def is_text(self, cell: str) -> str:
        """Any type but these, so that an enumeration counts."""
        types = "bool,int2,int4,int8,float4,float8,numeric,date,time,timestamp,timestamptz,interval"
        return f"(PG_TYPEOF({cell}) <> ALL(CAST('{{{types}}}' AS REGTYPE[])))"

    def matches(self, text: str, regex: str) -> str:
        return f"({text} ~ {regex})"

    def number(self, numeral: str) -> str:
        return f"(CAST({numeral} AS FLOAT8) + 1e-280 - 1e-280)"  # an underflow would be an error

    def days(self, date: str) -> str:
        return f"(CAST({date} AS DATE) - DATE '1970-01-01')"

    def find(self, text: str, part: str) -> str:
        return f"STRPOS({text}, '{part}')"

    def key(self, texts: Sequence[str]) -> str:
        return f"CAST(ROW({', '.join(texts)}) AS TEXT)"

    # PostgreSQL compiles a long CASE to machine code, which takes seconds. These two avoid one.
    def lookup(self, value: str, codes: Mapping[Any, int]) -> str:
        if isinstance(next(iter(codes)), str):
            table = self.literal(json.dumps(codes, ensure_ascii=False))
            return f"CAST(CAST({table} AS JSONB) ->> {value} AS INT)"
        place = f"ARRAY_POSITION({self.array(np.array([*codes]), 17)}, {value})"
        return f"(CAST('{{{','.join(map(str, codes.values()))}}}' AS INT[]))[{place}]"

    def passed(self, value: str, knots: np.ndarray) -> str:
        return f"({len(knots)} - WIDTH_BUCKET(-{value}, {self.array(-knots[::-1], 17)}))"

    def array(self, values: np.ndarray, digits: int) -> str:
        return f"CAST('{{{_listed(values, digits)}}}' AS FLOAT8[])"

    def table(self, name: str, numbers: list[str], arrays: list[str], rows: Rows) -> str:
        """The condition is always true. Its low estimate spares a small table the compiling."""
        every = super().table(f"{name}_all", numbers, arrays, rows)
        return f"{every},\n{name} AS MATERIALIZED (SELECT * FROM {name}_all WHERE w0 + 0 = w0)"

    def product(self, factors: Sequence[str]) -> str:
        """What is nearly 0 becomes 0 on the way, before it can underflow."""
        product = chained("*", factors[:_CHAIN])
        for k in range(_CHAIN, len(factors), _CHAIN):
            product = f"({product} + 1e-40 - 1e-40) * {chained('*', factors[k : k + _CHAIN])}"
        return product


class WithoutArrays(Dialect):
    """An array is the bytes of its numerals, which are equally wide."""

    bytes_type: str

    def array(self, values: np.ndarray, digits: int) -> str:
        numerals = (f"{value:>{digits + 7}.{digits - 1}e}" for value in values.tolist())
        return f"CAST('{''.join(numerals)}' AS {self.bytes_type})"

    def element(self, array: str, place: str, digits: int) -> str:
        width = digits + 7
        return self.number(f"SUBSTR({array}, ({place}) * {width} - {width - 1}, {width})")

    def no_array(self) -> str:
        return "NULL"


class SQLite(WithoutArrays):
    name, double_type, bytes_type, fence = "sqlite", "REAL", "BLOB", " LIMIT -1 OFFSET 0"

    def text(self, cell: str) -> str:
        """A cast would round a number to 15 digits."""
        return f"CASE TYPEOF({cell}) WHEN 'real' THEN QUOTE({cell}) ELSE {cell} || '' END"

    def is_text(self, cell: str) -> str:
        return f"(TYPEOF({cell}) = 'text')"

    def like(self, text: str, *globs: str) -> str:
        return chained("OR", [f"({text} GLOB {self.literal(glob)})" for glob in globs])

    def is_numeral(self, text: str) -> str:
        """The comparison converts the text only if all of it is a number."""
        return f"(CAST({text} AS NUMERIC) = {text} || '')"

    def greatest(self, values: Sequence[str]) -> str:
        return f"MAX({', '.join([*values, values[0]])})"

    def days(self, date: str) -> str:
        return f"CASE WHEN DATE({date}, '+0 days') = {date} THEN JULIANDAY({date}) - 2440587.5 END"

    def key(self, texts: Sequence[str]) -> str:
        return self.joined(*(f"(QUOTE({text}) || ',')" for text in texts))

    def indexed(self, step: str, first_step: str) -> str:
        """SQLite builds an index only for many rows. The empty part makes it expect them."""
        return f"(SELECT * FROM {step} UNION ALL SELECT s.* FROM {first_step}, {step} AS s WHERE 0)"


class MySQL(WithoutArrays):
    name, bytes_type, longest_name, longest_query = "mysql", "BINARY", 255, 16 * 2**20
    once, fence = "", " LIMIT 18446744073709551615"

    def text(self, cell: str) -> str:
        return f"(CAST({cell} AS CHAR CHARACTER SET utf8mb4) COLLATE utf8mb4_bin)"

    def is_text(self, cell: str) -> str:
        return f"(COERCIBILITY({cell}) < 5)"

    def matches(self, text: str, regex: str) -> str:
        return f"({text} REGEXP {regex})"

    def days(self, date: str) -> str:
        return f"DATEDIFF({date}, '1970-01-01')"

    def joined(self, *texts: str) -> str:
        return f"CONCAT({', '.join(texts)})"

    def key(self, texts: Sequence[str]) -> str:
        """A long text cannot be indexed."""
        return f"UNHEX(SHA2({self.joined(*(f'QUOTE({text})' for text in texts))}, 256))"

    def lookup(self, value: str, codes: Mapping[Any, int]) -> str:
        """Text is compared as bytes, as even a binary collation ignores trailing spaces."""
        is_text = isinstance(next(iter(codes)), str)
        return super().lookup(f"CAST({value} AS BINARY)" if is_text else value, codes)

    def table(self, name: str, numbers: list[str], arrays: list[str], rows: Rows) -> str:
        values = "\nUNION ALL ".join(f"SELECT {', '.join(row)}" for row in rows)
        return f"{name}({', '.join(numbers + arrays)}) AS (\n{values}\n)"


class BigQuery(Dialect):
    name, is_tried, longest_name, longest_query = "bigquery", False, 300, 1_024_000
    text_type, double_type, once = "STRING", "FLOAT64", ""

    def is_text(self, cell: str) -> str:
        return f"(TYPEOF({cell}) = 'STRING')"

    def matches(self, text: str, regex: str) -> str:
        return f"REGEXP_CONTAINS({text}, {regex})"

    def number(self, numeral: str) -> str:
        return f"SAFE_CAST({numeral} AS FLOAT64)"

    def days(self, date: str) -> str:
        return f"UNIX_DATE(SAFE_CAST({date} AS DATE))"

    def find(self, text: str, part: str) -> str:
        return f"STRPOS({text}, '{part}')"

    def array(self, values: np.ndarray, digits: int) -> str:
        return f"ARRAY<FLOAT64>[{_listed(values, digits)}]"

    def element(self, array: str, place: str, digits: int) -> str:
        return f"({array})[ORDINAL({place})]"

    def table(self, name: str, numbers: list[str], arrays: list[str], rows: Rows) -> str:
        fields = [f"{n} FLOAT64" for n in numbers] + [f"{n} ARRAY<FLOAT64>" for n in arrays]
        values = ",\n".join(f"({', '.join(row)})" for row in rows)
        return f"{name} AS (SELECT * FROM UNNEST(ARRAY<STRUCT<{', '.join(fields)}>>[\n{values}\n]))"

    def no_array(self) -> str:
        return "NULL"


DIALECTS = {kind.name: kind for kind in (DuckDB, SQLite, PostgreSQL, MySQL, BigQuery)}

"""Writing one statement, step by step, in a dialect.

Steps are written in DuckDB's SQL, which sqlglot translates. A user's text is never part of what is
parsed: it enters as a placeholder, and sqlglot quotes it.
"""

import csv
from typing import Any

import sqlglot
from sqlglot import exp
from sqlglot.dialects.dialect import Dialects

from sumsep_cli.errors import InputError
from sumsep_cli.models.export.sql.tables import Table
from sumsep_cli.models.inputs.limits import check_choice

DIALECTS = sorted(dialect.value for dialect in Dialects if dialect.value)
TESTED_DIALECTS = ("duckdb", "postgres", "sqlite")
SOURCE = "sumsep_input"  # what the steps call the user's table


class Statement:
    def __init__(self, table: str, dialect: str) -> None:
        check_choice("dialect", dialect, DIALECTS)
        self.dialect, self._source = dialect, _table(table)
        self._steps: list[str] = []
        self._tables: list[str] = []
        self._quoted: dict[str, Any] = {}

    def literal(self, value: str | float | bool) -> str:
        if isinstance(value, str):
            _check_text(value)
        return self._placeholder(exp.convert(value))

    def column(self, name: str) -> str:
        """Of the user's table. Unqualified, SQLite would read an absent column's name as text."""
        return self._placeholder(exp.column(_identifier(name), SOURCE))

    def add_step(self, name: str, select: str, once: bool = False) -> None:
        """With `once`, the database is told to keep the result, not to compute it at each use."""
        self._steps.append(self._named(name, self._translate(self._parse(select)), once))

    def add_table(self, name: str, table: Table) -> None:
        names, count = table.integers + table.doubles, len(table.integers)
        rows = [[*map(str, map(int, row[:count])), *map(double, row[count:])] for row in table.rows]
        if self.dialect == "duckdb":  # it reads one text ten times as fast as as many literals
            text = ",\n".join(f"[{', '.join(row)}]" for row in rows)
            cells = [f"r[{place + 1}]" for place in range(len(names))]
            source = f"(SELECT UNNEST(CAST('[\n{text}]' AS DOUBLE[][])) AS r)"
        else:
            cells = [f"column{place + 1}" for place in range(len(names))]  # as SQLite names them
            tuples = [exp.Tuple(expressions=[_number(cell) for cell in row]) for row in rows]
            alias = exp.TableAlias(this=exp.to_identifier("v"))
            if self.dialect != "sqlite":
                alias.set("columns", [exp.to_identifier(cell) for cell in cells])
            values = exp.select("*").from_(exp.Values(expressions=tuples, alias=alias))
            source = values.sql(self.dialect, copy=False).removeprefix("SELECT * FROM ")
            source = source.replace("), (", "),\n(")
        kinds = ["INT"] * count + ["DOUBLE"] * len(table.doubles)
        casts = [f"CAST({c} AS {k}) AS {n}" for c, k, n in zip(cells, kinds, names, strict=True)]
        select = self._parse(f"SELECT {', '.join(casts)}").sql(self.dialect)
        self._tables.append(self._named(name, f"{select}\nFROM {source}", once=True))

    def finish(self, outputs: dict[str, str], rest: str) -> str:
        """The statement that selects the table's columns and `outputs`, by name, from `rest`."""
        select: Any = self._parse(f"SELECT {SOURCE}.*, {', '.join(outputs.values())} {rest}")
        for name, value in zip(outputs, select.expressions[1:], strict=True):
            value.replace(exp.alias_(value, _identifier(name)))
        steps = ",\n".join(self._tables + self._steps)
        return f"WITH\n{steps}\n{self._translate(select)};\n"

    def _placeholder(self, quoted: Any) -> str:
        self._quoted[name := f"q{len(self._quoted)}"] = quoted
        return f"${name}"

    def _parse(self, select: str) -> Any:
        tree = sqlglot.parse_one(select, read="duckdb")
        for node in list(tree.find_all(exp.Placeholder, exp.Table)):
            if isinstance(node, exp.Placeholder):
                node.replace(self._quoted[node.name].copy())
            elif node.name == SOURCE:
                node.replace(self._source.copy())
        return tree

    def _translate(self, select: exp.Expression) -> str:
        # Older versions of sqlglot indent the second line of a name too.
        pretty = not any("\n" in name.name for name in select.find_all(exp.Identifier))
        return select.sql(self.dialect, copy=False, pretty=pretty, max_text_width=100)

    def _named(self, name: str, select: str, once: bool) -> str:
        hint = "MATERIALIZED " if once and self.dialect in TESTED_DIALECTS else ""
        return f"{name} AS {hint}(\n{select}\n)"


def double(value: float) -> str:
    """With every digit, and with an exponent, without which databases read it as a decimal."""
    text = repr(float(value)).removesuffix(".0")
    return text if "e" in text else f"{text}e0"


def _number(text: str) -> exp.Literal:
    return exp.Literal(this=text, is_string=False)


def _table(name: str) -> exp.Table:
    """From a name such as `loans`, `risk.loans` or `"loans.2024"`."""
    try:
        [parts] = csv.reader([name], delimiter=".")
    except csv.Error:
        parts = []
    if not 1 <= len(parts) <= 3 or not all(parts):
        raise InputError(f"The table must be named as in loans or risk.loans, not {name!r}.")
    names = dict(zip(("this", "db", "catalog"), map(_identifier, reversed(parts)), strict=False))
    return exp.Table(**names, alias=exp.TableAlias(this=exp.to_identifier(SOURCE)))


def _identifier(name: str) -> exp.Identifier:
    if not name:
        raise InputError("SQL has no name for a column called ''. Name it, and fit again.")
    _check_text(name)
    return exp.Identifier(this=name, quoted=True)


def _check_text(text: str) -> None:
    if "\0" in text:
        raise InputError(
            f"SQL cannot hold the NUL character in {text!r}. Remove it, and fit again."
        )

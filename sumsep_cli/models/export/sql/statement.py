"""Writing one statement as a chain of steps, each of which adds values to those of the one before.

A user's text stays a placeholder until the end, when sqlglot quotes it.
"""

import csv
import re
from typing import Any, NamedTuple

from sqlglot import exp

from sumsep_cli.errors import InputError
from sumsep_cli.models.export.sql.dialects import DIALECTS
from sumsep_cli.models.inputs.limits import check_choice

SOURCE = "sumsep_input"  # what the steps call the user's table
_VALUE, _QUOTED = re.compile(r"\bv\d+\b"), re.compile(r"\$q(\d+)")


class Sums(NamedTuple):
    """A step that pairs each row with each of a table's terms, and adds up over the terms."""

    table: str
    term: str
    condition: str  # for a row to go on
    unnests: bool  # whether the table is one row of arrays over the terms


class Statement:
    def __init__(self, table: str, dialect: str) -> None:
        check_choice("dialect", dialect, list(DIALECTS))
        self._quoted: list[str] = []
        self.dialect = DIALECTS[dialect](self.literal)
        self._table = ".".join(map(self.name, _table_parts(table)))
        self._cells: list[str] = []
        self._values: dict[str, tuple[int, str]] = {}  # each one's step and expression
        self._sums: dict[int, Sums] = {}
        self.tables: list[str] = []

    def literal(self, value: str | float | bool) -> str:
        return self._placeholder(exp.convert(value), str(value))

    def name(self, text: str) -> str:
        if not text:
            raise InputError("SQL has no name for a column called ''. Name it, and fit again.")
        return self._placeholder(exp.Identifier(this=text, quoted=True), text)

    def cell(self, name: str) -> str:
        """Of the user's table. Unqualified, SQLite would read an absent column's name as text."""
        self._cells.append(f"{SOURCE}.{self.name(name)}")
        return self._cells[-1]

    def let(self, expression: str) -> str:
        """A name for an expression of cells, or of other names, which is computed once a row."""
        steps = [self._values[name][0] + 1 for name in _VALUE.findall(expression)]
        step = max(steps, default=0)
        return self._add(step + (step in self._sums), expression)

    def let_sums(self, sums: Sums, weights: list[str]) -> list[str]:
        """Names for the sums of the term times each of `weights`."""
        step = 1 + max(step for step, _ in self._values.values())
        self._sums[step] = sums
        return [self._add(step, f"SUM(term * {weight})") for weight in weights]

    def finish(self, outputs: dict[str, str]) -> str:
        """The statement that selects the table's columns and `outputs`, by their names.

        A database may number the rows of a table differently each time that it reads them. So
        unless it can keep them numbered, they are joined back by their values, which is slower.
        """
        dialect, last = self.dialect, max(step for step, _ in self._values.values())
        key = dialect.key([dialect.text(cell) for cell in self._cells]) if self._cells else "'-'"
        tables, source, own = self.tables, f"{self._table} AS {SOURCE}", f"{SOURCE}.*"
        rows = f"DISTINCT {key} AS id"
        if dialect.numbers_rows:
            numbered = f"SELECT ROW_NUMBER() OVER () AS sumsep_row, * FROM {self._table}"
            tables, source = [*tables, f"{SOURCE} AS {dialect.once}({numbered})"], SOURCE
            key, own, rows = "sumsep_row", f"{own} EXCLUDE (sumsep_row)", "sumsep_row AS id"
        scored = _VALUE.sub(r"s.\g<0>", ",\n  ".join(f"{v} AS {k}" for k, v in outputs.items()))
        needed, steps = set(_VALUE.findall(scored)), list[str]()
        for step in range(last, -1, -1):
            select = self._select(
                step, sorted(needed, key=lambda name: int(name[1:])), rows, source
            )
            needed = set(_VALUE.findall(re.sub(r" AS v\d+", "", select)))
            fence = "" if dialect.once else dialect.fence
            steps.insert(0, f"sumsep_{step} AS {dialect.once}(\n{select}{fence}\n)")
        text, scores = (
            ",\n".join(tables + steps),
            dialect.indexed(f"sumsep_{last}", "sumsep_0"),
        )
        text = f"""WITH\n{text}\nSELECT {own},\n  {scored}
FROM {source}\nLEFT JOIN {scores} AS s ON s.id = {key};\n"""
        return _QUOTED.sub(lambda found: self._quoted[int(found[1])], text)

    def _select(self, step: int, names: list[str], rows: str, source: str) -> str:
        sums, before = self._sums.get(step), f"sumsep_{step - 1}"
        kept = [name for name in names if self._values[name][0] < step]
        new = [f"{self._values[name][1]} AS {name}" for name in names if name not in kept]
        listed = ",\n  ".join
        if step == 0:
            return f"SELECT {listed([rows, *new])}\nFROM {source}"
        if sums is None:
            return f"SELECT {listed([', '.join(['id', *kept]), *new])}\nFROM {before}"
        weights = dict.fromkeys(re.findall(r"\bw\d+", " ".join(new)))
        fence = self.dialect.fence
        if self.dialect.has_lateral:
            fence *= len(weights) > 1
            terms = f"SELECT {', '.join(weights)}, {sums.term} AS term\nFROM {sums.table}{fence}"
            return (
                f"SELECT {', '.join(['id', *kept])}, sums.* FROM {before} CROSS JOIN LATERAL (\n"
                f"SELECT {listed(new)}\nFROM ({terms}) AS terms) AS sums\nWHERE {sums.condition}"
            )
        by_term = [f"UNNEST({name}) AS {name}" if sums.unnests else name for name in weights]
        terms = (
            f"SELECT {', '.join(['id', *kept, *by_term])}, {sums.term} AS term\n"
            f"FROM (SELECT * FROM {before} WHERE {sums.condition}) AS r CROSS JOIN {sums.table}"
        )
        selected = listed(["id", *(f"MAX({name}) AS {name}" for name in kept), *new])
        return f"SELECT {selected}\nFROM ({terms}{fence}) AS terms GROUP BY id"

    def _add(self, step: int, expression: str) -> str:
        self._values[name := f"v{len(self._values)}"] = step, expression
        return name

    def _placeholder(self, quoted: Any, text: str) -> str:
        if "\0" in text:
            raise InputError(
                f"SQL cannot hold the NUL character in {text[:80]!r}. Remove it, and fit again."
            )
        self._quoted.append(quoted.sql(self.dialect.name))
        return f"$q{len(self._quoted) - 1}"


def _table_parts(name: str) -> list[str]:
    """Of a name such as `loans`, `risk.loans` or `"loans.2024"`."""
    try:
        [parts] = csv.reader([name], delimiter=".")
    except csv.Error:
        parts = []
    if not 1 <= len(parts) <= 3 or not all(parts):
        raise InputError(f"The table must be named as in loans or risk.loans, not {name!r}.")
    return parts

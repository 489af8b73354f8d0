"""Rows at the foot of a table that hold totals, averages or other summaries of those above."""

import re
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sumsep_cli.tables.columns import numerals
from sumsep_cli.tables.files.cells import Cells, FileTable

_FOOT_ROWS = 12  # pandas' describe() gives eight, and footnotes may follow
_NEAR_ROWS, _NEAR_COLUMNS = 500, 10
_TOTAL = re.compile(
    r"(?i)\b(totals?|totale|totaal|sums?|suma|summe|somme|gesamt|overall|итого|合计|合計|总计)\b"
)
_MEANS = ("mean", "average", "avg", "mittelwert", "durchschnitt", "moyenne", "promedio", "平均")
_SDS = ("sd", "std", "stdev", "std dev", "standard deviation")
_SUMMARIES: dict[str, Callable[[np.ndarray], Any]] = {
    **dict.fromkeys(_MEANS, np.mean),
    **dict.fromkeys(_SDS, partial(np.std, ddof=1)),
    **{f"{share}%": partial(np.percentile, q=share) for share in (25, 50, 75)},
    **{"min": np.min, "minimum": np.min, "max": np.max, "maximum": np.max},
    **{"median": np.median, "count": len},
}


def says_total(cells: Cells, names: Iterable[str]) -> list[int]:
    """Those of the last rows that have a word such as Total or Mean in one of these columns."""
    titles = _titles(cells, names)
    return sorted(row for row, (_, title, _) in titles.items() if not numerals.is_number(title))


def holds_totals(cells: Cells, names: Iterable[str], decimal: str) -> list[int]:
    """Those of the last rows whose numbers are what such a word says, perhaps rounded.

    The very last may hold sums without saying so, as a spreadsheet's AutoSum leaves it.
    """
    titles = _titles(cells, names)
    if _ends_with_a_peak(cells, decimal):
        titles.setdefault(len(cells.places) - 1, ("", "", np.sum))

    def summarises(row: int, n_above: int) -> bool:
        (titled, _, summary), numbers = titles[row], []
        for name, column in cells.columns.items():
            is_text = column.type == pa.string() and name != titled
            if is_text and numerals.is_number(column[row].as_py() or ""):
                values = numerals.to_numbers(column[: row + 1], decimal)
                above = values[:n_above][~np.isnan(values[:n_above])]
                exact = summary(above) if len(above) > 1 else above.sum()
                printed = [exact, *(round(exact, digits) for digits in range(3))]
                if not np.isclose(printed, values[row], rtol=1e-3).any():
                    return False
                numbers.append(values[row])
        return any(numbers) or (bool(numbers) and n_above < row)  # zeros alone prove little

    return sorted(r for r in titles if any(summarises(r, n) for n in titles if 2 <= n <= r))


def without_totals(cells: Cells, rows: list[int], table: FileTable) -> Cells:
    if not rows:
        return cells
    more = f" and {len(rows) - 1} more" if rows[1:] else ""
    table.notes.append(f"skipped {table.unit} {cells.places[rows[0]]}{more}: totals or averages.")
    return cells.where(~np.isin(np.arange(len(cells.places)), rows))


def _ends_with_a_peak(cells: Cells, decimal: str) -> bool:
    """A quick test that most tables fail: the last row has a number larger than any near it."""
    texts = [column for column in cells.columns.values() if column.type == pa.string()]
    ends = [column[-_NEAR_ROWS:] for column in texts[-_NEAR_COLUMNS:]]
    ends = [end for end in ends if numerals.is_number(end[-1].as_py() or "")]
    sizes = (np.nan_to_num(abs(numerals.to_numbers(end, decimal))) for end in ends)
    # One column alone may simply double from row to row.
    has_gap = any(not column[-1].as_py() for column in texts[-_NEAR_COLUMNS:])
    return (len(ends) > 1 or has_gap) and any(s[-1] > s[:-1].max(initial=0) for s in sizes)


def _titles(cells: Cells, names: Iterable[str]) -> dict[int, tuple[str, str, Callable]]:
    """By row: the column that has such a word, the word, and the summary that it names."""
    start = max(len(cells.places) - _FOOT_ROWS, 0)
    found: dict[int, tuple[str, str, Callable]] = {}
    for name in names:
        if (column := cells.columns.get(name)) is None or column.type != pa.string():
            continue
        for row, cell in enumerate(column[start:].fill_null("").to_pylist(), start):
            if _TOTAL.search(cell):
                found[row] = name, cell, np.sum
            summary = _SUMMARIES.get(cell.replace(".", "").strip(": ").lower())
            if summary and pc.sum(pc.equal(column, cell)).as_py() == 1:  # a category would recur
                found.setdefault(row, (name, cell, summary))
    return found

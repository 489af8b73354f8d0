"""Numbers and missing values, as people write them."""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from sumsep_cli.datasets.reading.cells import TEXT, Cells
from sumsep_cli.errors import InputError

MISSING = {"", "?", "na", "n/a", "n.a.", "nan", "null", "#n/a", "<na>", "\\n"}
# In a column of text these could be categories.
MISSING_NUMBER = {"none", "nil", "-", "--", "–", "—", ".", "#div/0!", "#value!", "#num!", "#null!"}
INFINITE = r"(?i)[+\-−]?(?:inf|infinity|∞)"
SAMPLE_ROWS = 2000
DECISIVE_VOTES = 200

_GROUPING = {".": ",", ",": "."}
_GROUP_MARKS = " '’\u00a0\u202f"
_CURRENCY = "[$€£¥₹]"
# What turns a cell into a bare numeral: no unit, and a plain minus in front.
_REWRITES = (
    (f"{_CURRENCY}[ \u00a0]?|[ \u00a0]?(?:{_CURRENCY}|%)$", ""),
    ("−", "-"),
    (r"^\(([0-9].*[.,][0-9]+|[0-9]+)\)$", r"-\1"),
    (r"^([0-9][0-9.,]*)-$", r"-\1"),
)


def _pattern(decimal: str, grouping: str) -> str:
    whole = rf"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[{grouping}{_GROUP_MARKS}][0-9]{{3}})+)"
    return rf"(?:[+-]?(?:{whole}(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+)(?:[eE][+-]?[0-9]+)?)"


PATTERNS = {decimal: _pattern(decimal, grouping) for decimal, grouping in _GROUPING.items()}
_EITHER = f"(?:{PATTERNS['.']}|{PATTERNS[',']})"


def is_missing(cell: str) -> bool:
    return cell.strip().lower() in MISSING | MISSING_NUMBER


def is_number(cell: str) -> bool:
    cell = cell.strip()
    if re.fullmatch(_EITHER, cell):
        return True
    for old, new in _REWRITES:
        cell = re.sub(old, new, cell)
    return bool(re.fullmatch(_EITHER, cell) or re.fullmatch(INFINITE, cell))


def without_markers(column: pd.Series, markers: Iterable[str]) -> pd.Series:
    """The column with every marker of a missing value made missing. -999 also marks -999.0."""
    markers = [marker.strip().lower() for marker in markers]
    codes = [float(marker) for marker in markers if re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", marker)]
    if column.dtype != TEXT:
        return column.mask(column.isin(codes))
    column = column.str.strip()
    lowered = column.str.lower()
    if codes:
        lowered = lowered.mask(lowered.str.replace(r"[.,]0+$", "", regex=True).isin(markers))
    return column.mask(lowered.isin(markers) | lowered.isna())


def _bare(text: pd.Series) -> pd.Series:
    for old, new in _REWRITES:
        text = text.str.replace(old, new, regex=True)
    return text


def _matches(text: pd.Series, pattern: str) -> pd.Series:
    return text.str.fullmatch(pattern).fillna(False).astype(bool)


def looks_numeric(text: pd.Series) -> pd.Series:
    """Which cells are numbers, with either decimal mark."""
    return _matches(_bare(text), _EITHER) | _matches(text, INFINITE)


def _cast(text: pa.Array, like: pd.Series) -> pd.Series:
    # Arrow rounds correctly, so a number has the same bits in every file format.
    values = pc.replace_substring(text, ",", ".").cast(pa.float64())
    return pd.Series(values.to_numpy(zero_copy_only=False), index=like.index, name=like.name)


def plain_numbers(column: pd.Series, decimal: str) -> pd.Series | None:
    """The quick path: the numbers, if every cell is a bare numeral or empty."""
    if column.dtype != TEXT:
        return column
    text = pa.array(column)
    if pc.any(pc.match_substring(text, _GROUPING[decimal])).as_py():
        return None
    try:
        return _cast(pc.if_else(pc.equal(text, ""), None, text), column)
    except pa.ArrowInvalid:
        return None


def to_numbers(text: pd.Series, decimal: str) -> pd.Series:
    """The numbers, with NaN for each cell that is none. 12% is 0.12."""
    bare = _bare(text)
    digits = bare.where(_matches(bare, PATTERNS[decimal]))
    digits = digits.str.replace(f"[{_GROUPING[decimal]}{_GROUP_MARKS}]|^\\+", "", regex=True)
    numbers = _cast(pa.array(digits), text)
    numbers = numbers.mask(text.str.endswith("%").fillna(False).astype(bool), numbers / 100)
    return numbers.mask(_matches(text, INFINITE), np.inf)


def decimal_mark(cells: Cells, columns: Iterable[str]) -> str:
    """The file's decimal mark, by a vote of the values that can be read in only one way."""
    votes = {".": 0, ",": 0}
    doubtful: dict[str, pd.Series] = {}
    for name in columns:
        if abs(votes["."] - votes[","]) >= DECISIVE_VOTES:
            break
        if cells.frame[name].dtype != TEXT:
            continue
        text = cells.frame[name].str.strip()
        marked = text[text.str.contains("[.,]").fillna(False).astype(bool)].head(SAMPLE_ROWS)
        if marked.empty:
            continue
        bare = _bare(marked)
        point, comma = (_matches(bare, pattern) for pattern in PATTERNS.values())
        votes["."] += (point & ~comma).sum()
        votes[","] += (comma & ~point).sum()
        for mark in ",.":
            either = marked[point & comma & bare.str.contains(mark, regex=False).astype(bool)]
            if len(either):
                doubtful.setdefault(mark, either)
    if any(votes.values()):
        return max(votes, key=votes.__getitem__)
    values = doubtful.get(",", None if cells.decimal else doubtful.get("."))
    if values is None:
        return "."
    raise InputError(
        f"{cells.unit} {values.index[0]}, column {values.name!r}: {values.iloc[0]!r} could be a "
        "fraction or thousands. Name the decimal mark with --decimal . or --decimal ,"
    )

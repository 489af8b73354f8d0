"""The texts that an export should know, each with what Python reads it as."""

from collections.abc import Iterable
from contextlib import suppress
from decimal import Decimal
from unicodedata import normalize

import numpy as np
import pyarrow as pa

from sumsep_cli.tables.columns.categories import UNSEEN, meaning
from sumsep_cli.tables.columns.column import Column
from sumsep_cli.tables.columns.kinds import CATEGORY
from sumsep_cli.tables.columns.numerals import MISSING, MISSING_NUMBER
from sumsep_cli.tables.columns.values import Values


def category_codes(column: Column, texts: Iterable[str]) -> dict[str, float]:
    """Each text's place among the categories, or UNSEEN, or NaN if it is missing."""
    texts = list(dict.fromkeys(texts))
    return dict(zip(texts, CATEGORY.read(_values(column, texts)).tolist(), strict=True))


def known_spellings(column: Column) -> dict[str, float]:
    """Those that training saw, and those that loaders make of them, such as true for Yes."""
    seen = [*(column.categories or ()), *column.rules.spellings, *column.rules.na]
    others = [*sorted(MISSING), "true", "false", "1", "0", "1.0", "0.0"]
    others += [respelt for text in seen for respelt in _as_loaded(text)]
    codes = category_codes(column, [*seen, *others])
    return {text: code for text, code in codes.items() if code != UNSEEN}


def gap_words(column: Column) -> list[str]:
    """In lower case, those that mean missing in a column of numbers, dates or times."""
    words = sorted(MISSING | MISSING_NUMBER | {word.strip().lower() for word in column.rules.na})
    values = _values(column, words)
    is_gap = np.asarray(values.bare.is_null())[values.rows]
    gaps = [word for word, gap in zip(words, is_gap, strict=True) if gap or word in MISSING]
    return gaps + [stray.lower() for stray in column.rules.spellings]


def _values(column: Column, texts: list[str]) -> Values:
    return Values(column.name, pa.chunked_array([texts], pa.string()), trained=column)


def _as_loaded(text: str) -> list[str]:
    forms, meant = [text.strip(), normalize("NFD", text)], meaning(text, False)
    if isinstance(meant, tuple):
        forms += [f"{meant[1]:02}:{meant[2]:02}{end}" for end in ("", f":{meant[3]:02}")]
    if isinstance(meant, Decimal):
        with suppress(OverflowError):
            forms += [f"{meant.normalize():f}", repr(float(meant))]
    return forms

"""Numbers and missing values, as people write them."""

import re
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from unicodedata import normalize

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

MISSING = {
    *("", "?", ".", "na", "n/a", "n.a.", "nan", "null", "<na>", "\\n"),
    *("#n/a", "#null!", "#div/0!", "#value!", "#num!", "#ref!", "#name?", "#spill!", "#calc!"),
    *("#nv", "#wert!", "#zahl!", "#bezug!", "#valeur!", "#nombre!", "#n/d", "#¡div/0!", "#¡valor!"),
    *("#na", "#n/a n/a", "-nan", "1.#qnan", "-1.#qnan", "1.#ind", "-1.#ind", "err:502"),
}
# In a column of text these could be categories. SAS and Stata have .a to .z.
MISSING_NUMBER = {
    *("none", "nil", "-", "--", "–", "—", "..", "nat", "0000-00-00", "0000-00-00 00:00:00"),
    *(f".{letter}" for letter in "abcdefghijklmnopqrstuvwxyz_"),
}

_INFINITE = r"(?i:[+\-−]?(?:inf|infinity|∞))"
_GROUPING = {".": ",", ",": "."}
_SPACES = " \u00a0\u2009\u202f"
_GROUP_MARKS = f"{_SPACES}'’"
_CURRENCY = "(?:(?:US|[ACR])?[$]|[€£¥₹₩₽₺₪₫฿]|(?:USD|EUR|GBP|CHF|INR|Rs[.]?) )"
_CURRENCY_NAMES = {"US$": "$", "USD": "$", "EUR": "€", "GBP": "£", "INR": "₹", "Rs": "₹"}
_SIGN = f"(?P<unit>{_CURRENCY}|%|USD|EUR|GBP|CHF|kr|zł)"
_WITH_UNIT = (
    rf"^(?P<number>[-+−]?[\d.,{_GROUP_MARKS}]*\d)[{_SPACES}]?"
    r"(?P<unit>[\pL°][\pL°²³/. ]{0,11}[23]?)$"
)
# What turns a cell into a bare numeral: no unit, and a plain minus in front.
_REWRITES = (
    (r'^="(.*)"$|^\'([-+0-9].*)$', r"\1\2"),  # how spreadsheets are told to keep a cell as text
    (r"^=([-+]?[0-9.]+)$", r"\1"),
    (r"^\((.*)%\)$", r"(\1)"),
    (f"{_CURRENCY}[{_SPACES}]?|[{_SPACES}]?(?:{_CURRENCY}|%| USD| EUR| GBP| CHF| kr| zł)$", ""),
    ("^[−–] ?|^- |−", "-"),
    (r"^\(([0-9].*[.,][0-9]+|[0-9]+)\)$", r"-\1"),
    (r"^([0-9][0-9.,]*)-$", r"-\1"),
)


def _pattern(decimal: str, grouping: str) -> str:
    mark = f"[{grouping}{_GROUP_MARKS}]"
    lakhs = "[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}|" if grouping == "," else ""  # 12,34,567
    whole = f"(?:{lakhs}[0-9]+|[1-9][0-9]{{0,2}}(?:{mark}[0-9]{{3}})+)"
    return rf"(?:[+-]?(?:{whole}(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+)(?:[eE][+-]?[0-9]+)?)"


_PATTERNS = {decimal: _pattern(decimal, grouping) for decimal, grouping in _GROUPING.items()}
_ANY_NUMBER = "|".join([*_PATTERNS.values(), _INFINITE])


def is_missing(cell: str) -> bool:
    return (word := cell.strip().lower()) in MISSING or word in MISSING_NUMBER


def is_number(cell: str) -> bool:
    cell = cell.strip()
    if re.fullmatch(_ANY_NUMBER, cell):
        return True
    cell = normalize("NFKC", cell)
    for old, new in _REWRITES:
        cell = re.sub(old, new, cell)
    return bool(re.fullmatch(_ANY_NUMBER, cell))


def _bare(text: pa.Array) -> pa.Array:
    text = pc.utf8_trim_whitespace(text)
    if pc.any(is_wide := pc.match_substring_regex(text, "[０-９]")).as_py():  # East Asian digits
        text = pc.if_else(is_wide, pc.utf8_normalize(text, "NFKC"), text)
    return rewritten(text, _REWRITES)


def rewritten(text: pa.Array, rewrites: Iterable[tuple[str, str]]) -> pa.Array:
    for old, new in rewrites:
        text = pc.replace_substring_regex(text, old, new)
    return text


def matches(text: pa.Array, pattern: str) -> np.ndarray:
    return np.asarray(pc.match_substring_regex(text, f"^(?:{pattern})$").fill_null(False))


def look_numeric(text: pa.Array) -> np.ndarray:
    """Which cells are numbers, with either decimal mark."""
    return matches(_bare(text), _ANY_NUMBER)


def plain_numbers(text: pa.ChunkedArray, decimal: str, gaps: Iterable[str]) -> np.ndarray | None:
    """The quick path: the numbers, if every cell is a bare numeral or one of `gaps`."""
    if decimal == ",":  # a point then groups thousands, and must make the cast fail
        text = pc.replace_substring(pc.replace_substring(text, ".", "#"), ",", ".")
    # Arrow rounds correctly, so a number has the same bits in every file format.
    with suppress(pa.ArrowInvalid):
        text[:50].cast(pa.float64())  # a failing cast is slow
        return text.cast(pa.float64()).to_numpy()
    with suppress(pa.ArrowInvalid):
        text = pc.ascii_trim(text, " ")
        text = pc.if_else(pc.is_in(text, pa.array(gaps, pa.string())), None, text)
        text[:50].cast(pa.float64())
        return text.cast(pa.float64()).to_numpy()
    return None


def to_numbers(text: pa.Array, decimal: str) -> np.ndarray:
    """The numbers, with NaN for each cell that is none. 12% is 0.12."""
    bare = _bare(text)
    digits = pc.if_else(pa.array(matches(bare, _PATTERNS[decimal])), bare, None)
    digits = pc.replace_substring_regex(digits, f"[{_GROUPING[decimal]}{_GROUP_MARKS}]|^\\+", "")
    numbers = np.asarray(pc.replace_substring(digits, ",", ".").cast(pa.float64()))
    numbers = np.where(matches(text, r'.*%[")\s]*'), numbers / 100, numbers)
    return np.where(matches(bare, _INFINITE), np.inf, numbers)


def possible_marks(text: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """Which cells are numbers with a decimal point, and which with a decimal comma."""
    bare = _bare(text)
    return matches(bare, _PATTERNS["."]), matches(bare, _PATTERNS[","])


def split_units(text: pa.Array) -> tuple[pa.Array, np.ndarray]:
    """The cells without a unit such as bhp, and each one's unit, currency or percent sign."""
    is_number, parts = pa.array(look_numeric(text)), pc.extract_regex(text, _WITH_UNIT)
    signs = pc.struct_field(pc.extract_regex(text, _SIGN), "unit")
    units = pc.if_else(is_number, signs, pc.struct_field(parts, "unit")).fill_null("")
    units = units.dictionary_encode()
    names = np.array([_unit_name(unit) for unit in units.dictionary.to_pylist()], object)
    numbers = pc.if_else(is_number, text, pc.coalesce(pc.struct_field(parts, "number"), text))
    return numbers, names[np.asarray(units.indices)]


def _unit_name(unit: str) -> str:
    """The same for "Kms" and "km". A leading m keeps its case, as mW is not MW."""
    unit = unit.strip(" .")
    if (currency := _CURRENCY_NAMES.get(unit, unit)) != unit or is_currency(unit):
        return currency
    word = unit.lower().removesuffix("s") if unit[2:] else unit.lower()
    return unit[:1] + word[1:] if len(unit) < 3 and word[:1] == "m" else word


def is_currency(unit: str) -> bool:
    return unit.lower() in ("chf", "kr", "zł") or bool(re.fullmatch(_CURRENCY, unit))


@lru_cache
def marked_numbers(markers: tuple[str, ...], decimal: str | None) -> np.ndarray:
    """Those markers of a missing value that are numbers, such as -999."""
    numbers = to_numbers(pa.array(markers, pa.string()), decimal or ".")
    return numbers[~np.isnan(numbers)]


def unit_spellings(unit: str) -> list[str]:
    """In lower case, and the longest first."""
    names = [name for name, sign in _CURRENCY_NAMES.items() if sign == unit]
    plural = [f"{unit}s"] * (len(unit) > 1 and not is_currency(unit))
    return [word.lower() for word in (*names, *plural, unit)]

"""Reads the target column of a user's table as classes or numbers."""

import re
from dataclasses import replace

import numpy as np
import pyarrow as pa

from sumsep_cli.errors import InputError
from sumsep_cli.tables.columns import ids, numerals
from sumsep_cli.tables.columns.categories import NO_AND_YES
from sumsep_cli.tables.columns.kinds import CATEGORY, CLOCK, DURATION, NUMBER, Kind
from sumsep_cli.tables.columns.typer import kind_of
from sumsep_cli.tables.columns.values import Values

MAX_CLASSES = 100
# More distinct numbers than this are a quantity, not classes: fractions, and whole numbers.
MAX_FRACTIONAL_CLASSES = 5
MAX_NUMBERED_CLASSES = 30

_ZERO_OR_GAP = "(?i)nil|none|[-–—]+"
_WHOLE = re.compile(r"[+-]?(0|[1-9]\d{0,14})([.,]0{1,2})?|[+-]?\d\.\d*[eE]\+\d\d?|\d+\.0*")


def label_text(values: Values) -> pa.Array:
    """The different labels. Among those that are numbers, a dash or the like is missing too."""
    if values.declared or values.bare.equals(values.text):
        return values.text
    are_numbers = numerals.look_numeric(values.bare.drop_null())
    return values.bare if len(are_numbers) > 1 and are_numbers.all() else values.text


def target_kind(values: Values, categorical: bool, task: str | None) -> Kind:
    """CATEGORY for classes, and else the kind of the quantity to predict."""
    if categorical and task != "regress":
        return CATEGORY
    spellings, kind = values.text.drop_null(), kind_of(values)
    if kind in (DURATION, CLOCK) and (task == "regress" or len(spellings) > MAX_NUMBERED_CLASSES):
        return DURATION
    numbers = numerals.split_units(spellings)[0] if kind is NUMBER else spellings
    numbers = numbers.filter(numerals.look_numeric(numbers)).to_pylist()
    is_count = all(text.isdecimal() or _whole_number(text) is not None for text in numbers[:1000])
    most = MAX_NUMBERED_CLASSES if is_count else MAX_FRACTIONAL_CLASSES
    is_quantity = len(numbers) > max(most, len(spellings) / 2)
    return NUMBER if task == "regress" or is_quantity else CATEGORY


def refuse_possible_zeros(values: Values, kind: Kind) -> None:
    """A dash among amounts is often 0. Read as missing, it would leave out just those rows."""
    if values.declared or not values.is_text or values.bare.null_count == values.text.null_count:
        return
    has_zero = numerals.matches(values.bare, r"0([.,]0*)?").any()
    if kind is NUMBER or (kind is CATEGORY and label_text(values) is values.bare and not has_zero):
        is_doubtful = numerals.matches(values.text, _ZERO_OR_GAP) & np.asarray(
            values.bare.is_null()
        )
        word = values.text[int(is_doubtful.argmax())].as_py()
        remedy = f"Give --zero={word} or --na={word} to say which."
        values.refuse(is_doubtful, f"could be 0 or a missing target. {remedy}")


def read_classes(values: Values) -> tuple[np.ndarray, tuple]:
    """Each row's place among the classes, and those. Whole numbers stay numbers."""
    if values.rules.zero and label_text(values) is values.bare:
        values = replace(values, array=pa.chunked_array([values.bare.take(values.rows)]))
    name, (numbers, fields) = values.name, CATEGORY.learn(values)
    classes, codes = list(fields["categories"]), numbers.astype(np.int64)
    is_word = ~numerals.look_numeric(values.text)
    counts = values.counts(values.text)
    if None not in (whole := [_whole_number(spelling) for spelling in classes]):
        numbers, merged = np.unique(np.array(whole), return_inverse=True)
        codes, classes = merged[codes], numbers.tolist()
    elif len(classes) > 2 and (~is_word).sum() > 1 and counts[is_word].sum() == 1:
        values.refuse_stray(
            is_word & (counts > 0), "is the only label that is not a number. Correct it."
        )
    if len(classes) > 2 and all(str(label).lower() in NO_AND_YES for label in classes):
        note = "{columns} has the classes {example}. If some mean the same, spell them alike."
        values.remark(note, ", ".join(map(repr, classes)))
    if len(classes) < 2:
        raise InputError(
            f"the target {name!r} has only one class, {classes[0]!r}. At least two are needed."
        )
    if len(classes) > MAX_CLASSES:
        remedy = "Choose another --target or merge classes."
        if (kind := kind_of(values)) not in (CATEGORY, NUMBER):
            remedy = f"To predict a {kind.name}, give it as a number, such as of days or hours."
        elif ids.why_varied([*map(str, classes[:MAX_CLASSES])]) == ids.WITH_UNITS:
            remedy = f"To predict a number such as {classes[0]!r}, convert all to one unit."
        raise InputError(
            f"the target {name!r} has {len(classes):,} classes, and the limit is "
            f"{MAX_CLASSES}. {remedy}"
        )
    return codes, tuple(classes)


def _whole_number(text: str) -> int | None:
    if not _WHOLE.fullmatch(text):
        return None
    number = float(text.replace(",", "."))
    return int(number) if number.is_integer() and abs(number) < 1e15 else None

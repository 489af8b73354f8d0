"""Reads the target column of a user's table as classes or numbers."""

import re

import numpy as np
import pyarrow as pa

from sumsep_cli.errors import InputError
from sumsep_cli.tables.columns import ids, numerals
from sumsep_cli.tables.columns.categories import NO_AND_YES
from sumsep_cli.tables.columns.kinds import CATEGORY, NUMBER
from sumsep_cli.tables.columns.typer import kind_of
from sumsep_cli.tables.columns.values import Values

MAX_CLASSES = 100
# More distinct numbers than this are a quantity, not classes: fractions, and whole numbers.
MAX_FRACTIONAL_CLASSES = 5
MAX_NUMBERED_CLASSES = 30

_WHOLE = re.compile(r"[+-]?(0|[1-9]\d{0,14})([.,]0{1,2})?|[+-]?\d\.\d*[eE]\+\d\d?|\d+\.0*")


def label_text(values: Values) -> pa.Array:
    """The different labels. Among those that are numbers, a dash or the like is missing too."""
    if values.declared or values.bare.null_count == values.text.null_count:
        return values.text
    are_numbers = numerals.look_numeric(values.bare.drop_null())
    return values.bare if len(are_numbers) > 1 and are_numbers.all() else values.text


def read_target(values: Values, categorical: bool, task: str | None) -> tuple[np.ndarray, tuple]:
    """Each row's place among the classes, and those; or the numbers to predict, and no classes."""
    if task == "regress" or (task is None and not categorical and _continuous_count(values)):
        return NUMBER.read(values), ()
    return _classes(values)


def _continuous_count(values: Values) -> int:
    """The count of different numbers, if they are too many for classes, and otherwise 0."""
    spellings = values.text.drop_null().unique()
    if len(spellings) > MAX_CLASSES:  # `NUMBER.read` names any word among so many numbers
        return len(spellings) if kind_of(values) is NUMBER else 0
    if len(spellings) <= MAX_FRACTIONAL_CLASSES or not numerals.look_numeric(spellings).all():
        return 0
    texts = spellings.to_pylist()
    is_count = all(text.isdecimal() or _whole_number(text) is not None for text in texts)
    return 0 if is_count and len(spellings) <= MAX_NUMBERED_CLASSES else len(spellings)


def _classes(values: Values) -> tuple[np.ndarray, tuple]:
    """Whole numbers stay numbers."""
    name, (numbers, facts) = values.name, CATEGORY.learn(values)
    classes, codes = list(facts["categories"]), numbers.astype(np.int64)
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
            remedy = f"To predict a number such as {classes[0]!r}, remove its unit."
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

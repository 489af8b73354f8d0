"""Reads the target column of a user's table as classes."""

import re
from collections.abc import Sequence

import numpy as np

from sumsep_cli.datasets.reading import numerals
from sumsep_cli.datasets.reading.cells import Cells
from sumsep_cli.datasets.reading.numerals import MISSING_NUMBER
from sumsep_cli.datasets.reading.values import ColumnReader, Distinct
from sumsep_cli.errors import InputError

MAX_CLASSES = 100
# More distinct numbers than this are a quantity, not classes: fractions, and whole numbers.
MAX_FRACTIONAL_CLASSES = 5
MAX_NUMBERED_CLASSES = 30

_WHOLE = re.compile(r"[+-]?(0|[1-9]\d{0,14})([.,]0{1,2})?|[+-]?\d\.\d*[eE]\+\d\d?|\d+\.0*")


def label_values(
    reader: ColumnReader, cells: Cells, name: str, known: Sequence[str] | None = None
) -> Distinct:
    """Among labels that are numbers, a dash or the like is missing too."""
    values = reader.distinct(cells, name, known)
    numbers = values.without(MISSING_NUMBER, known or ())
    are_numbers = numerals.look_numeric(numbers.text.drop_null())
    is_numeric = len(are_numbers) > 1 and are_numbers.all()
    return numbers if is_numeric and name not in reader.table.declared else values


def read_labels(
    reader: ColumnReader, cells: Cells, name: str, categorical: bool
) -> tuple[np.ndarray, tuple]:
    """Each row's class, as an index into the classes. Whole numbers stay numbers."""
    values = reader.distinct(cells, name)
    column = reader.categories(cells, values)
    classes, codes = column.categories.tolist(), column.codes.astype(np.int64)
    is_number = numerals.look_numeric(values.text)
    if is_number[values.present].all():
        whole = [_whole_number(spelling) for spelling in classes]
        is_count = None not in whole or all(spelling.isdecimal() for spelling in classes)
        limit = MAX_NUMBERED_CLASSES if is_count else MAX_FRACTIONAL_CLASSES
        if len(classes) > limit and not categorical:
            raise InputError(
                f"the target {name!r} has {len(classes):,} different numbers, so it is "
                "continuous and not a class. Choose another --target or group its values; "
                "if they are classes, name it in --categorical."
            )
        if None not in whole:
            numbers, merged = np.unique(np.array(whole), return_inverse=True)
            codes, classes = merged[codes], numbers.tolist()
    elif is_number.sum() > 1 and values.counts[~is_number].sum() == 1:
        problem = "is the only label that is not a number. Correct it."
        reader.refuse(cells, values, values.present & ~is_number, problem)
    if len(classes) < 2:
        raise InputError(
            f"the target {name!r} has only one class, {classes[0]!r}. At least two are needed."
        )
    if len(classes) > MAX_CLASSES:
        raise InputError(
            f"the target {name!r} has {len(classes):,} classes, and the limit is "
            f"{MAX_CLASSES}. Choose another --target or merge classes."
        )
    return codes, tuple(classes)


def _whole_number(text: str) -> int | None:
    if not _WHOLE.fullmatch(text):
        return None
    number = float(text.replace(",", "."))
    return int(number) if number.is_integer() and abs(number) < 1e15 else None

"""From the graph's inputs to the matrix that `read_columns` makes in Python, and back."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from onnx import TensorProto, ValueInfoProto, helper
from scipy.sparse import issparse

from sumsep_cli.models.export.calendar import Arithmetic, calendar_part
from sumsep_cli.models.export.onnx.graph import DOUBLE, Graph
from sumsep_cli.models.export.spellings import category_codes, known_spellings
from sumsep_cli.tables.columns.categories import UNSEEN
from sumsep_cli.tables.columns.column import Column, free_name, needed_inputs
from sumsep_cli.tables.columns.kinds import NUMBER
from sumsep_cli.tables.columns.messages import listed
from sumsep_cli.tables.columns.numerals import marked_numbers

# ONNX has no missing string. onnxruntime turns pandas' missing values into the last three.
_MISSING_TEXTS = ("", "nan", "None", "<NA>")
_LARGEST = 1e300  # infinity counts as this, which is out of every range and safe to subtract


def used_columns(columns: Sequence[Column]) -> list[int]:
    """The places of those that vary. If none does, the first one tells the number of rows."""
    return [i for i, column in enumerate(columns) if column.varies] or [0]


def input_names(columns: Sequence[Column]) -> dict[int, str]:
    """The graph's inputs, by their column's place. To ONNX, an empty name means no input."""
    unnamed = free_name("unnamed", {column.name for column in columns})
    return {i: columns[i].name or unnamed for i in needed_inputs(columns) or [0]}


def describe_input(name: str, column: Column) -> ValueInfoProto:
    if column.categories is not None:
        text = f"A category, spelt as in training; {_missing_text(column.categories)!r} if missing."
        return helper.make_tensor_value_info(name, TensorProto.STRING, ["rows", 1], text)
    unit = "" if column.kind is NUMBER else f", as {column.kind.unit}"
    text = f"A {column.kind.name}{unit}; NaN if missing."
    return helper.make_tensor_value_info(name, DOUBLE, ["rows", 1], text)


def onnx_inputs(columns: Sequence[Column], matrix: Any) -> dict[str, np.ndarray]:
    """The feed from which the graph computes this matrix of `read_columns`."""
    feed, matrix = {}, matrix.tocsc() if issparse(matrix) else matrix
    for i, name in input_names(columns).items():
        values = matrix[:, [i]].toarray() if issparse(matrix) else matrix[:, [i]]
        feed[name] = values.astype(np.float64)
        if (known := columns[i].categories) is not None:
            texts = np.array([*known, _missing_text(known), free_name("<unseen>", known)], object)
            codes = np.nan_to_num(values * columns[i].varies, nan=len(known))
            feed[name] = texts[codes.astype(int)]
    return feed


def onnx_notes(columns: Sequence[Column]) -> list[str]:
    """What the graph cannot tell apart."""
    clashes = [
        f"{text!r} in {column.name!r} (pass {_missing_text(column.categories)!r})"
        for column in columns
        if column.categories and column.varies
        for text in _MISSING_TEXTS
        if text in column.categories
    ]
    if not clashes:
        return []
    return [
        "ONNX has no missing text, so the graph cannot tell a missing value from the category "
        f"{listed(clashes)}. For a missing value pass the text named, as onnx_inputs does."
    ]


def _missing_text(categories: Sequence[str]) -> str:
    """A text that the graph reads as missing."""
    free = (text for text in _MISSING_TEXTS if text not in categories)
    return next(free, free_name("<NA>", categories))


def input_matrix(graph: Graph, columns: Sequence[Column], names: dict[int, str]) -> str:
    """[row, used column]: numbers as they are, categories as codes or UNSEEN, NaN where missing."""
    parts = []
    for i in used_columns(columns):
        column = columns[i]
        if column.categories is not None:
            parts.append(_codes(graph, names[i], column))
        elif column.source is not None:
            seconds = names[column.source]
            parts.append(calendar_part(seconds, str(column.date_part), _arithmetic(graph)))
        else:
            parts.append(_without_markers(graph, names[i], column))
    matrix = graph.op("Concat", *parts, axis=1)
    # What Clip makes of NaN is up to the runtime.
    return graph.op(
        "Where", graph.op("IsNaN", matrix), matrix, graph.op("Clip", matrix, -_LARGEST, _LARGEST)
    )


def _without_markers(graph: Graph, numbers: str, column: Column) -> str:
    for marker in marked_numbers(column.rules.na, column.decimal) if column.kind is NUMBER else ():
        numbers = graph.op("Where", graph.op("Equal", numbers, marker), np.nan, numbers)
    return numbers


def _codes(graph: Graph, texts: str, column: Column) -> str:
    spellings = known_spellings(column)
    cases = [form for text in spellings for form in (text.lower(), text.upper(), text.title())]
    known = dict.fromkeys([*_MISSING_TEXTS, _missing_text(column.categories or ())], np.nan)
    known |= {t: code for t, code in category_codes(column, cases).items() if code != UNSEEN}
    known |= spellings
    codes = graph.op(
        "LabelEncoder",
        texts,
        domain="ai.onnx.ml",
        keys_strings=list(known),
        values_floats=list(known.values()),
        default_float=float(UNSEEN),
    )
    return graph.op("Cast", codes, to=DOUBLE)


def _arithmetic(graph: Graph) -> Arithmetic:
    def quotient(value: str, divisor: float) -> str:
        return graph.op("Floor", graph.op("Div", value, divisor))

    def remainder(value: str, divisor: float) -> str:
        return graph.op("Sub", value, graph.op("Mul", quotient(value, divisor), divisor))

    return Arithmetic(partial(graph.op, "Add"), quotient, remainder)

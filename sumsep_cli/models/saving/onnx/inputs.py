"""From the graph's inputs to the matrix that `read_columns` makes in Python."""

from collections.abc import Sequence

import numpy as np
from onnx import TensorProto, ValueInfoProto, helper

from sumsep_cli.columns.categories import UNSEEN, match_categories
from sumsep_cli.models.inputs.columns import Column
from sumsep_cli.models.saving.onnx.graph import DOUBLE, Graph

# ONNX has no missing string. onnxruntime turns pandas' missing values into the last three.
_MISSING_TEXTS = ("", "nan", "None", "<NA>")
_TRUTH_SPELLINGS = ("false", "true", "FALSE", "TRUE", "0", "1", "0.0", "1.0")
_LARGEST = 1e300  # infinity counts as this, which is out of every range and safe to subtract
_DAYS_IN_400_YEARS = 146_097.0
_DAYS_FROM_MARCH_0000_TO_1970 = 719_468.0


def used_columns(columns: Sequence[Column]) -> list[int]:
    """The places of those that vary. If none does, the first one tells the number of rows."""
    return [i for i, column in enumerate(columns) if column.varies] or [0]


def describe_input(name: str, column: Column) -> ValueInfoProto:
    kind, text = DOUBLE, "A number; NaN if missing."
    if column.categories is not None:
        kind, text = TensorProto.STRING, "A category, spelt as in training; empty if missing."
    elif column.date_part:
        text = "A date, as seconds since 1970-01-01 00:00; NaN if missing."
    return helper.make_tensor_value_info(name, kind, ["rows", 1], text)


def input_matrix(graph: Graph, columns: Sequence[Column], names: dict[int, str]) -> str:
    """[row, used column]: numbers as they are, categories as codes or UNSEEN, NaN where missing."""
    parts = []
    for i in used_columns(columns):
        column = columns[i]
        if column.categories is not None:
            parts.append(_codes(graph, names[i], column.categories))
        elif column.source is not None:
            parts.append(_DATE_PARTS[str(column.date_part)](graph, names[column.source]))
        else:
            parts.append(names[i])
    matrix = graph.op("Concat", *parts, axis=1)
    # What Clip makes of NaN is up to the runtime.
    return graph.op(
        "Where", graph.op("IsNaN", matrix), matrix, graph.op("Clip", matrix, -_LARGEST, _LARGEST)
    )


def _codes(graph: Graph, texts: str, categories: Sequence[str]) -> str:
    spellings = [*categories, *_TRUTH_SPELLINGS]
    # pandas turns the integers of a column with gaps into floats
    spellings += [f"{text}.0" for text in categories if text.lstrip("-").isdecimal()]
    matches = zip(spellings, match_categories(spellings, categories), strict=True)
    known = dict.fromkeys(_MISSING_TEXTS, np.nan)
    known |= {text: float(code) for text, code in matches if code != UNSEEN}
    codes = graph.op(
        "LabelEncoder",
        texts,
        domain="ai.onnx.ml",
        keys_strings=list(known),
        values_floats=list(known.values()),
        default_float=float(UNSEEN),
    )
    return graph.op("Cast", codes, to=DOUBLE)


def _quotient(graph: Graph, value: str, divisor: float) -> str:
    return graph.op("Floor", graph.op("Div", value, divisor))


def _remainder(graph: Graph, value: str, divisor: float) -> str:
    """Never negative, unlike that of Mod, which matters before 1970."""
    return graph.op("Sub", value, graph.op("Mul", _quotient(graph, value, divisor), divisor))


def _hour(graph: Graph, seconds: str) -> str:
    return _remainder(graph, _quotient(graph, seconds, 3_600.0), 24.0)


def _weekday(graph: Graph, seconds: str) -> str:
    days = _quotient(graph, seconds, 86_400.0)
    return _remainder(graph, graph.op("Add", days, 3.0), 7.0)  # 1970 began on a Thursday


def _month(graph: Graph, seconds: str) -> str:
    """Counts years from March, so that a leap day is the last of its year.

    Then centuries, years and months are each a quotient by their mean length in days.
    """
    day = graph.op("Add", _quotient(graph, seconds, 86_400.0), _DAYS_FROM_MARCH_0000_TO_1970)
    for mean_length in (_DAYS_IN_400_YEARS / 4, 365.25):
        day = graph.op("Floor", _remainder(graph, graph.op("Add", day, 0.75), mean_length))
    since_march = _quotient(graph, graph.op("Add", day, 0.5), 30.6)
    return graph.op("Add", _remainder(graph, graph.op("Add", since_march, 2.0), 12.0), 1.0)


_DATE_PARTS = {"weekday": _weekday, "month": _month, "hour": _hour}

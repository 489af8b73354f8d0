"""The outputs of the additive classifier, as ONNX nodes."""

from collections.abc import Sequence

import numpy as np

from sumsep_cli.models.additive.functions import AdditiveFunctions
from sumsep_cli.models.additive.projection import Projector
from sumsep_cli.models.export.onnx.graph import DOUBLE, INT64, Graph
from sumsep_cli.models.export.onnx.inputs import used_columns
from sumsep_cli.tables.columns.categories import UNSEEN
from sumsep_cli.tables.columns.column import Column


def additive_outputs(graph: Graph, matrix: str, functions: AdditiveFunctions) -> str:
    """[row, output], as `AdditiveFunctions.values`."""
    used, projector = used_columns(functions.columns), functions.projector
    # The encoding counts the directions and then all columns; the matrix has only the used ones.
    directions = len(projector.directions) if projector else 0
    kept = [*range(directions), *(directions + i for i in used)]
    sources, _, *rules = zip(*functions.encoding.blocks, strict=True)
    low, scale, top, fill = np.array(rules, float)

    def outputs(graph: Graph, block: str) -> str:
        if projector:
            projected = _project(graph, block, [functions.columns[i] for i in used], projector)
            block = graph.op("Concat", projected, block, axis=1)
        values = graph.op("Gather", block, np.searchsorted(kept, sources), axis=1)
        positions = graph.op("Mul", graph.op("Sub", values, low), scale)
        positions = graph.op("Where", graph.op("IsNaN", values), fill, positions)
        positions = graph.op("Min", graph.op("Max", positions, 0.0), top)
        cells = graph.op("Floor", positions)
        slots = graph.op("Add", graph.op("Cast", cells, to=INT64), functions.encoding.starts)
        fractions = graph.op("Unsqueeze", graph.op("Sub", positions, cells), [-1])
        effects = graph.interpolate(functions.coef.T, slots, fractions)
        return graph.op(
            "Add", graph.op("ReduceSum", effects, [1], keepdims=0), functions.intercepts
        )

    width = max(len(sources) * len(functions.coef), len(projector.means) if projector else 0)
    return graph.in_row_blocks(matrix, width, outputs)


def _project(graph: Graph, block: str, columns: Sequence[Column], projector: Projector) -> str:
    """As `projector.project(numeric_matrix(block, columns))`."""
    features: list[tuple[int, str, int]] = []  # the column, the kind and a category's code
    for i, column in enumerate(columns):
        features += [(i, "category", code) for code in range(len(column.categories or ()))]
        features += [(i, "number", 0)] * (column.high > column.low)
        features += [(i, "gap", 0)] * column.has_missing
    sources, kinds, codes = map(np.array, zip(*features, strict=True))
    low, high, has_missing = np.array([(c.low, c.high, c.has_missing) for c in columns])[sources].T
    is_category, is_number = kinds == "category", kinds == "number"

    values = graph.op("Gather", block, sources, axis=1)
    is_gap = graph.op("IsNaN", values)
    matches = graph.op("Cast", graph.op("Equal", values, codes.astype(float)), to=DOUBLE)
    clipped = graph.op("Min", graph.op("Max", values, low), high)
    numbers = graph.op("Where", is_number, clipped, graph.op("Mul", matches, 1.0 * is_category))
    # What is unknown counts as the training mean.
    is_unseen = graph.op("And", is_category, graph.op("Equal", values, float(UNSEEN)))
    numbers = graph.op("Where", is_unseen, projector.means, numbers)
    at_gap = np.where(is_number | (has_missing == 0), projector.means, kinds == "gap")
    centred = graph.op("Sub", graph.op("Where", is_gap, at_gap, numbers), projector.means)
    return graph.op("MatMul", graph.op("Div", centred, projector.spreads), projector.directions.T)

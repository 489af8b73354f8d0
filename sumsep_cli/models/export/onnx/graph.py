"""Building an ONNX graph node by node, with NumPy values as its constants."""

from collections.abc import Callable, Iterable, Iterator
from itertools import count
from typing import Any, Self

import numpy as np
from onnx import GraphProto, NodeProto, TensorProto, helper, numpy_helper

DOUBLE, INT64 = TensorProto.DOUBLE, TensorProto.INT64
_VALUES_AT_ONCE = 2**16  # in the largest tensor of a block of rows, so that it stays in cache
_LARGE = 1_000  # entries of a constant that is worth storing in single precision


class Graph:
    """A tensor is known by its name. The graph's own names never equal one of `reserved`."""

    def __init__(self, reserved: Iterable[str]) -> None:
        taken = set(reserved)
        self._names: Iterator[str] = (name for n in count() if (name := f"t{n}") not in taken)
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []

    def op(self, kind: str, *inputs: Any, output: str | None = None, **attributes: Any) -> str:
        """Add a node, and return its output. An input that is not a name becomes a constant."""
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        output = output or next(self._names)
        # Older onnxruntimes fail to optimise nodes that have no name.
        self.nodes.append(helper.make_node(kind, names, [output], name=output, **attributes))
        return output

    def split(self, values: str, sizes: list[int], axis: int) -> list[str]:
        outputs = [next(self._names) for _ in sizes]
        inputs = [values, self._constant(sizes)]
        self.nodes.append(helper.make_node("Split", inputs, outputs, name=outputs[0], axis=axis))
        return outputs

    def interpolate(self, table: np.ndarray, places: str, fractions: str) -> str:
        """The rows of `table` at `places`, each moved by its fraction towards the next row.

        `fractions` has the shape of `places`, and then an axis of length 1.
        """
        stored = self._constant(table)
        # A runtime computes these differences once, as it loads the graph.
        following, own = (self.op("Slice", stored, [a], [b]) for a, b in ((1, len(table)), (0, -1)))
        steps = self.op("Gather", self.op("Sub", following, own), places)
        return self.op("Add", self.op("Gather", stored, places), self.op("Mul", steps, fractions))

    def in_row_blocks(self, matrix: str, width: int, function: Callable[[Self, str], str]) -> str:
        """Apply `function`, which makes tensors of `width` values a row, to a few rows at a time.

        Memory then does not grow with the rows times the size of the model.
        """
        rows = self.op("Shape", matrix, end=1)
        size = self.op("Clip", rows, 1, max(_VALUES_AT_ONCE // width, 1))
        # Runtimes refuse a loop over nothing, so a table without rows is padded to one block.
        blocks = self.op("Div", self.op("Add", rows, self.op("Sub", size, 1)), size)
        blocks = self.op("Max", blocks, 1)
        padding = self.op("Sub", self.op("Mul", blocks, size), rows)
        padded = self.op("Pad", matrix, self.op("Concat", [0, 0], padding, [0], axis=0))
        stacked = self.op("Reshape", padded, self.op("Concat", blocks, size, [-1], axis=0))
        results = self.op("Scan", stacked, body=self._subgraph(function), num_scan_inputs=1)
        return self.op("Slice", self.op("Flatten", results, axis=2), [0], rows)

    def _subgraph(self, function: Callable[[Self, str], str]) -> GraphProto:
        inner = type(self)(())
        inner._names = self._names  # names are unique throughout a model
        argument = next(self._names)
        result = function(inner, argument)
        inputs, outputs = (
            [helper.make_tensor_value_info(name, DOUBLE, [None, None])]
            for name in (argument, result)
        )
        return helper.make_graph(inner.nodes, "block", inputs, outputs, inner.constants)

    def _constant(self, value: Any) -> str:
        array, name = np.asarray(value), next(self._names)
        with np.errstate(over="ignore"):
            is_large = array.dtype == float and array.size >= _LARGE
            narrows = is_large and (array.astype(np.float32) == array).all()
        stored = array.astype(np.float32) if narrows else array
        self.constants.append(numpy_helper.from_array(stored, name))
        return self.op("Cast", name, to=DOUBLE) if narrows else name  # a runtime casts it once

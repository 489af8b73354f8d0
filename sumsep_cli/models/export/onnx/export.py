"""The whole ONNX model: its inputs, its outputs and what it says of itself."""

import json
from collections.abc import Collection
from importlib.metadata import version
from typing import Any

import numpy as np
from onnx import ModelProto, ValueInfoProto, helper

from sumsep_cli.models.export.layers import Layer, model_layers
from sumsep_cli.models.export.onnx.graph import DOUBLE, Graph
from sumsep_cli.models.export.onnx.inputs import (
    describe_input,
    input_matrix,
    input_names,
    used_columns,
)
from sumsep_cli.models.export.onnx.layer import layer_outputs
from sumsep_cli.models.fitted import FittedModel
from sumsep_cli.tables.columns.column import free_name

# Fixed, so that a newer onnx package does not write files that older runtimes refuse.
_OPSETS = {"": 17, "ai.onnx.ml": 2}
_IR_VERSION = 8

Outputs = tuple[list[ValueInfoProto], dict[str, Any]]  # with what the metadata says of them


def onnx_model(model: FittedModel, title: str) -> ModelProto:
    """The graph of a fitted model. docs/shipping.md describes its inputs and outputs."""
    columns, layers = model.columns, model_layers(model)
    names = input_names(columns)
    inputs = [describe_input(name, columns[i]) for i, name in names.items()]
    if model.exposure is not None:
        text = "The exposure, by which the predicted rate is multiplied."
        inputs.append(helper.make_tensor_value_info(model.exposure, DOUBLE, ["rows", 1], text))
    taken = {entry.name for entry in inputs}
    graph = Graph(taken)
    raw = _outputs(graph, input_matrix(graph, columns, names), model, *layers)
    finish = _number_output if model.classes is None else _class_outputs
    outputs, facts = finish(graph, raw, model, taken)
    proto = helper.make_model(
        helper.make_graph(graph.nodes, title, inputs, outputs, graph.constants),
        opset_imports=[helper.make_opsetid(*entry) for entry in _OPSETS.items()],
        ir_version=_IR_VERSION,
        producer_name="sumsep",
        producer_version=version("sumsep"),
    )
    helper.set_model_props(proto, {name: json.dumps(fact) for name, fact in facts.items()})
    return proto


def _number_output(graph: Graph, raw: str, model: FittedModel, taken: Collection[str]) -> Outputs:
    name, facts = free_name("prediction", taken), {}
    values = graph.op("Exp", raw) if model.link == "log" else raw
    if model.link == "floor":
        values = graph.op("Max", values, np.zeros(1))
    if model.exposure is not None:
        values, facts = graph.op("Mul", values, model.exposure), {"exposure": model.exposure}
    graph.op("Squeeze", values, [1], output=name)
    return [helper.make_tensor_value_info(name, DOUBLE, ["rows"])], facts


def _class_outputs(graph: Graph, raw: str, model: FittedModel, taken: Collection[str]) -> Outputs:
    labels, has_probabilities = _labels(model.classes), model.has_probabilities
    label = free_name("label", taken)
    by_class = free_name("probabilities" if has_probabilities else "scores", taken)
    facts: dict[str, Any] = {"classes": labels.tolist()}
    if len(labels) == 2:
        # The softmax of (0, g) is the logistic function.
        raw = graph.op("Mul", raw, [0.0 if has_probabilities else -1.0, 1.0])
    graph.op("Softmax" if has_probabilities else "Identity", raw, output=by_class)
    if model.positive is not None and model.threshold is not None:
        facts |= {"positive": labels.tolist()[model.positive], "threshold": model.threshold}
        # The positive class wins where it reaches the threshold, and is last elsewhere.
        reaches = graph.op("GreaterOrEqual", by_class, float(model.threshold))
        is_positive = np.arange(len(labels)) == model.positive
        raw = graph.op("Where", is_positive, graph.op("Where", reaches, 2.0, -1.0), by_class)
    graph.op("Gather", labels, graph.op("ArgMax", raw, axis=1, keepdims=0), output=label)
    label_type = helper.np_dtype_to_tensor_dtype(labels.dtype)
    return [
        helper.make_tensor_value_info(label, label_type, ["rows"]),
        helper.make_tensor_value_info(by_class, DOUBLE, ["rows", len(labels)]),
    ], facts


def _outputs(
    graph: Graph, matrix: str, model: FittedModel, projection: Layer | None, layer: Layer
) -> str:
    """[row, output]: the decision values."""
    places = used_columns(model.columns)
    if projection is not None:
        directions, count = layer_outputs(graph, matrix, projection, places), len(projection.mixing)
        matrix = graph.op("Concat", directions, matrix, axis=1)
        places = [*range(count), *(count + place for place in places)]
    return layer_outputs(graph, matrix, layer, places)


def _labels(classes: Any) -> np.ndarray:
    """Signed integers as int64, floats as doubles, and whatever is no number as text."""
    kind = classes.dtype.kind
    if kind in "biuf":
        return classes.astype({"i": np.int64, "f": np.float64}.get(kind, classes.dtype))
    return np.array([str(label) for label in classes], object)

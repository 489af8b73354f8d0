"""A fitted model as an ONNX graph or as SQL."""

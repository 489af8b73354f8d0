"""A fitted classifier as an ONNX graph of standard operators."""

"""From frames and arrays to the columns, labels and weights that a model learns from."""

"""The solvers that fit a sum of separable functions."""

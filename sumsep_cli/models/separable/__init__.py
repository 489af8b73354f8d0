"""Garcke's sums of separable functions."""

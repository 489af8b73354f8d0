"""Ablations, learning curves and the descent of solvers."""

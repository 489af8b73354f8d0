"""Maji's additive classifier, its two solvers, and random projections."""

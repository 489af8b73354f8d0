"""Splits, jobs, workers, and the store of finished runs."""

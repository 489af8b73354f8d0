"""Metrics, summaries, tests of significance, and the published figures."""

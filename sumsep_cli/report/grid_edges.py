"""How often selection ended at an edge of its grid, and the final fit stopped unconverged."""

import pandas as pd

from sumsep_cli.bench.experiments.result import Result
from sumsep_cli.datasets.catalogue.entries import label
from sumsep_cli.report.render.table import Table
from sumsep_cli.report.render.text import ABSENT, number


def edges_table(result: Result) -> Table:
    """A row for each method, and one for all that are not baselines."""
    title = f"{result.title}. Runs (%) that chose an edge of their grid, or stopped unconverged"
    header = ["method", "edges chosen", "runs", "any edge", "unconverged"]
    table = Table(f"{result.name}-edges", title, header, labels=2, appendix=True, totals=1)
    runs = result.runs[result.runs["failure"] == ""]
    for method, own in runs.groupby("method", sort=False):
        table.add(str(method), *_shares(own))
    table.rule()
    total = "all but the baselines" if result.baselines else "all"
    table.add(total, *_shares(runs[~runs["method"].isin(result.baselines)]))
    table.notes.append(
        "An edge is the lowest or highest value of a parameter that has at least three. A choice "
        "there may mean that the grid is too narrow. Unconverged final fits are scored like any "
        "other. Failed runs are left out."
    )
    return table


def _shares(runs: pd.DataFrame) -> list[str]:
    if runs.empty:
        return [ABSENT, "0", ABSENT, ABSENT]
    counts = runs["edge"].str.split().explode().value_counts().sort_index()
    edges = ", ".join(f"{edge} {100 * count / len(runs):.0f}" for edge, count in counts.items())
    shares = (runs["edge"] != "").mean(), runs["converged"].eq(False).mean()
    return [edges or ABSENT, str(len(runs)), *(number(100 * share, 0) for share in shares)]


def unconverged_table(result: Result) -> Table:
    """By cell, as a pooled share would hide the few cells in which most fits stop early."""
    methods = [method for method in result.methods if method not in result.baselines]
    title = f"{result.title}. Final fits (%) that stopped at their limit, by data set"
    table = Table(f"{result.name}-unconverged", title, ["data set", *methods], appendix=True)
    for dataset in result.datasets:
        cells = (result.summaries().get((dataset, method)) for method in methods)
        shares = (100 * own.unconverged / own.runs if own else None for own in cells)
        table.add(label(dataset), *(number(share, 0) for share in shares))
    table.notes.append(
        "Stopping early is a regulariser too, so more sweeps need not lower the error."
    )
    return table

"""The two panels that the variants are ranked among: Meyer's methods in R, and ours in Python."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from sumsep_cli.bench.analysis import meyer_panel
from sumsep_cli.bench.analysis.meyer_panel import OVERALL, PYTHON_NAMES, R_NAMES
from sumsep_cli.bench.experiments.result import DatasetBlock, Result
from sumsep_cli.datasets.catalogue.entries import label
from sumsep_cli.evaluation.methods.method import PANELS
from sumsep_cli.report.render.cells import mean_cell
from sumsep_cli.report.render.table import Table
from sumsep_cli.report.render.text import ABSENT, number


@dataclass(frozen=True)
class Panel:
    """The methods that the variants are ranked among. Their runs must be in the same result."""

    name: str  # part of the tables' file names
    description: str
    methods: Sequence[str]
    svm: str


IN_R = Panel("meyer", "Meyer's 17 methods in R", list(R_NAMES.values()), R_NAMES["svm"])
IN_PYTHON = Panel("baselines", "our Python baselines", PANELS["classify"], "svm")


def main_blocks(result: Result) -> list[DatasetBlock]:
    return [block for block in result.blocks if block.part == "main" and not block.unavailable]


def why_not_r(*results: Result) -> str | None:
    """A note on why R's recorded errors do not serve these results; None if they do."""
    blocks = [block for result in results for block in main_blocks(result)]
    reasons = (meyer_panel.mismatch(one.dataset, one.digest, one.settings) for one in blocks)
    reason = next(filter(None, reasons), None) if blocks else "The main part has no runs"
    return reason and f"{reason}, so the ranks are not among the paper's 17 methods."


def with_r_runs(result: Result) -> Result:
    """With R's recorded runs on the sets of the main part. `why_not_r` must allow it."""
    frames = [
        meyer_panel.r_runs(one.dataset, one.digest, one.settings).assign(
            part="r", seconds=np.nan, converged=True
        )
        for one in main_blocks(result)
    ]
    return replace(result, runs=pd.concat([result.runs, *frames], ignore_index=True))


def unfitted_notes(results: Sequence[Result], methods: Sequence[str]) -> list[str]:
    """Names the methods that have a failed run, and so no part in the ranks on that set."""
    failed: dict[str, list[str]] = {}
    for result in results:
        for (dataset, method), own in result.summaries().items():
            if own.failed and method in methods:
                failed.setdefault(dataset, []).append(method)
    if not failed:
        return []
    places = "; ".join(f"{', '.join(names)} on {label(d)}" for d, names in failed.items())
    note = f"Left out of the ranks, as they could not be fitted: {places}."
    pairs = meyer_panel.published_pairs().melt("dataset")
    named = set(zip(pairs["dataset"], pairs["value"].map(R_NAMES), strict=True))
    cells = [(dataset, method) for dataset, names in failed.items() for method in names]
    if all(cell[1] in IN_R.methods and cell not in named for cell in cells):
        note += " Meyer's significant pairs do not name them on those sets either."
    return [note]


def r_beside_python(result: Result) -> Table:
    """For a result of `with_r_runs`."""
    datasets = [block.dataset for block in main_blocks(result)]
    title = f"{result.title}. Mean test error (%) of Meyer's methods in R, and of ours in Python"
    header = ["method", "language", *map(label, datasets)]
    table = Table(f"{result.name}-r", title, header, labels=2, appendix=True)
    summaries = result.summaries()
    for family in dict.fromkeys(PYTHON_NAMES.values()):
        table.rule()
        methods = {R_NAMES[name]: "R" for name, ours in PYTHON_NAMES.items() if ours == family}
        for method, language in (methods | {family: "Python"}).items():
            found = (summaries.get((dataset, method)) for dataset in datasets)
            table.add(method, language, *(mean_cell(own, spread=False) for own in found))
    versions = ", ".join(f"{name} {version}" for name, version in meyer_panel.r_versions().items())
    table.notes.append(f"On the same splits, with our grids. Recorded with {versions}.")
    return table


def pairs_in_order(results: Sequence[Result]) -> list[Table]:
    """The share of Meyer's significant pairs that each panel with runs puts in his order."""
    runs = pd.concat([result.runs for result in results])
    panels = {"R": R_NAMES, "Python": PYTHON_NAMES}
    counts = {name: meyer_panel.pair_agreement(runs, names) for name, names in panels.items()}
    counts = {name: found for name, found in counts.items() if found.loc[OVERALL, "pairs"]}
    if not counts:
        return []
    header = [title for name in counts for title in (f"pairs in {name}", "share (%)")]
    title = "The pairs that differed significantly in Meyer's study, and are in his order in ours"
    table = Table("claims-meyer-pairs", title, ["data set", *header], totals=1)
    for dataset in [*(name for result in results for name in result.datasets), OVERALL]:
        if dataset == OVERALL:
            table.rule()
        table.add(label(dataset), *(c for found in counts.values() for c in _share(found, dataset)))
    table.notes.append(
        "The order is that of our mean errors, and a tie is no agreement. A pair is left out if "
        "one of its methods failed, and in Python if it is the two forms of fda or of mda."
    )
    return [table]


def _share(counts: pd.DataFrame, dataset: str) -> list[str]:
    if dataset not in counts.index:
        return [ABSENT, ABSENT]
    row = counts.loc[dataset]
    return [f"{row['agreed']:.0f} of {row['pairs']:.0f}", number(row["share"], 1)]

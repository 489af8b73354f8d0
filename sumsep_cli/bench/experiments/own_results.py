"""The runs that `sumsep run` and `sumsep import` stored, as results to report."""

import re
from pathlib import Path

from sumsep_cli.bench.analysis.frames import stored_frame
from sumsep_cli.bench.experiments.definition import MAIN_PART
from sumsep_cli.bench.experiments.result import DatasetBlock, Result
from sumsep_cli.bench.methods.method import BASELINES, PANEL
from sumsep_cli.bench.running.store import Store


def own_results(out: Path) -> list[Result]:
    """One result per protocol, since only runs on the same splits can be compared."""
    if not Store.exists(out):
        return []
    with Store(out) as store:
        every = stored_frame(store).assign(part=MAIN_PART)
    results = []
    for protocol, runs in every.groupby("protocol", sort=False):
        # Baselines go last, because the first method is the one tested against the others.
        methods = sorted(runs["method"].unique(), key=lambda name: name in BASELINES)
        blocks = []
        for dataset, rows in runs.groupby("dataset", sort=False):
            counts = rows["method"].value_counts()
            having = {method: int(counts[method]) for method in methods if method in counts}
            ratio = float(rows["test_to_train"].iloc[0])
            blocks.append(DatasetBlock(MAIN_PART, dataset, having, protocol, test_to_train=ratio))
        name = re.sub(
            r"\W+", "-", protocol.replace("×", "x").replace("-fold cross-validation", "cv")
        )
        panel = list(PANEL) if set(PANEL) <= set(methods) else []
        title = protocol[0].upper() + protocol[1:]
        results.append(Result(name, title, blocks, baselines=panel, runs=runs))
    return results

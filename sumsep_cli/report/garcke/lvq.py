"""R's lvq with a selected codebook and with the default one, beside its place in Meyer's study."""

from collections.abc import Sequence

import pandas as pd

from sumsep_cli.bench.analysis import meyer_panel
from sumsep_cli.bench.analysis.meyer_panel import DEFAULT_LVQ, R_NAMES
from sumsep_cli.bench.experiments.result import Result
from sumsep_cli.datasets.catalogue.entries import label
from sumsep_cli.report.garcke.panels import main_blocks
from sumsep_cli.report.render.table import Table
from sumsep_cli.report.render.text import number

SIZES = {"selected": R_NAMES["lvq"], "default": DEFAULT_LVQ}


def codebook_sizes(results: Sequence[Result]) -> list[Table]:
    """For results on the splits of R's recorded runs."""
    title = "R's lvq by the size of its codebook, and the methods that beat it"
    header = ["data set", "ahead in Meyer's study"]
    header += [f"{size}: {column}" for size in SIZES for column in ("error (%)", "ahead")]
    table = Table("claims-lvq", title, header, appendix=True)
    pairs = meyer_panel.published_pairs()
    for block in (block for result in results for block in main_blocks(result)):
        runs = meyer_panel.r_runs(block.dataset, block.digest, block.settings, extras=True)
        means = runs.groupby("method")["error"].agg(lambda errors: errors.mean(skipna=False))
        if DEFAULT_LVQ in means:
            ahead = ((pairs["dataset"] == block.dataset) & (pairs["worse"] == "lvq")).sum()
            cells = (cell for method in SIZES.values() for cell in _standing(means, method))
            table.add(label(block.dataset), str(ahead), *cells)
    table.notes.append(
        "Meyer's count is of the other 16 methods that were significantly better; ours is of those "
        "with a lower mean. The ranks use the selected codebook. The default has 2 prototypes for "
        "two features, and 9 for twenty."
    )
    return [table] if table.rows else []


def _standing(means: pd.Series, method: str) -> list[str]:
    others = means.drop(list(SIZES.values()))
    return [number(means[method]), str((others < means[method]).sum())]

"""The methods that Maji's figures share, and the sets on which he tries projections."""

import numpy as np

from sumsep_cli.bench.experiments.result import Result
from sumsep_cli.datasets.catalogue.entries import label
from sumsep_cli.report.render.figures import COLOURS

LINEAR, ADDITIVE, RBF = "linear-svm", "additive", "svm"
RAND1, RAND2 = "additive-rand1", "additive-rand2"
REFERENCES = (LINEAR, ADDITIVE, RBF)
CAPTIONS = {
    LINEAR: "linear SVM",
    ADDITIVE: "piecewise linear",
    RBF: "RBF SVM",
    RAND1: "Rand 1",
    RAND2: "Rand 2",
}
COLOUR = dict(zip(CAPTIONS, COLOURS, strict=False))
WIDEST = 4


def mean_error(result: Result, dataset: str, method: str) -> float:
    """NaN where runs are absent or failed."""
    summary = result.summaries().get((dataset, method))
    return summary.mean if summary else np.nan


def rbf_lead(result: Result, dataset: str, over: str = ADDITIVE) -> float:
    return mean_error(result, dataset, over) - mean_error(result, dataset, RBF)


def share_closed(result: Result, dataset: str, method: str) -> float:
    """The part of the RBF SVM's lead over the additive model that `method` takes back."""
    return 1 - rbf_lead(result, dataset, method) / rbf_lead(result, dataset)


def widest_gaps(result: Result) -> list[str]:
    """The sets, four at most, where the RBF SVM leads the additive model most; widest first."""
    leads = {dataset: rbf_lead(result, dataset) for dataset in result.datasets}
    behind = [dataset for dataset, lead in leads.items() if lead > 0]
    return sorted(behind, key=lambda dataset: -leads[dataset])[:WIDEST]


def choice_note(result: Result) -> str:
    """Says how `widest_gaps` chose, and which sets it could not consider."""
    note = (
        "The sets are those where the RBF SVM leads the piecewise-linear model most in these runs."
    )
    unknown = [label(name) for name in result.datasets if np.isnan(rbf_lead(result, name))]
    return f"{note} Unavailable or failed: {', '.join(unknown)}." if unknown else note

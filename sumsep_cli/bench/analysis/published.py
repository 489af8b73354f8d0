"""The papers' figures, and whether a figure of ours matches them."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import yaml

from sumsep_cli.files import shipped_folder

VERDICTS = ("worse", "matches", "better")  # ascending
NARROWEST_MARGIN, WIDEST_MARGIN = 0.5, 2.0
WHOLE_PERCENT_MARGIN = 2.5
MAJI_SOLVERS = {"additive": "pegasos", "additive-pegasos": "pegasos", "additive-exact": "exact"}
MAJI_BANANA = {"linear-svm": "linear", "svm": "rbf", "rand1-6": "six_projections"}


@dataclass(frozen=True)
class Published:
    """One method's test error on one set, in percent, as a paper prints it."""

    mean: float
    margin: float
    sd: float | None = None
    median: float | None = None
    iqr: float | None = None
    rank: int | None = None
    median_rank: int | None = None

    def difference(self, ours: float) -> float:
        """From our mean as tables print it, so that a reader's subtraction agrees."""
        return round(round(ours, 2) - self.mean, 2)

    def verdict(self, ours: float) -> str:
        """NaN, the mean of a cell with a failed run, is worse."""
        difference = self.difference(ours)
        if abs(difference) <= self.margin:
            return "matches"
        return "better" if difference < 0 else "worse"


@cache
def figures() -> dict[str, dict[str, Any]]:
    """The contents of experiments/published.yaml: source, then data set."""
    path = shipped_folder("experiments") / "published.yaml"
    return yaml.safe_load(path.read_text(encoding="utf-8"))


def published(dataset: str, method: str) -> Published | None:
    """What the papers report for a method of ours on a set, given by its full name."""
    if cell := figures()["garcke"].get(dataset, {}).get(method):
        margin = min(max(2 * cell["sd"], NARROWEST_MARGIN), WIDEST_MARGIN)
        return Published(margin=margin, **cell)
    best = figures()["best_other"].get(dataset, {})
    if method == "svm" and best.get("mean_by") == "svm":
        # No sd is printed for it, so the strictest margin applies.
        return Published(best["mean"], NARROWEST_MARGIN, median=best["median"], iqr=best["iqr"])
    if method in MAJI_SOLVERS and (row := figures()["maji_figure1"].get(dataset)):
        return Published(row[MAJI_SOLVERS[method]], WHOLE_PERCENT_MARGIN)
    if method in MAJI_BANANA and (row := figures()["maji_figure3"].get(dataset)):
        return Published(row[MAJI_BANANA[method]], WHOLE_PERCENT_MARGIN)
    return None

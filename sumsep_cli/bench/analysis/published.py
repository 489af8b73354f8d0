"""The papers' figures, and whether a figure of ours differs from them.

One test gives every verdict. Besides, `sumsep check` guards each cell within a fixed margin.
"""

import math
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np
import yaml
from scipy import stats

from sumsep_cli.bench.analysis.statistics import ALPHA
from sumsep_cli.bench.analysis.summary import Summary
from sumsep_cli.evaluation.protocol import Protocol
from sumsep_cli.files import shipped_folder

VERDICTS = ("worse", "matches", "better")  # ascending
NARROWEST_MARGIN, WIDEST_MARGIN = 0.5, 2.0
WIDEST_MAJI_MARGIN = 2.5
MAJI_SOLVERS = {"additive": "pegasos", "additive-pegasos": "pegasos", "additive-exact": "exact"}
MAJI_BANANA = {"linear-svm": "linear", "svm": "rbf", "rand1-6": "six_projections"}
MEYER_NAMES = {"rforest": "rForst"}  # where the paper's name for a baseline is not ours

GARCKE, MEYER = "Garcke's Tables 1 to 3", "Baselines that Garcke quotes"
MAJI_FIGURE1, MAJI_FIGURE3 = "Maji's Figure 1", "Maji's Figure 3"


@dataclass(frozen=True)
class PaperProtocol:
    """The runs that may be held against a published figure."""

    kinds: tuple[str, ...]
    runs: int
    published_units: int  # the repeats or splits whose mean is the published figure
    has_wide_margin: bool = False  # whether the guard narrows it by our runs' spread

    def admits(self, protocol: Protocol, runs: int) -> bool:
        """Any seed will do, and either scaling; every other flag makes another protocol."""
        free = ["kind", "seed", "scale", "splits"] + ["repeats", "folds"] * (protocol.kind != "cv")
        is_plain = protocol == Protocol(**{name: getattr(protocol, name) for name in free})
        return runs == self.runs and protocol.kind in self.kinds and is_plain


_TEN_BY_TEN = PaperProtocol(("cv",), 100, 10)
PROTOCOLS = {
    GARCKE: _TEN_BY_TEN,
    MEYER: _TEN_BY_TEN,
    MAJI_FIGURE1: PaperProtocol(("splits", "official"), 5, 5, True),
    # The figure shows one fitted model, and does not say on which of Rätsch's 100 splits.
    MAJI_FIGURE3: PaperProtocol(("splits", "official"), 100, 1, True),
}


@dataclass(frozen=True)
class Published:
    """One method's test error on one set, in percent, as a paper prints it."""

    mean: float
    margin: float  # of the guard
    source: str  # a key of PROTOCOLS
    sd: float | None = None
    median: float | None = None
    iqr: float | None = None
    rank: int | None = None
    median_rank: int | None = None

    def difference(self, ours: float) -> float:
        """From our mean as tables print it, so that a reader's subtraction agrees."""
        return round(round(ours, 2) - self.mean, 2)

    @property
    def rounding(self) -> float:
        """How far the paper's own figure may lie from the one that it prints."""
        if self.source in (GARCKE, MEYER):
            return 0.005
        return 0.5 if isinstance(self.mean, int) else 0.05

    def within_margin(self, ours: float) -> str:
        """The guard's verdict. NaN, the mean of a cell with a failed run, is worse."""
        difference = self.difference(ours)
        if abs(difference) <= self.margin:
            return "matches"
        return "better" if difference < 0 else "worse"


@dataclass(frozen=True)
class JudgedCell:
    """Our runs beside the published figure, under the paper's protocol."""

    own: Summary
    paper: Published

    @property
    def difference(self) -> float:
        return self.paper.difference(self.own.mean)

    @property
    def guarded(self) -> str:
        return self.paper.within_margin(self.own.mean)

    @property
    def by_chance(self) -> float:
        """The largest difference that Welch's t-test at 5% and the paper's rounding allow.

        The units are the repeats or the splits. Where the paper prints no sd, ours stands in.
        """
        counts = np.array([self.own.groups, PROTOCOLS[self.paper.source].published_units])
        variances = np.array([self.own.sd, self.paper.sd or self.own.sd]) ** 2 / counts
        freedom = counts[0] - 1
        if self.paper.sd:
            freedom = variances.sum() ** 2 / (variances**2 / (counts - 1)).sum()
        return float(stats.t.isf(ALPHA / 2, freedom) * variances.sum() ** 0.5 + self.paper.rounding)

    @property
    def verdict(self) -> str:
        """A cell with a failed run is worse."""
        if abs(self.difference) <= round(self.by_chance, 2):
            return "matches"
        return "better" if self.difference < 0 else "worse"


@cache
def figures() -> dict[str, dict[str, Any]]:
    """The contents of experiments/published.yaml: source, then data set."""
    path = shipped_folder("experiments") / "published.yaml"
    return yaml.safe_load(path.read_text(encoding="utf-8"))


def published(dataset: str, method: str) -> Published | None:
    """What the papers report for a method of ours on a set, given by its full name.

    For Maji's figures the margin is only an upper limit, which `judge` narrows.
    """
    if cell := figures()["garcke"].get(dataset, {}).get(method):
        margin = min(max(2 * cell["sd"], NARROWEST_MARGIN), WIDEST_MARGIN)
        return Published(margin=margin, source=GARCKE, **cell)
    best = figures()["best_other"].get(dataset, {})
    if best.get("mean_by") == MEYER_NAMES.get(method, method):
        # No sd is printed for it, so the strictest margin applies. A median that several methods
        # share may not be this one's.
        named = best["median_by"] == best["mean_by"]
        spread = {"median": best["median"], "iqr": best["iqr"]} if named else {}
        return Published(best["mean"], NARROWEST_MARGIN, MEYER, **spread)
    if method in MAJI_SOLVERS and (row := figures()["maji_figure1"].get(dataset)):
        return Published(row[MAJI_SOLVERS[method]], WIDEST_MAJI_MARGIN, MAJI_FIGURE1)
    if method in MAJI_BANANA and (row := figures()["maji_figure3"].get(dataset)):
        return Published(row[MAJI_BANANA[method]], WIDEST_MAJI_MARGIN, MAJI_FIGURE3)
    return None


def judge(own: Summary, protocol: Protocol) -> JudgedCell | None:
    """None if no paper reports the cell, or if its runs or its table may not be the paper's."""
    paper = published(own.dataset, own.method)
    if paper is None or own.dataset in figures()["doubtful_data"]:
        return None
    if not PROTOCOLS[paper.source].admits(protocol, own.runs):
        return None
    if (source := PROTOCOLS[paper.source]).has_wide_margin and not own.failed:
        standard_error = own.sd * math.sqrt(1 / own.runs + 1 / source.published_units)
        margin = round(paper.rounding + 2 * standard_error, 2)
        paper = replace(paper, margin=min(margin, paper.margin))
    return JudgedCell(own, paper)

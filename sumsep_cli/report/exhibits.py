"""What a report shows: tables and pictures."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from matplotlib.figure import Figure

from sumsep_cli.bench.experiments.plan import Refit
from sumsep_cli.bench.experiments.result import Result
from sumsep_cli.report.render.figures import figure_bytes
from sumsep_cli.report.render.table import Table


@dataclass
class Picture:
    name: str  # of its files
    title: str
    figure: Figure

    @cached_property
    def png(self) -> bytes:
        return figure_bytes(self.figure)


Exhibit = Table | Picture


@dataclass(frozen=True)
class Layout:
    render: Callable[[Result], list[Exhibit]]
    # What a figure needs of fitted models, as JSON values. It is stored with the runs and comes
    # back as `Result.details`, so that rendering needs no data and fits nothing.
    details: Callable[[Refit], dict[str, Any]] | None = None
    judged: bool = True  # False where the runs are too few to be held against the papers

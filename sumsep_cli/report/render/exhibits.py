"""What a report shows: tables and pictures."""

from dataclasses import dataclass
from functools import cached_property

from matplotlib.figure import Figure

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

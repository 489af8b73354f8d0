"""The kinds of column. A new one is a subclass of `Kind`, and an entry in `KINDS`."""

from sumsep_cli.tables.columns.kinds.base import Kind
from sumsep_cli.tables.columns.kinds.category import CATEGORY
from sumsep_cli.tables.columns.kinds.date import DATE
from sumsep_cli.tables.columns.kinds.number import NUMBER
from sumsep_cli.tables.columns.kinds.text import TEXT
from sumsep_cli.tables.columns.kinds.times import CLOCK, DURATION

KINDS: tuple[Kind, ...] = (DATE, DURATION, CLOCK, NUMBER, CATEGORY)  # in the order of trying

__all__ = ["CATEGORY", "CLOCK", "DATE", "DURATION", "KINDS", "NUMBER", "TEXT", "Kind"]

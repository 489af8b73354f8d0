"""Add to a mirror folder the published files that the tests compare the shipped tables with."""

import sys
from pathlib import Path

from sumsep_cli.datasets.catalogue.downloads import fetch
from sumsep_cli.datasets.catalogue.entries import entries, sources
from sumsep_cli.files import write_atomically

for entry in entries().values():
    if entry.equals:
        write_atomically(Path(sys.argv[1], entry.equals), fetch(sources()[entry.equals]))

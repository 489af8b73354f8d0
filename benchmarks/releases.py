"""Earlier releases, which are taken from git and run in processes of their own."""

import os
import subprocess
import sys
import tarfile
from io import BytesIO
from pathlib import Path

ROOT = Path(__file__).parents[1]
LAST = "66528c8"


def unpacked(commit: str, scratch: Path) -> Path:
    parts = ["git", "archive", commit, "sumsep_cli", "data", "experiments"]
    with tarfile.open(fileobj=BytesIO(subprocess.check_output(parts, cwd=ROOT))) as archive:
        archive.extractall(scratch / commit, filter="data")
    return scratch / commit


def run(code: Path, script: str, *arguments: object, cache: Path | None = None) -> str:
    """What the script prints with the package in the folder `code`, on one thread."""
    settings = {"PYTHONPATH": str(code)} | ({"NUMBA_CACHE_DIR": str(cache)} if cache else {})
    settings |= dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
    command = [sys.executable, "-P", "-W", "ignore", "-c", script, *map(str, arguments)]
    return subprocess.check_output(command, env=os.environ | settings, text=True)

"""What a reader needs to know about where a result came from."""

import os
import platform
import subprocess
from datetime import UTC, datetime
from importlib import metadata
from pathlib import Path
from typing import Any

import joblib
from llvmlite.binding import get_host_cpu_features

PACKAGES = (
    *("sumsep", "numpy", "scipy", "pandas", "numba"),
    *("scikit-learn", "lightgbm", "interpret-core", "catboost"),
)
_VECTORS = {"avx512f": "AVX-512", "avx2": "AVX2"}


def provenance(
    command: str, seeds: list[int], wall_seconds: float, computed: int
) -> dict[str, Any]:
    """`computed` counts the runs that this command made; the others were in the store already."""
    installed = {
        package.name: package.version
        for name in PACKAGES
        for package in metadata.distributions(name=name)
    }
    return {
        "command": command,
        "date": datetime.now(UTC).isoformat(timespec="seconds"),
        "seeds": seeds,
        "wall_seconds": round(wall_seconds, 1),
        "runs_computed": computed,
        "hardware": f"{_processor()}{_vector_width()}, {joblib.cpu_count()} cores",
        "system": f"{platform.system()} {platform.machine()}",
        "versions": {"python": platform.python_version(), **installed},
    }


def git_state(definition: Path, ignoring: Path) -> dict[str, Any]:
    """The commit of the repository that holds `definition`, and whether its files differ from it.

    The folder `ignoring` is where the results go. Empty without git, a repository or a commit.
    """

    def git(*arguments: str) -> str:
        command = ["git", "--no-optional-locks", "-C", str(definition.parent), *arguments]
        return os.fsdecode(subprocess.run(command, capture_output=True, check=True).stdout)

    try:
        top, commit = git("rev-parse", "--show-toplevel", "HEAD").splitlines()
        # Nothing is listed for an ignored file, as in a virtual environment inside a repository.
        if not git("ls-files", "--cached", "--others", "--exclude-standard", definition.name):
            return {}
        status = git("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all")
    except (OSError, subprocess.CalledProcessError):
        return {}
    changed = [Path(top, line[3:]).resolve() for line in status.split("\0") if line]
    if not definition.resolve().is_relative_to(results := ignoring.resolve()):
        changed = [path for path in changed if not path.is_relative_to(results)]
    return {"git_commit": commit, "git_changes": bool(changed)}


def _processor() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    for line in cpuinfo.read_text().splitlines() if cpuinfo.exists() else []:
        if line.startswith("model name"):
            return line.partition(":")[2].strip()
    return platform.processor() or platform.machine()


def _vector_width() -> str:
    """It decides the kernels' speed, and a virtual machine's processor name does not show it."""
    features = get_host_cpu_features()
    return next((f" ({name})" for flag, name in _VECTORS.items() if features.get(flag)), "")

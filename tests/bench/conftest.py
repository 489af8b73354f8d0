"""Real `sumsep` processes, and a classifier through which a test can watch and stall them."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import chdir, suppress
from pathlib import Path

import pytest
from click.testing import CliRunner

from sumsep_cli.bench.running.store import Store
from sumsep_cli.cli.main import main

PROBE = """
import os
import time
from pathlib import Path

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from threadpoolctl import threadpool_info

FOLDER = Path({folder!r})


class Probe(ClassifierMixin, BaseEstimator):
    def fit(self, X, y):
        threads = max(pool["num_threads"] for pool in threadpool_info())
        with (FOLDER / "fits").open("a") as log:
            print(os.getpid(), threads, file=log)
        if len((FOLDER / "fits").read_text().splitlines()) > 6:
            (FOLDER / f"held-{{os.getpid()}}").touch()
            while (FOLDER / "hold").exists():
                time.sleep(0.02)
        self.cut_ = np.random.random()  # from the global generator, which each run must seed
        return self

    def predict(self, X):
        return (X[:, 0] > self.cut_).astype(int)
"""


class Bench:
    """A working folder with probe.py, in which commands are run."""

    command = ("run", "circle", "--model", "probe:Probe", "--splits", "20", "--format", "json")

    def __init__(self, folder):
        self.folder = folder
        self.processes = []
        (folder / "probe.py").write_text(PROBE.format(folder=str(folder)))

    def spawn(self, *arguments, module="sumsep_cli", env=None, **options):
        process = subprocess.Popen(
            [sys.executable, "-m", module, *arguments],
            env=os.environ | (env or {}),
            text=True,
            start_new_session=True,
            **{"cwd": self.folder, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options,
        )
        self.processes.append(process)
        return process

    def start(self, *extra, **options):
        return self.spawn(*self.command, *extra, **options)

    def start_and_stall(self, *extra):
        """Returns when two workers are stuck in a fit and every earlier run is stored."""
        (self.folder / "hold").touch()
        # A shell starts background commands with Ctrl-C ignored, and children inherit that.
        process = self.start(
            *extra, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
        )
        self.wait_until(lambda: len(self.held()) == 2 or process.poll() is not None)
        assert process.poll() is None, process.communicate()
        self.wait_until(lambda: self.stored() == len(self.fits()) - 2)
        return process

    def release(self):
        (self.folder / "hold").unlink()

    def finish(self, process, status=0):
        output, notes = process.communicate(timeout=240)
        assert process.returncode == status and "Traceback" not in notes, notes
        return output, notes

    def here(self, *extra):
        """The figures of the command, run with one job in the test's own process."""
        with chdir(self.folder):
            result = CliRunner().invoke(main, [*self.command, "--jobs", "1", *extra])
        assert result.exit_code == 0, result.output
        return self.figures(result.stdout)

    def undisturbed(self, *extra):
        return self.here("--out", "undisturbed", *extra)

    @staticmethod
    def figures(output):
        return {row["method"]: row | {"seconds": None} for row in json.loads(output)}

    def fits(self):
        """The process and the number of BLAS or OpenMP threads of each fit so far."""
        lines = (self.folder / "fits").read_text().splitlines()
        return [tuple(map(int, line.split())) for line in lines]

    def held(self):
        return [int(path.name.removeprefix("held-")) for path in self.folder.glob("held-*")]

    def stored(self):
        with Store(self.folder / "results") as store:
            return len(store.finished())

    @staticmethod
    def wait_until(condition):
        deadline = time.monotonic() + 240
        while not condition():
            assert time.monotonic() < deadline, "the condition never came true"
            time.sleep(0.05)


@pytest.fixture
def bench(tmp_path: Path):
    bench = Bench(tmp_path)
    yield bench
    for process in bench.processes:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
        process.communicate()

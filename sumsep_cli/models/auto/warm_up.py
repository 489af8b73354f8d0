"""Loading the solvers' kernels, or compiling them side by side if they are not in the cache."""

import contextlib
import os
import subprocess
import sys
from collections.abc import Iterator
from functools import cache
from typing import Any

import joblib
import numpy as np

from sumsep_cli.models.auto.adam_folds import AdamFolds
from sumsep_cli.models.auto.candidates import Problem
from sumsep_cli.models.auto.newton_path import newton_path
from sumsep_cli.models.auto.recipes import NEWTON_RECIPES, SCREENING
from sumsep_cli.models.auto.views import View
from sumsep_cli.models.inputs.columns import learn_columns
from sumsep_cli.models.kernels.compiled import on_first_compilation
from sumsep_cli.models.monitor import Monitor
from sumsep_cli.models.objectives import Mean
from sumsep_cli.models.separable.expansion import Expansion
from sumsep_cli.models.separable.knots import mixed_knots
from sumsep_cli.models.separable.shared.rows import locate_rows
from sumsep_cli.models.separable.spaces import Spaces
from sumsep_cli.tasks.splits import FOLDS, dealt_folds


@cache
def load_kernels() -> None:
    """All that `auto` can need. The other process has to start first, so it gets the less work."""
    with _in_another_process(_run_adam.__name__):
        _run_newton()
    _run_adam()


@contextlib.contextmanager
def _in_another_process(function: str) -> Iterator[None]:
    """If anything compiles here, fill the cache for `function` meanwhile.

    numba compiles under one lock, so a thread would not help. If the process fails, this one
    compiles for itself later.
    """
    helpers: list[subprocess.Popen] = []

    def start() -> None:
        if joblib.cpu_count() > 1 and not hasattr(sys, "frozen"):
            command = [sys.executable, "-P", "-c", f"import {__name__} as m; m.{function}()"]
            same_code = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
            quiet: Any = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
            with contextlib.suppress(OSError):
                helpers.append(subprocess.Popen(command, env=same_code, **quiet))

    try:
        with on_first_compilation(start):
            yield
        for helper in helpers:
            helper.wait()
    finally:
        for helper in helpers:
            helper.kill()


def _tiny_problem() -> tuple[Problem, Spaces, np.ndarray, np.random.Generator]:
    y, rng = np.arange(8.0), np.random.default_rng(0)
    (columns, matrix), objective = learn_columns(y[:, None]), Mean.of(y, np.ones(8))
    problem = Problem(objective, np.ones(8), dealt_folds(objective.strata, rng), Monitor())
    return problem, mixed_knots(columns, matrix, [0]), matrix, rng


def _run_adam() -> None:
    problem, spaces, matrix, rng = _tiny_problem()
    view = View.whole(locate_rows(spaces, matrix, problem.weights), np.zeros(1))
    fits = AdamFolds(problem, [view] * FOLDS, SCREENING, 1, rng)
    fits.fit(0)
    problem.objective.losses(fits.held_out)


def _run_newton() -> None:
    problem, spaces, matrix, rng = _tiny_problem()
    next(newton_path(problem, spaces, matrix, NEWTON_RECIPES, 1, 1, rng))
    Expansion(spaces, np.full(2, 0.5), np.ones((2, 1)), np.ones((1, 1)), np.ones(1)).values(matrix)

"""Every loss's derivatives, and the recipe for adding one."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from scipy.optimize import minimize

import sumsep_cli
from benchmarks import plain_numpy
from sumsep_cli.models.kernels.losses import LOSSES, Loss, loss_table

MARGINS = np.append(np.random.default_rng(0).normal(0.5, 1, 600), [-800, 800])
NEW_LOSS = """
@_loss("sh")
def squared_hinge(margin: Any, h: float) -> Terms:
    gap = larger(1.0 - margin, 0.0)
    curvature = if_less(0.0, gap, 2.0, 0.0)
    return gap * gap, -2.0 * gap, curvature, curvature
"""
FIT = """
import json, sys
from sumsep_cli import SumSepClassifier

X, y = json.load(sys.stdin)
for solver in ("newton", "trust"):
    model = SumSepClassifier(1, 2, 0.01, "sh", solver=solver, tol=1e-6, scale=False, random_state=0)
    values = model.fit(X, y).decision_function(X).tolist()
    print(json.dumps([values, model.objective_, hasattr(model, "predict_proba")]))
"""


@pytest.mark.parametrize("name", LOSSES)
def test_slope_and_curvature_equal_finite_differences(name):
    loss = Loss.named(name)
    above, below = (loss_table(loss, MARGINS + step) for step in (1e-6, -1e-6))
    np.testing.assert_allclose(
        loss_table(loss, MARGINS)[1:], (above - below)[:2] / 2e-6, rtol=1e-5, atol=1e-5
    )


@pytest.mark.parametrize("name", ["ll", "hh"])
def test_the_papers_losses_equal_their_equations(name):
    table = loss_table(Loss.named(name, h=0.2), MARGINS)
    np.testing.assert_allclose(table[:2], plain_numpy.loss(name, MARGINS, 0.2), atol=1e-12)


def test_a_loss_added_by_the_documented_recipe_is_the_one_that_is_minimised(tmp_path):
    package = tmp_path / "sumsep_cli"
    shutil.copytree(
        Path(sumsep_cli.__file__).parent, package, ignore=shutil.ignore_patterns("__pycache__")
    )
    source = package / "models/kernels/losses.py"
    text = source.read_text(encoding="utf-8").replace("class Loss(", f"{NEW_LOSS}\nclass Loss(")
    source.write_text(text, encoding="utf-8")
    rng = np.random.default_rng(0)
    x = rng.random(200)
    signs = np.sign(np.sin(6 * x) + rng.normal(0, 0.4, 200))
    done = subprocess.run(
        [sys.executable, "-c", FIT],
        input=json.dumps([x[:, None].tolist(), signs.tolist()]),
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(tmp_path), "NUMBA_OPT": "0"},  # compiles sooner
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr

    # With one feature and one term the problem is convex, so there is one right answer.
    basis = plain_numpy.tents(x, 2)

    def objective(c):
        loss = (np.maximum(0, 1 - signs * (basis @ c)) ** 2).mean()
        return loss + 0.01 * plain_numpy.slope_weights(2) @ c**2

    best = minimize(objective, np.zeros(5))
    newton, trust = map(json.loads, done.stdout.splitlines())
    for values, reached, has_probabilities in (newton, trust):
        np.testing.assert_allclose(values, basis @ best.x, atol=2e-3)
        assert reached == pytest.approx(best.fun, rel=1e-5)
        assert not has_probabilities

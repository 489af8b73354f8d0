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
from sklearn.metrics import mean_pinball_loss, mean_tweedie_deviance

import sumsep_cli
from benchmarks import plain_numpy
from sumsep_cli.models.kernels.losses import LOSSES, Loss, loss_table

MARGINS = np.append(np.random.default_rng(0).normal(0.5, 1, 600), [-800, 800])
SIGNS = np.resize([1.0, -1.0], len(MARGINS))
AMOUNTS, RAW = np.random.default_rng(1).poisson(2, 600) * 0.7, MARGINS[:600]
NEW_LOSS = """
@_loss("sh")
def squared_hinge(y: Any, raw: Any, loss: "Loss") -> LossTerms:
    gap = larger(1.0 - y * raw, 0.0)
    curvature = if_less(0.0, gap, 2.0, 0.0)
    return gap * gap, -2.0 * y * gap, curvature, curvature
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


@pytest.mark.parametrize(
    ("loss", "y", "raw"),
    [
        *((Loss.named(name), SIGNS, MARGINS) for name in LOSSES),
        (Loss.named("squared"), AMOUNTS, RAW),
        *((Loss.named("pinball", 0.3, quantile), AMOUNTS, RAW) for quantile in (0.1, 0.5)),
        *((Loss.named("tweedie", shape=power), AMOUNTS, RAW) for power in (1, 1.4, 2)),
    ],
)
def test_slope_and_curvature_equal_finite_differences(loss, y, raw):
    above, below = (loss_table(y, raw + step, loss) for step in (1e-6, -1e-6))
    table = loss_table(y, raw, loss)
    np.testing.assert_allclose(table[1:3], (above - below)[:2] / 2e-6, rtol=1e-5, atol=1e-5)
    assert (table[3] >= table[2]).all()


@pytest.mark.parametrize("name", ["ll", "hh"])
def test_the_papers_losses_equal_their_equations(name):
    value, slope = loss_table(SIGNS, SIGNS * MARGINS, Loss.named(name, h=0.2))[:2]
    expected = plain_numpy.loss(name, MARGINS, 0.2)
    np.testing.assert_allclose([value, SIGNS * slope], expected, atol=1e-12)


@pytest.mark.parametrize("power", [0, 1, 1.2, 1.9, 2])
def test_the_losses_of_means_are_half_of_scikit_learns_deviances(power):
    y, loss = AMOUNTS + (power == 2), Loss.named("tweedie" if power else "squared", shape=power)
    deviance = mean_tweedie_deviance(y, np.exp(RAW) if power else RAW, power=power)
    assert loss_table(y, RAW, loss)[0].mean() == pytest.approx(deviance / 2)


@pytest.mark.parametrize("quantile", [0.1, 0.5, 0.9])
def test_the_pinball_loss_with_a_sharp_corner_is_scikit_learns(quantile):
    ours = loss_table(AMOUNTS, RAW, Loss.named("pinball", 1e-9, quantile))[0].mean()
    assert ours == pytest.approx(mean_pinball_loss(AMOUNTS, RAW, alpha=quantile))


@pytest.mark.slow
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

"""Each test spoils what the code does, leaves the results alone, and expects `check` to fail."""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from click.testing import CliRunner
from sklearn.ensemble import RandomForestClassifier
from sklearn.svm import SVC

from sumsep_cli.cli.main import main
from sumsep_cli.datasets.catalogue import generators
from sumsep_cli.evaluation import fit_and_score as selection
from sumsep_cli.evaluation import preparation
from sumsep_cli.evaluation.methods import default_grid
from sumsep_cli.evaluation.methods.baselines import panel
from sumsep_cli.evaluation.methods.method import _BASELINES
from sumsep_cli.models.estimators.sumsep_classifier import SumSepClassifier
from sumsep_cli.models.kernels.losses import Loss
from sumsep_cli.tasks.calibration import Sigmoid

EXPERIMENTS = {
    "ours": "[{name: ours, params: {loss: ll, reg: global, rank: 2}}]",
    "svm": "[{model: svm, name: svm, params: {gamma: 0.05}}]",
    "forest": "[{model: rforest, name: forest, params: {n_estimators: 5, max_features: 1}}]",
}


def sumsep(*arguments):
    return CliRunner().invoke(main, [*map(str, arguments), "--jobs", "1"], catch_exceptions=False)


@pytest.fixture(scope="module")
def check(tmp_path_factory):
    """Gives the failures that `check` prints for one experiment."""
    folder = tmp_path_factory.mktemp("mutations")
    for name, methods in EXPERIMENTS.items():
        path = folder / f"{name}.yaml"
        path.write_text(f"protocol: {{splits: 20}}\ndatasets: [circle]\nmethods: {methods}\n")
    assert sumsep("reproduce", *folder.glob("*.yaml"), "--out", folder / "out").exit_code == 0

    def failures(name):
        done = sumsep("check", folder / "out" / name, "--strict")
        assert done.exit_code == ("FAILED" in done.stdout)
        return done.stdout.partition("FAILED")[2]

    return failures


def change_family(monkeypatch, name, **parts):
    monkeypatch.setitem(families := _BASELINES["classify"], name, replace(families[name], **parts))


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_nothing_spoiled(check, name):
    assert not check(name)


def test_only_the_rounding_differs(check, monkeypatch):
    noise, scaled = np.random.default_rng(0), preparation._scaled
    fit = SumSepClassifier.fit
    monkeypatch.setattr(preparation, "_scaled", lambda *given: np.nextafter(scaled(*given), 0.5))
    monkeypatch.setattr(
        SumSepClassifier, "fit", lambda me, X, y: fit(me, X * (1 - 1e-6 * noise.random(X.shape)), y)
    )
    assert not check("ours")


def test_a_default_grid_of_ours(check, monkeypatch):
    decades = default_grid._decades
    monkeypatch.setattr(default_grid, "_decades", lambda first, last: decades(first, last + 1))
    assert "ours on meyer/circle: the grid of lam was [0.001, " in check("ours")


def test_a_default_parameter_of_ours(check, monkeypatch):
    monkeypatch.setitem(SumSepClassifier.__init__.__kwdefaults__, "tol", 0.5)
    assert "ours on meyer/circle: tol was" in check("ours")


def test_a_baselines_grid(check, monkeypatch):
    change_family(monkeypatch, "svm", grid=lambda *at: panel.svm_grid(*at) | {"C": [0.25, 1.0]})
    assert "1024.0] and is now [0.25, 1.0]" in check("svm")


def test_a_baselines_fixed_parameter(check, monkeypatch):
    change_family(monkeypatch, "svm", make=partial(SVC, tol=0.5))
    assert "svm on meyer/circle: tol was not set and is now 0.5" in check("svm")


def test_a_baselines_fit(check, monkeypatch):
    fit = RandomForestClassifier.fit
    monkeypatch.setattr(RandomForestClassifier, "fit", lambda me, X, y: fit(me, X[::3], y[::3]))
    assert "forest on meyer/circle: the error of 20 refits moved by +" in check("forest")


def test_our_fit(check, monkeypatch):
    fit = SumSepClassifier.fit
    monkeypatch.setattr(SumSepClassifier, "fit", lambda me, X, y: fit(me, X[::5], y[::5]))
    assert "ours on meyer/circle: the error of 20 refits moved by +" in check("ours")


def test_a_fit_that_raises(check, monkeypatch):
    monkeypatch.setattr(SVC, "fit", lambda *_: 1 / 0)
    assert "svm on meyer/circle now fails: ZeroDivisionError" in check("svm")


@pytest.mark.parametrize("name", ["ours", "svm"])
def test_the_selection_rule(check, monkeypatch, name):
    error = selection.badness
    monkeypatch.setattr(selection, "badness", lambda *given: -error(*given)[0])
    report = check(name)
    assert f"{name} with selection: the error of 20 runs moved by +" in report
    assert "refits moved" not in report


def test_the_scaling(check, monkeypatch):
    scaled = preparation._scaled
    on_all_rows = lambda values, _: scaled(values, np.arange(len(values)))  # noqa: E731
    monkeypatch.setattr(preparation, "_scaled", on_all_rows)
    assert "the first split has other values" in check("ours")


def test_a_baselines_own_scaling(check, monkeypatch):
    change_family(monkeypatch, "svm", transform=None)
    assert "svm on meyer/circle: the error of" in check("svm")


def test_a_generator(check, monkeypatch):
    def smaller_circle(n_rows, random):
        X, _ = generators.circle(n_rows, random)
        return X, ((X**2).sum(axis=1) > 0.63).astype(np.int64)

    monkeypatch.setitem(generators.GENERATORS, "circle", smaller_circle)
    assert "the first split has other values" in check("forest")


def test_a_loss(check, monkeypatch):
    """The kernels minimise the hinge loss where the logistic one is asked for."""
    named = Loss.named
    monkeypatch.setattr(Loss, "named", lambda name, h=0.05: named("hh", h))
    assert "selection chose other parameters in" in check("ours")


def test_a_loss_that_has_lost_its_shape(check, monkeypatch):
    """A hinge whose bend is so wide that it is nearly a straight line."""
    named = Loss.named
    monkeypatch.setattr(Loss, "named", lambda name, h=0.05: named("hh", 1000))
    assert "ours over all sets: the log loss of 20 runs moved by +" in check("ours")


def test_the_probabilities_alone(check, monkeypatch):
    monkeypatch.setattr(Sigmoid, "fit", lambda *_: Sigmoid(0.1, np.zeros(2)))
    report = check("svm")
    assert "the log loss of 20 runs moved by +" in report and "the error of" not in report

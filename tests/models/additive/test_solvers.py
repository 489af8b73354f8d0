"""Both solvers against the problem's definition, written with dense matrices."""

import numpy as np
import pytest
from scipy.linalg import block_diag

from benchmarks.pegasos import solve_with_cvxpy
from sumsep_cli.datasets.loading import open_dataset
from sumsep_cli.errors import InputError
from sumsep_cli.evaluation.dataset_splits import Splits
from sumsep_cli.evaluation.protocol import Protocol
from sumsep_cli.models.additive import exact as additive_exact
from sumsep_cli.models.additive import pegasos
from sumsep_cli.models.additive.settings import default_grid
from sumsep_cli.models.estimators.additive import AdditiveClassifier

K = 10
KNOTS = np.linspace(0, 1, K + 1)
GRID = [1.0, *default_grid({"projection": "rand1"}, 200, 4)["lam"]]


def sample(seed, rows=150, features=4):
    rng = np.random.default_rng(seed)
    X = rng.random((rows, features))
    X[:2] = [[0], [1]]
    X[:, -1] = X[:, -1].round()
    return X, (np.sin(6 * X[:, 0]) + X[:, 1] + rng.normal(0, 0.4, rows) > 0.6).astype(int)


def objective(model, X, y, weights=None):
    """From predictions alone: each function's knot values are read by moving one feature."""
    roughness = 0.0
    for feature in range(X.shape[1]):
        probes = np.zeros((K + 1, X.shape[1]))
        probes[:, feature] = KNOTS
        roughness += K * np.sum(np.diff(model.decision_function(probes)) ** 2)
    hinge = np.maximum(0, 1 - (2 * y - 1) * model.decision_function(X))
    return model.lam / 2 * roughness + np.average(hinge, weights=weights)


def encode(X):
    tents = [np.interp(x, KNOTS, unit) for x in X.T for unit in np.eye(K + 1)]
    return np.transpose(tents) / np.sqrt(K)


def plain_pegasos(X, y, lam, batches):
    rows = encode(X) * (2 * y - 1)[:, None]
    difference = np.diff(np.eye(K + 1), axis=0)
    H = block_diag(*[difference.T @ difference] * X.shape[1])
    w, path = np.zeros(len(H)), []
    for t, batch in enumerate(batches, 1):
        eta = 1 / (lam * t)
        violators = rows[batch][rows[batch] @ w < 1]
        v = w - eta * lam * H @ w + eta / len(batch) * violators.sum(axis=0)
        w = v / np.sqrt(max(1, lam * v @ H @ v))
        path.append(w)
    return np.mean(path[len(path) // 2 :], axis=0)


@pytest.mark.parametrize("lam", GRID)
@pytest.mark.parametrize("weighted", [False, True])
def test_exact_reaches_cvxpys_optimum(lam, weighted):
    X, y = sample(1)
    weights = np.random.default_rng(2).lognormal(0, 2, len(y)) if weighted else None
    model = AdditiveClassifier(lam=lam, solver="exact").fit(X, y, weights)
    assert model.converged_
    optimum = solve_with_cvxpy(X, y, lam, weights)
    assert objective(model, X, y, weights) == pytest.approx(optimum, rel=1e-5)


@pytest.mark.parametrize("name", ["banana", "flare_solar", "heart", "thyroid", "titanic"])
def test_exact_reaches_cvxpys_optimum_on_real_data(mirror, name):
    split = Splits(open_dataset(f"raetsch/{name}"), Protocol(kind="splits", seed=1))[0]
    X, y = split.train.X, split.train.task.y
    for lam in GRID:
        model = AdditiveClassifier(lam=lam, solver="exact").fit(X, y)
        assert objective(model, X, y) == pytest.approx(solve_with_cvxpy(X, y, lam), rel=1e-4)


@pytest.mark.parametrize("lam", [1e-1, 1e-4])
def test_pegasos_takes_the_steps_of_the_plain_version(lam):
    X, y = sample(3)
    model = AdditiveClassifier(lam=lam, steps=300, batch_size=8, random_state=4).fit(X, y)
    w = plain_pegasos(X, y, lam, np.random.default_rng(4).integers(len(y), size=(300, 8)))
    assert model.converged_ == (objective(model, X, y) < 1)
    others = np.random.default_rng(5).random((50, X.shape[1]))
    np.testing.assert_allclose(model.decision_function(others), encode(others) @ w, atol=1e-8)


def test_drawing_batches_in_pieces_changes_nothing(monkeypatch):
    X, y = sample(6)
    whole = AdditiveClassifier(random_state=1).fit(X, y)
    monkeypatch.setattr(pegasos, "_DRAWS_AT_ONCE", 8 * 7)
    np.testing.assert_allclose(
        AdditiveClassifier(random_state=1).fit(X, y).coef_, whole.coef_, atol=1e-9
    )


@pytest.mark.parametrize("lam", [1e-2, 1e-3, 1e-4])
@pytest.mark.parametrize("weighted", [False, True])
def test_pegasos_approaches_the_optimum(lam, weighted):
    X, y = sample(7)
    weights = 1.0 + 3 * y if weighted else None
    optimum = solve_with_cvxpy(X, y, lam, weights)

    def excess(steps):
        fits = [AdditiveClassifier(lam=lam, steps=steps, random_state=seed) for seed in (1, 2, 3)]
        return np.mean([objective(m.fit(X, y, weights), X, y, weights) for m in fits]) / optimum - 1

    few, more, many = excess(100), excess(2_000), excess(40_000)
    assert few > more > many > 0
    assert many < 0.02


def test_exact_says_when_it_gives_up(monkeypatch):
    monkeypatch.setattr(additive_exact, "_MAX_ITERATIONS", 2)
    assert not AdditiveClassifier(solver="exact").fit(*sample(8)).converged_


def test_exact_refuses_a_system_beyond_its_limit():
    with pytest.raises(InputError, match=r"up to 10,000 weights.*pegasos"):
        AdditiveClassifier(segments=1000, solver="exact").fit(*sample(9, features=12))


@pytest.mark.parametrize("seed", range(25))
def test_exact_converges_on_awkward_problems(seed):
    rng = np.random.default_rng(seed)
    rows, features = rng.integers(2, 80), rng.integers(1, 8)
    X = rng.standard_cauchy((rows, features)).round(rng.integers(0, 3))
    X = np.hstack([X, X[:, :1]])
    y = np.r_[0, 1, rng.random(rows - 2) < rng.random()]
    model = AdditiveClassifier(int(rng.integers(1, 30)), 10 ** rng.uniform(-12, 6), "exact")
    assert model.fit(X, y, rng.lognormal(0, 3, rows)).converged_
    assert np.isfinite(model.decision_function(X)).all()

import numpy as np
import pytest
from scipy.spatial import KDTree
from scipy.stats import norm

from sumsep_cli.datasets.catalogue.generators import GENERATORS, draw

A = 2 / np.sqrt(20)


@pytest.mark.parametrize("name", sorted(set(GENERATORS) - {"circle"}))
@pytest.mark.parametrize("n_rows", [1, 2, 7, 200])
def test_classes_are_equal_in_size(name, n_rows):
    X, y = draw(name, n_rows, 1)
    assert len(X) == n_rows
    assert y.sum() == n_rows // 2


@pytest.mark.parametrize("name", GENERATORS)
def test_rows_are_shuffled(name):
    assert 0.4 < draw(name, 1000, 1)[1][:500].mean() < 0.6


def test_the_circle_covers_half_of_the_square():
    X, y = draw("circle", 20_000, 1)
    assert y.mean() == pytest.approx(0.5, abs=0.01)
    assert np.hypot(*X[y == 0].T).max() == pytest.approx(np.sqrt(2 / np.pi), abs=1e-3)
    assert abs(X).max() <= 1


def test_spirals_lie_at_the_stated_distance_from_their_curves():
    X, y = draw("spirals", 4000, 1)
    w = np.linspace(0, 1, 5000)[:, None]
    curve = (2 * w + 1) / 3 * np.hstack([np.cos(2 * np.pi * w), np.sin(2 * np.pi * w)])
    for points in (X[y == 0], -X[y == 1]):
        distances = KDTree(curve).query(points)[0]
        assert np.sqrt(np.mean(distances**2)) == pytest.approx(0.05, abs=0.002)


def test_twonorm_has_its_bayes_error():
    X, y = draw("twonorm", 50_000, 1)
    assert np.mean((X.sum(axis=1) < 0) != y) == pytest.approx(norm.cdf(-2), abs=0.002)


@pytest.mark.parametrize(
    ("name", "code", "mean", "covariance"),
    [
        ("threenorm", 0, 0, np.eye(20) + A**2),
        ("threenorm", 1, np.tile([A, -A], 10), np.eye(20)),
        ("ringnorm", 0, 0, 4 * np.eye(20)),
        ("ringnorm", 1, A / 2, np.eye(20)),
    ],
)
def test_moments(name, code, mean, covariance):
    X, y = draw(name, 60_000, 1)
    np.testing.assert_allclose(X[y == code].mean(axis=0), mean, atol=0.04)
    np.testing.assert_allclose(np.cov(X[y == code].T), covariance, atol=0.1)

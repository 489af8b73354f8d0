import tracemalloc
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from sumsep_cli import AdditiveClassifier, SumSepClassifierCV
from sumsep_cli.models.explain import variances
from sumsep_cli.models.explain.variances import Variances
from tests.models.explain.planted import averaged, model_of, on_grid, random_expansion


@pytest.mark.parametrize(("outputs", "parts", "unused"), [(1, 0, 0.3), (3, 2, 0.3), (2, 0, 0.8)])
def test_variances_are_those_of_the_full_grid(outputs, parts, unused, monkeypatch):
    monkeypatch.setattr(variances, "_LARGEST_TILE", 4)
    expansion = random_expansion(6, 18, outputs, parts=parts, unused=unused)
    expansion.factors[:, ::2] -= expansion.means()[expansion.spaces.feature, ::2] * np.repeat(
        [[0], [1], [1], [0], [0], [0]], 3, axis=0
    )  # factors of mean 0
    grid, masses = on_grid(expansion)
    own = [[0, *range(6 - parts, 6)], *([i] for i in range(1, 6 - parts))]

    def centred(values, player):
        return values - averaged(values, masses, own[player])

    def mean_square(values):
        return averaged(np.broadcast_to(values, grid.shape) ** 2, masses, range(6)).mean()

    found = Variances(expansion)
    totals = [mean_square(centred(grid, player)) for player in range(len(own))]
    np.testing.assert_allclose(found.totals(), totals, rtol=1e-10)
    for a, b, variance in zip(*found.pairs(), strict=True):
        pair = averaged(grid, masses, set(range(6)) - {*own[a], *own[b]})
        assert variance == pytest.approx(mean_square(centred(centred(pair, a), b)), abs=1e-10)


def test_planted_interactions_come_first():
    rng = np.random.default_rng(1)
    X = pd.DataFrame(rng.uniform(-1, 1, (900, 6)), columns=list("abcdef"))
    X["f"] = np.where(X.f > 0, "on", "off")
    y = 6 * X.b * X.d + 2 * X.a * np.where(X.f == "on", 1, -1) + 3 * X.c > rng.logistic(size=900)
    model = SumSepClassifierCV(random_state=1).fit(X, y)
    pairs = model.interactions(top=3)
    assert list(pairs) == ["first", "second", "strength"]
    assert list(pairs["first"] + pairs["second"])[:2] == ["bd", "af"]
    assert pairs.strength[2] < pairs.strength[1] / 2
    assert model.feature_importances_.argmin() == 4
    assert AdditiveClassifier(random_state=1).fit(X, y).interactions().empty
    with pytest.raises(ValueError, match="top must be a whole number"):
        model.interactions(top=0)


def test_a_pair_is_found_among_a_thousand_columns_in_little_memory():
    expansion = random_expansion(1000, 400, spread=0.02, unused=0)
    factors = expansion.factors.reshape(1000, 3, 400).copy()
    term, column = np.meshgrid(np.arange(400), np.arange(1000))
    factors.swapaxes(1, 2)[column // 50 != term // 20] = 1
    factors[:, :, 0] = 1
    factors[[17, 940], :, 0] = [-3, 0, 3]
    model = model_of(replace(expansion, factors=factors.reshape(-1, 400), mixing=np.ones((400, 1))))
    tracemalloc.start()
    best = model.interactions(top=1).iloc[0]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (best["first"], best["second"]) == ("x17", "x940")
    assert peak < 1000 * 400 * 400 * 8 / 8  # an eighth of all columns' covariances

"""High effort, local terms and the user's own folds."""

import pickle
import time
from itertools import combinations
from math import comb

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from sklearn.metrics import log_loss
from sklearn.model_selection import GroupKFold, KFold, ShuffleSplit, TimeSeriesSplit

from sumsep_cli import InputError, SumSepClassifierCV, SumSepRegressorCV, load_model
from sumsep_cli.models.auto import recipes, search
from sumsep_cli.models.auto.folds import given_folds
from sumsep_cli.models.fitted import fitted_model
from sumsep_cli.models.inputs.columns import learn_columns
from sumsep_cli.models.separable.expansion import Expansion
from sumsep_cli.models.separable.knots import among, mixed_knots
from tests.onnx_runs import open_session
from tests.sql_runs import open_database

RNG = np.random.default_rng(0)
X = pd.DataFrame(RNG.random((400, 3)), columns=[*"abc"]).assign(d=RNG.choice([*"uvw"], 400))
Y = (X.a + np.sin(5 * X.b) * (X.d == "u") + 0.2 * RNG.normal(size=400)).to_numpy()


def revisited(n_rows, seed):
    """Many places, each with an effect of its own, and rows that lie close to one."""
    places, rng = np.random.default_rng(0).random((500, 4)), np.random.default_rng(seed)
    own = places[rng.integers(500, size=n_rows)]
    table = pd.DataFrame(own[:, :3] + 0.006 * rng.normal(size=(n_rows, 3)), columns=[*"abc"])
    return table, 2 * own[:, :3].sum(axis=1) + 4 * own[:, 3] + 0.1 * rng.normal(size=n_rows)


def test_a_coarse_model_is_the_same_on_the_fine_knots():
    columns, matrix = learn_columns(X.assign(c=X.c.mask(X.a < 0.2)))
    fine = mixed_knots(columns, matrix, [5] * 4)
    coarse = among(mixed_knots(columns, matrix, [2] * 4), fine, columns).only(np.array([0, 2, 3]))
    factors, rest = RNG.normal(size=(coarse.n_states, 3)), (np.ones((3, 1)), np.zeros(1))
    own = Expansion(coarse, np.zeros(coarse.n_states), factors, *rest)
    lifted = Expansion(fine, np.zeros(fine.n_states), fine.factors_from(coarse, factors), *rest)
    np.testing.assert_allclose(lifted.values(matrix), own.values(matrix), atol=1e-12)


def test_high_effort_keeps_constraints_explanations_and_exports(tmp_path):
    model = SumSepRegressorCV(effort="high", monotonic_cst={"a": 1}, random_state=0).fit(X, Y)
    predicted = model.predict(X)
    assert len(set(model.expansion_.folds)) == 8 and model.score(X, Y) > 0.8
    assert (model.predict(X.assign(a=X.a + 0.05)) >= predicted - 1e-9).all()
    np.testing.assert_allclose(model.explain(X).sum(axis=1), predicted, atol=1e-9)
    model.to_onnx(tmp_path / "m.onnx")
    [graph] = open_session(tmp_path / "m.onnx").run(None, model.onnx_inputs(X))
    with open_database("duckdb") as database:
        query = database.score(model.to_sql(), X).prediction
    np.testing.assert_allclose([graph, query], [predicted] * 2, atol=1e-9)


def test_high_effort_varies_its_recipes_until_the_time_limit(monkeypatch):
    rounds, vary = [], search.Search._with_variations

    def counted(self, racers):
        rounds.append(len(racers))
        if len(rounds) == 2:
            self.problem.monitor.end = time.monotonic()
        return vary(self, racers)

    monkeypatch.setattr(search.Search, "_with_variations", counted)
    monkeypatch.setattr(recipes, "FURTHER_RECIPES", recipes.FURTHER_RECIPES[:1])
    model = SumSepRegressorCV(effort="high", time_limit=1e6, random_state=0).fit(X[:70], Y[:70])
    assert len(rounds) == 2 and rounds[1] > rounds[0] and model.score(X, Y) > 0.5


def test_high_effort_returns_a_model_in_no_time():
    model = SumSepRegressorCV(effort="high", time_limit=0.001, random_state=0).fit(X, Y)
    assert np.isfinite(model.predict(X)).all()


@pytest.mark.filterwarnings("ignore:X does not have valid feature names")
@pytest.mark.parametrize("classes", [0, 2, 3])
def test_local_terms_learn_near_repeats_and_still_add_up(classes, tmp_path):
    (known, y), (new, truth) = revisited(1200, 1), revisited(300, 2)
    kind = SumSepClassifierCV if classes else SumSepRegressorCV
    if classes:
        cuts = np.quantile(y, np.arange(1, classes) / classes)
        y, truth = np.digitize(y, cuts), np.digitize(truth, cuts)
    plain, local = (kind(local_terms=on, random_state=0).fit(known, y) for on in (False, True))

    def loss(model):
        return (
            log_loss(truth, model.predict_proba(new))
            if classes
            else np.std(model.predict(new) - truth)
        )

    assert loss(local) < 0.9 * loss(plain)
    raw = local._raw(new)
    np.testing.assert_allclose(local.explain(new).sum(axis=1), raw.max(axis=1), atol=1e-9)
    np.testing.assert_array_equal(local._raw(csr_array(new.to_numpy())), raw)
    local.save(tmp_path / "m.json")
    for copy in (load_model(tmp_path / "m.json"), pickle.loads(pickle.dumps(local))):
        np.testing.assert_array_equal(copy._raw(new), raw)
    for export in (local.to_sql, lambda: local.to_onnx(tmp_path / "m.onnx")):
        with pytest.raises(InputError, match="local terms"):
            export()


def test_local_contributions_are_shapley_values():
    known, y = revisited(600, 1)
    model = SumSepRegressorCV(local_terms=True, random_state=0).fit(known, y)
    terms, row = fitted_model(model).local[0], model._read(known[:1] + 0.001)
    [(_, [near], [factors])], players = terms._blocks(row, 1), range(3)

    def worth(known):
        return (
            np.where(np.isin(players, known), factors, terms._usual).prod(1)
            @ terms.heights[near, 0]
        )

    expected = [
        sum(
            (worth([*others, i]) - worth(others)) / (3 * comb(2, size))
            for size in players
            for others in combinations(set(players) - {i}, size)
        )
        for i in players
    ]
    np.testing.assert_allclose(terms.contributions(row, np.zeros((1, 1), int), 1)[0, 0], expected)


def test_local_terms_are_not_chosen_on_noise_or_on_a_rows_own_group():
    known, y = revisited(900, 1)
    model = SumSepRegressorCV(local_terms=True, random_state=0)
    assert not fitted_model(model.fit(known, RNG.permutation(y))).local
    place = np.random.default_rng(1).integers(500, size=900)
    assert not fitted_model(model.fit(known, y, groups=place)).local


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"effort": "hihg"}, "Did you mean 'high'"),
        ({"local_terms": "yes"}, "True or False"),
        ({"local_terms": True, "monotonic_cst": {"a": 1}}, "no constraint could hold"),
        ({"local_terms": True, "interaction_cst": "pairwise"}, "no constraint could hold"),
        ({"cv": [([0, 1, 2], [2, 3])]}, "other rows to score"),
        ({"cv": [([0, 1], [400])]}, "indices of the 400 rows"),
        ({"cv": [([0, 1], [])]}, "cv"),
        ({"cv": []}, "from 1 to 100 splits"),
    ],
)
def test_what_cannot_hold_is_refused(params, message):
    with pytest.raises(InputError, match=message):
        SumSepRegressorCV(**params).fit(X, Y)


@pytest.mark.parametrize(
    ("cv", "scored"),
    [
        (3, 400),
        (KFold(5, shuffle=True, random_state=0), 400),
        (GroupKFold(18), 400),
        (TimeSeriesSplit(3), 300),
        (ShuffleSplit(1, test_size=80, random_state=0), 80),
        ([(np.arange(300), np.arange(300, 400))], 100),
    ],
)
@pytest.mark.filterwarnings("ignore:The groups parameter is ignored")
def test_any_splitter_or_pairs_of_indices(cv, scored, tmp_path):
    model = SumSepRegressorCV(cv=cv, rank=4, random_state=0).fit(X, Y, groups=np.arange(400) // 5)
    assert model.cv_scores_["rows"] == scored and model.score(X, Y) > 0.75
    model.save(tmp_path / "m.json")
    np.testing.assert_array_equal(load_model(tmp_path / "m.json").predict(X), model.predict(X))


def test_indices_count_the_rows_of_weight_zero_too():
    folds = given_folds([([0, 1], [2, 3]), ([2, 3], [0, 1])], np.array([1, 0, 1, 1], bool))
    assert folds.held_out.tolist() == [0, 1, 1] and folds.training.tolist()[0] == [0, 1, 1]

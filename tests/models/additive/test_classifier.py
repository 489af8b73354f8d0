import json
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from sumsep_cli.errors import ColumnWarning, InputError
from sumsep_cli.models.additive.projection import RandomProjection
from sumsep_cli.models.additive.settings import default_grid
from sumsep_cli.models.estimators.additive import AdditiveClassifier
from sumsep_cli.models.estimators.loading import read_model
from sumsep_cli.models.explain.effects import feature_effects
from sumsep_cli.models.saving.model_file import save_model

SETTINGS = [
    {},
    {"solver": "exact"},
    {"projection": "rand1"},
    {"projection": "rand2", "components": 4, "keep_original": True, "solver": "exact"},
]
every_setting = pytest.mark.parametrize("settings", SETTINGS, ids=str)


def make(**settings):
    return AdditiveClassifier(random_state=1, **settings)


def numbers(seed=1, rows=300):
    X = np.random.default_rng(seed).normal(size=(rows, 3))
    return X, (X[:, 0] ** 2 + X[:, 1] > 1).astype(int)


def table(seed=1, rows=600):
    """Three classes, which depend on a number, on a category and on a number being absent."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "size": rng.uniform(10, 20, rows),
            "colour": rng.choice(["red", "green", "blue", None], rows),
            "age": np.where(rng.random(rows) < 0.3, np.nan, rng.normal(50, 5, rows)),
            "same": 7.0,
        }
    )
    y = np.where(
        X["age"].isna(), "c", np.where((X["colour"] == "red") | (X["size"] > 18), "b", "a")
    )
    return X, y


def expected_failures(estimator):
    if estimator.solver == "exact":
        return {}
    why = (
        "Pegasos draws its batches by row position, so repeated and weighted rows differ by chance"
    )
    return {"check_sample_weight_equivalence_on_dense_data": why}


@parametrize_with_checks([make(**s) for s in SETTINGS], expected_failed_checks=expected_failures)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_only_projections_learn_a_checkerboard():
    X = np.random.default_rng(1).uniform(-1, 1, (1500, 2))
    y = X[:, 0] * X[:, 1] > 0
    assert make().fit(X[:500], y[:500]).score(X[500:], y[500:]) < 0.7
    assert make(projection="rand1").fit(X[:500], y[:500]).score(X[500:], y[500:]) > 0.9


@pytest.mark.parametrize("keep", [False, True])
@pytest.mark.parametrize("scheme", ["rand1", "rand2"])
def test_the_built_in_projection_is_the_transformer(scheme, keep):
    (X, y), (others, _) = numbers(), numbers(2)
    built_in = make(projection=scheme, components=7, keep_original=keep).fit(X, y)
    piped = make_pipeline(RandomProjection(scheme, 7, keep_original=keep, random_state=1), make())
    expected = piped.fit(X, y).decision_function(others)
    np.testing.assert_allclose(built_in.decision_function(others), expected, atol=1e-7)


@every_setting
def test_categories_gaps_and_three_classes(settings):
    assert make(**settings).fit(*table()).score(*table(2)) > 0.92


def test_categories_cost_what_their_indicators_would():
    X, y = table()
    X, y = X[["size", "colour"]].fillna("none"), y == "b"
    indicators = pd.get_dummies(X, dtype=float)
    direct = make(solver="exact", lam=0.01).fit(X, y).decision_function(X)
    expected = make(solver="exact", lam=0.01).fit(indicators, y).decision_function(indicators)
    np.testing.assert_allclose(direct, expected, atol=1e-3)


@pytest.mark.parametrize("solver", ["pegasos", "exact"])
def test_a_table_of_categories_alone_has_a_bias(solver):
    X = pd.DataFrame({"letter": list("aaaabbbbcccd") * 10})
    y = X["letter"] == "d"
    assert make(solver=solver).fit(X, y).score(X, y) == 1


def test_an_unseen_category_gets_the_average_effect():
    X, y = table()
    X = X.fillna({"colour": "none"})
    model = make().fit(X, y)
    with pytest.warns(ColumnWarning, match="colour"):
        unseen = model.decision_function(X.assign(colour="mauve"))
    np.testing.assert_allclose(unseen.mean(axis=0), model.decision_function(X).mean(axis=0))


@every_setting
def test_a_gap_that_training_did_not_show_reads_as_the_mean(settings):
    X, y = numbers()
    model = make(**settings).fit(X, y)
    with_gap, with_mean = model.decision_function([[np.nan, 0, 1], [X[:, 0].mean(), 0, 1]])
    assert with_gap == pytest.approx(with_mean)


@every_setting
def test_units_and_constant_columns_change_nothing(settings):
    X, y = numbers()
    noise = 1 + 1e-16 * np.arange(len(X)) % 3e-16
    changed = np.column_stack([noise, X * [1e-6, 1e200, 3] + [0, 0, 1e3], np.zeros(len(X))])
    expected = make(**settings).fit(X, y).decision_function(X)
    found = make(**settings).fit(changed, y).decision_function(changed)
    np.testing.assert_allclose(found, expected, atol=1e-5)


@every_setting
@pytest.mark.parametrize("y", [[0, 1, 1], [1, 0, 0], [0, 1, 2, 2], [0, 1, 1, 2]])
def test_constant_columns_predict_the_commonest_class(settings, y):
    model = make(**settings).fit(np.ones((len(y), 2)), y)
    assert model.predict([[5.0, 1.0]]) == np.bincount(y).argmax()


@every_setting
def test_values_beyond_the_training_range_are_clipped(settings):
    X, y = numbers()
    model = make(**settings).fit(X, y)
    far = np.array([[-1e300, 1e9, 0], [1e300, -50, 1e9]])
    np.testing.assert_allclose(
        model.decision_function(far), model.decision_function(far.clip(X.min(0), X.max(0)))
    )


def test_without_scaling_the_knots_span_the_unit_interval():
    X = np.random.default_rng(1).uniform(0.3, 0.6, (50, 1))
    (effect,) = feature_effects(make(scale=False).fit(X, X[:, 0] > 0.4))
    np.testing.assert_allclose(effect.positions, np.linspace(0, 1, 11))


@pytest.mark.parametrize(("solver", "features"), [("pegasos", 500), ("exact", 40)])
def test_separable_data_with_almost_no_penalty(solver, features):
    X = np.random.default_rng(1).normal(size=(60, features))
    model = make(solver=solver, lam=1e-12).fit(X, X[:, 0] > 0)
    assert np.isfinite(model.decision_function(X)).all()
    # Pegasos cannot settle at this lambda, and must say so.
    assert model.converged_ == (model.score(X, X[:, 0] > 0) == 1) == (solver == "exact")


@every_setting
def test_the_form_of_the_array_changes_nothing(settings, tmp_path):
    X, y = numbers()
    X = (100 * X).round()
    np.save(tmp_path / "X.npy", X)
    expected = make(**settings).fit(X, y).decision_function(X)
    mapped = np.load(tmp_path / "X.npy", mmap_mode="r")
    for form in (X.astype(np.float32), X.astype(int), np.asfortranarray(X), mapped):
        found = make(**settings).fit(form, y).decision_function(form)
        np.testing.assert_allclose(found, expected, atol=1e-6)
        np.testing.assert_array_equal(form, X)


@pytest.mark.parametrize("solver", ["pegasos", "exact"])
def test_class_weights_move_the_boundary(solver):
    X = np.random.default_rng(1).normal(size=(400, 1))
    y = X[:, 0] + np.random.default_rng(2).normal(size=400) > 1.5
    plain, balanced = (make(solver=solver, class_weight=w).fit(X, y) for w in (None, "balanced"))
    assert balanced.predict(X)[y].mean() > plain.predict(X)[y].mean() + 0.2


def test_memory_does_not_grow_with_the_segments():
    X, y = numbers(rows=20_000)
    make().fit(X, y).predict(X)
    peaks = []
    for segments in (10, 1000):
        tracemalloc.start()
        make(segments=segments).fit(X, y).predict(X)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.2 * peaks[0]


def test_effects_add_up_to_the_decision_values():
    X, y = table()
    model = make().fit(X, y)
    effects = feature_effects(model)
    assert [effect.name for effect in effects] == ["size", "colour", "age"]
    total = np.tile(model.intercept_, (len(X), 1))
    for effect in effects:
        column = X[effect.name]
        if effect.categorical:
            part = effect.values[pd.Index(effect.positions).get_indexer(column)]
        else:
            part = np.transpose([np.interp(column, effect.positions, v) for v in effect.values.T])
        if column.isna().any():
            part[column.isna()] = effect.missing
        np.testing.assert_allclose(part.mean(axis=0), 0, atol=1e-9)
        assert effect.importance == pytest.approx(np.sqrt(np.mean(part**2)), rel=0.15)
        total += part
    np.testing.assert_allclose(total, model.decision_function(X), atol=1e-9)


def test_effects_behind_a_projection_name_the_directions():
    model = make(projection="rand2", components=2, keep_original=True).fit(*table())
    names = [effect.name for effect in feature_effects(model)]
    assert [name.split(":")[0] for name in names] == [
        "#1",
        "#2",
        "size",
        "colour",
        "age",
    ]


@every_setting
@pytest.mark.parametrize(
    "data", [table(), numbers(), (np.ones((3, 1)), [0, 1, 1])], ids=["table", "numbers", "constant"]
)
def test_a_saved_model_predicts_the_same(settings, data, tmp_path):
    model = make(**settings).fit(*data)
    save_model(model, tmp_path / "model.json", {})
    loaded, _ = read_model(tmp_path / "model.json")
    np.testing.assert_array_equal(
        loaded.decision_function(data[0]), model.decision_function(data[0])
    )
    assert [e.importance for e in feature_effects(loaded)] == [
        e.importance for e in feature_effects(model)
    ]


@pytest.mark.parametrize(
    ("found", "damaged"),
    [
        ('"segments": 10', '"segments": 50'),
        ('"projection": "rand1"', '"projection": "none"'),
        ('"keep_original": false', '"keep_original": true'),
        ('"intercept": [', '"intercept": [1.0, '),
        ('"projector_spreads": [', '"projector_spreads": [NaN, '),
    ],
)
def test_a_damaged_model_file_is_refused(found, damaged, tmp_path):
    path = tmp_path / "model.json"
    save_model(make(projection="rand1").fit(*numbers()), path, {})
    text = json.dumps(json.loads(path.read_text()))
    assert found in text
    path.write_text(text.replace(found, damaged))
    with pytest.raises(InputError):
        read_model(path)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"lam": -1}, "lam must be"),
        ({"lam": float("nan")}, "lam must be"),
        ({"lam": "small"}, "lam must be"),
        ({"segments": 0}, "segments must be a whole number from 1 to 1,000"),
        ({"segments": 2.5}, "segments must be"),
        ({"steps": 10**12}, "steps must be"),
        ({"batch_size": True}, "batch_size must be"),
        ({"solver": "pegasus"}, "Did you mean 'pegasos'"),
        ({"projection": "rand3"}, "Unknown projection"),
        ({"scale": "no"}, "scale must be true or false"),
        ({"components": 5}, "needs a projection"),
        ({"keep_original": True}, "needs a projection"),
        ({"projection": "rand1", "components": 10**6}, "components must be"),
    ],
)
def test_bad_settings_are_refused(settings, message):
    with pytest.raises(InputError, match=message):
        make(**settings).fit(*numbers())


def test_the_grid_leaves_out_what_is_fixed():
    assert list(default_grid({}, 400, 2)) == ["lam"]
    assert list(default_grid({"projection": "rand1"}, 400, 2)) == ["lam", "components"]
    assert default_grid({"projection": "rand1", "components": 6, "lam": 0.1}, 400, 2) == {}

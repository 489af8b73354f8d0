"""The two sum-of-separable estimators on ordinary and awkward input."""

import pickle
from functools import partial

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.datasets import load_iris, make_moons
from sklearn.metrics import log_loss
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from sumsep_cli import SumSepClassifier, SumSepClassifierCV, load_dataset
from sumsep_cli.errors import ColumnWarning, InputError
from sumsep_cli.models.estimators.sumsep_batches import holdout_predictions

X, Y = make_moons(200, noise=0.2, random_state=0)
NEW, NEW_Y = make_moons(500, noise=0.2, random_state=1)


@pytest.fixture(params=[SumSepClassifier, SumSepClassifierCV])
def make(request):
    return partial(request.param, random_state=0)


def expected_failures(estimator):
    reason = "the check allows 1e-7, and the sums over rows are in single precision"
    if isinstance(estimator, SumSepClassifierCV):
        reason = "the check shuffles the weighted rows, and folds are drawn by row"
    elif estimator.solver == "adam":
        reason = "batches are drawn by row, so repeating a row differs from weighting it"
    return {
        f"check_sample_weight_equivalence_on_{kind}_data": reason for kind in ("dense", "sparse")
    }


@parametrize_with_checks(
    [
        SumSepClassifier(),
        SumSepClassifier(loss="hh", reg="product"),
        SumSepClassifier(solver="adam"),
        SumSepClassifierCV(),
    ],
    expected_failed_checks=expected_failures,
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("loss", ["ll", "hh"])
@pytest.mark.parametrize(
    "settings",
    [
        *({"reg": reg} for reg in ("local", "global", "product")),
        *(
            {"procedure": procedure, "solver": solver, "reg": "global", "max_sweeps": 6}
            for procedure in ("amp", "gmp")
            for solver in ("bfgs", "lbfgs", "cg", "trust")
        ),
        {"procedure": "amp+gmp"},
        {"procedure": "gmp", "reg": "product"},
        {"solver": "lbfgs", "max_sweeps": 4},
    ],
    ids=str,
)
def test_every_variant_learns_two_moons(loss, settings):
    model = SumSepClassifier(4, 3, 1e-4, loss, random_state=0, **settings).fit(X, Y)
    assert model.score(NEW, NEW_Y) > 0.92
    assert hasattr(model, "predict_proba") == (loss == "ll")


@pytest.mark.parametrize(
    "model",
    [
        SumSepClassifier(random_state=0),
        SumSepClassifier(loss="hh", random_state=0),
        SumSepClassifier(procedure="gmp", max_sweeps=2, random_state=0),
        SumSepClassifierCV(random_state=0),
    ],
)
def test_three_classes(model):
    flowers, kinds = load_iris(return_X_y=True)
    assert clone(model).fit(flowers[::2], kinds[::2]).score(flowers[1::2], kinds[1::2]) > 0.89


def test_several_classes_give_the_true_probabilities(make):
    rng = np.random.default_rng(0)
    truth = np.array([[0.7, 0.2, 0.1], [0.1, 0.3, 0.6]])
    side = rng.integers(2, size=6000)
    kinds = (rng.random((6000, 1)) > truth[side].cumsum(axis=1)).sum(axis=1)
    model = make().fit(side[:, None], kinds)
    np.testing.assert_allclose(model.predict_proba([[0], [1]]), truth, atol=0.03)


def test_auto_is_near_the_best_possible_and_knows_its_error():
    rows, labels = load_dataset("twonorm", n_samples=5400, seed=3)
    model = SumSepClassifierCV(random_state=0).fit(rows[:400], labels[:400])
    error = 1 - model.score(rows[400:], labels[400:])
    assert error < 0.032  # the Bayes error is 0.023
    assert model.cv_error_ == pytest.approx(error, abs=0.02)
    assert log_loss(labels[400:], model.predict_proba(rows[400:])) < 0.1


def test_constant_columns_are_ignored(make):
    def padded(rows):
        noise = np.resize([0, 1e-16, -1e-16], len(rows))
        return np.column_stack([np.full(len(rows), 7.0), rows, 1 + 2 * noise, noise])

    expected = make().fit(X, Y).decision_function(NEW)
    model = make().fit(padded(X), Y)
    np.testing.assert_array_equal(
        model.decision_function(padded(NEW) + np.array([9, 0, 0, 0, 5])), expected
    )


def test_with_every_column_constant_it_predicts_the_prior(make):
    model = make().fit(np.ones((40, 3)), [0] * 10 + [1] * 30)
    np.testing.assert_allclose(model.predict_proba([[1, 1, 1], [5, 0, 2]]), [[0.25, 0.75]] * 2)


def test_values_outside_the_training_range_are_clipped(make):
    unit = (X - X.min(axis=0)) / np.ptp(X, axis=0)
    model = make().fit(unit, Y)
    outside = model.decision_function([[-5, 0.3], [1e9, 0.3], [1.0, 1e300]])
    np.testing.assert_allclose(outside, model.decision_function([[0, 0.3], [1, 0.3], [1, 1]]))


@pytest.mark.parametrize("labels", [["no", "yes"], [1, 2], [-1, 1], [False, True]])
def test_any_labels_give_the_same_model(make, labels):
    plain, model = make().fit(X, Y), make().fit(X, np.array(labels)[Y])
    np.testing.assert_array_equal(model.decision_function(NEW), plain.decision_function(NEW))
    assert model.predict(NEW).tolist() == [labels[code] for code in plain.predict(NEW)]


@pytest.mark.parametrize(("target", "cause"), [(0 * Y, "one class"), (X[:, 0], "continuous")])
def test_a_target_without_classes_is_refused(make, target, cause):
    with pytest.raises(InputError, match=cause):
        make().fit(X, target)


def test_infinity_is_refused_by_row_and_column(make):
    table = pd.DataFrame(X, columns=["a", "b"], copy=True)
    table.loc[4, "b"] = np.inf
    with pytest.raises(InputError, match="Row 5, column 'b'"):
        make().fit(table, Y)


@pytest.mark.parametrize("reg", ["local", "global", "product"])
@pytest.mark.parametrize(("features", "lam"), [(2, 1e-12), (500, 1e-12), (500, None)])
def test_separable_data_neither_overflows_nor_vanishes(reg, features, lam):
    rng = np.random.default_rng(0)
    labels = np.arange(80) % 2
    rows = rng.random((80, features)) + 1.5 * labels[:, None]
    model = SumSepClassifier(lam=lam, reg=reg, random_state=0).fit(rows, labels)
    assert np.isfinite(model.decision_function(rng.random((50, features)) * 2.5)).all()
    assert model.score(rows, labels) == 1


def test_the_form_of_an_array_does_not_matter(make, tmp_path):
    whole = np.round(X * 50)
    np.save(tmp_path / "rows.npy", whole)
    mapped = np.load(tmp_path / "rows.npy", mmap_mode="r")
    expected = make().fit(whole, Y).decision_function(whole)
    for rows in (whole.astype(np.float32), whole.astype(int), np.asfortranarray(whole), mapped):
        rows.flags.writeable = False
        np.testing.assert_array_equal(make().fit(rows, Y).decision_function(rows), expected)
        np.testing.assert_array_equal(rows, np.round(X * 50))


def test_refitting_pickling_and_cloning_give_a_fresh_estimators_result(make):
    expected = make().fit(X, Y).decision_function(NEW)
    used = make().fit(pd.DataFrame({"z": NEW[:, 0]}), np.arange(500) % 3)
    for model in (used.fit(X, Y), pickle.loads(pickle.dumps(used)), clone(used).fit(X, Y)):
        np.testing.assert_array_equal(model.decision_function(NEW), expected)


def test_columns_are_matched_by_name(make):
    table = pd.DataFrame(X, columns=["a", "b"])
    model = make().fit(table, Y)
    shuffled = table.assign(extra="text")[["extra", "b", "a"]]
    np.testing.assert_array_equal(model.predict_proba(shuffled), model.predict_proba(table))
    with pytest.raises(InputError, match="missing column 'b'"):
        model.predict(table[["a"]])


def test_categories_and_gaps_are_learned_and_new_ones_are_neutral(make):
    rng = np.random.default_rng(0)
    colour, size = rng.choice(["red", "green", "blue"], 600), rng.random(600)
    size[::4] = np.nan
    table = pd.DataFrame({"colour": colour, "size": size})
    labels = (colour == "green") ^ np.isnan(size)
    model = make().fit(table, labels)
    assert model.score(table, labels) == 1

    known = table.assign(size=0.5)
    with pytest.warns(ColumnWarning, match="colour"):
        unseen = model.decision_function(known.assign(colour="pink")[:1])
    assert unseen[0] == pytest.approx(model.decision_function(known).mean())


def test_an_identifier_is_left_out(make):
    table = pd.DataFrame({"a": X[:, 0], "b": X[:, 1]})
    named = table.assign(id=[f"row {j}" for j in range(len(X))])
    with pytest.warns(ColumnWarning, match="'id' is left out"):
        model = make().fit(named, Y)
    expected = make().fit(table, Y).decision_function(table)
    np.testing.assert_array_equal(model.decision_function(named), expected)


def test_a_weight_counts_like_repeated_rows():
    counts = np.random.default_rng(0).integers(4, size=len(X))
    model = SumSepClassifier(reg="global", max_sweeps=4, random_state=0)
    weighted = clone(model).fit(X, Y, sample_weight=counts).decision_function(NEW)
    repeated = model.fit(X.repeat(counts, axis=0), Y.repeat(counts)).decision_function(NEW)
    np.testing.assert_allclose(weighted, repeated, atol=0.01)


def test_class_weights_shift_the_probabilities(make):
    noise = np.random.default_rng(0).random((2000, 1))
    labels = np.arange(2000) % 10 == 0
    assert make().fit(noise, labels).predict_proba(noise)[:, 1].mean() == pytest.approx(
        0.1, abs=0.02
    )
    balanced = make(class_weight="balanced").fit(noise, labels)
    assert balanced.predict_proba(noise)[:, 1].mean() == pytest.approx(0.5, abs=0.05)


def test_each_column_may_have_its_own_level():
    table = pd.DataFrame(X, columns=["a", "b"])
    for level in ({"a": 0, "b": 5}, [0, 5]):
        assert SumSepClassifier(level=level).fit(table, Y).expansion_.spaces.sizes.tolist() == [
            2,
            33,
        ]
    with pytest.raises(InputError, match="Did you mean 'a'"):
        SumSepClassifier(level={"aa": 1}).fit(table, Y)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"level": 40}, "from 0 to 10"),
        ({"rank": 100_000}, "from 1 to 64"),
        ({"rank": 64, "level": 10}, "memory"),
        ({"lam": -1}, "lam must be"),
        ({"lam": np.nan}, "lam must be"),
        ({"reg": "globl"}, "Did you mean 'global'"),
        ({"procedure": "gmp", "reg": "local"}, "one objective"),
        ({"procedure": "gmp", "solver": "newton"}, "one direction"),
    ],
)
def test_bad_settings_are_refused(settings, cause):
    with pytest.raises(InputError, match=cause):
        SumSepClassifier(**settings).fit(X, Y)


def test_it_works_in_a_pipeline_under_grid_search():
    pipeline = make_pipeline(StandardScaler(), SumSepClassifier(random_state=0))
    search = GridSearchCV(pipeline, {"sumsepclassifier__level": [0, 3]}, cv=3).fit(X, Y)
    assert search.best_params_ == {"sumsepclassifier__level": 3}


def test_a_large_fit_does_not_depend_on_threads_and_hardly_on_row_order():
    rows = np.random.default_rng(0).normal(size=(170_000, 3))
    labels = rows[:, 0] * rows[:, 1] > rows[:, 2]

    def values(order, jobs):
        model = SumSepClassifier(reg="product", max_sweeps=5, n_jobs=jobs, random_state=0)
        return model.fit(rows[order], labels[order]).decision_function(rows)

    shuffled = values(slice(None), 1)
    np.testing.assert_array_equal(values(slice(None), 2), shuffled)
    assert np.mean((shuffled > 0) == labels) > 0.98
    # The warm start is fitted to rows drawn by position, so the models are close but not equal.
    for key in (labels, rows[:, 0]):
        assert np.mean((values(key.argsort(), 1) > 0) == (shuffled > 0)) > 0.99


@pytest.mark.parametrize("reg", ["local", "global", "product"])
def test_row_order_changes_a_small_fit_only_by_rounding(reg):
    model = SumSepClassifier(reg=reg, max_sweeps=4, random_state=0)
    expected = model.fit(X, Y).decision_function(NEW)
    for order in (Y.argsort(), X[:, 0].argsort(), np.arange(len(X))[::-1]):
        reordered = model.fit(X[order], Y[order]).decision_function(NEW)
        np.testing.assert_allclose(reordered, expected, atol=0.01)


@pytest.mark.parametrize("reg", ["local", "global", "product"])
def test_a_grid_fitted_in_lanes_scores_as_separate_fits_do(reg):
    model = SumSepClassifier(reg=reg, max_sweeps=4, random_state=0)
    lams = np.geomspace(1e-2, 1e-4, 17)
    candidates = [{"lam": lam, "rank": rank} for lam in lams for rank in (1, 3)]
    for candidate, scores in zip(
        candidates, holdout_predictions(model, candidates, X, Y, NEW), strict=True
    ):
        alone = clone(model).set_params(**candidate).fit(X, Y).decision_function(NEW)
        raw = np.log(scores.probabilities) if scores.margins is None else scores.margins
        raw = raw - raw[:, :1]
        np.testing.assert_allclose(raw[:, 1], alone, rtol=0.02, atol=0.05)

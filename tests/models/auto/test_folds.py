"""Folds that keep apart what they should, and fits that learn nothing from held-out rows."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import log_loss, recall_score

from sumsep_cli import SumSepClassifierCV
from sumsep_cli.errors import FoldWarning
from sumsep_cli.models.auto import recipes
from sumsep_cli.models.auto.candidates import Problem
from sumsep_cli.models.auto.constraints import Constraints
from sumsep_cli.models.auto.folds import make_folds
from sumsep_cli.models.auto.newton_path import newton_path
from sumsep_cli.models.auto.search import Search
from sumsep_cli.models.auto.views import View
from sumsep_cli.models.inputs.columns import learn_columns
from sumsep_cli.models.monitor import Monitor
from sumsep_cli.models.objectives import Classes, Mean
from sumsep_cli.models.separable.knots import mixed_knots
from sumsep_cli.models.separable.shared.rows import locate_rows
from sumsep_cli.tasks.splits import dealt_folds, forward_folds


def fold_fits(X, objective, weights, folds, fold):
    """That fold's values on its held-out rows, for every recipe and λ."""
    columns, matrix = learn_columns(X)
    spaces = mixed_knots(columns, matrix, [2] * len(columns))
    problem, rng = Problem(objective, weights, folds, Monitor()), np.random.default_rng(0)
    search = Search(problem, Constraints(np.zeros(len(columns)), None), matrix, 8, rng, None)
    table = View.whole(locate_rows(spaces, matrix, np.ones(len(X))), np.zeros(len(columns)))
    is_wide = len(columns) > 20
    many, few = search._screen(table) if is_wide else ([table] * 4, None)
    found = []
    for recipe in recipes.entrants(len(recipes.ADAM_RECIPES), is_wide):
        fits = search._fits(few if recipe.few_columns else many, recipe, 8)
        fits.fit(fold)
        found.append(fits.held_out)
    if not is_wide:
        found += [
            c.held_out
            for step in newton_path(problem, spaces, matrix, recipes.NEWTON_RECIPES, 2, 3, rng)
            for c in step
        ]
    return np.array(found)[..., folds.held_out == fold]


@pytest.mark.parametrize(("classes", "width"), [(2, 3), (3, 3), (0, 3), (2, 30)])
@pytest.mark.parametrize("fold", [0, 2])
def test_no_label_or_weight_of_a_held_out_row_reaches_its_folds_fits(classes, width, fold):
    rng = np.random.default_rng([classes, fold])
    X, weights = rng.normal(size=(120, width)), rng.uniform(0.5, 2, 120)
    y = X[:, 0] * X[:, 1] + rng.normal(size=120)
    codes = y.argsort().argsort() * classes // 120
    objective = Classes.of(codes, classes) if classes else Mean.of(y, weights)
    folds = dealt_folds(objective.strata, rng)

    def changed(rows):
        other = replace(objective, y=np.where(rows, objective.y.max(), objective.y))
        return fold_fits(X, other, np.where(rows, rng.uniform(5, 50, 120), weights), folds, fold)

    before = fold_fits(X, objective, weights, folds, fold)
    np.testing.assert_allclose(changed(folds.held_out == fold), before, atol=1e-4)
    assert (abs(changed(folds.held_out == 1) - before).max(axis=(1, 2)) > 0.01).all()


@pytest.mark.parametrize("oversampled", [False, True])
def test_weighted_noise_is_not_mistaken_for_signal(oversampled):
    balanced, losses = [], []
    for rng in map(np.random.default_rng, range(4)):
        X, y = rng.normal(size=(600, 5)), np.arange(600) < 10
        rows = np.append(np.arange(600), rng.integers(10, size=580 * oversampled))
        model = SumSepClassifierCV(class_weight=None if oversampled else "balanced", random_state=1)
        balanced.append(model.fit(X[rows], y[rows]).cv_scores_["balanced"])
        losses.append(
            log_loss(np.arange(2000) % 2, model.predict_proba(rng.normal(size=(2000, 5))))
        )
    assert np.mean(balanced) > 35 and np.mean(losses) < 0.72


def test_the_held_out_error_is_a_share_of_rows_whatever_the_weights():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(300, 2)), np.arange(300) < 30
    model = SumSepClassifierCV(class_weight={True: 1000}, random_state=1).fit(X, y)
    assert model.cv_error_ == pytest.approx(0.9, abs=0.02)


@pytest.mark.parametrize("events", [slice(0, 550), slice(750, 1000)])
def test_a_period_without_the_rare_class_does_not_spoil_the_model(events):
    rng = np.random.default_rng(0)
    X, times = rng.normal(size=(1000, 3)), np.arange(1000)
    X[np.setdiff1d(times, times[events]), 0] = -rng.random(1000 - len(times[events]))
    with pytest.warns(FoldWarning, match="earlier ones too"):
        model = SumSepClassifierCV(random_state=1).fit(X, X[:, 0] > 1.2, times=times)
    new = rng.normal(size=(1000, 3))
    assert recall_score(new[:, 0] > 1.2, model.predict(new)) > 0.8


def test_a_rare_class_in_one_group_is_still_learned():
    X = np.random.default_rng(0).normal(size=(300, 2))
    y = X[:, 0] > 1.3
    with pytest.warns(FoldWarning, match="too few groups"):
        model = SumSepClassifierCV(random_state=1).fit(
            X, y, groups=np.where(y, 9, np.arange(300) % 9)
        )
    assert recall_score(y, model.predict(X)) > 0.8


def test_a_class_in_one_group_is_not_scored_but_keeps_its_rows():
    X = np.random.default_rng(0).normal(size=(300, 2))
    y = np.where(X[:, 0] > 1, 2, X[:, 1] > 0)
    model = SumSepClassifierCV(random_state=1).fit(
        X, y, groups=np.where(y == 2, 9, np.arange(300) % 9)
    )
    assert model.cv_scores_["rows"] == (y < 2).sum()
    assert (model.predict(X[y == 2]) == 2).mean() > 0.5


def test_with_times_each_fold_is_scored_on_later_rows():
    times = np.arange(150).repeat(5)
    folds = forward_folds(times, np.random.default_rng(0))
    for fold in range(3):
        assert times[folds.training[fold]].max() < times[folds.held_out == fold].min()
    assert folds.training[folds.averaged[-1]].all()


@pytest.mark.parametrize("seed", range(3))
def test_a_panel_is_scored_on_later_rows_of_other_groups(seed):
    rng = np.random.default_rng(seed)
    groups, times = rng.integers(40, size=600), rng.integers(12, size=600)
    folds = make_folds(Classes.of(rng.integers(2, size=600), 2), rng, groups, times)
    for fold in range(3):
        training, scored = folds.training[fold], folds.held_out == fold
        assert times[training].max() < times[scored].min()
        assert not set(groups[training]) & set(groups[scored])


@pytest.mark.parametrize("seed", range(5))
def test_no_group_is_on_both_sides_of_a_fold(seed):
    rng = np.random.default_rng(seed)
    groups = rng.integers(rng.integers(2, 60), size=200)
    folds = dealt_folds(rng.integers(3, size=200), rng, groups)
    for fold, training in enumerate(folds.training):
        assert training.any() and not set(groups[training]) & set(groups[folds.held_out == fold])

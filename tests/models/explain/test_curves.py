import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from sumsep_cli import AdditiveClassifier, SumSepClassifierCV, SumSepRegressorCV
from sumsep_cli.models.explain.curves import effect_table
from sumsep_cli.models.fitted import fitted_model
from sumsep_cli.models.inputs.columns import read_columns
from sumsep_cli.report.data_csv import frame_csv
from tests.random_models import random_blend

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def loans(n_rows, seed):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "income": rng.lognormal(3, seed, n_rows),
            "age": rng.integers(20, 70, n_rows),
            "home": rng.choice(["own", "rent", "boat"][: seed + 1], n_rows),
            "opened": pd.Timestamp("2023") + pd.to_timedelta(rng.integers(9_000, size=n_rows), "h"),
        }
    )
    gaps = pd.DataFrame(rng.random(table.shape) < 0.1, columns=table.columns)
    return table.mask(gaps if seed > 1 else gaps.assign(age=False, home=False))


TRAINING, NEW = loans(200, 1), loans(100, 2)


def scorecard(table, X):
    """Each row's score from the CSV file alone, by the rules in docs/explanations.md."""
    card = pd.read_csv(io.StringIO(frame_csv(table)), dtype={"value": str})
    opened = X.opened.dt
    cells = dict(X) | {
        "opened (weekday)": opened.strftime("%a"),
        "opened (month)": opened.strftime("%b"),
        "opened (hour)": opened.hour,
    }
    score = np.full(len(X), card.effect.iloc[-1])
    for name, rows in card[:-1].groupby("column"):
        given, known = cells[name], rows.dropna(subset="value")
        if name == "opened":
            start, day = pd.Timestamp(0), pd.Timedelta(days=1)
            knots = (pd.to_datetime(known.value, format="ISO8601") - start) / day
            points = np.interp((given - start) / day, knots, known.effect)
        elif pd.api.types.is_numeric_dtype(given):
            points = np.interp(given, known.value.astype(float), known.effect)
        else:
            points = given.map(known.set_index("value").effect).fillna(0)
        score += np.where(given.isna(), rows.effect[rows.value.isna()].sum(), points)
    return score


def one_feature_a_term(X, classes=2):
    model = fitted_model(random_blend(X, 14, classes, share=1))
    expansion = model.scorer
    is_own = expansion.spaces.feature[:, None] == np.arange(14) % len(expansion.spaces)
    return replace(model, scorer=replace(expansion, factors=np.where(is_own, expansion.factors, 1)))


@pytest.mark.parametrize("kind", ["additive", "terms"])
@pytest.mark.parametrize("classes", [2, 3])
def test_the_curves_of_an_additive_model_are_its_scorecard(kind, classes):
    model = one_feature_a_term(TRAINING, classes)
    if kind == "additive":
        model = fitted_model(AdditiveClassifier(lam=0.01).fit(TRAINING, np.arange(200) % classes))
    expected = model.scorer.values(read_columns(NEW, model.columns))
    table = effect_table(model)
    assert ("class" in table) == (classes == 3)
    parts = [part for _, part in table.groupby("class")] if classes == 3 else [table]
    scores = np.transpose([scorecard(part, NEW) for part in parts])
    np.testing.assert_allclose(scores, expected, atol=1e-9)


@pytest.mark.parametrize("loss", ["squared_error", "poisson", None])
def test_so_are_those_of_a_fit_without_interactions(loss):
    y = (TRAINING.age > 40) * (1.0 + (TRAINING.opened.dt.day_of_week > 3)) + TRAINING.income.isna()
    model = SumSepRegressorCV(loss=loss) if loss else SumSepClassifierCV()
    model.set_params(interaction_cst="no_interactions", random_state=1, n_jobs=1)
    table = model.fit(TRAINING, y if loss else y > 1).effects()
    assert {"age", "opened (weekday)"} < set(table.column)
    score = scorecard(table, NEW)
    expected = model.predict(NEW) if loss else model.decision_function(NEW)
    link = {"poisson": np.exp, "squared_error": lambda total: np.maximum(total, 0), None: np.array}
    np.testing.assert_allclose(link[loss](score), expected, atol=1e-9)


def test_values_are_in_the_users_units_and_shares_are_of_the_rows():
    X = TRAINING.assign(
        opened=TRAINING.opened.dt.tz_localize("UTC"),
        waited=pd.to_timedelta(TRAINING.age, "D"),
        left=TRAINING.opened.dt.time,
    )
    table = effect_table(fitted_model(AdditiveClassifier(lam=0.01).fit(X, X.age > 40)))
    for name in ("income", "opened", "waited", "left"):
        own = table[table.column == name]
        assert own.value.iloc[0] == X[name].dropna().min() and own.value.iloc[-1] is None
        assert own.share.iloc[-1] == pytest.approx(X[name].isna().mean())
        assert own.share.sum() == pytest.approx(1)
    homes = table[table.column == "home"].set_index("value").share
    assert dict(homes) == pytest.approx(dict(X.home.value_counts(normalize=True)))
    assert table[["low", "high"]].isna().all(axis=None)


def test_the_sign_follows_the_positive_class_and_a_regression_has_none():
    model = one_feature_a_term(TRAINING)
    second = effect_table(model).effect
    np.testing.assert_array_equal(effect_table(replace(model, positive=0)).effect, -second)
    np.testing.assert_array_equal(effect_table(replace(model, positive=0), 1).effect, second)
    number = replace(model, classes=None, link="log")
    np.testing.assert_array_equal(effect_table(number).effect, second)
    with pytest.raises(ValueError, match="predicts a number"):
        effect_table(number, 1)


def test_a_constant_model_is_its_baseline_and_a_projected_one_is_refused():
    flat = pd.DataFrame({"baseline": np.ones(9)})
    table = effect_table(fitted_model(AdditiveClassifier().fit(flat, np.arange(9) < 3)))
    assert table.column.tolist() == ["baseline_"]
    projected = AdditiveClassifier(projection="rand1").fit(np.eye(4), [0, 0, 1, 1])
    with pytest.raises(ValueError, match="random projections"):
        effect_table(fitted_model(projected))

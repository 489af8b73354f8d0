"""Monotone constraints and limits on interactions hold for every input."""

import numpy as np
import pandas as pd
import pytest

from sumsep_cli import SumSepClassifierCV, SumSepRegressorCV, load_model
from sumsep_cli.errors import InputError

SIGNS = {"income": 1, "arrears": -1, "gappy": 1, "since": -1}


def applicants(rng, n_rows=400):
    """The truth goes against every constraint somewhere."""
    X = pd.DataFrame(
        {
            "income": rng.lognormal(size=n_rows),
            "arrears": rng.normal(size=n_rows) * (rng.random(n_rows) < 0.15),
            "gappy": np.where(rng.random(n_rows) < 0.2, np.nan, rng.normal(size=n_rows)),
            "since": pd.Timestamp("2020") + pd.to_timedelta(rng.integers(900, size=n_rows), "D"),
            "kind": rng.choice(list("abc"), n_rows),
            "free": rng.normal(size=n_rows),
        }
    )
    value = np.log(X.income) * (1 + X.free) + 2 * abs(X.arrears) + np.sin(2 * X.gappy.fillna(1))
    return X, value + (X.since.dt.day_of_week > 4) + (X.kind == "a") + 0.3 * rng.normal(size=n_rows)


def raw(model, X):
    return model.decision_function(X) if hasattr(model, "classes_") else model.predict(X)


@pytest.mark.filterwarnings("ignore::sumsep_cli.ColumnWarning")
@pytest.mark.parametrize(
    ("seed", "kind", "params"),
    [
        (0, SumSepClassifierCV, {}),
        (1, SumSepClassifierCV, {"interaction_cst": "pairwise"}),
        (2, SumSepRegressorCV, {}),
        (3, SumSepRegressorCV, {"loss": "poisson", "interaction_cst": "no_interactions"}),
        (4, SumSepRegressorCV, {"loss": "quantile", "time_limit": 0.001}),
    ],
)
def test_monotone_by_its_factors_and_on_any_rows(tmp_path, seed, kind, params):
    rng = np.random.default_rng(seed)
    X, value = applicants(rng)
    y = value > 1 if kind is SumSepClassifierCV else value.clip(0)
    kind(monotonic_cst=SIGNS, random_state=seed, **params).fit(X, y).save(tmp_path / "model.json")
    model = load_model(tmp_path / "model.json")

    # Positive factors that each move with their term's weight prove it for every input.
    expansion, spaces = model.expansion_, model.expansion_.spaces
    assert (expansion.factors > 0).all()
    assert not any(column.name.startswith("since (") for column in spaces.columns)
    for i, column in enumerate(spaces.columns):
        knots = expansion.factors[spaces.first[i] : spaces.first[i] + spaces.n_values[i]]
        rises = np.diff(knots, axis=0) * expansion.mixing[:, 0] * SIGNS.get(column.name, 0)
        assert (rises >= 0).all()

    new = applicants(rng)[0].assign(kind=rng.choice(list("abz"), 400))
    new[["income", "arrears", "free"]] *= 5
    moves = {}
    for name, sign in SIGNS.items():
        step = rng.exponential(size=400) * (pd.Timedelta("9D") if name == "since" else 1)
        moves[name] = sign * (raw(model, new.assign(**{name: new[name] + step})) - raw(model, new))
        assert moves[name].min() > -1e-12
    assert moves["income"].mean() > 0.01


def planted():
    X = pd.DataFrame(np.random.default_rng(0).uniform(-1, 1, (800, 5)), columns=list("abcde"))
    return X, X.a + 2 * X.a * X.b + X.c * X.d + 2 * X.a * X.c * X.e + X.e**2


def columns_of_terms(model):
    expansion, names = model.expansion_, np.array([c.name for c in model.expansion_.spaces.columns])
    return {"".join(names[used]) for used in expansion.spaces.sums(expansion.factors != 1).T > 0}


def test_an_additive_model_has_one_column_in_each_term():
    X, y = planted()
    model = SumSepClassifierCV(interaction_cst="no_interactions", random_state=1).fit(X, y > 0.3)
    assert {"a", "e"} <= columns_of_terms(model) <= set("abcde") and model.interactions().empty


def test_a_pairwise_model_finds_the_pairs_and_has_no_triple():
    X, y = planted()
    model = SumSepRegressorCV(interaction_cst="pairwise", random_state=1).fit(X, y)
    assert max(map(len, columns_of_terms(model))) == 2
    assert model.interactions(2)[["first", "second"]].sum(axis=1).tolist() == ["ab", "cd"]


def test_only_the_given_sets_interact():
    X, y = planted()
    model = SumSepRegressorCV(interaction_cst=[{"a", "c", "e"}, (2, 3)], random_state=1).fit(X, y)
    assert {"ace", "cd"} <= columns_of_terms(model)
    assert all(len(used) == 1 for used in columns_of_terms(model) if "b" in used)


@pytest.mark.parametrize(
    ("params", "classes", "message"),
    [
        ({"monotonic_cst": {"incme": 1}}, 2, "Did you mean 'income'"),
        ({"monotonic_cst": {"kind": 1}}, 2, "holds categories"),
        ({"monotonic_cst": pd.Series({"kind": 1})}, 2, "holds categories"),
        ({"monotonic_cst": {"income": 1}}, 3, "3 classes"),
        ({"monotonic_cst": {"income": 2}}, 2, "must be 1, -1 or 0"),
        ({"monotonic_cst": [1, 0]}, 2, "each of the 6 columns"),
        ({"interaction_cst": "pairs"}, 2, "Did you mean 'pairwise'"),
        ({"interaction_cst": ["income", "free"]}, 2, "list of sets"),
        ({"interaction_cst": [["income", "fre"]]}, 2, "Did you mean 'free'"),
    ],
)
def test_a_bad_constraint_is_refused(params, classes, message):
    X = applicants(np.random.default_rng(0))[0]
    with pytest.raises(InputError, match=message):
        SumSepClassifierCV(**params).fit(X, np.arange(400) % classes)

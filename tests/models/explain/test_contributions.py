import pickle
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from sklearn.exceptions import NotFittedError

from sumsep_cli import AdditiveClassifier, SumSepClassifier, SumSepClassifierCV
from sumsep_cli.models.estimators.loading import load_model
from sumsep_cli.models.explain.contributions import separable_contributions
from sumsep_cli.models.explain.reasons import strongest_reasons
from tests.models.explain.planted import averaged, on_grid, random_expansion, shapley_sum

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

# A full grid makes the columns exactly independent.
GRID = product([10, 11.3, 12, 14.5, np.nan], ["a", "b", "c", None], [0.0, 0.4, 1.7, 3.0], [7])
TABLE = pd.DataFrame(GRID, columns=["age", "kind", "dose", "flat"], index=range(100, 180))
SCORE = TABLE.age.fillna(13) + TABLE.dose * (TABLE.kind == "b")
LABELS = {2: np.where(SCORE > 12.5, "yes", "no"), 3: np.digitize(SCORE, [11.5, 13.5]) + 5}
MODELS = {
    "sumsep": lambda: SumSepClassifier(rank=3, level=2, reg="product", random_state=1),
    "auto": lambda: SumSepClassifierCV(random_state=1),
    "additive": lambda: AdditiveClassifier(segments=4, random_state=1),
}


@pytest.fixture(scope="module")
def model():
    return MODELS["sumsep"]().fit(TABLE, LABELS[2])


@pytest.mark.parametrize("classes", LABELS)
@pytest.mark.parametrize("kind", MODELS)
def test_explanations_are_the_shapley_sum_over_the_training_rows(kind, classes):
    model = MODELS[kind]().fit(TABLE, LABELS[classes])
    new = pd.DataFrame(
        {"age": [10.7, np.nan, 99], "kind": ["b", None, "unseen"], "dose": [2.2, 0, np.nan]}
    ).assign(flat=7)
    explanation, scores = model.explain(new), model.decision_function(new).reshape(3, -1)
    assert list(explanation) == [*TABLE, "baseline"] and not explanation.flat.any()
    for (_, row), own, score in zip(new.iterrows(), explanation.to_numpy(), scores, strict=True):

        def worth(known, row=row, output=score.argmax()):  # noqa: B008
            rows = TABLE.assign(**{name: row[name] for name in known})
            return model.decision_function(rows).reshape(len(rows), -1)[:, output].mean()

        np.testing.assert_allclose(own, shapley_sum(worth, list(TABLE)), atol=1e-9)
        assert own.sum() == pytest.approx(score.max(), abs=1e-11)
    last = model.explain(new, label=model.classes_[-1]).sum(axis=1)
    np.testing.assert_allclose(last, scores[:, -1], atol=1e-11)
    every = model.explain_classes(new)
    assert list(every.columns.unique(0)) == list(model.classes_)
    for label in model.classes_:
        pd.testing.assert_frame_equal(every[label], model.explain(new, label), check_exact=True)
    importances = model.feature_importances_
    assert importances.sum() == pytest.approx(1) and importances.argmax() == 0
    assert importances[3] == 0


@pytest.mark.parametrize("parts", [0, 2])
def test_shared_terms_with_zero_factors_and_a_date_as_one_player(parts):
    expansion = random_expansion(6, 37, outputs=3, parts=parts)
    expansion.factors[::4, ::3] = 0
    grid, masses = on_grid(expansion)
    states, outputs = np.random.default_rng(2).integers(3, size=(4, 6)), np.array([0, 2, 1, 2])
    values, baseline = separable_contributions(expansion, states / 2, outputs[:, None])
    for row, output, (own,), (base,) in zip(states, outputs, values, baseline, strict=True):

        def worth(known, row=row, output=output):
            unknown = [i for i in range(6) if (i if i < 6 - parts else 0) not in known]
            place = [0 if i in unknown else row[i] for i in range(6)]
            return averaged(grid, masses, unknown)[*place, output]

        expected = shapley_sum(worth, range(6 - parts))
        np.testing.assert_allclose([*own[: 6 - parts], base], expected, atol=1e-11)


@pytest.mark.parametrize(
    ("d", "spread"), [(25, 1.0), (60, 0.3), (60, 3.0), (400, 0.02), (400, 0.2)]
)
def test_fewer_nodes_agree_with_the_exact_rule(d, spread):
    expansion = random_expansion(d, 3, spread=spread, knots=2, unused=0)
    # One row lies above the mean in every factor of a term: the steepest integrand.
    ordered = expansion.factors.reshape(d, 2, 3).copy()
    ordered[:, :, 0].sort(axis=1)
    states = np.array([np.ones(d, int), np.random.default_rng(3).integers(2, size=d)])
    nodes, weights = np.polynomial.legendre.leggauss(d // 2 + 1)
    for term in range(3):
        alone = replace(expansion, factors=ordered[:, :, [term]].reshape(-1, 1), mixing=np.eye(1))
        values, _ = separable_contributions(alone, states.astype(float), np.zeros((2, 1), int))
        for row, (own,) in zip(states, values, strict=True):
            rise = ordered[np.arange(d), row, term] - alone.means()[:, 0]
            path = alone.means()[:, 0] + np.outer((nodes + 1) / 2, rise)
            exact = rise * (weights / 2 @ (path.prod(axis=1, keepdims=True) / path))
            np.testing.assert_allclose(own, exact, rtol=0, atol=1e-10 * abs(exact).max())


def test_labels_the_index_and_the_order_of_columns(model):
    explanation = model.explain(TABLE)
    assert explanation.index.equals(TABLE.index)
    pd.testing.assert_frame_equal(model.explain(TABLE.iloc[:, ::-1], "yes"), explanation)
    pd.testing.assert_frame_equal(model.explain(TABLE, "no"), -explanation)
    pd.testing.assert_frame_equal(pickle.loads(pickle.dumps(model)).explain(TABLE), explanation)
    with pytest.raises(ValueError, match=r"Unknown class 'yse'\. Did you mean 'yes'"):
        model.explain(TABLE, "yse")
    with pytest.raises(ValueError, match="one class"):
        model.explain(TABLE, LABELS[2])


def test_many_rows_in_threads(model):
    many = pd.concat([TABLE] * 9)
    threaded = pickle.loads(pickle.dumps(model)).set_params(n_jobs=2).explain(many)
    np.testing.assert_array_equal(threaded, np.tile(model.explain(TABLE), (9, 1)))


def test_a_column_called_baseline_keeps_its_name():
    X = TABLE.rename(columns={"age": "baseline"})
    explanation = MODELS["additive"]().fit(X, LABELS[2]).explain(X)
    assert list(explanation) == ["baseline", "kind", "dose", "flat", "baseline_"]


@pytest.mark.parametrize("kind", MODELS)
def test_a_constant_model_is_all_baseline(kind):
    X = np.ones((9, 2))
    model = MODELS[kind]().fit(X, np.arange(9) < 3)
    np.testing.assert_allclose(model.explain(X).baseline, model.decision_function(X))
    assert not model.feature_importances_.any() and model.interactions().empty
    assert strongest_reasons(model, X, 1).isna().all(axis=None)


def test_unfitted_and_projected_models_are_refused():
    with pytest.raises(NotFittedError):
        SumSepClassifier().explain(TABLE)
    projected = AdditiveClassifier(projection="rand1", random_state=1).fit(TABLE, LABELS[2])
    for ask in (lambda: projected.explain(TABLE), projected.interactions):
        with pytest.raises(ValueError, match="random projections"):
            ask()
    assert not hasattr(projected, "feature_importances_")
    assert not hasattr(SumSepClassifierCV(), "feature_importances_")


@pytest.mark.parametrize("kind", ["sumsep", "auto"])
def test_files_of_format_1_are_explained(kind):
    model = load_model(Path(__file__).parents[1] / f"saving/fixtures/format-1/{kind}.json")
    X = pd.DataFrame(
        {c.name: [c.categories[0] if c.categories else c.high] for c in model.columns_}
    )
    assert model.explain(X).to_numpy().sum() == pytest.approx(model.decision_function(X).max())
    assert model.feature_importances_.sum() == pytest.approx(1) and len(model.interactions(1)) == 1


def test_reasons_quote_the_rows_own_values(model):
    explanation = model.explain(TABLE).drop(columns="baseline")
    reasons = strongest_reasons(model, TABLE.iloc[:, ::-1], 9)
    assert list(reasons)[:4] == ["reason_1", "value_1", "contribution_1", "reason_2"]
    assert reasons.shape[1] == 12 and reasons.reason_4.isna().all()
    for index, row in reasons.iterrows():
        names = [row.reason_1, row.reason_2, row.reason_3]
        assert names == list(explanation.loc[index].abs().nlargest(3).index)
        assert row.contribution_2 == explanation.loc[index, row.reason_2]
        assert str(row.value_2) == str(TABLE.loc[index, row.reason_2])
    written = TABLE.map(lambda value: f"<{value}>")
    quoted = strongest_reasons(model, TABLE, 1, "no", as_written=written).iloc[0]
    assert quoted.value_1 == written.iloc[0][quoted.reason_1]
    assert quoted.contribution_1 == -reasons.contribution_1.iloc[0]
    with pytest.raises(ValueError, match="number of reasons"):
        strongest_reasons(model, TABLE, 0)


class TakesSparse(SumSepClassifier):
    def _accepts(self, X):
        return sparse.issparse(X)


@pytest.mark.parametrize(
    "form",
    [np.asarray, sparse.csr_array, pl.from_numpy, lambda X: pd.DataFrame(X, columns=[7, 1, 0])],
    ids=["array", "sparse", "polars", "numbered"],
)
def test_reasons_find_their_values_in_every_kind_of_table(form):
    X = TABLE[["flat", "dose", "age"]].fillna(0).to_numpy()
    model = TakesSparse(random_state=1).fit(X if form is sparse.csr_array else form(X), LABELS[2])
    rows = form(X)
    if isinstance(rows, pd.DataFrame):
        rows = rows[[0, 1]]  # in another order, and without the unused column
    reasons, names = strongest_reasons(model, rows, 1), list(model.explain(rows))
    places = [names.index(name) for name in reasons.reason_1]
    assert list(reasons.value_1) == list(X[np.arange(len(X)), places])

import numpy as np
import pandas as pd
import pytest
from sklearn.preprocessing import minmax_scale, scale
from sklearn.utils import estimator_checks

from sumsep_cli.errors import ColumnWarning, InputError
from sumsep_cli.models.additive.projection import RandomProjection

X = np.random.default_rng(1).normal(size=(80, 5)) * [1, 10, 100, 0.1, 1] + 7
TRANSFORMERS = [RandomProjection(), RandomProjection("rand2", 4, keep_original=True)]


def directions(scheme, count, data=X):
    return RandomProjection(scheme, count, random_state=1).fit(data).components_


@estimator_checks.parametrize_with_checks(TRANSFORMERS)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("transformer", TRANSFORMERS)
@pytest.mark.parametrize(
    "check",
    [
        estimator_checks.check_transformer_get_feature_names_out,
        estimator_checks.check_transformer_get_feature_names_out_pandas,
        estimator_checks.check_dataframe_column_names_consistency,
    ],
)
def test_scikit_learns_checks_of_names(transformer, check):
    check("RandomProjection", transformer)


@pytest.mark.parametrize("scheme", ["rand1", "rand2"])
def test_it_standardises_projects_and_rescales(scheme):
    projection = RandomProjection(scheme, 9, keep_original=True, random_state=2).fit(X)
    expected = minmax_scale(np.hstack([scale(X) @ projection.components_.T, X]))
    np.testing.assert_allclose(projection.transform(X), expected, atol=1e-12)


@pytest.mark.parametrize(("scheme", "mixed"), [("rand1", 5), ("rand2", 2)])
def test_directions_are_unit_vectors_that_favour_no_feature(scheme, mixed):
    drawn = directions(scheme, 4000)
    np.testing.assert_allclose(np.linalg.norm(drawn, axis=1), 1)
    assert (np.count_nonzero(drawn, axis=1) == mixed).all()
    np.testing.assert_allclose(drawn.T @ drawn / len(drawn), np.eye(5) / 5, atol=0.02)
    np.testing.assert_allclose(drawn.mean(axis=0), 0, atol=0.03)


@pytest.mark.parametrize("scheme", ["rand1", "rand2"])
def test_more_directions_extend_fewer(scheme):
    np.testing.assert_array_equal(directions(scheme, 20)[:6], directions(scheme, 6))


@pytest.mark.parametrize("features", [1, 2])
def test_the_schemes_agree_up_to_two_features(features):
    few = X[:, :features]
    np.testing.assert_array_equal(directions("rand1", 6, few), directions("rand2", 6, few))


def test_new_rows_stay_in_the_unit_interval():
    found = (
        RandomProjection(keep_original=True)
        .fit(X)
        .transform([[1e300] * 5, [-1e9] * 5, [np.nan] * 5])
    )
    assert ((found >= 0) & (found <= 1)).all()


def test_categories_and_gaps_become_indicators():
    frame = pd.DataFrame({"n": [1.0, np.nan, 5.0, 3.0], "c": list("abba"), "same": 1})
    projection = RandomProjection(n_components=1, keep_original=True).set_output(transform="pandas")
    found = projection.fit_transform(frame).drop(columns="direction1").to_dict("list")
    assert found == {
        "n": [0, 0.5, 1, 0.5],
        "n missing": [0, 1, 0, 0],
        "c=a": [1, 0, 0, 1],
        "c=b": [0, 1, 1, 0],
    }
    with pytest.warns(ColumnWarning):
        assert (projection.transform(frame.assign(c="z"))["c=a"] == 0.5).all()


@pytest.mark.parametrize(
    "settings", [{"scheme": "none"}, {"n_components": 0}, {"n_components": 1.5}]
)
def test_bad_settings_are_refused(settings):
    with pytest.raises(InputError, match=next(iter(settings))):
        RandomProjection(**settings).fit(X)


def test_the_parts_of_a_date_are_named_among_the_original_features():
    frame = pd.DataFrame({"seen": pd.date_range("2024-01-01", periods=9), "size": X[:9, 0]})
    projection = RandomProjection(n_components=1, keep_original=True).fit(frame)
    names = projection.get_feature_names_out().tolist()
    assert names == ["direction1", "seen", "size", "seen (weekday)"]
    assert projection.transform(frame).shape == (9, 4)

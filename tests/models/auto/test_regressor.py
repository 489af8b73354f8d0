"""`SumSepRegressorCV` on targets whose truth is known."""

import numpy as np
import pytest
from sklearn.utils.estimator_checks import parametrize_with_checks

from sumsep_cli import SumSepRegressor, SumSepRegressorCV
from sumsep_cli.errors import InputError, TargetWarning
from sumsep_cli.tasks.losses import NUMBER_LOSSES

RNG = np.random.default_rng(0)
X, NEW = RNG.uniform(-1, 1, (2, 600, 3))
NOISE = RNG.normal(size=600)


def truth(X):
    return np.sin(3 * X[:, 0]) + X[:, 0] * X[:, 1]


def fit(y, X=X, sample_weight=None, **params):
    return SumSepRegressorCV(random_state=1, **params).fit(X, y, sample_weight)


def distance(a, b):
    return np.sqrt(np.mean((a - b) ** 2))


@pytest.fixture(scope="module")
def model():
    return fit(truth(X) + 0.2 * NOISE)


def test_the_fit_is_close_to_the_truth_and_knows_its_noise(model):
    assert distance(model.predict(NEW), truth(NEW)) < 0.06
    assert model.cv_scores_["rmse"] == pytest.approx(0.2, rel=0.1)


def test_an_exact_target_is_fitted_closely():
    assert distance(fit(truth(X)).predict(NEW), truth(NEW)) < 0.02


def test_beyond_the_training_range_the_prediction_stays_level(model):
    np.testing.assert_allclose(*model.predict([[X[:, 0].max(), 0, 0], [50, 0, 0]]))


@pytest.mark.parametrize(("unit", "offset"), [(1e-150, 0), (1e3, 1e9), (1e150, 0)])
def test_the_targets_unit_and_offset_do_not_matter(model, unit, offset):
    predicted = fit(unit * (truth(X) + 0.2 * NOISE) + offset).predict(NEW)
    np.testing.assert_allclose((predicted - offset) / unit, model.predict(NEW), atol=0.02)


@pytest.mark.parametrize("wild", [-40, 1e9])
def test_one_wild_value_moves_the_level_alone_and_gets_a_note(wild):
    with pytest.warns(TargetWarning, match="far from all others"):
        model = fit(np.append(wild, (truth(X) + 0.2 * NOISE)[1:]))
    assert distance(model.predict(NEW) - wild / len(X), truth(NEW)) < 0.06


@pytest.mark.filterwarnings("error")
def test_a_long_tail_is_not_taken_for_wild_values():
    y = np.exp(2 * NOISE)
    assert fit(y).predict(NEW).mean() == pytest.approx(y.mean(), rel=0.1)


def test_pure_noise_gives_about_the_mean():
    assert distance(fit(5 + NOISE).predict(NEW), 5 + NOISE.mean()) < 0.05


@pytest.mark.parametrize("loss", ["poisson", "gamma", "tweedie"])
def test_a_log_link_recovers_the_mean_and_explains_its_logarithm(loss):
    rng, mean = np.random.default_rng(1), 5 * np.exp(truth(X))
    y = rng.gamma(8, mean / 8) if loss == "gamma" else rng.poisson(mean)
    model = fit(y, loss=loss)
    assert distance(np.log(model.predict(NEW) / 5), truth(NEW)) < 0.13
    np.testing.assert_allclose(model.explain(NEW[:5]).sum(axis=1), np.log(model.predict(NEW[:5])))


def test_rates_with_their_exposure_as_weight_keep_the_total():
    rng = np.random.default_rng(1)
    exposure = rng.uniform(0.001, 2, 600)
    claims = rng.poisson(exposure * np.exp(truth(X)))
    rates = fit(claims / exposure, sample_weight=exposure, loss="poisson").predict(X)
    assert rates @ exposure == pytest.approx(claims.sum(), rel=0.05)


@pytest.mark.parametrize(
    ("params", "share"),
    [
        ({"loss": "absolute_error"}, 0.5),
        *(({"loss": "quantile", "quantile": q}, q) for q in (0.1, 0.9)),
    ],
)
def test_a_quantile_has_its_share_of_new_rows_below_it(params, share):
    rng = np.random.default_rng(1)
    X = rng.uniform(-1, 1, (6000, 2))
    y = truth(X) + (1.2 + X[:, 1]) * rng.exponential(size=6000)
    below = y[1500:] < fit(y[:1500], X[:1500], **params).predict(X[1500:])
    for half in (X[1500:, 1] < 0, X[1500:, 1] > 0):
        assert below[half].mean() == pytest.approx(share, abs=0.045)


@pytest.mark.parametrize(
    ("params", "value", "message"),
    [
        ({}, np.inf, "Row 8 .* infinity"),
        ({}, "high", "Row 8 .* no number"),
        ({"loss": "poisson"}, -1, "Row 8 of the target y is -1"),
        ({"loss": "gamma"}, 0, "Row 8 of the target y is 0"),
        ({"loss": "poison"}, 2, "Did you mean 'poisson'"),
        ({"loss": "quantile", "quantile": 90}, 2, "quantile must be"),
        ({"loss": "tweedie", "power": 3}, 2, "power must be"),
    ],
)
def test_an_unfit_target_or_loss_is_refused(params, value, message):
    with pytest.raises(InputError, match=message):
        fit([*[1] * 7, value, *[1] * 592], **params)


@parametrize_with_checks(
    [SumSepRegressorCV(loss, rank=2, level=1, random_state=0) for loss in NUMBER_LOSSES]
    + [SumSepRegressor(loss=loss, random_state=0) for loss in NUMBER_LOSSES],
    expected_failed_checks=lambda _: {
        f"check_sample_weight_equivalence_on_{kind}_data": "folds are drawn by row"
        for kind in ("dense", "sparse")
    },
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)

"""What a fit says about itself: `objective_`, `converged_` and warnings."""

import numpy as np
import pytest
from scipy.special import log_softmax
from sklearn.exceptions import ConvergenceWarning

from benchmarks import plain_numpy
from sumsep_cli import AdditiveClassifier, SumSepClassifier
from sumsep_cli.models.estimators.sumsep_batches import holdout_predictions
from sumsep_cli.models.separable.solvers.objective import WholeObjective

RNG = np.random.default_rng(0)
X = RNG.random((150, 2))
THREE = np.digitize(X.sum(axis=1) + RNG.normal(0, 0.2, 150), [0.8, 1.2])
TWO = THREE > 0


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("loss", ["ll", "hh"])
@pytest.mark.parametrize("settings", [{}, {"solver": "lbfgs"}, {"procedure": "gmp"}], ids=str)
def test_the_objective_of_three_classes_equals_plain_numpys(loss, settings):
    model = SumSepClassifier(2, 2, 1e-3, loss, "global", max_sweeps=2, scale=False, **settings)
    weights = np.random.default_rng(1).random(len(X))
    model.set_params(random_state=0).fit(X, THREE, weights)
    by_class = [
        [plain_numpy.from_knot_values(factor) for factor in np.split(terms, 2)]
        for terms in np.split(model.expansion_.factors, 3, axis=1)
    ]
    values = np.column_stack([plain_numpy.values(own, X) for own in by_class])
    is_own = THREE[:, None] == np.arange(3)
    by_row = (
        -log_softmax(values, axis=1)[is_own]
        if loss == "ll"
        else plain_numpy.loss("hh", np.where(is_own, values, -values))[0].sum(axis=1)
    )
    penalty = 1e-3 * sum(map(plain_numpy.global_penalty, by_class))
    assert model.objective_ == pytest.approx(np.average(by_row, weights=weights) + penalty, 1e-4)


@pytest.mark.parametrize("y", [TWO, THREE], ids=["two", "three"])
@pytest.mark.parametrize("procedure", ["amp", "gmp"])
@pytest.mark.parametrize("solver", ["bfgs", "lbfgs", "cg"])
def test_a_failed_line_search_is_not_convergence(monkeypatch, y, procedure, solver):
    loss_at = WholeObjective.loss_at

    def uphill(self, values):
        loss, slopes, curvatures = loss_at(self, values)
        return loss, -slopes, curvatures

    monkeypatch.setattr(WholeObjective, "loss_at", uphill)
    model = SumSepClassifier(1, 1, 0, procedure=procedure, solver=solver, random_state=0)
    with pytest.warns(ConvergenceWarning):
        assert not model.fit(X, y).converged_


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("settings", [{}, {"solver": "bfgs"}, {"procedure": "gmp"}], ids=str)
def test_only_a_direct_fit_that_stops_early_warns(settings):
    model = SumSepClassifier(2, 2, 1e-2, random_state=0, **settings)
    assert model.fit(X, TWO).converged_ and model.n_sweeps_ < model.max_sweeps
    with pytest.warns(ConvergenceWarning, match="max_sweeps"):
        assert not model.set_params(max_sweeps=1, lam=1e-7).fit(X, TWO).converged_
    holdout_predictions(model, [{"rank": 2}, {"rank": 3}], X, TWO, X)


@pytest.mark.filterwarnings("error")
def test_the_additive_solvers_warn_when_they_do_not_converge(monkeypatch):
    AdditiveClassifier(solver="exact").fit(X, TWO)
    monkeypatch.setattr("sumsep_cli.models.additive.exact._MAX_ITERATIONS", 2)
    with pytest.warns(ConvergenceWarning, match="exact solver reached"):
        AdditiveClassifier(solver="exact").fit(X, TWO)
    with pytest.warns(ConvergenceWarning, match="Pegasos"):
        AdditiveClassifier(lam=1e-12, steps=10, random_state=0).fit(X, TWO)


@pytest.mark.filterwarnings("error")
def test_the_product_penalty_learns_a_wide_table_and_warns_if_it_leaves_nothing():
    rng = np.random.default_rng(0)
    labels = np.arange(600) % 2
    rows = rng.normal(size=(600, 2000))
    rows[:, :50] += 0.7 * labels[:, None]
    model = SumSepClassifier(reg="product", random_state=0).fit(rows[:300], labels[:300])
    assert model.score(rows[300:], labels[300:]) > 0.9
    with pytest.warns(ConvergenceWarning, match="shrank the model to zero"):
        assert not model.set_params(lam=1e3).fit(rows[:300], labels[:300]).converged_

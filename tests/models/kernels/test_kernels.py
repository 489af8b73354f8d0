"""The compiled mathematics against plain NumPy, quadrature and finite differences."""

from itertools import product

import numpy as np
import pytest
from scipy.optimize import minimize

from benchmarks import plain_numpy
from sumsep_cli.models.inputs.columns import BLOCK_ROWS
from sumsep_cli.models.kernels.lanes import LANES
from sumsep_cli.models.kernels.losses import LOSSES, Loss
from sumsep_cli.models.kernels.sweep import Stopping
from sumsep_cli.models.separable import regularisers
from sumsep_cli.models.separable.expansion import Expansion
from sumsep_cli.models.separable.knots import place_knots
from sumsep_cli.models.separable.sample import sort_rows
from sumsep_cli.models.separable.solvers.descent import Minimisation
from sumsep_cli.models.separable.solvers.newton import NewtonSolver
from sumsep_cli.models.separable.solvers.objective import DirectionObjective, WholeObjective
from sumsep_cli.tables.columns.column import Column

RANK = 3
LEVELS = [2, 0, 3]
PENALTIES = {
    "local": regularisers.local_penalty,
    "global": regularisers.global_penalty,
    "product": lambda sample, rank, lam: regularisers.product_penalty(sample, rank, lam, 0.7, 3.0),
}


class Case:
    """Random rows in the unit cube, and a random model of them."""

    def __init__(self, seed=0, n_rows=150, loss="ll", mixed=False, models=1):
        rng = np.random.default_rng(seed)
        self.X = rng.random((n_rows, 3))
        self.codes = (self.X[:, 0] * self.X[:, 2] + rng.normal(0, 0.2, n_rows) > 0.25).astype(int)
        self.signs = 2.0 * self.codes - 1
        columns = [Column(name, 0.0, 1.0) for name in "abc"]
        if mixed:
            self.X[::7, 0] = np.nan
            self.X[:, 1] = rng.integers(3, size=n_rows)
            columns[:2] = Column("a", 0, 1, has_missing=True), Column("b", categories=tuple("xyz"))
        self.spaces = place_knots(columns, self.X, LEVELS)
        self.sample = sort_rows(self.spaces, self.X, np.ones(n_rows))
        weights = np.full((n_rows, models), 1 / n_rows)
        self.task = Minimisation(
            self.sample, self.codes, weights, np.zeros(1), RANK, Loss.named(loss)
        )
        self.coefficients = 0.5 + 0.5 * rng.standard_normal((self.spaces.n_states, RANK))

    def factors(self, coefficients):
        return np.split(coefficients, self.spaces.first[1:-1])

    def multi_scale(self, coefficients):
        return [plain_numpy.from_knot_values(values) for values in self.factors(coefficients)]

    def objective(self, reg, lam):
        return WholeObjective(self.task, self.signs, 0.0, PENALTIES[reg](self.sample, RANK, lam))

    def penalty(self, reg):
        flat = self.coefficients.ravel()
        return self.objective(reg, 1.0)(flat)[0] - self.objective(reg, 0.0)(flat)[0]

    def values(self, coefficients, X):
        expansion = Expansion.per_output(
            self.spaces, self.sample.mass, coefficients[None], np.zeros(1)
        )
        return expansion.values(X)[:, 0]

    def descend(self, reg, lam, sweeps, tol=0.0):
        penalty = PENALTIES[reg](self.sample, RANK, lam)
        start = self.coefficients[None, :, :, None]
        return NewtonSolver(self.task).solve(start, penalty, Stopping(sweeps, tol, 2))


def central_differences(function, point, step=1e-6):
    shifts = step * np.eye(len(point))
    return (
        np.array([function(point + shift) - function(point - shift) for shift in shifts]) / 2 / step
    )


@pytest.mark.parametrize("seed", range(3))
def test_values_equal_the_multi_scale_expansion(seed):
    case = Case(seed)
    X = np.vstack([case.X, list(product([0, 0.25, 1], repeat=3))])
    expected = plain_numpy.values(case.multi_scale(case.coefficients), X)
    np.testing.assert_allclose(case.values(case.coefficients, X), expected, atol=1e-12)


def test_many_knots_and_terms_equal_linear_interpolation():
    rng = np.random.default_rng(0)
    X = rng.lognormal(size=(500, 1))
    spaces = place_knots([Column("a", X.min(), X.max())], X, [6], by_rank=1)
    coefficients = rng.standard_normal((1, spaces.n_states, 37))
    expansion = Expansion.per_output(spaces, np.zeros(spaces.n_states), coefficients, np.zeros(1))
    expected = np.interp(2 * X[:, 0] - 1, spaces.knot, coefficients[0].sum(axis=1))
    np.testing.assert_allclose(expansion.values(2 * X - 1)[:, 0], expected, atol=1e-10)


@pytest.mark.parametrize("seed", range(3))
def test_the_papers_penalties_equal_their_multi_scale_forms(seed):
    case = Case(seed)
    model = case.multi_scale(case.coefficients)
    assert case.penalty("global") == pytest.approx(plain_numpy.global_penalty(model))
    for i, factor in enumerate(case.factors(case.coefficients)):
        direction = DirectionObjective(
            case.objective("local", 1.0), case.coefficients, i, np.ones((len(case.X), RANK))
        )
        value = factor.ravel() @ direction.quadratic @ factor.ravel()
        assert value == pytest.approx(plain_numpy.local_penalty(model, i))


def test_the_global_penalty_equals_quadrature_of_the_squared_gradient():
    case = Case()
    # Two Gauss points in each of the finest cells are exact for these piecewise quadratics.
    axis = (np.arange(8)[:, None] + 0.5 + np.array([-0.5, 0.5]) / np.sqrt(3)).ravel() / 8
    points = np.array(list(product(axis, repeat=3)))
    slopes = [
        (case.values(case.coefficients, points + s) - case.values(case.coefficients, points - s))
        / 2e-3
        for s in 1e-3 * np.eye(3)
    ]
    assert case.penalty("global") == pytest.approx(np.square(slopes).sum(axis=0).mean())


def test_the_product_penalty_equals_its_definition():
    case = Case()
    terms = np.ones(RANK)
    for x, c in zip(case.X.T, case.factors(case.coefficients), strict=True):
        knots, width = np.linspace(0, 1, len(c)), 1 / (len(c) - 1)
        mass = np.maximum(0, 1 - abs(x[:, None] - knots) / width).mean(axis=0)
        sigma = np.sqrt(mass @ knots**2 - (mass @ knots) ** 2)
        slope = (np.diff(c, axis=0) ** 2).sum(axis=0) / width
        bend = (np.diff(c, 2, axis=0) ** 2).sum(axis=0) / width**3
        terms *= mass @ c**2 + (sigma**2 * slope + sigma**3 * bend / 3.0) / 0.7
    assert case.penalty("product") == pytest.approx(terms.sum())


@pytest.mark.parametrize(
    ("loss", "reg", "mixed"), list(product(LOSSES, ["global", "product"], [False, True]))
)
def test_whole_gradient_and_hessian_by_finite_differences(loss, reg, mixed):
    case = Case(loss=loss, mixed=mixed)
    assert_exact_derivatives(case.objective(reg, 1e-4), case.coefficients.ravel())


@pytest.mark.parametrize(("loss", "reg"), list(product(LOSSES, PENALTIES)))
def test_a_directions_gradient_and_hessian_by_finite_differences(loss, reg):
    case = Case(loss=loss, mixed=True)
    others = np.random.default_rng(1).normal(size=(len(case.X), RANK))
    for i, factor in enumerate(case.factors(case.coefficients)):
        objective = DirectionObjective(case.objective(reg, 1e-4), case.coefficients, i, others)
        assert_exact_derivatives(objective, factor.ravel())


def assert_exact_derivatives(objective, point):
    slopes = central_differences(lambda x: objective(x)[0], point)
    np.testing.assert_allclose(objective(point)[1], slopes, rtol=1e-5, atol=1e-7)
    direction = np.random.default_rng(2).normal(size=len(point))
    bends = central_differences(lambda x: objective(x)[1] @ direction, point)
    np.testing.assert_allclose(objective.hessian_times(point, direction), bends, 1e-4, 1e-6)


@pytest.mark.parametrize(("loss", "seed"), list(product(["ll", "hh"], range(3))))
def test_every_sweep_lowers_the_global_objective_of_plain_numpy(loss, seed):
    case, objectives = Case(seed, loss=loss), []
    for sweeps in range(1, 7):
        descent = case.descend("global", 1e-3, sweeps)
        model = case.multi_scale(descent.coefficients[0, :, :, 0])
        margins = case.signs * plain_numpy.values(model, case.X)
        value = plain_numpy.loss(loss, margins)[0].mean() + 1e-3 * plain_numpy.global_penalty(model)
        assert descent.objective[0] == pytest.approx(value, rel=1e-4)
        objectives.append(value)
    assert (np.diff(objectives) < 0).all()


@pytest.mark.parametrize(("reg", "mixed"), list(product(["global", "product"], [False, True])))
def test_a_general_solver_cannot_improve_on_the_newton_fit(reg, mixed):
    case = Case(mixed=mixed)
    descent = case.descend(reg, 3e-3, sweeps=1000)
    objective, reached = case.objective(reg, 3e-3), descent.coefficients[0, :, :, 0].ravel()
    assert objective(reached)[0] == pytest.approx(descent.objective[0], rel=1e-4)
    polished = minimize(objective, reached, jac=True, options={"maxiter": 30})
    assert polished.fun > descent.objective[0] * (1 - 1e-3)


@pytest.mark.parametrize("models", [1, LANES])
@pytest.mark.parametrize(("name", "shape"), [("squared", 0), ("pinball", 0.8), ("tweedie", 1.5)])
def test_newtons_method_minimises_the_losses_for_numbers(name, shape, models):
    case = Case(models=models)
    y, loss = case.X[:, 0] + case.codes, Loss.named(name, 0.2, shape)
    case.task, case.signs = case.task._replace(y=y, loss=loss), y
    descent = case.descend("product", 3e-3, sweeps=300)
    objective, reached = case.objective("product", 3e-3), descent.coefficients[0, :, :, 0].ravel()
    assert objective(reached)[0] == pytest.approx(descent.objective[0], rel=1e-4)
    polished = minimize(objective, reached, jac=True, options={"maxiter": 30})
    assert polished.fun > descent.objective[0] * (1 - 1e-2)


def test_local_sweeps_end_where_plain_numpy_with_bfgs_does():
    case = Case()
    ours = case.descend("local", 1e-2, sweeps=20).values[0, :, 0]
    start = case.multi_scale(case.coefficients)
    theirs = plain_numpy.values(plain_numpy.fit(start, case.X, case.signs, 1e-2, tol=1e-6), case.X)
    losses = [plain_numpy.loss("ll", case.signs * values)[0].mean() for values in (ours, theirs)]
    assert losses[0] == pytest.approx(losses[1], rel=0.02)


@pytest.mark.parametrize("reg", PENALTIES)
def test_each_lane_is_the_fit_of_its_own_lambda(reg):
    lams = np.geomspace(1e-1, 1e-3, LANES)
    together = Case(mixed=True, models=LANES).descend(reg, lams, sweeps=4)
    for lane in (0, 7, 15):
        alone = Case(mixed=True).descend(reg, lams[lane], sweeps=4)
        np.testing.assert_allclose(together.values[..., lane], alone.values[..., 0], atol=0.02)


@pytest.mark.parametrize("models", [1, LANES])
def test_the_table_of_terms_survives_zero_factors_and_several_blocks(models):
    case = Case(n_rows=2 * BLOCK_ROWS + 5, models=models)
    case.coefficients[1:3] = 0
    descent = case.descend("global", 1e-4, sweeps=2)
    expected = plain_numpy.values(case.multi_scale(descent.coefficients[0, :, :, -1]), case.X)
    np.testing.assert_allclose(descent.values[0, :, -1], expected, atol=5e-3)
    assert descent.objective[-1] < 0.6

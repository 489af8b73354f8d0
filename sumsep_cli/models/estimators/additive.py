"""Maji's additive classifier: a support vector machine on sums of piecewise-linear functions."""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from sumsep_cli.models.additive.encoding import Encoding, Problem
from sumsep_cli.models.additive.exact import solve_exact
from sumsep_cli.models.additive.functions import AdditiveFunctions, Arguments
from sumsep_cli.models.additive.pegasos import solve_pegasos
from sumsep_cli.models.additive.projection import Projector, numeric_matrix, present_means
from sumsep_cli.models.additive.settings import check_settings
from sumsep_cli.models.estimators.base import fitted_attribute
from sumsep_cli.models.estimators.classifier_base import TableClassifier
from sumsep_cli.models.inputs.columns import learn_columns
from sumsep_cli.models.inputs.seeds import generator
from sumsep_cli.models.kernels.additive import add_rows
from sumsep_cli.tables.columns.column import Column

_UNCONVERGED = {
    "exact": "The exact solver reached its limit on iterations without converging. Raise lam.",
    "pegasos": "Pegasos did not converge: it ended no better than it began. Raise lam or steps, "
    "or use the exact solver.",
}


class AdditiveClassifier(TableClassifier):
    """The classifier b + Σ_i f_i(x_i), each f_i piecewise linear, fitted with the hinge loss.

    It minimises (lam / 2) w'Hw plus the mean hinge loss, where w'Hw sums the squared differences
    between neighbouring knots' weights. Several classes are fitted one against the rest.

    Parameters
    ----------
    segments : int, default=10
        The number of linear pieces in each function, up to 1,000.
    lam : float, default=1e-3
        The weight of the penalty, from 1e-15 to 1e15.
    solver : {"pegasos", "exact"}, default="pegasos"
        Averaged stochastic subgradient steps, or the optimum by an interior-point method.
    steps : int, default=1000
        The number of steps that Pegasos takes, up to 10^8.
    batch_size : int, default=8
        The number of rows that Pegasos draws for each step, up to 10^6. 32 is slower, and
        slightly more accurate.
    projection : {"none", "rand1", "rand2"}, default="none"
        Fit the functions along random directions, as `RandomProjection` draws them.
    components : int or None, default=None
        The number of directions, up to 10,000. None means three per feature, and at least 12.
    keep_original : bool, default=False
        With a projection, also fit a function of each original feature.
    scale : bool, default=True
        If False, the knots span [0, 1] and not the training range.
    class_weight : dict, "balanced" or None, default=None
        Weights by label, or inversely proportional to the classes' sizes.
    random_state : int, RandomState or None, default=None
        Seeds the directions and the batches.
    use : list of str or None, default=None
        Columns of a frame to use although they look like ids.

    Attributes
    ----------
    classes_ : ndarray of shape (classes,)
        The labels, sorted.
    n_features_in_ : int
        The number of input columns.
    feature_names_in_ : ndarray of str
        Their names, if X was a frame with text for names.
    feature_importances_ : ndarray of shape (n_features_in_,)
        Each input column's importance. They sum to 1.
    columns_ : list of Column
        Each column's training range or categories.
    coef_ : ndarray of shape (outputs, weights)
        The functions' values at their knots, end to end, each centred on the training rows. Two
        classes have one output, and more have one each. As it has no entry per column, give `RFE`
        and `SelectFromModel` the argument `importance_getter="feature_importances_"`.
    intercept_ : ndarray of shape (outputs,)
        The bias b.
    encoding_ : Encoding
        Which weights belong to which function.
    occupancy_ : ndarray of shape (weights,)
        The share of the training rows at each knot or category.
    means_ : ndarray of shape (functions,)
        The training mean of each function's input, which replaces a missing number.
    projector_ : Projector or None
        The directions, with the standardisation before them.
    ranges_ : ndarray of shape (directions, 2)
        The least and greatest training value along each direction.
    converged_ : bool
        False if the exact solver reached its limit on iterations, or Pegasos ended no better than
        it began. `fit` then gives a ConvergenceWarning.
    """

    coef_ = fitted_attribute("scorer.coef")
    intercept_ = fitted_attribute("scorer.intercepts")
    encoding_ = fitted_attribute("scorer.encoding")
    occupancy_ = fitted_attribute("scorer.occupancy")
    means_ = fitted_attribute("scorer.means")
    projector_ = fitted_attribute("scorer.arguments.projector")
    ranges_ = fitted_attribute("scorer.arguments.ranges")

    def __init__(
        self,
        segments: int = 10,
        lam: float = 1e-3,
        solver: str = "pegasos",
        *,
        steps: int = 1000,
        batch_size: int = 8,
        projection: str = "none",
        components: int | None = None,
        keep_original: bool = False,
        scale: bool = True,
        class_weight: Any = None,
        random_state: Any = None,
        use: Any = None,
    ) -> None:
        self.segments = segments
        self.lam = lam
        self.solver = solver
        self.steps = steps
        self.batch_size = batch_size
        self.projection = projection
        self.components = components
        self.keep_original = keep_original
        self.scale = scale
        self.class_weight = class_weight
        self.random_state = random_state
        self.use = use

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> "AdditiveClassifier":
        """Fit to an array or a data frame, which may hold categories and missing values."""
        check_settings(vars(self))
        training = self._read_training(X, y, sample_weight)
        shares, rng = training.weights / training.weights.sum(), generator(self.random_state)
        projector = None
        if self.projection != "none":
            numbers = numeric_matrix(training.matrix, training.columns)
            projector = Projector.draw(numbers, shares, self.projection, self.components, rng)
        arguments = self._arguments(training.columns, projector, np.empty((0, 2)))
        inputs = arguments.values(training.matrix)
        if projector:
            along = learn_columns(inputs[:, : len(projector.directions)])[0]
            arguments = replace(arguments, ranges=np.array([(c.low, c.high) for c in along]))
        means = present_means(inputs, shares)
        encoding = Encoding(arguments.columns(), means, self.segments)
        rows, occupancy = encoding.encode(inputs), np.zeros(len(encoding.diagonal))
        add_rows(occupancy, *rows, shares)

        assert training.classes is not None
        fits = []
        for positive in range(len(training.classes)) if len(training.classes) > 2 else [1]:
            signs = np.where(training.y == positive, 1.0, -1.0)
            problem = Problem(encoding, rows, signs, shares, float(self.lam))
            fits.append(self._fit_output(problem, occupancy, rng))
        coef, intercepts, converged = map(np.array, zip(*fits, strict=True))
        functions = AdditiveFunctions(arguments, means, encoding, occupancy, coef, intercepts)
        self._set_fitted(self._model_of(training, functions), converged_=bool(converged.all()))
        if not converged.all():
            warnings.warn(_UNCONVERGED[self.solver], ConvergenceWarning, stacklevel=2)
        return self

    def _fit_output(
        self, problem: Problem, occupancy: np.ndarray, rng: np.random.Generator
    ) -> tuple[np.ndarray, float, bool]:
        """One class against the rest: the centred values, the bias, and whether it converged."""
        encoding, coef = problem.encoding, np.zeros(len(occupancy))
        if encoding.blocks[0].kind == "bias" or problem.signs.min() == problem.signs.max():
            # Nothing to learn. The hinge loss would give every minority class the same -1.
            return coef, problem.shares @ problem.signs, True
        if self.solver == "exact":
            weights, converged = solve_exact(problem)
        else:
            weights, converged = solve_pegasos(problem, self.steps, self.batch_size, rng)
        values = weights * encoding.height
        centres = np.add.reduceat(values * occupancy, encoding.starts)
        coef[:-1] = values[:-1] - centres.repeat(encoding.sizes)
        coef[encoding.unseen_slots] = 0.0
        return coef, centres.sum(), converged

    def _arguments(
        self, columns: list[Column], projector: Projector | None, ranges: np.ndarray
    ) -> Arguments:
        return Arguments(columns, projector, ranges, self.keep_original, self.scale)

    def _fits_probabilities(self) -> bool:
        return False

    def _scorer_from(
        self, state: dict[str, Any], columns: list[Column], outputs: int
    ) -> AdditiveFunctions:
        check_settings(vars(self))
        return AdditiveFunctions.from_state(state, columns, outputs, vars(self))

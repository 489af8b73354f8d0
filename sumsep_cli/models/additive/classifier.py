"""Maji's additive classifier: a support vector machine on sums of piecewise-linear functions."""

import warnings
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from sumsep_cli.models.additive.encoding import Encoding, Problem
from sumsep_cli.models.additive.exact import solve_exact
from sumsep_cli.models.additive.pegasos import solve_pegasos
from sumsep_cli.models.additive.projection import (
    Projector,
    numeric_matrix,
    numeric_names,
    present_means,
)
from sumsep_cli.models.additive.settings import check_settings
from sumsep_cli.models.explain.additive_effects import additive_effects
from sumsep_cli.models.explain.effects import Effect
from sumsep_cli.models.explain.mixin import ExplainMixin
from sumsep_cli.models.inputs.base import TableClassifier
from sumsep_cli.models.inputs.columns import Column, learn_columns, row_blocks
from sumsep_cli.models.inputs.seeds import generator
from sumsep_cli.models.kernels.additive import add_rows, row_sums
from sumsep_cli.models.saving.mixin import SavingMixin

_SAVED = ("ranges", "means", "occupancy", "intercept", "coef")
_UNCONVERGED = {
    "exact": "The exact solver reached its limit on iterations without converging. Raise lam.",
    "pegasos": "Pegasos did not converge: it ended no better than it began. Raise lam or steps, "
    "or use the exact solver.",
}


class AdditiveClassifier(ExplainMixin, SavingMixin, TableClassifier):
    """The classifier b + Σ_i f_i(x_i), each f_i piecewise linear, fitted with the hinge loss.

    It minimises (lam / 2) w'Hw plus the mean hinge loss, where w'Hw sums the squared differences
    between neighbouring knots' weights. Several classes are fitted one against the rest.

    Parameters
    ----------
    segments : int, default=10
        The number of linear pieces in each function.
    lam : float, default=1e-3
        The weight of the penalty.
    solver : {"pegasos", "exact"}, default="pegasos"
        Averaged stochastic subgradient steps, or the optimum by an interior-point method.
    steps : int, default=1000
        The number of steps that Pegasos takes.
    batch_size : int, default=8
        The number of rows that Pegasos draws for each step.
    projection : {"none", "rand1", "rand2"}, default="none"
        Fit the functions along random directions, as `RandomProjection` draws them.
    components : int or None, default=None
        The number of directions. None means three per feature, and at least 12.
    keep_original : bool, default=False
        With a projection, also fit a function of each original feature.
    scale : bool, default=True
        If False, the knots span [0, 1] and not the training range.
    class_weight : dict, "balanced" or None, default=None
        Weights by label, or inversely proportional to the classes' sizes.
    random_state : int, RandomState or None, default=None
        Seeds the directions and the batches.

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
        classes have one output, and more have one each.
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

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> "AdditiveClassifier":
        """Fit to an array or a data frame, which may hold categories and missing values."""
        check_settings(vars(self))
        matrix, codes, weights = self._read_training(X, y, sample_weight)
        shares, rng = weights / weights.sum(), generator(self.random_state)
        self.projector_: Projector | None = None
        if self.projection != "none":
            numbers = numeric_matrix(matrix, self.columns_)
            self.projector_ = Projector.draw(numbers, shares, self.projection, self.components, rng)
        inputs = self._inputs(matrix)
        self.means_ = present_means(inputs, shares)
        self.ranges_ = np.empty((0, 2))
        if self.projector_:
            along = learn_columns(inputs[:, : len(self.projector_.directions)])[0]
            self.ranges_ = np.array([(column.low, column.high) for column in along])
        self.encoding_ = Encoding(self._input_columns(), self.means_, self.segments)
        rows = self.encoding_.encode(inputs)

        self.occupancy_ = np.zeros(len(self.encoding_.diagonal))
        add_rows(self.occupancy_, *rows, shares)
        positives = self._positives()
        self.coef_ = np.zeros((len(positives), len(self.occupancy_)))
        self.intercept_ = np.zeros(len(positives))
        self.converged_ = True
        for output, positive in enumerate(positives):
            signs = np.where(codes == positive, 1.0, -1.0)
            self._fit_output(
                output, Problem(self.encoding_, rows, signs, shares, float(self.lam)), rng
            )
        if not self.converged_:
            warnings.warn(_UNCONVERGED[self.solver], ConvergenceWarning, stacklevel=2)
        return self

    def decision_function(self, X: Any) -> np.ndarray:
        """One value a row, positive for `classes_[1]`; with more classes, one for each class."""
        matrix = self._read(X)
        scores = np.empty((len(matrix), len(self.coef_)))
        for block in row_blocks(len(matrix)):
            rows = self.encoding_.encode(self._inputs(matrix[block]))
            for output, values in enumerate(self.coef_):
                scores[block, output] = row_sums(values, *rows) + self.intercept_[output]
        return scores[:, 0] if len(self.coef_) == 1 else scores

    def _positives(self) -> range:
        """The classes that are fitted against the rest."""
        return range(len(self.classes_)) if len(self.classes_) > 2 else range(1, 2)

    def _fit_output(self, output: int, problem: Problem, rng: np.random.Generator) -> None:
        encoding = self.encoding_
        if encoding.blocks[0].kind == "bias" or problem.signs.min() == problem.signs.max():
            # Nothing to learn. The hinge loss would give every minority class the same -1.
            self.intercept_[output] = problem.shares @ problem.signs
            return
        if self.solver == "exact":
            weights, converged = solve_exact(problem)
        else:
            weights, converged = solve_pegasos(problem, self.steps, self.batch_size, rng)
        self.converged_ &= converged
        values = weights * encoding.height
        centres = np.add.reduceat(values * self.occupancy_, encoding.starts)
        self.intercept_[output] = centres.sum()
        self.coef_[output, :-1] = values[:-1] - centres.repeat(encoding.sizes)
        self.coef_[output, encoding.unseen_slots] = 0.0

    def _inputs(self, matrix: np.ndarray) -> np.ndarray:
        """What the functions take: the table, its projections, or those and then the table."""
        if self.projector_ is None:
            return matrix
        projected = self.projector_.project(numeric_matrix(matrix, self.columns_))
        return np.hstack([projected, matrix]) if self.keep_original else projected

    def _input_columns(self) -> list[Column]:
        originals = self.columns_
        if not self.scale:
            originals = [c._replace(low=0.0, high=1.0) if c.high > c.low else c for c in originals]
        if self.projector_ is None:
            return originals
        names = self.projector_.describe(numeric_names(self.columns_))
        along = [
            Column(name, low, high)
            for name, (low, high) in zip(names, self.ranges_.tolist(), strict=True)
        ]
        if not self.keep_original:
            return along
        return along + [
            c if c.source is None else c._replace(source=c.source + len(along)) for c in originals
        ]

    def _effects(self) -> list[Effect]:
        return additive_effects(self._input_columns(), self.encoding_, self.coef_, self.occupancy_)

    def _state(self) -> dict[str, Any]:
        arrays = {name: getattr(self, f"{name}_") for name in _SAVED}
        if self.projector_:
            arrays |= {f"projector_{name}": array for name, array in vars(self.projector_).items()}
        return {"converged": self.converged_} | arrays

    def _restore(self, state: dict[str, Any]) -> None:
        check_settings(vars(self))

        def read(name: str, *shape: int) -> np.ndarray:
            array = np.array(state[name], float)
            if (array.shape != shape and (array.size or np.prod(shape))) or not np.isfinite(
                array
            ).all():
                raise ValueError(f"its {name} is not an array of {shape} finite numbers")
            return array.reshape(shape)

        self.projector_, directions = None, 0
        if self.projection != "none":
            width, directions = len(numeric_names(self.columns_)), len(state["ranges"])
            self.projector_ = Projector(
                read("projector_means", width),
                read("projector_spreads", width),
                read("projector_directions", directions, width),
            )
        self.ranges_ = read("ranges", directions, 2)
        columns = self._input_columns()
        self.means_ = read("means", len(columns))
        self.encoding_ = Encoding(columns, self.means_, self.segments)
        self.occupancy_ = read("occupancy", len(self.encoding_.diagonal))
        self.intercept_ = read("intercept", len(self._positives()))
        self.coef_ = read("coef", len(self.intercept_), len(self.occupancy_))
        self.converged_ = bool(state["converged"])

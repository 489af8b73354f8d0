"""`SumSepClassifier`: Garcke's model."""

from typing import Any

import numpy as np

from sumsep_cli.models.estimators.classifier_base import TableClassifier
from sumsep_cli.models.estimators.sumsep import SingleFit, Target
from sumsep_cli.models.fitted import Link
from sumsep_cli.models.inputs.training import TrainingRows
from sumsep_cli.models.kernels.losses import Loss, gives_probabilities
from sumsep_cli.models.objectives import log_priors
from sumsep_cli.models.separable.settings import DEFAULT_LEVEL, check_settings


class SumSepClassifier(TableClassifier, SingleFit):
    """A classifier g(x) = Σ_l Π_i g_i^l(x_i) with piecewise-linear factors.

    `fit` minimises the weighted mean of loss(y g(x)), plus `lam` times the regulariser.

    Parameters
    ----------
    rank : int, default=4
        The number of terms, from 1 to 64; with more than two classes, for each class. Under "adam"
        the classes share them, and there may be 1,024; 32 to 128 are usual. A rank and level
        whose Newton system would need more than 2 GB are refused.
    level : int, list of int or dict, default=3
        A factor has 2^level cells. One number from 0 to 10, one per column, or a dict by name.
    lam : float or None, default=None
        The regulariser's weight, from 0 to 1e9. None is 1e-3, or 0.1 / rows under "product" and
        "ridge".
    loss : {"ll", "hh"}, default="ll"
        The negative log likelihood, or the huberised hinge, which gives no probabilities.
    reg : {"local", "global", "product", "ridge"} or None, default=None
        The regulariser. None is "local" under the procedure "amp", and otherwise "global".
        "ridge" is the regulariser of the solver "adam", and of no other.
    procedure : {"amp", "gmp", "amp+gmp"}, default="amp"
        Minimise over one feature's factors at a time, over all at once, or in that order.
    solver : {"newton", "bfgs", "lbfgs", "cg", "trust", "adam"} or None, default=None
        The minimiser. None is "newton" under "amp", and otherwise "lbfgs". "adam" is stochastic,
        moves all factors at once whatever the procedure, and accepts sparse matrices.
    h : float, default=0.05
        The half-width of the hinge's rounded corner, from 1e-4 to 1.
    alpha : float or None, default=None
        Under "product", larger values penalise slopes less. From 1e-9 to 1e9; None is 3 / features.
    rho : float, default=20.0
        Under "product", larger values penalise curvature less. From 1e-9 to 1e9.
    knots : {"even", "quantile"}, default="even"
        How a number column's knots are spaced.
    max_sweeps : int, default=20
        The most passes over all features. Under "adam", the passes over the rows.
    tol : float, default=1e-3
        Stop after a sweep whose relative change of the objective is below this.
    scale : bool, default=True
        If False, even knots span [0, 1] and not the training range.
    class_weight : dict, "balanced" or None, default=None
        Weights by label, or inversely proportional to the classes' sizes.
    n_jobs : int or None, default=None
        Threads for sorting rows and for predicting; the sweeps use one. They do not change the
        result.
    random_state : int, RandomState or None, default=None
        Seeds the starting point.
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
    expansion_ : Expansion
        The fitted factors.
    objective_ : float
        The loss plus the penalty at the end. With several classes the loss is the softmax's, or
        the sum of the one-against-the-rest hinges. The "local" penalty is the last feature's.
        Under "adam" it is the loss alone. NaN if no column varies.
    n_sweeps_ : int
        The sweeps that were made. Under "gmp", 25 iterations count as one.
    converged_ : bool
        False if the fit reached `max_sweeps`, a line search failed, or the "product" penalty shrank
        every term to zero. `fit` then gives a ConvergenceWarning. "adam" always completes its
        schedule, and so counts as converged.
    """

    def __init__(
        self,
        rank: int = 4,
        level: Any = DEFAULT_LEVEL,
        lam: float | None = None,
        loss: str = "ll",
        reg: str | None = None,
        procedure: str = "amp",
        solver: str | None = None,
        *,
        h: float = 0.05,
        alpha: float | None = None,
        rho: float = 20.0,
        knots: str = "even",
        max_sweeps: int = 20,
        tol: float = 1e-3,
        scale: bool = True,
        class_weight: Any = None,
        n_jobs: int | None = None,
        random_state: Any = None,
        use: Any = None,
    ) -> None:
        self.rank = rank
        self.level = level
        self.lam = lam
        self.loss = loss
        self.reg = reg
        self.procedure = procedure
        self.solver = solver
        self.h = h
        self.alpha = alpha
        self.rho = rho
        self.knots = knots
        self.max_sweeps = max_sweeps
        self.tol = tol
        self.scale = scale
        self.class_weight = class_weight
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.use = use

    def _fits_probabilities(self) -> bool:
        return gives_probabilities(self.loss)

    def _link(self, classes: Any) -> Link:
        check_settings({"loss": self.loss})  # which may come from a damaged file
        return super()._link(classes)

    def _target(self, rows: TrainingRows) -> Target:
        assert rows.classes is not None
        priors = log_priors(rows.y, rows.weights, len(rows.classes))
        return Target(rows.y, Loss.named(self.loss, self.h), priors, np.zeros(len(priors)))

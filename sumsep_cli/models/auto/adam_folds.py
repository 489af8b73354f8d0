"""Candidates with many terms that the outputs share, fitted by Adam one fold at a time."""

from collections.abc import Sequence

import numpy as np

from sumsep_cli.models.auto.candidates import Candidate, Problem
from sumsep_cli.models.auto.constraints import term_features
from sumsep_cli.models.auto.effort import adam_schedule
from sumsep_cli.models.auto.recipes import AdamRecipe
from sumsep_cli.models.auto.views import View
from sumsep_cli.models.separable.shared.basis import Basis, multiscale_basis
from sumsep_cli.models.separable.shared.solver import AdamSolver, Terms, targets_for
from sumsep_cli.models.separable.spaces import Spaces

_DIVERGED = 1e4  # a model with such a value could swamp any average, so a constant replaces it
_NUMBER_PRECISION = 2.0  # the recipes' ridges suit classes, and are too strong for numbers by this


class AdamFolds:
    """One recipe's fold models. Different folds may be fitted in different threads."""

    def __init__(
        self,
        problem: Problem,
        views: Sequence[View],
        recipe: AdamRecipe,
        rank: int | None,
        rng: np.random.Generator,
    ) -> None:
        self.problem, self.views, self.recipe, self.rank = problem, views, recipe, rank
        self.seeds = rng.spawn(len(views))
        self.models: dict[int, tuple[Terms, Spaces]] = {}
        self.held_out = np.zeros((problem.objective.outputs, len(problem.weights)), np.float32)
        self._bases: dict[int, Basis] = {}  # by view, as folds often share one
        self._ranks: dict[int, int] = {}

    def fit(self, fold: int, essential: bool = False) -> None:
        """A fit that the deadline cuts short is kept only if it is `essential`."""
        problem, view, objective = self.problem, self.views[fold], self.problem.objective
        if not problem.monitor.report() and not essential:
            return
        schedule = adam_schedule(view.rows, objective, self.recipe)
        allowed, width = term_features(view, self.rank or schedule.rank, objective.outputs)
        if id(view) not in self._bases:
            smoothness = self.recipe.smoothness
            self._bases[id(view)] = multiscale_basis(view.rows, smoothness, view.directions, width)
        weights = problem.training_weights(fold)
        boost = _NUMBER_PRECISION if objective.is_regression else 1
        start, precise = objective.start(weights), weights * boost * objective.precision
        solver = AdamSolver(
            view.rows,
            targets_for(objective.loss, objective.y, precise, objective.outputs),
            self._bases[id(view)],
            schedule._replace(rank=len(allowed)),
            np.flatnonzero(problem.folds.training[fold]),
            start,
            self.seeds[fold],
            allowed,
        )
        if solver.run(problem.monitor) or essential:
            rows = np.flatnonzero(problem.folds.held_out == fold)
            values, terms = solver.values(rows), solver.terms()
            if not abs(values).max(initial=0) < _DIVERGED:
                values, terms = start[:, None], Terms(terms.factors[:, :0], terms.mixing[:0], start)
            self.held_out[:, rows], self.models[fold] = values, (terms, view.rows.spaces)
            self._ranks[fold] = len(allowed)

    def candidate(self) -> Candidate:
        settings = {
            "solver": "adam",
            "rank": self._ranks[min(self._ranks)],
            "recipe": self.recipe.name,
        }
        return Candidate(
            settings, self.held_out, tuple(sorted(self.models)), self.models.__getitem__
        )

"""Candidates with many terms that the classes share, fitted by Adam one fold at a time."""

import numpy as np

from sumsep_cli.models.auto.candidates import Candidate, Tuning
from sumsep_cli.models.auto.recipes import AdamRecipe, adam_schedule
from sumsep_cli.models.auto.screening import Selection
from sumsep_cli.models.kernels.losses import Loss
from sumsep_cli.models.separable.shared.basis import multiscale_basis
from sumsep_cli.models.separable.shared.solver import AdamSolver, Schedule, Terms, targets_for


class AdamFolds:
    """One recipe's fold models. Different folds may be fitted in different threads."""

    def __init__(
        self,
        tuning: Tuning,
        selection: Selection,
        recipe: AdamRecipe,
        rank: int | None,
        rng: np.random.Generator,
        length: float = 1,
    ) -> None:
        self.tuning, self.selection, self.recipe = tuning, selection, recipe
        rows, outputs = selection.located, len(tuning.priors)
        full = adam_schedule(rows, outputs)
        steps = int(full.steps * np.sqrt(length))
        self.schedule = Schedule(rank or full.rank, full.epochs * length, steps, recipe.pace)
        self.basis = multiscale_basis(rows, recipe.smoothness)
        self.targets = targets_for(Loss.named("ll"), tuning.codes, tuning.weights, outputs)
        self.seeds = rng.spawn(len(tuning.folds.training))
        self.models: dict[int, Terms] = {}
        self.held_out = np.zeros((outputs, rows.n_rows), np.float32)

    def fit(self, fold: int, essential: bool = False) -> None:
        """A fit that the deadline cuts short is kept only if it is `essential`."""
        tuning = self.tuning
        if tuning.deadline.passed() and not essential:
            return
        solver = AdamSolver(
            self.selection.located,
            self.targets,
            self.basis,
            self.schedule,
            np.flatnonzero(tuning.folds.training[fold]),
            tuning.priors,
            self.seeds[fold],
            self.selection.allowed[fold],
        )
        if solver.run(tuning.deadline) or essential:
            rows = np.flatnonzero(tuning.folds.held_out == fold)
            self.held_out[:, rows] = solver.values(rows)
            self.models[fold] = solver.terms()

    def candidate(self) -> Candidate:
        settings = {"solver": "adam", "rank": self.schedule.rank, "recipe": self.recipe.name}
        folds = tuple(sorted(self.models))
        return Candidate(settings, self.selection, self.held_out, folds, self.models.__getitem__)

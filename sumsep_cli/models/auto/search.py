"""The order of `auto`'s work: screen the columns, race the recipes, finish the best, and blend."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from sumsep_cli.models.auto import recipes
from sumsep_cli.models.auto.adam_folds import AdamFolds
from sumsep_cli.models.auto.blending import Blend, blend
from sumsep_cli.models.auto.candidates import Candidate, Problem
from sumsep_cli.models.auto.constraints import Constraints, strongest_pairs
from sumsep_cli.models.auto.effort import effort_for
from sumsep_cli.models.auto.newton_path import newton_candidates
from sumsep_cli.models.auto.recipes import AdamRecipe
from sumsep_cli.models.auto.screening import feature_scores, paired_features
from sumsep_cli.models.auto.views import View
from sumsep_cli.models.auto.warm_up import load_kernels
from sumsep_cli.models.objectives import Objective
from sumsep_cli.models.separable.shared.rows import LocatedRows
from sumsep_cli.models.threads import in_threads
from sumsep_cli.tasks.splits import FOLDS

# What a fold keeps of a wide table. With limited interactions, each column needs terms of its own.
_MANY_COLUMNS, _LIMITED_COLUMNS, _FEW_COLUMNS = 1000, 128, 20

Views = Sequence[View]  # one for each fold


class Search:
    """Every job has a seed of its own, so the result does not depend on the threads."""

    def __init__(
        self,
        problem: Problem,
        constraints: Constraints,
        rank: int | None,
        rng: np.random.Generator,
        n_jobs: int | None,
    ) -> None:
        self.problem, self.constraints, self.rank = problem, constraints, rank
        self.rng, self.n_jobs = rng, n_jobs
        self.fallback: list[Candidate] = []  # for when the time is over before any recipe's fit

    def run(self, rows: LocatedRows, matrix: Any) -> tuple[list[Candidate], Blend]:
        table = View.whole(rows, self.constraints.on_features(rows.spaces))
        is_constrained = self.constraints.sets is not None or bool(table.directions.any())
        effort = effort_for(rows, self.problem.objective, is_constrained)
        if effort.sweeps:
            load_kernels()
        self.problem.monitor.expected = effort.fits
        if effort.entrants:
            self._learn_noise(table)
        many, few = self._screen(table, matrix) if effort.screens else ([table] * FOLDS, None)
        if self.constraints.sets is not None:
            many, few = self._limit_interactions(many), None

        racers = self._race(effort.entrants, many, few)
        leaders = self._leaders(racers, effort.finalists)
        newton = partial(self._solve, rows, matrix, effort.sweeps)
        folds = [partial(leader.fit, fold) for leader in leaders for fold in range(1, FOLDS)]
        solved, *_ = self._do([newton, *folds])

        candidates = [racer.candidate() for racer in racers] + solved
        complete = [candidate for candidate in candidates if len(candidate.folds) == FOLDS]
        candidates = complete or candidates or self.fallback
        return candidates, self._blend(candidates)

    def _race(self, count: int, many: Views, few: Views | None) -> list[AdamFolds]:
        """The recipes that finish their fit on fold 0."""
        racers = [
            self._fits(few if few and recipe.few_columns else many, recipe, self.rank)
            for recipe in recipes.entrants(count, few is not None)
        ]
        self._do([partial(racer.fit, 0) for racer in racers])
        return [racer for racer in racers if racer.models]

    def _solve(self, rows: LocatedRows, matrix: Any, sweeps: int) -> list[Candidate]:
        """Newton's candidates. They ignore the deadline only if there is no other model."""
        if not sweeps or (self.fallback and not self.problem.monitor.report()):
            return []
        [rng] = self.rng.spawn(1)
        return newton_candidates(self.problem, rows.spaces, matrix, self.rank, sweeps, rng)

    def _learn_noise(self, table: View) -> None:
        """The effort and, for a number, the penalties follow the noise that a trial fit leaves."""
        if self.constraints.sets is not None:  # the trial may be all that a time limit allows
            table = self.constraints.limit(
                table.best(np.zeros(len(table.directions)), _LIMITED_COLUMNS)
            )
        problem, rows = self.problem, self.problem.scored_rows([0])
        objective, weights = problem.objective, problem.judging_weights
        candidate, values = self._trial(table, objective)
        if other := problem.alternative:
            its_candidate, its_values = self._trial(table, other)
            if other.take(rows).beats(its_values, objective.take(rows), values, weights[rows]):
                objective, candidate, values = other, its_candidate, its_values
        self.fallback = [candidate]
        self.problem = problem._replace(objective=objective.given_noise(values, weights, rows))

    def _trial(self, table: View, objective: Objective) -> tuple[Candidate, np.ndarray]:
        """One fit, and its calibrated values on the rows of fold 0."""
        self.problem = self.problem._replace(objective=objective)
        trial = self._fits([table] * FOLDS, recipes.TRIAL, self.rank)
        trial.fit(0, essential=True)
        return trial.candidate(), self._blend([trial.candidate()]).values

    def _screen(self, table: View, matrix: Any) -> tuple[Views, Views]:
        """Each fold's many and few best columns, by a small fit to its own training rows."""
        ranker, problem = self._rank_features([table] * FOLDS), self.problem
        scores = np.zeros((FOLDS, len(table.rows.spaces)))
        for fold, rng in enumerate(self.rng.spawn(FOLDS)):
            if fold in ranker.models:
                scores[fold] = feature_scores(table.rows, ranker.models[fold][0])
                target, training = problem.objective.scores(rng), problem.folds.training[fold]
                scores[fold, paired_features(table.rows, matrix, target, training, rng)] = np.inf
        many = _MANY_COLUMNS if self.constraints.sets is None else _LIMITED_COLUMNS
        return [table.best(s, many) for s in scores], [table.best(s, _FEW_COLUMNS) for s in scores]

    def _rank_features(self, views: Views) -> AdamFolds:
        ranker = self._fits(views, recipes.SCREENING, recipes.SCREENING_RANK)
        self._do([partial(ranker.fit, fold) for fold in range(FOLDS)])
        return ranker

    def _limit_interactions(self, views: Views) -> Views:
        if not self.constraints.chooses_pairs:
            return [self.constraints.limit(view) for view in views]
        models = self._rank_features(views).models
        return [
            self.constraints.limit(
                view, strongest_pairs(view, models[fold][0]) if fold in models else []
            )
            for fold, view in enumerate(views)
        ]

    def _leaders(self, racers: list[AdamFolds], count: int) -> list[AdamFolds]:
        """Those with the largest shares in a blend on fold 0, and then with the least loss."""
        if len(racers) <= count:
            return racers
        mix = self._blend([racer.candidate() for racer in racers])
        return [racers[place] for place in np.lexsort((mix.losses, -mix.shares))[:count]]

    def _blend(self, candidates: Sequence[Candidate]) -> Blend:
        """On the rows that every candidate has held out."""
        objective, weights = self.problem.objective, self.problem.judging_weights
        rows = self.scored_by_all(candidates)
        values = np.array([candidate.held_out for candidate in candidates]).take(rows, axis=2)
        return blend(values, objective.take(rows), weights[rows], objective.start(weights))

    def scored_by_all(self, candidates: Sequence[Candidate]) -> np.ndarray:
        return self.problem.scored_rows(list(set.intersection(*(set(c.folds) for c in candidates))))

    def _fits(self, views: Views, recipe: AdamRecipe, rank: int | None) -> AdamFolds:
        recipe = recipes.with_ceiling(recipe) if self.constraints.directions.any() else recipe
        return AdamFolds(self.problem, views, recipe, rank, self.rng)

    def _do(self, jobs: Sequence[Callable[[], Any]]) -> list[Any]:
        return in_threads(lambda job: job(), jobs, self.n_jobs)

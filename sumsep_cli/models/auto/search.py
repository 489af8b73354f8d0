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
from sumsep_cli.models.auto.effort import Effort
from sumsep_cli.models.auto.newton_path import newton_candidates
from sumsep_cli.models.auto.recipes import AdamRecipe
from sumsep_cli.models.auto.screening import feature_scores, paired_features
from sumsep_cli.models.auto.trends import Trends
from sumsep_cli.models.auto.views import View
from sumsep_cli.models.auto.warm_up import load_kernels
from sumsep_cli.models.objectives import Objective
from sumsep_cli.models.separable.shared.rows import LocatedRows
from sumsep_cli.models.threads import in_threads

# What a fold keeps of a wide table. With limited interactions, each column needs terms of its own.
_MANY_COLUMNS, _LIMITED_COLUMNS, _FEW_COLUMNS = 1000, 128, 20
_DIVERGED = 1.2  # times the held-out loss, on rows that a fit has seen
_FOR_GROWTH = 1.25  # times the loss is forgiven to the log link in a forecast, as growth compounds
_VARIATIONS_A_ROUND = 8
_KEPT_RECIPES = 24  # between rounds, so that memory does not grow with the time

Views = Sequence[View]  # one for each fold


class Search:
    """Every job has a seed of its own, so the result does not depend on the threads."""

    def __init__(
        self,
        problem: Problem,
        constraints: Constraints,
        matrix: Any,
        rank: int | None,
        rng: np.random.Generator,
        n_jobs: int | None,
    ) -> None:
        self.problem, self.constraints, self.matrix = problem, constraints, matrix
        self.rank, self.rng, self.n_jobs = rank, rng, n_jobs
        self.trends = Trends(problem, matrix, keep_signs=bool(constraints.directions.any()))
        self.fallback: list[Candidate] = []  # for when the time is over before any recipe's fit
        self._views: dict[tuple[bool, bool], Views] = {}  # by `fine` and `few_columns`

    def run(
        self, effort: Effort, rows: LocatedRows, fine_rows: LocatedRows
    ) -> tuple[list[Candidate], Blend]:
        table, n_folds = (
            View.whole(rows, self.constraints.on_features(rows.spaces)),
            self.problem.n_folds,
        )
        if effort.sweeps:
            load_kernels()
        self.problem.monitor.expect(effort.fits(n_folds), to_the_limit=bool(effort.further))
        if effort.learns_noise:
            self._learn_noise(table)
        self._choose_columns(table, fine_rows, effort.screens)

        racers = self._fitted(effort.entrants, [0])
        leaders = self._leaders(racers, effort.finalists)
        newton = partial(self._solve, rows, effort.sweeps)
        folds = [partial(leader.fit, fold) for leader in leaders for fold in range(1, n_folds)]
        solved, *_ = self._do([newton, *folds])
        racers += self._fitted(effort.further, range(n_folds))
        while effort.further and self.problem.monitor.has_time_to_spend():
            racers = self._with_variations(racers)

        candidates = [racer.candidate() for racer in racers] + solved
        complete = [candidate for candidate in candidates if len(candidate.folds) == n_folds]
        sound = [candidate for candidate in complete if self._refits_hold(candidate)]
        return self._blend(sound or complete or candidates or self.fallback)

    def _refits_hold(self, candidate: Candidate) -> bool:
        """A fit on all rows has none held out, so it must do on fold 0's as well as fold 0 did."""
        problem, rows = self.problem, self.problem.scored_rows([0])
        refits = [fold for fold in candidate.folds if problem.folds.training[fold].all()]
        values = [candidate.expansion(fold).values(self.matrix[rows]).T for fold in refits]
        if not values:
            return True
        judge, values = problem.objective.take(rows), [candidate.held_out[:, rows], *values]
        held_out, *refitted = judge.losses(judge.bounded(np.array(values))) @ problem.weights[rows]
        return bool(max(refitted) <= _DIVERGED * held_out)

    def _fitted(self, wanted: Sequence[AdamRecipe], folds: Sequence[int]) -> list[AdamFolds]:
        """The recipes that finish their fit on fold 0."""
        fits = [self._fits(self._views[r.fine, r.few_columns], r, self.rank) for r in wanted]
        self._do([partial(one.fit, fold) for one in fits for fold in folds])
        return [one for one in fits if 0 in one.models]

    def _with_variations(self, racers: list[AdamFolds]) -> list[AdamFolds]:
        """The best so far, and variations of the very best."""
        racers = self._leaders(racers, _KEPT_RECIPES)
        parents = self._leaders(racers, _VARIATIONS_A_ROUND)
        varied = [recipes.variation(parent.recipe, self.rng) for parent in parents]
        return racers + self._fitted(varied, range(self.problem.n_folds))

    def _solve(self, rows: LocatedRows, sweeps: int) -> list[Candidate]:
        """Newton's candidates. They ignore the deadline only if there is no other model."""
        if not sweeps or (self.fallback and not self.problem.monitor.report()):
            return []
        [rng] = self.rng.spawn(1)
        return newton_candidates(self.problem, rows.spaces, self.matrix, self.rank, sweeps, rng)

    def _learn_noise(self, table: View) -> None:
        """The effort and, for a number, the penalties follow the noise that a trial fit leaves."""
        if self.constraints.sets is not None:  # the trial may be all that a time limit allows
            table = self.constraints.limit(
                table.best(np.zeros(len(table.directions)), _LIMITED_COLUMNS)
            )
        # One period says too little of how a trend goes on.
        is_forecast, objective = self.problem.time is not None, self.problem.objective
        folds = range(self.problem.n_folds - 2 if is_forecast else 1)
        candidate = self._trial(table, objective, folds)
        self.problem = self.trends.pass_over_odd_end(candidate, self.problem)
        rows, weights = self.problem.scored_rows(folds), self.problem.judging_weights
        values = self._blend([candidate])[1].values
        if other := self.problem.alternative:
            its_candidate = self._trial(table, other, folds)
            its_values = self._blend([its_candidate])[1].values
            ratio = other.take(rows).against(
                its_values, objective.take(rows), values, weights[rows]
            )
            if ratio < (_FOR_GROWTH if is_forecast else 1):
                objective, candidate, values = other, its_candidate, its_values
        self.fallback = [candidate]
        self.problem = self.problem._replace(objective=objective.given_noise(values, weights, rows))

    def _trial(self, table: View, objective: Objective, folds: range) -> Candidate:
        self.problem = self.problem._replace(objective=objective)
        trial = self._fits([table] * self.problem.n_folds, recipes.TRIAL, self.rank)
        self._do([partial(trial.fit, fold, essential=True) for fold in folds])
        return trial.candidate()

    def _choose_columns(self, table: View, fine_rows: LocatedRows, screens: bool) -> None:
        many, few = self._screen(table) if screens else [[table] * self.problem.n_folds] * 2
        if self.constraints.sets is not None:
            many = few = self._limit_interactions(many)
        for is_few, views in (False, many), (True, few):
            on_fine = {id(view): view.on(fine_rows) for view in views}  # folds often share a view
            self._views[False, is_few] = views
            self._views[True, is_few] = [on_fine[id(view)] for view in views]

    def _screen(self, table: View) -> Sequence[Views]:
        """Each fold's many and few best columns, by a small fit to its own training rows."""
        problem, rows = self.problem, table.rows
        ranker, scores = (
            self._rank_features([table] * problem.n_folds),
            np.zeros((problem.n_folds, len(rows.spaces))),
        )
        for fold, rng in enumerate(self.rng.spawn(problem.n_folds)):
            if fold in ranker.models:
                scores[fold] = feature_scores(rows, ranker.models[fold][0])
                target, training = problem.objective.scores(rng), problem.folds.training[fold]
                scores[fold, paired_features(rows, self.matrix, target, training, rng)] = np.inf
        many = _MANY_COLUMNS if self.constraints.sets is None else _LIMITED_COLUMNS
        return [table.best(s, many) for s in scores], [table.best(s, _FEW_COLUMNS) for s in scores]

    def _rank_features(self, views: Views) -> AdamFolds:
        ranker = self._fits(views, recipes.SCREENING, recipes.SCREENING_RANK)
        self._do([partial(ranker.fit, fold) for fold in range(len(views))])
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
        """Those with the largest shares in a blend, and then with the least loss."""
        if len(racers) <= count:
            return racers
        mix = self._blend([racer.candidate() for racer in racers])[1]
        return [racers[place] for place in np.lexsort((mix.losses, -mix.shares))[:count]]

    def _blend(self, candidates: list[Candidate]) -> tuple[list[Candidate], Blend]:
        """The candidates with any trend, and their blend on the rows that all held out."""
        objective, weights = self.problem.objective, self.problem.judging_weights
        rows, start = self.scored_by_all(candidates), objective.start(weights)
        candidates = self.trends.continued(candidates, objective, rows, weights)
        values = np.array([candidate.held_out for candidate in candidates]).take(rows, axis=2)
        is_later = self.trends.column is not None
        return candidates, blend(values, objective.take(rows), weights[rows], start, is_later)

    def scored_by_all(self, candidates: Sequence[Candidate]) -> np.ndarray:
        return self.problem.scored_rows(list(set.intersection(*(set(c.folds) for c in candidates))))

    def _fits(self, views: Views, recipe: AdamRecipe, rank: int | None) -> AdamFolds:
        recipe = recipes.with_ceiling(recipe) if self.constraints.directions.any() else recipe
        return AdamFolds(self.problem, views, recipe, rank, self.rng)

    def _do(self, jobs: Sequence[Callable[[], Any]]) -> list[Any]:
        return in_threads(lambda job: job(), jobs, self.n_jobs)

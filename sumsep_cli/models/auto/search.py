"""The order of `auto`'s work: screen the columns, race the recipes, finish the best, and blend."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from sumsep_cli.models.auto import recipes
from sumsep_cli.models.auto.adam_folds import AdamFolds
from sumsep_cli.models.auto.blending import Blend, blend
from sumsep_cli.models.auto.candidates import Candidate, Problem
from sumsep_cli.models.auto.folds import FOLDS
from sumsep_cli.models.auto.newton_path import newton_candidates
from sumsep_cli.models.auto.screening import Selection, feature_scores, paired_features
from sumsep_cli.models.threads import in_threads

_SCREENING_RANK = 16


class Search:
    """Every job has a seed of its own, so the result does not depend on the threads."""

    def __init__(
        self, problem: Problem, rank: int | None, rng: np.random.Generator, n_jobs: int | None
    ) -> None:
        self.problem, self.rank, self.rng, self.n_jobs = problem, rank, rng, n_jobs

    def run(self, table: Selection) -> tuple[list[Candidate], Blend]:
        n_rows, outputs = len(self.problem.codes), len(self.problem.priors)
        selections, stopgap = self._screen(table)
        racers = []
        if recipes.needs_adam(n_rows, len(table.spaces), outputs):
            racers = [
                AdamFolds(self.problem, selections[recipe.columns], recipe, self.rank, seed)
                for recipe, seed in self._seeded(recipes.adam_recipes(len(selections) > 1))
            ]
            self._do([partial(r.fit, 0, r is racers[0] and not stopgap) for r in racers])
            racers = [racer for racer in racers if racer.models]

        remaining = [
            partial(racer.fit, fold)
            for racer in self._leaders(racers, recipes.survivors(n_rows, len(racers)))
            for fold in range(1, FOLDS)
        ]
        paths = self._newton_jobs(selections[min(selections)], racers, bool(racers or stopgap))
        found = self._do([*paths, *remaining])[: len(paths)]
        candidates = [racer.candidate() for racer in racers] + [c for path in found for c in path]
        complete = [candidate for candidate in candidates if len(candidate.folds) == FOLDS]
        # Only a time limit leaves none complete.
        candidates = complete or candidates + stopgap
        return candidates, self._blend(candidates)

    def _screen(self, table: Selection) -> tuple[dict[int, Selection], list[Candidate]]:
        """The columns by how many a fold keeps, most first, and the model that ranked them."""
        if len(table.spaces) < recipes.SCREENED_FROM:
            return {recipes.MANY_COLUMNS: table}, []
        ranker = AdamFolds(self.problem, table, recipes.SCREENING, _SCREENING_RANK, self.rng)
        self._do([partial(ranker.fit, fold, essential=not fold) for fold in range(FOLDS)])
        scores = np.zeros(table.allowed.shape)
        for fold, terms in ranker.models.items():
            scores[fold] = feature_scores(table.located, terms)
            training = self.problem.folds.training[fold]
            scores[fold, paired_features(table, self.problem.codes, training, self.rng)] = np.inf
        counts = recipes.MANY_COLUMNS, recipes.FEW_COLUMNS
        return {count: table.best(scores, count) for count in counts}, [ranker.candidate()]

    def _leaders(self, racers: list[AdamFolds], count: int) -> list[AdamFolds]:
        """Those with the largest shares in a blend on fold 0, and then with the least loss."""
        if len(racers) <= count:
            return racers
        mix = self._blend([racer.candidate() for racer in racers])
        return [racers[place] for place in np.lexsort((mix.losses, -mix.shares))[:count]]

    def _newton_jobs(
        self, selection: Selection, racers: list[AdamFolds], optional: bool
    ) -> list[Callable[[], list[Candidate]]]:
        problem = self.problem
        n_rows, outputs = len(problem.codes), len(problem.priors)
        effort = recipes.newton_effort(n_rows, len(selection.spaces), outputs)
        if effort is None:
            return []
        effort, leader = effort._replace(rank=self.rank or effort.rank), np.inf
        if racers and effort.races:
            leader = problem.first_fold_losses(np.array([r.held_out for r in racers])).min()
        path = partial(newton_candidates, problem, selection, effort, leader, optional)
        return [partial(path, *job) for job in self._seeded(effort.batches)]

    def _blend(self, candidates: Sequence[Candidate]) -> Blend:
        """On the rows that every candidate has held out."""
        problem = self.problem
        common = set.intersection(*(set(candidate.folds) for candidate in candidates))
        rows = np.flatnonzero(np.isin(problem.folds.held_out, list(common)))
        values = np.array([candidate.held_out for candidate in candidates]).take(rows, axis=2)
        return blend(values, problem.codes[rows], problem.weights[rows], problem.priors)

    def _seeded(self, items: Sequence[Any]) -> list[tuple[Any, np.random.Generator]]:
        return list(zip(items, self.rng.spawn(len(items)), strict=True))

    def _do(self, jobs: Sequence[Callable[[], Any]]) -> list[Any]:
        return in_threads(lambda job: job(), jobs, self.n_jobs)

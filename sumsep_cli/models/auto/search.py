"""The order of `auto`'s work: screen the columns, race the recipes, finish the best, and blend."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from sumsep_cli.models.auto import recipes
from sumsep_cli.models.auto.adam_folds import AdamFolds
from sumsep_cli.models.auto.blending import Blend, blend
from sumsep_cli.models.auto.candidates import Candidate, Tuning
from sumsep_cli.models.auto.folds import FOLDS
from sumsep_cli.models.auto.newton_path import newton_candidates
from sumsep_cli.models.auto.screening import Selection, feature_scores, paired_features
from sumsep_cli.models.threads import in_threads

_SCREENING_RANK = 16


class Search:
    """Every job has a seed of its own, so the result does not depend on the threads."""

    def __init__(
        self, tuning: Tuning, rank: int | None, rng: np.random.Generator, n_jobs: int | None
    ) -> None:
        self.tuning, self.rank, self.rng, self.n_jobs = tuning, rank, rng, n_jobs

    def run(self, table: Selection) -> tuple[list[Candidate], Blend]:
        n_rows, outputs = len(self.tuning.codes), len(self.tuning.priors)
        selections, stopgap = self._screen(table)
        racers: list[AdamFolds] = []
        finalists: list[AdamFolds] = []
        if recipes.needs_adam(n_rows, len(table.spaces), outputs):
            racers, finalists = self._race(selections, essential=not stopgap)
        paths = self._newton_jobs(selections[min(selections)], racers, bool(racers or stopgap))
        folds = [partial(f.fit, k) for f in finalists for k in range(FOLDS) if k not in f.models]
        found = self._do([*paths, *folds])[: len(paths)]

        fitted = [fits for fits in dict.fromkeys(racers + finalists) if 0 in fits.models]
        candidates = [fits.candidate() for fits in fitted] + [c for path in found for c in path]
        complete = [candidate for candidate in candidates if len(candidate.folds) == FOLDS]
        # Only a time limit leaves none complete.
        candidates = complete or candidates + stopgap
        return candidates, self._blend(candidates)

    def _screen(self, table: Selection) -> tuple[dict[int, Selection], list[Candidate]]:
        """The columns by how many a fold keeps, most first, and the model that ranked them."""
        if len(table.spaces) < recipes.SCREENED_FROM:
            return {recipes.MANY_COLUMNS: table}, []
        ranker = AdamFolds(self.tuning, table, recipes.SCREENING, _SCREENING_RANK, self.rng)
        self._do([partial(ranker.fit, fold, essential=not fold) for fold in range(FOLDS)])
        scores = np.zeros(table.allowed.shape)
        for fold, terms in ranker.models.items():
            scores[fold] = feature_scores(table.located, terms)
            training = self.tuning.folds.training[fold]
            scores[fold, paired_features(table, self.tuning.codes, training, self.rng)] = np.inf
        counts = recipes.MANY_COLUMNS, recipes.FEW_COLUMNS
        return {count: table.best(scores, count) for count in counts}, [ranker.candidate()]

    def _race(
        self, selections: dict[int, Selection], essential: bool
    ) -> tuple[list[AdamFolds], list[AdamFolds]]:
        """Fit every Adam recipe on fold 0. Return those fits, and the ones to complete."""
        entrants = recipes.adam_recipes(screened=len(selections) > 1)
        rows, outputs = selections[max(selections)].located, len(self.tuning.priors)
        race = recipes.race_for(rows, outputs, len(entrants))

        def prepared(recipe: recipes.AdamRecipe, length: float) -> AdamFolds:
            selection = selections[recipe.columns]
            return AdamFolds(self.tuning, selection, recipe, self.rank, self.rng, length)

        racers = [prepared(recipe, race.length) for recipe in entrants]
        self._do([partial(racer.fit, 0, essential and racer is racers[0]) for racer in racers])
        racers = [racer for racer in racers if racer.models]
        leaders = self._leaders(racers, race.survivors)
        return racers, leaders if race.length == 1 else [prepared(r.recipe, 1) for r in leaders]

    def _leaders(self, racers: list[AdamFolds], count: int) -> list[AdamFolds]:
        """Those with the largest shares in a blend on fold 0, and then with the least loss."""
        if len(racers) <= count:
            return racers
        mix = self._blend([racer.candidate() for racer in racers])
        return [racers[place] for place in np.lexsort((mix.losses, -mix.shares))[:count]]

    def _newton_jobs(
        self, selection: Selection, racers: list[AdamFolds], optional: bool
    ) -> list[Callable[[], list[Candidate]]]:
        tuning = self.tuning
        n_rows, outputs = len(tuning.codes), len(tuning.priors)
        effort = recipes.newton_effort(n_rows, selection.spaces, outputs)
        if effort is None:
            return []
        effort, leader = effort._replace(rank=self.rank or effort.rank), np.inf
        if racers and effort.races:
            leader = tuning.first_fold_losses(np.array([r.held_out for r in racers])).min()
        path = partial(newton_candidates, tuning, selection, effort, leader, optional)
        return [partial(path, batch, *self.rng.spawn(1)) for batch in effort.batches]

    def _blend(self, candidates: Sequence[Candidate]) -> Blend:
        """On the rows that every candidate has held out."""
        tuning = self.tuning
        common = set.intersection(*(set(candidate.folds) for candidate in candidates))
        rows = np.flatnonzero(np.isin(tuning.folds.held_out, list(common)))
        values = np.array([candidate.held_out for candidate in candidates]).take(rows, axis=2)
        return blend(values, tuning.codes[rows], tuning.weights[rows], tuning.priors)

    def _do(self, jobs: Sequence[Callable[[], Any]]) -> list[Any]:
        return in_threads(lambda job: job(), jobs, self.n_jobs)

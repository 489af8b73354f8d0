"""What each recipe and step of `auto` earns: the loss and the time without it."""

import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from typing import NamedTuple
from unittest.mock import patch

import numpy as np

from benchmarks.auto.contest import loss_of, scored
from benchmarks.peers import loaded_auto
from benchmarks.real_tables import CLASSES, NUMBERS, has_classes, splits
from sumsep_cli.models.auto import effort, recipes, tuning
from sumsep_cli.models.objectives import Objective
from sumsep_cli.report.render.table import Table

MOST_VALUES = 130_000  # in a table's training rows, so that a dozen variants stay affordable


class Ablation(NamedTuple):
    without: str
    losses: dict[str, float]
    seconds: float
    terms: float


def variants() -> Iterator[tuple[str, AbstractContextManager]]:
    every, entrants = recipes.ADAM_RECIPES, recipes.entrants

    def entrants_but(is_left_out):
        kept = lambda *given: [r for r in entrants(*given) if not is_left_out(r)]  # noqa: E731
        return patch.object(recipes, "entrants", kept)

    yield "nothing", nullcontext()
    for name in (recipe.name for recipe in every):
        yield f"the recipe “{name}”", entrants_but(lambda recipe, name=name: recipe.name == name)
    yield "the recipes on few columns", entrants_but(lambda recipe: recipe.few_columns)
    yield "Newton's method", patch.object(effort, "_NEWTON_OUTPUTS", 0)
    yield "the race: all recipes finish", patch.object(effort, "_FINALISTS", 2 * len(every))
    yield "the fine knots", patch.object(effort, "_FINER", 0)
    yield "following the noise", patch.object(Objective, "given_noise", lambda self, *_: self)
    exact = [recipe._replace(rounds=False) for recipe in every]
    yield "rounding to knots", patch.object(recipes, "ADAM_RECIPES", exact)
    yield "pruning", patch.object(tuning, "_PRUNING_LOSS", 0)


def measure(seed: int = 0) -> list[Ablation]:
    first_folds = {name: next(splits(name, seed)) for name in CLASSES | NUMBERS}
    tables = {name: fold for name, fold in first_folds.items() if fold[0][0].size <= MOST_VALUES}
    found = []
    for without, change in variants():
        print(f"  without {without}", file=sys.stderr, flush=True)
        losses, seconds, terms = {}, 0.0, []
        for name, (train, test) in tables.items():
            with change:
                run = scored(partial(loaded_auto, has_classes(name)), train, test)
            losses[name], seconds = loss_of(test, run), seconds + run.seconds
            terms.append(len(run.fit.estimator.expansion_.mixing))
        found.append(Ablation(without, losses, seconds, float(np.median(terms))))
    return found


def table(rows: list[dict]) -> Table:
    whole, *others = (Ablation(**row) for row in rows)
    header = ["Without", "Loss, geometric mean", "Most harmed table", "Time", "Median terms"]
    title = f"What each part earns, on the first fold of {len(whole.losses)} design tables"
    result = Table("ablation", title, header)
    for row in others:
        ratios = {name: loss / whole.losses[name] for name, loss in row.losses.items()}
        mean, worst = np.exp(np.log(list(ratios.values())).mean()), max(ratios, key=ratios.get)
        result.add(
            row.without,
            f"{mean - 1:+.2%}",
            f"{ratios[worst] - 1:+.1%} ({worst})",
            f"{row.seconds / whole.seconds - 1:+.0%}",
            f"{row.terms:.0f}",
        )
    result.notes.append(
        f"Changes against the whole search, whose median model has {whole.terms:.0f} terms. The "
        f"tables are those with at most {MOST_VALUES:,} training values."
    )
    return result

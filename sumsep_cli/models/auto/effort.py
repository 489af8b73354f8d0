"""How much work a table gets. It follows from the effort asked for, the table's size and its noise.

The constants were set on the design tables. A table's *cost* is the work of one pass over it.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sumsep_cli.models.auto import recipes
from sumsep_cli.models.auto.recipes import AdamRecipe
from sumsep_cli.models.kernels.lanes import LANES
from sumsep_cli.models.objectives import Objective
from sumsep_cli.models.separable.shared.rows import LocatedRows
from sumsep_cli.models.separable.shared.solver import Schedule, usual_steps
from sumsep_cli.tables.columns.column import Column
from sumsep_cli.tasks.splits import FOLDS

# Each effort's folds. With more, each model trains on more rows, which gains about half a percent.
EFFORTS = {"normal": FOLDS, "high": 2 * FOLDS}
_CASES_A_FOLD = 10  # at least, for more than the usual folds

# Which solvers run
_SCREENED_FROM = 64  # features; with more, each fold first ranks them
_NEWTON_COST = 30_000  # Newton's method fades out between this cost and twice this
_NEWTON_SWEEPS = 5  # at each penalty; the next penalty starts from there
_NEWTON_OUTPUTS = 8  # each output has terms of its own, so more classes are too slow
_NEWTON_ROWS = 900  # up to here it needs next to no help from Adam, for two classes
_ADAM_FADE = 1.5  # times that size beyond it, all of Adam's recipes have come in
_FEWEST_ENTRANTS = 3  # of Adam's recipes, where the table has fine knots
_DROPOUT_ROWS = 50_000  # beyond these, the last recipes no longer help
_FINALISTS = 5  # of the race on the first fold
_FEWER_PER_TENFOLD = 1.3  # finalists, as the cost grows; more rows make the race's verdict surer
_FEWER_FOR_NUMBERS = 2  # a number's longer fits differ less, so further finalists gained nothing

# The knots
_ROWS_PER_CELL = 96  # between coarse knots
_NARROW_FOR_NUMBERS, _NARROW_FOR_CLASSES = 30, 2  # features, up to which knots are a level finer
_FINER = 2  # levels; a third gained nothing
_FINEST, _WIDE = 8, 200  # the greatest level, and the features from which none are fine
_DAY_LEVELS = {"day of the year": 9, "day of the month": 5}  # a knot for each day, for holidays

# The length of one of Adam's fits
_EPOCHS, _FULL_COST = 24, 100_000  # for pure noise, up to this cost
_FALL = 0.66  # beyond it the epochs fall by this power, so time grows slowly with the rows
_LONGEST = 2.5  # times those epochs, where there is little noise; thrice that on a cheap table
_BY_NOISE = 0.6  # the power by which the epochs grow as the noise falls
_BY_LENGTH = 0.6  # likewise the steps with the epochs, so that longer fits have larger batches
_FEWEST_STEPS, _STEP_SHARE = 120, 0.7  # the share is of `usual_steps`
_GROUPS_PER_DOUBLING = 0.45  # groups of 16 terms, for each doubling of the signal beyond
_WEAK_SIGNAL = 1000  # which is as many rows of two classes and pure noise


class Effort(NamedTuple):
    screens: bool  # whether to rank the features first
    entrants: Sequence[AdamRecipe]  # they race on the first fold
    finalists: int  # so many of them go on to all folds
    sweeps: int  # of Newton's method at each penalty; 0 leaves it out
    further: Sequence[AdamRecipe] = ()  # they then run on all folds, as variations do until a limit
    learns_noise: bool = True  # from a trial fit

    def fits(self, folds: int) -> int:
        """About how many fits of one fold this takes."""
        race = len(self.entrants) + (folds - 1) * min(len(self.entrants), self.finalists)
        preparing = self.learns_noise + (folds + 2) * self.screens
        newton = len(recipes.RIDGES) * bool(self.sweeps)
        return preparing + race + newton + folds * len(self.further)


ONE_RECIPE = Effort(False, [recipes.SLOPES], 1, 0, learns_noise=False)


def folds_for(name: str, n_cases: int) -> int:
    return EFFORTS[name] if n_cases >= _CASES_A_FOLD * EFFORTS[name] else FOLDS


def cost_of(rows: LocatedRows) -> float:
    """Of one pass over the table: its values, and the states that have to be updated."""
    return rows.n_rows * rows.entries_per_row + 20 * rows.spaces.n_states


def effort_for(
    name: str, rows: LocatedRows, objective: Objective, allows_newton: bool, has_fine_knots: bool
) -> Effort:
    """As the cost grows, Adam comes in, Newton's method fades out, and the race narrows."""
    cost, screens = cost_of(rows), len(rows.spaces) >= _SCREENED_FROM
    has_newton = allows_newton and not screens and objective.outputs <= _NEWTON_OUTPUTS
    sweeps = has_newton * round(_NEWTON_SWEEPS * np.clip(2 - cost / _NEWTON_COST, 0, 1))
    every = len(recipes.ADAM_RECIPES)
    if name == "high":
        entrants = recipes.entrants(every, screens)
        return Effort(screens, entrants, len(entrants), sweeps, recipes.FURTHER_RECIPES)
    need = max(rows.n_rows * objective.outputs / _NEWTON_ROWS, cost / _NEWTON_COST) - 1
    share = np.clip(max(need / _ADAM_FADE, 1 - sweeps / 3, objective.is_regression), 0, 1)
    spared = np.clip(np.log2(rows.n_rows / _DROPOUT_ROWS), 0, 2)
    count = max(round(every * share - spared), _FEWEST_ENTRANTS * has_fine_knots)
    fewer = round(np.clip(_FEWER_PER_TENFOLD * np.log10(cost / _FULL_COST), 0, 2))
    entrants = recipes.entrants(count, screens)
    finalists = max(_FINALISTS - fewer - _FEWER_FOR_NUMBERS * objective.is_regression, 2)
    return Effort(screens, entrants, finalists, sweeps, learns_noise=bool(entrants))


def level_for(n_rows: int, n_features: int, objective: Objective) -> int:
    """A narrow table can afford finer knots, and a number gains more from them than classes do."""
    narrow = _NARROW_FOR_NUMBERS if objective.is_regression else _NARROW_FOR_CLASSES
    least = 2 + (n_features < _WIDE) + (n_features <= narrow)
    return int(np.clip(round(np.log2(n_rows / _ROWS_PER_CELL)), least, 7))


def fine_levels(columns: Sequence[Column], n_rows: int, level: int) -> list[int] | None:
    """Of the fine knots, unless the table is wide, or is small and would have more than rows."""
    numbers = sum(column.varies and column.categories is None for column in columns)
    finer = min(level + _FINER, _FINEST)
    if not 0 < numbers < _WIDE or n_rows < min(numbers * 2**finer, _NEWTON_ROWS):
        return None
    return [_DAY_LEVELS.get(column.date_part or "", finer) for column in columns]


def adam_schedule(rows: LocatedRows, objective: Objective, recipe: AdamRecipe) -> Schedule:
    """More rows or classes, and less noise, call for more terms and a longer fit."""
    noise, adam = objective.noise, recipe.adam
    signal = rows.n_rows * objective.outputs**1.5 / np.sqrt(noise)
    groups = int(np.clip(round(_GROUPS_PER_DOUBLING * np.log2(signal / _WEAK_SIGNAL)), 2, 8))
    entries = rows.n_rows * rows.entries_per_row
    length = min(noise**-_BY_NOISE, _LONGEST * np.clip(_FULL_COST / cost_of(rows), 1, 3))
    epochs = (
        _EPOCHS * length * np.clip(_FULL_COST / entries, 0.02, 1) ** _FALL * np.sqrt(2 / groups)
    )
    # Every step updates every state, which with many categories would outweigh the rows.
    affordable = max(
        epochs * entries / (8 * rows.spaces.n_states), _FEWEST_STEPS * length**_BY_LENGTH
    )
    steps = min(_STEP_SHARE * usual_steps(rows.n_rows) * length**_BY_LENGTH, affordable)
    epochs, steps = epochs * recipe.length, steps * recipe.length**_BY_LENGTH
    if objective.is_regression:  # these two regularise whatever the loss's precision
        adam = adam._replace(decay=adam.decay * np.sqrt(noise), dropout=adam.dropout * noise)
    return Schedule(LANES * groups * recipe.breadth, float(epochs), int(steps), adam, recipe.rounds)

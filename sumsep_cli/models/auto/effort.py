"""How much work a table gets. All of it follows from the table's size and from its noise."""

from typing import NamedTuple

import numpy as np

from sumsep_cli.models.auto.recipes import ADAM_RECIPES, RIDGES, AdamRecipe
from sumsep_cli.models.kernels.lanes import LANES
from sumsep_cli.models.objectives import Objective
from sumsep_cli.models.separable.shared.rows import LocatedRows
from sumsep_cli.models.separable.shared.solver import Schedule, usual_steps
from sumsep_cli.tasks.splits import FOLDS

_FINALISTS = 4  # at most
_SCREENED_FROM = 64  # features
_NEWTON_COST, _NEWTON_SWEEPS, _NEWTON_OUTPUTS = 30_000, 5, 8
_NEWTON_ROWS = 900  # up to here Newton's method alone is as good as with Adam, for two classes
_DROPOUT_ROWS = 50_000  # beyond these, the last recipes' dropout no longer helps
_FULL_COST, _EPOCHS, _FALL = 100_000, 24, 0.66  # beyond that cost, the epochs fall by this power
_LONGEST = 2.5  # times the schedule of pure noise; up to three times more for a cheap table
_FEWEST_STEPS, _STEP_SHARE = 120, 0.7  # the share is of `usual_steps`
_ROWS_PER_CELL = 96
_GROUPS_PER_DOUBLING = 0.45


class Effort(NamedTuple):
    screens: bool
    entrants: int  # the Adam recipes in the race
    finalists: int  # those that go on to all folds
    sweeps: int  # of Newton's method at each ridge; 0 leaves it out

    @property
    def fits(self) -> int:
        """About how many fits of one fold this takes."""
        adam = self.entrants + (FOLDS - 1) * min(self.entrants, self.finalists)
        return (
            bool(self.entrants)
            + (FOLDS + 2) * self.screens
            + adam
            + len(RIDGES) * bool(self.sweeps)
        )


def cost_of(rows: LocatedRows) -> float:
    """Of one pass over the table: its values, and the states that have to be updated."""
    return rows.n_rows * rows.entries_per_row + 20 * rows.spaces.n_states


def effort_for(rows: LocatedRows, objective: Objective, is_constrained: bool) -> Effort:
    """As the cost grows, Adam comes in, Newton's method fades out, and the race narrows."""
    cost, screens = cost_of(rows), len(rows.spaces) >= _SCREENED_FROM
    has_newton = not (screens or is_constrained) and objective.outputs <= _NEWTON_OUTPUTS
    sweeps = has_newton * round(_NEWTON_SWEEPS * np.clip(2 - cost / _NEWTON_COST, 0, 1))
    need = max(rows.n_rows * objective.outputs / _NEWTON_ROWS, cost / _NEWTON_COST) - 1
    share = np.clip(max(need / 1.5, 1 - sweeps / 3, objective.has_dispersion), 0, 1)
    spared = np.clip(np.log2(rows.n_rows / _DROPOUT_ROWS), 0, 2)
    entrants = round(len(ADAM_RECIPES) * share - spared)
    fewer = round(np.clip(1.3 * np.log10(cost / _FULL_COST), 0, 2))
    return Effort(screens, entrants, _FINALISTS - fewer, sweeps)


def level_for(n_rows: int, n_features: int, objective: Objective) -> int:
    """A narrow table can afford finer knots, and a number gains more from them than classes do."""
    narrow = 30 if objective.has_dispersion else 2
    least = 2 + (n_features < 200) + (n_features <= narrow)
    return int(np.clip(round(np.log2(n_rows / _ROWS_PER_CELL)), least, 7))


def adam_schedule(rows: LocatedRows, objective: Objective, recipe: AdamRecipe) -> Schedule:
    """More rows or classes, and less noise, call for more terms and a longer fit."""
    noise, adam = objective.noise, recipe.adam
    signal = rows.n_rows * objective.outputs**1.5 / np.sqrt(noise)
    groups = int(np.clip(round(_GROUPS_PER_DOUBLING * np.log2(signal / 1000)), 2, 8))
    entries = rows.n_rows * rows.entries_per_row
    length = min(noise**-0.6, _LONGEST * np.clip(_FULL_COST / cost_of(rows), 1, 3))
    epochs = (
        _EPOCHS * length * np.clip(_FULL_COST / entries, 0.02, 1) ** _FALL * np.sqrt(2 / groups)
    )
    # Every step updates every state, which with many categories would outweigh the rows.
    affordable = max(epochs * entries / (8 * rows.spaces.n_states), _FEWEST_STEPS * length**0.6)
    steps = min(_STEP_SHARE * usual_steps(rows.n_rows) * length**0.6, affordable)
    if objective.has_dispersion:  # these two regularise whatever the loss's precision
        adam = adam._replace(decay=adam.decay * np.sqrt(noise), dropout=adam.dropout * noise)
    return Schedule(LANES * groups, float(epochs), int(steps), adam, recipe.rounds)

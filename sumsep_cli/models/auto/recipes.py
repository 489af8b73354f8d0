"""What `auto` tries, and how much effort a table of a given size gets."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sumsep_cli.models.separable.shared.basis import Smoothness
from sumsep_cli.models.separable.shared.rows import LocatedRows
from sumsep_cli.models.separable.shared.solver import FEWEST_STEPS, Pace, Schedule, usual_steps
from sumsep_cli.models.separable.spaces import Spaces

# Regularisation strengths, strongest first, as λ times the rows over alpha.
RIDGES = (6.0, 1.0, 0.16, 0.03, 0.005, 0.001, 0.0002)
FEW_COLUMNS, MANY_COLUMNS = 20, 1000  # what a fold keeps of a wide table
SCREENED_FROM = 64  # features


class NewtonRecipe(NamedTuple):
    """A setting of the product regulariser."""

    alpha: float  # times the features; small is nearly additive, large lets features interact
    rho: float  # small keeps factors straight
    cross: float  # 1 lets terms cancel for free
    warp: float  # 0 measures slopes in the feature's own units, 1 in its normal scores
    relevance: float  # how strongly smoothing moves to the features that did little so far


_FOR_ALL = (
    NewtonRecipe(alpha=5, rho=20, cross=1, warp=0, relevance=0.5),  # smooth, mild interactions
    NewtonRecipe(
        alpha=0.2, rho=3, cross=0, warp=0.7, relevance=0.3
    ),  # additive, for skewed features
    NewtonRecipe(alpha=70, rho=30, cross=0, warp=0, relevance=0.7),  # bumps and conjunctions
    NewtonRecipe(alpha=25, rho=0.5, cross=1, warp=0, relevance=0),  # products of straight lines
)
_FOR_MANY_ROWS = (
    NewtonRecipe(alpha=5, rho=20, cross=1, warp=0.7, relevance=0.5),
    NewtonRecipe(alpha=2, rho=1e4, cross=0, warp=1, relevance=1),  # steps and spikes
    NewtonRecipe(alpha=50, rho=300, cross=0, warp=1, relevance=0.7),
    NewtonRecipe(alpha=15, rho=3, cross=0.5, warp=0.5, relevance=0.8),
)


class AdamRecipe(NamedTuple):
    """A setting of the stochastic solver."""

    name: str
    smoothness: Smoothness
    pace: Pace
    columns: int = MANY_COLUMNS


SCREENING = AdamRecipe(
    "screening",
    Smoothness(size=1.3, bend=0.6, power=1.0, ceiling=2),
    Pace(rate=0.15, ridge=0.6, dropout=0.07, relevance_rate=0.8),
)
# A low ceiling makes a term a soft conjunction, a high one a bump, and none a polynomial.
# The first is fitted first, so it is all that a short time limit gets.
_ADAM_RECIPES = (
    AdamRecipe(
        "gentle rules",
        Smoothness(size=1.0, bend=0.6, power=0.6, ceiling=1.2),
        Pace(rate=0.25, decay=0.04, ridge=0.6, relevance_rate=0.6, gain_rate=0.3),
    ),
    AdamRecipe(
        "sharp rules",
        Smoothness(size=1.3, bend=0.7, power=0.3, warp=1, ceiling=1.25),
        Pace(rate=0.25, decay=0.15, ridge=0.1, relevance_rate=0.2, gain_rate=0),
    ),
    AdamRecipe(
        "polynomials",
        Smoothness(size=1.3, bend=0.9, power=1.3, ceiling=0),
        Pace(ridge=0.2),
    ),
    AdamRecipe(
        "bumps",
        Smoothness(size=1.7, bend=1.2, power=1.4, warp=1, ceiling=5),
        Pace(rate=0.15, decay=0.08, ridge=0.45, start=0.35, relevance_rate=0.8, gain_rate=0),
    ),
    AdamRecipe(
        "sparse polynomials",
        Smoothness(size=1.3, bend=0.6, power=1.0, warp=1, ceiling=0),
        Pace(rate=0.15, decay=0.06, ridge=0.9, dropout=0.07, start=0.7, relevance_rate=0.8),
    ),
    AdamRecipe(
        "sparse steps",
        Smoothness(size=1.7, bend=1.4, power=0.4, ceiling=2),
        Pace(rate=0.25, decay=0.07, ridge=0.8, dropout=0.2),
    ),
    AdamRecipe(
        "steps",
        Smoothness(size=0.9, bend=1.5, power=0.3, warp=1, ceiling=5),
        Pace(rate=0.25, ridge=1.2, start=0.8, relevance_rate=0),
    ),
    AdamRecipe(
        "many weak columns",
        Smoothness(size=1.8, bend=0.4, power=0.3, warp=1, ceiling=5),
        Pace(rate=0.12, ridge=0.11, dropout=0.3, relevance_rate=0.2, gain_rate=0),
    ),
)


def adam_recipes(screened: bool) -> list[AdamRecipe]:
    """On a wide table, two of them are also tried on the few best columns."""
    few = [
        r._replace(name=f"{r.name}, few columns", columns=FEW_COLUMNS) for r in _ADAM_RECIPES[1:3]
    ]
    return [*_ADAM_RECIPES, *few * screened]


class NewtonEffort(NamedTuple):
    rank: int
    batches: tuple[Sequence[NewtonRecipe], ...]
    tol: float
    races: bool  # whether it costs enough to be given up early


def level_for(n_rows: int, n_features: int) -> int:
    """About one cell for 128 rows."""
    least = 4 if n_features <= 2 else 3 if n_features < 200 else 2
    return int(np.clip(round(np.log2(n_rows / 128)), least, 7))


def needs_adam(n_rows: int, n_features: int, outputs: int) -> bool:
    """On small, narrow tables with two classes it adds time and little else."""
    return n_rows >= 1000 or n_features > 40 or outputs > 1


def newton_effort(n_rows: int, spaces: Spaces, outputs: int) -> NewtonEffort | None:
    """None where it would take too long: its time grows with rows × features × classes."""
    work = (n_rows + 200) * len(spaces) * outputs
    if work > 300_000 or outputs > 8 or spaces.n_states > 20_000:
        return None
    races = work > 100_000
    if n_rows < 1000:
        return NewtonEffort(6, (_FOR_ALL,), 1e-2, races)
    return NewtonEffort(8, (_FOR_ALL, _FOR_MANY_ROWS), 3e-3, races)


def adam_schedule(rows: LocatedRows, outputs: int) -> Schedule:
    """More rows take more steps and fewer epochs, and more rows or classes take more terms."""
    n_rows, entries = rows.n_rows, rows.n_rows * rows.entries_per_row
    rank = 32 if n_rows < 4000 else 48
    if outputs > 8:
        rank = 64 if n_rows < 4000 else 128
    epochs = float(np.clip(30 * np.sqrt(300_000 / entries), 3, 30))
    # Every step updates every state, which with many categories would outweigh the rows.
    affordable = max(int(epochs * entries / (8 * rows.spaces.n_states)), FEWEST_STEPS)
    return Schedule(rank, epochs, min(usual_steps(n_rows), affordable))


class Race(NamedTuple):
    length: float  # of the fits on fold 0, as a share of the full schedule
    survivors: int  # the recipes that go on to all folds


def race_for(rows: LocatedRows, outputs: int, recipes: int) -> Race:
    """Few rows cannot rank the recipes, and cost little. Costly fits race for less long."""
    n_rows, (rank, epochs, *_) = rows.n_rows, adam_schedule(rows, outputs)
    if n_rows * epochs * rank * (rows.entries_per_row + outputs) > 8e8:
        return Race(1 / 3, 2)
    return Race(1, recipes if n_rows < 1500 else 4 if n_rows < 15_000 else 3)

"""The kinds of model that `auto` tries."""

import csv
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from sumsep_cli.models.separable.shared.basis import Smoothness
from sumsep_cli.models.separable.shared.solver import AdamSettings

# Newton's penalties, strongest first, as λ times the rows over alpha.
RIDGES = (6.0, 1.0, 0.16, 0.03, 0.005, 0.001, 0.0002)


class NewtonRecipe(NamedTuple):
    """A setting of the product regulariser."""

    alpha: float  # times the features; small is nearly additive, large lets features interact
    rho: float  # small keeps factors straight
    cross: float  # 1 lets terms cancel for free
    warp: float  # 0 measures slopes in the feature's own units, 1 in its normal scores
    relevance: float  # how strongly smoothing moves to the features that did little so far


NEWTON_RANK, SCREENING_RANK = 6, 16
_HIGH_CEILING = 3.0  # nearly as free as none
_VARIATION, _LONGEST = 0.35, 8  # the spread of a factor's logarithm, and the greatest `length`
NEWTON_RECIPES = (
    NewtonRecipe(alpha=5, rho=20, cross=1, warp=0, relevance=0.5),  # smooth, mild interactions
    NewtonRecipe(alpha=0.2, rho=3, cross=0, warp=0.7, relevance=0.3),  # additive, skewed features
    NewtonRecipe(alpha=70, rho=30, cross=0, warp=0, relevance=0.7),  # bumps and conjunctions
    NewtonRecipe(alpha=25, rho=0.5, cross=1, warp=0, relevance=0),  # products of straight lines
)


class AdamRecipe(NamedTuple):
    """A setting of the stochastic solver."""

    name: str
    smoothness: Smoothness
    adam: AdamSettings
    fine: bool = False  # whether it gets the fine knots
    length: float = 1  # times the usual epochs
    breadth: int = 1  # times the usual terms
    rounds: bool = True  # see `Schedule`
    few_columns: bool = False  # whether it gets only the best few of a wide table


def _read_recipes() -> list[AdamRecipe]:
    """`recipes.csv` has a column for each field of the recipe, its `Smoothness` or its settings.

    A low ceiling makes a term a soft conjunction, a high one a bump, and none a polynomial. Out of
    about eighty settings, most of them random, each row added most to the blend of those above it
    on the design tables. So a table that can afford only some recipes gets the first.
    """
    lines = Path(__file__).with_suffix(".csv").read_text(encoding="utf-8").splitlines()
    names, *rows = ([cell.strip() for cell in row] for row in csv.reader(lines))
    found = []
    for name, *cells in rows:
        row = dict(zip(names[1:], map(float, cells), strict=True))
        smoothness = Smoothness(*map(row.pop, Smoothness._fields))
        own = (
            bool(row.pop("fine")),
            row.pop("length"),
            int(row.pop("breadth")),
            bool(row.pop("rounds")),
        )
        found.append(AdamRecipe(name, smoothness, AdamSettings(**row), *own))
    return found


_EVERY, _AT_NORMAL_EFFORT = _read_recipes(), 7
ADAM_RECIPES, FURTHER_RECIPES = _EVERY[:_AT_NORMAL_EFFORT], _EVERY[_AT_NORMAL_EFFORT:]
TRIAL, SLOPES = _EVERY[1:3]  # the first fit of TRIAL shows how noisy the target is
SCREENING = AdamRecipe(  # quick to give up a useless column
    "screening",
    Smoothness(size=1.3, bend=0.6, power=1.0, ceiling=2),
    AdamSettings(rate=0.15, ridge=0.6, dropout=0.07, relevance_rate=0.8),
)


def entrants(count: int, is_screened: bool) -> list[AdamRecipe]:
    few = [r._replace(name=f"{r.name}, few columns", few_columns=True) for r in ADAM_RECIPES[:2]]
    return [*ADAM_RECIPES[:count], *few * is_screened]


def variation(recipe: AdamRecipe, rng: np.random.Generator) -> AdamRecipe:
    """With its sizes, rates and penalties each changed by a random factor."""

    def varied(settings: Any, *names: str) -> Any:
        changed = {name: getattr(settings, name) * rng.lognormal(0, _VARIATION) for name in names}
        return settings._replace(**changed)

    return recipe._replace(
        name=f"a variation of {recipe.name.removeprefix('a variation of ')}",
        smoothness=varied(recipe.smoothness, "size", "bend", "power", "crowding"),
        adam=varied(recipe.adam, "rate", "decay", "ridge", "start", "mixing_ridge"),
        length=min(recipe.length * rng.choice([1, 1, 2]), _LONGEST),
        breadth=int(rng.choice([1, recipe.breadth, 2])),
    )


def with_ceiling(recipe: AdamRecipe) -> AdamRecipe:
    """Only then are its factors positive, as a monotone model needs them to be."""
    ceiling = recipe.smoothness.ceiling or _HIGH_CEILING
    return recipe._replace(smoothness=recipe.smoothness._replace(ceiling=ceiling))

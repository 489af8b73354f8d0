"""The grids that selection searches for `SumSepClassifier` and `SumSepRegressor`."""

from collections.abc import Mapping
from typing import Any

from sumsep_cli.models.separable.settings import with_defaults

_MANY_ROWS = 2_000
# Garcke selects up to rank 7 and level 4. That triples the time, so only tables of about the size
# of his go so far.
_GARCKE_ROWS, _GARCKE_FEATURES = 1_000, 40


def default_grid(params: Mapping[str, Any], n_rows: int, n_features: int) -> dict[str, list]:
    """The values to select from, for the parameters that `params` does not fix.

    The grids are small on purpose: a holdout of a few dozen rows cannot rank a hundred candidates.
    """
    reg, many = with_defaults(params)["reg"], n_rows >= _MANY_ROWS
    small = n_rows <= _GARCKE_ROWS and n_features <= _GARCKE_FEATURES
    grid: dict[str, list]
    if reg == "ridge":
        levels = [3, 5] if many or n_features <= 2 else [3]
        grid = {"rank": [32], "level": levels, "lam": [c / n_rows for c in (1, 0.3, 0.1, 0.03)]}
    elif reg == "product":
        grid = {
            "rank": [2, 4],
            "level": [3, 4] if n_features <= 2 else [1, 3],
            "lam": [c / n_rows for c in (3, 0.3, 0.03, 0.003)],
            "alpha": [c / n_features for c in (0.3, 3, 30)],
        }
    elif n_features <= 2 and many:
        grid = {"rank": [2, 4, 6], "level": [1, 3, 5], "lam": _decades(-4, -9)}
    elif n_features <= 2:
        grid = {"rank": [2, 4, 7], "level": [1, 3, 4], "lam": _decades(-3, -8)}
    elif many:
        grid = {"rank": [2, 4, 6], "level": [0, 1, 3], "lam": _decades(-1, -6)}
    elif reg == "local":
        ranks, levels = ([3, 4, 7], [1, 3, 4]) if small else ([3, 4], [1, 3])
        grid = {"rank": ranks, "level": levels, "lam": _decades(-1, -4)}
    else:
        ranks, levels = ([4, 7], [0, 1, 3, 4]) if small else ([4, 6], [0, 1, 3])
        grid = {"rank": ranks, "level": levels, "lam": _decades(-2, -4)}
    return {name: values for name, values in grid.items() if params.get(name) is None}


def grid_for_numbers(params: Mapping[str, Any], n_rows: int, n_features: int) -> dict[str, list]:
    """A number's noise ranges more widely than that of classes, and so must the penalty."""
    if with_defaults(params)["reg"] in ("ridge", "product"):
        return default_grid(params, n_rows, n_features)
    levels = [1, 3, 5] if n_rows >= _MANY_ROWS or n_features <= 2 else [0, 1, 3]
    grid: dict[str, list] = {"rank": [2, 4], "level": levels, "lam": _decades(-1, -7)}
    return {name: values for name, values in grid.items() if params.get(name) is None}


def _decades(first: int, last: int) -> list[float]:
    return [float(f"1e{power}") for power in range(first, last - 1, -1)]

"""What the additive model's parameters may be, and the grid that selection searches."""

from collections.abc import Mapping
from typing import Any

from sumsep_cli.errors import InputError
from sumsep_cli.models.inputs.limits import check_choice, check_count, check_number

# Raise this whenever the additive model's results change, so that stored runs are redone.
REVISION = 4

SCHEMES = ("rand1", "rand2")
MAX_COMPONENTS = 10_000
_CHOICES = {"solver": ("pegasos", "exact"), "projection": ("none", *SCHEMES)}
_LARGEST = {"segments": 1_000, "steps": 10**8, "batch_size": 10**6, "components": MAX_COMPONENTS}


def check_settings(params: Mapping[str, Any]) -> None:
    """Refuse a bad value or combination. Parameters that are absent keep their defaults."""
    for name, value in params.items():
        if name in _CHOICES:
            check_choice(name, value, _CHOICES[name])
        elif name in _LARGEST and (name != "components" or value is not None):
            check_count(name, value, _LARGEST[name])
        elif name == "lam":
            check_number(name, value, 1e-15, 1e15)
        elif name in ("keep_original", "scale") and value not in (True, False):
            raise InputError(f"{name} must be true or false, not {value!r}.")
    if params.get("projection", "none") == "none":
        for name in ("components", "keep_original"):
            if params.get(name):
                raise InputError(f"{name} needs a projection: choose rand1 or rand2.")


def default_components(n_features: int) -> int:
    """The paper needs up to three directions a feature; two features need more than that."""
    return min(max(12, 3 * n_features), MAX_COMPONENTS)


def default_grid(params: Mapping[str, Any], n_rows: int, n_features: int) -> dict[str, list]:
    """The values to select from, for the parameters that `params` does not fix."""
    # A larger lam makes the functions nearly constant, and the hinge loss then hardly fixes the
    # bias. Such a model can win the holdout by luck, and predict a single class when refitted.
    grid: dict[str, list] = {"lam": [3e-2, 1e-2, 3e-3, 1e-3, 3e-4, 1e-4]}
    if params.get("projection", "none") != "none":
        grid["lam"].insert(0, 1e-1)  # a sum of many functions needs less from each
        usual = default_components(n_features)
        grid["components"] = sorted({min(usual * times, MAX_COMPONENTS) for times in (1, 2, 4)})
    return {name: values for name, values in grid.items() if params.get(name) is None}

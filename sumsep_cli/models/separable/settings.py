"""What the parameters of the sum-of-separable estimators may be."""

from collections.abc import Mapping
from numbers import Integral
from typing import Any

from sumsep_cli.errors import InputError, unknown_name
from sumsep_cli.models.inputs.limits import check_choice, check_count, check_number
from sumsep_cli.models.kernels.losses import LOSSES
from sumsep_cli.tables.columns.column import Column, input_columns

DEFAULT_LEVEL = 3
_MAX_LEVEL = 10
_MAX_SHARED_TERMS = 1024
_MAX_SOLVER_BYTES = 2 * 10**9
_CHOICES = {
    "loss": tuple(LOSSES),
    "reg": ("local", "global", "product", "ridge"),
    "procedure": ("amp", "gmp", "amp+gmp"),
    "solver": ("newton", "bfgs", "lbfgs", "cg", "trust", "adam"),
    "knots": ("even", "quantile"),
}
_COUNTS = {"rank": 64, "max_sweeps": 100_000}
_NUMBERS = {
    "lam": (0, 1e9),
    "alpha": (1e-9, 1e9),
    "rho": (1e-9, 1e9),
    "h": (1e-4, 1),
    "tol": (0, 1),
}
_MAY_BE_NONE = ("reg", "solver", "lam", "alpha")


def procedure_defaults(params: Mapping[str, Any]) -> dict[str, str]:
    """The regulariser and solver that a procedure takes unless told otherwise."""
    if params.get("solver") == "adam" or params.get("reg") == "ridge":
        return {"reg": "ridge", "solver": "adam"}
    if params.get("procedure", "amp") == "amp":
        return {"reg": "local", "solver": "newton"}
    return {"reg": "global", "solver": "lbfgs"}


def with_defaults(params: Mapping[str, Any]) -> dict[str, Any]:
    defaults = procedure_defaults(params)
    return {**params, **{name: params.get(name) or defaults[name] for name in defaults}}


def column_levels(columns: list[Column], level: Any, default: int = DEFAULT_LEVEL) -> list[int]:
    """One level for each column, from a number, a list, or a dict by name.

    A column that a dict does not name has the `default`. A date's parts take the date's level.
    """
    names = [column.name for column in input_columns(columns)]
    if isinstance(level, Mapping):
        if strangers := [name for name in level if name not in names]:
            raise unknown_name("column", strangers[0], names)
        level = [level.get(name, default) for name in names]
    elif not isinstance(level, list | tuple):
        level = [level] * len(names)
    elif len(level) != len(names):
        raise InputError(f"level has {len(level)} entries, but X has {len(names)} columns.")
    return [level[column.input_place(i)] for i, column in enumerate(columns)]


def check_n_jobs(n_jobs: Any) -> None:
    if n_jobs is not None and (not isinstance(n_jobs, Integral) or n_jobs == 0):
        raise InputError(
            f"n_jobs cannot be {n_jobs!r}. Give a number of threads, -1 for all cores, or None."
        )


def check_memory(rank: int, largest_space: int, n_features: int) -> None:
    """The solver keeps four rank × rank blocks of 16 doubles a state, and as many a feature."""
    if 4 * (largest_space + n_features) * int(rank) ** 2 * 128 > _MAX_SOLVER_BYTES:
        raise InputError(
            f"Rank {rank} with {largest_space:,} knots or categories in a column needs more than "
            "the solver's limit of 2 GB of memory. Lower the rank or the level, or pool categories."
        )


def check_settings(params: Mapping[str, Any]) -> None:
    """Refuse a bad value or combination. Parameters that are absent keep their defaults."""
    finest, stochastic = 0, with_defaults(params)["solver"] == "adam"
    counts = _COUNTS | ({"rank": _MAX_SHARED_TERMS} if stochastic else {})
    for name, value in params.items():
        if value is None and name in _MAY_BE_NONE:
            continue
        if name in _CHOICES:
            check_choice(name, value, _CHOICES[name])
        elif name in counts:
            check_count(name, value, counts[name])
        elif name in _NUMBERS:
            check_number(name, value, *_NUMBERS[name])
        elif name == "level":
            levels = list(value.values()) if isinstance(value, Mapping) else value
            for level in levels if isinstance(levels, list | tuple) else [levels]:
                check_count(name, level, _MAX_LEVEL, smallest=0)
                finest = max(finest, level)
    params = with_defaults(params)
    if stochastic != (params["reg"] == "ridge"):
        raise InputError(
            "The adam solver and the ridge regulariser only go together. Set one alone."
        )
    if stochastic:
        return
    check_memory(params.get("rank", 1), 2**finest + 1, 1)
    if (procedure := params.get("procedure", "amp")) != "amp":
        if params["reg"] == "local":
            raise InputError(
                f"The procedure {procedure} needs one objective, which the local regulariser "
                "does not give. Choose global or product."
            )
        if params["solver"] == "newton":
            raise InputError(
                f"The newton solver works on one direction, so {procedure} cannot use it. "
                "Choose bfgs, lbfgs, cg or trust."
            )

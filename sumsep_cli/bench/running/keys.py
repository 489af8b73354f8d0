"""How a method and its grid enter a run's key.

The first release hashed the grid at three fixed sizes, not at the run's own. A run keeps that key
if its grid is the same as it was then. Any other grid is hashed as it is.

The grids below are a record of the release and must never be edited.
"""

from collections.abc import Callable

from sumsep_cli.evaluation.methods.family import PROBE_SIZES
from sumsep_cli.evaluation.methods.method import Method
from sumsep_cli.evaluation.search import Grid, Params


def _sumsep(params: Params, rows: int, features: int) -> Grid:
    reg = params.get("reg") or ("local" if params.get("procedure", "amp") == "amp" else "global")
    if reg == "product":
        lams = [3 / rows, 0.3 / rows, 0.03 / rows, 0.003 / rows]
        alphas = [0.3 / features, 3 / features, 30 / features]
        levels = [1, 3] if features > 2 else [3, 4]
        return {"rank": [2, 4], "level": levels, "lam": lams, "alpha": alphas}
    lams = [1e-1, 1e-2, 1e-3, 1e-4, 1e-5, 1e-6, 1e-7, 1e-8, 1e-9]
    if features <= 2:
        return {"rank": [2, 4, 6], "level": [1, 3] if rows < 2000 else [1, 3, 5], "lam": lams[3:]}
    if rows >= 2000:
        return {"rank": [2, 4, 6], "level": [0, 1, 3], "lam": lams[:6]}
    if reg == "local":
        return {"rank": [3, 4], "level": [1, 3], "lam": lams[:4]}
    return {"rank": [4, 6], "level": [0, 1, 3], "lam": lams[1:4]}


def _additive(params: Params, rows: int, features: int) -> Grid:
    lams = [0.1, 0.03, 0.01, 0.003, 0.001, 0.0003, 0.0001]
    if params.get("projection", "none") == "none":
        return {"lam": lams[1:]}
    counts = {min(max(4, features) * times, 10_000) for times in (3, 6, 12)}
    return {"lam": lams, "components": sorted(counts)}


def _svm(params: Params, rows: int, features: int) -> Grid:
    return {
        "gamma": [width / features for width in (1 / 64, 1 / 16, 1 / 4, 1, 4, 16)],
        "C": [0.0625, 0.25, 1.0, 4.0, 16.0, 64.0, 256.0, 1024.0],
    }


def _nn(params: Params, rows: int, features: int) -> Grid:
    return {"n_neighbors": [1] + [k for k in (3, 5, 7, 11, 15, 21, 31, 45) if 3 * k <= rows]}


def _rforest(params: Params, rows: int, features: int) -> Grid:
    root = features**0.5
    counts = {min(max(1, round(count)), features) for count in (root / 2, root, 2 * root)}
    return {"max_features": sorted(counts)}


def _lightgbm(params: Params, rows: int, features: int) -> Grid:
    leaves, trees = [2, 6, 20], [25, 50, 100, 200, 350, 500]
    if rows >= 5000:
        leaves, trees = [8, 24, 64], [100, 200, 300, 500, 700, 1000]
    shared: Grid = {"min_child_samples": [5, 20], "colsample_bytree": [0.4, 1.0]}
    return {"num_leaves": leaves, **shared, "n_estimators": trees}


# The other models had one grid at every size, which their keys therefore held in full.
_RELEASED: dict[str, Callable[[Params, int, int], Grid]] = {
    "sumsep": _sumsep,
    "additive": _additive,
    "svm": _svm,
    "nn": _nn,
    "rforest": _rforest,
    "lightgbm": _lightgbm,
}


def method_key(method: Method, size: tuple[int, int]) -> str:
    """The method's part of the key of a run with these numbers of rows and features."""
    resolved, params = method.grid(*size), method.params
    if method.model not in _RELEASED:
        return method.identity_with([resolved] * len(PROBE_SIZES))
    grids = (
        _RELEASED[method.model](params, *one) | method.given_grid for one in (size, *PROBE_SIZES)
    )
    then, *probes = ({n: v for n, v in grid.items() if n not in params} for grid in grids)
    # As text, since the order counts, and 1 and 1.0 can be different settings.
    return method.identity_with(probes if repr(then) == repr(resolved) else [resolved])

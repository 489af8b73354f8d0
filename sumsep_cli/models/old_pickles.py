"""What pickles of earlier releases need: classes at their old paths, and newer parameters."""

import inspect
import sys
from functools import partial
from importlib.machinery import ModuleSpec
from pkgutil import resolve_name
from types import ModuleType
from typing import Any

# Old module: {old name: today's}, all under `sumsep_cli.models`.
_MOVED = {
    "additive": {"AdditiveClassifier": "additive.classifier:AdditiveClassifier"},
    "additive_encoding": {
        "Block": "additive.encoding:WeightRange",
        "Encoding": "additive.encoding:Encoding",
    },
    "auto": {"SumSepClassifierCV": "auto.classifier:SumSepClassifierCV"},
    "classifier": {"SumSepClassifier": "separable.classifier:SumSepClassifier"},
    "columns": {"Column": "inputs.columns:Column", "ColumnWarning": "inputs.columns:ColumnWarning"},
    "expansion": {"Expansion": "separable.expansion:Expansion.per_output"},
    "projection": {
        "Projector": "additive.projection:Projector",
        "RandomProjection": "additive.projection:RandomProjection",
    },
    "spaces": {"Spaces": "separable.spaces:Spaces"},
}
_PREFIX = "sumsep_cli.models."


def moved_class(module: str, name: str) -> Any:
    """The `__getattr__` of an old module, or of a package that has taken its name."""
    if home := _MOVED[module.removeprefix(_PREFIX)].get(name):
        return resolve_name(_PREFIX + home)
    raise AttributeError(f"module {module!r} has no attribute {name!r}")


class _OldModules:
    """An import hook that supplies the old modules which no longer exist."""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        is_old = name.startswith(_PREFIX) and name.removeprefix(_PREFIX) in _MOVED
        return ModuleSpec(name, self) if is_old else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__getattr__"] = partial(moved_class, module.__name__)


def provide_old_modules() -> None:
    sys.meta_path.append(_OldModules())  # last, so that real modules come first


class DefaultsOnUnpickling:
    """Gives an estimator the defaults of parameters that were added after it was pickled.

    It must precede `BaseEstimator` among the base classes.
    """

    def __setstate__(self, state: dict[str, Any]) -> None:
        parameters = inspect.signature(type(self)).parameters.values()
        defaults = {p.name: p.default for p in parameters if p.default is not p.empty}
        super().__setstate__(defaults | state)  # type: ignore[misc]

"""What pickles of earlier releases need: classes at their old paths, and today's attributes."""

import inspect
import sys
from dataclasses import replace
from functools import partial
from importlib.machinery import ModuleSpec
from pkgutil import resolve_name
from types import ModuleType
from typing import Any

_ADDITIVE = {"AdditiveClassifier": "models.estimators.additive:AdditiveClassifier"}
_AUTO = {"SumSepClassifierCV": "models.estimators.auto_classifier:SumSepClassifierCV"}
_SUMSEP = {"SumSepClassifier": "models.estimators.sumsep_classifier:SumSepClassifier"}
_COLUMN = {"Column": "tables.columns.column:Column"}
# Old module: {old name: today's}, all under `sumsep_cli`.
_MOVED = {
    "columns": {},
    "columns.column": _COLUMN,
    "models.additive": _ADDITIVE,
    "models.additive.classifier": _ADDITIVE,
    "models.additive_encoding": {
        "Block": "models.additive.encoding:WeightRange",
        "Encoding": "models.additive.encoding:Encoding",
    },
    "models.auto": _AUTO,
    "models.auto.classifier": _AUTO,
    "models.auto.regressor": {
        "SumSepRegressorCV": "models.estimators.auto_regressor:SumSepRegressorCV"
    },
    "models.classifier": _SUMSEP,
    "models.columns": _COLUMN,
    "models.expansion": {"Expansion": "models.separable.expansion:Expansion.per_output"},
    "models.projection": {
        "Projector": "models.additive.projection:Projector",
        "RandomProjection": "models.additive.projection:RandomProjection",
    },
    "models.separable.classifier": _SUMSEP,
    "models.spaces": {"Spaces": "models.separable.spaces:Spaces"},
}
_PREFIX = "sumsep_cli."


def moved_class(module: str, name: str) -> Any:
    """The `__getattr__` of an old module, or of a package that has taken its name."""
    if home := _MOVED[module.removeprefix(_PREFIX)].get(name):
        return _resolve(home)
    raise AttributeError(f"module {module!r} has no attribute {name!r}")


def _resolve(name: str) -> Any:
    """Every layer may import this module, so it imports none of them until it has to."""
    return resolve_name(_PREFIX + name)


class _OldModules:
    """An import hook that supplies the old modules which no longer exist."""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        is_old = name.startswith(_PREFIX) and name.removeprefix(_PREFIX) in _MOVED
        return ModuleSpec(name, self, is_package=True) if is_old else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__getattr__"] = partial(moved_class, module.__name__)


def provide_old_modules() -> None:
    sys.meta_path.append(_OldModules())  # last, so that real modules come first


class MigratesOnUnpickling:
    """It must precede `BaseEstimator` among an estimator's base classes."""

    def __setstate__(self, state: dict[str, Any]) -> None:
        parameters = inspect.signature(type(self)).parameters.values()
        added_since = {p.name: p.default for p in parameters if p.default is not p.empty}
        super().__setstate__(added_since | state)  # type: ignore[misc]
        if "classes_" in state:
            _gather_fitted_model(self)
        if (model := vars(self).get("_fitted")) and "na" in model.extra:
            columns, extra = _resolve("models.saving.migrations:with_rules")(
                model.columns, model.extra
            )
            self._fitted = replace(model, columns=columns, extra=extra)


def _gather_fitted_model(classifier: Any) -> None:
    """The first two releases pickled each part of the fitted model as an attribute."""
    old = vars(classifier)
    columns, classes = old.pop("columns_"), old.pop("classes_")
    if (scorer := old.pop("expansion_", None)) is None:
        arguments = classifier._arguments(columns, old.pop("projector_"), old.pop("ranges_"))
        arrays = map(old.pop, ("means_", "encoding_", "occupancy_", "coef_", "intercept_"))
        scorer = _resolve("models.additive.functions:AdditiveFunctions")(arguments, *arrays)
    named = old.pop("feature_names_in_", None) is not None
    described, extra = old.pop("_file_extra", (None, {}))
    del old["n_features_in_"]
    extra = dict(extra if described is columns else {})
    positive = _resolve("models.saving.migrations:pop_positive")(extra, classes.tolist())
    columns = _resolve("models.saving.migrations:with_seconds")(columns)
    classifier._fitted = _resolve("models.fitted:FittedModel")(
        columns, scorer, classes, classifier._link(classes), named, positive=positive, extra=extra
    )

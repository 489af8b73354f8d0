"""A method: a family of models with some parameters fixed and a grid over others."""

import json
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, JsonValue, WrapValidator

from sumsep_cli.errors import InputError, unknown_name
from sumsep_cli.evaluation.methods import native
from sumsep_cli.evaluation.methods.baselines import panel, peers, regressors
from sumsep_cli.evaluation.methods.family import PROBE_SIZES, Family, wrong_task
from sumsep_cli.evaluation.methods.user_models import user_family
from sumsep_cli.evaluation.search import (
    MAX_CANDIDATES,
    PAPERS_TUNING,
    Grid,
    Inner,
    Params,
    Range,
    Tuning,
    candidates_of,
    ends,
    grid_size,
    plain_grid,
)
from sumsep_cli.models.inputs.weights import class_weights
from sumsep_cli.tasks.metrics import METRICS, check_metric
from sumsep_cli.tasks.task import TaskName

# What `--baselines` runs, and all that can be named besides our own models.
PANELS = {"classify": tuple(panel.FAMILIES), "regress": tuple(regressors.FAMILIES)}
_BASELINES = {
    "classify": panel.FAMILIES | peers.FOR_CLASSES,
    "regress": regressors.FAMILIES | peers.FOR_NUMBERS,
}
BASELINES = tuple(_BASELINES["classify"] | _BASELINES["regress"])
MODELS = (*native.FAMILIES, *BASELINES)
IMPORTED = "imported"


def read_exponents(value: Any) -> Any:
    """YAML takes 1e-3 for text, because it has no decimal point."""
    if isinstance(value, dict):
        return {name: read_exponents(item) for name, item in value.items()}
    if isinstance(value, list):
        return [read_exponents(item) for item in value]
    is_number = isinstance(value, str) and re.fullmatch(r"[-+]?[\d.]*\d[eE][-+]?\d+", value)
    return float(value) if is_number else value


def _list_or_range(given: Any, validate: Any) -> Any:
    found = Range.read(given) if isinstance(given, str) else given
    return found if isinstance(found, Range) else validate(given)


Setting = Annotated[JsonValue, AfterValidator(read_exponents)]
# Older pydantic would pass its own second argument as the tasks.
MetricName = Annotated[str, AfterValidator(lambda name: check_metric(name))]
Candidates = Annotated[int, Field(ge=1, le=MAX_CANDIDATES, strict=True)]


class MethodSpec(BaseModel):
    """A method as the flags or a YAML entry describe it."""

    model_config = ConfigDict(extra="forbid")

    model: str = "sumsep"
    name: str | None = Field(default=None, min_length=1)
    params: dict[str, Setting] = {}
    grid: dict[str, Annotated[list[Setting], WrapValidator(_list_or_range)]] = {}
    # None takes what is set for all methods.
    inner: Inner | None = None
    select_by: MetricName | None = None
    candidates: Candidates | None = None


@dataclass(frozen=True)
class StudyPoint:
    """A method's place in an ablation or on a learning curve."""

    of: str  # the name of the method that is studied
    vary: Params = field(default_factory=dict)
    train_size: int | None = None

    def curve(self, name: str) -> str:
        """The name of this point's method without its training size."""
        return name.removesuffix(f"-n={self.train_size}")


@dataclass(frozen=True)
class Method:
    name: str
    model: str
    family: Family
    params: Params
    given_grid: Grid
    tuning: Tuning = PAPERS_TUNING
    point: StudyPoint | None = None
    task: TaskName = "classify"
    seed: int = 0  # of the random candidates; a run's key has it from the protocol

    @property
    def revision(self) -> str:
        return self.family.revision

    @property
    def imported(self) -> bool:
        return self.model == IMPORTED

    @property
    def has_grid(self) -> bool:
        """Whether there is anything to select, at some size of table."""
        return any(grid_size(self.grid(*size)) > 1 for size in PROBE_SIZES)

    @property
    def tunes_itself(self) -> bool:
        """Whether it cross-validates inside its own `fit`, as `auto` and GridSearchCV do."""
        return not self.imported and (
            self.model == "auto" or "cv" in self.family.make().get_params()
        )

    @cached_property
    def identity(self) -> str:
        """Text that changes whenever the method does, whatever the data. The name is not in it."""
        return self.identity_with([self.grid(*size) for size in PROBE_SIZES])

    def identity_with(self, grids: list[Grid]) -> str:
        # Lists of pairs, because the order of a grid settles exact ties.
        ordered = [list(plain_grid(grid).items()) for grid in grids]
        parts = [self.model, self.revision, self.params, ordered]
        if self.tuning.changed:
            parts.append(self.tuning.changed)
        return json.dumps(parts, sort_keys=True)

    def grid(self, n_rows: int, n_features: int) -> Grid:
        grid = self.family.grid(self.params, n_rows, n_features) | self.given_grid
        return {name: values for name, values in grid.items() if name not in self.params}

    def candidates(self, n_rows: int, n_features: int) -> list[Params]:
        return candidates_of(self.grid(n_rows, n_features), self.tuning.candidates, self.seed)

    def estimator(self, chosen: Params, seed: int, prepared: bool = False) -> Any:
        """A new estimator. With `prepared`, ours do not scale their input a second time."""
        estimator = self.family.make()
        known = estimator.get_params()
        settings: Params = {name: seed for name in known if name.split("__")[-1] == "random_state"}
        if self.model == "auto":
            settings["n_jobs"] = 1  # high effort would take all cores from the other runs
        if prepared and self.family.native and "scale" in known:
            settings["scale"] = False
        estimator.set_params(**settings | self.params | chosen)
        return estimator

    def for_classes(self, classes: Sequence[Any]) -> Self:
        """Runs code `classes` as 0, 1, ..., so the keys of `class_weight` are coded too."""
        if not isinstance(by_label := self.params.get("class_weight"), dict):
            return self
        by_code = dict(enumerate(class_weights(by_label, list(classes))))
        return replace(self, params=self.params | {"class_weight": by_code})

    def inputs(self, train: Any, other: Any) -> tuple[Any, Any]:
        transform = self.family.transform
        return transform(train, other) if transform else (train, other)


def build_method(
    spec: MethodSpec,
    folder: Path = Path(),
    tuning: Tuning = PAPERS_TUNING,
    vary: Params | None = None,
    task: TaskName = "classify",
) -> Method:
    """Check a description and make the method. A user's module is looked for in `folder`.

    `tuning` applies where the description has no such setting of its own. `vary` fixes parameters,
    whatever the description says of them, as one point of an ablation.
    """
    vary = vary or {}
    rest = {name: values for name, values in spec.grid.items() if name not in vary}
    spec = spec.model_copy(update={"params": spec.params | vary, "grid": rest})
    if spec.model == IMPORTED:
        return replace(_imported_method(spec), task=task)
    family = find_family(spec.model, folder, spec.params, task)
    if both := sorted(spec.params.keys() & spec.grid.keys()):
        raise InputError(f"{spec.model}: {both[0]!r} is both fixed and in the grid. Keep one.")
    params = spec.params | {
        name: values[0]
        for name, values in spec.grid.items()
        if isinstance(values, list) and len(values) == 1
    }
    grid = {name: values for name, values in spec.grid.items() if name not in params}
    estimator = family.make()
    _check(spec.model, family, estimator, params, grid, spec.candidates or tuning.candidates)

    defaults = estimator.get_params() | family.defaults(params)
    # A setting at its default is dropped, so that giving it explicitly does not change the key.
    tuned = {name for size in PROBE_SIZES for name in family.grid(_variant_settings(params), *size)}
    changed = {
        name: value
        for name, value in params.items()
        if name in tuned or name.endswith("random_state") or not _same(value, defaults[name])
    }
    name = _default_name(spec.model, family, changed, grid, defaults, vary)
    method = Method(name, spec.model, family, changed, grid, task=task)
    own = {key: getattr(spec, key) or usual for key, usual in vars(tuning).items()}
    tuning = _effective_tuning(method, Tuning(**own))
    name = spec.name or "-".join([name, *tuning.words])
    full_name = "-".join([name, *(f"{key}={value}" for key, value in vary.items())])
    point = StudyPoint(name, vary) if vary else None
    return replace(method, name=full_name, tuning=tuning, point=point)


def _effective_tuning(method: Method, tuning: Tuning) -> Tuning:
    """Drops the settings that cannot affect this method, to keep them out of its name and key."""
    if tuning.select_by != PAPERS_TUNING.select_by:
        check_metric(tuning.select_by, {method.task})
    if tuning == PAPERS_TUNING or not method.has_grid:
        return PAPERS_TUNING
    estimator = method.estimator({}, seed=0)
    has_scores = hasattr(estimator, "predict_proba") or hasattr(estimator, "decision_function")
    lacks_them = METRICS[tuning.select_by].needs and not has_scores
    return replace(tuning, select_by=PAPERS_TUNING.select_by) if lacks_them else tuning


def panel_methods(tuning: Tuning, task: TaskName) -> list[Method]:
    return [build_method(MethodSpec(model=name), tuning=tuning, task=task) for name in PANELS[task]]


def find_family(
    model: str, folder: Path = Path(), params: Params | None = None, task: TaskName = "classify"
) -> Family:
    if ":" in model:
        return user_family(model, folder, params or {}, task)
    if model in MODELS:
        make = native.FAMILIES.get(model)
        if family := make(task) if make else _BASELINES[task].get(model):
            return family
        raise wrong_task(model, task)
    if (folder / model).is_file() or (folder / f"{model}.py").is_file() or "." in model:
        raise InputError(f"Unknown model {model!r}. Name your own class as module:Class.")
    raise unknown_name("model", model, MODELS)


def _imported_method(spec: MethodSpec) -> Method:
    if not spec.name or spec.params or spec.grid:
        raise InputError("An imported method needs its name, and takes no parameters or grid.")
    if spec.name in MODELS or ":" in spec.name:
        raise InputError(
            f"--model would take {spec.name!r} for another method. Choose another name."
        )
    return Method(spec.name, IMPORTED, Family(_not_runnable, revision=spec.name), {}, {})


def _not_runnable() -> None:
    raise InputError("This method was imported: its runs cannot be made here.")


def _check(
    model: str, family: Family, estimator: Any, params: Params, grid: Grid, most: int | None
) -> None:
    known = estimator.get_params()
    for name in [*params, *grid]:
        if name not in known:
            raise unknown_name(f"parameter of {model}", name, known)
    if not (size := grid_size(grid)) or (MAX_CANDIDATES < size < math.inf and not most):
        raise InputError(f"{model}: a grid needs 1 to {MAX_CANDIDATES:,} candidates, not {size:,}.")
    try:
        family.check(estimator, params)
        for name, values in grid.items():
            for value in ends(values):
                family.check(estimator, params | {name: value})
    except (ValueError, TypeError) as error:
        raise InputError(f"{model}: {error}") from error


def _variant_settings(params: Params) -> Params:
    return {name: value for name, value in params.items() if name in native.VARIANTS}


def _same(value: Any, default: Any) -> bool:
    return type(value) is type(default) and value == default


def _default_name(
    model: str, family: Family, params: Params, grid: Grid, defaults: Params, vary: Params
) -> str:
    """The model and its changed settings. `build_method` appends the varied parameters."""
    shown = {"loss": defaults["loss"], "reg": defaults["reg"]} if model == "sumsep" else {}
    words = shown | _variant_settings(params) if family.native else {}
    lists = {name: [value] for name, value in params.items() if name not in words} | grid
    words, lists = ({k: v for k, v in one.items() if k not in vary} for one in (words, lists))
    texts = {k: v if isinstance(v, Range) else ",".join(map(str, v)) for k, v in lists.items()}
    settings = [f"{name}={texts[name]}" for name in sorted(texts)]
    return "-".join([model, *(words[name] for name in native.VARIANTS if name in words), *settings])

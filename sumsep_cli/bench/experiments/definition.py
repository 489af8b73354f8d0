"""What an experiment's YAML file may say, and finding and validating one."""

import os
import re
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Annotated, Any

from pydantic import (
    BaseModel,
    BeforeValidator,
    Field,
    ValidationError,
    field_validator,
    model_validator,
)

from sumsep_cli.bench.experiments.safe_yaml import read_yaml
from sumsep_cli.datasets.catalogue.entries import expanded
from sumsep_cli.errors import InputError, unknown_name
from sumsep_cli.evaluation.methods.method import Candidates, MethodSpec, MetricName, Setting
from sumsep_cli.evaluation.protocol import Protocol
from sumsep_cli.evaluation.search import Inner, Tuning
from sumsep_cli.files import shipped_folder
from sumsep_cli.tables.options import ReadOptions
from sumsep_cli.tasks.task import TaskName

PAPERS = ("table1", "table2", "table3", "figure1", *(f"maji-figure{n}" for n in range(1, 5)))
MAIN_PART = "main"
# Folders under --out that are not an experiment's.
QUICK_FOLDER, OWN_FOLDER = "quick", "own"


def _known_keys(kind: str, known: list[str], given: Any) -> Any:
    for key in given if isinstance(given, dict) else ():
        if key not in known:
            raise unknown_name(kind, key, known)
    return given


def _keys_of(settings: type) -> BeforeValidator:
    known = [field.name for field in fields(settings)]
    return BeforeValidator(lambda given: _known_keys("key", known, given))


def _bare(key: str) -> BeforeValidator:
    """Lets an entry that needs only this key be written as its value."""
    return BeforeValidator(lambda given: {key: given} if isinstance(given, str) else given)


Count = Annotated[int, Field(ge=1, strict=True)]
Vary = dict[str, Annotated[list[Setting], Field(min_length=1)]]


class Section(BaseModel):
    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        return _known_keys("key", list(cls.model_fields), given)


class DatasetEntry(Section):
    name: str  # in the catalogue, or a file beside the experiment's
    target: str | None = None
    task: TaskName | None = None
    read: Annotated[ReadOptions, _keys_of(ReadOptions)] | None = None
    splits: Count | None = None


class MethodEntry(MethodSpec, Section):
    splits: Count | None = None
    # None takes what is set for all methods.
    vary: Vary | None = None
    train_size: list[Count] | None = None


Datasets = Annotated[list[Annotated[DatasetEntry, _bare("name")]], Field(min_length=1)]
Methods = list[Annotated[MethodEntry, _bare("model")]]


class Part(Section):
    """Every method on every data set."""

    protocol: Annotated[Protocol, _keys_of(Protocol)] = Protocol()
    datasets: Datasets = []
    methods: Methods = []
    baselines: bool = False
    inner: Inner = "holdout"
    select_by: MetricName = "error"
    candidates: Candidates | None = None
    vary: Vary = {}
    train_size: list[Count] = []

    @field_validator("datasets")
    @classmethod
    def _expand_collections(cls, given: list[DatasetEntry]) -> list[DatasetEntry]:
        return [
            one.model_copy(update={"name": name}) for one in given for name in expanded(one.name)
        ]

    @property
    def tuning(self) -> Tuning:
        return Tuning(self.inner, self.select_by, self.candidates)


class Quick(Section):
    """What --quick keeps: the first splits, and the named sets and methods (all by default)."""

    splits: Count = 2
    datasets: list[str] = []
    methods: list[str] = []


class Definition(Part):
    title: str = ""
    layout: str = "comparison"
    metric: MetricName | None = None
    datasets: Datasets
    parts: dict[Annotated[str, Field(pattern=r"^[\w-]{1,40}$")], Part] = {}
    quick: Quick = Quick()
    plot: str | None = None  # a file in the folder of results

    @field_validator("plot")
    @classmethod
    def _keep_the_plot_in_its_folder(cls, name: str | None) -> str | None:
        if name is not None and not re.fullmatch(r"\w[\w. -]{0,99}\.(png|pdf|svg)", name):
            raise ValueError("Give a file's name with no folder, ending in .png, .pdf or .svg.")
        return name

    @model_validator(mode="after")
    def _refuse_empty_parts(self) -> "Definition":
        if MAIN_PART in self.parts:
            raise ValueError(f"The top level is the part {MAIN_PART!r}: rename the other one.")
        for name, part in self.all_parts().items():
            if not part.methods and not part.baselines:
                raise ValueError(f"The part {name!r} has nothing to run: give it `methods`.")
        return self

    def all_parts(self) -> dict[str, Part]:
        """The top level and the further parts, which inherit from it the keys that they omit."""
        parts: dict[str, Part] = {MAIN_PART: self}
        for name, part in self.parts.items():
            parts[name] = self.model_copy(
                update={k: getattr(part, k) for k in part.model_fields_set}
            )
        return parts


@dataclass(frozen=True)
class Experiment:
    name: str  # of its folder of results
    source: str  # a shipped experiment's name, or a file
    folder: Path  # where the data files and modules that it names are
    definition: Definition
    text: bytes  # of its file

    @property
    def shipped(self) -> bool:
        return self.source in shipped_experiments()

    @property
    def path(self) -> Path:
        return shipped_experiments().get(self.source, Path(self.source))

    def source_from(self, folder: Path) -> str:
        """What `load_experiment` finds it by from `folder`, even if both are moved together."""
        if self.shipped:
            return self.source
        path, folder = self.path.resolve(), folder.resolve()
        # On Windows, no relative path leads to another drive.
        return Path(
            os.path.relpath(path, folder) if path.drive == folder.drive else path
        ).as_posix()


def shipped_experiments() -> dict[str, Path]:
    paths = sorted(shipped_folder("experiments").glob("*.yaml"))
    return {path.stem: path for path in paths if path.stem != "published"}


def load_experiment(name_or_path: str, folder: Path = Path()) -> Experiment:
    shipped = shipped_experiments()
    path = shipped.get(name_or_path, folder / name_or_path)
    if not path.is_file():
        if path.suffix or len(path.parts) > 1:
            raise InputError(
                f"There is no file {path}. Give a YAML file or one of: {', '.join(shipped)}."
            )
        raise unknown_name("experiment", name_or_path, shipped)
    try:
        definition = Definition.model_validate(read_yaml(path))
    except ValidationError as error:
        raise InputError(f"{path}: {_first_problem(error)}") from error
    name, source = path.stem, str(path)
    if name in shipped and path.samefile(shipped[name]):
        source = name
    elif name in (*shipped, QUICK_FOLDER, OWN_FOLDER) or name.startswith("."):
        name += "-custom"  # an edited copy must not overwrite the original's results
    return Experiment(name, source, path.parent, definition, path.read_bytes())


def _first_problem(error: ValidationError) -> str:
    problem = error.errors()[0]
    steps = [f"entry {step + 1}" if isinstance(step, int) else step for step in problem["loc"]]
    message = problem["msg"].removeprefix("Value error, ").rstrip(".")
    if problem["type"] in ("model_type", "dataclass_type"):
        message = "Expected lines of the form `key: value`"
    place = f"at {' > '.join(steps)}: " if steps else ""
    return place + message + ("" if message.endswith("?") else ".")

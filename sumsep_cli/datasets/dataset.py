"""A data set in memory, complete enough to be sent to a worker that has no disk or network."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from sumsep_cli.datasets.catalogue import generators
from sumsep_cli.tables.files.training_file import TrainingFile, UserFile
from sumsep_cli.tables.labelled import LabelledRows, default_names
from sumsep_cli.tasks.task import Task, TaskName

# The roles that a column can have besides being a feature, by their flags, as fields of a `Task`.
ROLES = {"time": "times", "group": "groups", "weight": "weights", "exposure": "exposure"}


@dataclass(frozen=True, eq=False)
class Dataset:
    """A table, or a generator from which every run draws its own rows."""

    name: str  # "meyer/liver", or a file's name
    label: str  # the short name that tables show
    digest: str
    table: LabelledRows | None = None
    generator: str | None = None
    target: str = "class"
    notes: list[str] = field(default_factory=list)
    # Training and test rows of one draw or random split, and how many splits are customary.
    split_sizes: tuple[int, int] | None = None
    n_splits: int = 100
    official_splits: Sequence[tuple[np.ndarray, np.ndarray]] = ()
    source: str = ""  # of a set that can come from more than one
    file: UserFile | None = None
    roles: dict[str, pd.Series] = field(default_factory=dict)  # each named as its column
    origins: np.ndarray | None = None  # [row] its row as read, if counts were cut into cases

    @property
    def classes(self) -> tuple[Any, ...]:
        return self.table.classes if self.table else generators.CLASSES

    @property
    def task_name(self) -> TaskName:
        return "classify" if self.classes else "regress"

    @property
    def file_columns(self) -> tuple[str, ...]:
        """Of a user's file, used or not."""
        return self.file.training.columns if self.file else ()

    @property
    def training_file(self) -> TrainingFile:
        if self.file:
            return self.file.training
        return TrainingFile(self.target, (*self.rows().X.columns, self.target))

    def rows(self, n_samples: int | None = None, seed: int = 0) -> LabelledRows:
        """The table, or a sample from the generator (by default as large as one run's)."""
        if self.table:
            return self.table
        assert self.split_sizes
        return self.drawn(n_samples or sum(self.split_sizes), "sample", seed)

    def drawn(self, n_rows: int, *identity: object) -> LabelledRows:
        assert self.generator
        X, y = generators.draw(self.generator, n_rows, *identity)
        frame = pd.DataFrame(X, columns=default_names(X.shape[1]), copy=False)
        return LabelledRows(frame, y, generators.CLASSES)

    def task(self) -> Task:
        by_row: Any = {ROLES[role]: values.to_numpy() for role, values in self.roles.items()}
        names = {role: str(values.name) for role, values in self.roles.items()}
        return Task(self.rows().y, self.classes, columns=names, **by_row)

    def place(self, row: int) -> str:
        """Such as "train.csv: line 7"."""
        row = row if self.origins is None else self.origins[row]
        return f"{self.label}: {self.file.place(row) if self.file else f'row {row + 1}'}"

"""The target, weights and exposure of a file of new rows."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from sumsep_cli.errors import InputError
from sumsep_cli.models.fitted import FittedModel
from sumsep_cli.tables.files.new_rows import NewRows
from sumsep_cli.tables.files.opening import file_name
from sumsep_cli.tables.files.training_file import TrainingFile
from sumsep_cli.tasks.checks import Place, check_amounts
from sumsep_cli.tasks.task import Task


@dataclass(frozen=True)
class TaskColumns:
    """Where the file has them, by the model and by the flags."""

    file: str
    target: str
    weight: str | None
    exposure: str | None
    needs_weight: bool  # the weights of training are used only if the file has them

    @classmethod
    def of(
        cls, model: FittedModel, training: TrainingFile, path: Path, **flags: str | None
    ) -> Self:
        """`flags` are --target, --weight and --exposure."""
        weight, exposure = flags.get("weight"), flags.get("exposure")
        if model.exposure is None and exposure is not None:
            raise InputError("The model was fitted without an exposure. Leave out --exposure.")
        target = flags.get("target") or (training.target if training.columns else "y")
        usual = training.weight if "weight" in flags else None
        return cls(
            file_name(path), target, weight or usual, exposure or model.exposure, bool(weight)
        )

    @property
    def names(self) -> list[str]:
        return [name for name in (self.weight, self.exposure) if name is not None]

    def place_in(self, rows: NewRows, used: np.ndarray) -> Place:
        return lambda row: f"{self.file}: {rows.place(used[row])}"

    def task(self, rows: NewRows, used: np.ndarray) -> Task:
        """Of the rows at the positions `used`. Without a target, y is 0."""
        needed = {"weight": self.weight if self.needs_weight else None, "exposure": self.exposure}
        for role, name in needed.items():
            if name is not None and name not in rows.numbers:
                raise InputError(
                    f"{self.file}: it has no column {name!r} for the {role}. Add it, or name "
                    f"another with --{role}."
                )
        task = Task(
            np.zeros(len(rows.X)) if rows.y is None else rows.y,
            weights=rows.numbers.get(self.weight or ""),
            exposure=rows.numbers.get(self.exposure or ""),
            columns={"weight": self.weight or "", "exposure": self.exposure or ""},
        ).take(used)
        check_amounts(task, self.place_in(rows, used))
        return task

"""What the flags of `run` and `fit` say of the task, and of the loss for a number."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from sumsep_cli.datasets.dataset import Dataset
from sumsep_cli.errors import InputError
from sumsep_cli.models.estimators.regressor_base import check_loss
from sumsep_cli.models.inputs.far_values import far_note, far_values
from sumsep_cli.tables.columns.numerals import is_number
from sumsep_cli.tasks.checks import check_targets
from sumsep_cli.tasks.losses import NUMBER_LOSSES, NumberLoss
from sumsep_cli.tasks.metrics import METRICS

_LOSS_OF_FLAG = {"quantile": "quantile", "power": "tweedie"}


@dataclass(frozen=True)
class TaskFlags:
    """None is a flag that was not given."""

    task: str | None
    losses: Sequence[str]
    quantile: float | None
    power: float | None
    exposure: str | None
    metric: str | None = None

    @property
    def wanted(self) -> str | None:
        """The task that they ask for. With None, the target decides."""
        given = [f"--loss {name}" for name in self.losses if name in NUMBER_LOSSES]
        given += [f"--{f}" for f in (*_LOSS_OF_FLAG, "exposure") if getattr(self, f) is not None]
        if self.metric and METRICS[self.metric].task == "regress":
            given.append(f"--metric {self.metric}")
        if given and self.task == "classify":
            raise InputError(f"{given[0]} is for numbers. Leave out that or --task classify.")
        return "regress" if given else self.task

    def settings(self) -> dict[str, list[Any]]:
        """--loss, --quantile and --power as lists. The last two each imply their loss."""
        settings: dict[str, list[Any]] = {"loss": [*self.losses]} if self.losses else {}
        for flag, own in _LOSS_OF_FLAG.items():
            if (value := getattr(self, flag)) is not None:
                settings[flag] = [value]
                if (losses := settings.setdefault("loss", [own])) != [own]:
                    other = next(name for name in losses if name != own)
                    raise InputError(f"--{flag} goes with --loss {own}, and not with {other}.")
                try:
                    check_loss({flag: value})
                except InputError as error:
                    raise InputError(f"--{error}") from None
        return settings

    def number_losses(self) -> list[NumberLoss]:
        settings = self.settings()
        names = [name for name in settings.pop("loss", []) if name in NUMBER_LOSSES]
        return [NumberLoss(name, **{flag: v for flag, [v] in settings.items()}) for name in names]

    def check(self, dataset: Dataset) -> None:
        """Refuse, with the file's line, what a fit would refuse with a row's number."""
        if dataset.classes and self.wanted == "regress":
            raise InputError(f"{dataset.label} has classes. Give a table with a number to predict.")
        if not dataset.classes and self.wanted == "classify":
            raise InputError(f"{dataset.label} has a number to predict. Leave out --task classify.")
        task = dataset.task()
        counted = np.ones(len(task), bool) if task.rate_weights is None else task.rate_weights > 0
        if not counted.any():
            raise InputError(f"{dataset.label}: every weight is 0. Give some rows a weight.")
        for loss in self.number_losses():
            if self.exposure and loss.level is not None:
                raise InputError(
                    "A quantile does not grow in proportion to the exposure, as a mean does. "
                    "Leave out --exposure, so that its column becomes an input."
                )
            check_targets(replace(task, loss=loss), dataset.target, dataset.place)
        if not task.classes and not np.ptp(rates := task.rates[counted]):
            unit = "" if task.exposure is None else " per unit of exposure"
            raise InputError(
                f"{dataset.label}: the target {dataset.target!r} is {rates[0]:g}{unit} in "
                "every row, so there is nothing to learn. Choose another --target."
            )

    def notes(self, dataset: Dataset) -> list[str]:
        """Of a target far from all others, and of a task that the user did not choose."""
        task, is_log = dataset.task(), any(loss.tweedie_power for loss in self.number_losses())
        far = far_values(task.rates, task.rate_weights, is_log) & (not task.classes)
        notes = [far_note(dataset.place(int(far.argmax())), task.y[far])] if far.any() else []
        return self._notes_on_the_task(dataset) + notes

    def _notes_on_the_task(self, dataset: Dataset) -> list[str]:
        subject = f"The target {dataset.target!r} has"
        if self.wanted is not None or not dataset.file:
            return []
        if not dataset.classes:
            count = len(np.unique(dataset.rows().y))
            return [f"{subject} {count:,} different numbers, so the task is regression."]
        if len(dataset.classes) > 2 and all(is_number(str(label)) for label in dataset.classes):
            kind = "whole" if isinstance(dataset.classes[0], int) else "different"
            return [
                f"{subject} {len(dataset.classes)} {kind} numbers, which are taken as classes in "
                "no order. If they are counts or scores, give --task regress."
            ]
        return []

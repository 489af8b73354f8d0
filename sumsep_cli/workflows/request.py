"""What `fit`'s flags ask for: the one method, and the task that it learns."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from joblib import cpu_count

from sumsep_cli.datasets.dataset import Dataset
from sumsep_cli.errors import InputError
from sumsep_cli.evaluation.dataset_splits import check_classes
from sumsep_cli.evaluation.methods.method import Method
from sumsep_cli.evaluation.methods.variants import methods_from_flags
from sumsep_cli.evaluation.search import Tuning
from sumsep_cli.models.inputs.limits import check_number
from sumsep_cli.tasks.losses import NumberLoss
from sumsep_cli.tasks.task import Task
from sumsep_cli.workflows.constraints import ConstraintFlags
from sumsep_cli.workflows.decision import need_probabilities, training_decision
from sumsep_cli.workflows.fitting import Learner
from sumsep_cli.workflows.task_flags import TaskFlags


@dataclass(frozen=True)
class Request:
    """The flags, where None is one that was not given."""

    task_flags: TaskFlags
    model: str
    settings: dict[str, Any]  # --rank and the like, each as a list
    params: dict[str, Any]
    grid: dict[str, Any]
    candidates: int | None
    positive: str | None
    threshold: float | None
    time_limit: float | None
    constraints: ConstraintFlags
    text: tuple[str, ...]
    effort: str | None
    local_terms: bool

    def check(self) -> None:
        """What can be refused before the table is read."""
        self.task_flags.settings()
        for_auto = self.constraints.flags() + ["--time-limit"] * (self.time_limit is not None)
        for name in (name for name in ("text", "effort", "local_terms") if getattr(self, name)):
            for_auto.append(flag := f"--{name.replace('_', '-')}")
            self._refuse_twice(flag, name)
        if self.local_terms and (bound := self.constraints.flags()):
            raise InputError(f"{bound[0]} cannot hold with --local-terms. Leave out one of them.")
        if for_auto and self.model != "auto":
            raise InputError(f"{for_auto[0]} is for auto. Leave out that or --model {self.model}.")
        if self.time_limit is not None:
            check_number("--time-limit", self.time_limit, 0.001, 1e9)
            self._refuse_twice("--time-limit", "time_limit")

    def learner(
        self, dataset: Dataset, seed: int, jobs: int | None, note: Callable[[str], object]
    ) -> tuple[Learner, Task]:
        """What is to be fitted to this table. All that can be refused beforehand is."""
        check_classes(dataset)
        self.task_flags.check(dataset)
        method, task = self._method(dataset, note), dataset.task()
        if self.threshold is not None:
            need_probabilities(method.estimator({}, seed), "--threshold")
        positive = training_decision(task, self.positive, self.threshold, note).positive
        parameters = self.constraints.parameters(dataset, positive)
        for name in parameters:
            self._refuse_twice(" and ".join(self.constraints.flags()), name)
        texts = dataset.file and list(dataset.file.texts)
        given = {"text": texts, "effort": self.effort, "local_terms": self.local_terms}
        parameters |= {name: value for name, value in given.items() if value}
        for text in self.task_flags.notes(dataset):
            note(text)
        method = replace(method, params=method.params | parameters, seed=seed)
        task = replace(task, positive=positive, loss=NumberLoss.of(method.estimator({}, seed)))
        return Learner(method, seed, jobs or cpu_count()), task

    def _method(self, dataset: Dataset, note: Callable[[str], object]) -> Method:
        for_classes = {
            "--positive": self.positive,
            "--threshold": self.threshold,
            "class_weight": (self.params | self.grid).get("class_weight"),
        }
        for flag, value in for_classes.items():
            if value is not None and not dataset.classes:
                raise InputError(
                    f"{flag} is for classes, and the target {dataset.target!r} is read as a "
                    "number. Leave it out, or give --task classify if the numbers are classes."
                )
        method, *others = methods_from_flags(
            [self.model],
            self.settings | self.task_flags.settings(),
            self.params,
            self.grid,
            baselines=False,
            imported=(),
            note=note,
            tuning=Tuning(candidates=self.candidates),
            task=dataset.task_name,
        )
        if others:
            raise InputError(
                "fit makes one model. Give one variant; `sumsep run` compares several."
            )
        # The summary has a line of its own for the loss.
        return (
            replace(method, name="auto") if self.model == "auto" and not dataset.classes else method
        )

    def _refuse_twice(self, flag: str, parameter: str) -> None:
        if parameter in self.params | self.grid:
            raise InputError(f"Give {flag} or the parameter {parameter}, not both.")

"""What a model file keeps of the `fit` that made it, for the model card. It keeps no row."""

from importlib.metadata import version
from platform import python_version
from typing import Any, Self

import numpy as np
from pydantic import BaseModel, ValidationError

from sumsep_cli.datasets.dataset import Dataset
from sumsep_cli.errors import InputError
from sumsep_cli.evaluation.judgement import ClassJudgement
from sumsep_cli.evaluation.leaks import COPIES
from sumsep_cli.report.judging.measures import class_names

_PACKAGES = ("sumsep", "numpy", "scipy", "pandas", "scikit-learn", "numba")
_ROWS_A_GROUP, _MOST_GROUPS = 20, 10


class FitRecord(BaseModel):
    data: str = ""  # the name of the file or set
    rows: int | None = None
    roles: dict[str, str] = {}  # the column of each
    versions: dict[str, str] = {}
    estimate: list[str] = []  # the lines that `fit` printed
    method: str = ""
    calibrated: str = ""  # what the groups show
    groups: list[tuple[float, float, float]] = []  # the rows, the mean prediction and the outcome

    @classmethod
    def of(cls, dataset: Dataset) -> Self:
        versions = {"Python": python_version()} | {name: version(name) for name in _PACKAGES}
        roles = dict(dataset.task().columns)
        return cls(data=dataset.label, rows=len(dataset.rows().y), roles=roles, versions=versions)

    @classmethod
    def read(cls, extra: dict[str, Any]) -> Self:
        try:
            return cls.model_validate(extra.get("card", {}))
        except ValidationError:
            raise InputError(
                "The model is damaged: its 'card' is not valid. Fit it again."
            ) from None

    def with_estimate(self, printed: str, judgement: Any, seed: int) -> Self:
        calibrated, groups = _calibration(judgement)
        lines = printed.partition("\n\n")[0].splitlines()
        found = {"estimate": lines, "calibrated": calibrated, "groups": groups}
        return self.model_copy(update=found | {"method": _method(judgement.task.columns, seed)})


def _method(roles: dict[str, str], seed: int) -> str:
    sentences = [
        f"The rows were split into folds with the seed {seed}. For each fold a model was tuned and "
        "fitted afresh without it, and then scored on it. The saved model was fitted to all rows."
    ]
    if "time" in roles:
        sentences.append(f"Each was trained on earlier values of {roles['time']!r} than it scored.")
    if group := roles.get("group"):
        kept = "Copies of a row" if group == COPIES else f"Rows with one value of {group!r}"
        sentences.append(f"{kept} were never on both sides.")
    return " ".join(sentences)


def _calibration(judgement: Any) -> tuple[str, list[tuple[float, float, float]]]:
    count = int(np.clip(len(judgement.task) // _ROWS_A_GROUP, 1, _MOST_GROUPS))
    if not isinstance(judgement, ClassJudgement):
        what, groups = (
            "the target" + " per unit of exposure" * ("exposure" in judgement.task.columns),
            judgement.by_prediction(count),
        )
    elif judgement.predictions.probabilities is None:
        return "", []
    else:
        positive, names = judgement.task.positive, class_names(judgement)
        what = "the likeliest class" if positive is None else f"the class {names[positive]!r}"
        what, groups = f"the probability of {what}", judgement.by_probability(count)
    return what, [*map(tuple, groups[["rows", "predicted", "actual"]].to_numpy().tolist())]

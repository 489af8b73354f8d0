"""Classes or a number to predict, with all that says how the rows count and belong together."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Self

import numpy as np

from sumsep_cli.tasks.losses import NumberLoss

TaskName = Literal["classify", "regress"]
_BY_ROW = ("y", "weights", "exposure", "groups", "times")
_DECILES = np.arange(1, 10) / 10


@dataclass(frozen=True, eq=False)
class Task:
    """`y` holds each row's place among `classes` or, if there are none, the number itself."""

    y: np.ndarray
    classes: tuple[Any, ...] = ()
    weights: np.ndarray | None = None
    exposure: np.ndarray | None = None  # `y` is then an amount, and a model learns its rate
    groups: np.ndarray | None = None  # whole numbers from 0
    times: np.ndarray | None = None  # likewise, rising with time
    columns: Mapping[str, str] = field(default_factory=dict)  # by role, such as "group"
    positive: int | None = None  # the class of interest
    loss: NumberLoss = field(default_factory=NumberLoss)

    @property
    def name(self) -> TaskName:
        return "classify" if self.classes else "regress"

    def __len__(self) -> int:
        return len(self.y)

    def take(self, rows: np.ndarray) -> Self:
        present = {name: getattr(self, name) for name in _BY_ROW}
        taken: Any = {name: one[rows] for name, one in present.items() if one is not None}
        return replace(self, **taken)

    @classmethod
    def joined(cls, parts: list[Self]) -> Self:
        """The rows of several parts of one table."""
        present = [name for name in _BY_ROW if getattr(parts[0], name) is not None]
        rows: Any = {
            name: np.concatenate([getattr(one, name) for one in parts]) for name in present
        }
        return replace(parts[-1], **rows)

    def without_absent_classes(self) -> tuple[Self, np.ndarray]:
        """Estimators count classes from 0. Also gives the former codes of those that remain."""
        if not self.classes:
            return self, np.arange(0)
        seen, y = np.unique(self.y, return_inverse=True)
        return replace(self, y=y, classes=tuple(self.classes[code] for code in seen)), seen

    @property
    def labels(self) -> np.ndarray:
        """`y` as the user gave it."""
        return np.asarray(self.classes)[self.y] if self.classes else self.y

    @property
    def strata(self) -> np.ndarray:
        """What folds share out evenly: the classes, or the deciles of the numbers."""
        if self.classes:
            return self.y
        return np.searchsorted(np.unique(np.quantile(self.y, _DECILES)), self.y)

    @property
    def rates(self) -> np.ndarray:
        """What a model learns: `y`, per unit of any exposure."""
        if self.exposure is None:
            return self.y
        return np.divide(self.y, self.exposure, out=np.zeros(len(self)), where=self.exposure > 0)

    def amounts(self, rates: np.ndarray) -> np.ndarray:
        return rates if self.exposure is None else rates * self.exposure

    @property
    def rate_weights(self) -> np.ndarray | None:
        """How much each row's rate counts."""
        given = [one for one in (self.weights, self.exposure) if one is not None]
        return np.prod(given, axis=0) if given else None

    @property
    def is_dependent(self) -> bool:
        return self.groups is not None or self.times is not None

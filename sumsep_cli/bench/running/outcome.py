"""The result of one run, as it is stored."""

from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from sumsep_cli.tasks.predictions import Predictions

DETAILS = ("seconds", "converged", "params", "edge", "failure")


@dataclass(frozen=True)
class Outcome:
    measures: dict[str, float] = field(default_factory=dict)  # by metric
    seconds: float = np.nan
    converged: bool = True
    params: str = "{}"
    edge: str = ""
    failure: str = ""
    predictions: np.ndarray | None = None  # class codes or numbers
    scores: np.ndarray | None = None  # the probability of each class but the first

    @classmethod
    def of(cls, measures: dict[str, float], said: Predictions, **details: Any) -> Self:
        values, chances = said.values, said.probabilities
        if values.dtype.kind != "f":
            values = values.astype(np.min_scalar_type(values.max()))
        scores = None if chances is None else chances[:, 1:].astype(np.float32)
        return cls(measures, predictions=values, scores=scores, **details)

    @property
    def figures(self) -> dict[str, Any]:
        """Its row of the store's table `runs`."""
        return self.measures | {name: getattr(self, name) for name in DETAILS}

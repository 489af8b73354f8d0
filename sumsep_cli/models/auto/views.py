"""The part of the table that one fold's model may use."""

from typing import NamedTuple

import numpy as np

from sumsep_cli.models.separable.shared.rows import LocatedRows


class View(NamedTuple):
    rows: LocatedRows
    features: np.ndarray  # their places among those of the whole table
    directions: np.ndarray  # [feature] 1 or -1 where the model must rise or fall, else 0
    sets: list[np.ndarray] | None = None  # of the features that may share a term; None allows any

    @classmethod
    def whole(cls, rows: LocatedRows, directions: np.ndarray) -> "View":
        return cls(rows, np.arange(len(rows.spaces)), directions)

    def best(self, scores: np.ndarray, count: int) -> "View":
        """The `count` features with the highest scores."""
        if count >= len(scores):
            return self
        kept = np.sort(np.argsort(-scores, kind="stable")[:count])
        return View(self.rows.only(kept), self.features[kept], self.directions[kept])

    def on(self, table: LocatedRows) -> "View":
        """The same part of the whole table, with other knots."""
        is_whole = len(self.features) == len(table.spaces)
        return self._replace(rows=table if is_whole else table.only(self.features))

"""A fitted sum of separable functions, and its values."""

from collections.abc import Collection
from dataclasses import dataclass, fields, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from sumsep_cli.models.inputs.columns import kernel_block, row_blocks
from sumsep_cli.models.kernels.lanes import LANES, lane_array
from sumsep_cli.models.kernels.locate import TermGroups, evaluate_block
from sumsep_cli.models.separable.spaces import Spaces
from sumsep_cli.models.stored_arrays import stored_array
from sumsep_cli.models.threads import in_threads
from sumsep_cli.tables.columns.column import Column

_DENSE_VALUES = 2**20
_ROWS_AT_ONCE = 40  # their states fit the first-level cache


@dataclass(frozen=True)
class Expansion:
    """g_k(x) = intercepts[k] + Σ_l mixing[l, k] Π_i g_i^l(x_i).

    Two classes have one output, and more have one each. A term that does not use a feature has
    the factor 1 there.
    """

    spaces: Spaces
    mass: np.ndarray  # [state] the share of the training rows
    factors: np.ndarray  # [state, term] the values of g_i^l
    mixing: np.ndarray  # [term, output]
    intercepts: np.ndarray  # [output]
    folds: np.ndarray | None = None  # [term] its fold, if the model is a mean of fold models
    level_errors: np.ndarray | None = None  # [output] the standard error of a constant shift

    @classmethod
    def per_output(
        cls, spaces: Spaces, mass: np.ndarray, coefficients: np.ndarray, intercepts: np.ndarray
    ) -> "Expansion":
        """From `coefficients[output, state, term]`, where each output has terms of its own."""
        return cls(spaces, mass, *own_terms(coefficients), intercepts)

    @classmethod
    def constant(cls, spaces: Spaces, intercepts: np.ndarray) -> "Expansion":
        """The model of a table in which no column varies."""
        return cls.per_output(spaces, np.zeros(0), np.zeros((len(intercepts), 0, 0)), intercepts)

    def with_term(self, factor: np.ndarray, weights: np.ndarray) -> "Expansion":
        """With one more term, `factor[state]` times `weights[output]`, shared by all folds."""
        folds = [0] if self.folds is None else np.unique(self.folds)
        return replace(
            self,
            factors=np.column_stack([self.factors, *[factor] * len(folds)]),
            mixing=np.vstack([self.mixing, *[weights / len(folds)] * len(folds)]),
            folds=None if self.folds is None else np.append(self.folds, folds),
        )

    @property
    def used_columns(self) -> set[int]:
        """The places of those on which some factor is not 1."""
        if not len(self.spaces):
            return set()
        used = self.spaces.sums((self.factors != 1).any(axis=1)) > 0
        return set(self.spaces.locator.column[used].tolist())

    def only(self, places: Collection[int]) -> "Expansion":
        """The same model on these columns, which include all that it uses."""
        features = np.flatnonzero(np.isin(self.spaces.locator.column, list(places)))
        spaces, states = self.spaces.only(features), self.spaces.states_of(features)
        if not len(features):
            return Expansion.constant(spaces, self.intercepts + self.mixing.sum(axis=0))
        model = replace(self, spaces=spaces, mass=self.mass[states], factors=self.factors[states])
        if len(model.mixing):
            return model
        return replace(model, folds=None).with_term(np.ones(len(states)), 0 * self.intercepts)

    def means(self) -> np.ndarray:
        """[feature, term]: each factor's mean, which also stands in for unknown values."""
        return self.spaces.sums(self.factors * self.mass[:, None])

    def values(self, matrix: np.ndarray, n_jobs: int | None = None) -> np.ndarray:
        """[row, output]"""
        values = np.empty((matrix.shape[0], len(self.intercepts)))
        values[:] = self.intercepts
        if (d := len(self.spaces)) and len(self.mixing):
            groups, locator, blocks = self._groups, self.spaces.locator, row_blocks(len(values))
            if not isinstance(matrix, np.ndarray):  # only a small block is dense at any time
                matrix, locator = matrix[:, locator.column], locator._replace(column=np.arange(d))
                size = max(_DENSE_VALUES // d, 1)
                blocks = (slice(start, start + size) for start in range(0, len(values), size))

            def evaluate(rows: slice) -> None:
                states = np.empty((d, _ROWS_AT_ONCE), np.uint32)
                products = lane_array(_ROWS_AT_ONCE, len(groups.table))
                evaluate_block(
                    locator, groups, kernel_block(matrix, rows), values[rows],
                    states, np.empty(states.shape), products,
                )  # fmt: skip

            in_threads(evaluate, blocks, n_jobs)
        return values

    @cached_property
    def _groups(self) -> TermGroups:
        (states, terms), d = self.factors.shape, len(self.spaces)
        groups = -(-terms // LANES)
        padded = np.ones((states + d, groups * LANES))
        padded[:states, :terms], padded[states:, :terms] = self.factors, self.means()
        table = lane_array(groups, states + d, 2)
        table[:, :, 0] = padded.reshape(-1, groups, LANES).swapaxes(0, 1)
        table[:, :-1, 1] = np.diff(table[:, :, 0], axis=1)
        mixing = lane_array(len(self.intercepts), groups)
        mixing.reshape(len(mixing), -1)[:, :terms] = self.mixing.T
        used = self.spaces.sums((table[:, :states, 0] != 1).any(axis=2).T).T > 0
        return TermGroups(table, *_true_places(used), mixing, *_true_places(mixing.any(axis=2)))

    def __reduce__(self) -> tuple[Any, ...]:
        return Expansion, tuple(getattr(self, field.name) for field in fields(self))

    def to_state(self) -> dict[str, Any]:
        optional = {"folds": self.folds, "level_errors": self.level_errors}
        return {
            "knots": [np.asarray(knots, float) for knots in self.spaces.knots],
            "mass": self.mass,
            # A term at a time, so that the ones of its unused columns form runs, which pack well.
            "factors": self.factors.T,
            "mixing": self.mixing,
            "intercepts": self.intercepts,
            **{name: part.astype(float) for name, part in optional.items() if part is not None},
        }

    @classmethod
    def from_state(cls, state: dict[str, Any], columns: list[Column], outputs: int) -> "Expansion":
        """Raises ValueError unless the parts fit together: the kernels check no bounds."""
        knots = [np.array(entry, float) for entry in state["knots"]]
        if len(knots) != len(columns):
            raise ValueError("the knots do not fit the columns")
        for column, entry in zip(columns, knots, strict=True):
            needs_knots = column.varies and column.categories is None
            if entry.ndim != 1 or bool(len(entry)) != needs_knots or (np.diff(entry) < 0).any():
                raise ValueError(f"the knots of {column.name!r} do not fit it")
        spaces, terms = Spaces(columns, knots), len(state["mixing"])
        read = partial(stored_array, state)
        expansion = cls(
            spaces,
            read("mass", spaces.n_states),
            np.ascontiguousarray(read("factors", terms, spaces.n_states).T),
            read("mixing", terms, outputs),
            read("intercepts", outputs),
            read("folds", terms).astype(int) if "folds" in state else None,
            read("level_errors", outputs) if "level_errors" in state else None,
        )
        if len(spaces):
            if not np.allclose(spaces.sums(expansion.mass), 1, atol=1e-3):
                raise ValueError("the 'mass' of a column does not add up to 1")
            with np.errstate(over="ignore", invalid="ignore"):
                if not np.isfinite(expansion.means().prod(axis=0) @ expansion.mixing).all():
                    raise ValueError("its factors are too large to multiply")
        return expansion


def own_terms(coefficients: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The factors and mixing of `coefficients[output, state, term]`."""
    outputs, states, terms = coefficients.shape
    factors = coefficients.swapaxes(0, 1).reshape(states, outputs * terms)
    return factors, np.eye(outputs).repeat(terms, axis=0)


def _true_places(flags: Any) -> tuple[np.ndarray, np.ndarray]:
    """The places of each row's true flags, one row after another, and where each row begins."""
    starts = np.zeros(len(flags) + 1, np.uint64)
    starts[1:] = flags.sum(axis=1).cumsum()
    return flags.nonzero()[1].astype(np.uint64), starts

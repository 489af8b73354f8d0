"""Monotone constraints and limits on interactions: from the user's parameters to the terms."""

from collections.abc import Sequence
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from sumsep_cli.errors import InputError, unknown_name
from sumsep_cli.models.auto.views import View
from sumsep_cli.models.explain.variances import Variances
from sumsep_cli.models.separable.expansion import Expansion
from sumsep_cli.models.separable.shared.solver import Terms
from sumsep_cli.models.separable.spaces import Spaces
from sumsep_cli.tables.columns.column import Column, input_columns

MOST_PAIRS = 24  # that one fold's model chooses
_MOST_TERMS_A_SET = 16


class Constraints(NamedTuple):
    directions: np.ndarray  # [input column] 1, -1 or 0
    sets: list[list[int]] | None  # of the input columns that may interact; None allows any
    chooses_pairs: bool = False

    @classmethod
    def read(
        cls, monotonic: Any, interactions: Any, columns: list[Column], outputs: int
    ) -> "Constraints":
        inputs = input_columns(columns)
        names = [column.name for column in inputs]
        directions = _directions(monotonic, names)
        for column in (inputs[i] for i in np.flatnonzero(directions)):
            if outputs > 1:
                raise InputError(
                    f"A monotone constraint needs two classes or a number, and the target has "
                    f"{outputs} classes. Fit one class against the rest."
                )
            if column.words or (column.categories is not None and not column.is_ordered):
                raise InputError(
                    f"The column {column.name!r} holds categories, which have no order to rise or "
                    "fall in. Give it as numbers or as an ordered categorical, or leave it "
                    "unconstrained."
                )
        if interactions is None:
            return cls(directions, None)
        if isinstance(interactions, str):
            if interactions not in (known := ("pairwise", "no_interactions")):
                raise unknown_name("interaction_cst", interactions, known)
            return cls(directions, [], interactions == "pairwise")
        if not np.iterable(interactions) or not all(_is_collection(s) for s in interactions):
            raise InputError(
                "interaction_cst must be 'pairwise', 'no_interactions' or a list of sets of "
                f"columns, such as [['age', 'income']], not {interactions!r}."
            )
        return cls(directions, [sorted({_place(key, names) for key in s}) for s in interactions])

    def usable(self, columns: list[Column]) -> list[Column]:
        """A model cannot rise with a date and also follow its weekday, month or hour."""
        return [
            c.unused() if c.source is not None and self.directions[c.source] else c for c in columns
        ]

    def on_features(self, spaces: Spaces) -> np.ndarray:
        """[feature]: the directions."""
        return self.directions[spaces.input_places]

    def limit(self, view: View, pairs: Sequence[Sequence[int]] = ()) -> View:
        """Each feature may act alone, whatever the sets."""
        assert self.sets is not None
        inputs = view.rows.spaces.input_places
        alone = np.arange(len(inputs))[:, None]
        found = (np.flatnonzero(np.isin(inputs, columns)) for columns in (*self.sets, *pairs))
        return view._replace(sets=[*alone, *(features for features in found if len(features) > 1)])


def strongest_pairs(view: View, terms: Terms) -> list[tuple[int, int]]:
    """The input columns that interact most in a model without limits."""
    model = Expansion(view.rows.spaces, view.rows.mass, terms.factors.astype(float), *terms[1:])
    if not len(model.mixing):
        return []
    first, second, variances = Variances(model).pairs()
    return [(first[k], second[k]) for k in np.argsort(-variances, kind="stable")[:MOST_PAIRS]]


def term_features(view: View, rank: int, outputs: int) -> tuple[np.ndarray, float | None]:
    """[term, feature]: what each term may use. Also how many that is, if it is not all."""
    d = len(view.rows.spaces)
    if view.sets is None:
        return np.ones((rank, d), bool), None
    masks = np.array([np.isin(np.arange(d), features) for features in view.sets])
    sizes = masks.sum(axis=1)
    counts = np.minimum(np.maximum(sizes**2 // 2, 1), _MOST_TERMS_A_SET) * min(outputs, 3)
    masks = masks.repeat(counts, axis=0)
    return masks, float(masks.sum(axis=1).mean())


def _directions(given: Any, names: list[str]) -> np.ndarray:
    if given is None:
        return np.zeros(len(names), int)
    if hasattr(given, "items"):  # a dict, or a pandas Series by name
        by_place = {_place(key, names): value for key, value in given.items()}
        given = [by_place.get(i, 0) for i in range(len(names))]
    if not _is_collection(given) or len(given) != len(names):
        raise InputError(
            f"monotonic_cst must be a dict by column, or a list with one entry for each of the "
            f"{len(names)} columns."
        )
    for name, value in zip(names, given, strict=True):
        if np.ndim(value) or value not in (-1, 0, 1):
            raise InputError(f"monotonic_cst for {name!r} must be 1, -1 or 0, not {value!r}.")
    return np.array(list(given), int)


def _place(key: Any, names: list[str]) -> int:
    """A column is given by its name or, failing that, by its place."""
    if str(key) in names:
        return names.index(str(key))
    if isinstance(key, Integral) and 0 <= int(key) < len(names):
        return int(key)
    raise unknown_name("column in a constraint", key, names)


def _is_collection(value: Any) -> bool:
    return not isinstance(value, str) and np.iterable(value) and hasattr(value, "__len__")

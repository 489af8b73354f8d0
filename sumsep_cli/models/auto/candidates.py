"""What `auto` fits its candidates to, the candidates, and the one model that they add up to."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from sumsep_cli.models.auto.blending import Blend, class_targets, log_losses
from sumsep_cli.models.auto.folds import Folds
from sumsep_cli.models.auto.screening import Selection
from sumsep_cli.models.inputs.columns import Column
from sumsep_cli.models.separable.expansion import Expansion
from sumsep_cli.models.separable.shared.solver import Terms
from sumsep_cli.models.separable.spaces import Spaces
from sumsep_cli.models.threads import Deadline


class Tuning(NamedTuple):
    codes: np.ndarray
    weights: np.ndarray  # with a mean of 1
    priors: np.ndarray  # [output] the values of a model that knows only the classes' shares
    folds: Folds
    deadline: Deadline

    def first_fold_losses(self, held_out: np.ndarray) -> np.ndarray:
        """The mean log loss of each of `held_out[candidate, output, row]` on fold 0."""
        rows = self.folds.held_out == 0
        targets = class_targets(self.codes[rows], len(self.priors))
        losses = log_losses(held_out[..., rows], targets)
        return np.average(losses, axis=1, weights=self.weights[rows])


class Candidate(NamedTuple):
    """One recipe's models, for all folds or for some."""

    settings: dict[str, Any]
    selection: Selection
    held_out: np.ndarray  # [output, row], each row by the model of the fold that holds it out
    folds: tuple[int, ...]
    terms: Callable[[int], Terms]  # of a fold


def blended_expansion(
    columns: Sequence[Column],
    spaces: Spaces,
    candidates: Sequence[Candidate],
    blend: Blend,
    averaged: Sequence[int],
) -> tuple[list[Column], Expansion]:
    """The blend as one sum of products, and the columns with those that it does not use marked."""
    parts, intercepts = [], blend.intercepts.copy()
    mass, used = np.zeros(spaces.n_states), np.zeros(len(spaces), bool)
    for place in np.flatnonzero(blend.shares * blend.gains).tolist():
        candidate, selection = candidates[place], candidates[place].selection
        folds = [fold for fold in candidate.folds if fold in averaged]
        weight = blend.shares[place] * blend.gains[place] / len(folds)
        states = spaces.states_of(selection.features)
        mass[states] = selection.mass
        for factors, mixing, constant in map(candidate.terms, folds):
            parts.append((states, factors, weight * mixing))
            intercepts += weight * constant
            used[spaces.feature[states[(factors != 1).any(axis=1)]]] = True

    columns, knots = list(columns), list(spaces.knots)
    for i in spaces.locator.column[~used]:
        columns[i], knots[i] = columns[i].unused(), ()
    kept = used[spaces.feature]
    if not used.any():
        return columns, Expansion.constant(Spaces(columns, knots), intercepts)
    mixing = np.vstack([part[2] for part in parts])
    table, first, rows = np.ones((kept.sum(), len(mixing))), 0, kept.cumsum() - 1
    for states, factors, _ in parts:
        table[rows[states[kept[states]]], first : first + factors.shape[1]] = factors[kept[states]]
        first += factors.shape[1]
    spaces = spaces if used.all() else Spaces(columns, knots)
    return columns, Expansion(spaces, mass[kept], table, mixing, intercepts)

"""The blend as one sum of products."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from sumsep_cli.models.auto.blending import Blend
from sumsep_cli.models.auto.candidates import Candidate
from sumsep_cli.models.auto.pruning import prune
from sumsep_cli.models.separable.expansion import Expansion
from sumsep_cli.models.separable.shared.solver import Terms
from sumsep_cli.models.separable.spaces import Spaces
from sumsep_cli.tables.columns.column import Column


def fold_models(
    spaces: Spaces,
    mass: np.ndarray,
    candidates: Sequence[Candidate],
    blend: Blend,
    averaged: Sequence[int],
) -> Iterator[Expansion]:
    """Each fold's blend. The model is their mean."""
    chosen = [
        (candidates[c], blend.shares[c] * blend.gains[c])
        for c in np.flatnonzero(blend.shares * blend.gains).tolist()
    ]
    for fold in (f for f in averaged if all(f in candidate.folds for candidate, _ in chosen)):
        parts = [(*candidate.model(fold), weight) for candidate, weight in chosen]
        mixing = [weight * terms.mixing for terms, _, weight in parts]
        factors, first = np.ones((spaces.n_states, sum(map(len, mixing)))), 0
        for terms, states, _ in parts:
            factors[states, first : first + len(terms.mixing)] = terms.factors
            first += len(terms.mixing)
        intercepts = blend.intercepts + sum(weight * terms.intercepts for terms, _, weight in parts)
        mixing.append(np.zeros((0, len(intercepts))))
        yield Expansion(spaces, mass, factors, np.vstack(mixing), intercepts)


def pruned(model: Expansion, sample: Any, allowed: float, keep_signs: bool) -> Terms:
    """The fewest terms that change the values on `sample` by a mean square of at most `allowed`."""
    if not (count := len(model.mixing)):
        return Terms(model.factors, model.mixing, model.intercepts)
    terms = replace(model, mixing=np.eye(count), intercepts=np.zeros(count)).values(sample)
    kept, mixing, shift = prune(terms, model.mixing, allowed, keep_signs)
    order = kept.argsort()  # neighbours use the same features, which is quicker to evaluate
    return Terms(model.factors[:, kept[order]], mixing[order], model.intercepts + shift)


def mean_of(
    models: Sequence[Terms],
    columns: Sequence[Column],
    spaces: Spaces,
    mass: np.ndarray,
    units: tuple[float, float],
) -> tuple[list[Column], Expansion]:
    """The mean in the user's units, and the columns with those that it does not use marked."""
    factors = np.hstack([model.factors for model in models])
    mixing = np.vstack([model.mixing for model in models]) * units[0] / len(models)
    intercepts = np.mean([model.intercepts for model in models], axis=0) * units[0] + units[1]
    folds = np.arange(len(models)).repeat([len(model.mixing) for model in models])

    used = spaces.sums((factors != 1).any(axis=1)) > 0
    kept, columns, knots = used[spaces.feature], list(columns), list(spaces.knots)
    for i in spaces.locator.column[~used]:
        columns[i], knots[i] = columns[i].unused(), ()
    spaces = spaces if used.all() else Spaces(columns, knots)
    if not used.any():
        return columns, Expansion.constant(spaces, intercepts + mixing.sum(axis=0))
    return columns, Expansion(spaces, mass[kept], factors[kept], mixing, intercepts, folds)

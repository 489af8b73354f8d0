"""The blend as one sum of products."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from sumsep_cli.models.auto.blending import Blend
from sumsep_cli.models.auto.candidates import Candidate
from sumsep_cli.models.auto.pruning import prune
from sumsep_cli.models.fitted import FittedModel
from sumsep_cli.models.separable.expansion import Expansion
from sumsep_cli.models.separable.shared.solver import Terms
from sumsep_cli.models.separable.spaces import Spaces
from sumsep_cli.tables.columns.column import needed_inputs


def fold_models(
    spaces: Spaces,
    mass: np.ndarray,
    candidates: Sequence[Candidate],
    blend: Blend,
    averaged: Sequence[int],
) -> Iterator[Expansion]:
    """Each fold's blend. The model is their mean."""
    chosen = [(candidates[c], blend.shares[c] * blend.gains[c]) for c in blend.chosen]
    complete = [f for f in averaged if all(f in candidate.folds for candidate, _ in chosen)]
    for fold in complete or [0]:  # a time limit may leave only the first
        factors, mixing = [np.ones((spaces.n_states, 0))], [np.zeros((0, len(blend.intercepts)))]
        intercepts = blend.intercepts
        for candidate, weight in chosen:
            terms, own = candidate.model(fold)
            factors.append(spaces.factors_from(own, terms.factors))
            mixing.append(weight * terms.mixing)
            intercepts = intercepts + weight * terms.intercepts
        yield Expansion(spaces, mass, np.hstack(factors), np.vstack(mixing), intercepts)


def pruned(model: Expansion, sample: Any, allowed: float, keep_signs: bool) -> Terms:
    """The fewest terms that change the values on `sample` by a mean square of at most `allowed`."""
    if not (count := len(model.mixing)):
        return Terms(model.factors, model.mixing, model.intercepts)
    terms = replace(model, mixing=np.eye(count), intercepts=np.zeros(count)).values(sample)
    kept, mixing, shift = prune(terms, model.mixing, allowed, keep_signs)
    order = kept.argsort()  # neighbours use the same features, which is quicker to evaluate
    return Terms(model.factors[:, kept[order]], mixing[order], model.intercepts + shift)


def mean_of(
    models: Sequence[Terms], spaces: Spaces, mass: np.ndarray, units: tuple[float, float]
) -> Expansion:
    """In the user's units. Its factors are in single precision, as the solvers' are."""
    factors = np.hstack([model.factors for model in models]).astype(np.float32).astype(float)
    mixing = np.vstack([model.mixing for model in models]) * units[0] / len(models)
    intercepts = np.mean([model.intercepts for model in models], axis=0) * units[0] + units[1]
    folds = np.arange(len(models)).repeat([len(model.mixing) for model in models])
    return Expansion(spaces, mass, factors, mixing, intercepts, folds)


def without_unused_columns(model: FittedModel) -> FittedModel:
    """New rows need not have those. A column that the intervals alone use stays."""
    assert isinstance(model.scorer, Expansion)
    used = model.scorer.used_columns | (model.intervals.used_columns if model.intervals else set())
    scorer, columns = model.scorer, list(model.columns)
    for place, column in enumerate(columns):
        if place not in used:
            columns[place] = column.unused()
        elif len(knots := scorer.spaces.knots[place]) and knots[-1] > column.high:
            columns[place] = column._replace(high=float(knots[-1]))  # where its trend ends
    for place in set(range(len(columns))).difference(needed_inputs(columns)):
        columns[place] = columns[place]._replace(words=None)
    return replace(model, columns=columns, scorer=scorer.only(used))

"""Scoring many settings of Garcke's model on a holdout, up to 16 in one fit."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import numpy as np
from sklearn.base import clone

from sumsep_cli.models.estimators.sumsep import SingleFit
from sumsep_cli.models.fitted import fitted_model
from sumsep_cli.models.inputs.columns import read_columns
from sumsep_cli.models.inputs.training import TrainingRows
from sumsep_cli.models.kernels.lanes import LANES
from sumsep_cli.models.separable.settings import with_defaults
from sumsep_cli.tasks.predictions import Predictions

_STRENGTHS = ("lam", "alpha", "rho")  # the settings in which the 16 lanes may differ
# Separate fits are quicker for fewer models, or for so many rows that 16 copies leave the cache.
_FEWEST_LANES = 3
_MOST_LANE_ROWS = 3_000


def holdout_predictions(
    estimator: SingleFit, candidates: list[dict[str, Any]], X: Any, y: Any, X_holdout: Any
) -> list[Predictions]:
    """Each candidate's predictions for the holdout, after a fit to X and y.

    Candidates that differ only in the penalty's strength are fitted together, one to a lane.
    """
    groups = defaultdict(list)
    for position, candidate in enumerate(candidates):
        shared = {name: value for name, value in candidate.items() if name not in _STRENGTHS}
        groups[repr(shared)].append(position)
    reader = clone(estimator)
    training = reader._read_training(X, y, None)
    holdout = read_columns(X_holdout, training.columns)
    batched = (
        len(X) <= _MOST_LANE_ROWS
        and any(column.varies for column in training.columns)
        and "class_weight" not in candidates[0]
    )

    scores: dict[int, Predictions] = {}
    for positions in groups.values():
        for first in range(0, len(positions), LANES):
            batch = positions[first : first + LANES]
            models = [_with(reader, candidates[position]) for position in batch]
            newton = with_defaults(vars(models[0]))["solver"] == "newton"
            if batched and newton and len(batch) >= _FEWEST_LANES:
                values = _fit_together(models, training, holdout)
            else:
                values = [_fit_alone(model, X, y, X_holdout) for model in models]
            scores.update(zip(batch, values, strict=True))
    return [scores[position] for position in range(len(candidates))]


def _with(estimator: SingleFit, candidate: dict[str, Any]) -> SingleFit:
    """`copy` and `set_params` would each take about as long as a small fit."""
    model = object.__new__(type(estimator))
    model.__dict__.update(vars(estimator), **candidate)
    return model


def _fit_alone(model: SingleFit, X: Any, y: Any, X_holdout: Any) -> Predictions:
    model._fit_quietly(X, y)
    return fitted_model(model).predicted(model._raw(X_holdout))


def _fit_together(
    models: list[SingleFit], training: TrainingRows, holdout: np.ndarray
) -> list[Predictions]:
    spaces = models[0]._spaces(training)
    strengths: list[Mapping[str, Any]] = [vars(models[k % len(models)]) for k in range(LANES)]
    expansions = models[0]._descend(spaces, training, strengths)[0][: len(models)]
    fitted = (models[0]._model_of(training, expansion) for expansion in expansions)
    return [model.predicted(model.scorer.values(holdout)) for model in fitted]

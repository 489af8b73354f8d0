"""`SumSepClassifierCV`: a sum of separable functions that tunes itself."""

from typing import Any

import numpy as np

from sumsep_cli.models.estimators.auto import ATTRIBUTES, PARAMETERS, SelfTuning
from sumsep_cli.models.estimators.classifier_base import TableClassifier
from sumsep_cli.models.fitted import FittedModel
from sumsep_cli.models.inputs.training import TrainingRows
from sumsep_cli.models.objectives import Classes, Objective
from sumsep_cli.tasks.metrics import measure
from sumsep_cli.tasks.task import Task


class SumSepClassifierCV(TableClassifier, SelfTuning):
    __doc__ = f"""A sum of separable functions that needs no tuning.

    It cross-validates several kinds of smoothness on four folds, calibrates them on the held-out
    rows, and averages the fold models of the best. That average is again a sum of separable
    functions.

    Parameters
    ----------
    class_weight : dict, "balanced" or None, default=None
        Weights by label, or inversely proportional to the classes' sizes.
    {PARAMETERS}

    Attributes
    ----------
    classes_ : ndarray of shape (classes,)
        The labels, sorted.
    {ATTRIBUTES}
    cv_scores_ : dict
        Of the held-out rows, with their weights: `rows`, `error` and `balanced`
        (in percent), `logloss` and `auc`. They are a little optimistic, as those rows also chose
        the average.
    cv_error_ : float
        That error, as a share.
    """

    def __init__(
        self,
        rank: int | None = None,
        level: int | None = None,
        *,
        class_weight: Any = None,
        n_jobs: int | None = None,
        random_state: Any = None,
        time_limit: float | None = None,
        monotonic_cst: Any = None,
        interaction_cst: Any = None,
        verbose: bool = False,
        use: Any = None,
        effort: str = "normal",
        local_terms: bool = False,
        text: Any = None,
        cv: Any = None,
    ) -> None:
        self.rank = rank
        self.level = level
        self.class_weight = class_weight
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.time_limit = time_limit
        self.monotonic_cst = monotonic_cst
        self.interaction_cst = interaction_cst
        self.verbose = verbose
        self.use = use
        self.effort = effort
        self.local_terms = local_terms
        self.text = text
        self.cv = cv

    def _objective(self, training: TrainingRows) -> Objective:
        assert training.classes is not None
        return Classes.of(training.y, len(training.classes))

    def _scores(self, model: FittedModel, task: Task, raw: np.ndarray) -> dict[str, Any]:
        scores = {"rows": len(task), **measure(task, model.predicted(raw))}
        return {"cv_scores_": scores, "cv_error_": scores["error"] / 100}

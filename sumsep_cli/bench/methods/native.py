"""This package's own models as benchmark families. Each loads numba only when it is asked for."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from sumsep_cli.bench.methods.family import Family, Params
from sumsep_cli.bench.methods.scores import Scores

# Settings that make a method of their own, in the order in which its name gives them.
VARIANTS = ("loss", "reg", "procedure", "solver", "projection")


def sumsep() -> Family:
    from sumsep_cli.bench.methods.default_grid import default_grid
    from sumsep_cli.models.separable import settings
    from sumsep_cli.models.separable.classifier import REVISION, SumSepClassifier
    from sumsep_cli.models.separable.holdout import holdout_scores

    def holdout(
        estimator: Any, candidates: list[Params], X: Any, y: np.ndarray, X_holdout: Any
    ) -> Iterator[Scores]:
        read = Scores.from_logits if hasattr(estimator, "predict_proba") else Scores.from_margins
        return map(read, holdout_scores(estimator, candidates, X, y, X_holdout))

    return _family(
        SumSepClassifier,
        REVISION,
        grid=default_grid,
        holdout=holdout,
        defaults=settings.procedure_defaults,
        check=lambda _, params: settings.check_settings(params),
    )


def auto() -> Family:
    from sumsep_cli.models.auto import classifier as auto

    return _family(
        auto.SumSepClassifierCV,
        auto.REVISION,
        check=lambda _, params: auto.check_parameters(params),
    )


def additive() -> Family:
    from sumsep_cli.models.additive import settings as additive_settings
    from sumsep_cli.models.additive.classifier import AdditiveClassifier

    return _family(
        AdditiveClassifier,
        additive_settings.REVISION,
        grid=additive_settings.default_grid,
        check=lambda _, params: additive_settings.check_settings(params),
    )


def _family(estimator: type, revision: int, **parts: Any) -> Family:
    return Family(estimator, revision=str(revision), takes_tables=True, native=True, **parts)


FAMILIES = {"sumsep": sumsep, "auto": auto, "additive": additive}

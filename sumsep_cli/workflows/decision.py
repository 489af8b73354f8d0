"""Which class is the one of interest, and from what probability it is predicted."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from sumsep_cli.bench.methods.scores import Scores
from sumsep_cli.columns.categories import UNSEEN, category_text, match_categories
from sumsep_cli.datasets.dataset import LabelledRows
from sumsep_cli.datasets.reading.training_file import TrainingFile
from sumsep_cli.errors import InputError, unknown_name


class Decision(NamedTuple):
    positive: int | None = None  # a place among the classes
    threshold: float | None = None  # None predicts the likeliest class


def positive_class(table: LabelledRows, label: str | None) -> int | None:
    """The class that `label` names; by default the rarer of two, and none of more."""
    if label is not None:
        return _find_class(label, table.classes, "class for --positive")
    if len(table.classes) > 2:
        return None
    return int(2 * np.count_nonzero(table.y) <= len(table.y))


def decision_for(
    model: Any,
    training: TrainingFile,
    label: str | None,
    threshold: float | None,
    note: Callable[[str], object],
) -> Decision:
    """By the flags --positive and --threshold, and what the model's file says."""
    classes = model.classes_.tolist()
    if threshold is not None:
        need_probabilities(model, "--threshold")
    if label is not None:
        return Decision(_find_class(label, classes, "class for --positive"), threshold)
    if training.positive is not None:
        return Decision(_find_class(training.positive, classes, "class in the model"), threshold)
    if len(classes) == 2:
        note(
            f"The model names no positive class, so it is the second, {category_text(classes[1])!r}"
            " (--positive names the other)."
        )
        return Decision(1, threshold)
    if threshold is not None:
        raise InputError(
            f"The model has {len(classes)} classes. Name the one that --threshold is for with "
            "--positive."
        )
    return Decision()


def need_probabilities(model: Any, flag: str) -> None:
    if not hasattr(model, "predict_proba"):
        raise InputError(
            f"This model's loss gives no probabilities. Leave out {flag}, or fit with --model "
            "auto or --loss ll."
        )


def scores_of(model: Any, X: Any) -> Scores:
    """What one of this package's classifiers says of some rows, from one pass over them."""
    read = Scores.from_logits if hasattr(model, "predict_proba") else Scores.from_margins
    return read(model.decision_function(X))


def _find_class(label: str, classes: Sequence[Any], kind: str) -> int:
    names = [category_text(one) for one in classes]
    [place] = match_categories([label], names, ignore_case=True)
    if place == UNSEEN:
        raise unknown_name(kind, label, names)
    return place

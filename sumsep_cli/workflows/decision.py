"""Which class is the one of interest, and from what probability it is predicted."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from sumsep_cli.errors import InputError, unknown_name
from sumsep_cli.models.fitted import fitted_model
from sumsep_cli.tables.columns.categories import NO_AND_YES, UNSEEN, category_text, match_categories
from sumsep_cli.tasks.task import Task


class Decision(NamedTuple):
    positive: int | None = None  # a place among the classes
    threshold: float | None = None  # None leaves the model's own rule


def training_decision(
    table: Task, label: str | None, threshold: float | None, note: Callable[[str], object]
) -> Decision:
    """The class that `label` names; by default the rarer of two, and none of more."""
    if label is not None:
        return Decision(_find_class(label, table.classes, "class for --positive"), threshold)
    if len(table.classes) != 2:
        return _without_positive(table.classes, threshold)
    rarer = int(np.average(table.y, weights=table.weights) <= 0.5)
    names = [category_text(one) for one in table.classes]
    pairs = [NO_AND_YES[k : k + 2] for k in range(0, len(NO_AND_YES), 2)]
    if rarer == 0 and tuple(name.lower() for name in names) in pairs:
        note(
            f"The positive class is {names[0]!r}, as it is the rarer. Thresholds, reasons and "
            f"constraints are for that class; give --positive {names[1]} for the other."
        )
    return Decision(rarer, threshold)


def decision_for(
    estimator: Any, label: str | None, threshold: float | None, note: Callable[[str], object]
) -> Decision:
    """By the flags --positive and --threshold, and what the model says."""
    model = fitted_model(estimator)
    if model.classes is None:
        refuse_for_numbers({"--positive": label, "--threshold": threshold})
        return Decision()
    classes, positive = model.classes.tolist(), model.positive
    if threshold is not None:
        need_probabilities(estimator, "--threshold")
    if label is not None:
        positive = _find_class(label, classes, "class for --positive")
    elif positive is None and len(classes) == 2:
        positive = 1
        note(
            f"The model names no positive class, so it is the second, {category_text(classes[1])!r}"
            " (--positive names the other)."
        )
    if positive is None:
        return _without_positive(classes, threshold)
    if threshold is None and positive == model.positive:
        threshold = model.threshold
    return Decision(positive, threshold)


def refuse_for_numbers(flags: dict[str, Any]) -> None:
    for flag in (flag for flag, value in flags.items() if value is not None):
        raise InputError(f"{flag} is for classes, and this model predicts a number. Leave it out.")


def need_probabilities(estimator: Any, flag: str) -> None:
    if hasattr(estimator, "predict_proba"):
        return
    if not hasattr(estimator, "decision_function"):
        refuse_for_numbers({flag: True})
    remedy = "--loss ll" if hasattr(estimator, "loss") else "--model auto"
    raise InputError(
        f"This model's loss gives no probabilities. Leave out {flag}, or fit with {remedy}."
    )


def _without_positive(classes: Sequence[Any], threshold: float | None) -> Decision:
    if threshold is not None:
        raise InputError(
            f"There are {len(classes)} classes. Name the one that --threshold is for with "
            "--positive."
        )
    return Decision()


def _find_class(label: str, classes: Sequence[Any], kind: str) -> int:
    names = [category_text(one) for one in classes]
    [place] = match_categories([label], names, ignore_case=True)
    if place == UNSEEN:
        raise unknown_name(kind, label, names)
    return place

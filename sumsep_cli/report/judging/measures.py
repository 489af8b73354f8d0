"""A judgement as text for a terminal, and as an object for JSON."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from sumsep_cli.evaluation.judgement import ClassJudgement, NumberJudgement
from sumsep_cli.evaluation.leaks import COPIES
from sumsep_cli.report.judging import numbers
from sumsep_cli.report.render.table import Table, to_terminal
from sumsep_cli.report.render.text import ABSENT, number
from sumsep_cli.tables.columns.categories import category_text
from sumsep_cli.tasks.metrics import METRICS

# With more classes, the confusion matrix is wider than a terminal.
MOST_MATRIX_COLUMNS = 12
_LONGEST_HEADING = 12  # of a column of that matrix; longer names are numbered


def as_object(judgement: ClassJudgement | NumberJudgement) -> dict[str, Any]:
    """Classes are text, as JSON's keys must be. A measure that does not apply is None."""
    if isinstance(judgement, NumberJudgement):
        return numbers.as_object(judgement)
    names = class_names(judgement)
    measures = judgement.measures | {"majority_error": judgement.majority_error}
    return {
        "rows": len(judgement.task),
        **{name: _or_none(value) for name, value in measures.items()},
        "positive": None if judgement.task.positive is None else names[judgement.task.positive],
        "threshold": judgement.threshold,
        "classes": names,
        "confusion": judgement.confusion.tolist(),
        "precision": dict(zip(names, map(_or_none, judgement.precision), strict=True)),
        "recall": dict(zip(names, map(_or_none, judgement.recall), strict=True)),
    }


def evaluation_text(judgement: ClassJudgement | NumberJudgement) -> str:
    if isinstance(judgement, NumberJudgement):
        return numbers.evaluation_text(judgement)
    total = judgement.counts.sum()
    wrong = f"{_count(total - judgement.confusion.trace())} of {_count(total)}"
    unit = "rows" if judgement.task.weights is None else "by weight"
    headline = f"Test error: {judgement.error:.2f}% ({wrong} {unit})"
    return _with_measures(headline, judgement)


def estimate_text(
    judgement: ClassJudgement | NumberJudgement,
    errors: Sequence[float],
    n_folds: int,
) -> str:
    """`errors` are those of the folds that were fitted, out of `n_folds`."""
    folds = f"{len(errors)} of " * (len(errors) < n_folds) + f"{n_folds} folds"
    named, kinds = judgement.task.columns, {"time": "later", "group": "new"}
    scored = [
        f"{kind} values of {named[role]!r}"
        for role, kind in kinds.items()
        if named.get(role, COPIES) != COPIES
    ]
    on = f", on {' and '.join(scored)}" if scored else ""
    on += f", weighted by {named['weight']!r}" if "weight" in named else ""
    if isinstance(judgement, NumberJudgement):
        return numbers.estimate_text(judgement, errors, folds, on)
    spread = f", from {min(errors):.2f}% to {max(errors):.2f}%" if errors[1:] else ""
    headline = f"Cross-validated error: {judgement.error:.2f}% ({folds}{spread}){on}"
    text = _with_measures(headline, judgement)
    if (
        judgement.task.positive in judgement.ranked
        and judgement.predictions.probabilities is not None
    ):
        text += "\n" + to_terminal(_thresholds_table(judgement))
    return text


def class_names(judgement: ClassJudgement) -> list[str]:
    return [category_text(label) for label in judgement.task.classes]


def _with_measures(headline: str, judgement: ClassJudgement) -> str:
    lines = [
        headline,
        f"Always guessing the commonest class: {judgement.majority_error:.2f}%",
    ]
    for name, value in judgement.measures.items():
        metric, positive = METRICS[name], judgement.task.positive
        if name != "error" and not math.isnan(value):
            whose = f" for {class_names(judgement)[positive or 0]!r}" * (
                name == "average_precision"
            )
            figure = f"{value:.2f}%" if metric.unit == "%" else f"{value:.4f}"
            lines.append(f"{metric.heading}{whose}: {figure}")
    return "\n".join([*lines, "", to_terminal(_classes_table(judgement))])


def _classes_table(judgement: ClassJudgement) -> Table:
    """A row for each true class: what its rows were taken for, its precision and its recall."""
    names = class_names(judgement)
    if len(names) > MOST_MATRIX_COLUMNS:
        headings = ["wrong", "mostly as"]
        cells = [_mistakes(code, row, names) for code, row in enumerate(judgement.confusion)]
    else:
        headings = [f"as {name}" for name in names]
        cells = [[*map(_count, row)] for row in judgement.confusion]
        if len(names) > 2 and max(map(len, names)) > _LONGEST_HEADING:
            headings = [f"as ({n})" for n in range(1, len(names) + 1)]
            names = [f"({n}) {name}" for n, name in enumerate(names, 1)]
    counted = "Rows" if judgement.task.weights is None else "Weight"
    title = f"{counted} by true class, and as what they are predicted"
    if judgement.threshold is not None and judgement.task.positive is not None:
        positive = class_names(judgement)[judgement.task.positive]
        title += f" ({positive!r} from a probability of {judgement.threshold:g})"
    table = Table("classes", title, ["class", counted.lower(), *headings, "precision", "recall"])
    for code, name in enumerate(names):
        shares = _percent(judgement.precision[code]), _percent(judgement.recall[code])
        table.add(name, _count(judgement.counts[code]), *cells[code], *shares)
    return table


def _mistakes(code: int, counts: np.ndarray, names: list[str]) -> list[str]:
    wrong = np.where(np.arange(len(counts)) == code, 0, counts)
    commonest = f"{names[wrong.argmax()]} ({_count(wrong.max())})" if wrong.any() else ABSENT
    return [_count(wrong.sum()), commonest]


def _thresholds_table(judgement: ClassJudgement) -> Table:
    """Round thresholds, and the class's own share, where the balanced error is about least."""
    positive = judgement.task.positive
    assert positive is not None
    share = float(f"{judgement.counts[positive] / judgement.counts.sum():.2g}")
    title = f"Predicting {class_names(judgement)[positive]!r} with --threshold"
    header = ["threshold", "predicted", "precision", "recall", "error", "balanced"]
    table = Table("thresholds", title, header)
    for threshold in sorted({share, 0.1, 0.2, 0.3, 0.5, 0.7, judgement.threshold or 0.5}):
        at = judgement.at_threshold(threshold)
        shares = (
            np.average(at.predictions.values == positive, weights=at.weights),
            at.precision[positive],
            at.recall[positive],
        )
        table.add(
            f"{threshold:g}",
            *map(_percent, shares),
            f"{at.error:.2f}%",
            f"{at.measures['balanced']:.2f}%",
        )
    return table


def _count(weight: float) -> str:
    return f"{weight:,.0f}" if weight >= 100 or weight == round(weight) else f"{weight:.3g}"


def _percent(share: Any) -> str:
    return ABSENT if math.isnan(share) else f"{number(100 * share, 1)}%"


def _or_none(value: float) -> float | None:
    return None if math.isnan(value) else float(value)

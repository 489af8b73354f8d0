"""ROC, precision-recall and calibration curves of a judgement."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from sklearn import metrics

from sumsep_cli.errors import InputError
from sumsep_cli.evaluation.judgement import ClassJudgement
from sumsep_cli.report.judging.measures import class_names
from sumsep_cli.report.model_plot.fonts import cover_glyphs
from sumsep_cli.report.model_plot.labels import short_names
from sumsep_cli.report.render.figures import COLOURS, new_figure
from sumsep_cli.report.render.text import plot_text

MOST_NAMED = 6  # classes with a colour of their own
_ROWS_A_BIN, _MOST_BINS = 40, 20
_GUIDE: dict[str, Any] = {"color": "0.5", "linestyle": ":", "linewidth": 1}


def curves_figure(judgement: ClassJudgement, title: str) -> Figure:
    """The positive class against the rest; if there is none, every class."""
    names = short_names(class_names(judgement), 20)
    codes = judgement.ranked if judgement.task.positive is None else [judgement.task.positive]
    if not judgement.ranked or not set(codes) <= set(judgement.ranked):
        raise InputError(
            "The curves need rows of the positive class and of another of the model's classes. "
            "Give more rows, or leave out --plot."
        )
    n_panels = 2 if judgement.predictions.probabilities is None else 3
    figure = new_figure(4.2 * n_panels, 4.7)
    roc, precision_recall, *calibration = figure.subplots(1, n_panels)
    _draw_rankings(roc, precision_recall, judgement, codes, names)
    for axes in calibration:
        _draw_calibration(axes, judgement, names)
    subject = (
        "each class" if judgement.task.positive is None else f"“{names[judgement.task.positive]}”"
    )
    figure.suptitle(
        f"{plot_text(title, 60)}: {subject} against the rest, {len(judgement.task):,} rows"
    )
    cover_glyphs(figure)
    return figure


def _draw_rankings(
    roc: Axes, precision_recall: Axes, judgement: ClassJudgement, codes: list[int], names: list[str]
) -> None:
    weights = judgement.weights[judgement.known]
    pairs = {code: judgement.against_rest(code) for code in codes}
    precisions = {
        code: metrics.average_precision_score(*pairs[code], sample_weight=weights) for code in codes
    }
    hardest = sorted(codes, key=precisions.__getitem__)
    for place, code in enumerate(hardest if len(codes) > MOST_NAMED else codes):
        false_rates, true_rates, _ = metrics.roc_curve(*pairs[code], sample_weight=weights)
        precision, recall, _ = metrics.precision_recall_curve(*pairs[code], sample_weight=weights)
        style: dict[str, Any] = {"color": "0.8", "linewidth": 0.8, "zorder": 1}
        labels = [f"{len(codes) - MOST_NAMED} easier" if place == MOST_NAMED else None] * 2
        if place < MOST_NAMED:
            style = {"color": COLOURS[place]}
            labels = [
                f"AUC {metrics.auc(false_rates, true_rates):.3f}: {names[code]}",
                f"AP {precisions[code]:.3f}: {names[code]}",
            ]
        roc.plot(false_rates, true_rates, label=labels[0], **style)
        precision_recall.plot(recall, precision, drawstyle="steps-post", label=labels[1], **style)
    roc.plot([0, 1], [0, 1], **_GUIDE)
    if (positive := judgement.task.positive) is not None:
        precision_recall.axhline(np.average(pairs[positive][0], weights=weights), **_GUIDE)
        _mark_threshold(roc, precision_recall, judgement, positive)
    _finish(roc, "ROC", "false positive rate", "recall")
    _finish(precision_recall, "Precision and recall", "recall", "precision")
    roc.legend(loc="lower right", fontsize="small")
    precision_recall.legend(loc="lower left", fontsize="small")


def _mark_threshold(
    roc: Axes, precision_recall: Axes, judgement: ClassJudgement, positive: int
) -> None:
    """Where the predictions that the tables count lie on the curves."""
    known = judgement.known
    is_positive, is_predicted = (
        judgement.task.y[known] == positive,
        judgement.predictions.values[known] == positive,
    )
    label = "as predicted" if judgement.threshold is None else f"threshold {judgement.threshold:g}"

    def share(marked: np.ndarray, among: np.ndarray) -> float:
        return np.average(marked[among], weights=judgement.weights[known][among])

    recall = share(is_predicted, is_positive)
    roc.plot(share(is_predicted, ~is_positive), recall, "o", color=COLOURS[1], label=label)
    if judgement.weights[known] @ is_predicted:
        precision = share(is_positive, is_predicted)
        precision_recall.plot(recall, precision, "o", color=COLOURS[1], label=label)


def _draw_calibration(axes: Axes, judgement: ClassJudgement, names: list[str]) -> None:
    """Of the positive class; if there is none, of each row's likeliest class."""
    if judgement.task.positive is None:
        labels = "probability of the likeliest class", "share of rows in that class"
    else:
        name = names[judgement.task.positive]
        labels = f"probability of “{name}”", f"share of rows in “{name}”"
    n_bins = int(np.clip(judgement.known.sum() // _ROWS_A_BIN, 2, _MOST_BINS))
    groups = judgement.by_probability(n_bins)
    shares, means = groups.actual, groups.predicted
    axes.plot([0, 1], [0, 1], **_GUIDE)
    axes.plot(means, shares, "o-", color=COLOURS[0], markersize=4)
    # The points of a rare class would all lie in one corner.
    reach = float(np.clip(1.5 * max(shares.max(), means.max()), 0.01, 1))
    _finish(axes, f"Calibration, in {len(means)} groups of rows", *labels, reach)


def _finish(axes: Axes, title: str, x_label: str, y_label: str, reach: float = 1) -> None:
    limits = (-0.02 * reach, 1.02 * reach)
    axes.set(title=title, xlabel=x_label, ylabel=y_label, xlim=limits, ylim=limits, aspect="equal")
    axes.grid(color="0.93")
    axes.set_axisbelow(True)

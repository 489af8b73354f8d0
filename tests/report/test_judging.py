import numpy as np
import pytest

from sumsep_cli.evaluation.judgement import ClassJudgement, NumberJudgement
from sumsep_cli.report.judging.curves import curves_figure
from sumsep_cli.report.judging.measures import evaluation_text
from sumsep_cli.report.judging.residuals import residuals_figure
from sumsep_cli.report.render.figures import figure_bytes
from sumsep_cli.tasks.losses import NumberLoss
from sumsep_cli.tasks.predictions import Predictions
from sumsep_cli.tasks.task import Task


def calibrated(classes, n_rows=2000, positive=None):
    """Classes drawn from the very probabilities that are judged."""
    random = np.random.default_rng(0)
    logits = 3 * random.normal(size=(n_rows, len(classes)))
    y = (logits + random.gumbel(size=logits.shape)).argmax(axis=1)
    return ClassJudgement(
        Task(y, tuple(classes), positive=positive), Predictions.from_logits(logits)
    )


def test_below_the_threshold_the_likeliest_other_class_is_predicted():
    probabilities = np.array([[0.6, 0.1, 0.3], [0.7, 0.2, 0.1], [0.0, 1.0, 0.0]])
    assert Predictions(np.zeros(3), probabilities).at_threshold(0, 0.7).values.tolist() == [2, 0, 1]


@pytest.mark.parametrize(("n_classes", "positive"), [(2, 0), (3, 2), (26, None)])
def test_true_probabilities_lie_on_the_diagonal(n_classes, positive):
    figure = curves_figure(calibrated(range(n_classes), positive=positive), "test")
    predicted, happened = figure.axes[2].lines[-1].get_data()
    assert np.ptp(predicted) > 0.5 and np.abs(predicted - happened).mean() < 0.04
    assert len(figure.axes[0].get_legend().get_texts()) <= 7


def test_the_marked_point_is_the_one_that_the_table_counts():
    judgement = calibrated("ab", positive=0)
    roc, precision_recall, _ = curves_figure(judgement, "test").axes
    recall, precision = judgement.recall, judgement.precision
    assert roc.lines[-1].get_xydata()[0] == pytest.approx([1 - recall[1], recall[0]])
    assert precision_recall.lines[-1].get_xydata()[0] == pytest.approx([recall[0], precision[0]])


def test_names_stay_text():
    judgement = calibrated([r"$\frac$", "_\x1b[2J"], 50, positive=1)
    assert "\x1b" not in evaluation_text(judgement)
    task = Task(judgement.task.y, judgement.task.classes)
    judgement = ClassJudgement(task, Predictions.from_margins(task.y - 0.5))
    figure = curves_figure(judgement, r"$\frac$.csv")
    assert figure_bytes(figure) and len(figure.axes) == 2
    assert len(figure.axes[0].get_legend().get_texts()) == 2


@pytest.mark.parametrize(
    "classes", [[*"ABCDEFGHIJKLMNOPQRSTUVWXYZ"], [f"a rather long name {n}" for n in range(6)]]
)
def test_many_classes_fit_a_terminal(classes):
    lines = evaluation_text(calibrated(classes)).splitlines()
    assert max(map(len, lines)) <= 100 and classes[-1] in lines[-1]


@pytest.mark.parametrize("loss", [NumberLoss("gamma"), NumberLoss("quantile", 0.9)])
def test_true_means_and_quantiles_agree_with_the_deciles(loss):
    random = np.random.default_rng(0)
    exposure, rates = random.uniform(1, 3, 40_000), random.lognormal(0, 1, 40_000)
    y = exposure * rates * random.uniform(0, 2, 40_000)
    truth = exposure * rates * (1.8 if loss.level else 1)
    figure = residuals_figure(
        NumberJudgement(Task(y, exposure=exposure, loss=loss), Predictions(truth)), "test", "cost"
    )
    predicted, actual = (line.get_ydata() for line in figure.axes[2].lines)
    assert len(actual) == 10 and actual == pytest.approx(predicted, rel=0.04)
    assert "per unit of exposure" in figure.axes[2].get_ylabel()


def test_a_wild_value_leaves_the_other_rows_visible():
    predicted = np.linspace(0, 1, 50)
    y = np.where(predicted == 0, 1e9, predicted + 0.1)
    figure = residuals_figure(
        NumberJudgement(Task(y), Predictions(predicted)), r"$\frac$", r"$\frac$"
    )
    assert figure.axes[0].get_ylim()[1] < 4 and "1 beyond" in figure.axes[0].get_title()
    assert figure_bytes(figure)

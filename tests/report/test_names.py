import pytest

from sumsep_cli.evaluation.methods.method import StudyPoint
from sumsep_cli.evaluation.search import Tuning
from sumsep_cli.report.names import shorten
from sumsep_cli.report.render.table import FORMS, Table
from sumsep_cli.report.studies.table_plot import Plotted, plot_tables
from tests.made_up import result_of

FAIR = Tuning("cv", "logloss")


@pytest.mark.parametrize(
    ("full", "short"),
    [
        ("code/a.py:Net-lr=1e-09,0.1-cv-logloss svm-cv-logloss lda", "Net svm lda"),
        ("a:Net b:Net c:Tree", "a:Net b:Net Tree"),
        ("a:Net-p=1,2 a:Net-p=3,4 a:Net", "Net-p=1,2 Net-p=3,4 Net"),
        ("svm svm-cv-logloss nn-cv-logloss", "svm svm-cv-logloss nn"),
        ("nn-p=1-k=2 svm-p=1", "nn-k=2 svm"),
        ("nn-p=1", "nn-p=1"),
        ("mlp-layers=[8,8] mlp-layers=[8]", "mlp-layers=[8,8] mlp-layers=[8]"),
    ],
)
def test_names_get_shorter_and_stay_distinct(full, short):
    methods = full.split()
    names = shorten(methods, {name: FAIR for name in methods if "-cv" in name}, {})
    assert list(map(names, methods)) == short.split()


def test_what_is_dropped_is_said_once_and_csv_keeps_it():
    methods = ["a:Net-k=1-p=1,2-cv-logloss", "svm-k=1-cv-logloss", "nn-k=1", "lda-k=1"]
    names = shorten(methods, dict(zip(methods, [FAIR, FAIR, Tuning()], strict=False)), {})
    full = Table("t", "Errors", methods)
    table = names.in_table(full)
    assert table.header == ["Net", "svm", "nn", "lda"]
    assert table.title == (
        "Errors. All have k=1. Grids are selected on four folds by log loss, except for nn"
    )
    assert table.notes == ["Net is a:Net; Net selects p from 1, 2."]
    assert FORMS["csv"](table) == FORMS["csv"](full)


def test_a_cell_that_lists_methods_has_their_short_names():
    names = shorten(["svm-cv-logloss", "lda"], {"svm-cv-logloss": FAIR}, {})
    table = names.in_table(
        Table("t", "Errors", ["best", "note"], [["svm-cv-logloss, lda", "a, b"]])
    )
    assert table.rows == [["svm, lda", "a, b"]]
    assert table.title == "Errors. Grids are selected on four folds by log loss"


@pytest.mark.parametrize("as_curve", [False, True])
def test_a_long_name_is_drawn_whole(as_curve):
    long = "W" * 70
    result = result_of({"x": {f"{long}-n={n}": [1, 2] for n in (5, 9)} | {f"{long}2": [3, 4]}})
    points = {f"{long}-n={n}": StudyPoint(long, train_size=n) for n in (5, 9) if as_curve}
    figure = plot_tables([Plotted(result.summaries(), {"x": 0.0}, points)])
    figure.draw_without_rendering()
    labels = figure.findobj(lambda one: long in getattr(one, "get_text", str)())
    edges = [x for label in labels for x in label.get_window_extent().intervalx]
    assert labels and min(edges) >= 0 and max(edges) <= figure.bbox.width
    assert figure.axes[0].bbox.width > 2 * figure.dpi

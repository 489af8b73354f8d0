import numpy as np
import pytest

from sumsep_cli.bench.analysis.published import figures, published
from sumsep_cli.datasets.catalogue.entries import entries


@pytest.mark.parametrize(
    ("dataset", "method", "mean", "margin"),
    [
        ("meyer/circle", "sumsep-ll-local", 2.26, 0.88),
        ("meyer/spirals", "sumsep-ll-global", 0.25, 0.5),
        ("meyer/twonorm", "sumsep-ll-global", 12.04, 2),
        ("meyer/ringnorm", "svm", 3.58, 0.5),
        ("raetsch/image", "additive-exact", 10, 2.5),
        ("raetsch/banana", "svm", 11.5, 2.5),
    ],
)
def test_verdicts_turn_just_outside_the_margin(dataset, method, mean, margin):
    shifts = (-margin - 0.01, -margin, margin, margin + 0.01, np.nan)
    verdicts = [published(dataset, method).verdict(mean + shift) for shift in shifts]
    assert verdicts == ["better", "matches", "matches", "worse", "worse"]


def test_cells_that_no_paper_reports():
    assert published("meyer/liver", "svm") is None
    assert published("raetsch/twonorm", "sumsep-ll-local") is None


def test_every_published_set_is_in_the_catalogue():
    assert {name for source in figures().values() for name in source} <= set(entries())

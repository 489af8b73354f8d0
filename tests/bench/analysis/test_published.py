import numpy as np
import pytest
from scipy import stats

from sumsep_cli.bench.analysis.frames import series_of
from sumsep_cli.bench.analysis.published import figures, judge, published
from sumsep_cli.bench.analysis.summary import summarise
from sumsep_cli.datasets.catalogue.entries import entries
from sumsep_cli.datasets.loading import open_dataset
from sumsep_cli.evaluation.dataset_splits import Splits
from sumsep_cli.evaluation.methods.method import MethodSpec, build_method
from sumsep_cli.evaluation.protocol import Protocol
from tests.made_up import runs_of


@pytest.mark.parametrize(
    ("dataset", "method", "mean", "margin"),
    [
        ("meyer/circle", "sumsep-ll-local", 2.26, 0.88),
        ("meyer/spirals", "sumsep-ll-global", 0.25, 0.5),
        ("meyer/twonorm", "sumsep-ll-global", 12.04, 2),
        ("meyer/ringnorm", "svm", 3.58, 0.5),
        ("meyer/cancer", "rforest", 2.28, 0.5),
        ("meyer/credit", "dbagg", 22.65, 0.5),
    ],
)
def test_the_guards_verdicts_turn_just_outside_the_margin(dataset, method, mean, margin):
    shifts = (-margin - 0.01, -margin, margin, margin + 0.01, np.nan)
    verdicts = [published(dataset, method).within_margin(mean + shift) for shift in shifts]
    assert verdicts == ["better", "matches", "matches", "worse", "worse"]


def judged(dataset, method, errors, protocol):
    return judge(summarise(runs_of(errors, dataset, method, folds=1))[dataset, method], protocol)


@pytest.mark.parametrize(
    ("method", "errors", "margin"),
    [
        ("additive", [30] * 5, 0.5),
        ("additive", [29, 29, 30, 31, 31], 1.76),  # 0.5 + 2 sqrt(2 / 5)
        ("additive", [10, 20, 30, 40, 50], 2.5),
        ("svm", [11] * 100, 0.05),
        ("svm", [10.5, 11.5] * 50, 1.06),
    ],
)
def test_majis_margin_follows_from_his_rounding_and_our_spread(method, errors, margin):
    assert judged("raetsch/banana", method, errors, Protocol("splits")).paper.margin == margin


@pytest.mark.parametrize(
    ("protocol", "runs", "has_verdict"),
    [
        (Protocol(), 100, True),
        (Protocol(seed=7, scale="all", splits=100), 100, True),
        (Protocol(splits=99), 99, False),
        (Protocol(repeats=20, folds=5), 100, False),
        (Protocol(kind="splits"), 100, False),
        (Protocol(missing="keep"), 100, False),
        (Protocol(raw=True), 100, False),
    ],
)
def test_only_the_papers_protocol_is_judged(protocol, runs, has_verdict):
    splits = Splits(open_dataset("liver"), protocol)
    described = series_of(splits, build_method(MethodSpec(model="lda"))).protocol
    assert bool(judged("meyer/liver", "sumsep-ll-local", [26] * runs, described)) == has_verdict


@pytest.mark.parametrize("seed", range(20))
def test_one_test_judges_both_papers(seed):
    rng = np.random.default_rng(seed)
    errors = rng.normal(2.26 + rng.normal(0, 0.5), 1.2, 100)
    own = summarise(runs_of(errors, "meyer/circle", "sumsep-ll-local", folds=10))
    [garcke] = (judge(one, Protocol()) for one in own.values())
    ours = errors.reshape(10, 10).mean(axis=1)
    welch = stats.ttest_ind_from_stats(ours.mean(), ours.std(ddof=1), 10, 2.26, 0.44, 10, False)
    assert (garcke.verdict != "matches") == (welch.pvalue < 0.05)

    errors = rng.normal(30, 2, 5)
    maji = judged("raetsch/banana", "additive", errors, Protocol("splits"))
    interval = stats.ttest_1samp(errors, 0).confidence_interval()
    assert maji.by_chance == pytest.approx(0.5 + 2**0.5 * (interval.high - errors.mean()))


def test_a_median_that_several_methods_share_is_not_given_to_one():
    assert published("meyer/credit", "dbagg").median is None
    assert published("meyer/spirals", "nn").median == 0.1


def test_cells_that_no_paper_reports():
    assert published("meyer/liver", "svm") is None
    assert published("raetsch/twonorm", "sumsep-ll-local") is None


def test_every_published_set_is_in_the_catalogue():
    assert {name for source in figures().values() for name in source} <= set(entries())

import statistics

import numpy as np
import pytest

from sumsep_cli.bench.analysis.summary import rank, summarise
from tests.made_up import runs_of


def summary_of(errors, **settings):
    [summary] = summarise(runs_of(errors, **settings).sample(frac=1, random_state=1)).values()
    return summary


def spread(values):
    low, _, high = statistics.quantiles(values, method="inclusive")
    return high - low


@pytest.mark.parametrize("folds", [5, 10])
def test_spread_is_over_repeats_and_centre_over_runs(folds):
    errors = np.random.default_rng(1).gamma(2, size=(10, folds))
    summary = summary_of(errors.ravel(), folds=folds)
    assert list(summary.values) == list(errors.ravel())
    assert summary.mean == pytest.approx(statistics.mean(errors.ravel()))
    assert summary.median == pytest.approx(statistics.median(errors.ravel()))
    assert summary.sd == pytest.approx(statistics.stdev(map(statistics.mean, errors)))
    assert summary.iqr == pytest.approx(spread(map(statistics.median, errors)))


@pytest.mark.parametrize("folds", [1, 10])
def test_without_repeats_the_spread_is_over_runs(folds):
    summary = summary_of([1, 2, 4, 8], folds=folds)
    assert summary.sd == pytest.approx(statistics.stdev([1, 2, 4, 8]))
    assert summary.iqr == pytest.approx(spread([1, 2, 4, 8]))


def test_one_run_has_no_spread():
    assert np.isnan([summary_of([3]).sd, summary_of([3]).iqr]).all()


def test_a_failed_run_is_never_averaged_away():
    summary = summary_of([1, np.nan, 1, 2, 2, 2], folds=3)
    assert (summary.runs, summary.failed) == (6, 1)
    assert np.isnan([summary.mean, summary.sd, summary.median, summary.iqr]).all()


def test_rank_counts_the_strictly_better():
    assert rank(0.1 + 0.2, [0.3, 0.2, 0.5]) == 2
    assert rank(0.9, [0.95, 0.99, 0.5], "auc") == 3
    assert rank(1, []) is None
    assert rank(np.nan, [1]) is None

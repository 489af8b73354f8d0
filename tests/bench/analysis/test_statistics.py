from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from benchmarks import false_alarms
from sumsep_cli.bench.analysis import statistics


def tied_losses(seed, sets=9, methods=4):
    return pd.DataFrame(np.random.default_rng(seed).integers(0, 6, (sets, methods)).astype(float))


def test_plain_paired_test_agrees_with_scipy():
    first, second = np.random.default_rng(1).normal(size=(2, 30))
    ours, theirs = statistics.paired_test(first, second), stats.ttest_rel(first, second)
    assert ours.p == pytest.approx(theirs.pvalue)
    assert ours.difference + ours.margin == pytest.approx(theirs.confidence_interval().high)


def test_correction_shrinks_the_statistic_by_nadeau_and_bengios_factor():
    first, second = np.random.default_rng(2).normal(size=(2, 100))
    t = stats.ttest_rel(first, second).statistic / np.sqrt(1 + 100 / 9)
    assert statistics.paired_test(first, second, 1 / 9).p == pytest.approx(
        2 * stats.t.sf(abs(t), 99)
    )


def test_correction_keeps_its_level_on_correlated_runs_where_the_plain_test_does_not():
    random, shared = np.random.default_rng(3), 0.1  # the correlation that ten folds imply
    draws = shared**0.5 * random.normal(size=(600, 1)) + (1 - shared) ** 0.5 * random.normal(
        size=(600, 100)
    )

    def level(ratio):
        return np.mean([statistics.paired_test(row, 0 * row, ratio).p < 0.05 for row in draws])

    assert 0.025 < level(1 / 9) < 0.08
    assert level(0) > 0.4


@pytest.mark.parametrize("learners", ["stable, unlike", "unstable, alike"])
def test_with_large_test_parts_the_bounded_test_keeps_its_level(learners):
    scenario, sizes = false_alarms.SCENARIOS[learners], (100, 1200)
    level, gap = false_alarms.rejections(scenario, sizes, false_alarms.SIGNAL, trials=100)
    assert abs(gap) < 0.5
    assert level["ours"] <= 0.05 < level["plain"]


def test_the_bounded_test_finds_what_the_corrected_one_misses():
    scenario = false_alarms.SCENARIOS["unstable, alike"]
    power, _ = false_alarms.rejections(scenario, (150, 2051), false_alarms.WEAKER, trials=40)
    assert power["ours"] > power["corrected"] + 0.3


def test_the_bound_leaves_cross_validation_alone():
    first, second = np.random.default_rng(4).normal(20, 3, (2, 30))
    assert statistics.paired_test(first, second, 1 / 9, 10**6) == statistics.paired_test(
        first, second, 1 / 9
    )


def test_medians_are_resampled_by_group_and_in_pairs():
    values = np.array([[1, 1, 1, 5, 5, 5], [2, 2, 2, 6, 6, 6]])
    medians = statistics.resampled_medians(values, 2, 400, np.random.RandomState(0))
    assert (np.diff(medians) == 1).all()
    assert np.mean(medians[:, 0] == 3) == pytest.approx(0.5, abs=0.08)


def test_degenerate_pairs():
    same = np.array([1.0, 2.0, 3.0])
    assert statistics.paired_test(same, same).p == 1
    assert np.isnan(statistics.paired_test(same[:1], same[1:2]).p)
    assert np.isnan(statistics.paired_test(same, same * [1, np.nan, 1]).p)
    assert statistics.friedman(pd.DataFrame(np.ones((4, 3)))) == (0, 1)
    assert statistics.wilcoxon(np.zeros(5)) == 1


@pytest.mark.parametrize("seed", range(5))
def test_friedman_agrees_with_scipy_under_ties(seed):
    losses = tied_losses(seed)
    assert statistics.friedman(losses) == pytest.approx(
        tuple(stats.friedmanchisquare(*losses.T.values))
    )


@pytest.mark.parametrize("seed", range(5))
def test_wilcoxon_agrees_with_scipy(seed):
    untied = np.random.default_rng(seed).normal(0.3, size=25)
    assert statistics.wilcoxon(untied) == pytest.approx(
        stats.wilcoxon(untied, method="exact").pvalue
    )
    tied = (tied_losses(seed, sets=7)[0] - 2).to_numpy()
    every_sign = stats.wilcoxon(tied, zero_method="pratt", method=stats.PermutationMethod())
    assert statistics.wilcoxon(tied) == pytest.approx(every_sign.pvalue)


@pytest.mark.parametrize("seed", range(5))
def test_holm_is_the_closure_of_bonferronis_test(seed):
    p = np.random.default_rng(seed).random(6).round(1) ** 3
    subsets = [list(s) for size in range(1, 7) for s in combinations(range(6), size)]
    closed = [max(min(1, len(s) * p[s].min()) for s in subsets if i in s) for i in range(6)]
    assert statistics.holm(p) == pytest.approx(closed)


def test_critical_difference_is_the_95th_percentile_of_the_range_of_mean_ranks():
    ranks = np.random.default_rng(0).random((4000, 40, 5)).argsort(axis=2).mean(axis=1)
    simulated = np.quantile(np.ptp(ranks, axis=1), 0.95)
    assert statistics.critical_difference(5, 40) == pytest.approx(simulated, rel=0.04)
    assert statistics.critical_difference(2, 16) == pytest.approx(stats.norm.isf(0.025) / 4)


def test_ranks_duels_and_cliques_of_a_small_example():
    losses = pd.DataFrame({"b": [2, 2, 1, 3], "a": [1, 2, 2, 1], "c": [3, 3, 3, 2]}, dtype=float)
    assert statistics.mean_ranks(losses).to_dict() == {"a": 1.375, "b": 1.875, "c": 2.75}
    counts = [(d.first, d.second, d.wins, d.ties, d.losses) for d in statistics.duels(losses)]
    assert counts == [("a", "b", 2, 1, 1), ("a", "c", 4, 0, 0), ("b", "c", 3, 0, 1)]
    assert statistics.cliques(np.array([1, 1.5, 1.9, 2.8, 5]), 1) == [(0, 2), (2, 3)]

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from sumsep_cli.bench.experiments.result import DatasetBlock
from sumsep_cli.report.layouts import LAYOUTS
from sumsep_cli.report.render.table import Strong
from tests.made_up import result_of
from tests.report.under_protocol import TEN_BY_TEN, under


def exhibits(result):
    return {exhibit.name: exhibit for exhibit in LAYOUTS[result.layout].render(result)}


def test_a_method_with_fewer_runs_is_compared_on_those_alone():
    row = {"a": [1, 1, 9, 9], "b": [4, 4, 4, 4], "slow": [2, 2]}
    shown = exhibits(result_of({"x": row, "y": row}))
    assert shown["trial"].rows[0] == ["x", "4", "5.00", "4.00"]
    assert shown["trial-shared"].rows[0] == ["x", "2", "1.00", "4.00", "2.00"]
    assert shown["trial-shared"].rows[-1] == ["mean rank", "", "1.00", "3.00", "2.00"]
    assert shown["trial-tests"].rows[1][:5] == ["x", "slow", "paired", "2", "-1.00"]


def test_a_failure_ranks_last_and_has_no_average():
    shown = exhibits(
        result_of({"x": {"a": [0, np.nan], "b": [5, 5]}, "y": {"a": [1, 1], "b": [5, 5]}})
    )
    assert shown["trial"].rows == [
        ["x", "2", "1 of 2 failed", "5.00"],
        ["y", "2", "1.00", "5.00"],
        ["average", "", "-", "5.00"],
        ["mean rank", "", "1.50", "1.50"],
    ]


def test_ranks_use_only_sets_that_all_ranked_methods_have():
    both = {"a": [1, 1], "b": [2, 2]}
    shown = exhibits(result_of({"x": both, "y": both, "z": {"a": [50, 50]}}))
    assert shown["trial"].rows[-2] == ["average", "", "1.00", "2.00"]
    assert "z" in shown["trial"].notes[0].split(": ")[1]
    assert [isinstance(cell, Strong) for cell in shown["trial-auc"].rows[0][2:]] == [True, False]


def test_runs_that_share_rows_get_the_corrected_test():
    plain = result_of({"x": {"a": [1, 2, 3, 4] * 25, "b": [2, 2, 2, 2] * 25}})
    corrected = replace(plain, blocks=[replace(plain.blocks[0], test_to_train=1 / 9)])
    assert exhibits(plain)["trial-tests"].rows[0][-1] == "<0.001"
    assert float(exhibits(corrected)["trial-tests"].rows[0][-1]) > 0.05


def test_the_papers_table_ranks_among_our_baselines():
    row = {"sumsep-ll-local": [1, 1, 10], "svm": [2, 2, 2], "lda": [2, 2, 5], "qda": [0, 0, np.nan]}
    shown = exhibits(
        result_of({"meyer/circle": row}, layout="variants", baselines=["svm", "lda", "qda"])
    )
    assert shown["trial"].rows == [
        ["circle", "mean", "2.00 (0.00)", "svm", "4.00 (5.20)", "3"],
        ["circle", "median", "2.00 (0.00)", "2 methods", "1.00 (4.50)", "1"],
    ]
    assert [row[3:7] for row in shown["trial-published"].rows] == [
        ["2.26 (0.44)", "-", "-", "-"],
        ["2.66", "-", "-", "-"],
    ]


def test_the_papers_table_has_verdicts_under_the_papers_protocol():
    row = {"sumsep-ll-local": [4] * 100, "svm": [2] * 100}
    result = result_of({"meyer/circle": row}, layout="variants", baselines=["svm"])
    assert [row[4:7] for row in exhibits(under(TEN_BY_TEN, result))["trial-published"].rows] == [
        ["+1.74", "0.32", "worse"],
        ["-0.66", "0.01", "better"],
    ]


def test_large_test_parts_get_the_bounded_test():
    noise = np.random.default_rng(0).normal(0, 3, 20)
    result = result_of({"raetsch/banana": {"a": 27 + noise, "b": [45] * 20}})
    [row] = exhibits(under("", result, test_to_train=4900 / 400))["trial-tests"].rows
    assert (row[2], row[-1]) == ("bounded", "<0.001")


@pytest.mark.parametrize(
    "layout", ["comparison", "procedures", "variants", "factors", "solvers", "modern"]
)
@pytest.mark.parametrize("others", [0, 1])
def test_an_unavailable_set_has_a_row_that_says_so(layout, others):
    result = result_of({"meyer/circle": {"a": [1, 2], "b": [2, np.nan]}}, layout=layout)
    absent = DatasetBlock("main", "meyer/diabetis", {"a": 0, "b": 0}, unavailable="no network")
    result = replace(
        result, blocks=[absent, *result.blocks[:others]], runs=result.runs[: 4 * others]
    )
    assert next(iter(exhibits(result).values())).rows[0][:2] == ["diabetis", "unavailable"]


def test_ranks_and_tests_follow_the_results_metric():
    row = {"labels": [0, 0, 0], "a": [1, 2, 3], "b": [4, 6, 9]}
    result = result_of({"x": row, "y": row}, metric="auc")
    # By error, a is better than b; by AUC, worse. The first method has no AUC.
    result.runs["auc"] = result.runs["error"].replace(0, np.nan) / 10
    shown = exhibits(result)
    assert shown["trial-auc"].rows[-1] == ["mean rank", "", "2.00", "1.00"]
    assert "No AUC for labels" in shown["trial-auc"].notes[-1]
    assert shown["trial-auc-pairs"].rows[0][:5] == ["b", "a", "2", "0", "0"]
    assert shown["trial-auc-tests"].rows[0][:5] == ["x", "b", "paired", "3", "-0.433"]
    assert [row[5] for row in shown["trial-auc-summary"].rows[:3]] == ["-", "2", "1"]
    assert "by AUC" in shown["trial-auc-ranks"].title and shown["trial"].appendix


def test_a_pair_of_methods_gets_the_interval_of_its_mean_difference_over_the_sets():
    ours, theirs = [1, 5, 9], [2, 8, 10]
    sets = {f"set{a}": {"a": [a, a], "b": [b, b]} for a, b in zip(ours, theirs, strict=True)}
    low, high = stats.ttest_rel(ours, theirs).confidence_interval()
    [row] = exhibits(result_of(sets))["trial-pairs"].rows
    assert row[-2:] == ["-1.67", f"[{low:+.2f}, {high:+.2f}]"]

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from sumsep_cli.bench.analysis.published import figures
from sumsep_cli.bench.experiments.result import Block
from sumsep_cli.report.garcke.claims import claims
from sumsep_cli.report.garcke.tables import VARIANTS
from sumsep_cli.report.layouts import LAYOUTS
from sumsep_cli.report.render.table import Strong
from tests.made_up import result_of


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
    assert [row[4:6] for row in shown["trial-published"].rows] == [
        ["+1.74", "worse"],
        ["-0.66", "better"],
    ]


@pytest.mark.parametrize(
    "layout", ["comparison", "procedures", "variants", "factors", "solvers", "modern"]
)
@pytest.mark.parametrize("others", [0, 1])
def test_an_unavailable_set_has_a_row_that_says_so(layout, others):
    result = result_of({"meyer/circle": {"a": [1, 2], "b": [2, np.nan]}}, layout=layout)
    absent = Block("main", "meyer/diabetis", {"a": 0, "b": 0}, unavailable="no network")
    result = replace(
        result, blocks=[absent, *result.blocks[:others]], runs=result.runs[: 4 * others]
    )
    assert next(iter(exhibits(result).values())).rows[0][:2] == ["diabetis", "unavailable"]


def test_modern_keeps_the_long_runs_and_the_held_out_sets_apart():
    parts = {
        "main": {"meyer/circle": {"auto": [1, 1], "svm": [2, 2]}},
        "held-out": {"meyer/sonar": {"auto": [9, 9], "svm": [8, 8]}},
        "ten": {"meyer/circle": {"auto": [1, 1, 4], "svm": [2, 2, 2]}},
    }
    results = {part: result_of(errors) for part, errors in parts.items()}
    blocks = [replace(result.blocks[0], part=part) for part, result in results.items()]
    runs = pd.concat(result.runs.assign(part=part) for part, result in results.items())
    shown = exhibits(replace(results["main"], layout="modern", blocks=blocks, runs=runs))
    assert shown["trial"].rows[-2] == ["average", "", "5.00", "5.00"]
    assert shown["trial-held-out"].rows == [["sonar", "2", "9.00", "8.00"]]
    assert shown["trial-ten"].rows[-1] == ["average", "", "2.00", "2.00", "2.26", "2.22", "2.66"]


def claimed(sign, svm, sets=10):
    """The claims for runs that have the published means, or their negatives."""
    errors = [
        (name, {m: [sign * row[m]["mean"]] * 2 for m in VARIANTS} | {"svm": [svm] * 2})
        for name, row in figures()["garcke"].items()
    ]
    halves = {"table2": errors[:5], "table3": errors[5:sets]}
    tables = claims(
        [result_of(dict(half), name, baselines=["svm"]) for name, half in halves.items()]
    )
    return {row[0]: row[1:] for table in tables for row in table.rows}


def test_claims_follow_from_the_runs():
    as_published, reversed_ = claimed(1, svm=5), claimed(-1, svm=-99)
    _, *ours, _, _, wins, difference = as_published["LL beats HH"]
    assert ours == [wins, difference]
    assert (as_published["local beats global"][0], reversed_["local beats global"][0]) == (
        "holds",
        "fails",
    )
    assert as_published["better than the SVM"][:2] == ["fails", "5 of 10"]
    assert as_published["in the top three"][:2] == ["holds", "10 of 10"]
    assert claimed(1, svm=5, sets=9)["in the top five"][:2] == ["incomplete", "9 of 9"]

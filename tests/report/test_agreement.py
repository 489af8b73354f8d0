import numpy as np

from sumsep_cli.evaluation.protocol import Protocol
from sumsep_cli.report.agreement import agreement
from tests.made_up import result_of
from tests.report.under_protocol import TEN_BY_TEN, under


def test_a_cell_that_two_experiments_share_counts_once():
    shared = {"sumsep-ll-global": [2.32] * 100}
    more = {"sumsep-ll-local": [2] * 100, "sumsep-hh-local": [4] * 100, "svm": [1] * 100}
    results = [result_of({"meyer/circle": row}) for row in (shared, shared | more)]
    totals, worse = agreement([under(TEN_BY_TEN, result) for result in results])
    assert [row[1:] for row in totals.rows] == [
        ["3", "0", "2", "1", "0.32 to 0.33", "2", "+1.61", "sumsep-hh-local on circle"],
        ["1", "1", "0", "0", "0.01", "0", "-", "-"],
    ]
    assert [row[1] for row in worse.rows] == ["sumsep-hh-local"]


def test_majis_figures_count_only_under_their_own_numbers_of_splits():
    def counted(splits):
        row = dict.fromkeys(["additive", "linear-svm", "svm"], np.linspace(20, 30, splits))
        result = under(Protocol("splits", splits=splits), result_of({"raetsch/banana": row}))
        return [row[:2] for table in agreement([result])[:1] for row in table.rows]

    assert counted(5) == [["Maji's Figure 1", "1"]]
    assert counted(20) == []
    assert counted(100) == [["Maji's Figure 3", "2"]]


def test_a_set_that_may_not_be_the_papers_table_gets_no_verdict_and_a_note():
    row = {"additive": np.linspace(1, 2, 5)}
    result = result_of({"raetsch/image": row, "raetsch/heart": row})
    [totals] = agreement([under(Protocol("splits", splits=5), result)])
    assert totals.rows[0][1:3] == ["1", "1"]
    assert totals.notes[-1].startswith("There is no verdict on image")

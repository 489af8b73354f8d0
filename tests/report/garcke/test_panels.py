from dataclasses import replace

import pytest

from sumsep_cli.bench.analysis import meyer_panel
from sumsep_cli.bench.analysis.meyer_panel import R_NAMES
from sumsep_cli.bench.experiments.result import DatasetBlock
from sumsep_cli.evaluation import dataset_splits as splitting
from sumsep_cli.evaluation.protocol import Protocol
from sumsep_cli.report.garcke.claims import claims
from sumsep_cli.report.garcke.tables import VARIANTS, variants
from sumsep_cli.report.publish import CLAIMS, PAGES, README, Report
from tests.made_up import result_of
from tests.report.under_protocol import under

RUNS = 20
# As an experiment describes its runs.
ALL_RUNS = Protocol(splits=RUNS)


@pytest.fixture(autouse=True)
def in_r(monkeypatch):
    """Of 100 test rows, lda errs on 4, glm on 6, the SVM on 12 and the rest on 30. bruto fails."""
    counts = {name: [30] * RUNS for name in R_NAMES.values()}
    counts |= {"r-lda": [4] * RUNS, "r-glm": [6] * RUNS, "r-svm": [12] * RUNS}
    counts["r-fda.bruto"] = [0] * (RUNS - 1) + [None]
    record = {"digest": "abc", "protocol": {}, "misclassified": counts}
    record |= {"groups": [run // 10 for run in range(RUNS)], "test_rows": [100] * RUNS}
    recorded = {"versions": {"R": "4.0"}, "protocol_revision": splitting.REVISION}
    recorded["datasets"] = {"meyer/credit": record}
    monkeypatch.setattr(meyer_panel, "_recorded", lambda: recorded)
    pairs = meyer_panel.published_pairs().head(3)
    pairs = pairs.assign(dataset="meyer/credit", better=["lda", "svm", "glm"], worse="knn")
    monkeypatch.setattr(meyer_panel, "published_pairs", lambda: pairs)
    return counts


def table3(protocol=ALL_RUNS, digest="abc", dataset="meyer/credit"):
    baselines = {"svm": 8, "lda": 20, "nn": 15}
    row = {
        name: [error] * RUNS for name, error in (dict.fromkeys(VARIANTS, 10) | baselines).items()
    }
    result = result_of(
        {dataset: row}, "table3", layout="variants", baselines=list(baselines), pages=PAGES
    )
    return under(protocol, result, digest=digest)


def tables(result):
    return {one.name: one for one in [*variants(result), *claims([result])]}


def test_the_ranks_are_among_the_methods_in_r_and_those_in_python_stand_apart():
    shown = tables(table3())
    assert shown["table3"].rows[0][2:6] == ["4.00 (0.00)", "r-lda", "10.00 (0.00)", "3"]
    assert shown["table3-published"].header[-3:-1] == ["ranks in R", "ranks in Python"]
    assert shown["table3-published"].rows[0][-3:] == ["3 / 3", "2 / 2", "9 / 1"]
    assert shown["table3-best-other"].rows[0][2:] == [
        *("4.00", "r-lda", "8.00", "svm", "22.65", "dbagg")
    ]
    assert shown["table3-r"].rows[:2] == [["r-svm", "R", "12.00"], ["svm", "Python", "8.00"]]
    assert shown["claims-best-variant-meyer"].rows[0][3:8] == ["12.00", "3", "3 to 3", "0", "16"]
    beats_svm = [shown[f"claims-ranks-{name}"].rows[2][3] for name in ("meyer", "baselines")]
    assert beats_svm == ["1 of 1", "0 of 1"]


def test_a_method_that_r_cannot_fit_is_named(in_r):
    for name in ("table3", "claims-best-variant-meyer"):
        assert "r-fda.bruto on credit. Meyer's" in tables(table3())[name].notes[-1]
    in_r["r-knn"][0] = None
    assert tables(table3())["table3"].notes[-1].endswith("r-knn, r-fda.bruto on credit.")


def test_each_panel_has_its_share_of_meyers_pairs():
    assert tables(table3())["claims-meyer-pairs"].rows == [
        [name, "3 of 3", "100.0", "1 of 2", "50.0"] for name in ("credit", "all")
    ]


@pytest.mark.parametrize(
    "change",
    [
        {"protocol": Protocol(splits=RUNS, seed=1)},
        {"protocol": Protocol(splits=2)},
        {"protocol": Protocol(splits=RUNS, scale="all")},
        {"protocol": Protocol("splits")},
        {"digest": "other"},
        {"dataset": "meyer/liver"},
    ],
)
def test_on_other_splits_the_python_baselines_stand_in_and_the_pages_say_so(change):
    shown = tables(table3(**change))
    assert shown["table3"].rows[0][3:6] == ["svm", "10.00 (0.00)", "2"]
    assert not {"table3-r", "claims-ranks-meyer"} & shown.keys()
    for name in ("table3", "claims-ranks-baselines"):
        assert "not among the paper's 17" in shown[name].notes[-1]


def test_an_unavailable_set_does_not_cost_the_others_their_ranks():
    result = table3()
    absent = DatasetBlock("main", "meyer/diabetis", {}, unavailable="no network")
    shown = tables(replace(result, blocks=[*result.blocks, absent]))
    assert shown["table3"].rows[0][3] == "r-lda"


def test_pages_that_are_stale_against_the_errors_in_r_are_noticed(tmp_path, in_r):
    Report.of(tmp_path, [table3()]).write(["table3"])
    assert Report.of(tmp_path, [table3()]).mismatches(["table3"]) == []
    in_r["r-mart"] = [9] * RUNS
    found = "\n".join(Report.of(tmp_path, [table3()]).mismatches(["table3"]))
    assert README in found and CLAIMS in found


def test_lvqs_default_codebook_is_shown_but_takes_no_part_in_the_ranks(in_r):
    before = tables(table3())
    in_r["r-lvq.default"] = [5] * RUNS
    shown = tables(table3())
    assert shown["claims-lvq"].rows == [["credit", "0", "30.00", "3", "5.00", "1"]]
    assert shown["table3"].rows == before["table3"].rows and "claims-lvq" not in before

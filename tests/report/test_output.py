import csv
import json

import numpy as np
import pytest

from sumsep_cli.evaluation.protocol import Protocol
from sumsep_cli.report.output import RunOutput, render
from tests.made_up import result_of
from tests.report.under_protocol import TEN_BY_TEN

ERRORS = {"sumsep-ll-local": [2, 3], "lda": [1, 2], "qda": [0, np.nan], "mine": [0, 0]}


def runs_under(protocol, errors):
    return result_of({"meyer/circle": errors}).runs.assign(protocol=protocol, test_to_train=0.0)


RUNS = runs_under(Protocol(splits=2, seed=0), ERRORS)
BASELINES = ["lda", "qda"]


def test_json_has_the_figures_the_rank_and_the_published_cell():
    ours, _, failing, mine = json.loads(render_runs(RUNS, "json", baselines=BASELINES))
    expected = {"dataset": "circle", "runs": 2, "mean": 2.5, "errors": [2, 3], "failed": 0}
    assert ours.items() >= (expected | {"rank": 2, "difference": 0.24, "verdict": None}).items()
    assert ours["published"]["mean"] == 2.26
    assert failing.items() >= {"mean": None, "errors": [0, None], "failed": 1, "rank": None}.items()
    assert (mine["rank"], mine["published"]) == (1, None)


def test_only_the_papers_protocol_gets_a_verdict():
    whole = runs_under(TEN_BY_TEN, {"sumsep-ll-local": [2, 3] * 50})
    assert json.loads(render_runs(whole, "json"))[0]["verdict"] == "matches"
    assert "no verdict" not in render_runs(whole, "table")
    assert "no verdict" in render_runs(RUNS, "table")


def test_latex_for_a_paper():
    table = render_runs(RUNS, "booktabs")
    assert all(part in table for part in (r"\toprule", r"\label{tab:runs}", r"2.50 $\pm$ 0.71"))


def test_another_metric_is_not_set_beside_published_errors():
    ours = json.loads(render_runs(RUNS, "json", "auc", BASELINES))[0]
    assert (ours["mean"], ours["errors"], ours["rank"], ours["published"]) == (
        0.975,
        [2, 3],
        2,
        None,
    )


def test_csv_holds_plain_numbers():
    row = next(csv.DictReader(render_runs(RUNS, "csv").splitlines()))
    assert (row["mean"], row["published_mean"], row["rank"]) == ("2.5", "2.26", "")


@pytest.mark.parametrize("fmt", ["table", "md", "latex"])
def test_tables_show_the_comparison_and_the_failure(fmt):
    table = render_runs(RUNS, fmt)
    assert all(cell in table for cell in ("2.50 (0.71)", "2.26 (0.44)", "+0.24", "1 of 2 failed"))


def render_runs(runs, fmt, metric="error", baselines=()):
    return render([RunOutput(runs, metric, baselines)], fmt)

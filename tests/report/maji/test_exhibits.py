"""Maji's figures: the claims on invented runs with known outcomes, and the shipped experiments."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from sumsep_cli.bench.experiments.definition import load_experiment
from sumsep_cli.bench.experiments.plan import Refit, make_plan
from sumsep_cli.bench.experiments.result import DatasetBlock, Result
from sumsep_cli.bench.running.runner import run_missing
from sumsep_cli.bench.running.store import Store
from sumsep_cli.evaluation.protocol import Protocol
from sumsep_cli.report.layouts import LAYOUTS
from sumsep_cli.report.maji.claims import comparison_claims
from sumsep_cli.report.maji.figure3 import decision_values
from sumsep_cli.report.maji.methods import widest_gaps
from sumsep_cli.report.render.exhibits import Picture
from sumsep_cli.report.render.figures import figure_bytes
from sumsep_cli.workflows.figure_details import direction_details, with_details
from tests.report.under_protocol import under

EXPERIMENTS = [f"maji-figure{n}" for n in range(1, 5)]
METHODS = ["linear-svm", "additive", "svm", "additive-rand1", "additive-rand2"]
MEANS = {
    "a": [30, 20, 18, 18.4, 18.2],
    "b": [30, 20, 10, 11, 10.5],
    "c": [30, 20, 19.5, 30, 30],
    "d": [30, 20, 16, 16.5, 16],
    "e": [30, 20, 14, 15, 14],
    "f": [30, 20, 35, 20, 20],
}


def invented(means=MEANS, methods=METHODS, splits=4):
    """Runs with an sd near 1.2 about the given means. NaN stands for failure."""
    rows = [
        {"dataset": dataset, "method": method, "split": split, "group": split}
        | {
            "error": mean + (-1) ** split * (1 + place / 100),
            "failure": "broke" if np.isnan(mean) else "",
        }
        for dataset, errors in means.items()
        for place, (method, mean) in enumerate(zip(methods, errors, strict=True))
        for split in range(splits)
    ]
    runs = pd.DataFrame(rows).assign(part="main", seconds=1.0, converged=True, edge="")
    blocks = [
        DatasetBlock("main", name, dict.fromkeys(methods, splits), test_to_train=10)
        for name in means
    ]
    return Result("name", "Title", blocks, runs=runs)


def outcomes(**changed):
    """The claims of Figure 2, with the same runs under both of its protocols."""
    splits = under("", invented(MEANS | changed), test_to_train=0)
    blocks = [*splits.blocks, *(replace(block, part="cv") for block in splits.blocks)]
    runs = pd.concat([splits.runs, splits.runs.assign(part="cv")])
    return [row[1] for row in comparison_claims(replace(splits, blocks=blocks, runs=runs))[0].rows]


def drawn(layout, result):
    exhibits = {exhibit.name: exhibit for exhibit in LAYOUTS[layout].render(result)}
    for exhibit in exhibits.values():
        if isinstance(exhibit, Picture):
            assert figure_bytes(exhibit.figure, dpi=20).startswith(b"\x89PNG")
        else:
            assert all(len(row) == len(exhibit.header) for row in exhibit.rows)
    return exhibits


def test_the_four_sets_come_from_the_runs():
    assert widest_gaps(invented()) == ["b", "e", "d", "a"]
    assert widest_gaps(invented({name: MEANS[name] for name in "cf"})) == ["c"]


def test_each_claim_can_hold_and_fail():
    assert outcomes() == ["holds"] * 6
    assert outcomes(f=[19.5, 20, 35, 20, 20])[0] == "holds"
    assert outcomes(f=[18.83, 20, 35, 20, 20])[0] == "inconclusive"
    assert outcomes(f=[18, 20, 35, 20, 20])[0] == "fails"
    assert outcomes(**{name: [10, *row[1:]] for name, row in MEANS.items()})[1] == "fails"
    assert outcomes(b=[30, 20, 10, 12.6, 12.4])[2:] == ["holds", "holds", "fails", "holds"]
    assert outcomes(b=[30, 20, 10, 20, 21])[2:4] == ["inconclusive", "fails"]


def test_failed_runs_leave_claims_incomplete():
    assert outcomes(f=[30, np.nan, 35, 20, 20]) == ["incomplete"] * 6
    assert outcomes(b=[30, 20, 10, np.nan, 10])[2:] == ["incomplete", "holds"] * 2


def test_the_first_claims_need_the_papers_cross_validation():
    assert [row[1] for row in comparison_claims(invented())[0].rows[:2]] == ["incomplete"] * 2


def test_figure_2_shows_the_means():
    exhibits = drawn("maji-comparison", invented())
    left, right = exhibits["name"].figure.axes
    heights = np.reshape([bar.get_height() for bar in left.patches], (3, -1))
    np.testing.assert_allclose(heights.T, [errors[:3] for errors in MEANS.values()])
    assert [tick.get_text() for tick in right.get_xticklabels()] == ["b", "e", "d", "a"]
    assert exhibits["name-projections"].rows[0][-3:] == ["+10.00", "90", "95"]


def test_figure_4_shows_accuracies_in_order_of_directions():
    methods = [*METHODS[:3], "rand1-16", "rand1-4", "rand2-16", "rand2-4"]
    exhibits = drawn("maji-curves", invented({"a": [40, 30, 10, 12, 20, 11, 25]}, methods))
    lines = {
        line.get_label(): list(line.get_ydata()) for line in exhibits["name"].figure.axes[0].lines
    }
    assert lines == {
        "Rand 1": [80, 88],
        "Rand 2": [75, 89],
        "linear SVM": [60, 60],
        "piecewise linear": [70, 70],
        "RBF SVM": [90, 90],
    }
    assert [row[1] for row in exhibits["name-claims"].rows] == [
        "fails",
        "inconclusive",
        "inconclusive",
    ]


def test_figure_1_gives_verdicts_and_totals():
    methods = ["additive-exact", "additive-pegasos"]
    result = invented({"raetsch/banana": [28, 31.5], "raetsch/heart": [20, np.nan]}, methods, 5)
    result = under(Protocol("splits", splits=5), result)
    times = {name: dict(zip(methods, [3.0, 0.5], strict=True)) for name in result.datasets}
    exhibits = drawn("maji-solvers", replace(result, details=times))
    assert [row[7] for row in exhibits["name"].rows] == ["better", "matches", "worse", "worse"]
    assert exhibits["name-seconds"].rows[-1][:6] == [
        "total of 2",
        "6.0",
        "1.0",
        "6.0",
        "17.25",
        "2.26",
    ]


def run_quickly(name, folder):
    plan = make_plan(load_experiment(name), quick=True)
    with Store(folder) as store:
        run_missing(list(plan.pairs.values()), store, jobs=1)
        return Refit(plan, plan.collect(store))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("runs")


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_without_the_data_every_figure_says_so(name, folder):
    result = run_quickly(name, folder).result
    tables = [e for e in drawn(result.layout, result).values() if not isinstance(e, Picture)]
    assert any("unavailable" in row for table in tables for row in table.rows)


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_the_quick_versions(name, folder, mirror):
    refit = run_quickly(name, folder)
    result = with_details(refit.plan, refit.result)
    assert (result.runs["failure"] == "").all()
    exhibits = drawn(result.layout, result)
    assert name in exhibits
    cells = {cell for e in exhibits.values() for row in getattr(e, "rows", []) for cell in row}
    assert "unavailable" not in cells


def test_figure_3_draws_the_model_that_was_scored(folder, mirror):
    refit = run_quickly("maji-figure3", folder)
    model, split = refit("raetsch/banana", "rand1-6")
    scored = refit.result.summaries()["raetsch/banana", "rand1-6"].values[0]
    assert 100 * (1 - model.score(split.test.X, split.test.task.y)) == pytest.approx(scored)
    points = (split.train.X - split.train.X.mean(axis=0)) / split.train.X.std(axis=0)
    found = decision_values(direction_details(refit), points)
    np.testing.assert_allclose(found, model.decision_function(split.train.X), atol=1e-3)

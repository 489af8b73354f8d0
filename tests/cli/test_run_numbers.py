"""`run`, `reproduce`, `report` and `import` on a number, and random search."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.metrics import mean_absolute_error, r2_score, root_mean_squared_error

from sumsep_cli import load_splits
from sumsep_cli.evaluation.search import Range, candidates_of
from tests.user_table import sumsep

RUN = "run t.csv --target y --repeats 1 --folds 3 --jobs 1"
SPY = """
from sklearn.linear_model import Ridge

class Spy(Ridge):
    def fit(self, X, y):
        with open("tried.txt", "a") as log:
            print(self.alpha, len(y), file=log)
        return super().fit(X, y)
"""


@pytest.fixture(autouse=True)
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    rows = pd.DataFrame(rng.random((150, 2)), columns=["a", "b"])
    rows["y"] = 5 + 8 * (rows.a - 0.5) * (rows.b - 0.5) + rows.a + rng.normal(0, 0.1, 150)
    rows.to_csv("t.csv", index=False)
    return rows


def results(flags, command=RUN):
    return json.loads(sumsep(f"{command} {flags} --format json").stdout)


@pytest.mark.parametrize(
    ("metric", "function"),
    [("rmse", root_mean_squared_error), ("mae", mean_absolute_error), ("r2", r2_score)],
)
def test_the_figures_are_scikit_learns_on_the_same_splits(metric, function):
    splits = load_splits("t.csv", target="y", repeats=1, folds=3)
    expected = [function(y2, LinearRegression().fit(X, y).predict(X2)) for X, y, X2, y2 in splits]
    [found] = results(f"--model glm --metric {metric}")
    assert found["values"] == pytest.approx(expected)
    assert found["rmse"] == pytest.approx(np.mean(found["errors"]))


def test_the_default_model_and_auto_beat_a_line_and_say_what_they_chose():
    default, auto, line = results("--model sumsep --model auto --model glm")
    assert max(default["rmse"], auto["rmse"]) < 0.3 * line["rmse"]
    assert all(sum(default["chosen"][name].values()) == 3 for name in ("rank", "level", "lam"))
    assert line["chosen"] == {} and results("")[0]["method"] == default["method"]
    assert "auto tunes itself" in sumsep(f"{RUN} --model auto --model glm").stdout
    assert "tunes itself" not in sumsep(f"{RUN} --model glm").stdout


@pytest.mark.parametrize("unit", [1e-9, 1e9])
def test_the_unit_of_the_target_changes_no_rank_and_loses_no_digit(table, unit):
    flags = "--model glm --model svm --model tree --candidates 3"
    plain = results(flags)
    table.assign(y=table.y * unit).to_csv("t.csv", index=False)
    for one, other in zip(plain, scaled := results(flags), strict=True):
        assert other["rmse"] == pytest.approx(unit * one["rmse"], rel=0.02)
    shown = sumsep(f"{RUN} {flags}").stdout.splitlines()[4].split()[3]
    assert float(shown) == pytest.approx(scaled[0]["rmse"], rel=1e-3)


def test_every_baseline_runs_with_weights_and_is_ranked(table):
    table.assign(w=np.arange(150) % 3).to_csv("t.csv", index=False)
    ours, *others = results("--baselines --weight w --candidates 1 --model glm --splits 1")
    assert len(others) == 8 and not any(one["failed"] for one in others)
    assert ours["rank"] == 1 + sum(one["rmse"] < ours["rmse"] for one in others)


@pytest.mark.parametrize("model", ["lightgbm", "catboost", "linear-svm"])
def test_a_peer_predicts_a_number(model, table):
    pytest.importorskip(model.replace("linear-svm", "sklearn"))
    [found] = results(f"--model {model} --candidates 2 --splits 1")
    assert found["rmse"] < 1.1 * table.y.std()


@pytest.mark.parametrize("model", ["glm", "mine.py:Spy"])
def test_weights_count_in_the_fit_and_in_the_score(table, model):
    Path("mine.py").write_text(SPY)  # its fit takes no weights
    is_heavy = np.arange(150) % 2 == 0
    y = np.where(is_heavy, 0, 10) + table.a / 100
    table.assign(y=y, w=np.where(is_heavy, 99, 1)).to_csv("t.csv", index=False)
    assert results(f"--model {model} --weight w")[0]["rmse"] == pytest.approx(1, abs=0.2)
    assert results(f"--model {model} --ignore w")[0]["rmse"] > 4.5


def test_a_loss_with_an_exposure_in_groups_and_in_time(table):
    rng, years = np.random.default_rng(1), np.linspace(0.1, 4, 150)
    claims = rng.poisson(20 * years * np.exp(table.a))
    table.assign(y=claims, years=years, who=np.arange(150) // 3).to_csv("t.csv", index=False)
    for role in ("group", "time"):
        flags = f"--loss poisson --exposure years --{role} who --metric r2 --rank 1 --level 0"
        assert results(flags)[0]["mean"] > 0.7


def test_every_method_tries_the_same_seeded_candidates():
    Path("mine.py").write_text(SPY)

    def tried(flags):
        Path("tried.txt").unlink(missing_ok=True)
        found = results(f"--model mine.py:Spy --model ridge --splits 1 --fresh {flags}")
        return [
            float(line.split()[0]) for line in Path("tried.txt").read_text().splitlines()
        ], found

    flags = "--grid alpha=0.001..10:log --candidates 7"
    (*first, refit), found = tried(flags)
    assert len(set(first)) == 7 and 0.001 <= min(first) < 0.1 < max(first) <= 10
    assert found[0]["chosen"] == found[1]["chosen"] == {"alpha": {str(refit): 1}}
    assert tried(flags)[0] == [*first, refit] and tried(f"{flags} --seed 1")[0][:7] != first
    assert len(tried("--grid alpha=1,2,3,4 --candidates 2")[0]) == 3


def test_ranges_are_drawn_evenly_and_whole_ends_give_whole_numbers():
    grid = {"a": Range.read("1e-3..1e3:log"), "n": Range.read("1..4"), "kind": ["x", "y"]}
    drawn = pd.DataFrame(candidates_of(grid, 2000))
    assert np.log10(drawn.a).std() == pytest.approx(6 / 12**0.5, rel=0.05)
    assert drawn.n.value_counts(normalize=True).to_dict() == pytest.approx(
        dict.fromkeys([1, 2, 3, 4], 0.25), abs=0.04
    )
    assert candidates_of({"n": Range(1, 3)}, 10) == [{"n": 1}, {"n": 2}, {"n": 3}]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--model ridge --grid alpha=5..1", "low end"),
        ("--model ridge --grid alpha=0..1:log", "above 0"),
        ("--model ridge --grid alpha=1..2:exp", ":log"),
        ("--model ridge --grid alpha=-1.0..2", "alpha"),
        ("--model lda", "is for classes"),
        ("--model sklearn.svm:SVC", "is for classes"),
        ("--metric auc", "not for numbers"),
        ("--select-by logloss", "not for numbers"),
        ("--loss hh", "Unknown loss"),
        ("--task classify --metric mae", "is for numbers"),
    ],
)
def test_what_does_not_suit_a_number_is_refused_before_any_run(flags, message):
    assert message in sumsep(f"{RUN} {flags}", 2).stderr and not Path("results").exists()


def test_a_study_of_classes_and_numbers_is_reported_checked_and_run_against(table):
    table.assign(y=table.y * 1e4 + table.b).to_csv("u.csv", index=False)
    Path("s.yaml").write_text("""
protocol: {repeats: 1, folds: 3}
candidates: 3
datasets: [{name: t.csv, target: y}, {name: u.csv, target: y}, liver]
methods: [glm, {model: nn, grid: {n_neighbors: "1..30:log"}}]
""")
    shown = sumsep("reproduce s.yaml --jobs 1 --plot s.png").stdout
    assert all(word in shown for word in ("RMSE, mean", "geometric mean", "Test error (%), mean"))
    assert Path("results/s/s-numbers-ranks.png").is_file()
    assert "MAE, mean" in sumsep("report --metric mae").stdout
    assert "Passed: s" in sumsep("check --jobs 1").stdout
    glm, *stored = results("--model glm --against results/s")
    assert len(stored) == 2 and glm["rank"] == 2 and glm["against"][1]["difference"] == 0


def test_runs_of_one_name_on_classes_and_on_numbers_are_both_kept():
    sumsep(f"{RUN} --model tree --plot tree.png")
    sumsep("run liver --model tree --repeats 1 --folds 3 --jobs 1")
    shown = sumsep("report").stdout
    assert "t.csv" in shown and "liver" in shown
    with closing(sqlite3.connect("results/runs.sqlite")) as store:
        assert store.execute("SELECT count(error), count(rmse) FROM runs").fetchall() == [(3, 3)]


def test_numbers_predicted_elsewhere_join_the_table():
    sumsep("data export t.csv --target y --repeats 1 --folds 3 --splits -o splits")
    tests = [pd.read_csv(f"splits/split-00{k}-test.csv").y + 0.5 for k in range(3)]
    rows = pd.concat(tests, keys=range(3), names=["split", "row"]).rename("prediction")
    rows.to_csv("splits/mine.csv")
    sumsep("import splits/mine.csv --method mine")
    assert results("--model mine")[0]["rmse"] == pytest.approx(0.5)

"""`run --against`: ranks and tests among runs that are not made again."""

import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from scipy import stats

from sumsep_cli.bench.running.migrations import protocol_from_words
from sumsep_cli.cli.main import main
from sumsep_cli.datasets.loading import load_dataset
from sumsep_cli.evaluation.protocol import Protocol
from sumsep_cli.files import shipped_folder

FORMAT_1 = Path(__file__).parents[1] / "released/fixtures/results/study"
STUDY = """
protocol: {repeats: 2, folds: 3, seed: 4}
datasets: [liver, {name: table.csv, target: kind}]
methods: [lda, glm, {model: qda, splits: 2}]
parts: {rows: {datasets: [liver], methods: [glm], train_size: [30, 60]}}
"""
ALIKE = "--folds 3 --repeats 2 --seed 4"


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    X, y = load_dataset("liver")
    X.assign(kind=y)[:100].to_csv(folder / "table.csv", index=False)
    (folder / "study.yaml").write_text(STUDY)
    command = ["reproduce", str(folder / "study.yaml"), "--jobs=1", f"--out={folder}"]
    assert CliRunner().invoke(main, command).exit_code == 0
    return folder / "study"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, study):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(study, "study")
    shutil.copytree(FORMAT_1, "old")


def run(line, status=0):
    done = CliRunner().invoke(main, f"run {line} --model lda --jobs 1", catch_exceptions=False)
    assert done.exit_code == status, done.output
    assert status != 2 or not Path("results").exists()
    return done


def records(line):
    return {one["method"]: one for one in json.loads(run(f"{line} --format json").stdout)}


def test_the_rank_and_the_tests_follow_from_meyers_counts():
    found = records("twonorm --splits 6 --against meyer")
    ours = found.pop("lda")
    recorded = json.loads((shipped_folder("data") / "meyer/errors.json").read_bytes())
    counts = recorded["datasets"]["meyer/twonorm"]["misclassified"]
    errors = {name: np.array(row[:6]) / 10 for name, row in counts.items()}
    assert len(found) == 17 and all(one["stored"] for one in found.values())
    assert ours["rank"] == 1 + sum(row.mean() < ours["mean"] - 1e-6 for row in errors.values())
    tests = {test["method"]: test for test in ours["against"]}
    expected = stats.ttest_rel(ours["errors"], errors["r-qda"]).pvalue
    assert tests["r-qda"]["p"] == pytest.approx(expected, abs=1e-9)
    assert (tests["r-rpart"]["outcome"], tests["r-lda"]["outcome"]) == ("better", "undecided")


def test_what_r_could_not_fit_is_left_out_and_is_no_failure_of_the_command():
    table = run("ionosphere twonorm --splits 3 --against meyer").stdout
    assert "r-qda on ionosphere" in table and re.search(r"(?m)^twonorm +lda .* \d+ of 18 ", table)
    assert re.search(r"(?m)^all +lda +mean \d", table)


@pytest.mark.parametrize("metric", ["error", "logloss", "auc"])
def test_a_method_ties_with_its_stored_copy(metric):
    found = records(f"liver {ALIKE} --splits 4 --against study --metric {metric}")
    assert list(found) == ["lda", "stored-lda", "glm"] and found["glm"]["runs"] == 4
    [copy] = [test for test in found["lda"]["against"] if test["method"] == "stored-lda"]
    assert (copy["difference"], copy["p"], copy["test"]) == (0, 1, "corrected")


def test_a_higher_auc_is_better():
    ours = records(
        f"liver {ALIKE} --against study --metric auc --model sklearn.dummy:DummyClassifier"
    )
    tests = ours["sklearn.dummy:DummyClassifier"]["against"]
    assert [test["outcome"] for test in tests] == ["worse", "worse"]


def test_a_method_with_fewer_runs_is_named_with_the_flag_that_includes_it():
    assert "qda. --splits 2 includes" in run(f"liver {ALIKE} --against study").stderr
    assert "qda" in records(f"liver {ALIKE} --against study --splits 2")


def test_a_curve_meets_only_its_own_sizes():
    found = records(f"liver {ALIKE} --against study --train-size 30,90")
    assert [test["method"] for test in found["lda-n=30"]["against"]] == ["glm-n=30"]
    assert found["lda-n=90"]["rank"] is None and "glm" not in found


def test_a_file_is_known_by_its_values():
    original = Path("study/inputs/table.csv").read_text()
    Path("table.csv").write_text(original.rsplit("\n", 2)[0])
    flags = f"--target kind {ALIKE} --against study"
    assert "holds other data" in run(f"table.csv {flags}", 2).stderr
    Path("renamed.csv").write_text(original)
    found = records(f"renamed.csv {flags}")
    assert found["lda"]["errors"] == found["stored-lda"]["errors"]


@pytest.mark.parametrize(
    ("given", "remedy"),
    [
        ("liver --splits 2 --seed 1 --against meyer", "--seed 0"),
        ("circle --splits 2 --folds 4 --scale all --against meyer", "--scale train"),
        ("cancer --splits 2 --missing keep --against meyer", "--missing drop"),
        ("liver --against study", "--seed 4 --folds 3 --splits 6"),
        ("liver --protocol splits --seed 4 --against study", "--protocol cv --folds 3 --splits 6"),
        ("liver --repeats 1 --splits 5 --seed 4 --against study", "--folds 3 --repeats 2"),
        ("liver --against old", "--folds 3 --splits 3"),
    ],
)
def test_other_splits_are_refused_with_flags_that_work(given, remedy):
    assert run(given, 2).stderr.endswith(f"To match them, use {remedy}.\n")
    assert records(f"{given} {remedy}")["lda"]["against"]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (f"circle {ALIKE} --against study", "no runs on circle. Its data sets are: liver, table"),
        ("liver --against meyer --metric auc", "no AUC is stored"),
        ("liver --against meyer --train-size 30", "leave out --train-size"),
        ("liver --against meyer --baselines", "Keep one"),
        ("liver --against mayer", "needs `meyer`, `tabarena`, or a folder"),
        ("liver --against .", "holds: old, study"),
    ],
)
def test_what_cannot_be_compared_is_refused(given, message):
    assert message in run(given, 2).stderr


def test_splits_that_this_version_makes_otherwise_are_refused():
    path = Path("study/experiment.json")
    described = json.loads(path.read_bytes())
    for block in described["blocks"]:
        block["checksums"][0] += 0.01
    path.write_text(json.dumps(described))
    assert "other rows or scaling" in run(f"liver {ALIKE} --against study", 2).stderr


def test_unequal_tuning_is_noted():
    notes = run("circle --splits 1 --model qda --inner cv --against meyer").stderr
    assert "--inner holdout --select-by error tunes yours alike" in notes


@pytest.mark.parametrize(
    "protocol",
    [
        Protocol(repeats=2, folds=3, splits=4, seed=5, missing="keep", scale="all", raw=True),
        Protocol("splits", group="it's, seed 3"),
        Protocol("official"),
        Protocol(folds=4, time='día "1", first 2'),
    ],
)
def test_a_protocol_is_read_back_from_its_description(protocol):
    assert Protocol(**protocol_from_words(str(protocol))) == protocol

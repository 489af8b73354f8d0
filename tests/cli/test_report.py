from pathlib import Path

import pytest
from click.testing import CliRunner

from sumsep_cli.cli.main import main
from sumsep_cli.evaluation.dataset_splits import Splits


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def sumsep(line, status=0):
    done = CliRunner().invoke(main, line.split(), catch_exceptions=False)
    assert done.exit_code == status, done.output
    return done


def files():
    paths = Path("results").rglob("*.*")
    return {path: path.read_bytes() for path in paths if path.name != "runs.sqlite"}


@pytest.fixture
def committed():
    Path("trial.yaml").write_text(
        "{protocol: {splits: 3}, datasets: [liver, circle], methods: [lda, qda]}"
    )
    sumsep("reproduce trial.yaml --jobs 1")
    return files()


def test_the_per_run_files_alone_rebuild_everything(committed, monkeypatch):
    for path in [Path("trial.yaml"), Path("results/runs.sqlite"), *committed]:
        if path.name not in ("runs.csv", "experiment.json") and path.parent.name != "inputs":
            path.unlink()
    monkeypatch.delattr(Splits, "__init__")
    assert "mean rank" in sumsep("report").stdout
    assert files() == committed


def test_own_runs_are_compared_apart_from_committed_results(committed):
    sumsep(
        "run liver circle --model lda --model sklearn.naive_bayes:GaussianNB --splits 3 --jobs 1"
    )
    sumsep("run liver --model lda --splits 3 --seed 1 --jobs 1")
    sumsep("report")
    assert files().items() >= committed.items()
    own = Path("results/own")
    assert len(list(own.glob("*/README.md"))) == 2  # one for each protocol
    [diagram] = own.glob("*/*-ranks.pdf")
    assert "GaussianNB" in (diagram.parent / f"{diagram.parent.name}.tex").read_text()
    tests = (diagram.parent / f"{diagram.parent.name}-tests.csv").read_text()
    assert "liver,lda,corrected" in tests
    assert "circle,lda,paired" in tests


def test_nothing_to_report():
    assert "no results" in sumsep("report", status=2).stderr
    assert not Path("results").exists()


def test_another_metric_adds_its_files_which_then_stay_current(committed):
    table = sumsep("report --metric logloss --format booktabs").stdout
    assert r"\label{tab:trial-logloss}" in table and "Log loss" in table
    assert files().items() > committed.items()
    assert Path("results/trial/trial-logloss-ranks.pdf").is_file()
    Path("trial.yaml").write_text("{protocol: {splits: 3}, datasets: [liver], methods: [lda, glm]}")
    sumsep("reproduce trial.yaml --jobs 1")
    assert "liver,glm," in Path("results/trial/trial-logloss-tests.csv").read_text()
    assert not Path("results/trial/trial-logloss-ranks.pdf").exists()

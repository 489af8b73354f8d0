import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from sumsep_cli.bench.experiments import plan as experiment_plan
from sumsep_cli.bench.experiments.result import read_result, write_result
from sumsep_cli.bench.methods.selection import Choice
from sumsep_cli.cli.main import main
from sumsep_cli.errors import UnavailableError
from sumsep_cli.models.separable.classifier import SumSepClassifier

EXPERIMENT = """
protocol: {splits: 12}
datasets: [circle, twonorm]
methods:
  - {name: sumsep-ll-global, params: {reg: global, rank: 2}, grid: {level: [0, 3], lam: [1e-4, 1]}}
  - qda
"""
RESULT = Path("results/trial")


def sumsep(line):
    return CliRunner().invoke(main, line.split(), catch_exceptions=False)


def check(flags=""):
    done = sumsep(f"check --jobs 1 {flags}")
    assert done.exit_code == ("FAILED" in done.stdout)
    return done.stdout


@pytest.fixture(scope="module")
def reproduced(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reproduced")
    (folder / "trial.yaml").write_text(EXPERIMENT)
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        assert sumsep("reproduce trial.yaml --jobs 1").exit_code == 0
    (folder / "results/runs.sqlite").unlink()
    return folder


@pytest.fixture(autouse=True)
def checkout(reproduced, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(reproduced, tmp_path / "checkout"))


def fit_on(monkeypatch, change):
    fit = SumSepClassifier.fit
    monkeypatch.setattr(SumSepClassifier, "fit", lambda self, X, y: fit(self, *change(X, y)))


def test_passes_when_only_the_rounding_differs(monkeypatch):
    noise = np.random.default_rng(0)
    fit_on(monkeypatch, lambda X, y: (X * (1 - 1e-6 * noise.random(X.shape)), y))
    assert "Passed: trial" in check()


def test_fails_on_a_damaged_model(monkeypatch):
    fit_on(monkeypatch, lambda X, y: (X[::5], y[::5]))
    report = check()
    assert "FAILED: sumsep-ll-global on meyer/circle: the error of 12 refits moved by +" in report
    assert "FAILED: qda" not in report


def test_fails_on_a_model_that_raises(monkeypatch):
    fit_on(monkeypatch, lambda X, y: (X, y[1:]))
    assert "FAILED: sumsep-ll-global on meyer/circle now fails" in check()


def test_fails_on_damaged_selection(monkeypatch):
    monkeypatch.setattr(
        "sumsep_cli.bench.running.jobs.select", lambda *_: Choice({"level": 0, "lam": 1})
    )
    report = check()
    assert "FAILED: sumsep-ll-global with selection" in report
    assert "refits moved" not in report


def test_fails_on_edited_or_missing_tables():
    mean = f"{read_result(RESULT).summaries()['meyer/circle', 'qda'].mean:.2f}"
    edited = [RESULT / "trial.md", RESULT / "trial.tex", Path("results/report.html")]
    for path in edited:
        path.write_text(path.read_text().replace(mean, "0.01"))
    (RESULT / "trial-ranks.png").unlink()
    report = check()
    assert all(f"FAILED: {path} does not follow from the runs" in report for path in edited)
    assert "trial-ranks.png is missing" in report


def test_fails_on_edited_runs_even_with_tables_to_match():
    result = read_result(RESULT)
    write_result(replace(result, runs=result.runs.assign(error=result.runs["error"] - 0.4)), RESULT)
    sumsep("report")
    report = check()
    assert "does not follow" not in report
    assert "FAILED: sumsep-ll-global over all sets" in report


def test_a_fallen_verdict_fails_until_it_is_accepted(monkeypatch):
    fit_on(monkeypatch, lambda X, y: (X, 1 - y))
    sumsep("reproduce trial.yaml --jobs 1")
    assert "FAILED: sumsep-ll-global on meyer/twonorm fell from 'better' to" in check()
    assert "Passed" in check("--accept")


def test_fails_when_the_experiment_has_changed():
    Path("trial.yaml").write_text(EXPERIMENT.replace("qda", "lda"))
    assert "asks for 12 runs of lda on meyer/circle, and 0 are committed" in check()


def test_a_missing_set_is_named_and_skipped_only_on_request(monkeypatch):
    open_dataset = experiment_plan.open_dataset

    def without_twonorm(name, *settings):
        if name == "meyer/twonorm":
            raise UnavailableError("no network")
        return open_dataset(name, *settings)

    monkeypatch.setattr(experiment_plan, "open_dataset", without_twonorm)
    assert "FAILED: could not obtain meyer/twonorm" in check()
    assert "could not be obtained: meyer/twonorm.\nPassed" in check("--allow-missing")


def test_works_from_another_folder(monkeypatch):
    monkeypatch.chdir("..")
    assert "Passed" in check("--out checkout/results")


def test_a_folder_without_results_does_not_pass():
    assert sumsep("check --out elsewhere").exit_code == 2

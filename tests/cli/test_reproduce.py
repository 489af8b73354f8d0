import json
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from sumsep_cli.bench.experiments.result import read_result
from sumsep_cli.bench.running.protocols import load_splits
from sumsep_cli.cli.main import main
from sumsep_cli.datasets.loading import load_dataset
from sumsep_cli.report.garcke.figure1 import surface

PICKY = """
from sklearn.naive_bayes import GaussianNB

class Picky(GaussianNB):
    def fit(self, X, y):
        if X.shape[1] == 2:
            raise ValueError("too few features")
        return super().fit(X, y)
"""


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def reproduce(datasets, methods, *flags, file="trial.yaml"):
    Path(file).write_text(f"protocol: {{splits: 3}}\ndatasets: {datasets}\nmethods: {methods}\n")
    return CliRunner().invoke(main, ["reproduce", file, "--jobs", "1", *flags])


def provenance():
    return json.loads(Path("results/trial/experiment.json").read_text())["provenance"]


def test_adding_a_method_runs_only_that_method():
    assert reproduce("[liver]", "[lda]").exit_code == 0
    assert provenance()["runs_computed"] == 3
    done = reproduce("[liver]", "[lda, qda, multinom]")
    assert provenance()["runs_computed"] == 6
    assert provenance().keys() >= {"command", "seeds", "versions", "hardware", "wall_seconds"}
    mean = read_result(Path("results/trial")).summaries()["meyer/liver", "qda"].mean
    for shown in (
        done.stdout,
        *(Path(f"results/trial/trial.{s}").read_text() for s in ("md", "csv", "tex")),
    ):
        assert f"{mean:.2f}" in shown


def test_an_unavailable_set_leaves_the_others_to_finish():
    done = reproduce("[diabetis, liver]", "[lda]")
    assert done.exit_code == 1
    assert "meyer/diabetis is unavailable" in done.stderr
    assert "diabetis,unavailable" in Path("results/trial/trial.csv").read_text()
    assert len(read_result(Path("results/trial")).runs) == 3


def test_own_files_and_classes_are_found_beside_the_experiment():
    Path("study").mkdir()
    Path("study/picky.py").write_text(PICKY)
    X, y = load_dataset("liver")
    X.assign(kind=y).to_csv("study/table.csv", index=False)
    methods = "[{model: 'picky:Picky', name: picky, grid: {var_smoothing: [1e-9, 1e-1]}}]"
    done = reproduce("[{name: table.csv, target: kind}, circle]", methods, file="study/trial.yaml")
    assert done.exit_code == 1
    assert "3 of 3 failed" in done.stdout
    assert read_result(Path("results/trial")).summaries()["table.csv", "picky"].mean < 60


def test_quick_is_labelled_and_kept_apart():
    done = reproduce("[liver]", "[lda]", "--quick")
    assert "QUICK" in done.stdout
    assert "QUICK" in Path("results/quick/trial/trial.tex").read_text()
    assert {path.name for path in Path("results").iterdir()} == {"quick", "runs.sqlite"}
    assert len(read_result(Path("results/quick/trial")).runs) == 2


def test_a_bad_experiment_is_refused_before_any_runs():
    done = reproduce("[liver]", "[lda]", "tabel2")
    assert (done.exit_code, Path("results").exists()) == (2, False)
    assert "Did you mean 'table2'" in done.stderr


def test_a_layout_that_does_not_suit_the_methods_is_refused():
    done = reproduce("[circle]", "[lda]\nlayout: factors")
    assert (done.exit_code, "two features" in done.stderr) == (2, True)


def test_figure1_draws_the_model_whose_error_it_reports():
    assert CliRunner().invoke(main, ["reproduce", "figure1", "--jobs", "1"]).exit_code == 0
    assert Path("results/figure1/figure1.pdf").read_bytes().startswith(b"%PDF")
    result = read_result(Path("results/figure1"))
    factors = result.details["factors"]
    assert [np.shape(feature["values"]) for feature in factors] == [(4, 33)] * 2
    *_, X, y = next(load_splits("spirals"))
    column, row = np.rint(1000 * X.T).astype(int)
    drawn = surface(factors, np.linspace(0, 1, 1001))[row, column] > 0
    error = 100 * np.mean(drawn != (y == max(y)))
    assert error == pytest.approx(result.runs["error"][0], abs=0.5)
    assert error < 5


def test_the_manuals_example_runs(pytestconfig):
    manual = (pytestconfig.rootpath / "docs/reproduction.md").read_text(encoding="utf-8")
    Path("bayes.yaml").write_text(manual.split("```yaml\n")[1].split("```")[0])
    done = CliRunner().invoke(main, ["reproduce", "bayes.yaml", "--jobs", "1"])
    assert done.exit_code == 0, done.output
    assert "sumsep-ll-product-rank=2" in Path("results/bayes/bayes-shared.tex").read_text()

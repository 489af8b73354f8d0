import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from sumsep_cli.bench.experiments.result import read_result
from sumsep_cli.cli.main import main
from sumsep_cli.datasets.loading import load_dataset
from sumsep_cli.evaluation.dataset_splits import load_splits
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
    manual = (pytestconfig.rootpath / "docs/comparing.md").read_text(encoding="utf-8")
    Path("bayes.yaml").write_text(manual.split("```yaml\n")[1].split("```")[0])
    done = CliRunner().invoke(main, ["reproduce", "bayes.yaml", "--jobs", "1"])
    assert done.exit_code == 0, done.output
    assert "sumsep-ll-product-rank=2" in Path("results/bayes/bayes-shared.tex").read_text()


def described():
    return json.loads(Path("results/trial/experiment.json").read_text())


def test_only_makes_the_named_and_the_lacking_cells_and_says_where_the_rest_are_from():
    reproduce("[liver, circle, cancer]", "[lda, qda]")
    first, before = provenance(), Path("results/trial/runs.csv").read_text().splitlines()
    Path("results/runs.sqlite").unlink()
    done = reproduce("[liver, circle, cancer]", "[lda, qda, nn]", "--only=qda", "--only=circle")
    assert done.exit_code == 0, done.output
    assert provenance()["runs_computed"] == 3 * 7
    assert provenance()["runs_kept"].startswith("6 in 2 cells, made by")
    assert "Also making nn on meyer/liver" in done.stderr
    after = Path("results/trial/runs.csv").read_text().splitlines()
    assert after[:4] == before[:4] and len(after) == 1 + 27

    second = provenance()
    reproduce("[liver, circle, cancer]", "[lda, qda, nn]", "--only=cancer")
    assert [one["runs_computed"] for one in described()["earlier"]] == [18, 21]
    assert (
        described()["earlier"][0] == first and described()["earlier"][1]["date"] == second["date"]
    )
    assert [cell["kept_from"] for cell in described()["cells"]] == [0, *[1] * 5, *[None] * 3]


def test_computing_nothing_keeps_the_provenance_unless_the_runs_are_others():
    reproduce("[liver]", "[lda, qda]")
    reproduce("[liver]", "[lda, qda]", "--only=qda", "--fresh")
    first = described()
    for flags in ([], ["--only=lda"]):
        assert reproduce("[liver]", "[lda, qda]", *flags).exit_code == 0
        assert described() == first
    CliRunner().invoke(main, ["run", "liver", "--model=glm", "--splits=3", "--jobs=1"])
    reproduce("[liver]", "[lda, qda, glm]")
    assert (provenance()["runs_computed"], described()["earlier"]) == (0, [])


def test_only_keeps_no_cell_whose_grid_has_changed_and_refuses_an_unknown_name():
    reproduce("[liver]", "[lda, qda]")
    done = reproduce(
        "[liver]", "[lda, {model: qda, name: qda, grid: {ridge: [1, 2]}}]", "--only=lda"
    )
    assert "Also making qda on meyer/liver: the grid of ridge was" in done.stderr
    assert "runs_kept" not in provenance()
    assert "Did you mean 'lda'" in reproduce("[liver]", "[lda]", "--only=ldaa").stderr


def test_the_results_alone_rebuild_a_study():
    for folder in ("study/code", "data"):
        Path(folder).mkdir(parents=True)
    Path("study/code/fussy.py").write_text("from fussy_base import Picky\n")
    Path("study/code/fussy_base.py").write_text(PICKY)
    X, y = load_dataset("liver")
    X.assign(kind=y).to_csv("data/table.csv", index=False)
    study = "[{name: ../data/table.csv, target: kind}]", "['code/fussy.py:Picky']"
    assert "a copy of ../data/table.csv" in reproduce(*study, file="study/trial.yaml").stderr
    errors = read_result(Path("results/trial")).runs["error"]
    shutil.copytree("results/trial", "sent/trial")
    reproduce(*study, "--without-data", file="study/trial.yaml")
    assert not list(Path("results").rglob("table.csv"))

    for folder in ("study", "data", "results"):
        shutil.rmtree(folder)
    again = ["reproduce", "sent/trial/inputs/study/trial.yaml", "--jobs", "1"]
    assert CliRunner().invoke(main, again).exit_code == 0
    assert read_result(Path("results/trial")).runs["error"].equals(errors)


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_provenance_has_the_commit_and_whether_the_study_differs_from_it():
    def git(line):
        return subprocess.check_output(["git", *line.split()], text=True).strip()

    git("init -q")
    reproduce("[liver]", "[lda]")
    assert "git_commit" not in provenance()
    git("add trial.yaml")
    git("-c user.name=test -c user.email=test@example.org -c commit.gpgsign=false commit -qm first")
    reproduce("[liver]", "[lda]", "--fresh")
    assert (provenance()["git_commit"], provenance()["git_changes"]) == (
        git("rev-parse HEAD"),
        False,
    )
    reproduce("[liver]", "[qda]")
    assert provenance()["git_changes"] is True


def test_the_key_metric_decides_the_pages_and_the_flag_overrides_it():
    assert "Log loss" in reproduce("[liver]", "[lda, glm]\nmetric: logloss").stdout
    assert Path("results/trial/README.md").read_text().startswith("## trial. Log loss")
    assert (
        "Log loss" not in reproduce("[liver]", "[lda, glm]\nmetric: logloss", "--metric=auc").stdout
    )
    assert CliRunner().invoke(main, "check --strict --jobs 1").exit_code == 0
    assert "logloss, auc" in reproduce("[liver]", "[lda]\nmetric: f1").stderr


def test_the_results_hold_only_the_columns_in_use():
    rows = [f"{k % 7},p{k % 9}@example.org,{k % 2}" for k in range(60)]
    Path("t.csv").write_text("\n".join(["a,email,y", *rows]))
    assert not reproduce("[{name: t.csv, target: y, read: {ignore: [email]}}]", "[lda]").exit_code
    written = [path for path in Path("results").rglob("*") if path.is_file()]
    assert any(path.name == "t.csv" for path in written)
    assert not any(b"example.org" in path.read_bytes() for path in written)


@pytest.mark.parametrize(
    ("theirs", "flags"), [("trial/README.md", ["--out", "."]), ("results/trial/runs.csv", [])]
)
def test_a_folder_that_is_not_ours_is_refused(theirs, flags):
    Path(theirs).parent.mkdir(parents=True)
    Path(theirs).write_text("mine")
    assert reproduce("[liver]", "[lda]", *flags).exit_code == 2
    assert Path(theirs).read_text() == "mine"

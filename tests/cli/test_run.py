import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from sumsep_cli.bench.analysis.frames import stored_frame
from sumsep_cli.bench.running.jobs import Job
from sumsep_cli.bench.running.store import Store
from sumsep_cli.cli.main import main
from sumsep_cli.cli.method_options import read_values
from sumsep_cli.datasets.catalogue.entries import entries
from sumsep_cli.evaluation.methods.method import PANELS

MINE = """
from pathlib import Path

from sklearn.base import BaseEstimator, ClassifierMixin


class Cut(ClassifierMixin, BaseEstimator):
    def __init__(self, column=0):
        self.column = column

    def fit(self, X, y):
        from parts.limits import CUT

        print("fitting")
        if len(X) % 2 and Path("broken").exists():
            raise RuntimeError("[red]odd rows")
        self.cut_ = CUT
        return self

    def predict(self, X):
        return (X[:, self.column] > self.cut_) * 1


class Wrong(Cut):
    def predict(self, X):
        return X[:, 0]
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine.py").write_text(MINE)
    Path("parts").mkdir()
    Path("parts/limits.py").write_text("CUT = 0.2")


@pytest.fixture
def made(monkeypatch):
    """The method of each run that is made."""
    names, real = [], Job.run
    monkeypatch.setattr(Job, "run", lambda job: names.append(job.method.name) or real(job))
    return names


def run(line, status=0):
    result = CliRunner().invoke(
        main, ["run", "--jobs", "1", "--seed", "1", *line.split()], catch_exceptions=False
    )
    assert result.exit_code == status, result.output
    return result


def rows(line, status=0):
    return json.loads(run(f"{line} --format json", status).stdout)


def stored():
    with Store(Path("results")) as store:
        return stored_frame(store)


def test_json_has_the_figures_beside_the_published_ones():
    [row] = rows("circle --splits 3")
    assert (row["dataset"], row["method"], row["runs"]) == ("circle", "sumsep-ll-local", 3)
    assert row["mean"] == pytest.approx(np.mean(row["errors"])) and row["mean"] < 6
    assert (row["failed"], row["rank"], row["published"]["mean"]) == (0, None, 2.26)


@pytest.mark.parametrize("fmt", ["table", "csv", "md", "latex"])
def test_every_format_shows_the_mean(fmt):
    [row] = rows("circle --model lda --splits 2")
    assert f"{row['mean']:g}" in run(f"circle --model lda --splits 2 --format {fmt}").stdout


def test_a_method_with_margins_alone_gets_a_log_loss():
    [row] = rows("twonorm --model svm --param C=1 --param gamma=0.01 --splits 1 --metric logloss")
    assert 0 < row["mean"] < 0.2


def test_comma_lists_run_the_valid_combinations_and_note_the_rest():
    flags = "--reg local,global --procedure amp,gmp --rank 2 --level 1 --lam 0.01,0.1"
    result = run(f"circle --splits 1 {flags} --format json")
    variants = [row["method"].split("-lam=")[0] for row in json.loads(result.stdout)]
    assert variants == ["sumsep-ll-local", "sumsep-ll-global", "sumsep-ll-global-gmp"]
    assert "Skipped --reg local --procedure gmp" in result.stderr


def test_the_number_of_projections_is_selected_if_absent():
    flags = "circle --splits 1 --model additive --projection rand1"
    run(flags)
    run(f"{flags} --components 6")
    runs = stored()
    assert list(runs.method) == ["additive-rand1", "additive-rand1-components=6"]
    assert ["components" in json.loads(params) for params in runs.params] == [True, False]


def test_baselines_give_a_rank():
    auto, *panel = rows("circle --model auto --baselines --splits 1")
    assert [row["method"] for row in panel] == list(PANELS["classify"])
    assert auto["rank"] == 1 + sum(row["mean"] < auto["mean"] for row in panel)


def test_only_what_is_missing_is_run(made):
    run("liver --model lda --splits 2")
    run("liver --model qda --model lda --splits 2")
    run("liver --model lda --splits 3")
    assert made == ["lda", "lda", "qda", "qda", "lda"]
    run("liver --model lda --splits 1 --fresh")
    run("liver --model lda --model qda --splits 2")
    run("liver --model lda --splits 1 --seed 2")
    assert made[5:] == ["lda", "lda"]


def test_editing_a_class_or_what_it_imports_retires_its_runs(made):
    command = "--model mine:Cut --model lda --splits 2"
    first = rows(f"liver circle {command}")  # which also shows that its prints stay out of the JSON
    run(f"liver {command}")
    Path("parts/limits.py").write_text("CUT = 0.7")
    assert rows(f"liver {command}")[0]["errors"] != first[0]["errors"]
    assert set(stored().query("method == 'mine:Cut'").dataset) == {"meyer/liver"}
    Path("mine.py").write_text(MINE + "# edited")
    run(f"liver {command}")
    assert made[8:] == ["mine:Cut"] * 4


def test_settings_go_to_the_models_that_have_them():
    models = "--model mine.py:Cut --model sklearn.svm:SVC --model lda"
    run(f"liver {models} --grid column=0,4 --param kernel=poly --splits 1")
    assert list(stored().method) == ["mine.py:Cut-column=0,4", "sklearn.svm:SVC-kernel=poly", "lda"]


def test_a_function_may_build_a_pipeline():
    Path("steps.py").write_text(
        "from sklearn import decomposition, pipeline, tree\n"
        "def build(size):\n"
        "    return pipeline.make_pipeline(decomposition.PCA(size), tree.ExtraTreeClassifier())\n"
        "def ready():\n"
        "    return build(3)\n"
    )
    command = "liver --model steps:ready --grid pca__whiten=true,false --splits 3 --fresh"
    assert rows(command)[0]["errors"] == rows(command)[0]["errors"]
    assert "size" in run("liver --model steps:build", 2).stderr


def test_a_failed_run_is_shown_as_failed_and_tried_again(made):
    Path("broken").touch()
    command = "liver --model mine:Cut --model lda --repeats 1"
    mine, lda = rows(command, status=1)
    assert (mine["failed"], mine["errors"].count(None), mine["mean"]) == (5, 5, None)
    assert lda["failed"] == 0
    result = run(command, status=1)
    assert "RuntimeError: [red]odd rows (mine.py, line 16)" in result.stderr
    assert "failed" in result.stdout
    Path("broken").unlink()
    assert rows(command)[0]["failed"] == 0
    assert made[20:] == ["mine:Cut"] * 10


def test_predictions_that_are_not_labels_fail_the_run():
    assert "training labels" in run("liver --model mine:Wrong --splits 1", 1).stderr


def test_a_small_file_with_a_rare_class_runs_with_notes():
    x = np.random.default_rng(1).random(41)
    table = pd.DataFrame({"x": np.append(x[:40], np.nan), "y": ["rare"] * 3 + ["usual"] * 38})
    table.to_csv("small.csv", index=False)
    command = "small.csv --target y --model sumsep --model svm --rank 1 --repeats 1"
    notes = run(command).stderr
    assert "dropped 1 of 41" in notes and "only 3 rows" in notes
    table.assign(x=1 - table.x).to_csv("small.csv", index=False)
    run("small.csv --target y --model lda --repeats 1")
    assert set(stored().method) == {"lda"}  # the others saw another version of the file


def test_the_other_sets_run_when_one_is_unavailable():
    result = run("diabetis liver --model lda --splits 1", status=1)
    assert "SUMSEP_MIRROR" in result.stderr and "liver" in result.stdout


def test_every_catalogue_entry_runs(mirror):
    names = list(entries())
    results = rows(f"{' '.join(names)} --model lda --splits 1")
    assert len(results) == len(names) > 30
    assert all(row["failed"] == 0 and row["mean"] < 60 for row in results)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("livr", "liver"),
        ("liver --level 40", "level"),
        ("liver --rank 100000", "rank"),
        ("liver --lam -1", "lam"),
        ("liver --lam nan", "lam"),
        ("liver --folds 1", "--folds"),
        ("liver --loss ll,h", "Did you mean 'hh'"),
        ("liver --reg local --procedure gmp", "global or product"),
        ("liver --segments 5", "does not apply"),
        ("liver --model additive --components 5", "projection"),
        ("liver --model svm --rank 2", "does not apply"),
        ("liver --param max_sweep=2", "Did you mean 'max_sweeps'"),
        ("liver --param tol", "NAME=VALUE"),
        ("liver --param h=0.1,0.2", "--grid"),
        ("liver --rank 2 --param rank=3", "twice"),
        ("liver --target y", "your own files"),
        ("liver --model mine", "module:Class"),
        ("liver --model mine:Cat", "Did you mean 'Cut'"),
        ("liver --model absent:Cut", "No module named 'absent'"),
        ("liver --model sklearn.svm:SVR", "predicts a number"),
        ("liver --out mine.py", "is a file"),
    ],
)
def test_bad_usage_is_refused_before_anything_is_stored(line, message):
    assert message in run(line, status=2).stderr
    assert not Path("results").exists()


@pytest.mark.parametrize(
    ("name", "source", "message"),
    [
        ("typo", "def f(:", "line 1"),
        ("raises", "\n1 / 0", "raises.py, line 2"),
        ("random", MINE, "Rename the file"),
    ],
)
def test_a_module_that_cannot_be_loaded_is_refused(name, source, message):
    Path(f"{name}.py").write_text(source)
    assert message in run(f"liver --model {name}:Cut", status=2).stderr


def test_values_are_literals_or_text():
    assert read_values("1, 1e-3,rbf,None,true,(8,4),[2]") == [
        1,
        0.001,
        "rbf",
        None,
        True,
        [8, 4],
        [2],
    ]


def test_a_method_that_learns_nothing_is_noted():
    notes = run("liver --model sklearn.dummy:DummyClassifier --model lda --repeats 1").stderr
    # 145 of liver's 345 rows have the rarer class.
    assert "error of 42.02%. sklearn.dummy:DummyClassifier (42.02%) does no better." in notes
    assert "lda" not in notes


def test_a_grid_that_replaces_another_models_is_noted():
    flags = "circle --splits 1 --grid n_neighbors=1,3 --model nn"
    assert "replaces" not in run(flags).stderr
    notes = run(f"{flags} --model sklearn.neighbors:KNeighborsClassifier").stderr
    assert "replaces the default grid of n_neighbors in nn" in notes

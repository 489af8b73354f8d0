"""Ablations, learning curves and their pictures, from flags and from experiment files."""

import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from scipy import stats

from sumsep_cli.bench.experiments.result import read_result
from sumsep_cli.cli.main import main
from sumsep_cli.datasets.loading import open_dataset
from sumsep_cli.evaluation.dataset_splits import Splits
from sumsep_cli.evaluation.protocol import Protocol
from sumsep_cli.report.studies.table_plot import plot_result

NEIGHBOURS = "run liver --model nn --splits 3 --jobs 1"


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def sumsep(command, status=0):
    result = CliRunner().invoke(main, command)
    assert result.exit_code == status, result.output
    return result


def records(flags):
    return json.loads(sumsep(f"{NEIGHBOURS} {flags} --format json").stdout)


def reproduce(flags="", status=0, **keys):
    study = {"protocol": {"splits": 4}, "datasets": ["circle"]} | keys
    Path("study.yaml").write_text(json.dumps(study))
    return sumsep(f"reproduce study.yaml --jobs 1 {flags}", status)


def test_each_varied_value_is_the_method_fixed_at_it():
    one, nine, other = records("--model lda --vary n_neighbors=1,9")
    assert (one["method"], nine["vary"]) == ("nn-n_neighbors=1", {"n_neighbors": 9})
    assert "vary" not in other and "train_size" not in one and one["errors"] != nine["errors"]
    assert records("--param n_neighbors=9 --out elsewhere")[0]["errors"] == nine["errors"]


def test_a_curve_ends_at_the_whole_training_part_and_resumes():
    flags = "--protocol splits --train-size 230,30"
    small, whole = records(flags)
    assert (small["method"], whole["train_size"]) == ("nn-n=30", 230)
    assert whole["errors"] == records("--protocol splits")[0]["errors"] != small["errors"]
    assert "6 of 9 runs are already stored" in sumsep(f"{NEIGHBOURS} {flags},60").stderr


def test_csv_gives_the_values_their_own_columns():
    text = sumsep(f"{NEIGHBOURS} --vary p=1 --train-size 30 --format csv").stdout
    header, row = text.splitlines()
    assert header.endswith(",vary_p,train_size") and row.endswith(",1,30")


@pytest.mark.parametrize(
    ("name", "kind"), [("liver", "cv"), ("cancer", "splits"), ("circle", "cv")]
)
def test_subsets_are_nested_and_stratified_with_the_same_test_rows(name, kind):
    whole = Splits(open_dataset(name), Protocol(kind, splits=3))
    table, larger, test = whole.rows(2)
    share = table.task.y[larger].mean()
    for size in (150, 41, 12, 4):
        subsets = whole.variant(False, size)
        _, train, same_test = subsets.rows(2)
        assert len(train) == size == subsets.training_size(2)[0] and set(train) < set(larger)
        assert list(same_test) == list(test)
        assert abs(table.task.y[train].sum() - share * size) <= 1
        # Scaled on the subset alone.
        assert subsets[2].train.X[:, 0].max() == 1
        larger = train


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--train-size 50,311", "from 4 (2 rows of each class) to 310"),
        ("--train-size 0", "not 0"),
        ("--train-size half", "not a valid integer"),
        ("--vary n_neighbors=3,-1", "n_neighbors"),
        ("--vary neighbors=1,3", "n_neighbors"),
        ("--vary p=1,2 --grid p=1,2", "set twice"),
        ("--model sumsep --vary rank=2,0", "rank"),
        ("--plot curve.txt", ".png, .pdf or .svg"),
    ],
)
def test_the_impossible_is_refused_before_any_run(flags, message):
    assert message in " ".join(sumsep(f"{NEIGHBOURS} {flags}", 2).stderr.split())
    assert not Path("results").exists()


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"train_size": [201]}, "to 200"),
        ({"vary": {"rank": [1]}}, "no method has the parameter 'rank'"),
        ({"vary": {"p": []}}, "at least 1 item"),
        ({"plot": "../curve.png"}, "with no folder"),
        ({"inner": "folds"}, "'holdout' or 'cv'"),
    ],
)
def test_an_impossible_experiment_is_refused_before_any_run(keys, message):
    assert message in " ".join(reproduce(status=2, methods=["nn"], **keys).stderr.split())
    assert not Path("results").exists()


def test_a_plot_takes_any_names_and_failed_runs():
    flags = "--vary n_neighbors=3,999 --vary weights=uniform,distance --metric auc --plot a.svg"
    sumsep(f"{NEIGHBOURS} {flags}", status=1)
    assert "<!-- nn, weights=distance -->" in Path("a.svg").read_text()
    sumsep(f"{NEIGHBOURS} --param n_neighbors=999 --model lda --plot b.svg", status=1)
    assert "<!-- 3 of 3 failed -->" in Path("b.svg").read_text()


def test_an_experiment_draws_its_curves_and_passes_the_check():
    methods = [{"model": "nn", "name": "$k$", "grid": {"n_neighbors": [3, 5]}}, "lda"]
    parts = {"curve": {"vary": {}, "train_size": [20, 80], "methods": ["lda"]}}
    vary = {"n_neighbors": [1, 9]}
    reproduce("--plot a.png", methods=methods, vary=vary, parts=parts, plot="b.pdf")
    folder = Path("results/study")
    assert Path("a.png").is_file() and (folder / "b.pdf").is_file()
    assert "study-curve-curves.png" in (folder / "README.md").read_text()
    result = read_result(folder)
    assert result.methods == [
        "$k$-n_neighbors=1",
        "$k$-n_neighbors=9",
        "lda",
        "lda-n=20",
        "lda-n=80",
    ]

    # On independent draws, the bars are Student's intervals.
    ablation, curve = plot_result(result).axes
    assert (ablation.get_xlabel(), curve.get_xlabel()) == ("n_neighbors", "training rows")
    for size, bar in zip((20, 80), curve.collections[0].get_segments(), strict=True):
        errors = result.summaries()["meyer/circle", f"lda-n={size}"].values
        low, high = stats.ttest_1samp(errors, 0).confidence_interval()
        np.testing.assert_allclose(bar, [[size, low], [size, high]])

    sumsep("check --strict --jobs 1")
    study = Path("study.yaml")
    study.write_text(study.read_text().replace("[20, 80]", "[20, 90]"))
    assert "lda-n=90" in sumsep("check --jobs 1", status=1).output


@pytest.mark.filterwarnings("error::sklearn.exceptions.ConvergenceWarning")
def test_the_descent_is_traced_quietly_and_falls():
    params = {"reg": "global", "rank": 2, "level": 2, "lam": 1e-3, "max_sweeps": 5, "tol": 0}
    parts = {"descent": {"methods": [{"name": "newton", "params": params}]}}
    reproduce(methods=["lda"], parts=parts, layout="descent", protocol={"splits": 1})
    trace = read_result(Path("results/study")).details["meyer/circle"]["newton"]
    steps = np.diff(trace["objective"])
    assert trace["sweeps"] == [1, 2, 4, 5] and steps[0] < 0 and steps.max() <= 0
    assert Path("results/study/study-descent.png").is_file()


def test_a_curves_table_compares_within_each_size_in_every_command():
    methods = ["lda", "sklearn.naive_bayes:GaussianNB"]
    study = {"datasets": ["twonorm"], "methods": methods, "train_size": [25, 200]}
    outputs = [reproduce(**study).stdout]
    tests = Path("results/study/study-tests.csv").read_text().splitlines()[1:]
    assert [re.findall(r"n=(\d+)", line) for line in tests] == [["25"] * 2, ["200"] * 2]
    flags = f"--model lda --model {methods[1]} --train-size 25,200 --splits 4 --jobs 1"
    outputs.append(sumsep(f"run twonorm {flags}").stdout)
    shutil.rmtree("results/study")
    outputs.append(sumsep("report").stdout)
    for output in outputs:
        assert re.search(r"(?m)^data set +method +25 +200$", output)
        # With 20 features, lda needs more than 25 rows.
        assert re.search(r"(?m)^twonorm +lda +†?\d\d\.\d\d ± \S+ +\*2\.", output)
        assert re.search(r"(?m)^twonorm +GaussianNB +\*", output)

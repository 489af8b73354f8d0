"""The model files, run store and results folder that the released commands wrote."""

import io
import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest

from sumsep_cli import load_splits
from sumsep_cli.bench.experiments.result import read_result
from tests.released.cases import FOLDERS, SECOND, THIRD
from tests.user_table import sumsep

RUNS = {r: json.loads((folder / "runs.json").read_bytes()) for r, folder in FOLDERS.items()}
SCRIPTS = {r: json.loads((FOLDERS[r] / "scripts.json").read_bytes()) for r in (SECOND, THIRD)}

of_each_release = pytest.mark.parametrize("release", FOLDERS)
of_the_later_releases = pytest.mark.parametrize("release", [SECOND, THIRD])


@pytest.fixture(autouse=True)
def in_a_copy(release, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(FOLDERS[release], tmp_path / "copy"))


def assert_same_table(printed, expected):
    tables = (pd.read_csv(io.StringIO(text)) for text in (printed, expected))
    pd.testing.assert_frame_equal(*tables, rtol=1e-9)


def stored_runs(folder=Path()):
    address = (folder / "results/runs.sqlite").resolve().as_uri() + "?immutable=1"
    with closing(sqlite3.connect(address, uri=True)) as database:
        query = "SELECT key, error, seconds, predictions FROM runs JOIN outputs USING (key)"
        return set(database.execute(query))


@of_each_release
@pytest.mark.parametrize("name", ["auto", "sumsep", "hinge", "additive"])
def test_a_model_file_predicts_the_same(name):
    expected = Path(f"model-{name}.csv").read_text(encoding="utf-8")
    printed = sumsep(f"predict model-{name}.json new.csv" + " --proba" * ("p_" in expected))
    assert_same_table(printed.stdout, expected)


@pytest.mark.parametrize(("release", "command"), [(r, c) for r in SCRIPTS for c in SCRIPTS[r]])
def test_a_script_gets_the_same_output(release, command):
    printed = sumsep(command).stdout
    if command.startswith("predict"):
        return assert_same_table(printed, SCRIPTS[release][command])
    new, old = json.loads(printed), json.loads(SCRIPTS[release][command])
    assert {key: type(new[key]) for key in old} == {key: type(old[key]) for key in old}
    # A new fit may be a better one, so its measures are not held.
    held = (
        old
        if command.startswith("evaluate")
        else old.keys() & {"rows", "classes", "positive", "folds"}
    )
    for key in held:
        assert new[key] == (pytest.approx(old[key]) if isinstance(old[key], float) else old[key])
    return None


@of_the_later_releases
@pytest.mark.parametrize("name", ["model-eu", "model-additive", "python-auto-typed"])
def test_a_model_file_can_be_exported(name):
    onnx = pytest.importorskip("onnx")
    sumsep(f"export {name}.json -o model.onnx")
    graph = onnx.load("model.onnx").graph
    assert {"a", "day", "seen", "wait", "shift"} <= {entry.name for entry in graph.input}
    assert graph.output[0].name == "label"


@of_the_later_releases
def test_predictions_on_exported_splits_can_be_imported():
    _, _, _, y = next(iter(load_splits("liver", splits=1)))
    rows = pd.DataFrame({"split": 0, "row": range(len(y)), "prediction": y})
    rows.to_csv("splits/predictions.csv", index=False)
    sumsep("import splits/predictions.csv --method oracle")
    printed = sumsep("run liver --splits 1 --model oracle --jobs 1 --format json").stdout
    assert json.loads(printed)[0]["errors"] == [0]


@pytest.mark.parametrize(("release", "command"), [(r, c) for r in RUNS for c in RUNS[r]])
def test_stored_runs_are_found_and_printed_with_the_same_keys(release, command):
    flags = "--ignore a" * ("--time a" in command)  # the upgrade step for a time column
    printed = json.loads(sumsep(f"{command} {flags} --jobs 1 --format json").stdout)
    for new, old in zip(printed, RUNS[release][command], strict=True):
        assert {key: new[key] for key in old} == old  # `seconds` too, so nothing ran again
    assert stored_runs() == stored_runs(FOLDERS[release])


@of_each_release
def test_a_results_folder_is_read_whole():
    written, read = pd.read_csv("results/study/runs.csv"), read_result(Path("results/study")).runs
    columns = ["dataset", "method", "split", "error", "balanced", "logloss", "auc", "seconds"]
    assert read[columns].to_numpy().tolist() == written[columns].to_numpy().tolist()


@of_each_release
@pytest.mark.parametrize("first", ["", "reproduce study.yaml --jobs 1"])
def test_the_report_has_the_same_tables_with_no_run_made_again(release, first):
    if first:
        sumsep(first)
    printed = sumsep("report --format csv").stdout.splitlines()
    assert set(Path("report.csv").read_text(encoding="utf-8").splitlines()) <= set(printed)
    assert stored_runs() == stored_runs(FOLDERS[release])


@of_the_later_releases
def test_a_results_folder_passes_the_check_from_its_own_copy_of_the_inputs():
    for original in ("study.yaml", "train.csv"):
        Path(original).unlink()
    sumsep("report")
    assert "Passed: study." in sumsep("check study --strict --jobs 1").stdout

"""The model files, run store and results folder that the released commands wrote."""

import io
import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest

from sumsep_cli.bench.experiments.result import read_result
from tests.user_table import sumsep

FIXTURES = Path(__file__).with_name("fixtures")
RUNS = json.loads((FIXTURES / "runs.json").read_bytes())


@pytest.fixture(autouse=True)
def in_a_copy(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(FIXTURES, tmp_path / "copy"))


def stored_runs(folder=Path()):
    address = (folder / "results/runs.sqlite").resolve().as_uri() + "?immutable=1"
    with closing(sqlite3.connect(address, uri=True)) as database:
        query = "SELECT key, error, seconds, predictions FROM runs JOIN outputs USING (key)"
        return set(database.execute(query))


@pytest.mark.parametrize("name", ["auto", "sumsep", "hinge", "additive"])
def test_a_model_file_predicts_the_same(name):
    expected = pd.read_csv(f"model-{name}.csv")
    printed = sumsep(f"predict model-{name}.json new.csv" + " --proba" * (expected.shape[1] > 1))
    pd.testing.assert_frame_equal(pd.read_csv(io.StringIO(printed.stdout)), expected, rtol=1e-9)


@pytest.mark.parametrize("command", RUNS)
def test_stored_runs_are_found_and_printed_with_the_same_keys(command):
    printed = json.loads(sumsep(f"{command} --jobs 1 --format json").stdout)
    for new, old in zip(printed, RUNS[command], strict=True):
        assert {key: new[key] for key in old} == old  # `seconds` too, so nothing ran again
    assert stored_runs() == stored_runs(FIXTURES)


def test_a_results_folder_is_read_whole():
    written, read = pd.read_csv("results/study/runs.csv"), read_result(Path("results/study")).runs
    columns = ["dataset", "method", "split", "error", "balanced", "logloss", "auc", "seconds"]
    assert read[columns].to_numpy().tolist() == written[columns].to_numpy().tolist()


@pytest.mark.parametrize("first", ["", "reproduce study.yaml --jobs 1"])
def test_the_report_has_the_same_tables_with_no_run_made_again(first):
    if first:
        sumsep(first)
    printed = sumsep("report --format csv").stdout.splitlines()
    assert set(Path("report.csv").read_text(encoding="utf-8").splitlines()) <= set(printed)
    assert stored_runs() == stored_runs(FIXTURES)

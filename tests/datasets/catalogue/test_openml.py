"""fetch_openml is replaced throughout, so nothing here reaches OpenML."""

import json
from pathlib import Path
from unittest.mock import create_autospec
from urllib.error import URLError

import numpy as np
import pandas as pd
import pytest
import sklearn.datasets
from click.testing import CliRunner
from scipy.sparse import csr_matrix
from sklearn.utils import Bunch

from sumsep_cli import load_dataset
from sumsep_cli.cli.main import main
from sumsep_cli.datasets.catalogue import downloads
from sumsep_cli.datasets.loading import open_dataset

REAL_MIRROR = downloads.mirror
DETAILS = {"name": "pumps", "version": "3", "licence": "Public", "creator": ["Lab A", "Lab B"]}


def answer(**changes):
    X = pd.DataFrame({"flow": np.arange(41), "kind": pd.Categorical([*"ba" * 19, None, "a", "b"])})
    y = pd.Series(["ok"] * 20 + ["worn"] * 20 + [None], dtype="category")
    fields = {"data": X, "target": y, "target_names": ["state"], "details": DETAILS}
    return Bunch(**fields | changes)


@pytest.fixture(autouse=True)
def service(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SUMSEP_CACHE", str(tmp_path / "cache"))
    mock = create_autospec(sklearn.datasets.fetch_openml, return_value=answer())
    monkeypatch.setattr(sklearn.datasets, "fetch_openml", mock)
    monkeypatch.setattr(downloads, "mirror", lambda: None)
    return mock


def sumsep(line, status=0):
    result = CliRunner().invoke(main, line.split(), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def test_a_set_is_fetched_once_and_keeps_its_types_version_and_credit(service):
    X, y = load_dataset("openml:7")
    assert X.dtypes.astype(str).tolist() == ["float64", "category"] and X.kind.isna().sum() == 1
    assert (y.name, y.value_counts().to_dict()) == ("state", {"ok": 20, "worn": 20})
    shown = sumsep("data show OpenML:007").stdout
    for fact in ("pumps, version 3", "Lab A, Lab B", "Public", "openml.org/d/7", "with no class"):
        assert fact in shown
    assert service.call_count == 1 and service.call_args.kwargs["data_id"] == 7


def test_a_set_works_in_runs_experiments_and_exports():
    result = sumsep("run openml:7 --model lda --splits 2 --jobs 1 --format json")
    [row] = json.loads(result.stdout)
    assert row["dataset"] == "openml:7" and row["mean"] < 30 and "Lab A" in result.stderr
    Path("e.yaml").write_text("protocol: {splits: 2}\ndatasets: ['openml:7']\nmethods: [lda]")
    assert "openml:7" in sumsep("reproduce e.yaml --jobs 1").stdout
    sumsep("data export openml:7 --splits 1")
    assert json.loads(Path("openml-7-splits/splits.json").read_text())["dataset"] == "openml:7"


def test_a_mirror_replaces_the_service(service, monkeypatch, tmp_path):
    digest = open_dataset("openml:7").digest
    sumsep("data fetch openml:7 --to mirror")
    monkeypatch.setattr(downloads, "mirror", REAL_MIRROR)
    monkeypatch.setenv("SUMSEP_MIRROR", "mirror")
    (tmp_path / "cache/data/openml/7.parquet").write_text("damaged")
    assert open_dataset("openml:7").digest == digest
    assert "SUMSEP_MIRROR" in sumsep("data show openml:8", status=1).stderr
    assert service.call_count == 1


def test_a_sparse_set_is_read(service):
    sparse = {"data": csr_matrix(np.eye(4)[:, :2]), "feature_names": ["a", "b"]}
    service.return_value = answer(**sparse, target=np.array([*"uvuv"], dtype=object))
    X, y = load_dataset("openml:7")
    assert X.b.tolist() == [0, 1, 0, 0] and y.tolist() == [*"uvuv"]


@pytest.mark.parametrize("number", ["", "0", "-1", "1.5", "iris", "9" * 20])
def test_an_impossible_id_is_refused_before_any_run(service, number):
    assert "openml:31" in sumsep(f"run liver openml:{number} --model lda", status=2).stderr
    assert not service.called and not Path("results").exists()


@pytest.mark.parametrize(
    ("outcome", "status", "message"),
    [
        (ValueError("Dataset with data_id 7 not found."), 2, "not found"),
        (URLError("no route"), 1, "no route"),
        (answer(target=pd.Series(np.arange(41) / 7)), 2, "a number, not a class"),
        (answer(target=None, target_names=[]), 2, "0 default targets"),
    ],
)
def test_a_set_that_cannot_be_used_is_refused(service, outcome, status, message):
    service.side_effect = [outcome]
    assert message in sumsep("run openml:7 --model lda", status).stderr
    assert not list(Path().rglob("*.parquet"))

import sqlite3
from contextlib import closing
from functools import partial
from io import BytesIO
from pathlib import Path

import numpy as np
import pytest

from sumsep_cli.bench.analysis.frames import runs_frame, stored_frame
from sumsep_cli.bench.running.jobs import jobs_for
from sumsep_cli.bench.running.outcome import Outcome
from sumsep_cli.bench.running.runner import run_missing
from sumsep_cli.bench.running.store import FILE_NAME, Store
from sumsep_cli.datasets.loading import open_dataset
from sumsep_cli.errors import InputError, UnavailableError
from sumsep_cli.evaluation.dataset_splits import Splits
from sumsep_cli.evaluation.methods.method import MethodSpec, build_method
from sumsep_cli.evaluation.protocol import Protocol


def execute(path, script):
    with closing(sqlite3.connect(path)) as database:
        database.executescript(script)


def test_a_store_of_format_1_is_read(tmp_path):
    dump = Path(__file__).with_name("fixtures") / "runs-format-1.sql"
    execute(tmp_path / FILE_NAME, dump.read_text(encoding="utf-8"))
    with Store(tmp_path) as store:
        runs = stored_frame(store)
        store.save([("another", Outcome({"error": 1.0}))])
        assert len(store.finished()) == 3
    assert list(runs.dataset + " " + runs.method) == ["meyer/liver lda"] * 2
    assert list(runs.error) == pytest.approx([100 * 9 / 35, 100 * 10 / 35])


def test_a_run_keeps_its_predictions_and_scores(tmp_path):
    splits = Splits(open_dataset("liver"), Protocol(seed=1, splits=1))
    pairs = [(splits, build_method(MethodSpec(model="lda")))]
    with Store(tmp_path) as store:
        assert run_missing(pairs * 2, store, jobs=1) == 1
        run = runs_frame(pairs, store).iloc[0]
    with closing(sqlite3.connect(tmp_path / FILE_NAME)) as database:
        blobs = database.execute("SELECT predictions, scores FROM outputs").fetchone()
    predictions, scores = (np.load(BytesIO(blob)) for blob in blobs)
    assert 100 * np.mean(predictions != splits[0].test.task.y) == pytest.approx(run.error)
    np.testing.assert_array_equal(scores[:, 0] > 0.5, predictions)


def overwrite_a_page(path):
    content = path.read_bytes()
    path.write_bytes(content[:-8192] + b"\xff" * 4096 + content[-4096:])


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: path.write_bytes(path.read_bytes()[:-5000]), "damaged"),
        (lambda path: path.write_bytes(path.read_bytes()[:40]), "damaged|not a sumsep"),
        (overwrite_a_page, "damaged"),
        (lambda path: execute(path, "DROP TABLE outputs"), "damaged"),
        (lambda path: execute(path, "ALTER TABLE runs DROP COLUMN auc"), "damaged"),
        (lambda path: path.write_text("error,method\n" * 100), "not a sumsep run store"),
        (lambda path: path.write_text("x"), "not a sumsep run store"),
        (lambda path: execute(path, "PRAGMA application_id = 0"), "not a sumsep run store"),
        (lambda path: execute(path, "PRAGMA user_version = 3"), "newer format 3"),
    ],
)
def test_a_damaged_foreign_or_newer_store_is_refused_untouched(tmp_path, spoil, message):
    with Store(tmp_path) as store:
        store.save((str(n), Outcome(predictions=np.zeros(100))) for n in range(50))
    spoil(tmp_path / FILE_NAME)
    before = (tmp_path / FILE_NAME).read_bytes()
    with pytest.raises(InputError, match=message):
        Store(tmp_path)
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {FILE_NAME: before}


@pytest.mark.slow
def test_with_100_000_stored_runs_only_the_missing_one_is_made(tmp_path):
    splits = Splits(open_dataset("circle"), Protocol(kind="splits", splits=100_000, seed=1))
    method = build_method(MethodSpec(model="lda"))
    with Store(tmp_path) as store:
        store.save((job.key, Outcome({"error": 1.0})) for job in jobs_for(splits, method)[1:])
    with Store(tmp_path) as store:
        assert run_missing([(splits, method)], store, jobs=1) == 1
        errors = runs_frame([(splits, method)], store).error
    assert len(errors) == 100_000 and errors[0] > 1 and (errors[1:] == 1).all()


@pytest.mark.parametrize("code", ["SQLITE_IOERR_LOCK", "SQLITE_IOERR_RDLOCK", "SQLITE_BUSY"])
def test_a_file_system_without_locks_is_named(tmp_path, monkeypatch, code):
    class WithoutLocks(sqlite3.Connection):
        def execute(self, *_):
            error = sqlite3.OperationalError("disk I/O error")
            error.sqlite_errorname = code
            raise error

    monkeypatch.setattr(sqlite3, "connect", partial(sqlite3.connect, factory=WithoutLocks))
    with pytest.raises(UnavailableError, match=r"cannot lock files.*--out") as caught:
        Store(tmp_path)
    assert "room" not in str(caught.value)

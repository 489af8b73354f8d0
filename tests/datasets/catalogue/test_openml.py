"""OpenML, played by a server on the loopback address. Nothing here reaches the real one.

The replies have the fields, statuses and error codes of its REST API, version 1.
"""

import hashlib
import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner

from sumsep_cli import load_dataset
from sumsep_cli.cli.main import main
from sumsep_cli.datasets.catalogue import downloads, openml
from sumsep_cli.datasets.loading import open_dataset
from sumsep_cli.tables.files import opening

REAL_MIRROR = downloads.mirror
DESCRIPTION, FILE = "/api/v1/json/data/7", "/data/v1/download/70/pumps.arff"
HEADER = "@relation pumps\n@attribute state {worn,ok}\n@attribute flow numeric\n"
PUMPS = f"{HEADER}@attribute kind {{b,a,unused}}\n@data\n" + "".join(
    f"{state},{flow},{kind}\n"
    for flow, (state, kind) in enumerate(
        zip(["ok"] * 20 + ["worn"] * 20 + ["?"], "ba" * 19 + "?ab", strict=True)
    )
)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.seen.append(self.path)
        status, body = self.server.replies.get(self.path, error(111, "Unknown dataset"))
        fault = (self.server.faults.get(self.path) or [None]).pop(0)
        if fault == "overloaded":
            status, body = error(107, "Database connection error. Usually due to high server load.")
        elif fault == "gateway":
            status, body = 504, b"<html>Gateway Time-out</html>"
        elif fault == "other":
            body = body.replace(b"ok,1", b"ok,2").replace(b"{", b"<")
        with suppress(OSError):
            self.send_response(status)
            if fault != "ends early":
                self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body[:-9] if fault in ("short", "stalled", "ends early") else body)
            if fault == "stalled":
                self.server.closing.wait()

    def log_message(self, *args):
        pass


def error(code, message):
    return 412, json.dumps({"error": {"code": str(code), "message": message}}).encode()


class Service(ThreadingHTTPServer):
    def publish(self, arff=PUMPS, **changes):
        details = {
            "id": "7",
            "name": "pumps",
            "version": "3",
            "format": "ARFF",
            "creator": ["Lab A", "Lab B"],
            "licence": "Public",
            "url": f"http://127.0.0.1:{self.server_port}{FILE}",
            "file_id": "70",
            "default_target_attribute": "state",
            "visibility": "public",
            "status": "active",
            "md5_checksum": hashlib.md5(arff.encode()).hexdigest(),
        } | changes
        description = {key: value for key, value in details.items() if value is not None}
        self.replies = {
            DESCRIPTION: (200, json.dumps({"data_set_description": description}).encode()),
            FILE: (200, arff.encode()),
        }


@pytest.fixture(autouse=True)
def service(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SUMSEP_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(downloads, "mirror", lambda: None)
    monkeypatch.setattr(downloads, "PAUSE_SECONDS", 0)
    with Service(("127.0.0.1", 0), Handler) as server:
        monkeypatch.setattr(openml, "API", f"http://127.0.0.1:{server.server_port}/api/v1/json")
        server.seen, server.faults, server.closing = [], {}, threading.Event()
        server.publish()
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.closing.set()
        server.shutdown()


def sumsep(line, status=0):
    result = CliRunner().invoke(main, line.split(), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def test_a_set_is_fetched_once_and_keeps_its_types_version_and_credit(service):
    X, y = load_dataset("openml:7")
    assert X.dtypes.astype(str).tolist() == ["float64", "category"] and X.kind.isna().sum() == 1
    assert (y.name, y.value_counts().to_dict()) == ("state", {"ok": 20, "worn": 20})
    shown = sumsep("data show OpenML:007").stdout
    for fact in ("pumps, version 3", "Lab A, Lab B", "Public", "openml.org/d/7", "Left out"):
        assert fact in shown
    assert X.kind.cat.categories.tolist() == ["a", "b"] and service.seen == [DESCRIPTION, FILE]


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
    assert service.seen == [DESCRIPTION, FILE]


def test_a_sparse_set_has_its_first_class_where_a_row_leaves_the_class_out(service):
    rows = "{1 2.5}\n{0 ok,2 y}\n{}\n{0 ok,1 ?}\n{0 ?,1 9}\n"
    service.publish(f"{HEADER}@attribute kind {{x,y}}\n@data\n{rows}", format="Sparse_ARFF")
    X, y = load_dataset("openml:7")
    assert y.tolist() == ["worn", "ok", "worn", "ok"]
    assert X.fillna({"flow": -9}).to_dict("list") == {"flow": [2.5, 0, 0, -9], "kind": [*"xyxx"]}


def test_dates_text_and_infinity(service):
    more = "@attribute built date 'dd/MM/yyyy'\n@attribute maker string\n@data\n"
    service.publish(f"{HEADER}{more}ok,Infinity,01/02/2020,NA\nworn,1,?,'01'\n")
    X, _ = load_dataset("openml:7")
    assert X.built[0] == pd.Timestamp("2020-02-01") and X.maker.tolist() == ["NA", "01"]
    assert X.flow.isna().tolist() == [True, False]


@pytest.mark.parametrize("ignored", [["kind", "note"], "kind,note", '"kind","note"'])
def test_the_row_id_and_ignored_columns_are_no_features(service, ignored):
    more = "".join(f"@attribute {name} numeric\n" for name in ("serial", "kind", "note"))
    arff = f"{HEADER}{more}@data\nok,1,2,3,4\nworn,5,6,7,8\n"
    service.publish(arff, row_id_attribute="serial", ignore_attribute=ignored)
    assert load_dataset("openml:7")[0].to_dict("list") == {"flow": [1, 5]}


def test_a_copy_without_an_md5_is_fetched_again_unless_there_is_a_mirror(service, monkeypatch):
    load_dataset("openml:7")
    old = pd.read_parquet(cached := "cache/data/openml/7.parquet")
    old["state"] = old["state"].iloc[[0] * len(old)].array
    del old.attrs["md5"]
    old.to_parquet(cached)
    with monkeypatch.context() as patch:
        patch.setattr(downloads, "mirror", REAL_MIRROR)
        assert load_dataset("openml:7")[1].nunique() == 1
    assert load_dataset("openml:7")[1].nunique() == 2 and len(service.seen) == 4


FAULTS = [
    (DESCRIPTION, "overloaded", "high server load"),
    (DESCRIPTION, "gateway", "HTTP 504"),
    (DESCRIPTION, "short", "cut short"),
    (DESCRIPTION, "other", "not OpenML's"),
    (FILE, "short", "cut short"),
    (FILE, "stalled", "stalled"),
    (FILE, "ends early", "not the published MD5"),
    (FILE, "other", "not the published MD5"),
]


@pytest.mark.parametrize(("path", "fault", "cause"), FAULTS)
def test_a_bad_reply_is_named_is_not_cached_and_is_tried_again(
    service, monkeypatch, path, fault, cause
):
    monkeypatch.setattr(downloads, "SILENCE_SECONDS", 0.5 if fault == "stalled" else 15)
    monkeypatch.setattr(downloads, "ROUNDS", 2)
    service.faults[path] = [fault] * 3
    said = sumsep("data show openml:7", status=1).stderr
    assert cause in said and "Try later" in said and not list(Path().rglob("*.parquet"))
    assert len(load_dataset("openml:7")[1]) == 40 and service.seen.count(path) == 4


@pytest.mark.parametrize("number", ["", "0", "-1", "1.5", "iris", "9" * 20])
def test_an_impossible_id_is_refused_before_any_run(service, number):
    assert "openml:31" in sumsep(f"run liver openml:{number} --model lda", status=2).stderr
    assert not service.seen and not Path("results").exists()


@pytest.mark.parametrize(
    ("code", "message"), [(111, "Unknown dataset"), (112, "No access granted")]
)
def test_a_set_that_openml_does_not_give_out_is_asked_for_once(service, code, message):
    service.replies[DESCRIPTION] = error(code, message)
    assert f"{message}. Check the number" in sumsep("run openml:7 --model lda", status=2).stderr
    assert service.seen == [DESCRIPTION]


@pytest.mark.parametrize(
    ("published", "message", "is_downloaded"),
    [
        ({"default_target_attribute": None}, "0 default targets", False),
        ({"default_target_attribute": "state,kind"}, "2 default targets", False),
        ({"default_target_attribute": "gone"}, "no column of its file", True),
        ({"arff": PUMPS + "ok,1\n"}, "line 47 is not valid ARFF", True),
        ({"arff": PUMPS * 9}, "Choose another set", True),
    ],
)
def test_a_set_that_cannot_be_used_is_refused(
    service, monkeypatch, published, message, is_downloaded
):
    monkeypatch.setattr(opening, "MAX_BYTES", 2000)
    service.publish(**published)
    assert message in sumsep("run openml:7 --model lda", status=2).stderr
    assert service.seen.count(FILE) == is_downloaded and not list(Path().rglob("*.parquet"))

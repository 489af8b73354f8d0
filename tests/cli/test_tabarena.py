"""Runs on TabArena, from a made-up mirror and from a local server that answers as OpenML does."""

import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import roc_auc_score, root_mean_squared_error

from sumsep_cli.bench.analysis.tabarena import published
from sumsep_cli.datasets.catalogue import downloads, openml
from sumsep_cli.datasets.catalogue.entries import tabarena_entries
from tests.user_table import sumsep

BLOOD, CONCRETE = (
    "tabarena/blood-transfusion-service-center",
    "tabarena/concrete_compressive_strength",
)
AGAINST = "--model glm --against tabarena --jobs 1"


def made_up(name):
    """A table of the real one's shape, on which a linear model is in the middle of the field."""
    entry, rng = tabarena_entries()[name], np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(entry.rows, entry.features)).round(3)).add_prefix("x")
    noise = rng.normal(size=entry.rows)
    if entry.metric == "rmse":
        table[entry.target] = (table.x0 + published().loc[name].median() * noise).round(3)
    else:
        table[entry.target] = pd.Categorical(np.where(table.x0 + 1.45 * noise > 0, "yes", "no"))
    return table.assign(tabarena_fold=rng.integers(3, size=entry.rows))


@pytest.fixture(autouse=True)
def small_mirror(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SUMSEP_MIRROR", str(tmp_path / "mirror"))
    monkeypatch.setenv("SUMSEP_CACHE", str(tmp_path / "cache"))
    Path("mirror/tabarena").mkdir(parents=True)
    for name in (BLOOD, CONCRETE):
        made_up(name).to_parquet(f"mirror/{name}.parquet")


def run(flags):
    return json.loads(sumsep(f"run {flags} --format json").stdout)


def test_the_split_the_metric_and_the_rank_are_tabarenas():
    for name, found in zip((BLOOD, CONCRETE), run(f"{BLOOD} {CONCRETE} {AGAINST}"), strict=True):
        X = made_up(name)
        test, y = X.pop("tabarena_fold") == 0, X.pop(X.columns[-1])
        if name == BLOOD:
            model = LogisticRegression(C=1e4).fit(X[~test], y[~test])
            error = 1 - roc_auc_score(y[test], model.decision_function(X[test]))
        else:
            model = LinearRegression().fit(X[~test], y[~test])
            error = root_mean_squared_error(y[test], model.predict(X[test]))
        assert found["tabarena_error"] == pytest.approx(error, rel=2e-3)
        assert found["rank"] == 1 + (published().loc[name] < found["tabarena_error"]).sum()
        assert (found["rank_of"], found["runs"], found["source"]) == (63, 1, "mirror")


def test_the_field_is_the_published_one(mirror):
    theirs = pd.read_csv(mirror / "tabarena/published.csv").query("regime == 'default'")
    theirs = theirs[theirs.method == "CatBoost"].set_index("dataset").error
    ours = published()["CatBoost (default)"].rename(lambda name: name.removeprefix("tabarena/"))
    assert published().shape == (41, 62) and np.allclose(ours, theirs[ours.index], rtol=1e-6)
    [found] = run(f"{CONCRETE} {AGAINST}")
    assert found["rank"] > 55


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        *((f"{BLOOD} --{flag}", "one split") for flag in ("folds 10", "protocol cv", "splits 2")),
        *((f"{BLOOD} --{flag}", "one split") for flag in ("missing drop", "group x0", "repeats 3")),
        (f"{BLOOD} --metric error", "metric for"),
        (f"{BLOOD} --train-size 50", "all training rows"),
        ("liver", "no results on"),
        ("tabarena/concrete", "Did you mean"),
    ],
)
def test_other_splits_or_metrics_are_refused(flags, message):
    assert message in sumsep(f"run {flags} {AGAINST}", 2).stderr and not Path("results").exists()


def test_another_table_under_its_name_is_not_ranked():
    made_up(BLOOD)[:100].to_parquet(f"mirror/{BLOOD}.parquet")
    assert "is not TabArena's table" in sumsep(f"run {BLOOD} {AGAINST}", 1).stderr


def test_the_exhibit_resumes_and_has_mean_ranks_and_a_picture():
    study = "layout: tabarena\nprotocol: {kind: official, missing: keep}\nmethods: [glm]\n"
    Path("s.yaml").write_text(f"{study}datasets: [{BLOOD}, {CONCRETE}, tabarena/churn]")
    ranks = [found["rank"] for found in run(f"{BLOOD} {CONCRETE} {AGAINST} --plot p.png")]
    done = sumsep("reproduce s.yaml --jobs 1", 1)
    assert "2 of 2 runs are already stored" in done.stderr and "churn is unavailable" in done.stderr
    [line] = (line for line in done.stdout.splitlines() if line.startswith("glm "))
    assert f" {np.mean(ranks):.1f} " in line and " to " in line
    assert "tables and splits: mirror" in done.stdout and Path("results/s/s-time.png").is_file()
    Path("s.yaml").write_text(f"layout: tabarena\nmethods: [glm]\ndatasets: [{BLOOD}]")
    assert "own tables under the protocol" in sumsep("reproduce s.yaml", 2).stderr


def arff(frame):
    def kind(column):
        return "NUMERIC" if column.dtype.kind in "if" else "{" + ",".join(sorted({*column})) + "}"

    head = "".join(f"@ATTRIBUTE {name} {kind(column)}\n" for name, column in frame.items())
    return f"@RELATION r\n{head}@DATA\n{frame.to_csv(index=False, header=False)}".encode()


def replies_for(name, address):
    table, entry = made_up(name), tabarena_entries()[name]
    folds = table.pop("tabarena_fold").to_numpy()
    splits = pd.DataFrame(
        ("TEST" if own == fold else "TRAIN", row, repeat, fold)
        for repeat in (0, 1)
        for fold in range(3)
        for row, own in enumerate(np.roll(folds, repeat))
    ).set_axis(["type", "rowid", "repeat", "fold"], axis=1)
    procedure = {"type": "crossvalidation", "data_splits_url": f"{address}/splits.arff"}
    inputs = [
        {"name": "source_data", "data_set": {"data_set_id": "7", "target_feature": entry.target}},
        {"name": "estimation_procedure", "estimation_procedure": procedure},
    ]
    about = {"url": f"{address}/7.arff", "md5_checksum": hashlib.md5(arff(table)).hexdigest()}
    return {
        f"/task/{entry.openml_task}": json.dumps({"task": {"input": inputs}}).encode(),
        "/data/7": json.dumps({"data_set_description": about}).encode(),
        "/7.arff": arff(table),
        "/splits.arff": arff(splits),
    }


@pytest.mark.parametrize("name", [BLOOD, CONCRETE])
def test_without_a_mirror_the_table_and_split_are_those_of_openmls_task(name, monkeypatch):
    class OpenML(BaseHTTPRequestHandler):
        def do_GET(self):
            unknown = b'{"error": {"code": "151", "message": "Unknown task"}}'
            self.send_response(200 if self.path in replies else 412)
            self.end_headers()
            self.wfile.write(replies.get(self.path, unknown))

        def log_message(self, *arguments):
            pass

    [mirrored] = run(f"{name} {AGAINST}")
    monkeypatch.delenv("SUMSEP_MIRROR")
    monkeypatch.setattr(downloads, "PAUSE_SECONDS", 0)
    with ThreadingHTTPServer(("127.0.0.1", 0), OpenML) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setattr(openml, "API", f"http://127.0.0.1:{server.server_port}")
        replies = replies_for(name, openml.API)
        sumsep(f"data fetch {name} --to other")
        assert "Unknown task" in sumsep(f"run tabarena/churn {AGAINST}", 2).stderr
        server.shutdown()
    [cached] = run(f"{name} {AGAINST}")
    monkeypatch.setenv("SUMSEP_MIRROR", "other")
    for found in (cached, *run(f"{name} {AGAINST}")):
        assert found["source"] == "OpenML" and found["mean"] == pytest.approx(mirrored["mean"])

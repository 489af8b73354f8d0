import hashlib
import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from sumsep_cli.bench.running.jobs import Job
from sumsep_cli.bench.running.keys import method_key
from sumsep_cli.bench.running.runner import run_missing
from sumsep_cli.bench.running.store import Store
from sumsep_cli.datasets.dataset import Dataset
from sumsep_cli.datasets.loading import open_dataset
from sumsep_cli.evaluation.dataset_splits import Splits
from sumsep_cli.evaluation.methods.method import MethodSpec, build_method
from sumsep_cli.evaluation.protocol import Protocol
from sumsep_cli.tables.labelled import LabelledRows

# Method.run_identity must give what the first release had as Method.identity, at every size.
RELEASED = json.loads((Path(__file__).with_name("fixtures") / "identities-1.json").read_text())
SIZES = [(n, d) for n in (2, 30, 134, 135, 1999, 2000, 5000) for d in (1, 2, 3, 4, 5, 60, 4000)]


def with_family(method, **parts):
    return replace(method, family=replace(method.family, **parts))


def splits_of(X, **protocol):
    table = LabelledRows.from_labels(X, np.arange(len(X)) % 2)
    return Splits(Dataset("set", "set", "digest", table), Protocol(**protocol))


@pytest.mark.parametrize(("spec", "identity"), RELEASED)
def test_runs_of_the_first_release_keep_their_keys(spec, identity):
    method = with_family(build_method(MethodSpec(**spec)), revision=json.loads(identity)[1])
    # Garcke's two regularisers have since got wider grids on small tables.
    widened = method.model == "sumsep" and method.params.get("reg") != "product"
    small = [
        (n, d) for n, d in SIZES if widened and n < 2000 and (d <= 2 or (n <= 1000 and d <= 40))
    ]
    assert [size for size in SIZES if method_key(method, size) != identity] == small


@pytest.mark.parametrize("model", ["sumsep", "svm", "qda"])
def test_a_key_changes_with_the_runs_own_grid_and_with_no_other(model):
    method = build_method(MethodSpec(model=model))

    def edited(params, n_rows, n_features):
        grid = method.family.grid(params, n_rows, n_features)
        return {n: v[::-1] for n, v in grid.items()} if n_features == 2 and n_rows >= 2000 else grid

    for rows, changes in ((3000, True), (300, False)):
        splits = splits_of(np.zeros((rows, 2)))
        keys = {Job(splits, one, 0).key for one in (method, with_family(method, grid=edited))}
        assert len(keys) == 1 + changes


@pytest.mark.parametrize("protocol", [{}, {"scale": "all"}, {"raw": True}, {"kind": "splits"}])
def test_the_size_in_the_key_is_that_of_the_training_part(protocol):
    kinds = {"rare": ["a", "b"] * 11 + ["c"], "many": list("abcd") * 5 + list("efg"), "one": "a"}
    X = (
        pd.DataFrame(kinds)
        .astype("category")
        .assign(number=np.arange(23.0), day=pd.date_range("2020", periods=23))
    )
    splits = splits_of(X, splits=10, **protocol)
    assert [splits.training_size(i) for i in range(10)] == [one.train.X.shape for one in splits]


def test_line_ends_change_no_key_and_lose_no_run_of_the_first_release(tmp_path):
    def method(line_end):
        code = b"from sklearn.naive_bayes import GaussianNB as Bayes" + line_end
        (tmp_path / "line_ends.py").write_bytes(code)
        return build_method(MethodSpec(model="line_ends:Bayes"), tmp_path), code

    splits = Splits(open_dataset("liver"), Protocol(splits=2))
    windows, code = method(b"\r\n")
    released = with_family(windows, revision=hashlib.sha256(code).hexdigest(), former_revision=None)
    with Store(tmp_path) as store:
        made = [run_missing([(splits, m)], store, 1) for m in (released, windows, method(b"\n")[0])]
    assert made == [2, 0, 0]

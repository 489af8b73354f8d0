import hashlib
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat
from sklearn.preprocessing import MinMaxScaler

from sumsep_cli import load_splits
from sumsep_cli.datasets.catalogue import entries as catalogue
from sumsep_cli.datasets.dataset import Dataset
from sumsep_cli.datasets.loading import open_dataset
from sumsep_cli.errors import InputError, UnavailableError
from sumsep_cli.evaluation.dataset_splits import Splits
from sumsep_cli.evaluation.preparation import prepare
from sumsep_cli.evaluation.protocol import Protocol
from sumsep_cli.tables.labelled import LabelledRows


def dataset_of(X, labels):
    table = LabelledRows.from_labels(X, labels)
    return Dataset("t", "t", table.digest(), table)


def splits_of(name, **settings):
    return Splits(open_dataset(name), Protocol(**settings))


@pytest.mark.parametrize("seed", range(1, 9))
def test_folds_are_a_stratified_partition(seed):
    random = np.random.default_rng(seed)
    y = random.permutation(np.arange(3).repeat(random.integers(2, 40, 3)))
    folds = int(random.integers(2, 7))
    splits = Splits(dataset_of(random.random((len(y), 2)), y), Protocol(folds=folds, seed=seed))
    parts = [splits.rows(index)[1:] for index in range(folds, 2 * folds)]
    assert sorted(np.concatenate([test for _, test in parts])) == list(range(len(y)))
    for train, test in parts:
        assert sorted([*train, *test]) == list(range(len(y)))
    counts = np.array([np.bincount(y[test], minlength=3) for _, test in parts])
    assert np.ptp(counts, axis=0).max() <= 1
    assert np.ptp(counts.sum(axis=1)) <= 1
    assert {splits.group(index) for index in range(folds, 2 * folds)} == {1}


@pytest.mark.parametrize("name", ["liver", "spirals"])
def test_a_run_does_not_depend_on_how_many_there_are(name):
    full, few = splits_of(name), splits_of(name, repeats=2, splits=13)
    assert (len(full), len(few)) == (100, 13)
    assert full.key(12) == few.key(12)
    np.testing.assert_array_equal(full[12].train.X, few[12].train.X)
    assert not np.array_equal(full[12].test.X, full[2].test.X)


def test_whatever_changes_a_run_changes_its_key():
    changes = [{}, {"seed": 1}, {"folds": 5}, {"kind": "splits"}, {"missing": "keep"}]
    changes += [{"scale": "all"}, {"raw": True}]
    keys = {splits_of("cancer", **change).key(i) for change in changes for i in (0, 1)}
    assert len(keys) == 2 * len(changes)


def test_rows_do_not_drift():
    """Stored runs rest on these: a change needs a new REVISION."""
    assert splits_of("liver").rows(3)[2][:5].tolist() == [17, 68, 69, 71, 84]
    assert splits_of("liver", kind="splits").rows(3)[2][:5].tolist() == [1, 2, 3, 5, 6]
    assert splits_of("circle", raw=True)[3].train.X.iloc[0, 0] == pytest.approx(0.41422579)


def test_generated_sets_draw_200_and_1000_rows():
    splits = splits_of("twonorm")
    assert (splits[0].train.X.shape, splits[0].test.X.shape) == ((200, 20), (1000, 20))
    assert splits.test_to_train == 0


def test_random_splits_have_the_catalogue_sizes_or_two_thirds(mirror):
    splits = splits_of("raetsch/twonorm", kind="splits")
    assert (len(splits), len(splits[5].train.task.y), len(splits[5].test.task.y)) == (
        100,
        400,
        7000,
    )
    assert splits.test_to_train == 17.5
    assert np.bincount(splits_of("liver", kind="splits")[0].train.task.y).tolist() == [97, 133]


def test_image_has_twenty_splits(mirror):
    assert len(splits_of("image", kind="splits")) == 20


def test_scaling_agrees_with_scikit_learn():
    raw, prepared = splits_of("liver", raw=True)[4], splits_of("liver")[4]
    scaler = MinMaxScaler(clip=True).fit(raw.train.X)
    np.testing.assert_allclose(prepared.train.X, scaler.transform(raw.train.X), atol=1e-12)
    np.testing.assert_allclose(prepared.test.X, scaler.transform(raw.test.X), atol=1e-12)


@pytest.mark.parametrize(("scale", "unchanged"), [("train", True), ("all", False)])
def test_test_rows_influence_the_preparation_only_when_asked(scale, unchanged):
    X = pd.DataFrame({"a": np.arange(30.0), "b": pd.Categorical([*"uv"] * 15, [*"uvw"])})
    before = Splits(dataset_of(X, np.arange(30) % 2), Protocol(scale=scale))
    X.iloc[before.rows(0)[2]] = [1e9, "w"]
    after = Splits(dataset_of(X, np.arange(30) % 2), Protocol(scale=scale))
    assert np.array_equal(before[0].train.X, after[0].train.X) == unchanged
    assert after[0].test.X[:, 0].tolist() == [1, 1, 1]


def test_categories_become_binary_attributes():
    X = pd.DataFrame({"two": [*"nyynq", None], "three": [*"abccq", None]}, dtype="category")
    expected = [
        [0, 1, 0, 0],
        [1, 0, 1, 0],
        [1, 0, 0, 1],
        [0, 0, 0, 1],
        [0.5, 0.25, 0.25, 0.5],  # unseen
        [np.nan] * 4,
    ]
    np.testing.assert_array_equal(prepare(X, np.arange(4)), expected)


@pytest.mark.parametrize(
    "values",
    [[3, 3, 3, 3], [1, 1 + 2e-16, 1, 1], [0, 1e-16, -1e-16, 0], [2, 2, 2, 9], [np.nan] * 3 + [1]],
)
def test_a_column_that_is_constant_in_training_is_zero(values):
    assert prepare(pd.DataFrame({"a": values}, dtype=float), np.arange(3)).tolist() == [[0]] * 4


def test_the_widest_range_does_not_overflow():
    X = pd.DataFrame({"a": [-1.7e308, 0, 1.7e308]})
    assert prepare(X, np.arange(3)).ravel().tolist() == [0, 0.5, 1]


def test_incomplete_rows_are_dropped_with_a_note_or_kept():
    dropped, kept = splits_of("cancer"), splits_of("cancer", missing="keep")
    assert "dropped 16 of 699 rows" in dropped.notes[0]
    assert len(dropped[0].train.task.y) + len(dropped[0].test.task.y) == 683
    assert np.isnan(np.vstack([kept[0].train.X, kept[0].test.X])).sum() == 16
    assert kept.notes == []


def test_a_class_smaller_than_the_folds_runs_with_a_note():
    splits = Splits(dataset_of(np.eye(40), np.arange(40) < 3), Protocol(repeats=1))
    assert "only 3 rows" in splits.notes[0]
    assert all(split.train.task.y.sum() >= 2 and len(split.test.task.y) == 4 for split in splits)


@pytest.mark.parametrize(
    ("X", "labels", "message"),
    [
        (np.eye(12), "a" * 11 + "b", "class 'b' has one row"),
        (np.eye(4), "aabb", "Lower --folds"),
        (np.array([[1], [2], [np.nan], [np.nan]]), "aabb", "no complete row.*--missing keep"),
    ],
)
def test_too_few_rows_are_refused(X, labels, message):
    with pytest.raises(InputError, match=message):
        Splits(dataset_of(X, list(labels)), Protocol())


@pytest.mark.parametrize(
    "setting",
    [{"folds": 1}, {"repeats": 0}, {"splits": 0}, {"splits": 101}, {"seed": -1}, {"scale": "al"}],
)
def test_bad_settings_are_refused(setting):
    with pytest.raises(InputError, match=f"--{next(iter(setting))}"):
        splits_of("liver", **setting)


def test_load_splits_gives_the_same_runs_in_the_sets_own_labels():
    runs = list(load_splits("cancer", splits=3, seed=2))
    split = splits_of("cancer", seed=2)[2]
    assert len(runs) == 3
    np.testing.assert_array_equal(runs[2][2], split.test.X)
    np.testing.assert_array_equal(runs[2][1] == "malignant", split.train.task.y)


@pytest.fixture
def official_file(tmp_path, monkeypatch):
    """A file in the layout of Rätsch's: distinct rows, and indices from 1 that may repeat."""
    heart = {
        "x": np.arange(10.0).reshape(5, 2),
        "t": np.array([[-1.0], [1], [-1], [1], [1]]),
        "train": np.array([[1, 2, 2, 3], [5, 4, 3, 1]], dtype=np.uint16),
        "test": np.array([[4, 5, 5], [2, 2, 1]], dtype=np.uint16),
    }
    path = tmp_path / catalogue.OFFICIAL_FILE
    path.parent.mkdir()
    savemat(
        path, {"heart": heart, "banana": heart, "benchmarks": np.array(["heart"], dtype=object)}
    )
    source = catalogue.sources()[catalogue.OFFICIAL_FILE]
    source = replace(source, sha256=hashlib.sha256(path.read_bytes()).hexdigest())
    monkeypatch.setitem(catalogue.sources(), source.path, source)
    monkeypatch.setenv("SUMSEP_MIRROR", str(tmp_path))


def test_official_splits_follow_the_file(official_file):
    splits = Splits(open_dataset("heart", official=True), Protocol("official", raw=True))
    assert (len(splits), splits.dataset.classes) == (2, (-1, 1))
    assert splits[0].train.X["x1"].tolist() == [0, 2, 2, 4]
    assert splits[1].test.X["x2"].tolist() == [3, 3, 1]
    assert splits[1].test.task.y.tolist() == [1, 1, 0]


def test_the_official_file_is_a_second_source_of_the_pooled_table(official_file):
    dataset = open_dataset("banana")
    assert dataset.table.X["x1"].tolist() == [0, 2, 2, 4, 6, 8, 8]
    assert dataset.table.labels.tolist() == [-1, 1, 1, -1, 1, 1, 1]
    assert "another order" in dataset.notes[0]


def test_official_splits_are_only_for_raetschs_sets():
    with pytest.raises(InputError, match="Write raetsch/twonorm"):
        splits_of("twonorm", kind="official")
    with pytest.raises(UnavailableError, match=r"benchmarks\.mat"):
        open_dataset("raetsch/twonorm", official=True)

import hashlib
import pickle
from collections import Counter

import numpy as np
import pandas as pd
import pytest

from sumsep_cli import load_dataset
from sumsep_cli.datasets.catalogue import entries as catalogue
from sumsep_cli.datasets.catalogue.downloads import fetch
from sumsep_cli.datasets.loading import open_dataset
from sumsep_cli.errors import InputError

ENTRIES = catalogue.entries()
SHIPPED = [name for name, entry in ENTRIES.items() if entry.availability == "shipped"]


def test_the_collections_are_complete():
    sizes = Counter(name.partition("/")[0] for name in ENTRIES if name != "meyer/credit_onehot")
    assert sizes == {"meyer": 21, "raetsch": 13, "uci": 4}
    assert sorted(map(catalogue.label, SHIPPED)) == ["cancer", "credit", "ionosphere", "liver"]


def test_every_source_belongs_to_a_set():
    used = {path for entry in ENTRIES.values() for path in (*entry.files, entry.equals) if path}
    assert used | {catalogue.OFFICIAL_FILE} == set(catalogue.sources())


@pytest.mark.parametrize("name", ENTRIES)
def test_a_set_has_the_recorded_rows_and_classes(name, request):
    entry = ENTRIES[name]
    if entry.availability == "download":
        request.getfixturevalue("mirror")
    X, y = load_dataset(name)
    assert X.shape == (entry.rows, entry.features)
    assert X.isna().any(axis=1).sum() == entry.incomplete_rows
    assert y.value_counts().to_dict() == entry.classes or (not entry.classes and y.nunique() == 2)
    assert {str(dtype) for dtype in X.dtypes} <= {"float64", "category"}


@pytest.mark.parametrize("name", SHIPPED)
def test_a_shipped_table_has_the_recorded_hash(name):
    (source,) = ENTRIES[name].sources
    assert hashlib.sha256(fetch(source)).hexdigest() == source.sha256


@pytest.mark.parametrize(
    ("name", "labels"),
    [
        ("meyer/cancer", {"2": "benign", "4": "malignant"}),
        ("meyer/credit", {"1": "good", "2": "bad"}),
        ("meyer/ionosphere", {"g": "good", "b": "bad"}),
        ("meyer/liver", {"1": 1, "2": 2}),
    ],
)
def test_a_shipped_table_equals_its_original(name, labels, mirror):
    original = mirror / ENTRIES[name].equals
    if not original.exists():
        pytest.skip(f"the mirror lacks {original.name}")
    X, y = load_dataset(name)
    theirs = Counter()
    for line in original.read_text().splitlines():
        *values, label = line.replace(",", " ").replace("?", "-99").split()
        theirs[*map(float, values[-X.shape[1] :]), labels[label]] += 1
    ours = Counter((*row, label) for row, label in zip(X.fillna(-99).to_numpy(), y, strict=True))
    assert ours == theirs


@pytest.mark.parametrize(
    ("name", "n_categorical"),
    [("heart1", 7), ("monks3", 6), ("promotergene", 57), ("credit_onehot", 13), ("heart", 0)],
)
def test_categories_are_typed_as_such(name, n_categorical, mirror):
    assert load_dataset(name)[0].select_dtypes("category").shape[1] == n_categorical


def test_raetschs_ringnorm_has_twice_meyers_offset(mirror):
    X, y = load_dataset("raetsch/ringnorm")
    narrow, wide = sorted((X[y == label] for label in (-1, 1)), key=lambda rows: rows.std().mean())
    offsets = (narrow.mean() - wide.mean()).abs() / narrow.std()
    assert offsets.mean() == pytest.approx(2 / np.sqrt(20), abs=0.03)
    assert (wide.std() / narrow.std()).mean() == pytest.approx(2, abs=0.05)


def test_monks3_has_six_contradictory_pairs(mirror):
    X, y = load_dataset("monks3")
    assert (y.groupby([X[name] for name in X], observed=True).nunique() == 2).sum() == 6


@pytest.mark.parametrize(
    ("given", "full", "label"),
    [
        ("LIVER", "meyer/liver", "liver"),
        ("titanic", "meyer/titanic", "titanic"),
        ("Raetsch/Titanic", "raetsch/titanic", "raetsch/titanic"),
        ("flare-solar", "raetsch/flare_solar", "flare_solar"),
        ("splice", "raetsch/splice", "splice"),
    ],
)
def test_names(given, full, label):
    assert catalogue.resolve(given) == full
    assert catalogue.label(full) == label


def test_a_misspelt_name_is_refused_with_the_nearest():
    with pytest.raises(InputError, match="Did you mean 'ionosphere'"):
        open_dataset("ionosfere")


@pytest.mark.parametrize(
    ("name", "digest"),
    [
        ("liver", "2de4e1dd14894f533841"),
        ("cancer", "bcd571ed518fbc412c26"),
        ("circle", "d9654d8df54e432a78e5"),
    ],
)
def test_digests_do_not_drift(name, digest):
    """A change here retires every stored run."""
    assert pickle.loads(pickle.dumps(open_dataset(name))).digest.startswith(digest)


def test_a_generated_set_takes_a_size_and_a_seed():
    X, y = load_dataset("twonorm", n_samples=31, seed=4)
    assert X.shape == (31, 20)
    assert sorted(y.value_counts()) == [15, 16]
    pd.testing.assert_frame_equal(X, load_dataset("twonorm", n_samples=31, seed=4)[0])
    assert not np.allclose(X, load_dataset("twonorm", n_samples=31, seed=5)[0])


@pytest.mark.parametrize(("name", "size"), [("liver", 10), ("circle", 0), ("circle", 2.5)])
def test_an_impossible_size_is_refused(name, size):
    with pytest.raises(InputError, match="n_samples"):
        load_dataset(name, n_samples=size)

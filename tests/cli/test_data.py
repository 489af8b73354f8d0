import hashlib
import io
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from sumsep_cli import load_dataset, load_splits
from sumsep_cli.bench.running.export import reopen_splits
from sumsep_cli.cli.main import main
from sumsep_cli.datasets.catalogue import entries as catalogue
from sumsep_cli.datasets.dataset import Dataset
from sumsep_cli.errors import InputError
from sumsep_cli.report.data_csv import frame_csv
from sumsep_cli.report.data_tables import columns_table
from sumsep_cli.report.render.table import to_terminal
from sumsep_cli.tables.labelled import LabelledRows

TABLE = "size;=1+1;kind\n" + "".join(f"{i},5;[red]{i % 3};{i % 2 * 2 - 1}\n" for i in range(20))


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("t.csv").write_text(TABLE)


def data(arguments, status=0):
    result = CliRunner().invoke(main, ["data", *arguments.split()], catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def test_list_names_every_set():
    listed = pd.read_csv(io.StringIO(data("list --format csv").stdout), index_col="name")
    assert list(listed.index) == list(catalogue.entries())
    assert listed.loc["meyer/liver"].tolist() == ["shipped", "CC BY 4.0", 345, 6, 2]
    assert len(json.loads(data("list --format json").stdout)) == len(listed)


def test_show_gives_credit_and_caveats_without_a_download():
    for name, entry in catalogue.entries().items():
        shown = " ".join(data(f"show {name}").stdout.split())
        facts = [entry.credit, *entry.caveats, *(source.sha256 for source in entry.sources)]
        assert all(fact in shown for fact in [*facts, "Recipe"])
    assert "selector" in data("show liver").stdout
    assert "stand-in" in data("show heart").stdout


def test_show_tells_how_a_file_is_read():
    lines = [" ".join(line.split()) for line in data("show t.csv --target 3").stdout.splitlines()]
    assert lines[-3:] == [
        "size number 0.5 to 19.5 0",
        "=1+1 category [red]0, [red]1, [red]2 0",
        "kind target -1 (10), 1 (10)",
    ]


def test_fetch_fills_a_mirror_and_goes_on_past_a_missing_file(monkeypatch, tmp_path):
    (source,) = catalogue.find_entry("sonar").sources
    copy = Path("old", source.path)
    copy.parent.mkdir(parents=True)
    copy.write_bytes(b"rows")
    source = catalogue.SourceFile(source.path, hashlib.sha256(b"rows").hexdigest(), source.urls)
    monkeypatch.setitem(catalogue.sources(), source.path, source)
    monkeypatch.setenv("SUMSEP_MIRROR", str(tmp_path / "old"))
    result = data("fetch diabetis sonar liver --to new", status=1)
    assert "pima-indians-diabetes.data" in result.stderr
    assert Path("new", source.path).read_bytes() == b"rows"
    assert "Nothing to download" in data("fetch liver circle").stderr


@pytest.mark.parametrize("name", ["cancer", "spirals"])
def test_an_exported_table_reads_back_exactly(name):
    data(f"export {name} -o out.csv")
    X, y = load_dataset("out.csv", target="class")
    pd.testing.assert_frame_equal(X, load_dataset(name)[0], check_exact=True)
    assert y.equals(load_dataset(name)[1])


def test_export_keeps_text_as_text():
    assert data("export t.csv --target kind").stdout.startswith("size,'=1+1,kind\n0.5,[red]0,-1\n")


def test_exported_splits_are_those_of_the_runs():
    data("export liver --splits --repeats 1 --folds 3 --seed 5")
    listed = json.loads(Path("liver-splits/splits.json").read_text())["splits"]
    for entry, run in zip(listed, load_splits("liver", repeats=1, folds=3, seed=5), strict=True):
        for part, X, y in (("train", *run[:2]), ("test", *run[2:])):
            rows = np.loadtxt(Path("liver-splits", entry[part]), delimiter=",", skiprows=1)
            np.testing.assert_array_equal(rows, np.column_stack([X, y]))


def test_a_shorter_export_leaves_no_stale_splits():
    data("export circle --splits 3 -o out")
    Path("out/predictions.csv").write_text("mine")
    data("export circle --splits 1 -o out")
    names = ["predictions.csv", "split-000-test.csv", "split-000-train.csv", "splits.json"]
    assert sorted(path.name for path in Path("out").iterdir()) == names


def test_splits_can_be_reopened_until_the_data_change():
    data("export t.csv --target kind --ignore size --splits 2 --raw -o out")
    manifest = Path("out/splits.json")
    assert list(reopen_splits(manifest)[1].test.X) == ["=1+1"]
    Path("t.csv").write_text(TABLE.replace("[red]0", "blue"))
    with pytest.raises(InputError, match="has changed"):
        reopen_splits(manifest)
    for text, message in [
        ('{"format": 2}', "format 2"),
        ('{"format"', "damaged"),
        ("[]", "damaged"),
    ]:
        manifest.write_text(text)
        with pytest.raises(InputError, match=message):
            reopen_splits(manifest)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("show livre", "Did you mean 'liver'"),
        ("fetch sonr", "Did you mean 'sonar'"),
        ("export liver --folds 5", "Add --splits"),
        ("export liver --splits --folds 1", "--folds must be from 2"),
        ("export liver --splits -o t.csv", "names a folder"),
        ("export liver --ignore mcv", "catalogue set"),
        ("export t.csv --target kind -o t.csv", "overwrite"),
    ],
)
def test_refusals(arguments, message):
    assert message in data(arguments, status=2).stderr
    assert Path("t.csv").read_text() == TABLE


def test_a_label_that_looks_like_a_formula_survives_an_export():
    Path("u.csv").write_text("x,y\n" + "".join(f"{i % 7},{'-+'[i % 2]}ve\n" for i in range(20)))
    data("export u.csv --target y -o out.csv")
    assert ",'-ve\n" in Path("out.csv").read_text()
    assert set(load_dataset("out.csv", target="y")[1]) == {"-ve", "+ve"}


def test_dates_are_described_hashed_and_written():
    seen = pd.to_datetime(["2024-03-01 00:00", None, "2024-01-02 10:30"]).as_unit("us")
    table = LabelledRows.from_labels(pd.DataFrame({"seen": seen}), [0, 1, 0])
    shown = to_terminal(columns_table(Dataset("t", "t", "", table)))
    assert "seen date 2024-01-02 10:30:00 to 2024-03-01 1" in " ".join(shown.split())
    assert frame_csv(table.X).splitlines()[1:] == ["2024-03-01 00:00:00", '""', str(seen[2])]
    later = LabelledRows.from_labels(table.X + pd.Timedelta(seconds=1), [0, 1, 0])
    assert later.digest() != table.digest()

from pathlib import Path

import pytest

from tests.user_table import fit, patients, sumsep

TABLE = patients()


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_name_picks_the_format():
    fit(TABLE)
    sumsep("plot model.json")
    sumsep("plot model.json -o pictures/model.PDF")
    assert Path("model.png").read_bytes().startswith(b"\x89PNG")
    assert Path("pictures/model.PDF").read_bytes().startswith(b"%PDF")
    assert ".png, .pdf or .svg" in sumsep("plot model.json -o model.doc", status=2).stderr


def test_a_pair_may_have_commas_in_its_names():
    fit(TABLE.rename(columns={"dose": "dose,mg"}))
    sumsep("plot model.json --pair dose,mg,ward --label ill -o pair.svg")
    picture = Path("pair.svg").read_text(encoding="utf-8")
    assert "Interaction alone" in picture and "outcome: higher values favour “ill”" in picture


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--pair dose", "two column names"),
        ("--pair dose,ward,age", "two column names"),
        ("--pair dose,wrad", "Did you mean 'ward'"),
        ("--pair dose,dose", "twice"),
        ("--pair dose,flat", "does not use the column 'flat'"),
        ("--label wel", "Did you mean 'well'"),
        ("-o model.json/model.png", "Cannot write"),
    ],
)
def test_wrong_names_are_refused(flags, message):
    fit(TABLE.assign(flat=1))
    assert message in sumsep(f"plot model.json {flags}", status=2).stderr
    assert not Path("model.png").exists()


def test_a_name_that_no_font_has_gets_a_note():
    fit(TABLE[["dose", "outcome"]].rename(columns={"dose": "dose\u0378"}))  # unassigned
    assert "No installed font has" in sumsep("plot model.json").stderr

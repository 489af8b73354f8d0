"""A column means what its own values and the flags say. Where that is unclear, it is refused."""

import io
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from sumsep_cli import SumSepRegressorCV, load_dataset, load_model
from tests.user_table import sumsep

INPUTS = Path(__file__).parents[1] / "inputs"
N = 120
A = np.random.default_rng(0).random(N).round(2)


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(encoding="utf-8", sep=",", **columns):
    columns = {"a": A, "y": (10 * A + np.arange(N) % 3).round(2)} | columns
    table = pd.DataFrame({name: np.resize(values, N) for name, values in columns.items()})
    table.to_csv("t.csv", index=False, encoding=encoding, sep=sep)


def fit(flags="", status=0, given=None):
    if given:
        shutil.copy(INPUTS / f"{given}.csv", "t.csv")
    return sumsep(f"fit t.csv --target y --no-cv --jobs 1 -o m.json {flags}", status).stderr


def column(name):
    return next(c for c in load_model("m.json").columns_ if c.name == name)


def predicted(file="t.csv"):
    return pd.read_csv(io.StringIO(sumsep(f"predict m.json {file}").stdout)).prediction


@pytest.mark.parametrize("flags", ["", "--ignore options"])
def test_a_list_in_one_column_leaves_the_decimals_of_another_alone(flags):
    fit(flags, given="list_beside_decimals")
    assert predicted().mean() == pytest.approx(pd.read_csv("t.csv").y.mean(), rel=0.02)


def test_a_column_that_the_model_never_saw_has_no_say():
    write(day=[f"{d:02}/{m:02}/2023" for d in (3, 25) for m in range(1, 13)], size=["1.5", "2.25"])
    fit("--model sumsep --rank 1 --level 1 --lam 0.001")
    new = pd.DataFrame({"a": "0.500", "day": ["03/04/2023", "01/12/2023"], "size": "1.500"})
    new.to_csv("plain.csv", index=False)
    new.assign(tags="2,3", sent="12/30/2023").to_csv("more.csv", index=False)
    assert predicted("more.csv").tolist() == predicted("plain.csv").tolist()


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"c": ["1.234", "12.500", "999"]}, "--decimal"),
        ({"c": [f"{sign}{k}" for k in range(1, 30) for sign in "$¥"]}, "the column's unit"),
        ({"c": [f"{k}{sign}" for k in range(1, 30) for sign in ("%", "")]}, "the column's unit"),
        ({"c": [f"26/03/{year}" for year in range(38, 57)]}, "--last-year"),
        ({"y": [*map(str, range(100, 160)), *["nil"] * 60]}, "--zero"),
        ({"y": [*map(str, range(100, 160)), *["-"] * 60]}, "--zero"),
        ({"y": [*map(str, range(100, 215)), "10 - 20", "30 - 40"]}, "--na-strays"),
    ],
)
def test_two_readings_are_refused_with_the_flag_that_settles_them(columns, message):
    write(**columns)
    assert message in fit(status=2)
    assert not Path("m.json").exists()


@pytest.mark.parametrize(("flag", "mean"), [("--zero nil", 64.75), ("--na nil", 129.5)])
def test_a_flag_says_what_nil_means_in_a_target(flag, mean):
    write(y=[*map(str, range(100, 160)), *["nil"] * 60])
    fit(flag)
    assert predicted().mean() == pytest.approx(mean, rel=0.05)


def test_minutes_and_seconds_beside_hours():
    write(c=[*(f"{minutes}:59" for minutes in range(30, 60)), "1:00:00", "1:05:10"])
    fit("--model sumsep --rank 1 --level 1 --lam 0.001")
    assert (column("c").low, column("c").high) == (1859, 3910)


def test_numbers_with_one_unit():
    fit(given="units")
    assert column("power").rules.unit == "bhp"
    assert abs(predicted() - pd.read_csv("t.csv").y).mean() < 2
    write(c=[f"{45_120 + 997 * k:,} kms" for k in range(N)])
    assert load_dataset("t.csv", target="y")[0].c[0] == 45_120


def test_stray_values_get_one_refusal_and_one_flag():
    refusal = fit(status=2, given="stray_ranges")
    strays = pd.to_numeric(pd.read_csv("t.csv").area, errors="coerce").isna().sum()
    assert f"({strays} in all)" in refusal and "--na-strays" in refusal
    fit("--na-strays")
    assert column("area").has_missing and len(predicted()) == 400


@pytest.mark.parametrize(
    "codes",
    [["AA", "Aa", "aa"], [str(123456789012345678 + k) for k in range(3)], ["3.1", "3.10", "3.2"]],
)
def test_codes_that_differ_stay_apart(codes):
    write(c=codes)
    fit()
    assert sorted(column("c").categories) == sorted(codes)
    assert abs(predicted() - pd.read_csv("t.csv").y).mean() < 0.2


@pytest.mark.parametrize(
    ("encoding", "words"), [("cp1251", ["Москва", "да"]), ("gbk", ["北京", "上海"])]
)
def test_another_script_is_refused_with_its_line_until_its_encoding_is_given(encoding, words):
    write(encoding, c=words)
    assert "line 2 is not valid" in (refusal := fit(status=2)) and "--encoding" in refusal
    fit(f"--encoding {encoding} --model sumsep --rank 1 --level 1 --lam 0.001")
    assert set(column("c").categories) == set(words)


def test_one_stray_byte_does_not_respell_a_file():
    write(c=["Zürich", "Bern"])
    lines = Path("t.csv").read_bytes().splitlines(True)
    lines[40] = lines[40].replace(b"Bern", b"Gen\xe8ve")
    Path("t.csv").write_bytes(b"".join(lines))
    assert "line 41 is not valid utf-8" in fit(status=2)


def test_fields_that_ctrl_a_separates():
    write(sep="\x01")
    fit("--separator ctrl-a")
    assert column("a").high == A.max()


def test_a_duration_is_predicted_in_its_own_unit():
    fit(given="finishing_times")
    table = pd.read_csv("t.csv")
    times = pd.to_timedelta(table.y)
    in_python = SumSepRegressorCV(random_state=0).fit(table[["a"]], times).predict(table[["a"]])
    for found in (pd.to_timedelta(predicted()), pd.Series(in_python)):
        assert abs(found - times).mean() < times.std() / 3


@pytest.mark.parametrize(
    ("text", "rows"), [("name,a\nBolt,0.5\nNut,0.1\nAcme Records,\n", 3), ("a\n0.5\n\n0.1\n", 3)]
)
def test_every_new_row_gets_a_prediction(text, rows):
    write()
    fit()
    Path("new.csv").write_text(text)
    assert len(predicted("new.csv")) == rows

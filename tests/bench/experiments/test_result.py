import numpy as np
import pandas as pd
import pytest

from sumsep_cli.bench.experiments.result import read_result, write_result
from sumsep_cli.bench.experiments.verdicts import fallen, raise_verdicts, read_verdicts
from sumsep_cli.errors import InputError
from tests.made_up import result_of


@pytest.fixture
def result():
    names = ["=1+1", "'quoted", "NA", "-1", 'a,"b"', "007"]
    return result_of({name: dict.fromkeys(names, (100 / 3, np.nan)) for name in names})


def test_a_result_reads_back_whatever_its_names(result, tmp_path):
    write_result(result, tmp_path / "trial")
    again = read_result(tmp_path / "trial")
    assert again.blocks == result.blocks
    pd.testing.assert_frame_equal(again.runs[result.runs.columns], result.runs, atol=1e-3)
    assert ",=1+1" not in (tmp_path / "trial/runs.csv").read_text()


@pytest.mark.parametrize(
    ("name", "damage", "message"),
    [
        ("runs.csv", lambda text: text[: text.rindex("main")], "has 1 runs"),
        ("runs.csv", lambda text: "a,b\n1,2\n", "cannot be read"),
        ("runs.csv", lambda text: text.replace("{}", "{"), "cannot be read"),
        ("experiment.json", lambda text: text[:50], "cannot be read"),
        ("experiment.json", lambda text: text.replace('"format": 3', '"format": 4'), "newer"),
    ],
)
def test_damaged_files_are_refused(result, tmp_path, name, damage, message):
    write_result(result, tmp_path)
    (tmp_path / name).write_text(damage((tmp_path / name).read_text()))
    with pytest.raises(InputError, match=message):
        read_result(tmp_path)


def test_recorded_verdicts_rise_and_never_fall(tmp_path):
    a, b = ("set", "a"), ("set", "b")
    raise_verdicts(tmp_path, {a: "matches", b: "matches"})
    now = {a: "better", b: "worse"}
    raise_verdicts(tmp_path, now)
    assert read_verdicts(tmp_path) == {a: "better", b: "matches"}
    assert fallen(read_verdicts(tmp_path), now) == ["b on set fell from 'matches' to 'worse'"]

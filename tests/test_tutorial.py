"""docs/tutorial.md, run as it is written, and what its text says of the output."""

import re
from pathlib import Path

import pandas as pd
import pytest

from tests.test_examples import run_page


def test_the_tutorial_ends_in_a_judged_explained_and_exported_model(tmp_path, monkeypatch, capsys):
    pytest.importorskip("onnx")
    pytest.importorskip("onnxruntime")
    pytest.importorskip("sqlglot")
    pytest.importorskip("duckdb")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")
    shown = run_page("docs/tutorial.md", tmp_path)

    assert re.search(r"applicant_id +left out", shown) and "Positive class: 'bad'" in shown
    costs = dict(re.findall(r"threshold ([\d.]+): .* costs ([\d.]+)", capsys.readouterr().out))
    assert float(costs["0.17"]) < 0.8 * float(costs["0.5"])
    errors = re.findall(r"(?:Cross-validated|Test) error: ([\d.]+)%", shown)
    recalls = re.findall(r"^bad .* ([\d.]+)%$", shown, re.M)
    assert float(errors[0]) < float(errors[1]) and float(recalls[0]) < 60 < float(recalls[1])
    assert Path("curves.png").is_file() and Path("model.png").is_file()
    assert re.match(r"applicant_id,.*,contribution_3\n0\d{4},", Path("decisions.csv").read_text())

    curves, letters = pd.read_csv("curves.csv"), pd.read_csv("letters.csv")
    for column, sign in (("duration", 1), ("savings", -1), ("history", -1)):
        steps = sign * curves.effect[curves.column == column].diff().dropna()
        assert steps.min() > -1e-9 and steps.sum() > 0.2
    assert (letters.prediction == "bad").equals(letters.p_bad >= 0.17)
    assert letters.filter(like="contribution").min(axis=None) > 0

    assert "never falls as" in Path("card.html").read_text(encoding="utf-8")

    rmses = re.findall(r"RMSE: ([\d.]+).*\nAlways predicting the mean: ([\d.]+)", shown)
    assert len(rmses) == 3 and all(float(ours) < 0.9 * float(mean) for ours, mean in rmses)
    assert {"bmi", "s5"} <= set(pd.read_csv("progress.csv").reason_1)
    assert 80 < float(re.findall(r"90% intervals: ([\d.]+)%", shown)[0]) < 97
    assert Path("residuals.png").is_file()

    forecast = pd.read_csv("forecast.csv")
    assert abs(forecast.prediction - forecast.sales).mean() < 6
    assert forecast.value_2.str.contains("offer").any()

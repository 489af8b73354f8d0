import shutil
import subprocess

import numpy as np
import pytest

from sumsep_cli.report.comparison import metric_table
from sumsep_cli.report.render.table import Table, to_booktabs
from tests.made_up import result_of
from tests.report.under_protocol import under

STEADY, NOISY = np.array([1.0, 3.0] * 4), np.array([4.0, 0.5] * 4)
ROW = {"best": STEADY, "near": NOISY, "far_%": NOISY + 9, "broken": [1, np.nan] * 4}
RESULT = result_of({"[x] & y": ROW}, name="my_trial")


def cells(result, metric="error"):
    lines = to_booktabs(metric_table(result, metric)).splitlines()
    return [line.removesuffix(r"\\").split(" & ")[-1].strip() for line in lines if " & " in line]


def test_the_best_is_bold_and_its_ties_are_marked():
    assert cells(RESULT)[1:] == [
        r"\textbf{2.00 $\pm$ 1.07}",
        r"2.25 $\pm$ 1.87\rlap{$^\dagger$}",
        r"11.25 $\pm$ 1.87",
        "4 of 8 failed",
    ]
    assert cells(RESULT, "auc")[1].startswith(r"\textbf{0.980")


def test_ties_follow_the_test_that_suits_the_runs():
    result = result_of({"x": {"a": [1, 3] * 50, "b": [4, 2] * 50}})
    assert "dagger" not in cells(result)[2]
    assert "dagger" in cells(under("", result, test_to_train=1 / 9))[2]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs LaTeX")
def test_it_compiles_and_can_be_referred_to(tmp_path):
    long = Table("größe 1%", "#1", ["a", "b"], [["[x]", "*"]] * 50, rules={1, 45})
    body = to_booktabs(metric_table(RESULT)) + to_booktabs(long)
    preamble = r"\documentclass{article}\usepackage{booktabs}\begin{document}"
    (tmp_path / "paper.tex").write_text(preamble + body + r"\end{document}")
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "paper.tex"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    labels = (tmp_path / "paper.aux").read_text()
    assert labels.count(r"\newlabel") == 2
    assert r"\newlabel{tab:my_trial}" in labels

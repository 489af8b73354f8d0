import re

import numpy as np

from sumsep_cli.report.publish import Report
from sumsep_cli.report.render.page import page
from tests.made_up import result_of


def test_the_page_is_whole_escaped_and_flags_what_needs_a_look(tmp_path):
    row = {"sumsep-ll-local": [9] * 6, "<script>$\\x$": [1, 2, 3] * 2, "broken": [1, np.nan] * 3}
    result = result_of({"meyer/circle": row, "<i>.csv": row})
    ours = result.runs["method"] == "sumsep-ll-local"
    result.runs.loc[ours, ["params", "edge", "converged"]] = ['{"lam": 0.001}', "lam:low", False]
    html = page(Report.of(tmp_path, [result]).sections, [])

    assert "<script" not in html and "<i>" not in html
    assert "&lt;script&gt;" in html
    assert all(
        link.startswith(("#", "data:")) for link in re.findall(r'(?:src|href)="(.*?)"', html)
    )
    in_order = [
        "Reproduction verdicts",
        "+6.74",
        "mean rank",
        "Nemenyi",
        "Error against time",
        "<svg",
    ]
    in_order += ["lam:low (100%)", "6 failed, 12 unconverged", "ValueError: broke", "Provenance"]
    places = [html.index(part) for part in in_order]
    assert places == sorted(places)


def test_outdated_tables_go_and_other_files_stay(tmp_path):
    Report.of(tmp_path, [result_of({"x": {"a": [1, 2], "b": [2, 2]}})]).write(["trial"])
    (tmp_path / "trial/trial-notes.md").write_text("mine")
    assert (tmp_path / "trial/trial-tests.tex").exists()
    Report.of(tmp_path, [result_of({"x": {"a": [1, 2]}})]).write(["trial"])
    assert not (tmp_path / "trial/trial-tests.tex").exists()
    assert (tmp_path / "trial/trial-notes.md").read_text() == "mine"

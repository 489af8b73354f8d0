import re

import numpy as np

from sumsep_cli.report.publish import Report
from sumsep_cli.report.render.page import page
from tests.made_up import result_of
from tests.report.under_protocol import TEN_BY_TEN, under


def test_the_page_is_whole_escaped_and_flags_what_needs_a_look(tmp_path):
    row = {"sumsep-ll-local": [9] * 100, "<script>$\\x$": [1, 2] * 50, "broken": [1, np.nan] * 50}
    result = under(TEN_BY_TEN, result_of({"meyer/circle": row, "<i>.csv": row}))
    ours = result.runs["method"] == "sumsep-ll-local"
    result.runs.loc[ours, ["params", "edge", "converged"]] = ['{"lam": 0.001}', "lam:low", False]
    report = Report.of(tmp_path, [result])
    html = page(report.sections, report.claims)

    assert html.count("<script") == 1 and "<i>" not in html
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
    in_order += ["lam:low (100%)", "100 failed, 200 unconverged", "ValueError: broke", "Provenance"]
    places = [html.index(part) for part in in_order]
    assert places == sorted(places)

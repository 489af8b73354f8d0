import pytest

from sumsep_cli.report.publish import GENERATOR_TAG, Report
from tests.made_up import result_of
from tests.report.under_protocol import TEN_BY_TEN, under


@pytest.fixture
def report(tmp_path):
    row = {"svm": [2, 3] * 50, "lda": [4, 6] * 50}
    result = under(TEN_BY_TEN, result_of({"meyer/circle": row, "x": row}))
    report = Report.of(tmp_path, [result])
    report.write(report.names)
    return report


def test_a_clone_needs_only_the_pages_and_their_pictures(report, tmp_path):
    (tmp_path / "trial/trial.tex").write_text("stale")
    assert ["trial.tex" in problem for problem in report.mismatches(["trial"])] == [True]
    committed = ["claims.md", "trial/README.md", "trial/trial-ranks.png"]
    for path in set(tmp_path.rglob("*.*")) - {tmp_path / name for name in committed}:
        path.unlink()
    assert report.mismatches(["trial"]) == []
    for count, name in enumerate(committed[:2], 1):
        (tmp_path / name).write_text("stale")
        assert len(report.mismatches(["trial"])) == count
    for name in committed:
        (tmp_path / name).unlink()
    assert sum("is missing" in problem for problem in report.mismatches(["trial"])) == 3


def test_the_first_releases_pages_are_compared_once_they_are_rewritten(report, tmp_path):
    page = tmp_path / "report.html"
    page.write_text(page.read_text("utf-8").replace(GENERATOR_TAG, ""), "utf-8")
    assert report.from_older_version and report.mismatches(["trial"]) == []
    report.write(report.names)
    assert not report.from_older_version


def test_outdated_tables_go_and_other_files_stay(tmp_path):
    Report.of(tmp_path, [result_of({"x": {"a": [1, 2], "b": [2, 2]}})]).write(["trial"])
    (tmp_path / "trial/trial-notes.md").write_text("mine")
    assert (tmp_path / "trial/trial-tests.tex").exists()
    Report.of(tmp_path, [result_of({"x": {"a": [1, 2]}})]).write(["trial"])
    assert not (tmp_path / "trial/trial-tests.tex").exists()
    assert (tmp_path / "trial/trial-notes.md").read_text() == "mine"

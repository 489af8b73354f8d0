import csv
import shutil
import subprocess

import pytest

from sumsep_cli.report.render.table import Strong, Table, to_csv, to_latex, to_markdown, to_terminal

NAMES = ["<b>", "[red]", "a_b%", "$x$", "=1+1", "-1", r"\input{x}", "*&#~^|", "Rätsch 語 λ"]


@pytest.fixture
def table():
    rows = [[name, Strong(name)] for name in NAMES * 10]
    return Table("t", " ".join(NAMES), NAMES[:2], rows, NAMES[:3], rules={9, 18})


def test_terminal_markdown_and_csv_keep_every_cell(table):
    assert all(name in to_terminal(table) for name in NAMES)
    lines = [line for line in to_markdown(table).splitlines() if line.startswith("|")]
    assert [line.replace(r"\|", "").count("|") for line in lines] == [3] * 92
    cells = [row[0] for row in csv.reader(to_csv(table).splitlines())][1:10]
    assert cells == [name.replace("=", "'=") for name in NAMES]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
@pytest.mark.parametrize("preamble", ["", r"\usepackage{graphicx}"])
def test_latex_compiles_and_a_long_table_fits_its_pages(table, tmp_path, preamble):
    document = (
        rf"\documentclass{{article}}{preamble}\begin{{document}}{to_latex(table)}\end{{document}}"
    )
    (tmp_path / "t.tex").write_text(document)
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "t.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
    assert "Float too large" not in done.stdout

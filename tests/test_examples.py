"""The files in examples/ and the examples of the manual, run as they are written."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from sumsep_cli.cli.main import main

ROOT = Path(__file__).parents[1]
PAGES_WITH_EXAMPLES = ("your-data", "explanations", "data", "methods")


def execute(script, folder, interpreter=("sh", "-e")):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    # One job, because starting workers would take longer than these runs.
    env = os.environ | {"PATH": path, "LOKY_MAX_CPU_COUNT": "1"}
    done = subprocess.run(
        [*interpreter, "-c", script], cwd=folder, env=env, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def run_line(command, folder):
    if not command.startswith("sumsep"):
        return execute(command, folder)
    result = CliRunner().invoke(main, command.removeprefix("sumsep"))  # to save its imports
    assert result.exit_code == 0, result.output
    return result.stdout


def has_r_packages(script):
    [packages] = re.findall(r"^PACKAGES <- (.*)", script.read_text(), re.M)
    command = ["Rscript", "-e", f"find.package({packages})"]
    return shutil.which("Rscript") and subprocess.run(command, capture_output=True).returncode == 0


def code_blocks(page):
    return re.findall(r"^```(sh|python)\n(.*?)^```", (ROOT / page).read_text("utf-8"), re.M | re.S)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("kernel_ridge.py", r"circle +KernelRidge +3 +\d\.\d\d "),
        ("study.yaml", r"(?s)kernel ridge.*biopsies\.csv +6 +\d\.\d\d "),
        ("nearest_neighbour.awk", r"(?s)awk-nn +3 +([234]\d\.\d\d).*awk-nn +3 +\1.*lda"),
        ("meyer.R", r"(?s)r-mda.bruto +2 .*r-svm +2 +([1-4]\d\.\d\d).*r-svm +2 +\1.*r-fda.mars"),
    ],
)
def test_an_example_runs(tmp_path, monkeypatch, name, expected):
    if name.endswith(".R") and not has_r_packages(ROOT / "examples" / name):
        pytest.skip(f"needs R, with the packages that {name} names")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")
    shutil.copytree(ROOT / "examples", tmp_path, dirs_exist_ok=True)
    commands = re.findall(
        r"^(?:#   )?((?:sumsep|awk|Rscript) .*)", (tmp_path / name).read_text(), re.M
    )
    output = "".join(run_line(command, tmp_path) for command in commands)
    assert re.search(expected, output)


@pytest.mark.parametrize(
    "page", ["README.md", *(f"docs/{name}.md" for name in PAGES_WITH_EXAMPLES)]
)
def test_a_pages_examples_run_in_an_empty_folder(tmp_path, monkeypatch, capsys, page):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")
    assert re.search(r"\d", run_page(page, tmp_path) + capsys.readouterr().out)


def run_page(page, folder, skip=()):
    """Every block in order. One that has only sumsep's commands runs in this process."""
    output = ""
    for language, block in code_blocks(page):
        lines = block.replace("\\\n", "").splitlines()
        if block.startswith(skip):
            continue
        if language == "python":
            exec(block, {})
        elif all(line.startswith("sumsep") for line in lines):
            output += "".join(run_line(line, folder) for line in lines)
        else:
            output += execute(block, folder)
    return output


@pytest.mark.slow
def test_a_method_in_another_language_joins_a_table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")
    output = run_page("docs/comparing.md", tmp_path, skip=("import subprocess",))  # needs SLURM
    assert re.search(r"tabular.*threshold & 10 .*lda", " ".join(output.split()))


@pytest.mark.slow
def test_the_tutorial_ends_in_a_paper(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")
    page, has_latex = "docs/tutorial-study.md", shutil.which("pdflatex")
    output = run_page(page, tmp_path, skip=() if has_latex else ("pdflatex",))
    assert all(word in output for word in ("four folds by log loss", "shrink=0.9", "training rows"))
    standing = r"(?m)^(\w+) +Centroids +r-.* (\d+) of (\d+) +(\d+) +(\d+) +(\d+)$"
    found = {name: list(map(int, rest)) for name, *rest in re.findall(standing, output)}
    assert found["twonorm"][2] > 2 and found["ionosphere"][0] >= found["ionosphere"][1] - 2
    assert sum(row[3] for row in found.values()) > sum(row[2] + row[4] for row in found.values())
    assert Path("results/study/study-main-logloss-ranks.pdf").is_file()
    named = re.findall(r"(?:^\| `|--plot )([\w/.-]+)", (ROOT / page).read_text("utf-8"), re.M)
    assert len(named) == 8 and all(Path(name).is_file() for name in named)
    tables = Path("tables.tex").read_text()
    assert all(word in tables for word in ("toprule", "centroids-shrink=0.5", "training rows"))
    assert Path("paper.pdf").is_file() == bool(has_latex)

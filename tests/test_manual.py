"""What the manual names exists, and what it repeats from elsewhere is current."""

import re
import tomllib
from pathlib import Path

import click
import pytest
import yaml

import sumsep_cli
from docs.readme import garcke_table, tabarena_table
from sumsep_cli.cli.main import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
FLAGS_OF_OTHER_PROGRAMS = {"--host", "--port", "--nworkers", "--nthreads"}  # Dask's


def text(path):
    return (ROOT / path).read_text("utf-8")


def flags(command):
    context = click.Context(command)
    for parameter in command.get_params(context):
        yield from parameter.opts + parameter.secondary_opts
    if isinstance(command, click.Group):
        for name in command.list_commands(context):
            yield from flags(command.get_command(context, name))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text(page)):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", text(path).lower(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]


def test_the_flags_and_make_targets_in_the_manual_exist():
    manual = "".join(map(text, PAGES))
    assert set(re.findall(r"--[a-z][a-z-]+", manual)) - set(flags(main)) <= FLAGS_OF_OTHER_PROGRAMS
    targets = set(re.findall(r"(?m)(?:^|`)make ([a-z-]+)(?:`| +#)", manual))
    assert "run" in targets and targets <= set(re.findall(r"(?m)^([a-z-]+):", text("Makefile")))


def test_the_pages_that_the_code_names_exist():
    code = "".join(map(text, ROOT.glob("sumsep_cli/**/*.py")))
    named = {ROOT / name for name in re.findall(r"docs/[\w-]+\.md", code)}
    assert named and named <= set(PAGES)


def test_the_reference_has_every_public_name():
    found = re.findall(r"auto(?:class|function):: (\w+)", text("docs/reference.md"))
    assert sorted(found) == sorted(sumsep_cli.__all__)


@pytest.mark.parametrize("table", [garcke_table, tabarena_table])
def test_the_readmes_tables_are_those_of_the_committed_runs(table):
    assert table() in text("README.md"), "run `make readme`"


def test_the_extras_and_the_version_are_those_of_the_package():
    project = tomllib.loads(text("pyproject.toml"))["project"]
    extras = re.findall(r"(?m)^\| `(\w+)` \|", text("docs/installing.md"))
    assert sorted(extras) == sorted(project["optional-dependencies"])
    assert yaml.safe_load(text("CITATION.cff"))["version"] == sumsep_cli.__version__

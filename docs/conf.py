"""Sphinx's settings for `make docs`.

The source folder is the repository's root, so the pages' links work on the site as they do there.
"""

import re
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx

project = html_title = "sumsep"
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon", "sphinx_click"]
root_doc = "README"
include_patterns = [
    "README.md",
    "CHANGELOG.md",
    "docs/*.md",
    "results/claims.md",
    "results/*/README.md",
    "benchmarks/results/*.md",
]
exclude_patterns = [".*", "build", "results/own", "results/quick"]

default_role = "code"
myst_heading_anchors = 4
napoleon_use_ivar = True
strip_signature_backslash = True  # or attributes such as classes_ lose their last character
toc_object_entries_show_parents = "hide"
autodoc_typehints = "none"
smartquotes = False  # they would turn a flag's two hyphens into a dash
suppress_warnings = ["myst.header"]  # the pages of results start at the second level

html_theme = "furo"
html_show_copyright = html_copy_source = False
html_show_search_summary = False  # it fetches pages, which a browser refuses for local files


def add_navigation(app: Sphinx, name: str, source: list[str]) -> None:
    """The sidebar follows the README's table of pages. Pages of results are reached by links."""
    if name == root_doc:
        manual = source[0].split("## The manual")[1]
        for task, links in re.findall(r"(?m)^\| (.+?) \| (\[.+) \|$", manual):
            pages = "\n".join(re.findall(r"\((docs/[\w-]+)\.md\)", links))
            source[0] += f"\n```{{toctree}}\n:hidden:\n:caption: {task}\n\n{pages}\n```\n"
    elif name == "CHANGELOG":
        source[0] = f"---\norphan: true\n---\n{source[0]}"
    elif not name.startswith("docs/"):
        source[0] = f"---\norphan: true\n---\n# {name.removesuffix('/README')}\n\n{source[0]}"


def escape_fitted_names(app: Sphinx, *arguments: Any) -> None:
    """reStructuredText would take a name that ends in an underscore for a link."""
    lines = arguments[-1]
    lines[:] = [line.replace("(n_features_in_,)", r"(n_features_in\_,)") for line in lines]


def add_front_page(app: Sphinx, error: Exception | None) -> None:
    redirect = f'<meta http-equiv="refresh" content="0; url={root_doc}.html">\n'
    Path(app.outdir, "index.html").write_text(redirect, "utf-8")


def setup(app: Sphinx) -> None:
    app.connect("source-read", add_navigation)
    app.connect("autodoc-process-docstring", escape_fitted_names)
    app.connect("build-finished", add_front_page)

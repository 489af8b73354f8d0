"""The report as one HTML page that needs no other file, no script and no network."""

import re
from base64 import b64encode
from collections import Counter

from jinja2 import Environment, PackageLoader, StrictUndefined

from sumsep_cli.bench.analysis.published import VERDICTS, published
from sumsep_cli.bench.experiments.result import Result
from sumsep_cli.datasets.catalogue.entries import label
from sumsep_cli.report import diagnostics
from sumsep_cli.report.cells import mean_cell
from sumsep_cli.report.exhibits import Exhibit, Picture
from sumsep_cli.report.render.table import Strong, Table
from sumsep_cli.report.render.text import number


def page(
    sections: list[tuple[Result, list[Exhibit]]], claims: list[Table], images: bool = True
) -> str:
    environment = Environment(
        loader=PackageLoader("sumsep_cli.report.render", ""),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["number"] = number
    environment.filters["base64"] = lambda one: b64encode(one.png).decode() if images else ""
    environment.tests["picture"] = lambda exhibit: isinstance(exhibit, Picture)
    environment.tests["strong"] = lambda cell: isinstance(cell, Strong)
    results = [result for result, _ in sections]
    return environment.get_template("page.html").render(
        sections=sections,
        verdicts=[*_verdicts(results), *claims],
        quick=any(result.quick for result in results),
        diagnostics=diagnostics,
    )


def without_images(html: str) -> str:
    return re.sub(r"(?<=data:image/png;base64,)[\w+/=]+", "", html)


def _verdicts(results: list[Result]) -> list[Table]:
    """A count of the verdicts of each experiment, then the cells that are worse."""
    order = VERDICTS[::-1]
    header = ["experiment", *order, "sets unavailable"]
    counts = Table("verdicts", "Our mean errors against the published ones, in cells", header)
    header = ["experiment", "data set", "method", "our mean", "published mean", "diff.", "margin"]
    worse = Table("worse", "The cells that are worse", header, labels=3)
    for result in results:
        verdicts = result.verdicts()
        if verdicts:
            tally = Counter(verdicts.values())
            counts.add(result.name, *(str(tally[v]) for v in order), str(len(result.unavailable)))
        for key, verdict in verdicts.items():
            if verdict == "worse" and (paper := published(*key)):
                own = result.summaries()[key]
                figures = [number(paper.mean), number(paper.difference(own.mean), signed=True)]
                worse.add(
                    result.name,
                    label(own.dataset),
                    own.method,
                    mean_cell(own),
                    *figures,
                    number(paper.margin),
                )
    return [table for table in (counts, worse) if table.rows]

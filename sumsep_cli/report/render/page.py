"""HTML pages that need no other file and no network."""

import re
from base64 import b64encode
from typing import TYPE_CHECKING, Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from sumsep_cli.report.render.exhibits import Exhibit, Picture
from sumsep_cli.report.render.table import Strong, Table, Tied
from sumsep_cli.tasks.metrics import METRICS

if TYPE_CHECKING:
    from sumsep_cli.bench.experiments.result import Result


def page(
    sections: list[tuple["Result", list[Exhibit]]], claims: list[Table], images: bool = True
) -> str:
    from sumsep_cli.report.render import diagnostics

    quick = any(result.quick for result, _ in sections)
    parts = {"verdicts": claims, "quick": quick, "diagnostics": diagnostics, "metrics": METRICS}
    return rendered("report.html", images, title="sumsep report", sections=sections, **parts)


def rendered(template: str, images: bool = True, **values: Any) -> str:
    environment = Environment(
        loader=PackageLoader("sumsep_cli.report.render", ""),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["base64"] = lambda one: b64encode(one.png).decode() if images else ""
    environment.tests["picture"] = lambda exhibit: isinstance(exhibit, Picture)
    environment.tests["strong"] = lambda cell: isinstance(cell, Strong)
    environment.tests["tied"] = lambda cell: isinstance(cell, Tied)
    return environment.get_template(template).render(**values)


def without_images(html: str) -> str:
    return re.sub(r"(?<=data:image/png;base64,)[\w+/=]+", "", html)

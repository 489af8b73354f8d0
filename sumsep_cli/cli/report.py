"""sumsep report"""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from sumsep_cli.cli.console import note, out_option
from sumsep_cli.cli.method_options import known_metric
from sumsep_cli.errors import InputError

if TYPE_CHECKING:
    from sumsep_cli.report.render.table import Table

format_option = click.option(
    "--format",
    "fmt",
    type=click.Choice(["table", "md", "csv", "latex", "booktabs"]),
    default="table",
    show_default=True,
    help="How the main tables are printed. booktabs is LaTeX for a paper: mean ± sd, with the "
    "best in bold and its ties marked.",
)

metric_option = click.option(
    "--metric",
    metavar="METRIC",
    callback=known_metric,
    help="Rank and test by this, as in `run`. Its tables and pictures are written beside the "
    "usual ones.  "
    "[default: the experiment's `metric`, or error or rmse]",
)


def print_tables(tables: list["Table"], fmt: str) -> None:
    from sumsep_cli.report.render.table import FORMS

    click.echo("\n".join(map(FORMS[fmt], tables)), nl=False)


@click.command("report")
@click.option("--quick", is_flag=True, help="Report the experiments that were run with --quick.")
@out_option
@metric_option
@format_option
def command(quick: bool, out: Path, metric: str | None, fmt: str) -> None:
    """Rebuild tables, figures and the HTML page from stored runs.

    Experiments are rebuilt from their runs.csv. What `run` and `import` stored is compared in
    OUT/own. Nothing is fitted, and no data is needed.
    """
    from sumsep_cli.bench.experiments.definition import OWN_FOLDER, QUICK_FOLDER
    from sumsep_cli.bench.experiments.own_results import own_results
    from sumsep_cli.bench.experiments.result import result_folders
    from sumsep_cli.report.publish import PAGE, Report, check_folder
    from sumsep_cli.tasks.metrics import check_metric

    own = [] if quick else own_results(out)
    if own:
        check_folder(out / OWN_FOLDER, out / OWN_FOLDER / PAGE)
    only_quick = not own and not result_folders(out)
    experiments = Report.read(out / QUICK_FOLDER if quick or only_quick else out)
    reports = [one for one in (experiments, Report.of(out / OWN_FOLDER, own)) if one.sections]
    if not reports:
        raise InputError(
            f"There are no {'quick ' * quick}results in {out}. Make some with `sumsep run` or "
            "`sumsep reproduce`, or name their folder with --out."
        )
    if metric:
        check_metric(
            metric, {task for one in reports for result in one.results for task in result.tasks}
        )
    reports = [report.write(report.names, metric) for report in reports]
    tables = []
    for report in reports:
        tables += report.printed(report.names)
        tables += [table for table in report.claims if not table.appendix]
    print_tables(tables, fmt)
    for report in reports:
        note(report.locations(report.names))

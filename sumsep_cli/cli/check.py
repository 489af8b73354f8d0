"""sumsep check"""

import sys
from pathlib import Path

import click

from sumsep_cli.cli.console import jobs_option, note, out_option, progress_bar


@click.command()
@click.option("--allow-missing", is_flag=True, help="Skip the data sets that cannot be obtained.")
@click.option(
    "--effort",
    type=click.FloatRange(1, 1000),
    default=1,
    help="Allow this many times as long for repeating runs.",
)
@click.option("--accept", is_flag=True, help="First record today's verdicts, even lower ones.")
@jobs_option
@out_option
def command(allow_missing: bool, effort: float, accept: bool, jobs: int | None, out: Path) -> None:
    """Test that the reported error rates still hold.

    Repeats a fixed sample of the runs in OUT, confirms that the tables follow from the runs, and
    that no verdict against the papers has fallen. Exits with 1 if anything is amiss.
    """
    from sumsep_cli.bench.experiments.verdicts import write_verdicts
    from sumsep_cli.report.render.table import to_terminal
    from sumsep_cli.report.render.text import plain
    from sumsep_cli.workflows.check.audit import audit, committed_report

    report = committed_report(out)
    for result in report.results if accept else []:
        write_verdicts(out / result.name, result.verdicts())
    with progress_bar("Checking") as progress:
        found = audit(report, effort, jobs, progress, note)

    click.echo(to_terminal(found.table))
    problems, missing = found.problems, ", ".join(found.missing)
    if missing and allow_missing:
        click.echo(plain(f"Skipped, as they could not be obtained: {missing}."))
    elif missing:
        problems.append(f"could not obtain {missing} (--allow-missing skips them)")
    for problem in problems:
        click.echo(plain(f"FAILED: {problem}."))
    if problems:
        note(
            "If the change is meant, write the results again with `sumsep reproduce --fresh`, or "
            "only their tables with `sumsep report`. `sumsep check --accept` lowers a verdict."
        )
        sys.exit(1)
    click.echo(f"Passed: {', '.join(map(plain, report.names))}.")

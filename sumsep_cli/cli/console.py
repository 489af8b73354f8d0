"""Notes and progress on standard error, and the options that several commands share."""

import io
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

SECONDS_BETWEEN_LINES = 30

jobs_option = click.option(
    "--jobs", type=click.IntRange(1, 1024), help="Worker processes.  [default: every core]"
)
any_format_option = click.option(
    "--format",
    "fmt",
    type=click.Choice(["table", "json", "csv", "md", "latex", "booktabs"]),
    default="table",
    show_default=True,
)
out_option = click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    default="results",
    show_default=True,
    help="Folder of the run store and the results.",
)


def stacked(*options: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """Several click options as one decorator."""

    def decorate(command: Any) -> Any:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


worker_options = stacked(
    jobs_option,
    click.option("--scheduler", metavar="ADDRESS", help="Send the runs to this Dask scheduler."),
    click.option("--fresh", is_flag=True, help="Recompute these runs even if they are stored."),
)


def escape_unencodable_output() -> None:
    """Where standard output's encoding lacks a character, print an escape and do not fail."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


def note(text: str) -> None:
    from sumsep_cli.report.render.text import plain

    sys.stderr.write("".join(f"{plain(line)}\n" for line in text.splitlines()))
    sys.stderr.flush()


@contextmanager
def progress_bar(description: str) -> Iterator[Callable[[int, int], None]]:
    """Gives a function of (done, total). Without a terminal, it writes a line now and then."""
    from rich import progress
    from rich.console import Console

    console = Console(stderr=True, file=sys.stderr, markup=False, highlight=False)
    bar = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
        progress.TimeRemainingColumn(),
        progress.TextColumn("left"),
        console=console,
        transient=True,
        redirect_stdout=False,
        refresh_per_second=4,
        speed_estimate_period=600,
        disable=not console.is_terminal,
    )
    task = bar.add_task(description, total=None, visible=False)
    last_line = time.monotonic()

    def update(done: int, total: int) -> None:
        nonlocal last_line
        bar.update(task, completed=done, total=total, visible=True)
        if bar.disable and time.monotonic() - last_line > SECONDS_BETWEEN_LINES:
            last_line = time.monotonic()
            seconds = bar.tasks[0].time_remaining
            left = f", about {seconds / 60:.1f} minutes left" if seconds else ""
            note(f"{description}: {done:,} of {total:,}{left}")

    with bar:
        yield update

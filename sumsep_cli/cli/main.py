"""The `sumsep` command: finds the subcommand and turns failures into messages."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module

import click

from sumsep_cli import __version__
from sumsep_cli.cli.console import escape_unencodable_output
from sumsep_cli.errors import InputError, UnavailableError, message_of

# Listed here so that `sumsep --help` imports none of them.
COMMANDS = {
    "run": "Cross-validate methods on data sets or your own files.",
    "reproduce": "Run experiments and write their tables and figures.",
    "report": "Rebuild tables, figures and the HTML page from stored runs.",
    "check": "Test that the reported error rates still hold.",
    "data": "List, show, fetch and export data sets.",
    "import": "Store predictions made elsewhere on exported splits.",
    "fit": "Fit a model to a table and save it.",
    "evaluate": "Judge a saved model on a table with a known target.",
    "predict": "Apply a saved model to a table.",
    "plot": "Draw what a saved model has learned.",
    "export": "Write a saved model as an ONNX graph, SQL or curves.",
}


@contextmanager
def _exiting_on_termination() -> Iterator[None]:
    """SIGTERM and SIGHUP then end the command as Ctrl-C does, leaving no temporary file."""
    numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    if threading.current_thread() is not threading.main_thread():
        numbers = []
    numbers = [number for number in numbers if signal.getsignal(number) == signal.SIG_DFL]
    for number in numbers:
        signal.signal(number, lambda received, _: sys.exit(128 + received))
    try:
        yield
    finally:
        for number in numbers:
            signal.signal(number, signal.SIG_DFL)


class LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module = "import_" if cmd_name == "import" else cmd_name
        return import_module(f"sumsep_cli.cli.{module}").command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def invoke(self, ctx: click.Context) -> object:
        escape_unencodable_output()
        try:
            with _exiting_on_termination():
                return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly when the reader of a pipe has gone
        except (InputError, UnavailableError, OSError, MemoryError) as error:
            click.echo(f"Error: {message_of(error)}", err=True)
            sys.exit(2 if isinstance(error, InputError) else 1)


@click.group(cls=LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__)
def main() -> None:
    """Models for tables, built from one-dimensional piecewise-linear functions.

    Results go to standard output, and progress and notes to standard error. The exit status is 2
    for bad usage or input, which loses nothing stored, and 1 for any other failure.
    """

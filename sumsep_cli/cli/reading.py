"""What the commands that read a user's file have in common: flags, notes and guards."""

import os
import stat
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import fields
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from sumsep_cli.cli.console import note, stacked
from sumsep_cli.errors import InputError
from sumsep_cli.files import STANDARD_STREAM, check_writable, write_atomically
from sumsep_cli.progress import COMPILING
from sumsep_cli.tables.options import ReadOptions

if TYPE_CHECKING:
    from sumsep_cli.datasets.dataset import Dataset
    from sumsep_cli.evaluation.protocol import Protocol

target_option = click.option(
    "--target",
    metavar="COLUMN",
    help="The column to predict, by name or by number from 1. ARFF and LIBSVM files and "
    "catalogue sets need none.",
)

_file_flags = stacked(
    click.option(
        "--separator",
        metavar="CHAR",
        help="The character between fields, or the word tab or space.",
    ),
    click.option(
        "--decimal",
        metavar=".|,",
        help="The decimal mark, if the file does not show how to read 1,234.",
    ),
    click.option(
        "--encoding",
        metavar="NAME",
        help="The encoding of a text file, such as cp1251, gbk or utf-16-le.",
    ),
    click.option("--header/--no-header", default=None, help="Whether the first row holds names."),
    click.option(
        "--header-rows",
        type=int,
        metavar="N",
        help="The rows that the header takes. The first gives the names; the others, such as "
        "units, are skipped.",
    ),
    click.option(
        "--skip-rows", type=int, metavar="N", help="Skip this many lines above the table."
    ),
    click.option("--sheet", metavar="NAME", help="The sheet to read, if several hold tables."),
    click.option(
        "--na",
        multiple=True,
        metavar="VALUE",
        help="Repeatable: also read this as missing, such as -999.",
    ),
    click.option(
        "--na-strays", is_flag=True, help="Read every word among numbers or times as missing."
    ),
    click.option(
        "--zero", multiple=True, metavar="VALUE", help="Repeatable: read this as 0, such as nil."
    ),
    click.option(
        "--not-na",
        multiple=True,
        metavar="VALUE",
        help="Repeatable: read this as a category and not as missing, such as NA.",
    ),
    click.option(
        "--day-first/--month-first",
        default=None,
        help="Whether 03/04/2024 is in April or in March, if the file does not show it.",
    ),
    click.option("--year-first", is_flag=True, help="Read 24/04/03 as a date in 2024."),
    click.option(
        "--last-year",
        type=int,
        metavar="YEAR",
        help="The latest year that two digits can stand for, such as 1999 or 2099.",
    ),
    click.option(
        "--zone",
        metavar="NAME",
        help="The time zone of times whose own is not clear, such as Asia/Kolkata or +05:30.",
    ),
    click.option(
        "--keep-case/--ignore-case",
        default=None,
        help="Whether 'Yes' and 'yes' are different categories.  [default: ignore, if that is "
        "safe]",
    ),
)
_column_flags = stacked(
    click.option(
        "--categorical",
        multiple=True,
        metavar="COLUMNS",
        help="Read these columns as categories, as for codes such as postcodes.",
    ),
    click.option(
        "--use",
        multiple=True,
        metavar="COLUMNS",
        help="Use these columns although they look like ids.",
    ),
    click.option("--ignore", multiple=True, metavar="COLUMNS", help="Leave these columns out."),
)


def _gathering(command: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(command)
    def gather(**values: Any) -> Any:
        given = {f.name: values.pop(f.name) for f in fields(ReadOptions) if f.name in values}
        return command(read_options=ReadOptions(**given), **values)

    return gather


def reading_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Adds the flags, and passes them to the command as one argument, `read_options`."""
    return _file_flags(_column_flags(_gathering(command)))


def file_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """The same, without the flags that choose columns: for when a model has settled those."""
    return _file_flags(_gathering(command))


def open_noted(
    name: str,
    target: str | None,
    options: ReadOptions,
    protocol: "Protocol | None" = None,
    task: str | None = None,
) -> "Dataset":
    """Open a set or a file, and tell the user what the reader had to decide.

    The columns that the `protocol` names are set apart.
    """
    from sumsep_cli.datasets.loading import is_file, open_dataset

    if protocol:
        from sumsep_cli.evaluation.dataset_splits import open_as_read

        dataset = open_as_read(protocol, name, target, options, task)
    else:
        dataset = open_dataset(name, target, options, task=task)
    if not is_file(name) and (target not in (None, dataset.target) or options != ReadOptions()):
        raise InputError(
            f"{dataset.name} is a catalogue set, and --target and the flags for reading are for "
            f"your own files. For a file of this name, write ./{name}."
        )
    for text in dataset.notes:
        note(text)
    return dataset


def check_output(output: Path | None, *inputs: str | Path, suffix: str | None = None) -> None:
    """Refuse, before any work is done, an output that cannot be written or would replace an input.

    `suffix` is that of the format to be written, such as ".csv".
    """
    if output is None:
        return
    if str(output) != STANDARD_STREAM and any(_is_same_file(output, path) for path in inputs):
        raise InputError(f"Writing {output} would overwrite an input. Choose another name.")
    check_writable(output, *([suffix] if suffix else []))


def _is_same_file(output: Path, source: str | Path) -> bool:
    """Whatever the spelling or the links, and also if the file arrives as standard input."""
    try:
        written = Path(os.path.realpath(output)).stat()  # as `output_stream` resolves it
        read = (
            os.fstat(sys.stdin.fileno()) if str(source) == STANDARD_STREAM else Path(source).stat()
        )
    except (OSError, ValueError):
        return False
    return stat.S_ISREG(written.st_mode) and os.path.samestat(written, read)


def write_csv(content: str, output: Path | None) -> None:
    """To a file or to standard output, in UTF-8 whatever the locale."""
    if output:
        write_atomically(output, content)
    else:
        click.echo(content.encode(), nl=False)


def _note_compilation() -> None:
    note(COMPILING)


@contextmanager
def model_notes(announce: bool = True) -> Iterator[None]:
    """Turn what a model has to say, its warnings included, into notes.

    `announce` adds one if the kernels have to be compiled.
    """
    from sumsep_cli.models.kernels.compiled import announce_compilation

    if announce:
        announce_compilation(_note_compilation)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        yield
    for text in dict.fromkeys(str(warning.message) for warning in caught):
        note(text)

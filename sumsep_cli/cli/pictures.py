"""Writing a picture to the file that a flag names."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from sumsep_cli.cli.console import note
from sumsep_cli.errors import InputError
from sumsep_cli.files import check_writable, write_atomically

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SUFFIXES = (".png", ".pdf", ".svg")


def check_picture(path: Path | None) -> Path | None:
    """Refuse, before any work, a picture that cannot be written."""
    if path is not None:
        if path.suffix.lower() not in SUFFIXES:
            raise InputError(f"Cannot draw {path}: the name must end in .png, .pdf or .svg.")
        check_writable(path)
    return path


def save_picture(figure: "Figure", path: Path) -> None:
    from sumsep_cli.report.render.figures import figure_bytes

    write_atomically(path, figure_bytes(figure, path.suffix.lower().removeprefix(".")))
    note(f"Saved {path}.")


plot_option = click.option(
    "--plot",
    type=click.Path(path_type=Path),
    callback=lambda _context, _option, path: check_picture(path),
    metavar="FILE",
    help="Draw the means and their intervals, as .png, .pdf or .svg.",
)

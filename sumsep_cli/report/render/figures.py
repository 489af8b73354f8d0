"""Making and encoding figures, with no window and no global state."""

import io
import warnings
from collections.abc import Iterable
from typing import Any

from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

# Okabe and Ito's palette, which colour-blind readers can tell apart.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#999999")
# With a date, each save would differ.
_METADATA = {"png": {"Software": "sumsep"}, "pdf": {"CreationDate": None}, "svg": {"Date": None}}


def new_figure(width: float, height: float) -> Figure:
    """An empty figure; the size is in inches."""
    return Figure(figsize=(width, height), layout="constrained")


def label_inches(labels: Iterable[str]) -> float:
    """The width of the widest label, for which a figure must make room."""
    font = FontProperties()
    with warnings.catch_warnings(action="ignore"):  # of glyphs that this font lacks
        sizes = [text_to_path.get_text_width_height_descent(one, font, False) for one in labels]
    return max((width for width, _, _ in sizes), default=0.0) / 72


def line_style(number: int) -> dict[str, Any]:
    """For the line of this number. The marker tells lines apart in grey, or if colours repeat."""
    colour, marker = COLOURS[number % len(COLOURS)], "os^Dv"[number % 5]
    return {"color": colour, "marker": marker, "markersize": 4, "linewidth": 1.3}


def figure_bytes(figure: Figure, file_format: str = "png", dpi: int = 130) -> bytes:
    buffer = io.BytesIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")  # drawn as a box
        figure.savefig(buffer, format=file_format, dpi=dpi, metadata=_METADATA.get(file_format))
    return buffer.getvalue()

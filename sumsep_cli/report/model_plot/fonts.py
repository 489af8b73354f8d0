"""Finding fonts for users' names."""

import warnings
from collections.abc import Iterator
from contextlib import suppress

from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, fontManager, get_font
from matplotlib.text import Text

_QUOTED = 10  # characters in the warning


def cover_glyphs(figure: Figure) -> None:
    """Add installed fonts for the characters that the usual one lacks, and warn of the rest."""
    texts = figure.findobj(Text)
    characters = {character for text in texts for character in text.get_text()} - {"\n"}
    lacking = characters - _covered(findfont(FontProperties()), characters)
    families = []
    for family, path in _installed_fonts() if lacking else ():
        if found := _covered(path, lacking):
            families.append(family)
            lacking -= found
    for text in texts if families else ():
        text.set_fontfamily([*text.get_fontfamily(), *families])
    if lacking:
        warnings.warn(
            f"No installed font has {''.join(sorted(lacking)[:_QUOTED])!r}, so the picture shows "
            "boxes. Install a font that has them, such as Noto Sans, and clear matplotlib's cache.",
            stacklevel=3,
        )


def _installed_fonts() -> Iterator[tuple[str, str]]:
    # matplotlib ships a font of placeholders, and TeX fonts with symbols in letters' places.
    for font in sorted(fontManager.ttflist, key=lambda font: ("Sans" not in font.name, font.name)):
        is_regular = font.style == "normal" and font.weight in (400, "normal")
        if is_regular and not font.name.startswith(("Last Resort", ".LastResort", "cm")):
            yield font.name, font.fname


def _covered(path: str, characters: set[str]) -> set[str]:
    with suppress(OSError, RuntimeError):  # removed or damaged since matplotlib listed it
        font = get_font(path)
        return {character for character in characters if font.get_char_index(ord(character))}
    return set()

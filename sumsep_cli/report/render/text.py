"""Keeps users' text as text in every output, and formats numbers."""

import math
import re
import unicodedata

ABSENT = "-"

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
# An underscore between letters or digits never starts emphasis.
_MARKDOWN = re.compile(r"[\\`*\[\]<>|$~&]|(?<![^\W_])_|_(?![^\W_])")
_LATEX = {
    **{character: "\\" + character for character in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': "''",
    # After \\ or \midrule, these would be read as the command's argument.
    "[": "{[}",
    "*": "{*}",
    "×": r"$\times$",
    "±": r"$\pm$",
    "λ": r"$\lambda$",
    "ß": r"\ss{}",
    "ø": r"\o{}",
    "–": "--",
}
_LATEX_ACCENTS = dict(
    zip("\u0300\u0301\u0302\u0303\u0308\u030a\u030c\u0327", "`'^~\"rvc", strict=True)
)


def plain(text: object) -> str:
    """One line with no control characters: they are spelt out, as in `\\x1b`."""
    return _CONTROL.sub(lambda match: match[0].encode("unicode_escape").decode(), str(text))


def markdown(text: object) -> str:
    return _MARKDOWN.sub(r"\\\g<0>", plain(text))


def latex(text: object) -> str:
    """ASCII that any LaTeX engine sets; a character that pdflatex lacks becomes its code point."""
    return "".join(map(_latex_character, unicodedata.normalize("NFC", plain(text))))


def _latex_character(character: str) -> str:
    if character in _LATEX or character.isascii():
        return _LATEX.get(character, character)
    letter, *accents = list(unicodedata.normalize("NFD", character))
    if letter.isascii() and len(accents) == 1 and accents[0] in _LATEX_ACCENTS:
        return f"\\{_LATEX_ACCENTS[accents[0]]}{{{letter}}}"
    return f"(U+{ord(character):04X})"


def plot_text(text: object, width: int = 150) -> str:
    """A matplotlib label that is never read as mathematics, cut to `width` characters."""
    line = plain(text)
    line = line if len(line) <= width else line[: width - 1] + "…"
    return line.replace("$", r"\$")


def number(value: float | None, digits: int = 2, signed: bool = False) -> str:
    if value is None or math.isnan(value):
        return ABSENT
    value = round(float(value), digits + 7)  # so that rounding noise cannot change a printed digit
    return f"{value:{'+' if signed else ''}z.{digits}f}"


def with_spread(value: float | None, spread: float | None, digits: int = 2) -> str:
    """As in `2.26 (0.44)`."""
    if spread is None or math.isnan(spread):
        return number(value, digits)
    return f"{number(value, digits)} ({number(spread, digits)})"


def significant(value: float) -> str:
    """For times: two significant digits, whole numbers from 10."""
    if math.isnan(value):
        return ABSENT
    value = round(value, 9)
    return f"{value:.0f}" if value >= 9.95 else f"{value:#.2g}"

"""Keeps a spreadsheet from running text in a CSV file as a formula, and reads such text back.

`unescape_formula(escape_formula(text))` is `text`, whatever the text.
"""

import re

_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")


def escape_formula(value: object) -> str:
    """The value as text, after an apostrophe if it could be a formula. Numbers stay as they are."""
    text = str(value)
    return f"'{text}" if _needs_escape(text) else text


def unescape_formula(text: str) -> str:
    """The text without the apostrophe that `escape_formula` adds. Other apostrophes stay."""
    return text[1:] if text.startswith("'") and _needs_escape(text) else text


def _needs_escape(text: str) -> bool:
    # Text that already looks escaped is escaped again, or reading it back would change it.
    text = text.lstrip("'")
    is_formula = text.lstrip().startswith(("=", "+", "-", "@")) or text.startswith(("\t", "\r"))
    return is_formula and len(text) > 1 and not _NUMBER.fullmatch(text.strip())

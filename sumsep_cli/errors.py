"""The errors and warnings. The command line shows each as one message, without a traceback."""

import traceback
from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path


class InputError(ValueError):
    """Bad usage or input (exit status 2). The message names the cause and the remedy."""


class UnavailableError(RuntimeError):
    """Something that the work needs cannot be had here (exit status 1)."""


class ColumnWarning(UserWarning):
    """A column, or a value in it, is left out, or may not be read as it was meant."""


class TargetWarning(UserWarning):
    """The target holds a value, or is of a kind, that may not be what was meant."""


class FoldWarning(UserWarning):
    """The groups or times could not be kept apart as they should."""


def message_of(error: Exception) -> str:
    """What to tell the user. Python's own MemoryError has no text, and NumPy's gives no remedy."""
    if isinstance(error, MemoryError):
        detail = f" ({error})" if str(error) else ""
        return f"Out of memory{detail}. Use fewer rows, a smaller model, or fewer --jobs."
    return str(error)


def unknown_name(kind: str, name: object, known: Iterable[object]) -> InputError:
    """The error for a misspelt name, with the nearest known one."""
    by_folded = {str(candidate).casefold(): str(candidate) for candidate in known}
    nearest = get_close_matches(str(name).casefold(), by_folded, n=1, cutoff=0)
    hint = f" Did you mean {by_folded[nearest[0]]!r}?" if nearest else ""
    return InputError(f"Unknown {kind} {name!r}.{hint}")


def describe_failure(error: BaseException) -> str:
    """One line, with the last place outside the installed packages that the error came through."""
    text = " ".join(f"{type(error).__name__}: {error}".split())[:500].rstrip(":.")
    ours = str(Path(__file__).parent)
    libraries = (ours, "<", str(Path(traceback.__file__).parent))
    for frame in reversed(traceback.extract_tb(error.__traceback__)):
        if not frame.filename.startswith(libraries) and "-packages" not in frame.filename:
            return f"{text} ({Path(frame.filename).name}, line {frame.lineno})"
    return text

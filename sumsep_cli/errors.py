"""The failures that the command line reports as one message, without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Bad usage or input (exit status 2). The message names the cause and the remedy."""


class UnavailableError(RuntimeError):
    """Something that the work needs cannot be had here (exit status 1)."""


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

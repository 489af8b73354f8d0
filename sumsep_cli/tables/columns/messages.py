"""One message about many columns."""

from collections.abc import Mapping, Sequence

SHOWN = 5


def listed(items: Sequence[str]) -> str:
    """The first few items, and how many more there are."""
    more = len(items) - SHOWN
    return ", ".join(items[:SHOWN]) + (f" and {more:,} more" if more > 0 else "")


def left_out(reasons: dict[str, str], way_to_use: str = "") -> str:
    """Which columns are not used, and why."""
    remedy = way_to_use and f"To use {'one' if len(reasons) > 1 else 'it'}, {way_to_use}."
    if len(reasons) == 1:
        [(name, reason)] = reasons.items()
        return f"column {name!r} is left out: {reason}. {remedy}".rstrip()
    groups: dict[str, list[str]] = {}
    for name, reason in reasons.items():
        groups.setdefault(reason, []).append(repr(name))
    causes = "; ".join(f"{listed(names)} ({reason})" for reason, names in groups.items())
    return f"{len(reasons):,} columns are left out: {causes}. {remedy}".rstrip()


def unseen_categories(counts: Mapping[str, int]) -> str:
    """In how many rows of which columns a model meets a new category."""
    columns = listed(
        [f"{name!r} ({n:,} {'row' if n == 1 else 'rows'})" for name, n in counts.items()]
    )
    return f"a category that training did not show counts as neutral, in {columns}."


def one_note(sentences: Sequence[str]) -> str:
    return " ".join([*sentences[:1], *(text[0].upper() + text[1:] for text in sentences[1:])])

"""From --increasing, --decreasing and --interactions to the parameters of `auto`."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from sumsep_cli.datasets.dataset import Dataset
from sumsep_cli.errors import InputError, unknown_name
from sumsep_cli.tables.columns.categories import have_an_order
from sumsep_cli.tables.labelled import is_categorical

_KEYWORDS = {"any": None, "none": "no_interactions", "pairwise": "pairwise"}


class ConstraintFlags(NamedTuple):
    """As the user typed them."""

    increasing: Sequence[str] = ()
    decreasing: Sequence[str] = ()
    interactions: str | None = None

    def flags(self) -> list[str]:
        return [f"--{name}" for name, value in self._asdict().items() if value not in ((), None)]

    def parameters(self, dataset: Dataset, positive: int | None) -> dict[str, Any]:
        given = {
            "monotonic_cst": self._directions(dataset, positive) or None,
            "interaction_cst": self._sets(dataset),
        }
        return {name: value for name, value in given.items() if value is not None}

    def _directions(self, dataset: Dataset, positive: int | None) -> dict[str, int]:
        # The parameter speaks of the second class, and the flags of the positive one.
        up, X = -1 if positive == 0 else 1, dataset.rows().X
        flags = {"--increasing": (self.increasing, up), "--decreasing": (self.decreasing, -up)}
        directions: dict[str, int] = {}
        for flag, (texts, sign) in flags.items():
            if texts and len(dataset.classes) > 2:
                raise InputError(
                    f"{flag} needs two classes or a number, and {dataset.target!r} has "
                    f"{len(dataset.classes)} classes. Merge them into two, or leave it out."
                )
            for name in (n for text in texts for one in _parse(text, flag, dataset) for n in one):
                if is_categorical(X[name]) and not (
                    X[name].cat.ordered or have_an_order(X[name].cat.categories)
                ):
                    raise InputError(
                        f"{flag} {name!r}: that column holds categories, which have no order. "
                        "Give it as numbers, or leave it out of the flag."
                    )
                if directions.setdefault(name, sign) != sign:
                    raise InputError(f"{name!r} is in --increasing and in --decreasing. Keep one.")
        return directions

    def _sets(self, dataset: Dataset) -> Any:
        if self.interactions is None or self.interactions.lower() in _KEYWORDS:
            return _KEYWORDS[(self.interactions or "any").lower()]
        sets = _parse(self.interactions, "--interactions", dataset)
        # By scikit-learn's rule the columns of no set could all interact, so each gets its own.
        named = {name for one in sets for name in one}
        return sets + [[name] for name in dataset.rows().X if name not in named]


def _parse(text: str, flag: str, dataset: Dataset) -> list[list[str]]:
    """From "A+B,C" to [[A, B], [C]]. A column's own name may hold a comma or a plus."""
    names = list(dataset.rows().X)
    longest_first = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    sets: list[list[str]] = [[]]
    for name, separator in re.findall(rf"\s*({longest_first}|[^,+]+?)\s*([,+]|$)", text):
        sets[-1].append(name if name in names else _feature_like(name, flag, dataset))
        sets += [[]] * (separator == ",")
    if not sets[0]:
        raise InputError(f"{flag} needs the name of a column.")
    return [one for one in sets if one]


def _feature_like(name: str, flag: str, dataset: Dataset) -> str:
    names = list(dataset.rows().X)
    if name in (dataset.target, *dataset.file_columns):
        raise InputError(f"{flag} {name!r}: that column is no feature. Leave it out of the flag.")
    if len(alike := [one for one in names if one.casefold() == name.casefold()]) == 1:
        return alike[0]
    keywords = list(_KEYWORDS) if flag == "--interactions" else []
    raise unknown_name(f"column for {flag}", name, names + keywords)

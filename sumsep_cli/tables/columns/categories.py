"""Categories are text, and one category has several spellings: 1, 1.0, "01" and True."""

import re
from collections import defaultdict
from collections.abc import Sequence
from decimal import Decimal
from unicodedata import normalize

UNSEEN = -1  # the code of a category that training did not show

_NUMERAL = re.compile(r"[+-]?[0-9]+(\.[0-9]*|,0{1,2})?([eE][-+][0-9]{2})?")  # R writes 1e+05
_CLOCK = re.compile(r"(?:(-?\d+) days?,? \+?)?(\d\d?):(\d\d)(?::(\d\d(?:\.\d+)?))?")
_NARROW = {wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)}  # East Asian forms of ASCII
TRUTH = {"false": 0, "true": 1}
NO_AND_YES = ("0", "1", "false", "true", "f", "t", "no", "yes", "n", "y")  # in pairs


def tidy(text: str) -> str:
    """Without stray or invisible spaces, and with accents in one form."""
    return " ".join(normalize("NFC", text).replace("\ufeff", "").replace("\u200b", "").split())


def folded(text: str) -> str:
    """Tidy, and the same in any letter case or width."""
    return tidy(text).translate(_NARROW).casefold()


def category_text(value: object) -> str:
    """A value of any type as a category."""
    # pandas turns the integers of a column with gaps into floats
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)


def match_categories(
    values: Sequence[str], known: Sequence[str], ignore_case: bool = False
) -> list[int]:
    """Each value's place in `known`: its own, or that of its only other spelling, or UNSEEN."""
    places = {category: place for place, category in enumerate(known)}
    if strangers := [value for value in values if value not in places]:
        spellings = places_by_meaning(known, ignore_case)
        for value in strangers:
            same = spellings.get(meaning(value, ignore_case), [])
            places[value] = same[0] if len(same) == 1 else places.get(tidy(value), UNSEEN)
    return [places[value] for value in values]


def places_by_meaning(known: Sequence[str], ignore_case: bool) -> dict[object, list[int]]:
    """Where all are words such as No and Yes, they also mean 0 and 1, as loaders make them."""
    places = defaultdict(list)
    are_answers = all(category.lower() in NO_AND_YES for category in known)
    for place, category in enumerate(known):
        answers = [NO_AND_YES.index(category.lower()) % 2] if are_answers else []
        for key in {meaning(category, ignore_case), *answers}:
            places[key].append(place)
    return places


def have_an_order(categories: Sequence[str]) -> bool:
    """Whether they are a word for no and then one for yes, or the lone mark of a dummy."""
    words = tuple(category.lower() for category in categories)
    return len(words) < 2 or words in [*zip(NO_AND_YES[::2], NO_AND_YES[1::2], strict=True)]


def meaning(category: str, ignore_case: bool) -> object:
    """What all spellings of a category share."""
    text = tidy(category)
    if _NUMERAL.fullmatch(text):
        return Decimal(text.replace(",", "."))
    if clock := _CLOCK.fullmatch(text):
        return tuple(map(Decimal, clock.groups("0")))
    return TRUTH.get(text.lower(), folded(text) if ignore_case else text)

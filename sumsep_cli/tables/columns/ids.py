"""Columns that name or count the rows. A model would memorise them, and fail on new rows."""

import re
from collections.abc import Sequence

import numpy as np

TEXT_ID = "nearly every row has a value of its own, like an id"
ROW_NUMBER = "it numbers the rows, like an id"
FREE_TEXT = "it is free text"
WITH_UNITS = "its numbers carry several units; convert them to one"
FEWEST_IDS = 11

_ID_SHARE = 0.8
_FEWEST_COUNTED = 20
# Names are matched in lower case, with one space between words. The last are row names as pandas
# and polars export them.
_ID_NAME = re.compile(
    r"(.* )?(id|uid|uuid|guid|idx|rowid)( \d)?|index|#|row( ?(names?|no|nr|num|number|index))?"
    r"|obs|s[lr]? no|column 1|unnamed( 0)+( \d)?|(index )?level 0"
)
# These name measurements as well as counters.
_COUNTER_NAME = re.compile(r"(.* )?(id|no|nr|num|number|key|index|serial|obs|case|record)( .*)?")
_TIME_NAME = re.compile(r"(.* )?(t|time|year|yr|month|week|day|hour|minute|second|period)s?( .*)?")


def is_text_id(n_distinct: int, n_present: int, declared: bool = False) -> bool:
    """Whether text is too varied to learn from. Declared categories only need to repeat."""
    too_many = n_distinct == n_present if declared else n_distinct > _ID_SHARE * n_present
    return too_many and n_distinct >= FEWEST_IDS


def why_varied(texts: list[str]) -> str:
    """The reason to give for leaving out a column with these values, which seldom repeat."""
    units = [re.fullmatch(r"[-+]?\d[\d.,]* ?([^\d\s.,-]{1,8}\.?)", text) for text in texts]
    if all(units) and len({unit[1] for unit in units if unit}) <= 3:
        return WITH_UNITS
    # Chinese and Japanese have no spaces, and about two characters to a word.
    words = [len(re.findall(r"[\u3040-\u9fff]{1,2}|\S+", text)) for text in texts]
    return FREE_TEXT if np.mean(words) >= 3 else TEXT_ID


def are_addresses(texts: Sequence[str]) -> bool:
    addresses = sum(bool(re.fullmatch(r"[^@\s]+@[^@\s]+\.\w+", text)) for text in texts)
    return 2 * addresses > len(texts)


def has_id_name(name: str) -> bool:
    return bool(_ID_NAME.fullmatch(_words(name))) or name in ("...1", "_N_")  # readr's and SAS's


def numbers_the_rows(name: str, values: np.ndarray) -> bool:
    """Whether a column of numbers is an id, by its name and by its values."""
    if not has_id_name(name):
        return False
    values = values[~np.isnan(values)]
    distinct = np.unique(values)
    # R calls the copies of row 5 in a resampled table 5.1, 5.2 and so on.
    are_names = len(values) > 1 and np.isin(np.floor(distinct), distinct).all()
    are_varied = len(distinct) == len(values) or (
        _are_whole(distinct) and is_text_id(len(distinct), len(values))
    )
    return bool(are_names and are_varied and np.isfinite(distinct).all())


def could_number_the_rows(name: str, values: np.ndarray) -> bool:
    """Distinct whole numbers that rise or fall down the table, or have a counter's name."""
    if len(values) < _FEWEST_COUNTED or not _are_whole(np.nan_to_num(values[:_FEWEST_COUNTED])):
        return False
    values, words = values[~np.isnan(values)], _words(name)
    steps = np.diff(values if not _COUNTER_NAME.fullmatch(words) else np.sort(values))
    is_sorted = len(values) >= _FEWEST_COUNTED and ((steps > 0).all() or (steps < 0).all())
    return bool(is_sorted) and _are_whole(values) and not _TIME_NAME.fullmatch(words)


def _words(name: str) -> str:
    return " ".join(re.findall(r"[^\W_]+|#", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()))


def _are_whole(values: np.ndarray) -> bool:
    return bool(np.isfinite(values).all() and (values == np.floor(values)).all())

"""Columns that name or count the rows. A model would memorise them, and fail on new rows."""

import re

import numpy as np

TEXT_ID = "nearly every row has a value of its own, like an id"
ROW_NUMBER = "it numbers the rows, like an id"
FREE_TEXT = "it is free text; derive columns from it, such as its length or a keyword"
WITH_UNITS = "its numbers carry a unit; remove that"
FEWEST_IDS = 11

_ID_SHARE = 0.8
_FEWEST_COUNTED = 20
_FEWEST_WITHOUT_A_NAME = 30  # a shorter run of whole numbers may well be measured
_LATEST_START = 5  # the first rows may be gone too
# Names are matched in lower case, with one space between words.
_ID_NAME = re.compile(
    r"(.* )?(id|uid|idx|rowid)( \d)?|id( .*)?"
    r"|(?!.*(aid|bid|acid|ipid|uid|olid|grid|valid|mid|apid|oid|kid|brid)$).*id"
    r"|index|obs|no|nr|#|column 1|unnamed( 0)+( \d)?|(index )?level 0|s no|sl no"
    r"|(row|obs|serial|record|case) ?(names?|n|no|nr|num|number|index)|row|serial"
)
# These also name measurements, so the values must be nearly consecutive too.
_COUNTER_NAME = re.compile(
    r"x( 1)?|v1|n|(.* )?(no|nr|num|number|key|index)"
    r"|case|record|observation|seq|sequence|line|subject|patient|participant|respondent|sample"
)
_MEASURE_NAME = re.compile(
    r"(.* )?(t|time|year|yr|month|week|day|hour|minute|second|period|age|dose|rank)s?( .*)?"
)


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


def has_id_name(name: str) -> bool:
    return bool(_ID_NAME.fullmatch(_words(name))) or name == "...1"  # as readr calls row names


def numbers_the_rows(name: str, values: np.ndarray) -> bool:
    """Whether a column of numbers is an id by its name, or a row counter by its values."""
    if has_id_name(name):
        values = values[~np.isnan(values)]
        distinct = np.unique(values)
        # R calls the copies of row 5 in a resampled table 5.1, 5.2 and so on.
        are_names = len(values) > 1 and np.isin(np.floor(distinct), distinct).all()
        are_varied = len(distinct) == len(values) or (
            _are_whole(distinct) and is_text_id(len(distinct), len(values))
        )
        return bool(are_names and are_varied and np.isfinite(distinct).all())
    if _COUNTER_NAME.fullmatch(_words(name)) and name != "x":
        values = values[~np.isnan(values)]
        are_distinct = len(np.unique(values)) == len(values) >= _FEWEST_COUNTED
        return are_distinct and _are_whole(values) and np.ptp(values) < 2 * len(values)
    is_count = _counts_up(values) or _counts_up(values[::-1])
    return is_count and not _MEASURE_NAME.fullmatch(_words(name))


def _words(name: str) -> str:
    return " ".join(re.findall(r"[^\W_]+|#", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()))


def _counts_up(values: np.ndarray) -> bool:
    """From the start or a serial number that is no year, with at most a third of the rows gone."""
    if len(values) < _FEWEST_WITHOUT_A_NAME:
        return False
    first, last = float(values[0]), float(values[-1])
    is_serial = first in range(101, 1000, 100) or 1000 <= first < 1500 or first > 2100
    starts_a_count = 0 <= first <= _LATEST_START or is_serial
    if not starts_a_count or not len(values) - 1 <= last - first < 1.5 * len(values):
        return False
    values = values[~np.isnan(values)]
    return bool((np.diff(values) > 0).all()) and _are_whole(values)


def _are_whole(values: np.ndarray) -> bool:
    return bool(np.isfinite(values).all() and (values == np.floor(values)).all())

"""Columns that name or count the rows. A model would memorise them, and fail on new rows."""

import re

import numpy as np

TEXT_ID = "nearly every row has a value of its own, like an id"
ROW_NUMBER = "it numbers the rows, like an id"

_ID_SHARE = 0.8
_FEWEST_IDS = 11
_FEWEST_COUNTED = 20
_FEWEST_WITHOUT_A_NAME = 30  # a shorter run of whole numbers may well be measured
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
    return too_many and n_distinct >= _FEWEST_IDS


def numbers_the_rows(name: str, values: np.ndarray) -> bool:
    """Whether a column of numbers is an id by its name, or a row counter by its values."""
    words = " ".join(re.findall(r"[^\W_]+|#", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()))
    is_id_name = _ID_NAME.fullmatch(words) or name == "...1"  # as R's readr calls row names
    is_counter_name = _COUNTER_NAME.fullmatch(words) and name != "x"
    if not is_id_name and not is_counter_name:
        return _counts_up(values) and not _MEASURE_NAME.fullmatch(words)
    values = values[~np.isnan(values)]
    if len(values) < 2 or not _are_whole(values):
        return False
    n_distinct = len(np.unique(values))
    if is_id_name:
        return n_distinct == len(values) or is_text_id(n_distinct, len(values))
    return n_distinct == len(values) >= _FEWEST_COUNTED and np.ptp(values) < 2 * len(values)


def _counts_up(values: np.ndarray) -> bool:
    """From 0, 1 or a serial number that is no year, with at most a third of the rows removed."""
    if len(values) < _FEWEST_WITHOUT_A_NAME:
        return False
    first, last = float(values[0]), float(values[-1])
    starts_a_count = first in (0, 1) or 1000 <= first < 1500 or first > 2100
    if not starts_a_count or not len(values) - 1 <= last - first < 1.5 * len(values):
        return False
    return bool((np.diff(values) > 0).all()) and _are_whole(values)


def _are_whole(values: np.ndarray) -> bool:
    return bool(np.isfinite(values).all() and (values == np.floor(values)).all())

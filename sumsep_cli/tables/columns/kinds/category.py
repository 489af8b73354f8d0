"""Columns of categories."""

from collections import defaultdict
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from sumsep_cli.formulas import unescape_formula
from sumsep_cli.tables.columns import ids
from sumsep_cli.tables.columns.arrow import as_text
from sumsep_cli.tables.columns.categories import (
    TRUTH,
    UNSEEN,
    folded,
    match_categories,
    meaning,
    places_by_meaning,
    tidy,
)
from sumsep_cli.tables.columns.kinds.base import Kind
from sumsep_cli.tables.columns.values import ColumnFields, Values

_STRANGER = "(a category that training did not show)"


class Category(Kind):
    name, unit = "category", "its place among the categories of training"

    def owns(self, arrow_type: pa.DataType) -> bool:
        return True

    def recognises(self, text: pa.Array, counts: np.ndarray) -> bool:
        return True

    def learn(self, values: Values) -> tuple[np.ndarray, ColumnFields]:
        texts, counts = values.text.to_pylist(), values.counts(values.text).tolist()
        rules, present = values.rules, {t: n for t, n in zip(texts, counts, strict=True) if n}
        if values.reading.in_file:
            if values.reading.flags.keep_case is None and _differ_by_case_alone(present):
                rules = rules._replace(keep_case=True)
            merged = _merged(values, texts, counts, rules.keep_case or values.declared)
            categories = sorted(set(merged.values()), key=lambda text: (text.casefold(), text))
            others = set(values.spelt.drop_null().to_pylist()).difference(categories, [""])
            rules = rules._replace(spellings=tuple(sorted(others)))
            self.note_markers(values)
        else:
            merged, categories = {text: text for text in present}, sorted(present)
        if ordered := getattr(values.array.type, "ordered", False):
            declared = as_text(values.array.combine_chunks().dictionary, values.reading.in_file)
            in_order = (merged[text] for text in declared.to_pylist() if text in merged)
            categories = [*dict.fromkeys([*in_order, *categories])]
        places = {category: place for place, category in enumerate(categories)}
        codes = np.array([places[merged[text]] if text in merged else np.nan for text in texts])
        fields = {"categories": tuple(categories), "ordered": ordered, "rules": rules}
        return codes[values.rows], fields

    def note_markers(self, values: Values) -> None:
        """Tell of a word that was taken for a missing value, in case it is a category."""
        markers = values.markers - {"", *map(folded, values.rules.na)}
        words = values.spelt.filter(values.text.is_null()).drop_null().to_pylist()
        if word := next((word.strip() for word in words if word.strip().lower() in markers), None):
            note = f"{word!r} is read as missing in {{columns}} (--not-na {word!r} keeps it)."
            values.remark(note)

    def read(self, values: Values) -> np.ndarray:
        codes = self.match(values, values.text)
        if pa.types.is_floating(values.array.type):
            _refuse_lost_digits(values, codes)
        if count := int(np.count_nonzero((codes := codes[values.rows]) == UNSEEN)):
            values.reading.unseen[values.name] += count
        return codes

    def match(self, values: Values, text: pa.Array) -> np.ndarray:
        """Each different value's place among the categories of training, or UNSEEN or NaN."""
        known, rules, texts = values.known, values.rules, text.drop_null().to_pylist()
        if rules.as_in_files:
            exact = set(known)
            texts = [one if one in exact else unescape_formula(one) for one in texts]
        codes = np.full(len(text), np.nan)
        codes[np.asarray(text.is_valid())] = match_categories(texts, known, rules.ignores_case)
        return codes

    def why_useless(self, values: Values, numbers: np.ndarray) -> str | None:
        counts = values.counts(values.text)
        if not ids.is_text_id(int(np.count_nonzero(counts)), counts.sum(), values.declared):
            return None
        return ids.why_varied(values.text.filter(counts > 0)[:200].to_pylist())

    def label(self, number: float) -> str:
        return f"category {number:.0f}"  # a `Column` knows its name

    def to_pandas(self, numbers: np.ndarray, fields: ColumnFields) -> Any:
        categories, unseen = list(fields["categories"]), numbers == UNSEEN
        codes = np.where(unseen, len(categories), np.nan_to_num(numbers, nan=-1)).astype(np.int32)
        return pd.Categorical.from_codes(
            codes, categories + [_STRANGER] * bool(unseen.any()), bool(fields.get("ordered"))
        )


def _differ_by_case_alone(counts: dict[str, int]) -> bool:
    """As AA, Aa and aa do. Were they merged, nothing would be left of the column."""
    are_common = min(counts.values(), default=0) >= max(sum(counts.values()) / 20, 2)
    return are_common and len(set(map(folded, counts))) == 1


def _merged(values: Values, texts: list[str], counts: list[int], keep_case: bool) -> dict[str, str]:
    """In a file, spellings that differ by spaces or case become the commonest of them."""
    groups = defaultdict(list)
    for text, count in zip(texts, counts, strict=True):
        if count:
            groups[(tidy if keep_case else folded)(unescape_formula(text))].append((-count, text))
    merged = {}
    for spellings in groups.values():
        category = tidy(unescape_formula(min(spellings)[1]))
        for _, text in spellings:
            merged[text] = category
            if tidy(unescape_formula(text)) != category:
                note = "letter case is ignored in {columns}, so {example} (--keep-case tells"
                values.remark(f"{note} them apart).", f"{text!r} is {category!r}")
    words = {TRUTH[word.lower()]: word for word in merged.values() if word.lower() in TRUTH}
    if words and not values.declared and all(meaning(t, True) in (0, 1) for t in merged):
        for text in (text for text in merged if folded(text) not in TRUTH):
            is_true = meaning(text, True) == 1
            merged[text] = words.get(is_true, str(is_true))
            values.remark("1 is read as true and 0 as false in {columns}, which mixes them.")
    return merged


def _refuse_lost_digits(values: Values, codes: np.ndarray) -> None:
    """A float cannot tell version 3.1 from 3.10, or one code of 18 digits from the next."""
    known, texts = places_by_meaning(values.known, False), values.text.fill_null("").to_pylist()
    is_lost = [
        (code >= 0 and len(known.get(meaning(text, False), ())) > 1)
        or (text.isdecimal() and int(text) > 2**53)
        for text, code in zip(texts, codes, strict=True)
    ]
    values.refuse(np.array(is_lost), "could be one of several categories. Load the column as text.")


CATEGORY = Category()

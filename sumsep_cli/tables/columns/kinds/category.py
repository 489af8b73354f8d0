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
    tidy,
)
from sumsep_cli.tables.columns.kinds.base import Kind
from sumsep_cli.tables.columns.values import Facts, Values

_STRANGER = "(a category that training did not show)"


class Category(Kind):
    name, unit = "category", "its place among the categories of training"

    def owns(self, arrow_type: pa.DataType) -> bool:
        return True

    def recognises(self, text: pa.Array, counts: np.ndarray) -> bool:
        return True

    def learn(self, values: Values) -> tuple[np.ndarray, Facts]:
        texts, counts = values.text.to_pylist(), values.counts(values.text).tolist()
        if values.style.in_file:
            merged = self._merged(values, texts, counts)
            categories = sorted(set(merged.values()), key=lambda text: (text.casefold(), text))
            self.note_markers(values)
        else:
            merged = {text: text for text, count in zip(texts, counts, strict=True) if count}
            categories = sorted(merged)
        facts: dict[str, Any] = {}
        if getattr(values.array.type, "ordered", False):
            declared = as_text(values.array.combine_chunks().dictionary, values.style.in_file)
            in_order = (merged.get(text) for text in declared.to_pylist())
            categories, facts = (
                [*dict.fromkeys(one for one in [*in_order, *categories] if one is not None)],
                {"ordered": True},
            )
        places = {category: place for place, category in enumerate(categories)}
        codes = np.array([places[merged[text]] if text in merged else np.nan for text in texts])
        return codes[values.rows], {"categories": tuple(categories), **facts}

    def _merged(self, values: Values, texts: list[str], counts: list[int]) -> dict[str, str]:
        """In a file, spellings that differ by spaces or case become the commonest of them."""
        key = tidy if values.style.keep_case or values.declared else folded
        groups = defaultdict(list)
        for text, count in zip(texts, counts, strict=True):
            if count:
                groups[key(unescape_formula(text))].append((-count, text))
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

    def note_markers(self, values: Values) -> None:
        """Tell of a word that was taken for a missing value, in case it is a category."""
        markers = values.style.markers - {"", *map(folded, values.style.na)}
        words = values.spelt.filter(values.text.is_null()).drop_null().to_pylist()
        if word := next((word.strip() for word in words if word.strip().lower() in markers), None):
            note = f"{word!r} is read as missing in {{columns}} (--not-na {word!r} keeps it)."
            values.remark(note)

    def read(self, values: Values) -> np.ndarray:
        codes = self.match(values, values.text)[values.rows]
        if count := int(np.count_nonzero(codes == UNSEEN)):
            values.style.unseen[values.name] += count
        return codes

    def match(self, values: Values, text: pa.Array) -> np.ndarray:
        """Each different value's place among the categories of training, or UNSEEN or NaN."""
        known, style = values.trained["categories"], values.style
        texts = text.drop_null().to_pylist()
        if style.in_file:
            exact = set(known)
            texts = [one if one in exact else unescape_formula(one) for one in texts]
        codes = np.full(len(text), np.nan)
        ignore_case = style.in_file and not style.keep_case
        codes[np.asarray(text.is_valid())] = match_categories(texts, known, ignore_case)
        return codes

    def why_useless(self, values: Values, numbers: np.ndarray) -> str | None:
        counts = values.counts(values.text)
        if not ids.is_text_id(int(np.count_nonzero(counts)), counts.sum(), values.declared):
            return None
        return ids.why_varied(values.text.filter(counts > 0)[:200].to_pylist())

    def label(self, number: float) -> str:
        return f"category {number:.0f}"  # a `Column` knows its name

    def to_pandas(self, numbers: np.ndarray, facts: Facts) -> Any:
        categories, unseen = list(facts["categories"]), numbers == UNSEEN
        codes = np.where(unseen, len(categories), np.nan_to_num(numbers, nan=-1)).astype(np.int32)
        return pd.Categorical.from_codes(
            codes, categories + [_STRANGER] * bool(unseen.any()), bool(facts.get("ordered"))
        )


CATEGORY = Category()

"""Spellings that differ only in letter case, and yet mean different things, as Co and CO do."""

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from sumsep_cli.tables.columns.values import Values

_FEWEST_ROWS = 5  # of a spelling that is no mere slip
_CHANCE = 1e-3


def refuse_telling_case(values: Values, codes: np.ndarray, outcomes: np.ndarray) -> None:
    """Merging them is safe only if the target is alike in all spellings of a category."""
    spellings = pc.replace_substring_regex(values.text, r"\s", "").dictionary_encode().indices
    rows = pd.DataFrame(
        {"code": codes, "spelling": np.asarray(spellings)[values.rows], "y": outcomes}
    )
    rows = rows[rows.groupby("spelling").y.transform("size") >= _FEWEST_ROWS]
    rows = rows[rows.groupby("code").spelling.transform("nunique") > 1]
    if rows.empty:
        return
    from scipy.stats import chi2, chi2_contingency  # slow to import, and seldom needed

    tests = [chi2_contingency(pd.crosstab(own.spelling, own.y)) for _, own in rows.groupby("code")]
    if chi2.sf(sum(t.statistic for t in tests), sum(t.dof for t in tests)) < _CHANCE:
        values.refuse(
            np.isin(np.arange(len(values.text)), values.rows[rows.index]),
            "also occurs in another letter case, with other targets. Give --keep-case if they are "
            "different categories, or else --ignore-case.",
        )

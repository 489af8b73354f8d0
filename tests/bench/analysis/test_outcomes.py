from collections import Counter
from itertools import product

import numpy as np
import pytest

from sumsep_cli.bench.analysis import outcomes
from sumsep_cli.bench.analysis.statistics import PairedTest


def found(difference, p=0.001, margin=0.1):
    return PairedTest(10, difference, margin, p, "paired")


@pytest.mark.parametrize(
    ("cases", "expected"),
    [
        ([found(-1), found(-1, 0.04)], "holds"),
        ([found(-1), found(-1, 0.06)], "inconclusive"),
        ([found(-1), found(1, 0.5)], "inconclusive"),
        ([found(-1, 0.5), found(1, 0.04)], "inconclusive"),
        ([found(-1), found(1)], "fails"),
    ],
)
def test_named_cases(cases, expected):
    assert outcomes.in_every_case(cases) == expected


def test_with_no_true_difference_a_claim_is_rarely_decided():
    every_sign = np.array(list(product([-1, 1], repeat=8))) * np.arange(1, 9)
    counts = Counter(outcomes.overall(row)[0] for row in every_sign)
    assert 0 < counts["holds"] == counts["fails"] <= 0.025 * len(every_sign)
    assert outcomes.overall(every_sign[0]) == ("holds", 2 / 2**8)


def test_similarity_needs_evidence_too():
    cases = [found(0.5), found(0, margin=2), found(-1.5)]
    assert [outcomes.similar([one], 1) for one in cases] == ["holds", "inconclusive", "fails"]

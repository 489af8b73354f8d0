"""Whether a claim holds. It fails only on evidence for the opposite.

Each rule takes the tests of the cases that the claim is about; a negative difference supports it.
"""

from collections.abc import Sequence

import numpy as np
from scipy import stats

from sumsep_cli.bench.analysis.statistics import ALPHA, PairedTest, holm, wilcoxon

HOLDS, FAILS, INCONCLUSIVE = "holds", "fails", "inconclusive"
INCOMPLETE = "incomplete"  # runs are missing, failed, or those of --quick


def outcome(supported: bool, contradicted: bool) -> str:
    return FAILS if contradicted else HOLDS if supported else INCONCLUSIVE


def in_every_case(tests: Sequence[PairedTest]) -> str:
    """For a claim that names its cases.

    All must be significant for it to hold, which needs no adjustment. One is enough to refute it,
    so there the p-values are adjusted by Holm's method.
    """
    differences, p = np.array([(test.difference, test.p) for test in tests]).T
    supported = ((differences < 0) & (p < ALPHA)).all()
    return outcome(bool(supported), bool(((differences > 0) & (holm(p) < ALPHA)).any()))


def overall(differences: np.ndarray) -> tuple[str, float]:
    """For a claim about sets in general: the outcome and p of the signed-rank test across them."""
    differences = np.round(differences, 9)
    p = wilcoxon(differences)
    direction = stats.rankdata(abs(differences)) @ np.sign(differences)
    return outcome(p < ALPHA and direction < 0, p < ALPHA and direction > 0), p


def similar(tests: Sequence[PairedTest], limit: float) -> str:
    """It holds if every interval lies within ±`limit`, and fails if one lies wholly outside."""
    inside = all(-limit <= test.low and test.high <= limit for test in tests)
    return outcome(inside, any(test.low > limit or test.high < -limit for test in tests))


def no_worse_than(tests: Sequence[PairedTest], limits: Sequence[float]) -> str:
    """For a claim about the means themselves: it fails if an interval lies beyond its limit."""
    pairs = list(zip(tests, limits, strict=True))
    within = all(test.difference <= limit for test, limit in pairs)
    return outcome(within, any(test.low > limit for test, limit in pairs))

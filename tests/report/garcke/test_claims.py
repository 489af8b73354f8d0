import numpy as np
import pytest

from sumsep_cli.bench.analysis.published import figures
from sumsep_cli.report.garcke.claims import PLANAR, SOLVERS, claims
from sumsep_cli.report.garcke.panels import Panel
from sumsep_cli.report.garcke.rank_claims import rank_claims
from sumsep_cli.report.garcke.tables import VARIANTS
from tests.made_up import result_of

SETS = list(figures()["garcke"])
PANEL = Panel("other", "another panel", ["their-svm", *"abcde"], "their-svm")


def invented(name, means, noise=0.3, **description):
    random = np.random.default_rng(0)
    errors = {
        dataset: {method: random.normal(mean, noise, 40) for method, mean in row.items()}
        for dataset, row in means.items()
    }
    return result_of(errors, name, **description)


def outcomes(result):
    return [row[1] for row in claims([result])[0].rows]


def as_published(sign=1, sets=SETS, **description):
    means = {d: {m: sign * figures()["garcke"][d][m]["mean"] for m in VARIANTS} for d in sets}
    return invented("table2", means, **description)


def test_the_named_sets_decide_their_claims_and_mixed_signs_decide_nothing():
    assert outcomes(as_published()) == ["inconclusive", "inconclusive", "holds", "holds"]
    assert outcomes(as_published(-1))[2:] == ["fails", "fails"]


def test_a_difference_lost_in_the_noise_is_inconclusive():
    assert set(outcomes(as_published(-1, noise=100))) == {"inconclusive"}


def test_missing_and_quick_runs_decide_nothing():
    assert outcomes(as_published(sets=SETS[:5])) == ["incomplete"] * 3 + ["holds"]
    assert set(outcomes(as_published(quick=True))) == {"incomplete"}


@pytest.mark.parametrize(
    ("planar", "higher", "expected"),
    [
        (1, 5, ["holds", "holds"]),
        (0, 5, ["inconclusive", "holds"]),
        (5, 1, ["holds", "fails"]),
        (-5, -1, ["fails", "fails"]),
    ],
)
def test_gmp_must_be_worse_in_higher_dimensions_and_by_more(planar, higher, expected):
    means = {
        dataset: {f"amp-{solver}": 10 for solver in SOLVERS}
        | {f"gmp-{solver}": 10 + (planar if dataset in PLANAR else higher) for solver in SOLVERS}
        for dataset in SETS
    }
    assert outcomes(invented("solvers", means)) == expected


def ranked(others, noise=0.0, sets=SETS):
    row = dict.fromkeys(VARIANTS, 10) | dict(zip(PANEL.methods, others, strict=True))
    return rank_claims([invented("table2", dict.fromkeys(sets, row), noise)], PANEL)


@pytest.mark.parametrize(
    ("others", "noise", "expected"),
    [
        ([11, 9, 9, 20, 20, 20], 0.1, ["holds", "holds", "holds"]),
        ([9, 9, 9, 20, 20, 20], 0.1, ["holds", "fails", "fails"]),
        ([9, 9, 9, 9, 9, 20], 0.1, ["fails", "fails", "fails"]),
        ([10, 10, 10, 10, 10, 10], 0, ["holds", "holds", "inconclusive"]),
        ([10.1, 9, 9, 9, 9, 20], 1, ["inconclusive", "fails", "holds"]),
    ],
)
def test_rank_claims_among_any_panel(others, noise, expected):
    assert [row[1] for row in ranked(others, noise)[0].rows] == expected


def test_ties_are_shown():
    summary, by_set = ranked([10, 9, 10, 10, 10, 20])
    assert summary.rows[0][3:] == ["10 of 10", "10 to 10", "0"]
    assert by_set.rows[0][4:8] == ["2", "2 to 2", "4", "6"]
    assert {row[1] for row in ranked([11] * 6, sets=SETS[:9])[0].rows} == {"incomplete"}

from dataclasses import replace

import numpy as np
import pytest

from sumsep_cli.report.garcke.claims import claims
from sumsep_cli.report.garcke.remarks import remarks
from tests.made_up import result_of

SETS = ["meyer/circle", "meyer/spirals", "meyer/liver", "meyer/credit"]
TIMED = ["ll-lbfgs", "hh-lbfgs", "ll-newton", "hh-newton"]
METHODS = ["ll-local-rank-7", "ll-local-rank-4", "ll-global-rank-7", "ll-global-rank-4"]
METHODS += ["h-0.05", "h-0.01", "h-0.5", *TIMED]


def invented(excess=None, slower=None, on=SETS, noise=0.1):
    """All methods err on 10% and take half a second, but for the changes on the sets `on`."""
    random = np.random.default_rng(0)
    errors = {
        name: {
            m: random.normal(10 + (excess or {}).get(m, 0) * (name in on), noise, 20)
            for m in METHODS
        }
        for name in SETS
    }
    result = result_of(errors, "remarks")
    for method, factor in (slower or {}).items():
        chosen = (result.runs["method"] == method) & result.runs["dataset"].isin(on)
        result.runs.loc[chosen, "seconds"] *= factor
    return result


def outcomes(result):
    return [row[1] for row in claims([result])[0].rows]


def test_equal_errors_and_times_bear_out_every_remark():
    assert outcomes(invented()) == ["holds"] * 4


@pytest.mark.parametrize(("sets", "expected"), [(2, "holds"), (3, "fails")])
def test_rank_4_may_fall_short_in_half_the_cases(sets, expected):
    worse = {"ll-local-rank-4": 3, "ll-global-rank-4": 3}
    assert outcomes(invented(worse, on=SETS[:sets]))[0] == expected


def test_noise_decides_nothing():
    assert outcomes(invented(noise=5))[:2] == ["inconclusive"] * 2


@pytest.mark.parametrize("excess", [3, -3])
def test_one_clear_effect_of_h_refutes_the_remark(excess):
    assert outcomes(invented({"h-0.5": excess}, on=SETS[:1]))[1] == "fails"


def test_each_solver_has_its_own_verdict_on_the_times():
    assert outcomes(invented(slower={"hh-newton": 3}))[2:] == ["holds", "fails"]
    assert outcomes(invented(slower={"hh-lbfgs": 5}, on=SETS[:2]))[2] == "inconclusive"


def test_the_page_gives_the_ratio_of_the_times():
    result = invented(slower={"hh-newton": 3}).only(TIMED)
    blocks = [replace(block, part="times") for block in result.blocks]
    [table] = remarks(replace(result, blocks=blocks, runs=result.runs.assign(part="times")))
    assert [float(cell) for cell in table.rows[0][1:]] == [0.5, 0.5, 1, 0.5, 1.5, 3]

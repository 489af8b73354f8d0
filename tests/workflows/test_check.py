from dataclasses import replace
from types import SimpleNamespace

import numpy as np

from sumsep_cli.bench.experiments.verdicts import judged_cells
from sumsep_cli.bench.running.outcome import Outcome
from sumsep_cli.workflows.check.drift import changed_choices, moved_refits, moved_selections
from sumsep_cli.workflows.check.repeats import Repeat
from sumsep_cli.workflows.check.sample import Trial, distinct, draw_sample, second_look
from tests.made_up import result_of

CIRCLE, METHOD = "meyer/circle", "sumsep-ll-local"  # published as 2.26, with a margin of 0.88
PROTOCOL = "10×10-fold cross-validation, seed 0"


def trials(count, dataset=CIRCLE, seconds=0.1, name=METHOD, candidates=1):
    method = SimpleNamespace(name=name, family=SimpleNamespace(native=name == METHOD))
    splits = SimpleNamespace(dataset=SimpleNamespace(name=dataset))
    jobs = (SimpleNamespace(splits=splits, method=method, key=(dataset, i)) for i in range(count))
    return [Trial(job, 3.0, {}, candidates, seconds, spread=1, test_rows=1000) for job in jobs]


def judged(mean):
    return judged_cells(result_of({CIRCLE: {METHOD: [mean] * 100}}, protocol=PROTOCOL))


def problems(shifts, cells):
    repeats = [Repeat(t, Outcome(3 + s)) for t, s in zip(trials(len(shifts)), shifts, strict=True)]
    return list(moved_refits(repeats, cells))


def whole_runs(shifts, **about):
    """Those with a shift chose other parameters."""
    pairs = zip(trials(len(shifts), candidates=9, **about), shifts, strict=True)
    return [Repeat(t, Outcome(3 + s, params='{"rank": 1}' if s else "{}")) for t, s in pairs]


def test_fits_that_end_elsewhere_at_random_raise_few_alarms_and_a_drift_raises_many():
    noise, cells = np.random.default_rng(0).normal(0, 0.5, (100, 20)), judged(2.3)
    assert sum(bool(problems(shifts, cells)) for shifts in noise) <= 1
    assert sum(bool(problems(shifts + 0.7, cells)) for shifts in noise) >= 95


def test_ties_that_flip_at_random_raise_few_alarms_and_a_worse_rule_raises_many():
    random = np.random.default_rng(0)
    noise, flipped = random.normal(0, 1, (100, 20)), random.random((100, 20)) < 0.3
    assert sum(any(moved_selections(whole_runs(shifts))) for shifts in noise * flipped) <= 1
    assert sum(any(moved_selections(whole_runs(shifts))) for shifts in noise + 1.3) >= 95


def test_other_choices_of_our_models_do_not_drown_among_the_baselines():
    repeats = whole_runs([0.1, -0.1] * 3) + whole_runs([0] * 50, name="svm")
    assert list(changed_choices(repeats)) == [
        "selection chose other parameters in 6 of 6 runs of sumsep's own models"
    ]


def test_one_stray_run_is_no_change():
    assert not problems([8, 0, 0, 0, 0], judged(2.3))


def test_a_small_drift_fails_where_it_lowers_the_verdict():
    assert not problems([0.2] * 5, judged(2.3))
    assert "turn 'matches' into 'worse'" in problems([0.2] * 5, judged(3.1))[0]


def test_runs_that_experiments_share_are_repeated_once_unless_they_disagree():
    edited = [replace(trial, error=4.0) for trial in trials(5)]
    assert [len(cell) for cell in distinct([trials(10), trials(30), edited])] == [30, 5]


def test_the_sample_has_a_whole_run_of_each_cell_or_names_it():
    cells = distinct(
        [
            trials(30, "quick"),
            trials(20, "slow", 100),
            trials(3, "huge", 500, candidates=100),
            trials(2, "quick", 200, "ebm"),
        ]
    )
    sample = draw_sample(cells)
    assert sorted((*trial.cell, trial.refit) for trial in sample.trials) == [
        ("huge", METHOD, True),
        ("quick", "ebm", False),
        *[("quick", METHOD, False)] * 5,
        ("slow", METHOD, False),
    ]
    assert sample.too_slow == [("huge", METHOD)]
    assert not draw_sample(cells, effort=3).too_slow
    assert len(second_look(cells, [[("quick", METHOD)]], draw_sample(cells[:1]).trials)) == 15


def test_a_method_is_repeated_somewhere_however_slow_it_is():
    sample = draw_sample(distinct([trials(2, "a", 9000, "ebm"), trials(2, "b", 5000, "ebm")]))
    assert [trial.cell for trial in sample.trials] == [("b", "ebm")]
    assert sample.too_slow == [("a", "ebm")]

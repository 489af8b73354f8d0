from collections import Counter
from dataclasses import replace
from types import SimpleNamespace

import numpy as np

from sumsep_cli.bench.experiments.verdicts import judged_cells
from sumsep_cli.bench.running.outcome import Outcome
from sumsep_cli.evaluation.protocol import Protocol
from sumsep_cli.workflows.check import drift
from sumsep_cli.workflows.check.repeats import Repeat
from sumsep_cli.workflows.check.sample import Trial, distinct, draw_sample, second_look
from tests.made_up import result_of

CIRCLE, METHOD = "meyer/circle", "sumsep-ll-local"  # published as 2.26, with a margin of 0.88
PROTOCOL = Protocol()


def trials(count, dataset=CIRCLE, seconds=0.1, name=METHOD, selects=False):
    method = SimpleNamespace(name=name, model=name, family=SimpleNamespace(native=name == METHOD))
    splits = SimpleNamespace(dataset=SimpleNamespace(name=dataset))
    jobs = (SimpleNamespace(splits=splits, method=method, key=(dataset, i)) for i in range(count))
    return [Trial(job, 3.0, {}, selects, seconds, spread=1, test_rows=1000) for job in jobs]


def judged(mean):
    return judged_cells(result_of({CIRCLE: {METHOD: [mean] * 100}}, protocol=PROTOCOL))


def problems(shifts, cells):
    repeats = [
        Repeat(t, Outcome({"error": 3 + s}))
        for t, s in zip(trials(len(shifts)), shifts, strict=True)
    ]
    return list(drift.problems(repeats, cells))


def whole_runs(shifts, **about):
    """Those with a shift chose other parameters."""
    pairs = zip(trials(len(shifts), selects=True, **about), shifts, strict=True)
    return [
        Repeat(t, Outcome({"error": 3 + s}), Outcome({"error": 3}) if s else None) for t, s in pairs
    ]


def moved_selections(repeats):
    return [text for text in drift.problems(repeats, {}) if "with selection" in text]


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
    assert list(drift.problems(repeats, {})) == [
        "sumsep's own models: selection chose other parameters in 6 of 6 runs"
    ]


def test_one_stray_run_is_no_change():
    assert not problems([8, 0, 0, 0, 0], judged(2.3))


def test_a_small_drift_fails_where_it_lowers_the_verdict():
    assert not problems([0.2] * 5, judged(2.3))
    assert "turn 'matches' into 'worse'" in problems([0.2] * 5, judged(3.1))[0]


def test_runs_that_experiments_share_are_repeated_once_unless_they_disagree():
    edited = [replace(trial, error=4.0) for trial in trials(5)]
    assert [len(cell) for cell in distinct([trials(10), trials(30), edited])] == [30, 5]


def test_a_fit_that_changed_is_held_to_the_limit_of_refits_even_if_the_choice_changed_too():
    repeats = [
        Repeat(t, Outcome({"error": 3}), Outcome({"error": 3.7})) for t in trials(3, selects=True)
    ]
    assert list(drift.problems(repeats, {})) == [
        f"{METHOD} on {CIRCLE}: the error of 3 refits moved by +0.70 points (0.58 is allowed)"
    ]


def counted(sample):
    return Counter(trial.cell[0] for trial in sample)


def test_the_sample_keeps_to_its_budget_and_prefers_new_cells_and_our_models():
    ours = [trials(30, "quick"), trials(9, "slow", 30), trials(9, "slower", 60)]
    cells = distinct([*ours, trials(9, "theirs", 1, "svm"), trials(9, "theirs, slow", 25, "svm")])
    assert counted(draw_sample(cells)) == {"quick": 5, "theirs": 5, "slow": 1, "slower": 1}
    assert set(counted(draw_sample(cells, effort=10)).values()) == {5}


def test_the_default_model_is_repeated_on_large_sets_before_others_on_small_ones():
    small = [trials(5, f"small {number}", 1) for number in range(120)]
    sample = draw_sample(distinct([*small, trials(5, "a", 1, "auto"), trials(5, "b", 9, "auto")]))
    assert counted(sample)["b"] == 1 and sum(trial.cost for trial in sample) <= 100


def test_a_method_is_repeated_somewhere_however_slow_it_is():
    sample = draw_sample(distinct([trials(2, "a", 9000, "ebm"), trials(2, "b", 5000, "ebm")]))
    assert counted(sample) == {"b": 1}


def test_cells_that_moved_get_more_runs_and_those_that_moved_far_get_them_first():
    cells = [trials(30, "still"), trials(30, "a little", 1), trials(30, "far", 2)]
    moved = {cells[1][0]: 0.1, cells[2][0]: 8}
    assert counted(second_look(cells, moved, moved)) == {"far": 19, "a little": 11}

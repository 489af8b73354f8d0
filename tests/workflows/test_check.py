from types import SimpleNamespace

import numpy as np

from sumsep_cli.bench.running.outcome import Outcome
from sumsep_cli.workflows.check.repeats import Repeat, moved_refits
from sumsep_cli.workflows.check.sample import Trial, draw_sample, second_look
from tests.made_up import result_of

CIRCLE, METHOD = "meyer/circle", "sumsep-ll-local"  # published as 2.26, with a margin of 0.88


def trials(count, dataset=CIRCLE, seconds=0.1):
    method = SimpleNamespace(name=METHOD, family=SimpleNamespace(native=True))
    splits = SimpleNamespace(dataset=SimpleNamespace(name=dataset))
    jobs = (SimpleNamespace(splits=splits, method=method, key=(dataset, i)) for i in range(count))
    return [Trial(job, 3.0, {}, 1, seconds, spread=1, test_rows=1000) for job in jobs]


def problems(shifts, mean=2.3):
    repeats = [Repeat(t, Outcome(3 + s)) for t, s in zip(trials(len(shifts)), shifts, strict=True)]
    return list(moved_refits(repeats, [result_of({CIRCLE: {METHOD: [mean]}})]))


def test_fits_that_end_elsewhere_at_random_raise_few_alarms_and_a_drift_raises_many():
    noise = np.random.default_rng(0).normal(0, 0.5, (100, 20))
    assert sum(bool(problems(shifts)) for shifts in noise) <= 1
    assert sum(bool(problems(shifts + 0.7)) for shifts in noise) >= 95


def test_one_stray_run_is_no_change():
    assert not problems([8, 0, 0, 0, 0])


def test_a_small_drift_fails_where_it_lowers_the_verdict():
    assert not problems([0.2] * 5)
    assert "turn 'matches' into 'worse'" in problems([0.2] * 5, mean=3.1)[0]


def test_the_sample_covers_each_cell_once_or_names_it():
    cells = [
        trials(20, "quick"),
        trials(20, "quick"),
        trials(20, "slow", 30),
        trials(3, "huge", 500),
    ]
    sample = draw_sample(cells)
    assert sorted(trial.cell[0] for trial in sample.refits) == ["quick"] * 5 + ["slow"]
    assert sample.left_out == [("huge", METHOD)]
    assert not draw_sample(cells, effort=20).left_out
    assert len(second_look(cells, [("quick", METHOD)], sample).refits) == 15

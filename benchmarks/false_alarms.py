"""The level and power of the t-tests on random splits of one table, by simulation.

Run it with `python -m benchmarks.false_alarms`. Each trial draws a new table from one population,
and scores two learners on the same splits of it. They see the same features through noise of their
own, so they are equally good in the population, though not on any one table. For the power, the
second learner's signal is weakened.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from sumsep_cli.bench.analysis.statistics import ALPHA, paired_test
from sumsep_cli.report.render.table import Table, to_markdown

SPLITS, TRIALS = 20, 1000
# Training and test rows of four of Rätsch's sets.
SIZES = {"banana": (400, 4900), "titanic": (150, 2051), "splice": (1000, 2175), "heart": (170, 100)}
BINS = 8  # along each feature


def nearest_centroid(X: np.ndarray, y: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    """A stable learner: a function from the training rows to its predictions for all rows."""

    def predict(train: np.ndarray) -> np.ndarray:
        low, high = (X[train[y[train] == label]].mean(axis=0) for label in (False, True))
        return X @ (high - low) > (high @ high - low @ low) / 2

    return predict


def histogram(X: np.ndarray, y: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    """An unstable learner: the majority in each cell of a fixed grid."""
    cells = np.clip(1.5 * X + BINS / 2, 0, BINS - 1).astype(int) @ [BINS, 1]

    def predict(train: np.ndarray) -> np.ndarray:
        return (np.bincount(cells[train], y[train] - 0.5, BINS**2) > 0)[cells]

    return predict


@dataclass(frozen=True)
class Scenario:
    learner: Callable[[np.ndarray, np.ndarray], Callable[[np.ndarray], np.ndarray]]
    own_noise: (
        float  # the share of the noise's variance that the two learners do not have in common
    )


SCENARIOS = {
    "stable, alike": Scenario(nearest_centroid, 0.05),
    "stable, unlike": Scenario(nearest_centroid, 1.0),
    "unstable, alike": Scenario(histogram, 0.05),
}
SIGNAL, WEAKER = 0.7, 0.6


def one_table(
    scenario: Scenario, sizes: tuple[int, int], second_signal: float, random: np.random.Generator
) -> np.ndarray:
    """The two learners' test errors in percent, a row each and a column per split."""
    rows = sum(sizes)
    y = random.random(rows) < 0.5
    common, *own = random.standard_normal((3, rows, 2))
    trains = [random.choice(rows, sizes[0], replace=False) for _ in range(SPLITS)]
    errors = np.empty((2, SPLITS))
    for side, signal in enumerate((SIGNAL, second_signal)):
        noise = np.sqrt(1 - scenario.own_noise) * common + np.sqrt(scenario.own_noise) * own[side]
        predict = scenario.learner(signal * (2 * y[:, None] - 1) + noise, y)
        for split, train in enumerate(trains):
            wrong = predict(train) != y
            errors[side, split] = np.count_nonzero(wrong) - np.count_nonzero(wrong[train])
    return 100 * errors / sizes[1]


def rejections(
    scenario: Scenario, sizes: tuple[int, int], second_signal: float, trials: int
) -> tuple[dict[str, float], float]:
    """The share of tables on which each test finds a difference, and the mean true difference."""
    random, ratio = np.random.default_rng(0), sizes[1] / sizes[0]
    tables = [one_table(scenario, sizes, second_signal, random) for _ in range(trials)]
    tests = {"plain": (0.0, None), "corrected": (ratio, None), "ours": (ratio, sum(sizes))}
    shares = {
        name: float(np.mean([paired_test(a, b, *settings).p < ALPHA for a, b in tables]))
        for name, settings in tests.items()
    }
    return shares, float(np.mean([second - first for first, second in tables]))


def main() -> None:
    header = ["sizes of", "learners", "level: plain", "corrected", "ours"]
    header += ["true gap", "power: corrected", "ours"]
    title = f"Percent of {TRIALS:,} tables with p below {ALPHA}, on {SPLITS} splits"
    table = Table("false-alarms", title, header, labels=2)
    for name, sizes in SIZES.items():
        for learners, scenario in SCENARIOS.items():
            level, _ = rejections(scenario, sizes, SIGNAL, TRIALS)
            power, gap = rejections(scenario, sizes, WEAKER, TRIALS)
            figures = [100 * share for share in level.values()]
            figures += [gap, 100 * power["corrected"], 100 * power["ours"]]
            table.add(name, learners, *(f"{figure:.1f}" for figure in figures))
    print(to_markdown(table), end="")


if __name__ == "__main__":
    main()

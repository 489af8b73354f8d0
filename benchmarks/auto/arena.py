"""`auto`'s mean rank on TabArena's design half, over three seeds, at each effort."""

import json
from typing import NamedTuple

import numpy as np

from benchmarks.commands import sumsep
from benchmarks.real_tables import TABARENA_DESIGN
from sumsep_cli.report.render.table import Table

SEEDS = 0, 1, 2
# The flags, and the target for the mean rank.
SETTINGS = {
    "The default": ("", 24),
    "High effort": ("--param effort=high", 21),
    "High effort and local terms": ("--param effort=high --param local_terms=true", 18),
}


class Standing(NamedTuple):
    setting: str
    ranks: list[float]  # the mean over the tables, for each seed
    seconds: float  # of all those runs


def measure() -> list[Standing]:
    found = []
    for setting, (flags, _) in SETTINGS.items():
        flags = f"--model auto {flags} --against tabarena --format json --seed"
        runs = [json.loads(sumsep("run", *TABARENA_DESIGN, *flags.split(), str(s))) for s in SEEDS]
        ranks = [float(np.mean([run["rank"] for run in own])) for own in runs]
        found.append(Standing(setting, ranks, sum(run["seconds"] for own in runs for run in own)))
    return found


def table(rows: list[dict]) -> Table:
    header = ["Setting", "By seed", "Mean", "Target", "Met", "CPU time over the default's"]
    result = Table("tabarena", "TabArena's design half: mean rank among 63 entries", header)
    for setting, ranks, seconds in (Standing(**row) for row in rows):
        mean, target = np.mean(ranks), SETTINGS[setting][1]
        verdict = f"{mean:.1f}", str(target), "yes" if mean <= target else "NO"
        by_seed = ", ".join(f"{rank:.1f}" for rank in ranks)
        result.add(setting, by_seed, *verdict, f"{seconds / rows[0]['seconds']:.1f}")
    return result

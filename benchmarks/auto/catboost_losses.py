"""CatBoost's loss on the real tables. It is slow, so the losses are stored and it is not timed.

`python -m benchmarks.auto.catboost_losses` computes those that are not stored yet.
"""

import json
import sys
from collections.abc import Iterable
from importlib.metadata import version

from benchmarks.auto.contest import loss_of, scored
from benchmarks.pages import RESULTS
from benchmarks.peers import CatBoost
from benchmarks.real_tables import TABLES, splits
from sumsep_cli.files import write_atomically

STORED = RESULTS / "catboost.json"


def catboost_losses(names: Iterable[str] = TABLES) -> dict[str, dict]:
    """For each table, the `losses` of its folds and CatBoost's `version`."""
    stored = json.loads(STORED.read_text(encoding="utf-8")) if STORED.exists() else {}
    for name in [name for name in names if name not in stored]:
        print(f"CatBoost on {name}", file=sys.stderr)
        losses = [
            round(loss_of(test, scored(CatBoost, train, test)), 6) for train, test in splits(name)
        ]
        stored[name] = {"version": version("catboost"), "losses": losses}
        write_atomically(STORED, json.dumps(stored, indent=1) + "\n")
    return stored


if __name__ == "__main__":
    catboost_losses()

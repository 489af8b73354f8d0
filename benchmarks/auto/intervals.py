"""`auto`'s 90% intervals on the design tables, beside a pair of LightGBM quantile models."""

import sys
from typing import NamedTuple

import numpy as np

from benchmarks.peers import LightGBMBag, loaded_auto
from benchmarks.real_tables import NUMBERS, splits
from sumsep_cli.evaluation.judgement import interval_score
from sumsep_cli.report.render.table import Table

COVERAGE = 0.9


class Coverage(NamedTuple):
    table: str
    rows: int  # that were scored
    overall: float
    thirds: list[float]  # of the predictions, from low to high
    score: float
    peer_coverage: float
    peer_score: float


def measure(seed: int = 0, with_peer: bool = True) -> list[Coverage]:
    """On each table's first fold."""
    found = []
    for name in NUMBERS:
        print(f"  {name}", file=sys.stderr, flush=True)
        (X, known), (new, truth) = next(splits(name, seed))
        model = loaded_auto(False, random_state=seed).fit(X, known.y)
        ends = model.predict_interval(new, COVERAGE)
        thirds = np.array_split(model.predict(new).argsort(), 3)
        by_third = [
            interval_score(truth.take(rows), ends[rows], COVERAGE).coverage for rows in thirds
        ]
        ours = peer = interval_score(truth, ends, COVERAGE)
        if with_peer:
            levels = (1 - COVERAGE) / 2, (1 + COVERAGE) / 2
            bags = [LightGBMBag({"objective": "quantile", "alpha": level}) for level in levels]
            ends = np.transpose([bag.fit(X, known.y).predict(new) for bag in bags])
            peer = interval_score(truth, np.sort(ends), COVERAGE)
        figures = ours.interval_score, peer.coverage, peer.interval_score
        found.append(Coverage(name, len(truth), ours.coverage, by_third, *figures))
    return found


def _is_off(share: float, rows: float, margin: float) -> bool:
    return abs(share - COVERAGE) > margin + 2 * np.sqrt(COVERAGE * (1 - COVERAGE) / rows)


def table(rows: list[dict]) -> Table:
    header = ["Table", "Rows scored", "Coverage", "By third of the predictions"]
    header += ["LightGBM's coverage", "Interval score over LightGBM's"]
    result, found = Table("intervals", "Intervals of 90%", header), [Coverage(**r) for r in rows]
    for one in found:
        thirds = ", ".join(f"{share:.0%}" for share in one.thirds)
        peer = f"{one.peer_coverage:.1%}", f"{one.score / one.peer_score:.2f}"
        result.add(one.table, f"{one.rows:,}", f"{one.overall:.1%}", thirds, *peer)
    off = [c.table for c in found if _is_off(c.overall, c.rows, 0.03)]
    off_in_third = [c.table for c in found if any(_is_off(s, c.rows / 3, 0.06) for s in c.thirds)]
    result.notes.append(
        f"auto has the lower interval score on {sum(c.score < c.peer_score for c in found)} of "
        f"{len(found)}. Beyond two standard errors, its coverage is more than 3 points off on "
        f"{', '.join(off) or 'none'}, and more than 6 in a third on "
        f"{', '.join(off_in_third) or 'none'}."
    )
    return result

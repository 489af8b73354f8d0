"""How the time and memory of local terms and of text grow from 20,000 to 200,000 rows."""

from functools import partial

import numpy as np
import pandas as pd

from benchmarks.auto.growth import ALLOWED
from benchmarks.measure import Measurement, peak_bytes, timed
from benchmarks.peers import loaded_auto
from sumsep_cli.models.fitted import fitted_model

SIZES = 20_000, 200_000


def revisited(rows: int) -> tuple[pd.DataFrame, np.ndarray]:
    """Ten columns. Each place has an effect of its own, and four rows lie close to it."""
    rng = np.random.default_rng(0)
    places = rng.random((rows // 4, 11))[rng.integers(rows // 4, size=rows)]
    X = pd.DataFrame(places[:, :10] + 0.01 * rng.normal(size=(rows, 10))).add_prefix("x")
    return X, places.sum(axis=1) + 0.1 * rng.normal(size=rows)


def reviews(rows: int) -> tuple[pd.DataFrame, np.ndarray]:
    """Forty words each, whose frequencies follow Zipf's law."""
    rng = np.random.default_rng(0)
    words = rng.zipf(1.2, (rows, 40)) % 50_000
    texts = [" ".join(f"word{k}" for k in row) for row in words.tolist()]
    return pd.DataFrame({"text": texts}), rng.normal(size=50_000)[words].sum(axis=1)


def _costs(table: tuple[pd.DataFrame, np.ndarray], **params) -> dict[tuple[str, str], float]:
    fit = partial(loaded_auto(False, **params).fit, *table)
    model, seconds = timed(fit)
    assert fitted_model(model).local or "text" in params
    costs = {("Fitting", "s"): seconds, ("Predicting", "s"): timed(model.predict, table[0])[1]}
    return costs | ({("Memory", "MB"): peak_bytes(fit) / 1e6} if "text" in params else {})


def measure() -> list[Measurement]:
    lines, peer = [], f"{ALLOWED} times {SIZES[0]:,} rows"
    options = (
        ("local terms", revisited, {"local_terms": True}),
        ("text", reviews, {"text": ["text"]}),
    )
    for name, make, params in options:
        small, large = (_costs(make(rows), **params) for rows in SIZES)
        for (what, unit), after in large.items():
            work, before = f"{what} with {name}, {SIZES[1]:,} rows", small[what, unit]
            note = f"{after / before:.1f} times as much"
            lines.append(Measurement(work, after, ALLOWED * before, unit, peer, 1, note))
    return lines

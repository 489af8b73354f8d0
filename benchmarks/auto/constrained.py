"""Monotone models against LightGBM's, and additive and pairwise ones against the EBM."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from interpret.glassbox import ExplainableBoostingClassifier, ExplainableBoostingRegressor

from benchmarks.auto.contest import BAG, OURS, Score, contest
from benchmarks.peers import LightGBMBag, loaded_auto
from benchmarks.real_tables import SIGNS, has_classes, load_table

# The first five tables of two classes and the first five of numbers, in their files' order, that
# have at most 10,000 rows and 25 columns: the EBM is too slow for larger ones.
EBM_TABLES = (
    *("credit_data", "churn", "lending_club", "email", "phoneme"),
    *("concrete", "sacramento", "car_prices", "texas_homes", "college"),
)


def violations(
    signs: dict[str, int], model: Any, X: pd.DataFrame, _: np.ndarray
) -> dict[str, float]:
    """How often a test row's prediction moves the wrong way, when it gets another row's value."""
    predict = getattr(model, "decision_function", model.predict)
    count, before = 0, predict(X)
    for name, sign in signs.items():
        moved = X.assign(**{name: np.roll(X[name], 1)})
        change = predict(moved) - before
        count += np.sum(sign * np.sign(moved[name] - X[name]) * change < -1e-12 * abs(before))
    return {"violations": count}


def monotone() -> list[Score]:
    scores = []
    for name, signs in SIGNS.items():
        by_column = [signs.get(column, 0) for column in load_table(name)[0]]
        methods = {
            OURS: loaded_auto(has_classes(name), monotonic_cst=signs),
            BAG: LightGBMBag({"monotone_constraints": by_column}),
        }
        scores.append(contest(name, methods, observe=partial(violations, signs)))
    return scores


def against_ebm(interactions: str) -> list[Score]:
    """On each table's first fold. The EBM has its defaults, but four bags for our four folds."""
    scores, pairs = [], {"interactions": 0} if interactions == "no_interactions" else {}
    for name in EBM_TABLES:
        kind = ExplainableBoostingClassifier if has_classes(name) else ExplainableBoostingRegressor
        methods = {
            OURS: loaded_auto(has_classes(name), interaction_cst=interactions),
            "EBM": kind(outer_bags=4, n_jobs=1, random_state=0, **pairs),
        }
        scores.append(contest(name, methods, most_folds=1))
    return scores

"""Real tables: the loss against CatBoost and the LightGBM bag, and the time against the bag."""

from collections.abc import Iterable

import numpy as np

from benchmarks.auto.catboost_losses import catboost_losses
from benchmarks.auto.contest import BAG, OURS, Score, contest
from benchmarks.peers import LightGBMBag, loaded_auto
from benchmarks.real_tables import TABLES, has_classes
from sumsep_cli.tasks.losses import NumberLoss

POWERS = {"count": 1.0, "amount": 1.5}
QUANTILES = 0.1, 0.9


def against_boosters(names: Iterable[str]) -> list[Score]:
    catboost, scores = catboost_losses(names), []
    for name in names:
        methods = {OURS: loaded_auto(has_classes(name)), BAG: LightGBMBag()}
        scores.append(
            contest(name, methods, observe=lambda m, *_: {"terms": len(m.expansion_.mixing)})
        )
        scores[-1].losses["CatBoost"] = float(np.mean(catboost[name]["losses"]))
    return scores


def deviances(names: Iterable[str]) -> list[Score]:
    """Counts by Poisson's deviance and amounts by Tweedie's, which both methods minimise."""
    scores = []
    for name in (name for name in names if "kind" in TABLES[name]):
        power = POWERS[TABLES[name]["kind"]]
        loss = "poisson" if power == 1 else "tweedie"
        methods = {
            OURS: loaded_auto(False, loss=loss, power=power),
            BAG: LightGBMBag({"objective": loss, "tweedie_variance_power": power}),
        }
        scores.append(contest(name, methods, NumberLoss(loss, power=power)).untimed())
    return scores


def quantiles(names: Iterable[str], quantile: float) -> list[Score]:
    """On each table's first fold."""

    def shares(model, X, y):
        below = np.mean(y < model.predict(X))
        return {
            "share_below": below,
            "tied": np.mean(y == np.quantile(y, quantile, method="lower")),
        }

    methods = {
        OURS: loaded_auto(False, loss="quantile", quantile=quantile),
        BAG: LightGBMBag({"objective": "quantile", "alpha": quantile}),
    }
    loss = NumberLoss("quantile", quantile)
    return [contest(name, methods, loss, shares, most_folds=1).untimed() for name in names]

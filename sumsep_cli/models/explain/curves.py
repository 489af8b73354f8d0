"""The effect curves as one table, in the user's own names and units."""

from typing import Any

import numpy as np
import pandas as pd

from sumsep_cli.models.explain.contributions import baselines
from sumsep_cli.models.explain.effect import Effect
from sumsep_cli.models.explain.effects import feature_effects
from sumsep_cli.models.explain.outputs import Outputs
from sumsep_cli.models.explain.tables import baseline_name, check_explainable
from sumsep_cli.models.fitted import FittedModel
from sumsep_cli.models.separable.knots import interpolation_weights
from sumsep_cli.tables.columns.dates import DATE_PARTS, DAY_PARTS

FIELDS = ["column", "value", "effect", "low", "high", "share"]


def effect_table(model: FittedModel, label: Any = None) -> pd.DataFrame:
    """A row for each knot, category and missing value, and a last one for the baseline.

    Of several classes, each has its rows, and a column `class` tells them apart.
    """
    check_explainable(model)
    outputs = Outputs.of(model, label)
    effects = [_on_whole_steps(outputs.effect(effect)) for effect in feature_effects(model)]
    names = [effect.name for effect in effects for _ in effect.state_shares]
    values = [value for effect in effects for value in _user_values(effect)]
    heights = np.vstack(
        [*(e.state_values for e in effects), outputs.select(baselines(model.scorer))]
    )
    margins = np.full(heights.shape, np.nan)
    if effects and effects[0].margins is not None:
        margins[:-1] = np.vstack([np.asarray(effect.margins) for effect in effects])
    shared = {
        "column": [*names, baseline_name(model)],
        "value": pd.Series([*values, None], dtype=object),
        "share": np.concatenate([*(effect.state_shares for effect in effects), [1.0]]),
    }
    tables = [
        pd.DataFrame(shared | {"effect": own, "low": own - margin, "high": own + margin})[FIELDS]
        for own, margin in zip(heights.T, margins.T, strict=True)
    ]
    if len(tables) == 1:
        return tables[0]
    labelled = zip(tables, outputs.labels, strict=True)
    return pd.concat([table.assign(**{"class": one}) for table, one in labelled], ignore_index=True)


def table_notes(model: FittedModel, label: Any, table: pd.DataFrame) -> list[str]:
    """What the numbers of `effect_table` do not say of themselves."""
    outputs = Outputs.of(model, label)
    favoured = f" for {outputs.labels[0]!r}" if len(outputs.labels) == 1 else ""
    notes = [f"The effects are on the {outputs.scale}{favoured}."]
    if table["low"].isna().all():
        notes.append(
            "This model keeps no fold models, so `low` and `high` are empty. For bands, fit it "
            "again with --model auto."
        )
    return notes


def _on_whole_steps(effect: Effect) -> Effect:
    """A part of a date takes only whole values, wherever its knots are."""
    if effect.column.date_part not in (*DATE_PARTS, *DAY_PARTS):
        return effect
    knots = effect.positions
    steps = np.arange(round(knots[0]), round(knots[-1]) + 1.0)
    at_steps = interpolation_weights(steps, knots)
    margins = effect.margins
    if margins is not None:
        margins = np.vstack([at_steps @ margins[: len(knots)], margins[len(knots) :]])
    # Each knot's rows go back to the steps that they can have come from.
    shares = at_steps @ (effect.shares / at_steps.sum(axis=0).clip(1e-12))
    return effect._replace(
        positions=steps, values=at_steps @ effect.values, shares=shares, margins=margins
    )


def _user_values(effect: Effect) -> list[Any]:
    column, positions = effect.column, effect.positions
    if column.categories is not None:
        values = list(column.categories)
    elif column.date_part in ("weekday", "month"):
        values = list(map(column.label, positions))
    else:
        values = pd.Series(column.kind.to_pandas(positions, {"zoned": column.zoned})).tolist()
    return values if effect.missing is None else [*values, None]

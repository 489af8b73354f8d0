"""The picture of two features together: their joint effect, and its part that is interaction."""

from collections.abc import Sequence, Sized
from typing import NamedTuple

import numpy as np
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure

from sumsep_cli.errors import InputError, unknown_name
from sumsep_cli.models.explain.effect import Effect
from sumsep_cli.models.explain.effects import pair_interaction
from sumsep_cli.models.explain.tables import check_explainable
from sumsep_cli.models.separable.expansion import Expansion
from sumsep_cli.report.model_plot import maps
from sumsep_cli.report.model_plot.labels import View
from sumsep_cli.report.render.figures import new_figure
from sumsep_cli.tables.columns.column import Column

_SHOWN_CLASSES = 3
_MAP_INCHES = (6.0, 4.6)


class _Pair(NamedTuple):
    across: maps.Side
    up: maps.Side
    joint: np.ndarray  # [state across, state up, output]
    interaction: np.ndarray

    def strengths(self) -> np.ndarray:
        """[output]: the variance of the interaction or, if there is none, of the joint effect."""
        values = self.interaction if self.interaction.any() else self.joint
        shares = [side.effect.state_shares[side.states] for side in (self.across, self.up)]
        return np.einsum("a,b,abk->k", *shares, values**2)


def pair_figure(view: View, names: Sequence[str]) -> Figure:
    """Of several classes, and of a date's parts, it draws those with the strongest interaction."""
    check_explainable(view.model)
    choices, effects = _features(view.model.columns, names), view.effects()
    candidates = (_pair(view, effects, features) for features in choices)
    best = max(candidates, key=lambda pair: pair.strengths().sum())
    across, up, joint, interaction = best
    outputs = np.argsort(-best.strengths(), kind="stable")[:_SHOWN_CLASSES]
    supported = maps.support(view.model, across, up)

    figure = new_figure(2 * _MAP_INCHES[0], len(outputs) * _MAP_INCHES[1] + 1)
    panels = figure.subplots(len(outputs), 2, squeeze=False)
    parts = {"Joint effect": joint, "Interaction alone": interaction}
    for (title, values), column in zip(parts.items(), panels.T, strict=True):
        by_output = [up.weights @ values[:, :, k].T @ across.weights.T for k in outputs]
        limit = max(maps.colour_limit(cells, supported) for cells in by_output)
        limit *= limit > 1e-9 * abs(joint).max()  # less is rounding
        key = ScalarMappable(Normalize(-(limit or 1), limit or 1), "RdBu_r")
        for output, cells, axes in zip(outputs, by_output, column, strict=True):
            whose = f" for “{view.names[output]}”" if len(view.names) > 1 else ""
            axes.set_title(title + whose + ": none" * (not limit), fontsize=10, y=1.02 + maps.STRIP)
            maps.draw_map(axes, across, up, cells, supported, cmap=key.cmap, norm=key.norm)
            bar = figure.colorbar(key, ax=axes, pad=0.03, label=view.outputs.scale)
            bar.ax.tick_params(labelsize=8)
    title = f"{view.title} ({maps.FADING})"
    if len(outputs) < len(view.names):
        title += (
            f"\nThe {len(outputs)} of {len(view.names)} classes for which this pair matters most"
        )
    figure.suptitle(title)
    return figure


def _features(columns: list[Column], pair: Sequence[str]) -> list[tuple[int, int]]:
    """The pairs of effects, by place, that the names can mean. A date means any of its parts."""
    if isinstance(pair, str) or not isinstance(pair, Sized) or len(pair) != 2:
        raise InputError(f"pair must be the names of two columns, not {pair!r}.")
    places: dict[str, list[int]] = {column.name: [] for column in columns}
    for place, column in enumerate(column for column in columns if column.varies):
        places[column.name].append(place)
        if column.source is not None:
            places[columns[column.source].name].append(place)
        elif column.date_part:
            places.setdefault(f"{column.name} (time)", [place])
    first, second = map(str, pair)
    for name in (first, second):
        if name not in places:
            raise unknown_name("column", name, places)
        if not places[name]:
            raise InputError(f"The model does not use the column {name!r}. Choose another.")
    if places[first] == places[second]:
        raise InputError(f"The pair names {first!r} twice. Choose two different columns.")
    return [(a, b) for a in places[first] for b in places[second] if a != b]


def _pair(view: View, effects: list[Effect], features: tuple[int, int]) -> _Pair:
    pair = [effects[place] for place in features]
    if pair[0].player == pair[1].player:  # one part of a date is never missing alone
        pair = [effect._replace(missing=None) for effect in pair]
    across, up = map(maps.Side.of, pair)
    separate = pair[0].state_values[across.states, None] + pair[1].state_values[up.states]
    interaction = np.zeros(separate.shape)
    if isinstance(scorer := view.model.scorer, Expansion):
        states = (across.states, up.states)
        interaction = view.outputs.select(pair_interaction(scorer, features, states))
    return _Pair(across, up, separate + interaction, interaction)

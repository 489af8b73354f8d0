"""The picture of two features together: their joint effect, and its part that is interaction."""

from collections.abc import Sequence, Sized
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.colors import Normalize
from matplotlib.figure import Figure

from sumsep_cli.errors import InputError, unknown_name
from sumsep_cli.models.explain.effects import Effect, feature_effects, pair_interaction
from sumsep_cli.models.explain.mixin import check_explainable
from sumsep_cli.report.model_plot import labels
from sumsep_cli.report.render.figures import new_figure

_STEPS = 120
_SHOWN_CATEGORIES = 25
_SHOWN_CLASSES = 3
_MAP_INCHES = (6.0, 4.6)
_STRIP = 0.08  # of a map's side


class _Side(NamedTuple):
    """One feature as the cells along a side of a map."""

    effect: Effect
    states: np.ndarray  # those drawn, as `pair_interaction` takes them
    values: np.ndarray  # [state, output] its own effect
    shares: np.ndarray  # [state]
    cells: np.ndarray  # [cell, state] weights; NaN in the gap before a number's missing value
    edges: np.ndarray  # [cell + 1]


class _Maps(NamedTuple):
    across: _Side
    up: _Side
    joint: np.ndarray  # [state across, state up, output]
    interaction: np.ndarray

    def strengths(self) -> np.ndarray:
        """[output]: the variance of the interaction or, if there is none, of the joint effect."""
        values = self.interaction if self.interaction.any() else self.joint
        return np.einsum("a,b,abk->k", self.across.shares, self.up.shares, values**2)


def pair_figure(model: Any, view: labels.ClassView, pair: Sequence[str]) -> Figure:
    """Of several classes, and of a date's parts, it draws those with the strongest interaction."""
    check_explainable(model)
    choices, effects = _features(model, pair), feature_effects(model)
    candidates = (_maps(model, view, effects, features) for features in choices)
    best = max(candidates, key=lambda maps: maps.strengths().sum())
    across, up, joint, interaction = best
    outputs = np.argsort(-best.strengths(), kind="stable")[:_SHOWN_CLASSES]

    figure = new_figure(2 * _MAP_INCHES[0], len(outputs) * _MAP_INCHES[1] + 1)
    panels = figure.subplots(len(outputs), 2, squeeze=False)
    maps = {"Joint effect": joint, "Interaction alone": interaction}
    for (title, values), column in zip(maps.items(), panels.T, strict=True):
        limit = abs(values[:, :, outputs]).max()
        for output, axes in zip(outputs, column, strict=True):
            whose = f" for “{view.names[output]}”" if len(view.names) > 1 else ""
            none = "" if limit else ": none"
            axes.set_title(title + whose + none, fontsize=10, y=1.02 + _STRIP)
            _draw_map(axes, across, up, values[:, :, output], limit or 1)
    title = f"{view.target}: {view.meaning} (grey: the training rows)"
    if len(outputs) < len(view.names):
        title += (
            f"\nThe {len(outputs)} of {len(view.names)} classes for which this pair matters most"
        )
    figure.suptitle(title)
    return figure


def _features(model: Any, pair: Sequence[str]) -> list[tuple[int, int]]:
    """The pairs of effects, by place, that the names can mean. A date means any of its parts."""
    if isinstance(pair, str) or not isinstance(pair, Sized) or len(pair) != 2:
        raise InputError(f"pair must be the names of two columns, not {pair!r}.")
    places: dict[str, list[int]] = {column.name: [] for column in model.columns_}
    for place, column in enumerate(column for column in model.columns_ if column.varies):
        places[column.name].append(place)
        if column.source is not None:
            places[model.columns_[column.source].name].append(place)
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


def _maps(
    model: Any, view: labels.ClassView, effects: list[Effect], features: tuple[int, int]
) -> _Maps:
    pair = [effects[place] for place in features]
    if pair[0].player == pair[1].player:  # one part of a date is never missing alone
        pair = [effect._replace(missing=None) for effect in pair]
    across, up = map(_side, pair)
    separate = across.values[:, None] + up.values
    interaction = np.zeros(separate.shape)
    if hasattr(model, "expansion_"):
        interaction = pair_interaction(model.expansion_, features, (across.states, up.states))
    return _Maps(across, up, view.select(separate + interaction), view.select(interaction))


def _side(effect: Effect) -> _Side:
    count, has_missing = len(effect.positions), effect.missing is not None
    if effect.categorical:
        states = labels.strongest_categories(effect, _SHOWN_CATEGORIES, effect.values)
        cells, edges = np.eye(len(states) + has_missing), np.arange(len(states) + has_missing + 1.0)
    else:
        states, knots = np.arange(count), labels.axis_positions(effect)
        span = (knots[-1] - knots[0]) or max(abs(knots[0]), 1)
        edges = np.union1d(knots, np.linspace(knots[0], knots[0] + span, _STEPS))
        centres = (edges[1:] + edges[:-1]) / 2
        cells = np.transpose([np.interp(centres, knots, tent) for tent in np.eye(count)])
        if has_missing:
            cells = np.pad(cells, [(0, 2), (0, 1)])
            cells[-2], cells[-1, -1] = np.nan, 1
            edges = np.append(edges, edges[-1] + span * np.array([0.03, 0.13]))
    values, shares = effect.values[states], effect.shares[states]
    if effect.missing is not None:
        states, values = np.append(states, count), np.vstack([values, effect.missing])
        shares = np.append(shares, labels.missing_share(effect))
    return _Side(effect, states, values, shares, cells, edges)


def _draw_map(axes: Axes, across: _Side, up: _Side, values: np.ndarray, limit: float) -> None:
    colours: dict[str, Any] = {"cmap": "RdBu_r", "norm": Normalize(-limit, limit)}
    cells = up.cells @ values.T @ across.cells.T
    mesh = axes.pcolormesh(across.edges, up.edges, cells, rasterized=True, **colours)
    axes.figure.colorbar(mesh, ax=axes, pad=0.03).ax.tick_params(labelsize=8)
    axes.tick_params(labelsize=8)
    _label_side(axes, axes.xaxis, across)
    _label_side(axes, axes.yaxis, up)


def _label_side(axes: Axes, axis: Axis, side: _Side) -> None:
    """Ticks, and a histogram of the training rows along the opposite edge."""
    effect, is_across = side.effect, axis is axes.xaxis
    name, along = labels.short_name(effect.name, 48), axes.get_yaxis_transform()
    if is_across:
        along = axes.get_xaxis_transform()
    if effect.categorical:
        names = np.append(effect.positions, "(missing)")[side.states]
        texts = labels.short_names(names, labels.CATEGORY_WIDTH)
        is_crowded = is_across and len(texts) * max(map(len, texts)) > 50
        axis.set_ticks(side.edges[:-1] + 0.5, texts, rotation=90 * is_crowded)
        heights, edges = side.shares / (side.shares.max() or 1), side.edges
        if len(effect.positions) > _SHOWN_CATEGORIES:
            name += f" (strongest {_SHOWN_CATEGORIES} of {len(effect.positions):,})"
    else:
        labels.label_axis(axis, effect)
        heights, edges = labels.density(effect)
        if effect.missing is not None:
            axis.set_view_interval(side.edges[0], side.edges[-3], ignore=True)
            ticks = axis.get_majorticklocs()
            axis.set_ticks(ticks[(ticks >= side.edges[0]) & (ticks <= side.edges[-3])])
            gap = [side.edges[-2:].mean()]
            axis.set_ticks(gap, ["missing"], minor=True, size=8, rotation=90 * is_across)
    axis.set_label_text(name, fontsize=9)
    axes.stairs(
        1.01 + _STRIP * heights, edges, baseline=1.01, fill=True, color=labels.ROWS_COLOUR,
        orientation="vertical" if is_across else "horizontal", transform=along, clip_on=False,
    )  # fmt: skip
    (axes.set_xlim if is_across else axes.set_ylim)(side.edges[0], side.edges[-1])

"""One row's waterfall: from the baseline, by each column's contribution, to its prediction."""

from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from sumsep_cli.models.explain.contributions import baselines
from sumsep_cli.models.fitted import inverse_link
from sumsep_cli.report.model_plot.labels import View, short_name
from sumsep_cli.report.render.figures import COLOURS, new_figure

_BAR_INCHES = 0.34
_RAISES, _LOWERS = COLOURS[1], COLOURS[0]


def waterfall_figure(view: View, raw: np.ndarray, reasons: pd.DataFrame, top: int) -> Figure:
    """`raw[output]` is the row's, and `reasons` are all of its own, from `strongest_reasons`."""
    listed = [one for one in reasons.to_numpy().reshape(-1, 3) if not pd.isna(one[2])]
    names = [f"{short_name(name)} = {_value_text(value)}" for name, value, _ in listed]
    steps = np.array([contribution for *_, contribution in listed], float)
    if len(steps) > top + 1:
        names = [*names[:top], f"{len(steps) - top:,} other columns"]
        steps = np.append(steps[:top], steps[top:].sum())
    baseline = view.outputs.select(baselines(view.model.scorer))[0]
    scale = view.outputs.scale
    if view.model.adds_up_in_units:
        baseline, scale = inverse_link(view.model.link, baseline), scale.removeprefix("log of the ")
    levels = baseline + np.append(0, steps.cumsum())
    digits = int(np.clip(2 - np.floor(np.log10(abs(steps).max(initial=0) or 1)), 0, 12))

    figure = new_figure(8.5, _BAR_INCHES * (len(steps) + 2) + 1.2)
    axes, places = figure.subplots(), np.arange(len(steps) + 2)
    colours = [_RAISES if step > 0 else _LOWERS for step in steps]
    axes.barh(places[1:-1], steps, 0.7, levels[:-1], color=colours)
    axes.vlines(levels, places[:-1], places[1:], color="0.4", linewidth=0.8)
    axes.plot(levels[[0, -1]], places[[0, -1]], "o", color="black", markersize=5)
    texts = [f"{step:+,.{digits}f}" for step in steps]
    texts = [f"{levels[0]:,.{digits}f}", *texts, f"{levels[-1]:,.{digits}f}"]
    ends = [levels[0], *np.maximum(levels[1:], levels[:-1]), levels[-1]]
    for place, text, end in zip(places, texts, ends, strict=True):
        beside: dict[str, Any] = {"textcoords": "offset points", "va": "center", "size": 8}
        axes.annotate(text.replace("-", "−"), (end, place), (6, 0), **beside)
    span = np.ptp(levels) or 1
    axes.set_xlim(levels.min() - 0.05 * span, levels.max() + 0.15 * span)
    axes.set_ylim(places[-1] + 0.6, -0.6)
    axes.set_yticks(places, ["Baseline", *names, "This row"], fontsize=9)
    axes.spines[["top", "right"]].set_visible(False)
    favoured = f" for “{view.names[0]}”" if view.outputs.labels else ""
    axes.set_xlabel(scale.capitalize() + favoured)
    figure.suptitle(f"{view.target}: {_outcome(view, raw[None])}")
    return figure


def _outcome(view: View, raw: np.ndarray) -> str:
    model = view.model
    [predicted] = model.predictions(raw)
    if model.classes is None:
        per = f" per unit of {short_name(model.exposure)}" if model.exposure else ""
        return f"the prediction is {predicted:,.6g}{per}"
    text = f"the prediction is “{short_name(predicted, 20)}”"
    if model.has_probabilities:
        chance = model.probabilities(raw)[0, model.class_code(view.outputs.labels[0])]
        text += f", and the probability of “{view.names[0]}” is {chance:.1%}"
    return text


def _value_text(value: Any) -> str:
    if pd.isna(value) or value == "":
        return "missing"
    if isinstance(value, Real) and not isinstance(value, bool):
        return f"{value:.7g}"
    return short_name(str(value).removesuffix(" 00:00:00"), 26)

"""Maji's Figure 2: three kinds of SVM on every set, and projections where the RBF SVM leads."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from sumsep_cli.bench.experiments.result import Result
from sumsep_cli.datasets.catalogue.entries import label
from sumsep_cli.report.comparison import renamed, summary_table
from sumsep_cli.report.maji.claims import CV_PARTS, comparison_claims
from sumsep_cli.report.maji.methods import (
    ADDITIVE,
    CAPTIONS,
    COLOUR,
    RAND1,
    RAND2,
    RBF,
    REFERENCES,
    choice_note,
    rbf_lead,
    share_closed,
    widest_gaps,
)
from sumsep_cli.report.render.cells import UNAVAILABLE, mean_cell
from sumsep_cli.report.render.exhibits import Exhibit, Picture
from sumsep_cli.report.render.figures import new_figure
from sumsep_cli.report.render.table import Strong, Table
from sumsep_cli.report.render.text import number, plot_text

PROJECTED = (ADDITIVE, RAND1, RAND2, RBF)


def classifiers(result: Result) -> list[Exhibit]:
    on_splits = result.part("main", "projections")
    exhibits: list[Exhibit] = [
        _chart(on_splits),
        *comparison_claims(result),
        summary_table(result.part("main")),
        _projections(on_splits),
    ]
    if (by_cv := result.part(*CV_PARTS)).blocks:
        exhibits.append(summary_table(renamed(by_cv, "cv", "by cross-validation")))
    return exhibits


def _projections(result: Result) -> Table:
    header = ["data set", *(CAPTIONS[method] for method in PROJECTED), "RBF lead"]
    header += [f"closed by {CAPTIONS[method]} (%)" for method in (RAND1, RAND2)]
    title = f"{result.title}. Projections: mean test error (%) and sd"
    table = Table(f"{result.name}-projections", title, header)
    widest = widest_gaps(result)
    for dataset in dict.fromkeys([*widest, *result.datasets]):
        if len(table.rows) == len(widest):
            table.rule()
        if dataset in result.unavailable:
            table.add(label(dataset), UNAVAILABLE)
            continue
        cells = [mean_cell(result.summaries().get((dataset, method))) for method in PROJECTED]
        cells.append(number(rbf_lead(result, dataset), signed=True))
        if dataset in widest:
            cells += [number(100 * share_closed(result, dataset, m), 0) for m in (RAND1, RAND2)]
        table.add(Strong(label(dataset)) if dataset in widest else label(dataset), *cells)
    table.notes.append(
        "The sets where the RBF SVM leads the piecewise-linear model most come first. The number "
        "of directions and lambda are selected on the holdout."
    )
    return table


def _chart(result: Result) -> Picture:
    figure = new_figure(13, 5)
    left, right = figure.subplots(1, 2, width_ratios=[2.5, 1])
    _bars(left, result, result.datasets, REFERENCES)
    _bars(right, result, widest_gaps(result), PROJECTED)
    left.set_title("On the original features")
    right.set_title("With random projections")
    key = [Patch(color=COLOUR[method], label=caption) for method, caption in CAPTIONS.items()]
    figure.legend(handles=key, loc="outside lower center", ncols=len(key), frameon=False)
    title = f"{result.title}. Mean test error, with its sd over the splits."
    return Picture(result.name, f"{title} Right: {choice_note(result)}", figure)


def _bars(axes: Axes, result: Result, datasets: list[str], methods: Sequence[str]) -> None:
    places, width = np.arange(len(datasets)), 0.8 / len(methods)
    for order, method in enumerate(methods):
        found = [result.summaries().get((dataset, method)) for dataset in datasets]
        axes.bar(
            places + (order - (len(methods) - 1) / 2) * width,
            [own.mean if own else np.nan for own in found],
            width,
            yerr=[own.sd if own else np.nan for own in found],
            color=COLOUR[method],
            error_kw={"elinewidth": 0.8},
        )
    names = [
        plot_text(label(name)) + f"\n({UNAVAILABLE})" * (name in result.unavailable)
        for name in datasets
    ]
    axes.set_xticks(places, names, rotation=35, ha="right", rotation_mode="anchor")
    axes.set(ylabel="test error (%)", xlim=(-0.6, max(len(datasets), 1) - 0.4), ylim=(0, None))
    axes.spines[["top", "right"]].set_visible(False)

"""Maji's Figure 4: accuracy against the number of random directions."""

import re

import numpy as np
from matplotlib.axes import Axes

from sumsep_cli.bench.experiments.result import Result
from sumsep_cli.datasets.catalogue.entries import label
from sumsep_cli.report.maji.claims import scheme_claims
from sumsep_cli.report.maji.methods import (
    CAPTIONS,
    COLOUR,
    REFERENCES,
    choice_note,
    mean_error,
    widest_gaps,
)
from sumsep_cli.report.render.cells import UNAVAILABLE, mean_cell
from sumsep_cli.report.render.exhibits import Exhibit, Picture
from sumsep_cli.report.render.figures import new_figure
from sumsep_cli.report.render.table import Table
from sumsep_cli.report.render.text import plot_text

# The methods of the curves are named like rand1-16.
SCHEMES = {"rand1": ("Rand 1", "o-"), "rand2": ("Rand 2", "s:")}


def curves(result: Result) -> list[Exhibit]:
    found = (re.fullmatch(r"rand[12]-(\d+)", method) for method in result.methods)
    counts = sorted({int(match[1]) for match in found if match})
    tables: list[Exhibit] = [*scheme_claims(result, counts), _errors(result, counts)]
    return [_picture(result, counts), *tables] if widest_gaps(result) else tables


def _picture(result: Result, counts: list[int]) -> Picture:
    datasets = widest_gaps(result)
    figure = new_figure(max(3.4 * len(datasets), 8), 4.2)
    panels = figure.subplots(1, len(datasets), squeeze=False)[0]
    for axes, dataset in zip(panels, datasets, strict=True):
        _draw(axes, result, dataset, counts)
    panels[0].set_ylabel("test accuracy (%)")
    figure.legend(
        *panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=5, frameon=False
    )
    return Picture(result.name, f"{result.title}. {choice_note(result)}", figure)


def _draw(axes: Axes, result: Result, dataset: str, counts: list[int]) -> None:
    for scheme, (caption, style) in SCHEMES.items():
        errors = np.array([mean_error(result, dataset, f"{scheme}-{count}") for count in counts])
        axes.plot(
            counts, 100 - errors, style, color="black", fillstyle="none", label=caption, zorder=3
        )
    for method in REFERENCES:
        accuracy = 100 - mean_error(result, dataset, method)
        axes.axhline(accuracy, color=COLOUR[method], label=CAPTIONS[method])
    axes.set(xscale="log", xlabel="directions", title=plot_text(label(dataset)))
    axes.set_xticks(counts, map(str, counts))
    axes.minorticks_off()
    axes.spines[["top", "right"]].set_visible(False)


def _errors(result: Result, counts: list[int]) -> Table:
    header = ["data set", "scheme", *map(str, counts), *(CAPTIONS[m] for m in REFERENCES)]
    title = f"{result.title}. Mean test error (%) by the number of directions"
    table = Table(f"{result.name}-errors", title, header, labels=2, appendix=True)
    for dataset in result.datasets:
        table.rule()
        if dataset in result.unavailable:
            table.add(label(dataset), UNAVAILABLE)
            continue
        for scheme, (caption, _) in SCHEMES.items():
            methods = [*(f"{scheme}-{count}" for count in counts), *REFERENCES]
            found = (result.summaries().get((dataset, method)) for method in methods)
            table.add(label(dataset), caption, *(mean_cell(own, spread=False) for own in found))
    return table

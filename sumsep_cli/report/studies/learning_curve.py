"""A learning curve as a table: methods by training sizes, compared within each size."""

from collections.abc import Iterable, Mapping

from sumsep_cli.bench.analysis.statistics import ALPHA
from sumsep_cli.bench.analysis.summary import Summaries
from sumsep_cli.datasets.catalogue.entries import label
from sumsep_cli.evaluation.methods.method import StudyPoint
from sumsep_cli.report.paper_table import marked_cells, sd_notes
from sumsep_cli.report.render.table import Table
from sumsep_cli.report.render.text import ABSENT
from sumsep_cli.tasks.metrics import METRICS


def by_size(
    methods: Iterable[str], points: Mapping[str, StudyPoint]
) -> dict[int | None, list[str]]:
    """The methods of each training size, ascending. None, the whole training part, is last."""
    groups: dict[int | None, list[str]] = {}
    for method in methods:
        size = points[method].train_size if method in points else None
        groups.setdefault(size, []).append(method)
    return dict(sorted(groups.items(), key=lambda group: group[0] or float("inf")))


def curve_table(
    name: str,
    title: str,
    summaries: Summaries,
    test_to_train: Mapping[str, float],
    points: Mapping[str, StudyPoint],
    metric: str,
) -> Table:
    """`title` is that of the study, if it has one."""
    methods = list(dict.fromkeys(method for _, method in summaries))
    curves = {m: points[m].curve(m) if m in points else m for m in methods}
    sizes = by_size(methods, points)
    subject = f"{METRICS[metric].title} by the number of training rows, mean ± sd"
    header = ["data set", "method", *(f"{size:,}" if size else "all" for size in sizes)]
    table = Table(name, f"{title}. {subject}" if title else subject, header, labels=2)
    for dataset in dict.fromkeys(dataset for dataset, _ in summaries):
        columns = []
        for group in sizes.values():
            found = [summaries[dataset, m] for m in group if (dataset, m) in summaries]
            cells = marked_cells(found, test_to_train[dataset], metric)
            columns.append({curves[method]: cell for method, cell in cells.items()})
        table.rule()
        for curve in dict.fromkeys(curves.values()):
            table.add(label(dataset), curve, *(column.get(curve, ABSENT) for column in columns))
    if any(len(group) > 1 for group in sizes.values()):
        table.notes.append(
            "Bold: the best mean at that size. Dagger: not significantly different from it, in "
            f"the t-test on the same runs at {ALPHA} with Holm's correction for that set and size."
        )
    table.notes += sd_notes(summaries)
    return table

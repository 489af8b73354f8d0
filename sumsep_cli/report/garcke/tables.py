"""Tables 1 to 3 in the shape of Garcke's, and our cells beside his."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from sumsep_cli.bench.analysis.published import figures, published
from sumsep_cli.bench.analysis.summary import Summaries, Summary, rank, rivals
from sumsep_cli.bench.experiments.result import Result
from sumsep_cli.bench.experiments.verdicts import judged_cells
from sumsep_cli.datasets.catalogue.entries import label
from sumsep_cli.report.agreement import VERDICT_HEADER, verdict_cells, verdict_notes
from sumsep_cli.report.comparison import metric_table, renamed
from sumsep_cli.report.garcke.panels import (
    IN_R,
    r_beside_python,
    unfitted_notes,
    why_not_r,
    with_r_runs,
)
from sumsep_cli.report.paper_table import paper_version
from sumsep_cli.report.render.cells import (
    UNAVAILABLE,
    blocks_of,
    mean_cell,
    median_cell,
    rank_cell,
    spread_notes,
)
from sumsep_cli.report.render.exhibits import Exhibit
from sumsep_cli.report.render.table import Table
from sumsep_cli.report.render.text import ABSENT, number, with_spread
from sumsep_cli.report.significance import across_sets

VARIANTS = {
    "sumsep-ll-local": "LL local",
    "sumsep-hh-local": "HH local",
    "sumsep-ll-global": "LL global",
    "sumsep-hh-global": "HH global",
}
PROCEDURES = {
    "sumsep-ll-global": "LL - A",
    "sumsep-ll-global-gmp": "LL - G",
    "sumsep-hh-global": "HH - A",
    "sumsep-hh-global-gmp": "HH - G",
    "sumsep-ll-global-amp+gmp": "LL - A+G",
}
STATISTICS = {"mean": mean_cell, "median": median_cell}


def procedures(result: Result) -> list[Exhibit]:
    """Table 1."""
    header = ["data set", "", *(PROCEDURES.get(method, method) for method in result.methods)]
    table = Table(result.name, f"{result.title}. Test error (%)", header, labels=2)
    summaries = result.summaries()
    for dataset in blocks_of(table, result):
        for statistic, cell in STATISTICS.items():
            cells = (cell(summaries.get((dataset, method))) for method in result.methods)
            table.add(label(dataset), statistic, *cells)
    table.notes += spread_notes(summaries.values())
    table.notes.append(
        "LL: log likelihood. HH: huberised hinge. A: alternating minimisation. G: global "
        "minimisation. A+G: global, started from a few alternating sweeps."
    )
    table.for_paper = paper_version(result)
    return [table, beside_published(result, {})]


def variants(result: Result) -> list[Exhibit]:
    """Tables 2 and 3, with ranks among Meyer's methods in R where those ran on the same splits."""
    panels: dict[str, Sequence[str]] = {"Python": result.baselines} if result.baselines else {}
    if reason := why_not_r(result):
        ranked = result
        among = f"our own runs of {len(result.baselines)} baselines on the same splits. {reason}"
        table = _ranked_table(result, result.baselines, among)
    else:
        ranked, panels = with_r_runs(result), {"R": IN_R.methods, **panels}
        among = f"{IN_R.description}, run with our grids on the same splits."
        table = _ranked_table(ranked, IN_R.methods, among)
    table.for_paper = paper_version(result)
    baselines = renamed(result.part("main"), "baselines", "with the Python baselines")
    appendix = [_best_others(ranked, panels), *([] if reason else [r_beside_python(ranked)])]
    appendix = [replace(one, appendix=True) for one in (*appendix, metric_table(baselines))]
    return [table, beside_published(ranked, panels), *appendix, *across_sets(baselines)[:1]]


def _ranked_table(result: Result, panel: Sequence[str], among: str) -> Table:
    own = [method for method in result.methods if method not in result.baselines]
    header = ["data set", "", "best other", "method"]
    header += [title for method in own for title in (VARIANTS.get(method, method), "rank")]
    table = Table(result.name, f"{result.title}. Test error (%)", header, labels=2)
    summaries = result.summaries()
    for dataset in blocks_of(table, result):
        row = [summaries.get((dataset, method)) for method in own]
        for statistic, cell in STATISTICS.items():
            best, names = _best_other(summaries, dataset, panel, statistic)
            cells = [cell(best), names]
            for summary in row:
                cells += [cell(summary), _rank(summaries, summary, panel, statistic)]
            table.add(label(dataset), statistic, *cells)
    table.notes += spread_notes(summaries.values())
    table.notes.append("Local is the paper's regulariser (11), global its (10).")
    table.notes.append(f"Best other and rank: among {among}")
    table.notes += unfitted_notes([result], panel)
    return table


def _best_other(
    summaries: Summaries, dataset: str, panel: Sequence[str], statistic: str
) -> tuple[Summary | None, str]:
    """The panel's best method on a set, and its name or the number of those that tie."""
    found = (summaries.get((dataset, method)) for method in panel)
    finished = [summary for summary in found if summary and not summary.failed]
    values = [getattr(summary, statistic) for summary in finished]
    best = [one for one, value in zip(finished, values, strict=True) if rank(value, values) == 1]
    if not best:
        return None, ABSENT
    return best[0], best[0].method if len(best) == 1 else f"{len(best)} methods"


def _rank(summaries: Summaries, own: Summary | None, panel: Sequence[str], statistic: str) -> str:
    if own is None:
        return ABSENT
    others = (getattr(other, statistic) for other in rivals(summaries, own, panel))
    return rank_cell(rank(getattr(own, statistic), others))


def beside_published(result: Result, panels: Mapping[str, Sequence[str]]) -> Table:
    """`panels` holds the methods to rank among, by their language."""
    header = ["data set", "method", "our mean", "published mean", *VERDICT_HEADER]
    header += ["our median", "published median"]
    header += [f"ranks in {language}" for language in panels] + ["published ranks"] * bool(panels)
    title = f"{result.title}. Our test error (%) beside the published"
    table = Table(f"{result.name}-published", title, header, labels=2)
    summaries, judged = result.summaries(), judged_cells(result)
    for dataset in result.datasets:
        papers = {m: paper for m in result.methods if (paper := published(dataset, m))}
        if papers:
            table.rule()
        if papers and dataset in result.unavailable:
            table.add(label(dataset), UNAVAILABLE)
        for method, paper in papers.items():
            if (own := summaries.get((dataset, method))) is None:
                continue
            cells = [label(dataset), method, mean_cell(own), with_spread(paper.mean, paper.sd)]
            cells += verdict_cells(judged.get((dataset, method)))
            cells += [median_cell(own), with_spread(paper.median, paper.iqr)]
            if panels and paper.rank:
                for panel in panels.values():
                    cells.append(" / ".join(_rank(summaries, own, panel, s) for s in STATISTICS))
                cells.append(f"{paper.rank} / {paper.median_rank}")
            table.add(*cells)
    table.notes += verdict_notes(table)
    if panels:
        table.notes.append(
            "Ranks are by mean / by median. Ours are among the methods of that language, on our "
            "splits; the published are among Meyer's own runs of his 17."
        )
    return table


def _best_others(result: Result, panels: Mapping[str, Sequence[str]]) -> Table:
    header = [title for name in panels for title in (f"in {name}", "method")]
    header = ["data set", "", *header, "published", "method"]
    title = f"{result.title}. The best other method in our runs and in Meyer's"
    table = Table(f"{result.name}-best-other", title, header, labels=2)
    for dataset in blocks_of(table, result):
        if not (paper := figures()["best_other"].get(dataset)):
            continue
        for statistic in STATISTICS:
            cells = [label(dataset), statistic]
            for panel in panels.values():
                best, names = _best_other(result.summaries(), dataset, panel, statistic)
                cells += [number(getattr(best, statistic, None)), names]
            table.add(*cells, number(paper[statistic]), paper[f"{statistic}_by"])
    return table

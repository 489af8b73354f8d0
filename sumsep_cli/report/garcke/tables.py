"""Tables 1 to 3 in the shape of Garcke's, and our cells beside his."""

from dataclasses import replace

from sumsep_cli.bench.analysis.published import figures, published
from sumsep_cli.bench.analysis.summary import Summaries, Summary, rank, rivals
from sumsep_cli.bench.experiments.result import Result
from sumsep_cli.bench.experiments.verdicts import judged_cells
from sumsep_cli.datasets.catalogue.entries import label
from sumsep_cli.report.agreement import VERDICT_HEADER, verdict_cells, verdict_notes
from sumsep_cli.report.comparison import metric_table, renamed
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
    return [table, beside_published(result)]


def variants(result: Result) -> list[Exhibit]:
    """Tables 2 and 3."""
    own = [method for method in result.methods if method not in result.baselines]
    header = ["data set", "", "best other", "method"]
    header += [title for method in own for title in (VARIANTS.get(method, method), "rank")]
    table = Table(result.name, f"{result.title}. Test error (%)", header, labels=2)
    summaries = result.summaries()
    for dataset in blocks_of(table, result):
        row = [summaries.get((dataset, method)) for method in own]
        for statistic, cell in STATISTICS.items():
            best, names = best_other(result, dataset, statistic)
            cells = [cell(best), names]
            for summary in row:
                cells += [cell(summary), _rank(summaries, summary, result.baselines, statistic)]
            table.add(label(dataset), statistic, *cells)
    table.notes += spread_notes(summaries.values())
    table.notes.append(
        f"Best other and rank: among our own runs of {len(result.baselines)} baselines on the same "
        "splits. Local is the paper's regulariser (11), global its (10)."
    )
    panel = renamed(result.part("main"), "baselines", "with the baselines")
    failed = sorted({m for (_, m), one in summaries.items() if one.failed} & {*result.baselines})
    if failed:
        table.notes.append(f"Not ranked against where a run failed: {', '.join(failed)}.")
    appendix = [replace(one, appendix=True) for one in (_best_others(result), metric_table(panel))]
    others = [*appendix, *across_sets(panel)[:1]]
    table.for_paper = paper_version(result)
    return [table, beside_published(result), *others]


def best_other(result: Result, dataset: str, statistic: str) -> tuple[Summary | None, str]:
    """The best baseline on a set, and its name or the number of those that tie."""
    found = (result.summaries().get((dataset, method)) for method in result.baselines)
    finished = [summary for summary in found if summary and not summary.failed]
    values = [getattr(summary, statistic) for summary in finished]
    best = [one for one, value in zip(finished, values, strict=True) if rank(value, values) == 1]
    if not best:
        return None, ABSENT
    return best[0], best[0].method if len(best) == 1 else f"{len(best)} methods"


def _rank(summaries: Summaries, own: Summary | None, baselines: list[str], statistic: str) -> str:
    if own is None:
        return ABSENT
    others = (getattr(other, statistic) for other in rivals(summaries, own, baselines))
    return rank_cell(rank(getattr(own, statistic), others))


def beside_published(result: Result) -> Table:
    header = ["data set", "method", "our mean", "published mean", *VERDICT_HEADER]
    header += ["our median", "published median"]
    ranked = bool(result.baselines)
    header += ["our ranks", "published ranks"] * ranked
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
            if ranked and paper.rank:
                ours = (_rank(summaries, own, result.baselines, name) for name in STATISTICS)
                cells += [" / ".join(ours), f"{paper.rank} / {paper.median_rank}"]
            table.add(*cells)
    table.notes += verdict_notes(table)
    if ranked:
        table.notes.append(
            "Ranks are by mean / by median; the published are among Meyer's 17 methods."
        )
    return table


def _best_others(result: Result) -> Table:
    header = ["data set", "our mean", "method", "published", "method"]
    header += ["our median", "method", "published", "method"]
    title = f"{result.title}. The best baseline in our runs and in Meyer's"
    table = Table(f"{result.name}-best-other", title, header)
    for dataset in result.datasets:
        if not (paper := figures()["best_other"].get(dataset)):
            continue
        cells = []
        for statistic in STATISTICS:
            best, names = best_other(result, dataset, statistic)
            cells += [number(getattr(best, statistic, None)), names]
            cells += [number(paper[statistic]), paper[f"{statistic}_by"]]
        table.add(label(dataset), *([UNAVAILABLE] if dataset in result.unavailable else cells))
    return table

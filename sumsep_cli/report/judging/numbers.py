"""A judgement of predicted numbers as text for a terminal, and as an object for JSON."""

import math
from collections.abc import Sequence
from typing import Any

from sumsep_cli.evaluation.judgement import NumberJudgement
from sumsep_cli.report.render.table import Table, to_terminal
from sumsep_cli.report.render.text import ABSENT
from sumsep_cli.tasks.losses import NumberLoss
from sumsep_cli.tasks.metrics import METRICS, ranking_metrics


def loss_object(loss: NumberLoss) -> dict[str, Any]:
    return {
        "loss_function": loss.loss,
        "quantile": loss.quantile if loss.loss == "quantile" else None,
        "power": loss.power if loss.loss == "tweedie" else None,
    }


def as_object(judgement: NumberJudgement) -> dict[str, Any]:
    """A measure that does not apply is None."""
    measures = judgement.measures
    finite = {name: value if math.isfinite(value) else None for name, value in measures.items()}
    finite |= judgement.interval._asdict() if judgement.interval else {}
    return {"rows": len(judgement.task), **finite, **loss_object(judgement.task.loss)}


def evaluation_text(judgement: NumberJudgement) -> str:
    return _with_measures("Test", f"({len(judgement.task):,} rows)", judgement)


def estimate_text(judgement: NumberJudgement, errors: Sequence[float], folds: str, on: str) -> str:
    """`errors` are those of the folds that were fitted. The last two are words for the headline."""
    spread = f", from {amount(min(errors))} to {amount(max(errors))}" if errors[1:] else ""
    return _with_measures("Cross-validated", f"({folds}{spread}){on}", judgement)


def statistic(loss: NumberLoss) -> str:
    """What the model estimates."""
    return {None: "mean", 0.5: "median"}.get(loss.level) or f"{loss.level:g} quantile"


def _with_measures(kind: str, remark: str, judgement: NumberJudgement) -> str:
    measures, loss = judgement.measures, judgement.task.loss
    name, of_rate = loss.title, "" if judgement.task.exposure is None else " rate"
    lines = [
        f"{kind} {name}: {amount(judgement.error)} {remark}",
        f"Always predicting the {statistic(loss)}{of_rate}: {amount(judgement.baseline_error)}",
    ]
    shown = [key for key in ranking_metrics("regress") if METRICS[key].word != name]
    shown += ["predicted_over_observed"] * (loss.level is None) + ["gini"]
    for metric, value in ((METRICS[key], measures[key]) for key in shown):
        if not math.isnan(value):
            lines.append(
                f"{metric.heading}: {f'{value:.4f}' if metric.decimals else amount(value)}"
            )
    if loss.level is not None:
        lines.append(f"Rows at or below their prediction: {measures['share_below']:.1%}")
    if found := judgement.interval:
        lines.append(
            f"Coverage of the {100 * found.interval:g}% intervals: {found.coverage:.1%} "
            f"(mean width {amount(found.interval_width)})"
        )
    return "\n".join([*lines, "", to_terminal(_groups_table(judgement))])


def _groups_table(judgement: NumberJudgement) -> Table:
    groups, task = judgement.by_prediction(), judgement.task
    title = "Rows in groups, from the lowest predictions to the highest"
    if task.exposure is not None:
        title = (
            "Deciles of equal exposure, from the lowest rates to the highest, per unit of exposure"
        )
    sizes = [] if task.rate_weights is None else ["weight" if task.exposure is None else "exposure"]
    header = ["group", "rows", *sizes, "mean prediction", f"actual {statistic(task.loss)}"]
    table, spread = Table("groups", title, header), groups.actual.max() - groups.actual.min()
    for number, (rows, weight, *values) in enumerate(groups.itertuples(index=False), 1):
        figures = [amount(weight)] * len(sizes) + [amount(value, spread) for value in values]
        table.add(str(number), f"{rows:,.0f}", *figures)
    return table


def amount(value: float, scale: float = 0.0) -> str:
    """With the decimals that give `scale`, or else the value itself, four digits."""
    scale = abs(scale or value)
    if math.isnan(value):
        return ABSENT
    if not 1e-4 <= scale < 1e15:
        return f"{value:.4g}"
    return f"{value:z,.{max(3 - math.floor(math.log10(scale)), 0)}f}"

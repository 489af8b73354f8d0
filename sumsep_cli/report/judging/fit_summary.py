"""What `fit` says of the table that it read, and of the model that it saved."""

from typing import Any

from sumsep_cli.datasets.dataset import Dataset
from sumsep_cli.models.fitted import fitted_model
from sumsep_cli.report.data_tables import columns_table
from sumsep_cli.report.judging.numbers import loss_object
from sumsep_cli.report.render.table import to_terminal
from sumsep_cli.tables.columns.categories import category_text
from sumsep_cli.tasks.losses import NumberLoss


def columns_text(dataset: Dataset) -> str:
    """How each column was read. One that is set aside shows what for."""
    table = columns_table(dataset)
    roles = {values.name: role for role, values in dataset.roles.items()}
    for row in table.rows:
        if role := roles.get(row[0]):
            row[1] = role if row[1] == "left out" else f"{row[1]}, and {role}"
    return to_terminal(table)


def model_object(
    name: str, estimator: Any, chosen: dict[str, Any], positive: int | None
) -> dict[str, Any]:
    summary = {"model": name, "selected": chosen}
    if (classes := fitted_model(estimator).classes) is None:
        return summary | {"task": "regress"} | loss_object(NumberLoss.of(estimator))
    label = None if positive is None else category_text(classes.tolist()[positive])
    return summary | {"task": "classify", "positive": label}


def model_text(summary: dict[str, Any]) -> str:
    settings = ", ".join(f"{key}={_short(value)}" for key, value in summary["selected"].items())
    lines = [f"Model: {summary['model']}" + (f", which selected {settings}" if settings else "")]
    if summary["task"] == "regress":
        details = (f", {key} {summary[key]:g}" for key in ("quantile", "power") if summary[key])
        lines.append(
            f"Task: regression, with the loss {summary['loss_function']}{''.join(details)}"
        )
    else:
        lines.append("Task: classification")
    if summary.get("positive") is not None:
        lines.append(f"Positive class: {summary['positive']!r}")
    return "\n".join(lines)


def _short(value: Any) -> str:
    return f"{value:.3g}" if isinstance(value, float) else str(value)

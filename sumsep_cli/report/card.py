"""The model card: one page for a reviewer, made from a model file alone."""

from importlib.metadata import version
from typing import Any

import numpy as np

from sumsep_cli.models.auto.constraints import Constraints
from sumsep_cli.models.explain import tables
from sumsep_cli.models.explain.bands import LEVEL
from sumsep_cli.models.fitted import FittedModel, fitted_model
from sumsep_cli.models.separable.expansion import Expansion
from sumsep_cli.report.judging.fit_record import FitRecord
from sumsep_cli.report.judging.fit_summary import model_object, model_text
from sumsep_cli.report.judging.numbers import amount
from sumsep_cli.report.model_plot.figure import effects_figures, plot_model
from sumsep_cli.report.render.exhibits import Exhibit, Picture
from sumsep_cli.report.render.figures import COLOURS, new_figure
from sumsep_cli.report.render.page import rendered
from sumsep_cli.report.render.table import Table
from sumsep_cli.tables.columns.column import Column, input_columns, needed_inputs
from sumsep_cli.tables.columns.messages import listed
from sumsep_cli.tables.files.training_file import TrainingFile

Section = list[str | Exhibit]
_MOST_CURVES, _MOST_RANKED, _PAIRS = 36, 60, 8


def model_card(estimator: Any) -> str:
    model = fitted_model(estimator)
    training, record = TrainingFile.read(model.extra), FitRecord.read(model.extra)
    target = training.target if training.columns else "the target"
    sections = {
        "Model": _summary(estimator, record, target),
        "Data": [_columns(model, record), _left_out(model, training, record)],
        "Estimate": _estimate(estimator, record),
        "Calibration": _calibration(record),
        **_explanations(estimator, target),
        "Constraints": _constraints(estimator),
        "Versions": [_versions(record)],
    }
    return rendered("card.html", title=f"Model card: {target}", sections=sections)


def _summary(estimator: Any, record: FitRecord, target: str) -> Section:
    model, chosen = fitted_model(estimator), getattr(estimator, "best_params_", {})
    rows = record.rows or (model.summary and model.summary.n_rows)
    source = f" from {rows:,} rows" if rows else ""
    source += f" of {record.data}" * bool(record.data)
    kind = (
        "a number"
        if model.classes is None
        else f"one of {listed([*map(repr, model.classes.tolist())])}"
    )
    lines: Section = [f"The model has learned{source} to predict {target}, which is {kind}."]
    lines += model_text(
        model_object(type(estimator).__name__, estimator, chosen, model.positive)
    ).splitlines()
    if model.threshold is not None:
        lines.append(f"That class is predicted from a probability of {model.threshold:g}.")
    if model.local:
        lines.append(
            "It has local terms, so its model file holds the training rows. The importances, "
            "curves and interactions below are those of the model without them."
        )
    return lines


def _columns(model: FittedModel, record: FitRecord) -> Table:
    header = ["Column", "Read as", "Values in training", "Rules for reading", "Missing"]
    table = Table("columns", "The columns in use", header, labels=4)
    for place in needed_inputs(model.columns):
        column = model.columns[place]._replace(high=_last_seen(model, place))
        share = f"{column.missing_share:.1%}" * column.varies
        table.add(column.name, column.kind.name, _values(column), _rules(column), share)
    table.notes += [f"The {role} is the column {name!r}." for role, name in record.roles.items()]
    return table


def _last_seen(model: FittedModel, place: int) -> float:
    """A column's greatest value in training, beyond which a trend has knots without rows."""
    scorer = model.scorer
    if not isinstance(scorer, Expansion) or not len(scorer.spaces.knots[place]):
        return model.columns[place].high
    is_own = scorer.spaces.locator.column[scorer.spaces.feature] == place
    return float(np.nanmax(scorer.spaces.knot[is_own & (scorer.mass > 0)]))


def _values(column: Column) -> str:
    if column.words:
        return f"{len(column.words.terms):,} words and pairs of words"
    if column.categories is not None:
        return listed(column.categories)
    return f"{column.label(column.low)} to {column.label(column.high)}" * column.varies


def _rules(column: Column) -> str:
    rules, order = column.rules, {True: "day", False: "month", None: ""}[column.day_first]
    said = {
        "decimal comma": column.decimal == ",",
        f"in {rules.unit}": rules.unit,
        f"{'year' if column.year_first else order} first": order or column.year_first,
        "converted to UTC": column.zoned,
        "minutes first": rules.minutes_first,
        "letter case ignored": column.categories is not None and rules.ignores_case,
        f"missing: {listed(rules.na)}": rules.na,
        f"not missing: {listed(rules.not_na)}": rules.not_na,
        f"zero: {listed(rules.zero)}": rules.zero,
        "stray words are missing": rules.na_strays and column.categories is None,
    }
    return "; ".join(text for text, holds in said.items() if holds)


def _left_out(model: FittedModel, training: TrainingFile, record: FitRecord) -> Table | str:
    used = {model.columns[place].name for place in needed_inputs(model.columns)}
    reasons = {c.name: "the model makes no use of it" for c in input_columns(model.columns)}
    reasons |= {
        name: f"it is the {role}" for role, name in record.roles.items() if name not in reasons
    }
    reasons = dict.fromkeys(training.untargeted, "the model file has no reason") | reasons
    table = Table("left-out", "The columns that are left out", ["Column", "Why"], labels=2)
    for name, reason in (reasons | training.left_out).items():
        if name not in used:
            table.add(name, reason)
    return table if table.rows else "No column is left out."


def _estimate(estimator: Any, record: FitRecord) -> Section:
    if record.estimate:
        return [*record.estimate, record.method]
    lines: Section = [
        "The model file holds no estimate. `sumsep fit` records one, unless it is given --no-cv."
    ]
    if scores := getattr(estimator, "cv_scores_", None):
        figures = ", ".join(f"{name} {value:,.6g}" for name, value in scores.items())
        lines.append(f"On its own held-out rows, which also tuned it and so flatter it: {figures}.")
    return lines


def _calibration(record: FitRecord) -> Section:
    if not record.groups:
        return ["This needs an estimate, and a model that gives numbers or probabilities."]
    _, predicted, actual = np.array(record.groups).T
    figure = new_figure(4.2, 3.6)
    axes = figure.subplots()
    ends = min(*predicted, *actual), max(*predicted, *actual)
    axes.plot(ends, ends, color=COLOURS[-1], linestyle=":")
    axes.plot(predicted, actual, "o-", color=COLOURS[0])
    axes.set(xlabel="predicted", ylabel="observed")
    title = f"The held-out rows in groups, by {record.calibrated}"
    table = Table("calibration", title, ["Group", "Rows", "Predicted", "Observed"])
    for number, (rows, *means) in enumerate(record.groups, 1):
        table.add(str(number), f"{rows:,.0f}", *map(amount, means))
    return [table, Picture("calibration", "A calibrated model lies on the dotted line.", figure)]


def _explanations(estimator: Any, target: str) -> dict[str, Section]:
    model = fitted_model(estimator)
    if model.is_projected:
        title = "The model's functions, each of a random direction that mixes the columns"
        return {"Effects": [Picture("effects", title, plot_model(estimator, target=target))]}
    shares = tables.importances(model)
    ranking = Table(
        "importances", "Each column's share of the model's variation", ["Column", "Share"]
    )
    for place in np.argsort(-shares, kind="stable")[: min(_MOST_RANKED, np.count_nonzero(shares))]:
        ranking.add(model.input_names[place], f"{shares[place]:.1%}")
    title = "The strongest pairs, by the standard deviation of what they add to their two effects"
    pairs = Table("pairs", title, ["Column", "With", "Strength"], labels=2)
    for first, second, strength in tables.strongest_pairs(model, _PAIRS).itertuples(index=False):
        pairs.add(first, second, f"{strength:.3g}")
    has_bands = getattr(model.scorer, "level_errors", None) is not None
    caption = "The effect of each column, with the training rows in grey"
    caption += f" and bands of about {LEVEL:.0%}." if has_bands else ". This model has no bands."
    figures = effects_figures(model, target, _MOST_CURVES)
    return {
        "Importances": [ranking if ranking.rows else "The model is a constant."],
        "Effects": [
            "A curve shows how the model responds to a column. It does not show cause and effect.",
            *(Picture("effects", caption, figure) for figure in figures),
        ],
        "Interactions": [pairs if pairs.rows else "No columns interact."],
    }


def _constraints(estimator: Any) -> Section:
    params, model = estimator.get_params(), fitted_model(estimator)
    limits = Constraints.read(
        params.get("monotonic_cst"), params.get("interaction_cst"), model.columns, 1
    )
    what, directions = "The prediction", limits.directions
    if model.classes is not None:
        shown = -1 if model.positive is None else model.positive
        what = f"The probability of {model.classes.tolist()[shown]!r}"
        directions = -directions if shown == 0 else directions
    lines: Section = [
        f"{what} never {'falls' if way > 0 else 'rises'} as {name!r} rises."
        for name, way in zip(model.input_names, directions, strict=True)
        if way
    ]
    if limits.sets is not None:
        sets = "; ".join(
            " and ".join(repr(model.input_names[i]) for i in one) for one in limits.sets
        )
        otherwise = (
            "Columns interact only in pairs." if limits.chooses_pairs else "Each column acts alone."
        )
        lines.append(f"Only these columns interact: {sets}." if sets else otherwise)
    return lines or ["None was asked for."]


def _versions(record: FitRecord) -> Table:
    table = Table("versions", "The software", ["Used for", "Name", "Version"], labels=3)
    for name, number in record.versions.items():
        table.add("fitting", name, number)
    table.add("this page", "sumsep", version("sumsep"))
    return table

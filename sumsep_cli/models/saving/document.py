"""A fitted estimator as the JSON object of a model file, and back.

The object has these keys.

`format`, `version`
    "sumsep-model" and 4.
`estimator`, `params`
    The class's name and its parameters, the constraints among them.
`classes`, `class_type`
    The labels, sorted, and their NumPy type; null in a regression.
`link`
    What the outputs are: the number ("identity"), the same but no less than 0 ("floor"), its
    logarithm ("log"), log odds ("logit"), the arguments of a "softmax", or scores that give no
    probabilities ("none").
`positive`, `threshold`
    The place of the positive class among the classes, and the probability from which it is
    predicted; or null.
`exposure`
    The column by which a predicted rate is multiplied, or null.
`durations`
    Whether the predicted number is a duration, in seconds.
`named_columns`
    Whether training had names, by which columns are then matched.
`columns`
    The input columns, and then the parts of dates and the scores of texts.
`fitted`
    Attributes such as `cv_error_`.
`state`
    The coefficients.
`summary`
    The columns that are `near_copies`, and which pairs of the columns' bins held training rows
    (`binned`, `edges`, `counts`); or null.
`local`, `intervals`
    A list with the fields of each `LocalTerms` and its `Metric`; those of `Intervals`, or null.
`extra`
    How `sumsep fit` read the training file, that is its `target`, all its `columns`, the `weight`
    column, and the `target_column` in the form of any other column. Its `card` has what the model
    card shows of that fit. It is empty for a model fitted in Python.

**A column** leaves out the fields that are null, false or 0. It *varies* if it has a range, or two
categories, or a value and gaps. The others have no coefficients.

`name`
    It is unique among the inputs.
`low`, `high`
    The range in training, if the column varies.
`categories`
    The categories as text; null for a number or a date. `ordered` says if they rise.
`has_missing`, `missing_share`, `median`
    Whether training showed gaps, and two figures to compare new rows with.
`date_part`, `source`
    "time" for a date, in seconds since 1970. A part of a date has "weekday" (Monday is 0), "month",
    "hour", "day of the year" or "day of the month", and the position of the date's column.
`words`, `word_score`
    A text's `terms` and `pieces`, their `idf` and `weights[score][term]`;
    and which score a derived column is.
`day_first`, `year_first`, `zoned`
    The order of dates given as text, such as 03/04/2024, and whether they had a time zone.
`time_type`
    "duration" or "clock", for a column that counts seconds.
`decimal`
    The decimal mark of numbers given as text.
`rules`
    How its values are read. `as_in_files` says that text is trimmed and that NA is missing. `na`,
    `not_na`, `zero`, `keep_case`, `na_strays` and `zone` are the flags of those names. `unit` is
    that of its numbers, `minutes_first` says that 12:30 is minutes and seconds, and `spellings` are
    the other texts that training showed for its categories or gaps.

**In the state of a sum of separable functions**, output k is
`intercepts[k]` + Σ_l `mixing[l][k]` Π_i g_i^l(x_i). A regression and two classes have one output,
and more classes have one each. States run through the columns that vary: the knots or categories,
then the missing state if there is one, then a category column's centre.

`knots`
    A list for each column, in its own units; empty unless it is a number that varies.
`factors[term][state]`
    The values of g_i^l, which are 1 on a column that the term does not use.
`mass[state]`
    The share of the training rows. A factor's mean under it stands in for an unseen category, and
    for a gap if training showed none.
`folds`, `level_errors`
    Only from `auto`, for the bands: the fold model that each term comes from, and the standard
    error of a constant.

**The state of the additive classifier** has `coef`, `intercept`, `occupancy`, `means` and `ranges`,
which are its attributes of those names. With a projection, `projector_directions`,
`projector_means` and `projector_spreads` are its directions and the standardisation before it.

**Values that JSON lacks** are written as objects.

`{"$array": TYPE, "shape": [...], "data": TEXT}`
    An array of more than 200 numbers: little-endian, in row order, compressed with zlib, in Base64.
    TYPE is "float32" if that loses nothing, and otherwise "float64". Compression reduces the runs
    of ones in `factors` to almost nothing, and its checksum reveals damage.
`{"$float": "nan"}`
    NaN, or likewise "inf" or "-inf".
`{"$pairs": [[key, value], ...]}`
    A dict with a key that is not text, or that begins with a dollar sign.

Earlier formats are described in `migrations.py`.
"""

from contextlib import suppress
from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.base import is_classifier

from sumsep_cli.models.fitted import FittedModel, n_outputs
from sumsep_cli.models.inputs.row_summary import RowSummary
from sumsep_cli.models.intervals import Intervals
from sumsep_cli.models.local_terms import LocalTerms
from sumsep_cli.models.saving.checks import (
    check_magnitudes,
    check_rules,
    checked_classes,
    checked_columns,
)
from sumsep_cli.models.saving.migrations import migrated
from sumsep_cli.models.saving.values import to_json
from sumsep_cli.models.separable.settings import check_n_jobs
from sumsep_cli.tables.columns.column import Column

FORMAT = "sumsep-model"
VERSION = 4
DAMAGE = (ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError)


def saved_class(estimator: Any) -> type:
    """A user's subclass is saved as the estimator that it extends."""
    return next(one for one in type(estimator).__mro__ if one.__module__.startswith("sumsep_cli."))


def to_document(estimator: Any, model: FittedModel) -> dict[str, Any]:
    kind = saved_class(estimator)
    params = {name: getattr(estimator, name) for name in kind().get_params()}
    if isinstance(params["random_state"], np.random.RandomState | np.random.Generator):
        params["random_state"] = None
    if not isinstance(params.get("cv"), Integral | None):
        params["cv"] = None
    return {
        "format": FORMAT,
        "version": VERSION,
        "estimator": kind.__name__,
        "params": to_json(params),
        **_class_entries(model.classes),
        "link": model.link,
        "positive": model.positive,
        "threshold": model.threshold,
        "exposure": model.exposure,
        "durations": model.predicts_durations,
        "named_columns": model.named,
        "columns": [_column_entry(column) for column in model.columns],
        "fitted": _fitted_attributes(estimator),
        "state": to_json(model.scorer.to_state()),
        "summary": model.summary and to_json(model.summary.to_state()),
        "local": [to_json(terms.to_state()) for terms in model.local],
        "intervals": model.intervals and to_json(model.intervals.to_state()),
        "extra": to_json(model.extra),
    }


def from_document(document: dict[str, Any], kind: type) -> Any:
    """The estimator, of the class `kind`. A damaged document raises one of `DAMAGE`."""
    document = migrated(document)
    estimator = kind(**document["params"])
    check_n_jobs(estimator._threads)
    classes = None
    if is_classifier(estimator):
        classes = checked_classes(document["classes"], document["class_type"])
    columns, state = checked_columns(document["columns"]), document["state"]
    check_magnitudes(state)
    scorer, link = (
        estimator._scorer_from(state, columns, n_outputs(classes)),
        estimator._link(classes),
    )
    named, extra = bool(document["named_columns"]), dict(document["extra"].items())
    rules = {name: document[name] for name in ("positive", "threshold", "exposure")}
    summary = document["summary"]
    summary = None if summary is None else RowSummary.from_state(summary, columns)
    model = FittedModel(columns, scorer, classes, link, named, summary, extra=extra, **rules)
    model = replace(model, predicts_durations=bool(document["durations"]))
    used = [i for i, column in enumerate(columns) if column.varies and column.source is None]
    local = (LocalTerms.from_state(one, used, n_outputs(classes)) for one in document["local"])
    model = replace(model, local=tuple(local))
    if (intervals := document["intervals"]) is not None:
        model = replace(model, intervals=Intervals.from_state(intervals, columns))
    model = estimator._with_link(model, document.get("link", link))
    check_rules(model)
    for name, value in document["fitted"].items():
        if not _is_fitted_attribute(name) or hasattr(type(estimator), name):
            raise ValueError(f"{name!r} is no fitted attribute")
        setattr(estimator, name, value)
    estimator._fitted = model
    return estimator


def cause_of(damage: Exception) -> str:
    return f"{damage} is missing" if isinstance(damage, KeyError) else str(damage).rstrip(".")


def _class_entries(classes: np.ndarray | None) -> dict[str, Any]:
    if classes is None:
        return {"classes": None, "class_type": None}
    # JSON has no dates or durations, so these are stored as NumPy counts them.
    labels = classes.astype(np.int64) if classes.dtype.kind in "Mm" else classes
    return {"classes": to_json(labels.tolist()), "class_type": _type_name(classes)}


def _type_name(classes: np.ndarray) -> str:
    return "str" if classes.dtype.kind == "U" else classes.dtype.name


def _column_entry(column: Column) -> dict[str, Any]:
    """Without defaults, so that an unused column takes little more than its name."""
    if not column.varies:
        column = column._replace(low=0.0, high=0.0)
    return to_json(column.entry())


def _is_fitted_attribute(name: str) -> bool:
    return name.endswith("_") and not name.startswith("_")


def _fitted_attributes(estimator: Any) -> dict[str, Any]:
    """Those, such as `cv_error_`, that are plain values. Arrays and objects are the state."""
    attributes = {}
    for name, value in vars(estimator).items():
        is_stored = _is_fitted_attribute(name) and not hasattr(type(estimator), name)
        if is_stored and not isinstance(value, np.ndarray | tuple):
            with suppress(TypeError):
                attributes[name] = to_json(value)
    return attributes

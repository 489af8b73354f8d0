"""Model files of earlier formats, as today's.

**Format 3** has no `durations`, `local` or `intervals`, and its columns have no `rules`. Its
`extra` has `na`, `not_na`, `keep_case` and `decimal`, which hold for all columns.

**Formats 1 and 2** also have no `link`, `threshold`, `exposure` or `summary`. Their `extra` has the
`positive` class as text, and the order of the dates as `day_first`. Format 1 also has no
`class_type`, no `fitted` and no objects for the values that JSON lacks, and it stores a
`class_weight` dict as a list of pairs. In place of `factors` and `mixing` it has
`coefficients[output][state][term]`, as each output has terms of its own.
"""

from typing import Any

import numpy as np

from sumsep_cli.models.saving.checks import checked_classes, checked_columns
from sumsep_cli.models.saving.values import from_json
from sumsep_cli.models.separable.expansion import own_terms
from sumsep_cli.tables.columns.categories import UNSEEN, category_text, match_categories
from sumsep_cli.tables.columns.column import Column

Document = dict[str, Any]


def migrated(document: Document) -> Document:
    """In today's format, with its arrays unpacked."""
    version = document["version"]
    document = _from_format_1(document) if version == 1 else from_json(document)
    document = _from_format_2(document) if version <= 2 else document
    document = _from_format_3(document) if version <= 3 else document
    return document | {"columns": with_seconds(document["columns"])} if version <= 2 else document


def _from_format_1(document: Document) -> Document:
    params, state = dict(document["params"]), dict(document["state"])
    if isinstance(params.get("class_weight"), list):
        params["class_weight"] = dict(params["class_weight"])
    if "coefficients" in state:
        coefficients = np.array(state.pop("coefficients"), float)
        if not coefficients.size:
            coefficients = coefficients.reshape(len(coefficients), 0, 0)
        factors, mixing = own_terms(coefficients)
        state |= {"factors": factors.T, "mixing": mixing}
    dtype = np.array(document["classes"]).dtype
    class_type = "str" if dtype.kind == "U" else dtype.name
    return document | {"params": params, "state": state, "class_type": class_type, "fitted": {}}


def _from_format_2(document: Document) -> Document:
    extra, fitted = dict(document["extra"].items()), dict(document["fitted"].items())
    fitted.pop("projector_", None)  # stored there if it was None
    if "converged" in document["state"]:
        fitted["converged_"] = bool(document["state"]["converged"])
    classes = checked_classes(document["classes"], document["class_type"])
    rules = {"positive": pop_positive(extra, classes.tolist()), "threshold": None, "exposure": None}
    return document | rules | {"extra": extra, "fitted": fitted, "summary": None}


def _from_format_3(document: Document) -> Document:
    columns, extra = with_rules(
        checked_columns(document["columns"]), dict(document["extra"].items())
    )
    absent: Document = {"durations": False, "local": [], "intervals": None}
    return document | absent | {"columns": columns, "extra": extra}


def with_rules(columns: list[Column], extra: dict[str, Any]) -> tuple[list[Column], dict[str, Any]]:
    """The columns with the rules that `extra` had, and `extra` without them."""
    extra = dict(extra)
    flags = {name: extra.pop(name) for name in ("na", "not_na", "keep_case") if name in extra}
    decimal, day_first = extra.pop("decimal", None), extra.pop("day_first", {})
    rules: Any = {"as_in_files": bool(flags), **flags}
    [target] = checked_columns([{"name": "", "decimal": decimal, "rules": rules}])
    columns = [
        column._replace(
            decimal=decimal or column.decimal,
            day_first=day_first.get(column.name, column.day_first),
            # An unclear zone counted as UTC.
            rules=target.rules._replace(
                zone="UTC" if column.date_part == "time" else None,
                may_be_seconds=column.rules.may_be_seconds,
            ),
        )
        for column in columns
    ]
    return columns, extra | {"target_column": target.entry()} if flags else extra


def with_seconds(columns: list[Column]) -> list[Column]:
    """Any number column of the first two releases may have been fitted on durations."""
    return [c._replace(rules=c.rules._replace(may_be_seconds=True)) for c in columns]


def pop_positive(extra: dict[str, Any], classes: list[Any]) -> int | None:
    """Take the positive class out of the extra JSON, and return its place."""
    if (label := extra.pop("positive", None)) is None:
        return None
    [place] = match_categories([str(label)], [*map(category_text, classes)], True)
    if place == UNSEEN:
        raise ValueError("its 'positive' is none of its classes")
    return place

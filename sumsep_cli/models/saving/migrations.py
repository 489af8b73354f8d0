"""Model files of earlier formats, as today's.

**Format 3** has no `durations`.

**Formats 1 and 2** also have no `link`, `threshold`, `exposure` or `summary`. Their `extra` has the
`positive` class as text, and the order of the dates as `day_first`. Format 1 also has no
`class_type`, no `fitted` and no objects for the values that JSON lacks, and it stores a
`class_weight` dict as a list of pairs. In place of `factors` and `mixing` it has
`coefficients[output][state][term]`, as each output has terms of its own.
"""

from typing import Any

import numpy as np

from sumsep_cli.models.saving.checks import checked_classes
from sumsep_cli.models.saving.values import from_json
from sumsep_cli.models.separable.expansion import own_terms
from sumsep_cli.tables.columns.categories import UNSEEN, category_text, match_categories

Document = dict[str, Any]


def migrated(document: Document) -> Document:
    """In today's format, with its arrays unpacked."""
    version = document["version"]
    document = _from_format_1(document) if version == 1 else from_json(document)
    document = _from_format_2(document) if version <= 2 else document
    return _from_format_3(document) if version <= 3 else document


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
    return document | {"durations": False}


def pop_positive(extra: dict[str, Any], classes: list[Any]) -> int | None:
    """Take the positive class out of the extra JSON, and return its place."""
    if (label := extra.pop("positive", None)) is None:
        return None
    [place] = match_categories([str(label)], [*map(category_text, classes)], True)
    if place == UNSEEN:
        raise ValueError("its 'positive' is none of its classes")
    return place

"""Saved models: versioned JSON, never pickle."""

import json
from pathlib import Path
from typing import Any

import numpy as np

import sumsep_cli
from sumsep_cli.errors import InputError
from sumsep_cli.files import write_atomically
from sumsep_cli.models.inputs.columns import Column

FORMAT = "sumsep-model"
VERSION = 1
_ESTIMATORS = ("SumSepClassifier", "SumSepClassifierCV", "AdditiveClassifier")
_DAMAGE = (ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError)


def save_model(estimator: Any, path: Path, extra: dict[str, Any] | None = None) -> None:
    """Write a fitted estimator, and whatever JSON the caller wants back with it."""
    params = estimator.get_params()
    if isinstance(params["class_weight"], dict):  # JSON's keys are text, but labels need not be
        params["class_weight"] = list(params["class_weight"].items())
    if isinstance(params["random_state"], np.random.RandomState):
        params["random_state"] = None
    document = {
        "format": FORMAT,
        "version": VERSION,
        "estimator": type(estimator).__name__,
        "params": params,
        "classes": estimator.classes_.tolist(),
        "named_columns": hasattr(estimator, "feature_names_in_"),
        "columns": [column._asdict() for column in estimator.columns_],
        "state": estimator._state(),
        "extra": extra or {},
    }
    text = json.dumps(document, allow_nan=False, default=lambda value: value.tolist())
    write_atomically(Path(path), text + "\n")


def load_model(path: Path) -> tuple[Any, dict[str, Any]]:
    """The estimator and the extra JSON that `save_model` was given."""
    remedy = "Give a file that `sumsep fit` wrote."
    try:
        document = json.loads(Path(path).read_bytes())
    except OSError as error:
        raise InputError(f"Cannot read the model {path}: {error.strerror}.") from None
    except _DAMAGE:
        raise InputError(f"{path} is cut short or is not JSON, so no model. {remedy}") from None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise InputError(f"{path} is not a sumsep model. {remedy}")
    if (version := document.get("version")) != VERSION:
        raise InputError(
            f"{path} has model format {version!r}, and this sumsep reads format {VERSION}. "
            "Upgrade to a newer sumsep."
        )
    try:
        return _estimator(document), dict(document["extra"])
    except _DAMAGE as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else str(error).rstrip(".")
        raise InputError(f"The model {path} is damaged: {cause}. Fit it again.") from None


def _estimator(document: dict[str, Any]) -> Any:
    if document["estimator"] not in _ESTIMATORS:
        raise ValueError(f"{document['estimator']!r} is no estimator of sumsep")
    estimator = getattr(sumsep_cli, document["estimator"])(**document["params"])
    if isinstance(estimator.class_weight, list):
        estimator.class_weight = dict(estimator.class_weight)
    estimator.classes_ = np.array(document["classes"])
    if estimator.classes_.ndim != 1 or len(estimator.classes_) < 2:
        raise ValueError("it needs two classes or more")
    estimator.columns_ = [_column(**entry) for entry in document["columns"]]
    estimator.n_features_in_ = len(estimator.columns_)
    if document["named_columns"]:
        estimator.feature_names_in_ = np.array([c.name for c in estimator.columns_], object)
    estimator._restore(document["state"])
    return estimator


def _column(
    name: Any, low: Any, high: Any, categories: Any, has_missing: Any, **rest: Any
) -> Column:
    categories = None if categories is None else tuple(map(str, categories))
    return Column(str(name), float(low), float(high), categories, bool(has_missing), **rest)

"""Writing and reading model files: versioned JSON, never pickle."""

import json
from os import PathLike
from pathlib import Path
from typing import Any

from sklearn.utils.validation import check_is_fitted

from sumsep_cli.errors import InputError
from sumsep_cli.files import write_atomically
from sumsep_cli.models.saving.document import FORMAT, VERSION, from_document, to_document

_DAMAGE = (ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError)


def save_model(
    estimator: Any, path: str | PathLike[str], extra: dict[str, Any] | None = None
) -> None:
    """Write a fitted estimator, and whatever JSON the caller wants back from `read_model`.

    Without `extra`, an estimator that came from a file keeps that file's.
    """
    check_is_fitted(estimator)
    try:
        document = to_document(estimator, _loaded_extra(estimator) if extra is None else extra)
        from_document(document)  # never write what cannot be opened
    except _DAMAGE as error:
        raise InputError(
            f"The model cannot be saved: {_cause(error)}. Change that, and fit it again."
        ) from None
    write_atomically(Path(path), json.dumps(document, allow_nan=False) + "\n")


def read_model(path: str | PathLike[str]) -> tuple[Any, dict[str, Any]]:
    """The estimator in a model file, and the extra JSON that `save_model` was given."""
    document = _read_document(Path(path))
    try:
        estimator, extra = from_document(document)
    except _DAMAGE as error:
        raise InputError(f"The model {path} is damaged: {_cause(error)}. Fit it again.") from None
    estimator._file_extra = estimator.columns_, extra
    return estimator, extra


def _read_document(path: Path) -> dict[str, Any]:
    remedy = "Give a file that `sumsep fit` or a model's `save` wrote."
    try:
        document = json.loads(path.read_bytes())
    except OSError as error:
        raise InputError(f"Cannot read the model {path}: {error.strerror}.") from None
    except _DAMAGE:
        raise InputError(f"{path} is cut short or is not JSON, so no model. {remedy}") from None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise InputError(f"{path} is not a sumsep model. {remedy}")
    if (version := document.get("version")) not in range(1, VERSION + 1):
        raise InputError(
            f"{path} has model format {version!r}, and this sumsep reads formats 1 to {VERSION}. "
            "Upgrade to a newer sumsep."
        )
    return document


def _loaded_extra(estimator: Any) -> dict[str, Any]:
    columns, extra = getattr(estimator, "_file_extra", (None, {}))
    # A new fit replaces `columns_`, and the extra JSON describes the old training file.
    return extra if columns is estimator.columns_ else {}


def _cause(error: Exception) -> str:
    return f"{error} is missing" if isinstance(error, KeyError) else str(error).rstrip(".")

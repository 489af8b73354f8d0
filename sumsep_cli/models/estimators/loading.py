"""Opening model files."""

import json
from os import PathLike
from pathlib import Path
from typing import Any

from sumsep_cli.errors import InputError
from sumsep_cli.models.estimators.additive import AdditiveClassifier
from sumsep_cli.models.estimators.auto_classifier import SumSepClassifierCV
from sumsep_cli.models.estimators.auto_regressor import SumSepRegressorCV
from sumsep_cli.models.estimators.sumsep_classifier import SumSepClassifier
from sumsep_cli.models.estimators.sumsep_regressor import SumSepRegressor
from sumsep_cli.models.fitted import fitted_model
from sumsep_cli.models.saving.document import DAMAGE, FORMAT, VERSION, cause_of, from_document

_ESTIMATORS = {
    kind.__name__: kind
    for kind in (
        SumSepClassifier,
        SumSepClassifierCV,
        SumSepRegressor,
        SumSepRegressorCV,
        AdditiveClassifier,
    )
}


def load_model(path: str | PathLike[str]) -> Any:
    """Open a model file. This runs no code from the file.

    Parameters
    ----------
    path : str or path
        A file that `sumsep fit` or an estimator's `save` wrote.

    Returns
    -------
    estimator
        Of the class that was saved. It predicts exactly as the saved one did.

    Raises
    ------
    ValueError
        If the file is absent, damaged, no model, or of a newer format.
    """
    document = _read_document(Path(path))
    try:
        if (kind := _ESTIMATORS.get(document["estimator"])) is None:
            raise ValueError(f"{document['estimator']!r} is no estimator of sumsep")
        return from_document(document, kind)
    except DAMAGE as error:
        raise InputError(f"The model {path} is damaged: {cause_of(error)}. Fit it again.") from None


def read_model(path: str | PathLike[str]) -> tuple[Any, dict[str, Any]]:
    """The estimator in a model file, and the extra JSON that `save_model` was given."""
    estimator = load_model(path)
    return estimator, fitted_model(estimator).extra


def _read_document(path: Path) -> dict[str, Any]:
    remedy = "Give a file that `sumsep fit` or a model's `save` wrote."
    try:
        document = json.loads(path.read_bytes())
    except OSError as error:
        raise InputError(f"Cannot read the model {path}: {error.strerror}.") from None
    except DAMAGE:
        raise InputError(f"{path} is cut short or is not JSON, so no model. {remedy}") from None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise InputError(f"{path} is not a sumsep model. {remedy}")
    if (version := document.get("version")) not in range(1, VERSION + 1):
        raise InputError(
            f"{path} has model format {version!r}, and this sumsep reads formats 1 to {VERSION}. "
            "Upgrade to a newer sumsep."
        )
    return document

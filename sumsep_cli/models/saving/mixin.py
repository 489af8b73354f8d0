"""The public ways to write a classifier to a file, and to read it back."""

from importlib.util import find_spec
from os import PathLike
from pathlib import Path
from typing import Any

from sklearn.utils.validation import check_is_fitted

from sumsep_cli.errors import UnavailableError
from sumsep_cli.files import write_atomically
from sumsep_cli.models.saving.model_file import read_model, save_model


class SavingMixin:
    """A subclass gives its numbers by `_state`, and takes them back by `_restore`."""

    def save(self, path: str | PathLike[str]) -> None:
        """Write the fitted model as a file for `load_model` and the `sumsep` commands.

        Parameters
        ----------
        path : str or path
            The JSON file to write. An existing one is replaced in one step.
        """
        save_model(self, path)

    def to_onnx(self, path: str | PathLike[str]) -> None:
        """Write the fitted model as an ONNX graph of standard operators.

        The graph has one input of shape (rows, 1) for each column that the model uses, named as
        the column: strings for categories, and doubles for numbers and for dates, which are
        seconds since 1970. Its outputs are `label` and `probabilities`, or `scores` in place of
        those if the model has no `predict_proba`. This needs the `onnx` extra.

        Parameters
        ----------
        path : str or path
            The file to write. An existing one is replaced in one step.
        """
        check_is_fitted(self)
        if find_spec("onnx") is None:
            raise UnavailableError("Exporting needs onnx. Install sumsep with its `onnx` extra.")
        from sumsep_cli.models.saving.onnx.export import onnx_model

        write_atomically(Path(path), onnx_model(self).SerializeToString())


def load_model(path: str | PathLike[str]) -> Any:
    """Open a model file. This runs no code from the file.

    Parameters
    ----------
    path : str or path
        A file that `sumsep fit` or a classifier's `save` wrote.

    Returns
    -------
    SumSepClassifier, SumSepClassifierCV or AdditiveClassifier
        The fitted classifier, which predicts exactly as the saved one did.

    Raises
    ------
    ValueError
        If the file is absent, damaged, no model, or of a newer format.
    """
    return read_model(path)[0]

"""The public ways to write a classifier to a file, and to read it back."""

from os import PathLike
from typing import Any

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

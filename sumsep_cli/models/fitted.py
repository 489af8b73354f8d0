"""The one description of a fitted model, which predictions, explanations and exports all read."""

from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from scipy.special import expit, softmax
from sklearn.utils.validation import check_is_fitted

from sumsep_cli.errors import InputError, unknown_name
from sumsep_cli.models.additive.functions import AdditiveFunctions
from sumsep_cli.models.inputs.columns import array_names
from sumsep_cli.models.inputs.limits import check_number
from sumsep_cli.models.inputs.row_summary import RowSummary
from sumsep_cli.models.intervals import Intervals
from sumsep_cli.models.local_terms import LocalTerms
from sumsep_cli.models.separable.expansion import Expansion
from sumsep_cli.tables.columns.column import Column, input_columns
from sumsep_cli.tables.files.training_file import TrainingFile
from sumsep_cli.tables.frames import column_names, is_frame
from sumsep_cli.tasks.predictions import Predictions

# A scorer has `values(matrix, n_jobs)`, which gives [row, output], `intercepts` and `to_state()`.
Scorer = Expansion | AdditiveFunctions
# "floor" is the identity, but stops at 0. "none" is for scores that give no probabilities.
Link = Literal["identity", "floor", "log", "logit", "softmax", "none"]


@dataclass(frozen=True, eq=False)
class FittedModel:
    """A table is read through `columns`, `scorer` gives raw values, and `link` says what they mean.

    A regression and two classes have one output, and more classes have one each.
    """

    columns: list[Column]
    scorer: Scorer
    classes: np.ndarray | None  # None in a regression
    link: Link
    named: bool = False  # whether the training table had text for names
    summary: RowSummary | None = None  # how the training columns go together, if that was kept
    positive: int | None = None  # the place among `classes` of the class of interest
    threshold: float | None = None  # that class is predicted from this probability on
    exposure: str | None = None  # the column by which the commands multiply a predicted rate
    extra: dict[str, Any] = field(default_factory=dict)  # what `sumsep fit` notes of its file
    adds_up_in_units: bool = False  # whether explanations leave the scale of the link
    predicts_durations: bool = False  # in seconds
    local: tuple[LocalTerms, ...] = ()  # they add to the scorer's values
    intervals: Intervals | None = None

    def __post_init__(self) -> None:
        # The kernels check no bounds.
        if isinstance(self.scorer, Expansion):
            width = len(self.scorer.spaces.knots)
        else:
            width = len(self.scorer.columns)
        if width != len(self.columns) or len(self.scorer.intercepts) != n_outputs(self.classes):
            raise ValueError("its numbers do not fit its columns and classes")

    @property
    def input_names(self) -> list[str]:
        return [column.name for column in input_columns(self.columns)]

    @property
    def has_probabilities(self) -> bool:
        return self.link in ("logit", "softmax")

    @property
    def is_projected(self) -> bool:
        return isinstance(self.scorer, AdditiveFunctions) and self.scorer.projector is not None

    @property
    def exposure_column(self) -> Column | None:
        """How the exposure is read."""
        if self.exposure is None:
            return None
        return TrainingFile.read(self.extra).weight_column(self.exposure)

    def raw(self, matrix: Any, n_jobs: int | None = None) -> np.ndarray:
        """[row, output], on the scale of the link."""
        values = self.scorer.values(matrix, n_jobs)
        return sum((terms.values(matrix, n_jobs) for terms in self.local), values)

    def check_intervals(self, coverage: Any) -> Intervals:
        check_number("The coverage", coverage, 0.001, 0.9997)
        if self.classes is not None:
            raise InputError("Intervals are for numbers, and the model predicts classes.")
        if self.exposure is not None or self.intervals is None:
            raise InputError(
                "The model keeps no residuals for intervals. Fit it again with auto, and without "
                "an exposure or the weights of a rate."
            )
        return self.intervals

    def interval(self, matrix: Any, coverage: float, n_jobs: int | None = None) -> np.ndarray:
        """[row, 2]: the ends between which this share of the targets lies."""
        intervals, predicted = (
            self.check_intervals(coverage),
            self.predicted(self.raw(matrix, n_jobs)),
        )
        ends = intervals.around(predicted.values, matrix, coverage, self.link == "log")
        return ends if self.link == "identity" else ends.clip(0)

    def matches_by_name(self, X: Any) -> bool:
        """Whether the columns of X are found by their names, and not by their places."""
        if not is_frame(X) or self.named:
            return is_frame(X)
        # scikit-learn records only names that are text; `columns` also has numbers and tuples.
        names = self.input_names
        return names != array_names(len(names)) and not set(names).isdisjoint(column_names(X))

    def class_code(self, label: Any) -> int:
        """The place of a label in `classes`. It may be given as text, as on a command line."""
        if self.classes is None:
            raise InputError(f"The model predicts a number, so it has no class {label!r}.")
        classes = self.classes.tolist()
        if np.ndim(label):
            raise InputError(f"label must be one class, such as {classes[0]!r}.")
        for known in (classes, [str(name) for name in classes]):
            if label in known:
                return known.index(label)
        raise unknown_name("class", label, classes)

    def probabilities(self, raw: np.ndarray) -> np.ndarray:
        """[row, class], from the scorer's `raw[row, output]`."""
        return class_probabilities(raw)

    def predicted(self, raw: np.ndarray) -> Predictions:
        """Numbers, or class codes with their scores, from the scorer's `raw[row, output]`."""
        if self.classes is None:
            return Predictions(inverse_link(self.link, raw[:, 0]))
        if not self.has_probabilities:
            return Predictions.from_margins(raw)
        return Predictions.from_logits(raw).at_threshold(self.positive, self.threshold)

    def as_target(self, numbers: np.ndarray) -> np.ndarray:
        return np.round(numbers * 1e6).astype("m8[us]") if self.predicts_durations else numbers

    def predictions(self, raw: np.ndarray) -> np.ndarray:
        """Each row's number or class."""
        if self.classes is None:
            return self.as_target(self.predicted(raw).values)
        if self.threshold is not None:
            return self.classes[self.predicted(raw).values]
        return self.classes[(raw[:, 0] > 0).astype(int) if raw.shape[1] == 1 else raw.argmax(1)]


def fitted_model(estimator: Any) -> FittedModel:
    """What an estimator has learned. A `FittedModel` is returned as it is."""
    if isinstance(estimator, FittedModel):
        return estimator
    check_is_fitted(estimator)
    return estimator._fitted


def inverse_link(link: Link, raw: np.ndarray) -> np.ndarray:
    """The numbers that a regressor's raw values stand for."""
    if link == "log":
        return np.exp(raw)
    return np.maximum(raw, 0) if link == "floor" else raw


def n_outputs(classes: np.ndarray | None) -> int:
    return 1 if classes is None or len(classes) == 2 else len(classes)


def class_probabilities(raw: np.ndarray) -> np.ndarray:
    """[row, class], from the log odds of two classes or from one output for each of more."""
    return expit(raw * (-1, 1)) if raw.shape[1] == 1 else softmax(raw, axis=1)

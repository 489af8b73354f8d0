"""Which of a model's outputs an explanation speaks for, and on what scale."""

from typing import Any, NamedTuple, Self

import numpy as np

from sumsep_cli.models.explain.effect import Effect
from sumsep_cli.models.fitted import FittedModel

_SCALES = {
    "identity": "prediction",
    "floor": "prediction",
    "log": "log of the prediction",
    "logit": "log odds",
    "softmax": "decision value",
    "none": "decision value",
}


class Outputs(NamedTuple):
    places: np.ndarray  # among the model's outputs
    sign: int  # -1 turns a model of two classes towards its first
    labels: list[Any]  # the class that each favours; empty in a regression
    scale: str  # what the values are, as in "the effect on the ..."

    @classmethod
    def of(cls, model: FittedModel, label: Any = None) -> Self:
        """Those for one class: by default the positive one of two, and every one of more."""
        code = None if label is None else model.class_code(label)
        scale, only = _SCALES[model.link], np.zeros(1, int)
        if model.classes is None:
            return cls(
                only, 1, [], scale.replace("prediction", "rate") if model.exposure else scale
            )
        classes = model.classes.tolist()
        if len(classes) == 2:
            code = next(one for one in (code, model.positive, 1) if one is not None)
            return cls(only, 2 * code - 1, [classes[code]], scale)
        places = np.arange(len(classes)) if code is None else np.array([code])
        return cls(places, 1, [classes[place] for place in places], scale)

    def select(self, values: np.ndarray) -> np.ndarray:
        """From an array whose last axis is the model's outputs."""
        return self.sign * values[..., self.places] + 0.0  # which turns -0.0 into 0.0

    def effect(self, effect: Effect) -> Effect:
        return effect._replace(
            values=self.select(effect.values),
            missing=None if effect.missing is None else self.select(effect.missing),
            margins=None if effect.margins is None else effect.margins[:, self.places],
        )

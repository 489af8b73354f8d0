"""The losses, as functions of the margin m = y g(x). Every solver takes them from here.

A loss is one function of `(margin, h)` under `@_loss`. It returns the value, the slope, the
curvature, and the curvature that a Newton step should use, which may not be negative. The same
source runs on floats and on lanes, so it uses arithmetic and the functions of `lanes`, with
`if_less` in place of `if`. `h` is the estimator's parameter of that name, and may be ignored.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from sumsep_cli.models.kernels.compiled import inlined, kernel
from sumsep_cli.models.kernels.lanes import decay, if_less, larger, log1p_unit, magnitude, smaller

Terms = tuple[Any, Any, Any, Any]


class LossDefinition(NamedTuple):
    terms: Callable[[Any, float], Terms]
    gives_probabilities: bool  # g is the log odds, and several classes share one softmax
    newton_steps: int  # the most that a sweep takes in one direction


LOSSES: dict[str, LossDefinition] = {}


def _loss(name: str, *, gives_probabilities: bool = False, newton_steps: int = 1) -> Any:
    def define(terms: Callable[[Any, float], Terms]) -> Any:
        LOSSES[name] = LossDefinition(inlined(terms), gives_probabilities, newton_steps)
        return terms

    return define


@_loss("ll", gives_probabilities=True)
def negative_log_likelihood(margin: Any, h: float) -> Terms:
    odds = decay(magnitude(margin))
    likelier = 1.0 / (1.0 + odds)
    curvature = odds * likelier * likelier
    slope = if_less(margin, 0.0, -1.0, 0.0 - odds) * likelier
    return log1p_unit(odds) - smaller(margin, 0.0), slope, curvature, curvature


@_loss("hh", newton_steps=3)
def huberised_hinge(margin: Any, h: float) -> Terms:
    gap = 1.0 - margin
    bend = smaller(larger(gap + h, 0.0), 2.0 * h)
    value = bend * bend * (0.25 / h) + larger(gap - h, 0.0)
    curvature = if_less(magnitude(gap), h, 0.5 / h, 0.0)
    # The true curvature is zero for most rows, so Newton's method uses a quadratic upper bound.
    # Its steps are shorter, which is why it takes three.
    return value, bend * (-0.5 / h), curvature, 0.5 / larger(magnitude(gap), h)


class Loss(NamedTuple):
    """One of `LOSSES`, as the kernels take it. Make it with `Loss.named`."""

    number: int
    h: float

    @classmethod
    def named(cls, name: str, h: float = 0.05) -> "Loss":
        return cls(list(LOSSES).index(name), float(h))

    @property
    def definition(self) -> LossDefinition:
        return list(LOSSES.values())[self.number]


def gives_probabilities(name: object) -> bool:
    """False also for a name that is no loss: `fit` is what refuses those."""
    return any(name == known and loss.gives_probabilities for known, loss in LOSSES.items())


def _dispatch(number: int, first: Any, *rest: Any) -> Any:
    """An `if` chain over the losses from `number` on: one compiled kernel then serves them all."""
    if not rest:
        return inlined(lambda loss, margin: first(margin, loss.h))
    later = _dispatch(number + 1, *rest)

    def terms(loss: Loss, margin: Any) -> Terms:
        if loss.number == number:
            return first(margin, loss.h)
        return later(loss, margin)

    return inlined(terms)


# What kernels call: `loss_terms(loss, margin)`, on a float or on single-precision lanes.
loss_terms = _dispatch(0, *(definition.terms for definition in LOSSES.values()))


@kernel
def loss_table(loss: Loss, margins: np.ndarray) -> np.ndarray:
    """Value, slope and curvature at each margin, in double precision."""
    table = np.empty((3, len(margins)))
    for j in range(len(margins)):
        table[0, j], table[1, j], table[2, j], _ = loss_terms(loss, margins[j])
    return table

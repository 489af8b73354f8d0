"""The losses, as functions of the margin m = y g(x). Every solver takes them from here."""

from typing import Any, NamedTuple

import numpy as np

from sumsep_cli.models.kernels.compiled import inlined, kernel
from sumsep_cli.models.kernels.lanes import decay, if_less, larger, log1p_unit, magnitude, smaller


class Loss(NamedTuple):
    hinge: bool  # the huberised hinge, or else the negative log likelihood
    h: float = 0.05


@inlined
def loss_terms(loss: Loss, margin: Any) -> tuple[Any, Any, Any, Any]:
    """The value, its first and second derivative, and the curvature that a Newton step uses."""
    if loss.hinge:
        gap = 1.0 - margin
        bend = smaller(larger(gap + loss.h, 0.0), 2.0 * loss.h)
        value = bend * bend * (0.25 / loss.h) + larger(gap - loss.h, 0.0)
        curvature = if_less(magnitude(gap), loss.h, 0.5 / loss.h, 0.0)
        # The true curvature is zero for most rows, so step along a parabola above the hinge.
        return value, bend * (-0.5 / loss.h), curvature, 0.5 / larger(magnitude(gap), loss.h)
    odds = decay(magnitude(margin))
    likelier = 1.0 / (1.0 + odds)
    curvature = odds * likelier * likelier
    slope = if_less(margin, 0.0, -1.0, 0.0 - odds) * likelier
    return log1p_unit(odds) - smaller(margin, 0.0), slope, curvature, curvature


@kernel
def loss_table(loss: Loss, margins: np.ndarray) -> np.ndarray:
    """Value, slope and curvature at each margin, in double precision."""
    table = np.empty((3, len(margins)))
    for j in range(len(margins)):
        table[0, j], table[1, j], table[2, j], _ = loss_terms(loss, margins[j])
    return table

"""From scikit-learn's `random_state` to a NumPy generator."""

from numbers import Integral
from typing import Any

import numpy as np
from sklearn.utils import check_random_state


def generator(random_state: Any) -> np.random.Generator:
    """scikit-learn's `random_state` as a generator, which is far quicker to seed."""
    if not isinstance(random_state, Integral):
        random_state = check_random_state(random_state).randint(2**31)
    return np.random.default_rng(random_state)

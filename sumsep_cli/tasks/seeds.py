"""Random numbers that are the same on every machine."""

import hashlib

import numpy as np
from numpy.random import RandomState


def random_stream(*identity: object) -> RandomState:
    """Random numbers that depend on `identity` alone.

    NumPy keeps the streams of RandomState fixed across versions, unlike those of Generator.
    """
    digest = hashlib.sha256("/".join(map(str, identity)).encode()).digest()
    return RandomState(np.frombuffer(digest, dtype="<u4"))

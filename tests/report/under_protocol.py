"""Invented results that say under which protocol they were made."""

from dataclasses import replace

TEN_BY_TEN = "10×10-fold cross-validation, seed 0"


def under(protocol, result, **changes):
    blocks = [replace(block, protocol=protocol, **changes) for block in result.blocks]
    return replace(result, blocks=blocks)

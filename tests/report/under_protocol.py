"""Invented results that say under which protocol they were made."""

from dataclasses import replace

from sumsep_cli.evaluation.protocol import Protocol

TEN_BY_TEN = Protocol()


def under(protocol, result, **changes):
    blocks = [
        replace(block, protocol=str(protocol), settings=protocol, **changes)
        for block in result.blocks
    ]
    return replace(result, blocks=blocks)

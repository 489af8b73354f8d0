"""experiment.json of earlier formats, as today's.

Formats 1 and 2 are all of classes, say a protocol only in words, and may lack `metric` and `pages`.
Format 1 also lacks `checksums`, `inputs`, `earlier` and `cells`. What is lacking takes its default.
"""

from typing import Any

from sumsep_cli.bench.running.migrations import protocol_from_words


def migrated(stored: dict[str, Any]) -> dict[str, Any]:
    if stored["format"] >= 3:
        return stored
    blocks = [
        block | {"settings": protocol_from_words(block["protocol"])}
        if block.get("protocol")
        else block
        for block in map(dict, stored["blocks"])
    ]
    cells = [cell | {"tunes_itself": cell["model"] == "auto"} for cell in stored.get("cells", [])]
    return stored | {"blocks": blocks, "cells": cells}

"""Run stores of format 1, as today's.

Format 1 has the metrics of classes only, and its table `series` lacks `settings`: it says the
protocol only in words, and a training size only as the end of a method's name. Such a store is
read as it is, and gets the further columns when something is next written to it.
"""

import ast
import json
import re
from typing import Any

from sumsep_cli.errors import InputError

_PROTOCOL = re.compile(
    r"((?P<repeats>\d+)×(?P<folds>\d+)-fold cross-validation|(?P<kind>random|official) splits"
    r"|(?P<forward>\d+) folds forward in (?P<time>.+?))(, grouped by (?P<group>.+?))?"
    r"(, first (?P<splits>\d+))?, seed (?P<seed>\d+)"
    r"(, missing (?P<missing>\w+))?(, scale (?P<scale>\w+))?(?P<raw>, raw)?"
)


def series_settings(row: dict[str, Any]) -> dict[str, Any]:
    model, _, params, *_ = json.loads(row["identity"])
    stem, _, size = row["method"].rpartition("-n=")
    is_parameter = "n" in params and "-n=" not in stem
    is_sized = stem and size.isdecimal() and not is_parameter and not row["imported"]
    return {
        "protocol": protocol_from_words(row["protocol"]),
        "train_size": int(size) if is_sized else None,
        "tunes_itself": model == "auto",
    }


def protocol_from_words(words: str) -> dict[str, Any]:
    """The fields of a `Protocol`. Results folders of formats 1 and 2 have the same words."""
    try:
        if not (match := _PROTOCOL.fullmatch(words)):
            raise ValueError
        found: dict[str, Any] = {key: text for key, text in match.groupdict().items() if text}
        if "forward" in found:
            found["folds"] = found.pop("forward")
        for key in found.keys() & {"repeats", "folds", "splits", "seed", "group", "time"}:
            found[key] = ast.literal_eval(found[key])
    except (ValueError, SyntaxError):
        raise InputError(f"the protocol {words!r} is unknown") from None
    kind = {"random": "splits", "official": "official", "": "cv"}[found.get("kind", "")]
    return found | {"kind": kind, "raw": "raw" in found}

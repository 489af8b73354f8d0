"""The cells that a paper reports, and verdicts.json: the guard's best verdict on each so far.

New runs replace the tables, so without this file a cell could get worse unnoticed.
"""

import json
from pathlib import Path

from pydantic import TypeAdapter

from sumsep_cli.bench.analysis.published import VERDICTS, JudgedCell, judge
from sumsep_cli.bench.experiments.result import Result
from sumsep_cli.errors import InputError
from sumsep_cli.files import write_atomically

FILE_NAME = "verdicts.json"
Verdicts = dict[tuple[str, str], str]  # by data set and method


def judged_cells(result: Result) -> dict[tuple[str, str], JudgedCell]:
    """By data set and method, the cells that a paper reports and that follow its protocol."""
    cells: dict[tuple[str, str], JudgedCell] = {}
    for name in result.parts if result.judged else []:
        part = result.part(name)
        protocols = {block.dataset: block.settings for block in part.blocks}
        for key, own in part.summaries().items():
            if cell := judge(own, protocols[own.dataset]):
                cells.setdefault(key, cell)
    return cells


def verdicts_of(result: Result) -> Verdicts:
    return {key: cell.guarded for key, cell in judged_cells(result).items()}


def read_verdicts(folder: Path) -> Verdicts:
    path = folder / FILE_NAME
    try:
        text = path.read_bytes() if path.exists() else b"{}"
        nested = TypeAdapter(dict[str, dict[str, str]]).validate_json(text)
        verdicts = {(d, m): verdict for d, row in nested.items() for m, verdict in row.items()}
        if not set(verdicts.values()) <= set(VERDICTS):
            raise ValueError("unknown verdict")
    except ValueError as error:
        raise InputError(
            f"{path} is damaged. Restore it, or run `sumsep check --accept`."
        ) from error
    return verdicts


def write_verdicts(folder: Path, verdicts: Verdicts) -> None:
    nested: dict[str, dict[str, str]] = {}
    for (dataset, method), verdict in verdicts.items():
        nested.setdefault(dataset, {})[method] = verdict
    if nested or (folder / FILE_NAME).exists():
        write_atomically(folder / FILE_NAME, json.dumps(nested, indent=1) + "\n")


def raise_verdicts(folder: Path, verdicts: Verdicts) -> None:
    """Record new cells and improvements; lower nothing."""
    kept = read_verdicts(folder)
    best = {
        cell: max(new, kept.get(cell, new), key=VERDICTS.index) for cell, new in verdicts.items()
    }
    write_verdicts(folder, kept | best)


def fallen(kept: Verdicts, now: Verdicts) -> list[str]:
    return [
        f"{method} on {dataset} fell from '{before}' to '{after}'"
        for (dataset, method), before in kept.items()
        if VERDICTS.index(after := now.get((dataset, method), before)) < VERDICTS.index(before)
    ]

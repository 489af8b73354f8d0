"""Opens a data set by its catalogue name or its path."""

import hashlib
from collections.abc import Mapping
from dataclasses import replace
from numbers import Integral
from pathlib import Path
from types import MappingProxyType
from typing import Any

import pandas as pd

from sumsep_cli.datasets.catalogue import generators, openml, tabarena
from sumsep_cli.datasets.catalogue.entries import (
    Entry,
    find_entry,
    is_openml,
    is_tabarena,
    label,
    lookup,
    resolve,
)
from sumsep_cli.datasets.catalogue.recipes import build_table, official_table, pooled_official_table
from sumsep_cli.datasets.dataset import Dataset
from sumsep_cli.errors import InputError, UnavailableError
from sumsep_cli.files import STANDARD_STREAM
from sumsep_cli.tables.options import ReadOptions

MAX_SAMPLES = 100_000_000


def is_file(name_or_path: str | Path) -> bool:
    """Whether this means a user's file. A catalogue name wins: write ./liver for the file."""
    if isinstance(name_or_path, Path) or name_or_path == STANDARD_STREAM:
        return True
    path = Path(name_or_path)
    if is_openml(name_or_path):
        return False
    # No catalogue name has a suffix, so most files need not wait for the catalogue to be parsed.
    return bool(path.suffix) or (not lookup(name_or_path) and path.exists())


def open_dataset(
    name_or_path: str | Path,
    target: str | None = None,
    options: ReadOptions | None = None,
    *,
    official: bool = False,
    task: str | None = None,
) -> Dataset:
    """A catalogue or OpenML set, downloaded if need be, or a file whose target is `target`.

    With `official`, the table and its splits come from Rätsch's own file, and no other is needed.
    A file's target is read for the `task` "classify" or "regress", or else as it suggests.
    """
    if official and not is_tabarena(str(name_or_path)):
        return open_official(str(name_or_path))
    if is_file(name_or_path):
        return open_user_file(Path(name_or_path), target, options or ReadOptions(), task)
    if is_tabarena(name := resolve(str(name_or_path))):
        return tabarena.open_table(name)
    return _open_openml(name) if is_openml(name) else _open_entry(find_entry(name))


def open_user_file(
    path: Path,
    target: str | None,
    options: ReadOptions,
    task: str | None,
    roles: Mapping[str, str] = MappingProxyType({}),
) -> Dataset:
    from sumsep_cli.tables.files.user_files import open_file

    if task == "classify" and target:
        options = replace(options, categorical=(*options.categorical, target))
    file = open_file(path, target, options, [*roles.values()], task, roles.get("time"))
    known: Any = {"target": file.training.target, "notes": file.notes, "file": file}
    return Dataset(file.name, file.name, file.rows.digest(), file.rows, **known)


def describe(name: str) -> Entry:
    """What is known of a named set. Only one from OpenML is downloaded for this."""
    return openml.open_table(resolve(name))[0] if is_openml(name) else find_entry(name)


def _open_openml(name: str) -> Dataset:
    entry, table, target = openml.open_table(name)
    notes = [f"{name} is {entry.about} Licence: {entry.licence}. Credit: {entry.credit}"]
    notes += [f"{name}: {caveat}" for caveat in entry.caveats]
    return Dataset(name, name, table.digest(), table, target=target, notes=notes)


def _open_entry(entry: Entry) -> Dataset:
    sizes = (entry.train_rows, entry.rows - entry.train_rows) if entry.train_rows else None
    dataset = Dataset(entry.name, label(entry.name), "", split_sizes=sizes, n_splits=entry.splits)
    if entry.generator:
        definition = f"{entry.generator}/{generators.REVISION}/{sizes}"
        digest = hashlib.sha256(definition.encode()).hexdigest()
        return replace(dataset, digest=digest, generator=entry.generator)
    try:
        table = build_table(entry)
    except UnavailableError as error:
        if not entry.files[0].startswith("raetsch/"):
            raise
        try:
            table = pooled_official_table(entry)
        except UnavailableError:
            raise error from None
        dataset.notes.append(
            f"{dataset.label}: cannot get {entry.files[0]}, so the table comes from Rätsch's "
            "official file. Its rows are in another order, so the splits are not the usual ones."
        )
    return replace(dataset, digest=table.digest(), table=table)


def open_official(name: str) -> Dataset:
    """One of Rätsch's sets as he published it, with his splits."""
    if not (lookup(name) or "").startswith("raetsch/"):
        twin = lookup(f"raetsch/{name.rpartition('/')[2]}")
        remedy = f"Write {twin}." if twin else "Use --protocol cv or splits."
        raise InputError(
            f"Only Rätsch's and TabArena's sets have official splits, and {name} is not one. "
            f"{remedy}"
        )
    entry = find_entry(name)
    table, splits = official_table(entry)
    return Dataset(entry.name, label(entry.name), table.digest(), table, official_splits=splits)


def load_dataset(
    name: str | Path, *, n_samples: int | None = None, seed: int = 0, target: str | None = None
) -> tuple[pd.DataFrame, pd.Series]:
    """The features and the target of a data set, unscaled and with any missing values.

    `name` is a catalogue name, `openml:ID`, or a file whose column `target` holds the target.
    `n_samples` (1,200 by default) and `seed` choose the draw from a generated set.
    """
    dataset = open_dataset(name, target)
    if n_samples is not None:
        if dataset.table:
            raise InputError(f"{dataset.name} is a fixed table: n_samples is for generated sets.")
        if not isinstance(n_samples, Integral) or not 1 <= n_samples <= MAX_SAMPLES:
            raise InputError(f"n_samples must be a whole number from 1 to {MAX_SAMPLES:,}.")
    table = dataset.rows(n_samples, seed)
    return table.X, pd.Series(table.labels, name=dataset.target)

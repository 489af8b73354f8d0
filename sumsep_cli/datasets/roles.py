"""Opening a data set whose columns of groups, times, weights or exposures are set apart.

The time also stays a feature.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NoReturn

import numpy as np
import pandas as pd

from sumsep_cli.datasets.dataset import Dataset
from sumsep_cli.datasets.loading import is_file, open_dataset, open_user_file
from sumsep_cli.errors import InputError, unknown_name
from sumsep_cli.tables.columns.kinds import NUMBER
from sumsep_cli.tables.columns.ranks import group_codes, time_ranks
from sumsep_cli.tables.labelled import is_categorical
from sumsep_cli.tables.options import ReadOptions
from sumsep_cli.tasks.checks import check_amounts

# The other roles hold numbers.
_READERS: dict[str, Callable[..., Any]] = {"time": time_ranks, "group": group_codes}


def open_with_roles(
    name: str | Path,
    target: str | None,
    options: ReadOptions | None,
    task: str | None,
    named: Mapping[str, str],
) -> Dataset:
    """`named` gives the column of each role."""
    if is_file(name):
        dataset = open_user_file(Path(name), target, options or ReadOptions(), task, named)
        roles = _from_file(dataset, named)
    else:
        dataset, roles = _from_table(open_dataset(name), named)
    for role in roles.keys() & _READERS:
        # Groups are numbered as they appear, so that renaming them changes no result.
        codes = pd.factorize(roles[role], sort=role == "time")[0]
        if gaps := np.count_nonzero(codes < 0):
            problem = f"has no value in {gaps:,} of {len(codes):,} rows. Fill in or remove them."
            _refuse(dataset, role, named[role], problem)
        roles[role] = pd.Series(codes, name=roles[role].name)
    dataset = replace(dataset, roles=roles)
    check_amounts(dataset.task(), dataset.place)
    return dataset


def _from_table(dataset: Dataset, named: Mapping[str, str]) -> tuple[Dataset, dict[str, pd.Series]]:
    if dataset.table is None:
        raise InputError(
            f"{dataset.label} is drawn afresh for each run. Leave out --{next(iter(named))}."
        )
    X, roles = dataset.table.X, {}
    for role, column in named.items():
        if column not in X:
            raise unknown_name(f"column of {dataset.label} for --{role}", column, list(X.columns))
        if role != "group" and is_categorical(X[column]):
            _refuse(dataset, role, column, "holds categories. Name a column of numbers or dates.")
        roles[role], X = X[column], X if role == "time" else X.drop(columns=column)
    table = replace(dataset.table, X=X)
    return replace(dataset, table=table, digest=table.digest()), roles


def _from_file(dataset: Dataset, named: Mapping[str, str]) -> dict[str, pd.Series]:
    assert dataset.file
    aside, roles = dataset.file.aside, {}
    for role, given in named.items():
        if "," in given and given not in aside and aside.shape[1] > 1:
            _refuse(dataset, role, given, "names several columns. Name one.")
    if aside.shape[1] != len(named):
        flags = " and ".join(f"--{role}" for role in named)
        raise InputError(f"{dataset.label}: {flags} must name different columns, one each.")
    for role, column in zip(named, aside.columns, strict=True):
        if column == dataset.target:
            _refuse(dataset, role, column, "is the target. Name another column.")
        try:
            values = _READERS.get(role, NUMBER.read)(dataset.file.aside_values(column))
        except InputError as error:
            raise InputError(f"{dataset.label}: --{role} {error}") from None
        roles[role] = pd.Series(values, name=column)
    return roles


def _refuse(dataset: Dataset, role: str, column: str, problem: str) -> NoReturn:
    raise InputError(f"{dataset.label}: --{role} {column!r} {problem}")

"""Keeping an estimate from flattering: what could leak across folds stays in one, or is refused."""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import chi2_contingency

from sumsep_cli.datasets.dataset import Dataset
from sumsep_cli.errors import InputError
from sumsep_cli.models.inputs.columns import learn_columns
from sumsep_cli.models.inputs.copies import EqualRows, joined_groups
from sumsep_cli.models.inputs.labelled_groups import names_labelled_groups
from sumsep_cli.models.inputs.weights import whole_counts
from sumsep_cli.tables.columns import ids
from sumsep_cli.tables.columns.messages import listed
from sumsep_cli.tables.labelled import is_categorical
from sumsep_cli.tasks.task import Task

COPIES = "copies"  # stands in for the name of a column of groups
_CHANCE = 1e-3  # below which a counter is taken to tell the target


def guarded(dataset: Dataset) -> Dataset:
    """With a frequency table's rows cut into cases, or else with copies as groups."""
    table, whole = dataset.rows(), dataset.task()
    kept = np.ones(len(whole), bool) if whole.rate_weights is None else whole.rate_weights > 0
    if not kept.any():
        return dataset
    with warnings.catch_warnings(action="ignore"):  # the reader has already spoken of the columns
        columns, matrix = learn_columns(table.X, None if kept.all() else kept)
    task = whole.take(np.flatnonzero(kept))
    equal = EqualRows(columns, matrix, replace(task, y=task.rates))
    could_count = task.weights is not None and task.groups is None
    if could_count and (pieces := equal.pieces(whole_counts(task.weights, len(task)))) is not None:
        return _as_cases(dataset, _spread(pieces, kept, np.ones(len(kept), int)))
    copies = equal.copies(with_replicates=task.times is None, near=True)
    if dataset.file:
        by_name = dict(zip(table.X, matrix.T, strict=False))
        _refuse_what_tells_the_target(dataset, task, joined_groups(task.groups, copies), by_name)
    if copies is None:
        return dataset
    alone = len(kept) + np.arange(len(kept))
    groups = joined_groups(whole.groups, pd.factorize(_spread(copies, kept, alone))[0])
    if groups is None or (whole.groups is not None and groups.max() == whole.groups.max()):
        return dataset
    note = (
        f"{dataset.label}: {len(copies) - copies.max() - 1:,} of {len(copies):,} rows are copies "
        "of others. Copies share a fold, so that none gives away another's target."
    )
    roles = dataset.roles | {"group": pd.Series(groups, name=task.columns.get("group", COPIES))}
    return replace(dataset, roles=roles, notes=[*dataset.notes, note])


def _spread(values: np.ndarray, kept: np.ndarray, others: np.ndarray) -> np.ndarray:
    """The `values` of the kept rows among those of the `others`."""
    others[kept] = values
    return others


def repeated_id_notes(dataset: Dataset) -> list[str]:
    names = dataset.file.repeated_ids if dataset.file else ()
    if (
        not names
        or "time" in dataset.roles
        or getattr(dataset.roles.get("group"), "name", COPIES) != COPIES
    ):
        return []
    return [
        f"{dataset.label}: ids repeat in {listed([*map(repr, names)])}, so the estimate is for new "
        f"rows of the same ids. For new ids, give --group {names[0]!r}."
    ]


def _as_cases(dataset: Dataset, pieces: np.ndarray) -> Dataset:
    table, rows = dataset.rows(), np.arange(len(pieces)).repeat(pieces)
    table = replace(table, X=table.X.iloc[rows].reset_index(drop=True), y=table.y[rows])
    roles = {
        role: values.iloc[rows].reset_index(drop=True) for role, values in dataset.roles.items()
    }
    roles["weight"] = roles["weight"] / pieces[rows]
    note = (
        f"{dataset.label}: this is a frequency table, so the cases that {roles['weight'].name!r} "
        "counts are shared among the folds."
    )
    changes: Any = {"table": table, "digest": table.digest(), "roles": roles, "origins": rows}
    return replace(dataset, notes=[*dataset.notes, note], **changes)


def _refuse_what_tells_the_target(
    dataset: Dataset, task: Task, groups: np.ndarray | None, columns: dict[str, np.ndarray]
) -> None:
    assert dataset.file
    X, settled = dataset.rows().X, {*dataset.file.wanted, *task.columns.values()}
    are_names = {name: is_categorical(X[name]) or ids.has_id_name(name) for name in columns}
    for name in (name for name in columns if name not in settled):
        values, subject = columns[name], f"{dataset.label}: the column {name!r}"
        could_count = X[name].dtype.kind == "f" and ids.could_number_the_rows(name, values)
        if could_count and _tells(values, task):
            raise InputError(
                f"{subject} could be a measurement or could number the rows, and it tells the "
                f"target. Give --use {name!r} if it is measured, or --ignore {name!r} if it is an "
                "id."
            )
        if is_categorical(X[name]) and ids.are_addresses(X[name].cat.categories[:100]):
            fault = "holds e-mail addresses, which would go into the model"
            raise InputError(f"{subject} {fault}. {_ways_to_settle([name])}")
    labelled = [
        n for n in columns if names_labelled_groups(columns[n], task, groups, not are_names[n])
    ]
    # Facts about a customer mark the same groups as the customer's id, and one flag settles all.
    if labelled and not settled.intersection(labelled):
        labelled.sort(key=lambda name: not are_names[name])
        raise InputError(
            f"{dataset.label}: the column {labelled[0]!r} has many small groups in which the "
            "target "
            f"never varies, as of one customer. {_ways_to_settle(labelled)}"
        )


def _ways_to_settle(names: list[str]) -> str:
    return (
        f"Give --group {names[0]!r} to judge the model on new values of it, --use {names[0]!r} if "
        f"new rows will have the same, or --ignore {','.join(names)!r}."
    )


def _tells(values: np.ndarray, task: Task) -> bool:
    """Whether the target goes with the order of the values."""
    known = ~np.isnan(values)
    outcomes = task.y if task.classes else task.y > np.median(task.y)
    for parts in (2, int(np.clip(known.sum() // 20, 3, 10))):
        counts = pd.crosstab(pd.qcut(values[known], parts, labels=False), outcomes[known])
        if chi2_contingency(counts).pvalue < _CHANCE:
            return True
    return False

"""Signs that rows of a user's file are not independent, so that plain folds flatter a method."""

import warnings

import numpy as np

from sumsep_cli.datasets.dataset import Dataset
from sumsep_cli.models.inputs.columns import learn_columns
from sumsep_cli.models.inputs.copies import copy_groups
from sumsep_cli.tables.columns.messages import listed
from sumsep_cli.tables.labelled import LabelledRows
from sumsep_cli.tasks.task import Task


def copies_of(table: LabelledRows) -> np.ndarray | None:
    """A number for each row that its copies share, or None if no row has one."""
    with warnings.catch_warnings(action="ignore"):  # the reader has already spoken of the columns
        return copy_groups(*learn_columns(table.X), Task(table.y, table.classes).strata)


def copy_notes(dataset: Dataset) -> list[str]:
    if not dataset.file or (groups := copies_of(dataset.rows())) is None:
        return []
    return [
        f"{dataset.label}: {len(groups) - groups.max() - 1:,} of {len(groups):,} rows are copies "
        "of others. The splits do not keep them together, so the errors will be too low. Remove "
        "the copies, or name a column that they share with --group."
    ]


def repeated_id_notes(dataset: Dataset) -> list[str]:
    names = dataset.file.repeated_ids if dataset.file else ()
    if not names:
        return []
    return [
        f"{dataset.label}: ids repeat in {listed([*map(repr, names)])}. If rows with one id belong "
        f"together, give --group {names[0]!r}, or the error will be lower than on new ids."
    ]
